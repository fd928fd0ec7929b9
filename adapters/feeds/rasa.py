"""Rasa's event broker. The transcriber joins these remarks into dialogues."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from pliant.models.time import SECOND, parse_instant
from pliant.streams.events.inputs import Id, RelationId, Text
from pliant.streams.events.internal import ConversationEvent


class RasaFeed(Struct, frozen=True, forbid_unknown_fields=True, tag_field="format", tag="rasa"):
    intents: dict[str, str]
    """The relation that each intent asks for."""
    topic: str | None = None
    entity: str | None = None
    """The kind of Rasa entity that a question is about. By default the first of any kind."""
    unresolved_intents: tuple[str, ...] = ("nlu_fallback",)
    success_intents: tuple[str, ...] = ()
    failure_intents: tuple[str, ...] = ()
    hand_off_actions: tuple[str, ...] = ("action_default_fallback",)
    resolution_slot: str | None = None
    """A slot that a person sets to the intent or relation that was meant."""
    settle_seconds: Annotated[float, Meta(ge=0, le=3600)] = 10


class _Entity(Struct):
    entity: str
    value: Any = None
    start: int | None = None
    end: int | None = None


class _Intent(Struct):
    name: str | None = None


class _Parse(Struct):
    intent: _Intent = field(default_factory=_Intent)
    entities: list[_Entity] = []


class _Utterance(Struct):
    text: Text | None = None
    parse_data: _Parse = field(default_factory=_Parse)


class _Event(Struct):
    sender_id: Id
    event: str
    timestamp: float
    name: str | None = None
    value: Any = None


def translate(feed: RasaFeed, raw: object) -> Iterator[ConversationEvent]:
    event = msgspec.convert(raw, _Event)
    patience = int(feed.settle_seconds * SECOND)
    conversation_event = partial(
        ConversationEvent, str(event.sender_id), parse_instant(event.timestamp), patience=patience
    )
    match event.event:
        case "user":
            yield conversation_event(**_read_utterance(feed, msgspec.convert(raw, _Utterance)))
        case "action":
            yield conversation_event(
                kind="hand_off" if event.name in feed.hand_off_actions else "act"
            )
        case "agent":
            yield conversation_event(kind="hand_off")
        case "slot" if event.name == feed.resolution_slot and event.value is not None:
            meant = str(msgspec.convert(event.value, RelationId))
            yield conversation_event(kind="resolution", relation=feed.intents.get(meant, meant))
        case "session_started" | "restart":
            yield conversation_event(kind="restart")
        case "undo":
            yield conversation_event(kind="undo")
        case "rewind":
            yield conversation_event(kind="rewind")


def _read_utterance(feed: RasaFeed, said: _Utterance) -> dict[str, Any]:
    intent, text = said.parse_data.intent.name, said.text or ""
    if intent in (*feed.success_intents, *feed.failure_intents):
        return {"kind": "thumb", "success": intent in feed.success_intents}
    is_button = text.startswith("/")
    if is_button or not text or intent not in (*feed.intents, *feed.unresolved_intents):
        return {"kind": "aside"}
    question = {"kind": "question", "text": text, "relation": feed.intents.get(intent or "")}
    for found in said.parse_data.entities:
        if feed.entity in (None, found.entity) and found.value is not None:
            mention = None if found.start is None else text[found.start : found.end]
            return question | {"entity": str(found.value)[:2000], "mention": mention}
    return question
