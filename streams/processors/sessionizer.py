"""Cutting another bot's conversations, such as Rasa's, into dialogues of one question each.

That bot's log has no order across partitions, and later events may retract earlier ones. So a
conversation's events are held until it has been quiet for a while, and then sorted by time.
"""

import hashlib
from collections.abc import Container, Iterator
from itertools import islice

import msgspec
from msgspec import Struct

from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.deltas import Stamp
from pliant.models.online.user_quotas import user_key
from pliant.models.time import Instant, advanced
from pliant.streams.events.internal import (
    ConversationEntry,
    ConversationEvent,
    FeedbackEntry,
    Forget,
    TurnEntry,
)
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic
from pliant.streams.processors.base import StatefulProcessor
from pliant.streams.processors.failures import cause_of, set_aside_entries

MAX_HELD = 200_000
MAX_REMEMBERED = 100_000

_USER_MESSAGES = ("question", "thumb", "aside")


class _State(Struct):
    now: Instant = 0
    held: dict[str, tuple[Instant, list[ConversationEvent]]] = {}
    """Each conversation's deadline and events, ordered by when its last event arrived."""
    size: int = 0
    """The number of events held."""
    last_question: dict[str, ConversationEvent] = {}
    """By conversation, the question that a later thumb or resolution refers to."""
    forgotten: dict[str, None] = {}


class Sessionizer(StatefulProcessor):
    """The processor of `conversation-log`. Metrics and `pliant status` label it `transcriber`."""

    def __init__(self) -> None:
        self._state = _State()

    def process(self, entries: list[ConversationEntry], record: Record) -> list[Output]:
        state = self._state
        state.now, before = advanced(state.now, record.time), state.now
        if state.now < before:
            back = before - state.now
            state.held = {key: (until - back, held) for key, (until, held) in state.held.items()}
        for entry in entries:
            if isinstance(entry, Forget):
                self.erase(entry.user, ())
            elif isinstance(entry, ConversationEvent):
                if self._is_forgotten(entry.conversation):
                    continue
                _, events = state.held.pop(entry.conversation, (0, []))
                events.append(entry)
                state.held[entry.conversation] = (state.now + entry.patience, events)
                state.size += 1
        due = []
        for conversation, (until, events) in state.held.items():
            if until > state.now and state.size <= MAX_HELD:
                break
            due.append(conversation)
            state.size -= len(events)
        outputs: list[Output] = []
        for place, conversation in enumerate(due):
            _, events = state.held.pop(conversation)
            try:
                outputs += list(self._to_dialogues(conversation, events))
            except Exception as error:  # time, and no entry of this record, has brought it about
                outputs.append(set_aside_entries(record, place, cause_of(error), events))
        excess = max(0, len(state.last_question) - MAX_REMEMBERED)
        for conversation in list(islice(state.last_question, excess)):
            del state.last_question[conversation]
        return outputs

    def deadline(self) -> Instant | None:
        return next((until for until, _ in self._state.held.values()), None)

    def counts(self) -> dict[str, int]:
        return {"held_remarks": self._state.size}

    @property
    def forgotten(self) -> int:
        return len(self._state.forgotten)

    def erase(self, user: str, dialogues: Container[str]) -> None:
        """Drop a user's events. In another bot's log, the conversation's id stands for the user."""
        state = self._state
        state.forgotten[user] = None
        for conversation in filter(self._is_forgotten, [*state.held, *state.last_question]):
            state.size -= len(state.held.pop(conversation, (0, []))[1])
            state.last_question.pop(conversation, None)

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def restore(self, state: bytes) -> None:
        self._state = msgspec.msgpack.decode(state, type=_State)

    def _is_forgotten(self, conversation: str) -> bool:
        return bool(self._state.forgotten) and user_key(conversation) in self._state.forgotten

    def _to_dialogues(self, conversation: str, events: list[ConversationEvent]) -> Iterator[Output]:
        question = self._state.last_question.pop(conversation, None)
        kept = _unretracted(events)
        for index, event in enumerate(kept):
            if event.kind == "question":
                question = event
                yield _turn(event, _is_handed_off(kept, index))
            elif event.kind in ("aside", "restart"):
                question = None  # a "yes" after this is about something else
            elif question and event.kind in ("thumb", "resolution") and question.time < event.time:
                yield _feedback(question, event)
        if question:
            self._state.last_question[conversation] = question


def _unretracted(events: list[ConversationEvent]) -> list[ConversationEvent]:
    """Return the events in order of time, without duplicates and those that were retracted."""
    kept: list[ConversationEvent] = []
    for event in sorted(dict.fromkeys(events), key=lambda event: event.time):
        if event.kind == "rewind" and kept and kept[-1].kind == "hand_off":
            continue  # a fallback hides the question from the bot, but it was asked all the same
        if event.kind in ("rewind", "undo"):
            # A rewind goes back to before the user last spoke, an undo to before the last action.
            ends = _USER_MESSAGES if event.kind == "rewind" else ("act", "hand_off")
            while kept and kept.pop().kind not in ends:
                pass
        else:
            kept.append(event)
    return kept


def _is_handed_off(kept: list[ConversationEvent], index: int) -> bool:
    """Return whether the bot handed off after a question, before the user spoke again."""
    for later in range(index + 1, len(kept)):
        if kept[later].kind in ("hand_off", *_USER_MESSAGES):
            return kept[later].kind == "hand_off"
    return False


def _dialogue_id(question: ConversationEvent) -> str:
    digest = hashlib.blake2b(question.conversation.encode(), digest_size=8).hexdigest()
    return f"{digest}-{question.time}"


def _turn(question: ConversationEvent, is_handed_off: bool) -> Output:
    dialogue = _dialogue_id(question)
    turn = Turn(
        turn=0,
        action="hand_off" if is_handed_off or not question.relation else "answer",
        text=question.text,
        mention=question.mention,
        entity=question.entity,
        relation=question.relation,
    )
    entry = TurnEntry(dialogue, turn, user=question.conversation)
    return Output(Topic.DIALOGUE_LOG, dialogue, entry)


def _feedback(question: ConversationEvent, event: ConversationEvent) -> Output:
    feedback = Feedback(
        stamp=Stamp(event.time, 0, f"{event.kind}-{event.time}"),
        success=event.success,
        source="agent" if event.kind == "resolution" else "user",
        relation=event.relation,
    )
    dialogue = _dialogue_id(question)
    return Output(Topic.DIALOGUE_LOG, dialogue, FeedbackEntry(dialogue, feedback))
