"""The form that every corpus is read into, and building a reply library from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeVar

import msgspec

from pliant.adapters.files.source import Source
from pliant.models.errors import InputError
from pliant.models.responses.transcripts import MAX_REPLIES, Exchange, Library, Transcript

_T = TypeVar("_T")


class LoggedTurn(NamedTuple):
    """Dialogue ids hash this class's `repr`, so renaming it or a field would change those ids."""

    said: str
    reply: str | None
    """The reply's id, or None if the corpus gives the reply no dialogue acts."""
    wording: str
    """The reply's text, with a placeholder for each slot value."""


class LoggedDialogue(NamedTuple):
    id: str
    domain: str
    turns: list[LoggedTurn]

    @property
    def transcript(self) -> Transcript:
        return tuple(Exchange(said, reply, reply) for said, reply, _ in self.turns)


def build_library(dialogues: Iterable[LoggedDialogue]) -> Library:
    """Return the commonest replies, each in its most typical wording."""
    wordings: defaultdict[str, list[str]] = defaultdict(list)
    for dialogue in dialogues:
        for _, reply, wording in dialogue.turns:
            if reply and wording:
                wordings[reply].append(wording)
    commonest = sorted(wordings, key=lambda reply: -len(wordings[reply]))[:MAX_REPLIES]
    return {reply: _most_typical(wordings[reply]) for reply in sorted(commonest)}


def reply_id(acts: Iterable[tuple[str, str]], slotted: Collection[str]) -> str | None:
    """Name a reply by its (dialogue act, slot) pairs. Only the acts in `slotted` keep slots.

    >>> reply_id([("request", "time"), ("inform", "area"), ("request", "date")], ["request"])
    'inform+request(date,time)'
    """
    slots: defaultdict[str, set[str]] = defaultdict(set)
    for act, slot in acts:
        slots[act].update([slot] if slot and act in slotted else [])
    names = (f"{act}({','.join(sorted(own))})" if own else act for act, own in slots.items())
    return "+".join(sorted(names)) or None


def delexicalise(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Put each slot's name in place of its value.

    >>> delexicalise("Nopa is in Soma", [(11, 15, "area"), (0, 4, "name")])
    '{name} is in {area}'
    """
    parts, done = [], 0
    for start, end, slot in sorted(spans):
        if done <= start < end:
            parts += [text[done:start], f"{{{slot}}}"]
            done = end
    return "".join([*parts, text[done:]])


def decode(text: str, schema: type[_T], source: Source, corpus: str) -> _T:
    try:
        return msgspec.json.decode(text, type=schema)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{source} is not a file of {corpus}: {error!s:.200}") from None


def _most_typical(wordings: list[str]) -> str:
    """Return the wording whose words are, on a smoothed average, shared by the most others."""
    words = {wording: set(wording.lower().split()) for wording in wordings}
    counts = Counter(word for wording in wordings for word in words[wording])
    return max(words, key=lambda text: sum(counts[w] for w in words[text]) / (len(words[text]) + 4))
