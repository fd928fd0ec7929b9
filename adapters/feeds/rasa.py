"""The feed of Rasa's event broker. The sessionizer groups its output into dialogues."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, Struct, field

from pliant.models.time import SECOND, parse_instant
from pliant.streams.events.inputs import Id, RelationId, Text
from pliant.streams.events.internal import ConversationEvent
from pliant.streams.log.topics import Topic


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


class RasaFeed(Struct, frozen=True, forbid_unknown_fields=True, tag_field="format", tag="rasa"):
    output_topic: ClassVar[Topic] = Topic.CONVERSATION_LOG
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
    """A slot that staff set to the intent or relation that was meant."""
    settle_seconds: Annotated[float, Meta(ge=0, le=3600)] = 10
    """How long a conversation must be quiet before it is read. Later events may undo others."""

    def translate(self, raw: object) -> Iterator[ConversationEvent]:
        event = msgspec.convert(raw, _Event)
        patience = int(self.settle_seconds * SECOND)
        sender, time = str(event.sender_id), parse_instant(event.timestamp)
        output = partial(ConversationEvent, sender, time, patience=patience)
        match event.event:
            case "user":
                yield output(**_read_utterance(self, msgspec.convert(raw, _Utterance)))
            case "action":
                yield output(kind="hand_off" if event.name in self.hand_off_actions else "act")
            case "agent":  # a message from staff
                yield output(kind="hand_off")
            case "slot" if event.name == self.resolution_slot and event.value is not None:
                meant = str(msgspec.convert(event.value, RelationId))
                yield output(kind="resolution", relation=self.intents.get(meant, meant))
            case "session_started" | "restart":
                yield output(kind="restart")
            case "undo":
                yield output(kind="undo")
            case "rewind":
                yield output(kind="rewind")


def _read_utterance(feed: RasaFeed, utterance: _Utterance) -> dict[str, Any]:
    """Return the event's fields for a user's message: a rating, a question, or neither."""
    intent, text = utterance.parse_data.intent.name, utterance.text or ""
    if intent in (*feed.success_intents, *feed.failure_intents):
        return {"kind": "thumb", "success": intent in feed.success_intents}
    is_button = text.startswith("/")
    if is_button or not text or intent not in (*feed.intents, *feed.unresolved_intents):
        return {"kind": "aside"}
    question = {"kind": "question", "text": text, "relation": feed.intents.get(intent or "")}
    for entity in utterance.parse_data.entities:
        if feed.entity in (None, entity.entity) and entity.value is not None:
            mention = None if entity.start is None else text[entity.start : entity.end]
            return question | {"entity": str(entity.value)[:2000], "mention": mention}
    return question
