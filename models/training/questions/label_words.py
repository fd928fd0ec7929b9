"""Guessing how people word a relation or a type, from its label alone.

The words come from two sources: the label's own form ("num assists", "allows cats", "posting
date"), and the lexicon's entries that have such a label, or that measure the same thing.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pliant.models.dialogue.nlg.phrases import conjugate, is_verbal
from pliant.models.query.units import scale_of
from pliant.models.training.questions.lexicon import Entry, Lexicon, TypeEntry, Words

_BORROWED = ("noun", "verb", "by", "back", "ask", "high", "low", "counts")
_BORROWED_TRAITS = {"adj", "head", "bare"}
_MAX_MATCHES = 2
_FAMILIES = {"year": "time", "date": "time", "link": "category"}
_COUNT = re.compile(r"(?:num|number|no|count|n)(?: of)? (.+)|(.+) (?:count|number|num)")
_OF_EVENT = re.compile(r"(\w+) (date|year|time)|(date|year) of (\w+)")
_PREPOSITIONS = frozenset(
    "above below under over behind before after near inside outside beside within".split()  # noqa: SIM905
)
_DIRECTIONS = frozenset(["left", "right", "north", "south", "east", "west"])
_ADJECTIVE = re.compile(r"\w+(ed|able|ible|ive|al|ous|ful|less|ic)")
_CLASSIFYING = re.compile(r"(.* )?(type|kind|category|class|genre)")
_STEMS = (("ing", ""), ("ing", "e"), ("ation", "e"), ("ation", ""), ("ion", "e"), ("ion", ""))
_LIKE_BY_DIMENSION = {"mass": "weight", "duration": "duration", "area": "area"}
_LIKE_BY_DIMENSION |= dict.fromkeys(("usd", "eur", "gbp", "cny"), "fee")


class Label(NamedTuple):
    """A relation's label in lower case, and what its facts are like."""

    text: str
    kind: str
    """As `Entry.kind`."""
    unit: str | None = None
    is_many: bool = False


@dataclass(frozen=True)
class LabelReader:
    lexicon: Lexicon
    vocabulary: Container[str]
    """The words of the language, which tell the right stem from a wrong one."""

    def type_entry(self, label: str) -> TypeEntry | None:
        """Return the lexicon's type with this noun, preferring one that has it as its first."""
        types = [entry for domain in self.lexicon.domains.values() for entry in domain]
        named = [entry for entry in types if self.singular(label) in entry.nouns]
        return min(named, key=lambda entry: entry.nouns.index(self.singular(label)), default=None)

    def type_nouns(self, label: str) -> tuple[str, ...]:
        """Return the nouns for a type. A noun that is listed twice is drawn twice as often."""
        noun, known = self.singular(label), self.type_entry(label)
        shortened = noun.split() if " " in noun else []
        return (noun, noun, noun, *shortened, *(known.nouns if known else ()))

    def singular(self, noun: str) -> str:
        """Return a noun phrase in the singular, if the vocabulary has that."""
        before, space, word = noun.rpartition(" ")
        for ending, stem_ending in (("ies", "y"), ("s", ""), ("es", "")):
            stem = word.removesuffix(ending) + stem_ending
            if (
                word.endswith(ending)
                and not word.endswith(("ss", "us"))
                and stem in self.vocabulary
            ):
                return before + space + stem
        return noun

    def entry(self, label: Label, source: TypeEntry | None) -> tuple[Entry, Words]:
        """Return a relation's entry, and those of its words that come from the label itself."""
        own = self._own_words(label) if self.lexicon.is_english else {"noun": [label.text]}
        matches = self._matches(label, own, source)
        fields = {slot: texts * 2 for slot, texts in own.items()}
        for match in matches:
            for slot in _BORROWED:
                fields.setdefault(slot, []).extend(match.words.get(slot, ()))
        if not fields.get("high") and (alike := self._measuring_alike(label)):
            fields |= {slot: [*alike.words.get(slot, ())] for slot in ("high", "low", "ask")}
        traits = {trait for match in matches for trait in match.traits & _BORROWED_TRAITS}
        traits |= {"adj", "head"} if _CLASSIFYING.fullmatch(label.text) else set()
        traits |= {"many"} if label.is_many else set()
        described = {slot: "|".join(texts) for slot, texts in fields.items() if texts}
        described["is"] = " ".join([label.kind, *sorted(traits)])
        described |= {"unit": label.unit} if label.unit and "counts" not in own else {}
        described |= {"like": "place"} if any(m.family == "place" for m in matches) else {}
        plain = {slot: "|".join(texts) for slot, texts in own.items() if texts}
        return self.lexicon.entry(described), self.lexicon.entry(plain | {"is": label.kind}).words

    def _matches(
        self, label: Label, own: dict[str, list[str]], source: TypeEntry | None
    ) -> list[Entry]:
        """Return the entries with such a label: the type's own, or else any that fit."""
        names = {label.text, *own.get("noun", ())[:1], *own.get("counts", ())[:1]}

        def fits(entry: Entry) -> bool:
            is_named = not names.isdisjoint((*entry.labels, *entry.words.get("counts", ())))
            dimensions = {scale_of(unit).dimension for unit in (label.unit, entry.unit) if unit}
            is_same_kind = len({_FAMILIES.get(k, k) for k in (label.kind, entry.kind)}) == 1
            return is_named and is_same_kind and len(dimensions) < 2

        for entries in (source.relations if source else [], self.lexicon.common):
            if found := list(filter(fits, entries)):
                return found[:_MAX_MATCHES]
        types = (type_ for domain in self.lexicon.domains.values() for type_ in domain)
        return [entry for type_ in types for entry in type_.relations if fits(entry)][:1]

    def _measuring_alike(self, label: Label) -> Entry | None:
        name = "released" if label.kind in ("year", "date") else None
        return self.lexicon.shared.get(
            name or _LIKE_BY_DIMENSION.get(scale_of(label.unit).dimension or "", "")
        )

    def _own_words(self, label: Label) -> dict[str, list[str]]:
        text, (first, _, rest) = label.text, label.text.partition(" ")
        if label.kind == "flag":
            return _flag_words(text)
        if label.kind == "number" and (counted := _COUNT.fullmatch(text)):
            things = (counted[1] or counted[2]).split()
            head = next((word for word in things if word != self.singular(word)), things[-1])
            return {"counts": [self.singular(head)], "noun": [" ".join(things)]}
        if label.kind == "number" and label.unit == self.singular(text):
            return {"counts": [self.singular(text)], "noun": [text]}
        if label.kind in ("link", "category"):
            if text in _PREPOSITIONS:
                return {"verb": [f"is {text}"]}
            if text in _DIRECTIONS:
                return {"verb": [f"is {text} of", f"is to the {text} of"]}
            if is_verbal(text):
                return self._verb_words(text)
        if first == "has" and rest:
            text = rest
        nouns = [self.singular(text) if label.is_many else text]
        return {"noun": nouns, "verb": list(self._event_verbs(label))}

    def _verb_words(self, text: str) -> dict[str, list[str]]:
        """Return the predicates of the subject and, for "owns" and "owned by", of the object."""
        plural_form, (first, _, rest) = conjugate(text, is_plural=True), text.partition(" ")
        verb = re.sub("^were ", "was ", re.sub("^are ", "is ", plural_form))
        if not rest and verb != text:
            return {
                "verb": [verb],
                "by": [f"is {self.lexicon.phrases.inflect('past_one', verb).strip()} by"],
            }
        stems = [s for s in (first[:-1], first[:-2]) if s in self.vocabulary]
        is_passive = rest == "by" and first.endswith("ed") and stems
        return {"verb": [verb], "by": [f"^{stems[0]}"] if is_passive else []}

    def _event_verbs(self, label: Label) -> Iterator[str]:
        """Yield "was posted" for a posting date, and "take _ to cook" for a cooking time."""
        if not (found := _OF_EVENT.fullmatch(label.text)):
            return
        word = found[1] or found[4]
        stems = [word.removesuffix(old) + new for old, new in _STEMS if word.endswith(old)]
        stems += [stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]]  # as in "shipping"
        stem = next((stem for stem in stems if stem in self.vocabulary), None)
        if stem and scale_of(label.unit).dimension == "duration":
            yield from (f"take _ to {stem}", f"{stem} in")
        elif stem:
            yield f"was {self.lexicon.phrases.inflect('past_one', stem).strip()}"
        elif word in ("start", "end", "begin", "finish", "close", "open"):
            yield word


def _flag_words(text: str) -> dict[str, list[str]]:
    first, _, rest = text.partition(" ")
    if first == "is" and rest:
        return {"verb": [text], "high": [rest]}
    if first == "has" and rest:
        return {"verb": [f"have {rest}", f"have a {rest}"], "noun": [rest]}
    if rest and first.endswith("s") and not first.endswith("ss"):
        return {"verb": [conjugate(text, is_plural=True)]}
    if _ADJECTIVE.fullmatch(first):
        return {"verb": [f"is {text}"], "high": [text]}
    return {"verb": [f"have {text}", f"offer {text}"], "noun": [text]}
