"""Reading the Schema-Guided Dialogue corpus. Each service is a domain."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from pliant.adapters.files.corpora.base import (
    LoggedDialogue,
    LoggedTurn,
    decode,
    delexicalise,
    reply_id,
)
from pliant.adapters.files.source import Source


class _Action(Struct):
    act: str
    slot: str = ""
    values: list[str] = []


class _Span(Struct):
    slot: str
    start: int
    exclusive_end: int


class _Frame(Struct):
    actions: list[_Action]
    slots: list[_Span] = []


class _Turn(Struct):
    speaker: str
    utterance: str
    frames: list[_Frame]


class _Dialogue(Struct):
    dialogue_id: str
    services: list[str]
    turns: list[_Turn]


def read_sgd(source: Source, by_slot: bool = False) -> Iterator[LoggedDialogue]:
    """Yield the dialogues that use a single service."""
    slotted = ("request", "inform") if by_slot else ()
    for dialogue in decode(source.whole_text(), list[_Dialogue], source, "Schema-Guided Dialogue"):
        if len(dialogue.services) == 1:
            turns = [
                LoggedTurn(user.utterance, reply_id(_acts(system), slotted), _wording(system))
                for user, system in pairwise(dialogue.turns)
                if system.speaker == "SYSTEM"
            ]
            yield LoggedDialogue(dialogue.dialogue_id, dialogue.services[0], turns)


def _acts(turn: _Turn) -> Iterator[tuple[str, str]]:
    return ((a.act.lower(), a.slot) for frame in turn.frames for a in frame.actions)


def _wording(turn: _Turn) -> str:
    """Delexicalise a reply. Categorical values have no marked span, so they are searched for."""
    spans = [(n.start, n.exclusive_end, n.slot) for frame in turn.frames for n in frame.slots]
    spans += [
        (*found.span(), action.slot)
        for frame in turn.frames
        for action in frame.actions
        for value in action.values
        if (found := re.search(rf"(?<![\w:.-]){re.escape(value)}(?![\w:-])", turn.utterance, re.I))
    ]
    return delexicalise(turn.utterance, spans)
