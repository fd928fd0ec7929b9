"""Reading MultiWOZ 2.1 in ConvLab-2's format, which has the dialogue acts inline."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from msgspec import Struct

from pliant.adapters.files.corpora.base import (
    LoggedDialogue,
    LoggedTurn,
    decode,
    delexicalise,
    reply_id,
)
from pliant.adapters.files.source import Source

_DOMAINS = ("attraction", "hospital", "hotel", "police", "restaurant", "taxi", "train")
_SAME_ACT = {"booking-inform": "offerbook", "train-offerbooked": "book"}


class _Turn(Struct):
    text: str
    dialog_act: dict[str, list[tuple[str, Any]]]
    span_info: list[tuple[str, str, Any, int, int]] = []


class _Dialogue(Struct):
    goal: dict[str, Any]
    log: list[_Turn]


def read_multiwoz(source: Source, by_slot: bool = False) -> Iterator[LoggedDialogue]:
    """Yield the dialogues whose goal has one domain."""
    slotted = ("request",) if by_slot else ()
    dialogues = decode(source.whole_text(), dict[str, _Dialogue], source, "MultiWOZ")
    for name, dialogue in dialogues.items():
        domains = [domain for domain in _DOMAINS if dialogue.goal.get(domain)]
        if len(domains) == 1:
            turns = [
                LoggedTurn(user.text, reply_id(_acts(system), slotted), _wording(system))
                for user, system in zip(dialogue.log[::2], dialogue.log[1::2], strict=False)
            ]
            yield LoggedDialogue(name, domains[0], turns)


def _acts(turn: _Turn) -> Iterator[tuple[str, str]]:
    for act, slots in turn.dialog_act.items():
        name = _SAME_ACT.get(act.lower(), act.lower().rpartition("-")[2])
        yield from ((name, slot.lower()) for slot, _ in slots or [("", None)])


def _wording(turn: _Turn) -> str:
    """Delexicalise a reply. The corpus's spans count words, and include their last word."""
    words = turn.text.split()
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    spans = [
        (starts[first], starts[last + 1] - 1, slot.lower())
        for _, slot, _, first, last in turn.span_info
        if 0 <= first <= last < len(words)
    ]
    return delexicalise(" ".join(words), spans)
