"""The parts of a conversation's last query, which a follow-up can keep without saying them again.

After "which phones under 200 g have NFC?" there are three: the selection (phones), and the two
conditions. "How many?" keeps both conditions. "And under 150 g?" keeps all, with a new operand.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

from msgspec.structs import replace

from pliant.models.graph.paths import MAX_PATH
from pliant.models.graph.schema import EntityType, Hop, Schema
from pliant.models.query.query import (
    And,
    Column,
    Compare,
    Condition,
    Has,
    Not,
    Or,
    Query,
    Some,
    Step,
    Steps,
    columns_of,
    conjuncts,
)

Part = Literal["selection", "condition", "order", "time"]

MAX_CONDITIONS = 8


@dataclass(frozen=True, eq=False)
class Carried:
    """One part of `query`. Like a topic, it has no place among the question's tokens."""

    part: Part
    query: Query
    root: EntityType
    paths: tuple[tuple[Hop, ...], ...]
    """The hops of each column that the part reads."""
    condition: Condition | None = None

    first: ClassVar[int] = -1
    last: ClassVar[int] = -1


def hops_along(schema: Schema, start: EntityType | None, path: Steps) -> tuple[Hop, ...] | None:
    """Return the hops that a path takes from a type, or None if the schema has no such path."""
    if not path:
        return ()
    step = path[0]
    if step.inverse:
        fields = [f for f in schema.fields if start and f.target == start]
    else:
        fields = [*filter(None, [schema.field(start, step.relation)])]
    for hop in (Hop(field, step.inverse) for field in fields if field.relation == step.relation):
        if (rest := hops_along(schema, hop.end, path[1:])) is not None:
            return (hop, *rest)
    return None


def steps_of(hops: tuple[Hop, ...]) -> Steps:
    return tuple([Step(hop.field.relation, hop.inverse) for hop in hops])


def parts_of(query: Query, root: EntityType, schema: Schema) -> list[Carried]:
    """Split a query into its parts. The entities that it starts from are a topic, and no part.

    There are none if the schema has lost a path of the query, since keeping only the rest of it
    would answer another question than the user has in mind.
    """
    conditions = [*conjuncts(query.where), *conjuncts(query.having)]
    if len(conditions) > MAX_CONDITIONS:
        return []
    listed: list[tuple[Part, list[Column], Condition | None]] = [
        ("selection", [*query.select], None)
    ]
    listed += [("condition", columns_of(Query(where=c))[1:], c) for c in conditions]
    if query.order:
        listed.append(("order", [query.order.column], None))
    if query.during:
        listed.append(("time", [], None))
    parts = []
    for part, columns, condition in listed:
        found = [hops_along(schema, root, column.path) for column in columns]
        paths = tuple(hops for hops in found if hops is not None)
        if len(paths) < len(found):
            return []
        parts.append(Carried(part, query, root, paths, condition))
    return parts


def seen_from(carried: Carried, root: EntityType, schema: Schema) -> Condition | None:
    """Return a carried condition as one on another type's items, or None if it cannot be.

    After "films of 1995", the condition in "who directed those?" is "has a film of 1995".
    """
    if carried.condition is None or root == carried.root:
        return carried.condition
    selected = hops_along(schema, carried.root, carried.query.select[0].path) or ()
    ends = [hop.end for hop in selected]
    if root in ends:
        back = selected[: ends.index(root) + 1][::-1]
        prefix = tuple(Step(hop.field.relation, not hop.inverse) for hop in back)
    elif carried.root in schema.joins(root):
        prefix = steps_of(schema.joins(root)[carried.root])
    else:
        return None
    return _prefixed(carried.condition, prefix)


def _prefixed(condition: Condition, prefix: Steps) -> Condition | None:
    if isinstance(condition, And | Or):
        inner = tuple(filter(None, (_prefixed(part, prefix) for part in condition.conditions)))
        return type(condition)(inner) if len(inner) == len(condition.conditions) else None
    if isinstance(condition, Not | Some):
        return None
    column = Column(condition.path) if isinstance(condition, Has) else condition.column
    path = column.path
    while prefix and path and path[0] == Step(prefix[-1].relation, not prefix[-1].inverse):
        prefix, path = prefix[:-1], path[1:]
    if column.aggregate or len(prefix + path) > MAX_PATH:
        return None
    if isinstance(condition, Has):
        return Has(prefix + path) if prefix + path else None
    return replace(condition, column=replace(column, path=prefix + path))


def comparison_in(condition: Condition | None) -> Compare | None:
    """Return the one comparison with a name or a value, whose operand a follow-up may replace."""
    while isinstance(condition, Not | Some):
        condition = condition.condition
    return condition if isinstance(condition, Compare) and not condition.query else None


def with_comparison(condition: Condition, new: Condition) -> Condition:
    """Return a condition with `new` in the place of its `comparison_in`."""
    if isinstance(condition, Not | Some):
        return replace(condition, condition=with_comparison(condition.condition, new))
    return new


def topics_of(query: Query) -> Iterator[tuple[str, ...]]:
    """Yield the entities that a query names: those that it starts from, then those it tests for."""
    if query.entities:
        yield query.entities
    for condition in conjuncts(query.where):
        if isinstance(condition, Compare):
            named = condition.query.entities if condition.query else condition.entities
            if named:
                yield named
