"""Putting the parts that the grammar has read together into one query."""

from collections.abc import Sequence

from msgspec.structs import replace

from pliant.models.graph.schema import EntityType
from pliant.models.query.query import (
    Column,
    Compare,
    Condition,
    During,
    Has,
    Or,
    Query,
    all_of,
    columns_of,
    with_subqueries,
)


def assembled(query: Query, root: EntityType, terms: Sequence[Condition]) -> Query:
    """Put each condition where it belongs: among the items, in `where`, or in `having`."""
    entities: tuple[str, ...] = ()
    where, having = [], []
    for term in dict.fromkeys(terms):
        is_naming = isinstance(term, Compare) and (term.column, term.operator) == (Column(), "=")
        if is_naming and isinstance(term, Compare) and term.entities and not entities:
            entities = term.entities
        elif any(column.aggregate for column in columns_of(Query(where=term))):
            having.append(term)
        else:
            where.append(term)
    if not (having or query.order or entities):
        where += _required_joins(query, where)
    query = replace(query, where=all_of(*where), having=all_of(*having))
    if any(column.validity for part in with_subqueries(query) for column in columns_of(part)):
        query = replace(query, during=query.during or During())
    if entities:
        return _without_alternatives(replace(query, type=None, entities=entities))
    return query if root.name else replace(query, subject_of=_relations_needed(query, root))


def _without_alternatives(query: Query) -> Query:
    """Turn "is X made by A or B?" into a lookup of X's maker, since "yes" would be no help."""
    tests = query.where.conditions if isinstance(query.where, Or) else (query.where,)
    equalities = [test for test in tests if isinstance(test, Compare) and test.operator == "="]
    columns = {test.column for test in equalities}
    is_about_one = query.ask and not (query.entities[1:] or query.having or query.order)
    is_on_one_path = len(equalities) == len(tests) and len(columns) == 1 and Column() not in columns
    if is_about_one and is_on_one_path and (tests[1:] or equalities[0].entities[1:]):
        return Query(entities=query.entities, select=tuple(columns), during=query.during)
    return query


def _required_joins(query: Query, where: Sequence[Condition]) -> list[Condition]:
    """Return conditions that leave out of a list of groups those with nothing to summarise."""
    if all(column.aggregate for column in query.select):
        return []
    tested = [column.path for column in columns_of(Query(where=all_of(*where)))]
    joins = (
        column.path if column.path[-1].inverse else column.path[:-1]
        for column in query.select
        if column.aggregate and any(step.inverse for step in column.path)
    )
    return [Has(j) for j in dict.fromkeys(joins) if all(path[: len(j)] != j for path in tested)]


def _relations_needed(query: Query, root: EntityType) -> tuple[str, ...]:
    """Return the relations whose subjects are the items of a type that was never declared."""
    required = (query.where,) if isinstance(query.where, Compare | Has) else ()
    for column in columns_of(Query(where=all_of(*required)))[1:]:
        if column.path and not column.path[0].inverse:
            return (column.path[0].relation,)
    return root.relations
