"""Finding every span of a question that may name an entity or a text value.

Spans may overlap, and none is ruled out here for being unlikely: the parser's model decides.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from pliant.models.graph.deltas import Object
from pliant.models.graph.entity_linking import MAX_NAME_WORDS, is_code, keeps_codes
from pliant.models.graph.schema import EntityType, Field
from pliant.models.graph.store import Graph
from pliant.models.nlu.tokens import Token
from pliant.models.text import FUNCTION_WORDS, is_chinese, name_key, words

Match = Literal[
    "exact", "inflected", "partial", "misspelt", "related", "initial", "topic", "answer", "ordinal"
]
"""How words stand for a node. The last three refer to the conversation: to what the last question
named, to its answer, and to one item of that answer, as in "the second one"."""

_MAX_NAMESAKES = 500
_MAX_INEXACT_WORDS = 6
_MAX_INEXACT_SPANS = 48
_MAX_COMPLETIONS = 3
_MAX_NAMES_SCANNED = 200
_MIN_SPELLING = 80
_INFLECTIONS = (("s", ""), ("es", ""), ("ies", "y"), ("", "s"))
_OPENING_QUOTES = "\"'“‘《「"


@dataclass(frozen=True, eq=False)
class Mention:
    """Tokens `first` to `last`, with what they may stand for. Both are -1 if no words do."""

    first: int
    last: int
    match: Match
    similarity: float
    by_type: dict[EntityType, tuple[str, ...]]
    """The entities of each type that have the name."""
    by_field: dict[Field, tuple[Object, ...]]
    """The objects of each field that have the name."""

    @property
    def is_named(self) -> bool:
        """Whether the question itself says what is meant, as opposed to the conversation."""
        return self.match not in ("topic", "answer", "ordinal")


class _Span(NamedTuple):
    first: int
    last: int
    words: tuple[str, ...]
    key: str


def mention_of(
    graph: Graph,
    nodes: Sequence[Object],
    span: tuple[int, int],
    match: Match,
    similarity: float = 1.0,
) -> Mention | None:
    """Look up where these nodes stand in the graph. None if they are in no type or fact."""
    by_type: dict[EntityType, tuple[str, ...]] = {}
    by_field: dict[Field, tuple[Object, ...]] = {}
    for node in sorted(nodes, key=str) if len(nodes) <= _MAX_NAMESAKES else ():
        own_type, fields = graph.places(node)
        for field in fields:
            by_field[field] = (*by_field.get(field, ()), node)
        if isinstance(node, str):
            # An entity with no type and no facts is of the type of the objects beside it.
            for type_ in [own_type] if own_type else dict.fromkeys(f.target for f in fields):
                if type_:
                    by_type[type_] = (*by_type.get(type_, ()), node)
    return Mention(*span, match, similarity, by_type, by_field) if by_type or by_field else None


def find_mentions(
    text: str,
    tokens: Sequence[Token],
    graph: Graph,
    schema_words: Container[str],
    vocabulary: Container[str],
) -> list[Mention]:
    """Return the exact mentions, and then those that are inflected, shortened or misspelt."""
    spans = list(_spans(tokens))
    exact = list(_exact(text, tokens, spans, graph))
    loose = [
        span
        for span in spans
        if len(span.words) <= _MAX_INEXACT_WORDS * (2 if is_chinese(span.key) else 1)
        and span.words[0] not in FUNCTION_WORDS
        and span.words[-1] != "s"
        and not any(found.first <= span.first and span.last <= found.last for found in exact)
    ]
    inexact = list(_inflected(loose, graph))
    loose = [span for span in loose if not all(word in schema_words for word in span.words)]
    inexact += _partial(tokens, loose, graph)
    unknown = [span for span in loose if not all(word in vocabulary for word in span.words)]
    inexact += _misspelt(sorted(unknown, key=lambda s: len(s.words))[:_MAX_INEXACT_SPANS], graph)

    # A name that is found already is not found again, less exactly, at the same place.
    kept = exact
    for found in sorted(inexact, key=lambda found: (-found.similarity, found.first - found.last)):
        same_place = (k for k in kept if k.first <= found.last and found.first <= k.last)
        if not any((k.by_type, k.by_field) == (found.by_type, found.by_field) for k in same_place):
            kept.append(found)
    return kept


def _spans(tokens: Sequence[Token]) -> Iterator[_Span]:
    places = [n for n, token in enumerate(tokens) if token.is_word]
    for start, first in enumerate(places):
        said: tuple[str, ...] = ()
        for last in places[start : start + MAX_NAME_WORDS]:
            said += (tokens[last].folded,)
            yield _Span(first, last, said, "".join(said))


def _exact(
    text: str, tokens: Sequence[Token], spans: Sequence[_Span], graph: Graph
) -> Iterator[Mention]:
    for span, nodes in zip(spans, graph.named([span.key for span in spans]), strict=True):
        if not nodes:
            continue
        start = tokens[span.first].start
        is_marked = start > 0 and (text[start].isupper() or text[start - 1] in _OPENING_QUOTES)
        if FUNCTION_WORDS.issuperset(span.words) and (not is_marked or span.key == "s"):
            continue
        if span.words[-1] == "s":  # "Alien's" and "Aliens" have one key
            nodes = [n for n in nodes if any(words(m)[-1:] == ["s"] for m in graph.names_of(n))]
        if len(nodes) > 1:  # "C" and "C++" have one key
            rest = text[start:].casefold()
            lengths = [
                max(len(name) * rest.startswith(name.casefold()) for name in graph.names_of(node))
                for node in nodes
            ]
            nodes = [node for node, n in zip(nodes, lengths, strict=True) if n == max(lengths)]
        if found := mention_of(graph, nodes, span[:2], "exact"):
            yield found


def _inflected(spans: Sequence[_Span], graph: Graph) -> Iterator[Mention]:
    forms = [
        (span, span.key.removesuffix(ending) + replacement)
        for span in spans
        for ending, replacement in _INFLECTIONS
        if span.key.endswith(ending) and len(span.key) > 3 and not is_code(span.words[-1])
    ]
    for (span, _), nodes in zip(forms, graph.named([key for _, key in forms]), strict=True):
        if nodes and (found := mention_of(graph, nodes, span[:2], "inflected", 0.97)):
            yield found


def _partial(tokens: Sequence[Token], spans: Sequence[_Span], graph: Graph) -> Iterator[Mention]:
    """Yield the shortened names, such as "Acme" for "Acme Holdings".

    A span that is followed by a code is skipped: in "Model 3 Rev B", "Model 3 Rev" is not short for
    "Model 3 Rev A".
    """
    for span in spans:
        following = tokens[span.last + 1].folded if span.last + 1 < len(tokens) else "."
        is_continued = is_code(following) and following not in ("a", "s", "i")
        if len(span.key.encode()) < 4 or span.words[-1] in FUNCTION_WORDS or is_continued:
            continue
        keys = _longer_names(span, graph)
        completions = [
            (key, nodes)
            for key, nodes in zip(keys, graph.named(keys) if keys else (), strict=True)
            if len(key) <= 6 * len(span.key) and _is_at_an_end(span, key, graph.names_of(nodes[0]))
        ]
        for key, nodes in completions if len(completions) <= _MAX_COMPLETIONS else ():
            similarity = (0.4 + 0.5 * len(span.key) / len(key)) / len(completions) ** 0.5
            if found := mention_of(graph, nodes, span[:2], "partial", similarity):
                yield found


def _longer_names(span: _Span, graph: Graph) -> list[str]:
    """Return the keys of the names that a span may be short for.

    In Chinese, names with just one more character are preferred: 昌平 stands for 昌平区, though
    many other names begin with it.
    """
    if is_chinese(span.key):
        keys = graph.longer_names(span.key, _MAX_NAMES_SCANNED)
        if shortest := [key for key in keys if key[:-1] == span.key]:
            return shortest[: 2 * _MAX_COMPLETIONS]
    return graph.longer_names(span.key, 2 * _MAX_COMPLETIONS)


def _is_at_an_end(span: _Span, key: str, names: Sequence[str]) -> bool:
    whole = next((tuple(words(name)) for name in names if name_key(name) == key), ())
    return span.words in (whole[: len(span.words)], whole[-len(span.words) :])


def _misspelt(spans: Sequence[_Span], graph: Graph) -> Iterator[Mention]:
    spans = [span for span in spans if len(span.key) > 3 and not span.key.isdigit()]
    for span, keys in zip(spans, graph.similar_names([s.key for s in spans], 3), strict=True):
        for key in dict.fromkeys(keys):
            ratio = fuzz.ratio(span.key, key)
            if _MIN_SPELLING <= ratio < 100:
                (nodes,) = graph.named([key])
                names = (name for name in graph.names_of(nodes[0]) if name_key(name) == key)
                if keeps_codes(span.words, words(next(names, ""))) and (
                    found := mention_of(graph, nodes, span[:2], "misspelt", ratio / 100)
                ):
                    yield found
