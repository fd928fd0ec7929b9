"""Transcriber: makes dialogues of another bot's conversations.

Such a log has no order across partitions, and later events may retract earlier ones. So a
conversation's remarks are held until it has been quiet for a while, and then read by their times.
"""

import hashlib
from collections.abc import Container, Iterator
from itertools import islice

import msgspec
from msgspec import Struct

from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.deltas import Stamp
from pliant.models.online.user_quotas import user_key
from pliant.models.time import Instant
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

MAX_HELD = 200_000
MAX_REMEMBERED = 100_000

_FROM_THE_USER = ("question", "thumb", "aside")


class _State(Struct):
    now: Instant = 0
    held: dict[str, tuple[Instant, list[ConversationEvent]]] = {}
    """Until when each conversation waits, the one quiet for longest first."""
    size: int = 0
    last_question: dict[str, ConversationEvent] = {}
    """What a later thumb or resolution is about."""
    forgotten: dict[str, None] = {}


class Sessionizer(StatefulProcessor):
    def __init__(self) -> None:
        self._state = _State()

    def process(self, entries: list[ConversationEntry], record: Record) -> list[Output]:
        state = self._state
        state.now = max(state.now, record.time)
        for conversation_event in entries:
            if isinstance(conversation_event, Forget):
                self.erase(conversation_event.user, ())
            elif isinstance(conversation_event, ConversationEvent) and not self._is_forgotten(
                conversation_event.conversation
            ):
                _, remarks = state.held.pop(conversation_event.conversation, (0, []))
                remarks.append(conversation_event)
                state.held[conversation_event.conversation] = (
                    state.now + conversation_event.patience,
                    remarks,
                )
                state.size += 1
        due = []
        for name, (until, remarks) in state.held.items():
            if until > state.now and state.size <= MAX_HELD:
                break
            due.append(name)
            state.size -= len(remarks)
        outputs = [each for name in due for each in self._transcribe(name, state.held.pop(name)[1])]
        excess = max(0, len(state.last_question) - MAX_REMEMBERED)
        for name in list(islice(state.last_question, excess)):
            del state.last_question[name]
        return outputs

    def deadline(self) -> Instant | None:
        return next((until for until, _ in self._state.held.values()), None)

    def counts(self) -> dict[str, int]:
        return {"held_remarks": self._state.size}

    @property
    def forgotten(self) -> int:
        return len(self._state.forgotten)

    def erase(self, user: str, dialogues: Container[str]) -> None:
        """Such a log has no users but its conversations."""
        state = self._state
        state.forgotten[user] = None
        for name in filter(self._is_forgotten, [*state.held, *state.last_question]):
            state.size -= len(state.held.pop(name, (0, []))[1])
            state.last_question.pop(name, None)

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def restore(self, state: bytes) -> None:
        self._state = msgspec.msgpack.decode(state, type=_State)

    def _is_forgotten(self, conversation: str) -> bool:
        return bool(self._state.forgotten) and user_key(conversation) in self._state.forgotten

    def _transcribe(self, conversation: str, remarks: list[ConversationEvent]) -> Iterator[Output]:
        question = self._state.last_question.pop(conversation, None)
        standing = _standing(remarks)
        for place, conversation_event in enumerate(standing):
            if conversation_event.kind == "question":
                question = conversation_event
                yield _turn(conversation_event, _is_handed_off(standing, place))
            elif conversation_event.kind in ("aside", "restart"):
                question = None  # a "yes" after this is about something else
            elif (
                question
                and conversation_event.kind in ("thumb", "resolution")
                and question.time < conversation_event.time
            ):
                yield _feedback(question, conversation_event)
        if question:
            self._state.last_question[conversation] = question


def _standing(remarks: list[ConversationEvent]) -> list[ConversationEvent]:
    """In order, each once, less what was taken back."""
    standing: list[ConversationEvent] = []
    for conversation_event in sorted(dict.fromkeys(remarks), key=lambda each: each.time):
        if conversation_event.kind == "rewind" and standing and standing[-1].kind == "hand_off":
            continue  # a fallback hides the question from the bot, but it was asked all the same
        if conversation_event.kind in ("rewind", "undo"):
            # A rewind goes back to before the user last spoke, an undo to before the last action.
            ends = _FROM_THE_USER if conversation_event.kind == "rewind" else ("act", "hand_off")
            while standing and standing.pop().kind not in ends:
                pass
        else:
            standing.append(conversation_event)
    return standing


def _is_handed_off(standing: list[ConversationEvent], place: int) -> bool:
    for later in range(place + 1, len(standing)):
        if standing[later].kind in ("hand_off", *_FROM_THE_USER):
            return standing[later].kind == "hand_off"
    return False


def _dialogue(question: ConversationEvent) -> str:
    name = hashlib.blake2b(question.conversation.encode(), digest_size=8).hexdigest()
    return f"{name}-{question.time}"


def _turn(question: ConversationEvent, is_handed_off: bool) -> Output:
    dialogue = _dialogue(question)
    turn = Turn(
        turn=0,
        action="hand_off" if is_handed_off or not question.relation else "answer",
        text=question.text,
        mention=question.mention,
        entity=question.entity,
        relation=question.relation,
    )
    return Output(
        Topic.DIALOGUE_LOG, dialogue, TurnEntry(dialogue, turn, user=question.conversation)
    )


def _feedback(question: ConversationEvent, conversation_event: ConversationEvent) -> Output:
    feedback = Feedback(
        stamp=Stamp(
            conversation_event.time, 0, f"{conversation_event.kind}-{conversation_event.time}"
        ),
        success=conversation_event.success,
        source="agent" if conversation_event.kind == "resolution" else "user",
        relation=conversation_event.relation,
    )
    return Output(
        Topic.DIALOGUE_LOG, _dialogue(question), FeedbackEntry(_dialogue(question), feedback)
    )
