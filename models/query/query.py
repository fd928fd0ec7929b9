"""The typed query, which is the one form in which Pliant represents the meaning of a question.

A query starts from a set of items and follows paths from each. Paths that begin alike share their
hops, as the variables of a SPARQL pattern do, and every hop is optional. Each way to follow all
the paths from one item is a *solution*. `where` filters the solutions, aggregates summarise them,
`order` ranks what is left, and `select` turns it into rows. docs/reference/queries.md has examples.
"""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pliant.models.graph.paths import MAX_PATH

Aggregate = Literal["count", "sum", "avg", "min", "max"]
Operator = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "starts_with", "ends_with"]


class _Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Step(_Part, frozen=True):
    """One hop along a relation: from subject to object, or back if `inverse` is set."""

    relation: str
    inverse: bool = False


Steps = Annotated[tuple[Step, ...], Meta(max_length=MAX_PATH)]


class Column(_Part, frozen=True):
    """What a path reaches from an item. The empty path gives the item itself.

    `validity` takes the day on which the last hop's fact began or ended, in place of its object.
    An aggregate counts each chain of facts once, or with `distinct` each different value once.
    """

    path: Steps = ()
    aggregate: Aggregate | None = None
    distinct: bool = False
    validity: Literal["start", "end"] | None = None


class _Condition(_Part, frozen=True, tag_field="kind"):
    pass


class Compare(_Condition, frozen=True, tag="compare"):
    """Compares a column with exactly one of `entities`, `value` and the answers of `query`.

    It holds if it holds for any one of several entities or answers, except that `!=` must hold
    for all. It never holds for a column that has no value. `entities` are compared by id. `value`
    is compared with an entity's name, without case. Units are converted. A date is compared as
    precisely as `value` gives it.
    """

    column: Column
    operator: Operator
    entities: tuple[str, ...] = ()
    value: int | float | str | None = None
    unit: str | None = None
    query: "Query | None" = None


class Has(_Condition, frozen=True, tag="has"):
    """Holds if the path reaches something other than "no", "false" or 0."""

    path: Steps


class And(_Condition, frozen=True, tag="and"):
    """Holds if all of the conditions hold."""

    conditions: "tuple[Condition, ...]"


class Or(_Condition, frozen=True, tag="or"):
    """Holds if any of the conditions holds."""

    conditions: "tuple[Condition, ...]"


class Not(_Condition, frozen=True, tag="not"):
    """Holds if the condition does not. What the graph does not say counts as false."""

    condition: "Condition"


class Some(_Condition, frozen=True, tag="some"):
    """Holds if the condition holds in some solution of the same item, with hops of its own.

    "Films with both A and B" needs it, because one hop cannot reach two actors at once. With
    `same`, the solution may be that of any item from which that path reaches the same thing.
    """

    condition: "Condition"
    same: Steps = ()


Condition = Compare | Has | And | Or | Not | Some


class Order(_Part, frozen=True):
    """Sorts by a column, leaving out what has no value there if `top` is set.

    `top` keeps that many places after the first `skip`, and whatever ties with one of them. A
    place is a group, or without aggregates one chain of facts along the column's path.
    """

    column: Column
    descending: bool = False
    top: Annotated[int, Meta(ge=1)] | None = None
    skip: Annotated[int, Meta(ge=0)] = 0


class During(_Part, frozen=True):
    """From `start` up to, but not including, `end`, in ISO 8601. An absent end is unbounded."""

    start: str | None = None
    end: str | None = None


class Query(_Part, frozen=True):
    """A question about the graph.

    The items are exactly one of: all entities of a `type`, the given `entities`, or all subjects
    of any of the relations in `subject_of`. If the query has an aggregate, the solutions are
    grouped by `group_by` and by every plain column of `select` and `order`, and `having` filters
    the groups. With `ask`, the answer is whether there is any row. Without `during`, only facts
    that hold now are read. `offset` and `limit` page through the rows, which are all different.
    """

    type: str | None = None
    entities: tuple[str, ...] = ()
    subject_of: tuple[str, ...] = ()
    select: Annotated[tuple[Column, ...], Meta(min_length=1, max_length=32)] = (Column(),)
    where: Condition | None = None
    group_by: tuple[Steps, ...] = ()
    having: Condition | None = None
    order: Order | None = None
    ask: bool = False
    during: During | None = None
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=0)] | None = None


def lookup(entity: str, relations: tuple[str, ...]) -> Query:
    """Return the query that follows these relations forward from one entity."""
    return Query(entities=(entity,), select=(Column(tuple(map(Step, relations))),))


def all_of(*conditions: Condition | None) -> Condition | None:
    """Join the conditions that are not None into one, with no `And` directly inside another."""
    parts = tuple(part for condition in conditions for part in conjuncts(condition))
    return And(parts) if len(parts) > 1 else next(iter(parts), None)


def shown_columns(query: Query) -> list[Column]:
    """Return the columns that a query selects or sorts by."""
    return [*query.select, *([query.order.column] if query.order else [])]


def is_grouped(query: Query) -> bool:
    return bool(query.having or query.group_by) or any(
        column.aggregate for column in shown_columns(query)
    )


def paths_in(condition: Condition | None) -> list[Steps]:
    """Return the paths that a condition shares with the rest of its query."""
    match condition:
        case And(conditions) | Or(conditions):
            return [path for inner in conditions for path in paths_in(inner)]
        case Not(inner):
            return paths_in(inner)
        case Has(path) | Some(same=path) | Compare(column=Column(path=path)):
            return [path]
    return []


def conjuncts(condition: Condition | None) -> tuple[Condition, ...]:
    """Return the conditions that must all hold for this one to hold."""
    if isinstance(condition, And):
        return tuple(part for inner in condition.conditions for part in conjuncts(inner))
    return () if condition is None else (condition,)


def walk(condition: Condition | None) -> Iterator[Condition]:
    """Yield a condition and all that are nested in it, but not those of subqueries."""
    if condition is not None:
        yield condition
    if isinstance(condition, And | Or):
        for inner in condition.conditions:
            yield from walk(inner)
    elif isinstance(condition, Not | Some):
        yield from walk(condition.condition)


def conditions_of(query: Query) -> list[Condition]:
    """Return every condition of `where` and `having`, at any depth."""
    return [*walk(query.where), *walk(query.having)]


def columns_of(query: Query) -> list[Column]:
    """Return every column that the query reads, with those of `select` first."""
    columns = [*query.select, *map(Column, query.group_by)]
    for condition in conditions_of(query):
        if isinstance(condition, Compare):
            columns.append(condition.column)
        elif isinstance(condition, Has):
            columns.append(Column(condition.path))
    return [*columns, query.order.column] if query.order else columns


def with_subqueries(query: Query) -> Iterator[Query]:
    """Yield a query and every query nested in it."""
    yield query
    for condition in conditions_of(query):
        if isinstance(condition, Compare) and condition.query:
            yield from with_subqueries(condition.query)


def relations_in(query: Query) -> set[str]:
    """Return every relation that the query or one of its subqueries follows."""
    columns = (column for part in with_subqueries(query) for column in columns_of(part))
    return {step.relation for column in columns for step in column.path}


def as_lookup(query: Query) -> tuple[str, tuple[str, ...]] | None:
    """Return the entity and the relations of a query that `lookup` could have made."""
    relations = tuple(step.relation for step in query.select[0].path)
    if len(query.entities) == 1 and relations and query == lookup(query.entities[0], relations):
        return query.entities[0], relations
    return None


def main_path(query: Query) -> tuple[str, ...]:
    """Return the relations of the first path that the query selects, ranks by or tests."""
    columns = [*query.select, query.order.column if query.order else Column(), *columns_of(query)]
    return next((tuple(step.relation for step in c.path) for c in columns if c.path), ())
