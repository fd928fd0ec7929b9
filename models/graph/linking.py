"""Finding the names of entities in a question."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from pliant.models.graph.names import NameIndex
from pliant.models.text import FUNCTION_WORDS, Word, find_words, is_chinese, mask, name_key

MAX_NAME_WORDS = 40
MIN_SIMILARITY = 0.75

_MAX_APPROXIMATE_WORDS = 8
_MAX_APPROXIMATE_SPANS = 96
_LIGHTEST_NAME = 0.5
_LOOSE_SIMILARITY = 0.6
_MISSPELLING_COST = 2.5
_EXACT_ADVANTAGE = 0.2
_RUN_ON_DOUBT = 0.35
_LEFT_TOPIC_DOUBT = 0.6
_DIGITS = re.compile(r"\d+")
_PRONOUNS = frozenset("it its this that they them their he his him she her 它 他 她 这".split())  # noqa: SIM905


class Mention(NamedTuple):
    strength: float
    key: str
    start: int
    end: int


class _Span(NamedTuple):
    key: str
    first: int
    last: int


def find_mentions(
    question: str, names: NameIndex, schema_words: Container[str], loose: bool = False
) -> list[Mention]:
    """Each name that the question may hold, at its best place, strongest first.

    Large graphs have an entity for nearly any word, so words count for little if they are
    function words or occur in the labels of relations.
    """
    found = find_words(question)
    if not found:
        return []
    least, cost = (_LOOSE_SIMILARITY, 0.0) if loose else (MIN_SIMILARITY, _MISSPELLING_COST)
    weights = [_weigh(word.folded, schema_words) for word in found]

    def mention(span: _Span, key: str, similarity: float = 1.0, handicap: float = 0.0) -> Mention:
        weight = sum(weights[span.first : span.last + 1])
        strength = weight * similarity**2 - cost * (1 - similarity) - handicap
        return Mention(strength, key, found[span.first].start, found[span.last].end)

    spans = _spans(found, MAX_NAME_WORDS)
    mentions = [mention(span, span.key) for span in spans if names.exact(span.key)]
    spelled_out = {exact.key for exact in mentions}
    best = max((exact.strength for exact in mentions), default=0.0)
    doubtful = [
        span
        for span in _spans(found, _MAX_APPROXIMATE_WORDS)
        if found[span.last].folded not in FUNCTION_WORDS
        and sum(weights[span.first : span.last + 1]) > best
    ]
    doubtful = sorted(doubtful, key=lambda span: span.last - span.first)[:_MAX_APPROXIMATE_SPANS]
    # "Model 3 weight" must not pass for a misspelt "Model 3 Sport" while there is a Model 3.
    handicap = _EXACT_ADVANTAGE * best
    for span, keys in zip(doubtful, names.nearest([span.key for span in doubtful], 8), strict=True):
        for key in keys:
            if key not in spelled_out and (ratio := _similarity(span.key, key)) >= least:
                mentions.append(mention(span, key, ratio, handicap))
    # Of two equal places the later wins: "which album is Album on?"
    strongest = {each.key: each for each in sorted(mentions) if each.strength > 0}
    return sorted(strongest.values(), reverse=True)


def phrases(question: str, schema_words: Container[str]) -> Iterator[Mention]:
    """Every run of words that could be a name."""
    found = find_words(question)
    weights = [_weigh(word.folded, schema_words) for word in found]
    for key, first, last in _spans(found, _MAX_APPROXIMATE_WORDS * 2):
        if (weight := sum(weights[first : last + 1])) >= _LIGHTEST_NAME:
            yield Mention(weight, key, found[first].start, found[last].end)


def locate(question: str, names: Iterable[str]) -> tuple[int, int]:
    """Where a question gives one of these names, however roughly. Empty if it does not.

    >>> locate("who wrote the Hobit?", ["The Hobbit"])
    (10, 19)
    """
    found = find_words(question)
    keys = {name_key(name) for name in names}
    spans = list(_spans(found, MAX_NAME_WORDS))
    scored = [(1.0, len(span.key), span.first, span.last) for span in spans if span.key in keys]
    scored = scored or [
        (ratio, len(span.key), span.first, span.last)
        for span in spans
        for key in keys
        if (ratio := _similarity(span.key, key)) >= MIN_SIMILARITY
    ]
    if not scored:
        return 0, 0
    *_, first, last = max(scored)
    return found[first].start, found[last].end


def doubt_about(question: str, start: int, end: int, schema_words: Container[str]) -> float:
    """The chance that a question names something else than the entity found at this place.

    The name may run on ("Lark 1 Max"), or a topic that is carried over may have been left for a
    name that the graph lacks.
    """
    found = find_words(question)
    strange = [
        word
        for word in found
        if word.folded not in FUNCTION_WORDS and word.folded not in schema_words
    ]

    def is_name_like(word: Word) -> bool:
        if is_chinese(question):
            return word.folded.isascii()
        return bool(_DIGITS.search(word.folded)) or (
            word.start > 0 and question[word.start].isupper()
        )

    if start < end:
        following = (
            word for word in strange if word.start >= end and not question[end : word.start].strip()
        )
        return (
            _RUN_ON_DOUBT if any(map(is_name_like, following)) and not question.isupper() else 0.0
        )
    if any(word.folded in _PRONOUNS for word in found):
        return 0.0
    owned = {b for a, b in pairwise(found) if a.folded == "of"} | {
        a for a, b in pairwise(found) if b.folded == "的"
    }
    return (
        _LEFT_TOPIC_DOUBT if any(word in owned or is_name_like(word) for word in strange) else 0.0
    )


def as_said(question: str, names: Sequence[str]) -> str:
    """The name as the question spells it, or else the first of them."""
    return question[slice(*locate(question, names))] or names[0]


def mask_entity(
    question: str, mention: str | None, names: Iterable[str], stand_in: str | None = None
) -> str:
    """Mask a logged question by its recorded mention, or else by its entity's names."""
    if mention and (start := question.find(mention)) >= 0:
        return mask(question, start, start + len(mention), stand_in)
    return mask(question, *locate(question, names), stand_in)


def _similarity(said: str, name: str) -> float:
    """People misspell names, and also shorten them: "Acme" for "Acme Holdings"."""
    ratio = fuzz.ratio(said, name) / 100
    if len(said) >= 4 and (name.startswith(said) or name.endswith(said)):
        ratio = 0.75 + 0.25 * ratio
    if ratio >= _LOOSE_SIMILARITY and set(_DIGITS.findall(said)) <= set(_DIGITS.findall(name)):
        return ratio
    return 0.0  # another number is another model, not a slip


def _weigh(word: str, schema_words: Container[str]) -> float:
    if word in FUNCTION_WORDS:
        return 0.08
    weight = 0.5 if word in schema_words else 1.0
    return weight * 0.6 if is_chinese(word) else weight


def _spans(found: list[Word], longest: int) -> Iterator[_Span]:
    for first in range(len(found)):
        key = ""
        for last in range(first, min(len(found), first + longest)):
            key += found[last].folded
            yield _Span(key, first, last)
