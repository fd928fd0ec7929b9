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
from pliant.models.instants import Instant
from pliant.models.learning.users import user_key
from pliant.streams.agents.agent import StatefulAgent
from pliant.streams.entries import ConversationEntry, FeedbackEntry, Forget, Remark, TurnEntry
from pliant.streams.records import Output, Record
from pliant.streams.topics import Topic

MAX_HELD = 200_000
MAX_REMEMBERED = 100_000

_FROM_THE_USER = ("question", "thumb", "aside")


class _State(Struct):
    now: Instant = 0
    held: dict[str, tuple[Instant, list[Remark]]] = {}
    """Until when each conversation waits, the one quiet for longest first."""
    size: int = 0
    last_question: dict[str, Remark] = {}
    """What a later thumb or resolution is about."""
    forgotten: dict[str, None] = {}


class Transcriber(StatefulAgent):
    def __init__(self) -> None:
        self._state = _State()

    def fold(self, entries: list[ConversationEntry], record: Record) -> list[Output]:
        state = self._state
        state.now = max(state.now, record.time)
        for remark in entries:
            if isinstance(remark, Forget):
                self.erase(remark.user, ())
            elif isinstance(remark, Remark) and not self._is_forgotten(remark.conversation):
                _, remarks = state.held.pop(remark.conversation, (0, []))
                remarks.append(remark)
                state.held[remark.conversation] = (state.now + remark.patience, remarks)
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

    def _transcribe(self, conversation: str, remarks: list[Remark]) -> Iterator[Output]:
        question = self._state.last_question.pop(conversation, None)
        standing = _standing(remarks)
        for place, remark in enumerate(standing):
            if remark.kind == "question":
                question = remark
                yield _turn(remark, _is_handed_off(standing, place))
            elif remark.kind in ("aside", "restart"):
                question = None  # a "yes" after this is about something else
            elif (
                question and remark.kind in ("thumb", "resolution") and question.time < remark.time
            ):
                yield _feedback(question, remark)
        if question:
            self._state.last_question[conversation] = question


def _standing(remarks: list[Remark]) -> list[Remark]:
    """In order, each once, less what was taken back."""
    standing: list[Remark] = []
    for remark in sorted(dict.fromkeys(remarks), key=lambda each: each.time):
        if remark.kind == "rewind" and standing and standing[-1].kind == "hand_off":
            continue  # a fallback hides the question from the bot, but it was asked all the same
        if remark.kind in ("rewind", "undo"):
            # A rewind goes back to before the user last spoke, an undo to before the last action.
            ends = _FROM_THE_USER if remark.kind == "rewind" else ("act", "hand_off")
            while standing and standing.pop().kind not in ends:
                pass
        else:
            standing.append(remark)
    return standing


def _is_handed_off(standing: list[Remark], place: int) -> bool:
    for later in range(place + 1, len(standing)):
        if standing[later].kind in ("hand_off", *_FROM_THE_USER):
            return standing[later].kind == "hand_off"
    return False


def _dialogue(question: Remark) -> str:
    name = hashlib.blake2b(question.conversation.encode(), digest_size=8).hexdigest()
    return f"{name}-{question.time}"


def _turn(question: Remark, is_handed_off: bool) -> Output:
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


def _feedback(question: Remark, remark: Remark) -> Output:
    feedback = Feedback(
        stamp=Stamp(remark.time, 0, f"{remark.kind}-{remark.time}"),
        success=remark.success,
        source="agent" if remark.kind == "resolution" else "user",
        relation=remark.relation,
    )
    return Output(
        Topic.DIALOGUE_LOG, _dialogue(question), FeedbackEntry(_dialogue(question), feedback)
    )
