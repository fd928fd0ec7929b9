"""The clarifying questions that a policy may choose among, each as the readings that it offers."""

from collections.abc import Sequence

from msgspec.structs import replace

from pliant.models.nlu.belief import Reading
from pliant.models.query.query import Query, conjuncts

MAX_OPTIONS = 3

_READINGS_SEARCHED = 8


def differing_part(first: Query, other: Query) -> str | None:
    """Name the one part in which two queries differ, or return None if there are several.

    >>> from pliant.models.query.query import Column, Order, Step
    >>> by = [Query("phone", order=Order(Column((Step(name),)))) for name in ("price", "weight")]
    >>> differing_part(*by)
    'ranking'
    """
    if replace(other, order=first.order) == first:
        return "ranking"
    if replace(other, select=first.select, ask=first.ask) == first:
        return "output"
    if replace(other, where=first.where, having=first.having) != first:
        return None
    own, others = ([*conjuncts(query.where), *conjuncts(query.having)] for query in (first, other))
    dropped = [place for place, condition in enumerate(own) if condition not in others]
    added = [condition for condition in others if condition not in own]
    if len(dropped) > 1 or len(added) > 1:
        return None
    return f"condition {dropped[0] if dropped else len(own)}"


def clarifications(readings: Sequence[Reading]) -> list[tuple[Reading, ...]]:
    """Return the sets of options, starting with the three likeliest readings.

    If the likeliest reading is more than a lookup, there are also the shorter lists, and for each
    of its parts the readings that differ from it only there.
    """
    best, *others = readings[:_READINGS_SEARCHED]
    found = [tuple(readings[:MAX_OPTIONS])]
    if best.is_lookup:
        return found
    found += [tuple(readings[:count]) for count in range(len(found[0]) - 1, 0, -1)]
    by_part: dict[str, list[Reading]] = {}
    for other in others:
        if part := differing_part(best.query, other.query):
            by_part.setdefault(part, [best]).append(other)
    about_parts = (tuple(variants[:MAX_OPTIONS]) for variants in by_part.values())
    return found + [offered for offered in about_parts if offered not in found]


def is_about_one_part(offered: Sequence[Reading]) -> bool:
    """Whether several options agree on all but one part of a query, which is no lookup."""
    best, *others = offered
    parts = {differing_part(best.query, other.query) for other in others}
    return not best.is_lookup and len(parts) == 1 and None not in parts
