"""Translates SQL into typed queries, in the forms that the parser's grammar produces.

The two languages differ on duplicates, missing values and ties, so no one translation is always
right. `translations` yields several, simplest first, for the caller to check against the answer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import sqlglot
from msgspec.structs import replace
from sqlglot import exp

from benchmarks.parser.conditions import any_of, only_atom
from benchmarks.parser.databases import Database
from benchmarks.parser.joins import Joins, UntranslatableError, operands
from benchmarks.parser.scope import VARIANTS, Scope, Variant
from pliant.models.query.query import (
    Column,
    Compare,
    Condition,
    Order,
    Query,
    Steps,
    all_of,
    columns_of,
    conjuncts,
    with_subqueries,
)


def translations(sql: str, question: str, database: Database) -> Iterator[Query]:
    """Yield the different translations of a statement, or raise if there is none."""
    try:
        statement = sqlglot.parse_one(re.sub(r"([!<>]) +=", r"\1=", sql), dialect="sqlite")
    except sqlglot.errors.SqlglotError as error:
        raise UntranslatableError("SQL that does not parse") from error
    seen, errors = set(), []
    for size in range(3):
        for variants in combinations(VARIANTS, size):
            try:
                query = _Translator(database, question, frozenset(variants)).query(statement)
                if any(
                    len([*with_subqueries(inner)]) > 1 for inner in [*with_subqueries(query)][1:]
                ):
                    raise UntranslatableError("a subquery inside a subquery")
            except UntranslatableError as error:
                errors.append(error)
                continue
            if query not in seen:
                seen.add(query)
                yield query
    if not seen:
        raise errors[0]


@dataclass(frozen=True)
class _Translator:
    database: Database
    question: str
    variants: frozenset[Variant]

    def query(self, node: exp.Expr) -> Query:
        while isinstance(node, exp.Subquery | exp.Paren):
            node = node.this
        if isinstance(node, exp.SetOperation):
            return self._set_operation(node)
        if not isinstance(node, exp.Select):
            raise UntranslatableError("not a SELECT")
        source = node.find(exp.From)
        if source and isinstance(source.this, exp.Subquery):
            return self._count_of_rows(node, self.query(source.this))
        return self._simplified(self._select(node, self._scope(node)))

    def _scope(self, select: exp.Select) -> Scope:
        """Start from the table of the first plain column, or else of what is aggregated."""
        joins = Joins(select, self.database)
        plain = [place for node in select.expressions if (place := joins.find(node))]
        aggregated = [
            place
            for node in select.expressions
            for column in node.find_all(exp.Column)
            if not isinstance(column.parent, exp.Count) and (place := joins.find(column))
        ]
        root = next((place.alias for place in (*plain, *aggregated)), None)
        for near, far in joins.equalities:
            if plain and near == plain[0] and near.field.target is far.field:
                root = far.alias  # a foreign key stands for the key that it is joined to
        if root is None or "other_root" in self.variants:
            many = joins.many_side(joins.paths(root or next(iter(joins.tables))))
            is_default = root is None and "other_root" not in self.variants
            root = many if is_default or root not in (None, many) else [*joins.tables][-1]
        return Scope(joins, root, (), self)

    def _select(self, node: exp.Select, scope: Scope) -> Query:
        having = node.args.get("having")
        terms = operands(having.this, exp.And) if having else ()
        filters = [condition for term in terms for condition in scope.condition(term)]
        query = Query(
            type=scope.type,
            select=tuple(dict.fromkeys(map(scope.column, node.expressions))),
            having=all_of(*(term for term in filters if _is_on_aggregate(term))),
            order=self._order(node, scope),
        )
        if any(column.aggregate for column in columns_of(query)):
            query = replace(query, group_by=self._group_by(node, scope, query))
        where = [*scope.where(), *(term for term in filters if not _is_on_aggregate(term))]
        used = [column.path for column in columns_of(query)]
        return replace(query, where=all_of(*where, *scope.required_joins(where, used)))

    def _order(self, node: exp.Expr, scope: Scope) -> Order | None:
        order, limit = node.args.get("order"), node.args.get("limit")
        if not order:
            if limit:
                raise UntranslatableError("LIMIT without ORDER BY")
            return None
        first = order.expressions[0]
        top = int(limit.expression.name) if limit else None
        skip = int(offset.expression.name) if (offset := node.args.get("offset")) else 0
        return Order(scope.column(first.this), bool(first.args.get("desc")), top, skip)

    def _group_by(self, node: exp.Select, scope: Scope, query: Query) -> tuple[Steps, ...]:
        """Return the first group key that the selected columns do not already stand for."""
        selected = [place for column in node.expressions if (place := scope.joins.find(column))]
        implied = {column.path for column in query.select if not column.aggregate}
        if "toggle_grouping" not in self.variants:
            implied |= {scope.identified(place) for place in selected}
        group = node.args.get("group")
        for key in group.expressions if group else ():
            path = scope.identified(scope.joins.place(key))
            if path not in implied and scope.column(key).path not in implied:
                return () if "no_grouping" in self.variants else (path,)
        return ()

    def _set_operation(self, node: exp.SetOperation) -> Query:
        left, right = node.this.unnest(), node.expression.unnest()
        if not isinstance(left, exp.Select) or not isinstance(right, exp.Select):
            raise UntranslatableError("several set operations")
        scope = self._scope(left)
        query = self._select(left, scope)
        query = replace(query, order=query.order or self._order(node, scope))
        first = scope.joins.place(left.expressions[0])
        known = list(conjuncts(query.where))
        if isinstance(node, exp.Union):
            if query.having or query.order:
                raise UntranslatableError("a UNION of groups")
            other = scope.membership(first, right, [], by_value=False)
            return replace(query, where=any_of([only_atom(known), only_atom(other)]))
        by_value = not (first.field.is_key or first.field.is_name)
        by_value ^= "toggle_same" in self.variants
        terms = scope.membership(first, right, known, by_value, isinstance(node, exp.Except))
        return replace(query, where=all_of(*known, *terms))

    def _count_of_rows(self, node: exp.Select, inner: Query) -> Query:
        """Translate `SELECT count(*) FROM (subquery)`."""
        if not isinstance(node.expressions[0], exp.Count) or node.args.get("where"):
            raise UntranslatableError("a subquery in FROM")
        plain = [column.path for column in inner.select if not column.aggregate]
        path = next(iter((*inner.group_by, *plain)), ())
        identifying = {
            field.relation
            for table in self.database.values()
            for field in table.fields.values()
            if (field.is_key or field.is_name) and not field.target
        }
        if path and path[-1].relation in identifying:
            path = path[:-1]
        count = (Column(path, "count", distinct=bool(path)),)
        if not inner.having and not inner.order:
            return replace(inner, select=count, group_by=())
        groups = replace(inner, select=(Column(path),), group_by=())
        return Query(inner.type, select=count, where=Compare(Column(path), "=", query=groups))

    def _simplified(self, query: Query) -> Query:
        """Give each way of asking for an extreme the same form."""
        order, terms = query.order, conjuncts(query.where)
        aggregates = [column for column in columns_of(query) if column.aggregate]
        if "bare_extreme" in self.variants and len(aggregates) == 1 and not order:
            # SQLite takes the other columns of `SELECT name, max(price)` from the extreme row.
            extreme, column = aggregates[0].aggregate, Column(aggregates[0].path)
            if extreme in ("min", "max") and len(query.select) > 1:
                select = tuple(Column(selected.path) for selected in query.select)
                return replace(query, select=select, order=Order(column, extreme == "max", 1))
        if aggregates or "subquery" in self.variants:
            return query
        if order and (order.top, order.skip) == (1, 0) and query.select == (order.column,):
            column = Column(order.column.path, "max" if order.descending else "min")
            return replace(query, select=(column,), order=None)
        for term in () if order else terms:
            if isinstance(term, Compare) and term.query and term.operator == "=":
                rest = all_of(*(other for other in terms if other is not term))
                for extreme in ("min", "max"):
                    select = (replace(term.column, aggregate=extreme),)
                    if term.query == Query(query.type, select=select, where=rest):
                        order = Order(term.column, extreme == "max", 1)
                        return replace(query, where=rest, order=order)
        return query


def _is_on_aggregate(condition: Condition) -> bool:
    return isinstance(condition, Compare) and condition.column.aggregate is not None
