"""Deriving the query parser's label from a dialogue's turns and feedback."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from pliant.models.dialogue.option_matching import NONE_OF_THESE
from pliant.models.dialogue.turns import Feedback, Turn, previous_in
from pliant.models.graph.paths import Path
from pliant.models.nlu.labels import ParserLabel
from pliant.models.query.query import as_lookup, lookup
from pliant.models.query.validation import dump_query, load_query

_MAX_REFUSED = 12
_MAX_REFUSED_LENGTH = 16_000  # characters, of all refused queries together
_TOPIC, _PREVIOUS = attrgetter("topic"), attrgetter("previous")

Rows = tuple[tuple[str, ...], ...]


class Confirmed(Struct, frozen=True):
    """What a dialogue says about its question, apart from the queries that it records."""

    thumb: bool | None
    is_thumb_by_staff: bool
    resolution: Feedback | None
    """The feedback that gives the query or the relation that was meant."""
    rows: Rows | None
    """The right answer, if staff gave it."""
    relation_label: tuple[str, Path] | None
    """The entity and the relations of the lookup that was meant, if both are known."""


class LabelResult(Struct, frozen=True):
    label: ParserLabel | None = None
    is_by_staff: bool = False
    is_lookup: bool = False
    """Whether the question is known to be a plain lookup."""
    is_inferred: bool = False
    """Whether the label only restates a relation label, in a dialogue that has no query."""


@lru_cache(maxsize=16)  # one episode asks about its query several times
def lookup_in(query: str | None) -> tuple[str, Path] | None:
    """Return the entity and the relations of a query's text, if it is a plain forward lookup."""
    return as_lookup(load_query(query)) if query else None


def gold_rows(feedback: Feedback) -> Rows | None:
    """Return the right answer that the feedback gives. `rows` may be empty beside `answers`."""
    if feedback.rows or feedback.answers is None:
        return feedback.rows
    return tuple((answer,) for answer in feedback.answers)


def label_question(turns: Sequence[Turn], confirmed: Confirmed) -> LabelResult:
    """Return what the parser may learn from the turns that are about the text it scored last.

    The label is the first of: a given query, the staff's answer, a resolution by relation, an
    answer with a thumb up, and a picked option. What was turned down is kept beside it.
    """
    resolution, rows = confirmed.resolution, confirmed.rows
    given = resolution.query if resolution else None
    is_by_relation = resolution is not None and not given
    as_relation = None
    if confirmed.relation_label:
        as_relation = dump_query(lookup(*confirmed.relation_label))
    has_queries = _has_queries(turns)
    picked, answered, refused = _recorded_queries(turns) if has_queries else (None, None, [])
    if not has_queries and resolution is None:
        picked = as_relation  # the turns are from a bot that records only entities and relations
    if confirmed.thumb is False:
        refused += filter(None, (picked, answered))
        picked = None

    query, is_by_staff = None, resolution is not None and resolution.source == "agent"
    if given:
        query, rows = given, None
    elif rows is not None:
        is_by_staff = True
    elif is_by_relation:
        query, is_by_staff = as_relation, is_by_staff and as_relation is not None
    else:
        query = (answered if confirmed.thumb else None) or picked
        is_by_staff = confirmed.thumb is not None and confirmed.is_thumb_by_staff
    kept = _latest(text for text in refused if text != query) if refused else ()
    if query is None and rows is None and not kept:
        return LabelResult()
    topic = next(filter(None, map(_TOPIC, reversed(turns))), None)
    previous = previous_in(turns) if any(map(_PREVIOUS, turns)) else None
    if query:
        is_lookup = query == as_relation or bool(lookup_in(query))
    else:
        is_lookup = rows is not None and is_by_relation
    is_inferred = not has_queries and not given and (rows is None or is_by_relation)
    label = ParserLabel(query, rows, kept, topic, previous)
    return LabelResult(label, is_by_staff, is_lookup, is_inferred)


def _has_queries(turns: Sequence[Turn]) -> bool:
    for turn in turns:
        if turn.query or (turn.options and any(option.query for option in turn.options)):
            return True
    return False


def _recorded_queries(turns: Sequence[Turn]) -> tuple[str | None, str | None, list[str]]:
    """Return the query picked last, the one answered with, and those that were turned down."""
    picked, refused = None, list[str]()
    for asking, replying in pairwise(turns):
        options, chosen = asking.options or (), replying.chosen
        if replying.turn != asking.turn + 1 or chosen is None or not options:
            continue
        if chosen == NONE_OF_THESE:
            picked = None
            refused += (option.query for option in options if option.query)
        elif chosen < len(options):
            picked = options[chosen].query or picked
    answered = next((turn.query for turn in turns if turn.action == "answer"), None)
    return picked, answered, refused


def _latest(queries: Iterable[str]) -> tuple[str, ...]:
    """Return the last different queries, as many as the limits allow."""
    kept = list(dict.fromkeys(queries))[-_MAX_REFUSED:]
    while sum(map(len, kept)) > _MAX_REFUSED_LENGTH:
        del kept[0]
    return tuple(kept)
