"""The routes for dialogues that Pliant's own bot conducts."""

import threading
from collections import OrderedDict

from fastapi import APIRouter, HTTPException, Request

from pliant.adapters.bot import Bot, Dialogue
from pliant.adapters.http import schemas
from pliant.adapters.http.middleware import is_resolution, require_operator
from pliant.models.dialogue.reply import Reply
from pliant.models.errors import InputError


def dialogue_routes(bot: Bot) -> APIRouter:
    routes = APIRouter(prefix="/v1/dialogues", tags=["dialogues"])
    held: OrderedDict[str, Dialogue] = OrderedDict()
    lock = threading.Lock()

    def find(name: str) -> Dialogue:
        with lock:
            if name not in held:
                raise HTTPException(404, "this server has no such dialogue, or no longer")
            held.move_to_end(name)
            return held[name]

    @routes.post("", status_code=201)
    def start(body: schemas.Start) -> schemas.Started:
        """Begin a dialogue: one question, from asking to its end."""
        dialogue = bot.start(
            body.user, entity=body.entity, conversation=body.conversation, domain=body.domain
        )
        with lock:
            held[dialogue.id] = dialogue
            if len(held) > bot.settings.server.open_dialogues:
                held.popitem(last=False)
        reply = None if body.text is None else dialogue.say(body.text, body.limit)
        return schemas.Started(dialogue=dialogue.id, reply=reply)

    @routes.post("/{dialogue}/say")
    def say(dialogue: str, body: schemas.Say) -> Reply:
        return find(dialogue).say(body.text, body.limit)

    @routes.post("/{dialogue}/choose")
    def choose(dialogue: str, body: schemas.Choose) -> Reply:
        found = find(dialogue)
        if body.option is None or body.option < 0:
            return found.choose(None, body.limit)
        if body.option >= len(options := found.options):
            raise InputError(f"the last reply had {len(options)} options")
        return found.choose(options[body.option], body.limit)

    @routes.post("/{dialogue}/feedback", status_code=204)
    def feedback(dialogue: str, body: schemas.Rate, request: Request) -> None:
        """For a dialogue that this server no longer holds, post to /v1/feedback."""
        if is_resolution(dict(body)):
            require_operator(request)
        find(dialogue).feedback(**dict(body))

    return routes
