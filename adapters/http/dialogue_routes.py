"""The routes for dialogues that Pliant's own bot conducts."""

import threading
from collections import OrderedDict

from fastapi import APIRouter, HTTPException, Request

from pliant.adapters.bot import Bot
from pliant.adapters.dialogue import Dialogue
from pliant.adapters.http import schemas
from pliant.adapters.http.middleware import is_resolution, require_operator
from pliant.models.dialogue.reply import Reply
from pliant.models.errors import InputError


def dialogue_routes(bot: Bot) -> APIRouter:
    routes = APIRouter(prefix="/v1/dialogues", tags=["dialogues"])
    dialogues: OrderedDict[str, Dialogue] = OrderedDict()  # the least recently used first
    lock = threading.Lock()

    def find(dialogue_id: str) -> Dialogue:
        with lock:
            if dialogue_id not in dialogues:
                raise HTTPException(404, "this server has no such dialogue, or no longer holds it")
            dialogues.move_to_end(dialogue_id)
            return dialogues[dialogue_id]

    @routes.post("", status_code=201)
    def start(body: schemas.Start) -> schemas.Started:
        """Begin a dialogue, which is one question and the turns that clarify it."""
        dialogue = bot.start(
            body.user,
            entity=body.entity,
            conversation=body.conversation,
            domain=body.domain,
            context=body.context,
        )
        with lock:
            dialogues[dialogue.id] = dialogue
            if len(dialogues) > bot.settings.server.open_dialogues:
                dialogues.popitem(last=False)
        reply = None if body.text is None else dialogue.say(body.text, body.limit)
        return schemas.Started(dialogue=dialogue.id, reply=reply)

    @routes.post("/{dialogue}/say")
    def say(dialogue: str, body: schemas.Say) -> Reply:
        """Send the user's next message, and return the bot's reply."""
        return find(dialogue).say(body.text, body.limit)

    @routes.post("/{dialogue}/choose")
    def choose(dialogue: str, body: schemas.Choose) -> Reply:
        """Pick one of the options in the last reply, or none of them."""
        found = find(dialogue)
        if body.option is None or body.option < 0:
            return found.choose(None, body.limit)
        if body.option >= len(options := found.options):
            raise InputError(f"the last reply had {len(options)} options")
        return found.choose(options[body.option], body.limit)

    @routes.post("/{dialogue}/feedback", status_code=204)
    def feedback(dialogue: str, body: schemas.Rate, request: Request) -> None:
        """Rate or resolve a dialogue. If this server no longer holds it, use /v1/feedback."""
        if is_resolution(dict(body)):
            require_operator(request)
        find(dialogue).feedback(**dict(body))

    return routes
