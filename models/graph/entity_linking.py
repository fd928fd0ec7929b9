"""Entity linking for plain lookups: finding the names of entities in a question, by heuristics.

The query parser has a linker of its own in `nlu/mentions.py`, which leaves the choice to its model.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from pliant.models.graph.name_index import NameIndex
from pliant.models.graph.view import Candidate
from pliant.models.text import FUNCTION_WORDS, Word, find_words, is_chinese, mask, name_key, words

MAX_NAME_WORDS = 40
MIN_SIMILARITY = 0.75

_MAX_APPROXIMATE_WORDS = 8
_MAX_APPROXIMATE_SPANS = 96
_MAX_MENTIONS = 3  # each costs a pass through the encoder
_STRENGTH_MARGIN = 1.1
_LOOSE_SIMILARITY = 0.6
_MISSPELLING_COST = 2.5
_EXACT_ADVANTAGE = 0.2
# Values of `Candidate.doubt`, the probability that the question is about an entity not in the graph
_OTHER_CODE_DOUBT = 0.6
_LONGER_NAME_DOUBT = 0.35
_NEW_TOPIC_DOUBT = 0.6
_DIGITS = re.compile(r"\d+")
_PRONOUNS = frozenset("it its this that they them their he his him she her 它 他 她 这".split())  # noqa: SIM905


class Mention(NamedTuple):
    """The characters `start` to `end` of a question, matched to the name that has this key."""

    strength: float
    key: str
    start: int
    end: int


class _Span(NamedTuple):
    key: str
    first: int
    last: int


def find_mentions(
    question: str, names: NameIndex[str], schema_words: Container[str], loose: bool = False
) -> list[Mention]:
    """Return the best mention of each name that the question may contain, strongest first.

    A mention's strength is the total weight of its words, reduced if it is misspelt. Function words
    and the words of relation labels weigh little, since a large graph has an entity for nearly any
    word. `loose` accepts less similar spellings.
    """
    found = find_words(question)
    if not found:
        return []
    min_similarity, cost = (
        (_LOOSE_SIMILARITY, 0.0) if loose else (MIN_SIMILARITY, _MISSPELLING_COST)
    )
    weights = [_weigh(word.folded, schema_words) for word in found]

    def mention(span: _Span, key: str, similarity: float = 1.0, penalty: float = 0.0) -> Mention:
        weight = sum(weights[span.first : span.last + 1])
        strength = weight * similarity**2 - cost * (1 - similarity) - penalty
        return Mention(strength, key, found[span.first].start, found[span.last].end)

    spans = _spans(found, MAX_NAME_WORDS)
    mentions = [mention(span, span.key) for span in spans if names.exact(span.key)]
    exact_keys = {exact.key for exact in mentions}
    best = max((exact.strength for exact in mentions), default=0.0)
    promising = [
        span
        for span in _spans(found, _MAX_APPROXIMATE_WORDS)
        if found[span.last].folded not in FUNCTION_WORDS
        and sum(weights[span.first : span.last + 1]) > best
    ]
    promising = sorted(promising, key=lambda span: span.last - span.first)[:_MAX_APPROXIMATE_SPANS]
    # "Model 3 weight" must not pass for a misspelt "Model 3 Sport" while there is a Model 3.
    penalty = _EXACT_ADVANTAGE * best
    for span, keys in zip(
        promising, names.nearest([span.key for span in promising], 8), strict=True
    ):
        for key in keys:
            if key not in exact_keys and (ratio := _similarity(span.key, key)) >= min_similarity:
                mentions.append(mention(span, key, ratio, penalty))
    # Of two equally strong mentions the later one wins, as in "which album is Album on?"
    strongest = {match.key: match for match in sorted(mentions) if match.strength > 0}
    return sorted(strongest.values(), reverse=True)


def shortlist(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates whose mention is strong enough to matter, strongest first."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.strength)
    close = [c for c in ranked if c.strength >= ranked[0].strength - _STRENGTH_MARGIN]
    mentions = list(dict.fromkeys(candidate.mention for candidate in close))[:_MAX_MENTIONS]
    return [candidate for candidate in close if candidate.mention in mentions]


def locate(question: str, names: Iterable[str]) -> tuple[int, int]:
    """Return the span in which a question gives one of these names, even misspelt, or (0, 0).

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
    """Return the probability that the question is not about the entity linked at this span.

    The real name may be longer than the span ("Lark 1 Max"). An empty span stands for a topic that
    was carried over, which the user may have left for a name that the graph lacks.
    """
    found = find_words(question)
    unknown = [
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
        adjacent = (w for w in unknown if w.start >= end and not question[end : w.start].strip())
        is_longer = any(map(is_name_like, adjacent)) and not question.isupper()
        return _LONGER_NAME_DOUBT if is_longer else 0.0
    if any(word.folded in _PRONOUNS for word in found):
        return 0.0
    possessors = {word for before, word in pairwise(found) if before.folded == "of"}
    possessors |= {word for word, after in pairwise(found) if after.folded == "的"}
    has_new_name = any(word in possessors or is_name_like(word) for word in unknown)
    return _NEW_TOPIC_DOUBT if has_new_name else 0.0


def doubt_about_code(said: str, names: Sequence[str]) -> float:
    """Return the probability that `said` is another entity, if it has a code that `names` lack."""
    known = {part for name in names for part in (*words(name), name_key(name))}
    if name_key(said) in known:
        return 0.0
    codes = (word for word in words(said) if is_code(word) and word not in ("a", "i", "s"))
    return 0.0 if known.issuperset(codes) else _OTHER_CODE_DOUBT


def as_said(question: str, names: Sequence[str]) -> str:
    """Return an entity's name as the question spells it, or else the first of its names."""
    return question[slice(*locate(question, names))] or names[0]


def mask_entity(
    question: str, mention: str | None, names: Iterable[str], stand_in: str | None = None
) -> str:
    """Mask the entity in a logged question: at its recorded mention, or else at one of `names`."""
    if mention and (start := question.find(mention)) >= 0:
        return mask(question, start, start + len(mention), stand_in)
    return mask(question, *locate(question, names), stand_in)


def _similarity(said: str, name: str) -> float:
    """Return a similarity from 0 to 1 that allows for typos and short forms of a name."""
    ratio = fuzz.ratio(said, name) / 100
    if len(said) >= 4 and (name.startswith(said) or name.endswith(said)):  # "Acme [Holdings]"
        ratio = 0.75 + 0.25 * ratio
    if ratio >= _LOOSE_SIMILARITY and set(_DIGITS.findall(said)) <= set(_DIGITS.findall(name)):
        return ratio
    return 0.0  # a different number means a different product, not a typo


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


def is_code(word: str) -> bool:
    """Whether a word is a single letter or has a digit, as in a model's number."""
    return word.isascii() and word.isalnum() and (len(word) == 1 or not word.isalpha())


def keeps_codes(said: Sequence[str], name: Sequence[str]) -> bool:
    """Return whether two spellings have the same codes. A different code is never a typo.

    >>> keeps_codes(["manul", "rev", "a"], ["manual", "rev", "a"])
    True
    >>> keeps_codes(["manual", "rev", "b"], ["manual", "rev", "a"])
    False
    """
    own, other = ([word for word in spelling if is_code(word)] for spelling in (said, name))
    return "".join(own).replace("s", "") == "".join(other).replace("s", "")
