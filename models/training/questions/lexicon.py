"""The domains: their types and relations, and the words for them.

The comments at the top of relations.yaml and domains.yaml in adapters/wordings/en describe them.
"""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

from pliant.models.training.questions.inflection import inflect_chinese, inflect_english
from pliant.models.training.questions.templates import Phrasebook

Words = dict[str, tuple[str, ...]]

_TRAITS = {"many", "dated", "adj", "head", "bare", "owner", "free"}
_NEIGHBOURHOOD_SHARE = {True: 0.1, False: 0.3}  # by whether the language is English
_FIELDS = {"noun", "label", "verb", "by", "back", "ask", "high", "low", "counts", "values"}


@dataclass(frozen=True, eq=False)
class Entry:
    """A relation as the data files describe it."""

    kind: str
    arguments: tuple[str, ...]
    traits: frozenset[str]
    unit: str | None
    family: str | None
    words: Words
    labels: tuple[str, ...]
    vocabulary: frozenset[str]
    """Every form of every content word by which a question can name the relation."""

    def with_trait(self, trait: str) -> "Entry":
        return replace(self, traits=self.traits | {trait})


class TypeEntry(NamedTuple):
    """A type as the data files describe it."""

    key: str
    nouns: tuple[str, ...]
    name_styles: tuple[str, ...]
    measure: str
    relations: list[Entry]


class Lexicon:
    """All that the data files of one language hold."""

    def __init__(
        self,
        language: str,
        phrases: dict[str, str],
        shared: dict[str, dict[str, str]],
        domains: dict[str, Any],
    ) -> None:
        self.is_english = language == "en"
        self.any_nouns = ("thing", "one", "item") if self.is_english else ("东西",)
        """What people call an entity that has no type."""
        self._stop_words = set(phrases.pop("stop words").split())
        self.phrases = Phrasebook(phrases, inflect_english if self.is_english else inflect_chinese)
        self.shared = {name: self.entry(fields) for name, fields in shared.items()}
        self.common = list(self.shared.values())
        self.distractors = [entry for entry in self.common if entry.family == "generic"]
        peers = [fields for fields in shared.values() if fields.get("like") == "peer"]
        self.peers = [self.entry(f) for fields in peers for f in (fields, _reversed(fields))]
        self._neighbourhoods = [f for f in shared.values() if f.get("like") == "neighbourhood"]
        self.domains = {
            name: [self._type(key, fields) for key, fields in types.items()]
            for name, types in domains.items()
        }
        own = (entry for types in self.domains.values() for t in types for entry in t.relations)
        self.links = [e for e in (*own, *self.peers) if e.kind == "link" and "noun" in e.words]

    def draw_peer(self, noun: str, rng: Random) -> Entry:
        """Draw a link within one type. Some are named after that type, whose noun is given."""
        if rng.random() > _NEIGHBOURHOOD_SHARE[self.is_english]:
            return rng.choice(self.peers)
        fields = rng.choice(self._neighbourhoods) | {"like": "peer"}
        return self.entry({key: text.replace("%", noun) for key, text in fields.items()})

    def content_words(self, text: str) -> set[str]:
        """Return the words that are not stop words. In Chinese, the runs between those."""
        if self.is_english:
            return set(re.findall("[a-z]{2,}", text.lower())) - self._stop_words
        return set(re.split("|".join(sorted(self._stop_words)[::-1]) + "|[_ ]", text)) - {""}

    def _type(self, key: str, fields: dict[str, str | dict[str, str]]) -> TypeEntry:
        relations = [self.entry(value) for value in fields.values() if isinstance(value, dict)]
        relations += [self.shared[name] for name in str(fields.get("has", "")).split()]
        nouns, styles = str(fields["noun"]).split("|"), str(fields["names"]).split()
        return TypeEntry(key, tuple(nouns), tuple(styles), str(fields.get("per", "个")), relations)

    def entry(self, fields: dict[str, str]) -> Entry:
        """Return a relation that is described as in the data files."""
        if unknown := set(fields) - _FIELDS - {"is", "unit", "like"}:
            raise ValueError(f"Unknown fields {unknown} in {fields}")
        kind, *rest = fields["is"].split()
        words = {key: tuple(text.split("|")) for key, text in fields.items() if key in _FIELDS}
        gap = "" if kind == "flag" else " _" if self.is_english else "_"
        for key in {"verb", "by"} & set(words):
            words[key] = tuple(verb if "_" in verb else verb + gap for verb in words[key])
        arguments = tuple(word for word in rest if word not in _TRAITS)
        return Entry(
            kind,
            arguments,
            frozenset(_TRAITS.intersection(rest)),
            fields.get("unit"),
            fields.get("like", "time" if kind in ("year", "date") else None),
            words,
            self._labels(kind, words),
            self._vocabulary(words),
        )

    def _labels(self, kind: str, words: Words) -> tuple[str, ...]:
        labels = [*words.get("noun", ())[:1], *words.get("noun", ()), *words.get("label", ())]
        if self.is_english:
            for verb in words.get("verb", ())[:2]:
                if "_" not in verb[:-1] and kind != "number":
                    finite = inflect_english("one", verb.rstrip(" _"), "", Random(0)).strip()
                    labels.append(re.sub("^(is|was) ", "", finite))
            labels += [f"{noun} of" for noun in words.get("back", ())[:1]]
            for noun in words.get("counts", ())[:1]:
                nouns = inflect_english("s", noun, "", Random(0))
                labels += [nouns, nouns, f"num {nouns}", f"number of {nouns}"]
        elif not labels:
            labels = [verb.replace("_", "") for verb in words.get("verb", ())]
        return tuple(labels)

    def _vocabulary(self, words: Words) -> frozenset[str]:
        forms = {"verb": ("one", "ing"), "by": ("one", "ing"), "noun": ("s",), "counts": ("s",)}
        forms |= dict.fromkeys(("high", "low"), ("er", "est"))
        texts = [text for key in words if key != "values" for text in words[key]]
        if self.is_english:
            rng = Random(0)
            for key, names in forms.items():
                texts += [inflect_english(f, t, "", rng) for t in words.get(key, ()) for f in names]
        return frozenset(self.content_words(" ".join(texts)))


def _reversed(fields: dict[str, str]) -> dict[str, str]:
    """Return a link as seen from its object: "is cited by" for "cites"."""
    opposites = {"noun": "back", "back": "noun", "verb": "by", "by": "verb"}
    return {opposites.get(key, key): text for key, text in fields.items()}
