"""Reading a query from JSON data, and checking it against a graph."""

import difflib
from collections.abc import Collection
from typing import Any, Protocol

import msgspec

from pliant.models.errors import InputError
from pliant.models.graph.schema import Schema
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.query.query import (
    And,
    Compare,
    Has,
    Or,
    Query,
    Some,
    columns_of,
    conditions_of,
    walk,
    with_subqueries,
)
from pliant.models.time import parse_instant

MAX_QUERY_PARTS = 2000
"""The most JSON objects, arrays and scalars that a query may have in all."""
MAX_QUERY_DEPTH = 32
MAX_QUERY_BYTES = 32_000

_SUGGESTED_FROM = 5000  # names; beyond that, the search for a similar one is slow


class KnownNames(Protocol):
    """What a query is checked against."""

    taxonomy: Taxonomy

    def schema(self) -> Schema: ...

    def has_entity(self, entity: str) -> bool: ...

    def entities_like(self, name: str) -> list[str]: ...


def dump_query(query: Query) -> str:
    """Return the JSON text of a query. Equal queries give equal text."""
    return msgspec.json.encode(query).decode()


def load_query(text: str) -> Query:
    """Read a query from the text that `dump_query` gave."""
    return msgspec.json.decode(text, type=Query)


def query_data(query: Query) -> dict[str, Any]:
    """Return a query as plain JSON data."""
    data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(query))
    return data


def convert_query(data: object) -> Query:
    """Return the query that plain data describes, or raise `InputError` for the part at fault."""
    _require_small(data)
    try:
        query = msgspec.convert(data, Query)
        size = len(msgspec.json.encode(query))
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InputError(f"the query is invalid: {error!s:.300}") from None
    if size > MAX_QUERY_BYTES:
        raise InputError(f"the query has {size:,} bytes; the limit is {MAX_QUERY_BYTES:,}")
    for part in with_subqueries(query):
        if fault := _fault_in(part):
            raise InputError(f"the query is invalid: {fault}")
    return query


def parse_query(data: object, graph: KnownNames) -> Query:
    """Convert a query, and check that the graph has every type, relation and entity in it."""
    query, schema = convert_query(data), graph.schema()
    types = [type_.name for type_ in schema.types if type_.name]
    relations = {field.relation for field in schema.fields} | graph.taxonomy.relations.keys()
    for part in with_subqueries(query):
        if part.type is not None:
            _require_known("type", part.type, types)
        conditions = conditions_of(part)
        paths = [column.path for column in columns_of(part)]
        paths += [condition.same for condition in conditions if isinstance(condition, Some)]
        for relation in (*part.subject_of, *(step.relation for path in paths for step in path)):
            _require_known("relation", relation, relations)
        operands = (c.entities for c in conditions if isinstance(c, Compare))
        for entity in (entity for named in (part.entities, *operands) for entity in named):
            if not graph.has_entity(entity):
                raise _unknown("entity", entity, graph.entities_like(entity))
    return query


def _fault_in(query: Query) -> str | None:
    if (query.type is not None) + bool(query.entities) + bool(query.subject_of) != 1:
        return "it needs exactly one of `type`, `entities` and `subject_of`"
    for column in columns_of(query):
        if column.distinct and not column.aggregate:
            return "`distinct` needs an `aggregate`"
        if column.validity and not column.path:
            return "`validity` needs a `path`"
    if any(isinstance(c, Compare) and c.column.aggregate for c in walk(query.where)):
        return "a condition on an aggregate belongs in `having`, not in `where`"
    if any(not _is_about_groups(condition) for condition in walk(query.having)):
        return "`having` can only compare aggregates"
    for condition in conditions_of(query):
        if isinstance(condition, And | Or) and not condition.conditions:
            return "`conditions` is empty"
        if isinstance(condition, Compare) and (fault := _fault_in_comparison(condition)):
            return fault
    for time in (query.during.start, query.during.end) if query.during else ():
        try:
            parse_instant(time or "0")
        except InputError as error:
            return f"in `during`, {error}"
    return None


def _is_about_groups(condition: object) -> bool:
    if isinstance(condition, Compare):
        return condition.column.aggregate is not None
    return not isinstance(condition, Has | Some)


def _fault_in_comparison(compare: Compare) -> str | None:
    inner = compare.query
    if bool(compare.entities) + (compare.value is not None) + (inner is not None) != 1:
        return "a comparison needs exactly one of `entities`, `value` and `query`"
    if compare.unit and not isinstance(compare.value, int | float):
        return "`unit` needs a number as `value`"
    if isinstance(compare.value, int | float) and not abs(compare.value) < 1e300:
        return "`value` is not a finite number"
    if inner and (len(inner.select) > 1 or inner.ask or inner.offset or inner.limit is not None):
        return "a subquery selects one column, and has no `ask`, `offset` or `limit`"
    return None


def _require_small(data: object) -> None:
    level, parts = [data], 0
    for _ in range(MAX_QUERY_DEPTH):
        nested = [part for part in level if isinstance(part, dict | list | tuple)]
        parts += sum(map(len, nested))
        if parts > MAX_QUERY_PARTS:
            raise InputError(f"the query has more than {MAX_QUERY_PARTS:,} parts")
        level = [
            inner
            for part in nested
            for inner in (part.values() if isinstance(part, dict) else part)
        ]
    if level:
        raise InputError(f"the query is nested more than {MAX_QUERY_DEPTH} deep")


def _require_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        pool = sorted(known)[:_SUGGESTED_FROM]
        raise _unknown(kind, name, difflib.get_close_matches(name[:200], pool, cutoff=0.3))


def _unknown(kind: str, name: str, nearest: list[str]) -> InputError:
    hint = f"; the nearest: {', '.join(map(repr, nearest)):.300}" if nearest else ""
    return InputError(f"the query names the {kind} {name!r:.100}, which the graph lacks{hint}")
