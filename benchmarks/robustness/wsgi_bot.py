"""A web app as people write one for `gunicorn --preload`: its bot is made before the fork."""

import json
import os
from urllib.parse import unquote
from wsgiref.types import StartResponse, WSGIEnvironment

from pliant import Bot

bot = Bot()
bot.start().say("who is the composer of Heat?")  # so that all thread pools have started


def app(request: WSGIEnvironment, respond: StartResponse) -> list[bytes]:
    dialogue = bot.start()
    reply = dialogue.say(unquote(request["QUERY_STRING"]))
    dialogue.feedback(success=True)
    respond("200 OK", [("Content-Type", "application/json")])
    return [json.dumps({"id": dialogue.id, "answers": reply.answers, "pid": os.getpid()}).encode()]
