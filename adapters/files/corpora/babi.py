"""Dialog bAbI. It has no acts, so a reply's wording is also its id."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pliant.adapters.files.corpora.base import Logged, LoggedTurn
from pliant.adapters.files.source import Source
from pliant.models.errors import InputError
from pliant.streams.events.inputs import MAX_RELATION_LENGTH

_LINE = re.compile(r"(\d+) (.*?)(?:\t(.*))?")
_FACT = re.compile(r"(\S+) R_(\w+) (\S+)")
_CALL = "api_call"
_CALL_SLOTS = {4: ("cuisine", "location", "number", "price"), 3: ("cuisine", "location", "price")}
_NO_NAME = ("can", "ask")  # a restaurant of task 6 is called "ask"

_Said = tuple[str, str]


def read_babi(source: Source) -> Iterator[Logged]:
    dialogues: list[list[_Said]] = []
    slots: dict[str, str] = {}  # by value, from the file's own lookups and their results
    for number, line in enumerate(source.whole_text().splitlines(), 1):
        found = _LINE.fullmatch(line.strip(" "))
        if not line.strip():
            continue
        if found is None:
            raise InputError(f"{source}, line {number}: in dialog bAbI a line begins with a number")
        if found[1] == "1" or not dialogues:
            dialogues.append([])
        if found[3] is not None:
            dialogues[-1].append((found[2], found[3]))
            slots |= _call_slots(found[3].split())
        elif fact := _FACT.fullmatch(found[2]):
            slots |= {fact[1]: "name"} | ({} if fact[2] == "rating" else {fact[3]: fact[2]})
    for number, dialogue in enumerate(dialogues, 1):
        yield Logged(str(number), "babi", [_turn(*each, slots) for each in dialogue])


def _call_slots(words: list[str]) -> dict[str, str]:
    names = _CALL_SLOTS.get(len(words) - 1, ()) if words[:1] == [_CALL] else ()
    return dict(zip(words[1:], names, strict=False))


def _turn(said: str, replied: str, slots: dict[str, str]) -> LoggedTurn:
    words = replied.split()
    wording = " ".join(
        f"{{{slots[word]}}}" if word in slots and (before, word) != _NO_NAME else word
        for before, word in pairwise(["", *words])
    )
    return LoggedTurn(
        "" if said == "<SILENCE>" else said, wording[:MAX_RELATION_LENGTH] or None, wording
    )
