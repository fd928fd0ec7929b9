"""Reading dialog bAbI. It has no dialogue acts, so a reply's wording is also its id."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pliant.adapters.files.corpora.base import LoggedDialogue, LoggedTurn
from pliant.adapters.files.source import Source
from pliant.models.errors import InputError
from pliant.streams.events.inputs import MAX_RELATION_LENGTH

_LINE = re.compile(r"(\d+) (.*?)(?:\t(.*))?")
_FACT = re.compile(r"(\S+) R_(\w+) (\S+)")
_CALL = "api_call"
_CALL_SLOTS = {4: ("cuisine", "location", "number", "price"), 3: ("cuisine", "location", "price")}
_NOT_A_NAME = ("can", "ask")  # here "ask" is a verb, though task 6 has a restaurant of that name


def read_babi(source: Source) -> Iterator[LoggedDialogue]:
    dialogues: list[list[tuple[str, str]]] = []
    slots: dict[str, str] = {}  # each value's slot, from the file's API calls and their results
    for number, line in enumerate(source.whole_text().splitlines(), 1):
        match = _LINE.fullmatch(line.strip(" "))
        if not line.strip():
            continue
        if match is None:
            raise InputError(f"{source}, line {number}: in dialog bAbI a line begins with a number")
        if match[1] == "1" or not dialogues:
            dialogues.append([])
        if match[3] is not None:
            dialogues[-1].append((match[2], match[3]))
            slots |= _call_slots(match[3].split())
        elif fact := _FACT.fullmatch(match[2]):
            slots |= {fact[1]: "name"} | ({} if fact[2] == "rating" else {fact[3]: fact[2]})
    for number, dialogue in enumerate(dialogues, 1):
        yield LoggedDialogue(str(number), "babi", [_turn(*pair, slots) for pair in dialogue])


def _call_slots(words: list[str]) -> dict[str, str]:
    names = _CALL_SLOTS.get(len(words) - 1, ()) if words[:1] == [_CALL] else ()
    return dict(zip(words[1:], names, strict=False))


def _turn(said: str, replied: str, slots: dict[str, str]) -> LoggedTurn:
    words = replied.split()
    wording = " ".join(
        f"{{{slots[word]}}}" if word in slots and (before, word) != _NOT_A_NAME else word
        for before, word in pairwise(["", *words])
    )
    reply = wording[:MAX_RELATION_LENGTH] or None
    return LoggedTurn("" if said == "<SILENCE>" else said, reply, wording)
