"""Translates the columns and conditions of one SQL SELECT into paths from one of its tables."""

from contextlib import suppress
from typing import Literal, Protocol, get_args

from msgspec.structs import replace
from sqlglot import exp

from benchmarks.parser import conditions
from benchmarks.parser.databases import Database, Field
from benchmarks.parser.joins import (
    Joins,
    Place,
    UntranslatableError,
    extend,
    is_to_many,
    link,
    operands,
)
from pliant.models.query.query import (
    Aggregate,
    Column,
    Compare,
    Condition,
    Has,
    Operator,
    Query,
    Some,
    Step,
    Steps,
    all_of,
)

Variant = Literal[
    "toggle_same",  # a set operation compares values where it would compare items, or the reverse
    "toggle_grouping",  # group by the item, though its name is selected
    "every_join",  # also require the joins that lead to one row
    "bare_extreme",  # read `SELECT name, max(price)` as a ranking
    "count_cells",  # count(column) counts that column and not the rows
    "no_grouping",  # group by the selected columns only
    "bare_keys",  # a foreign key is read without the key that it refers to
    "subquery",  # keep subqueries as they are
    "literal_flags",  # compare a yes/no column with its literal
    "drop_joins",  # ignore the joins that follow no foreign key
    "other_root",  # start from another table
]
"""A departure from the usual translation."""
VARIANTS: tuple[Variant, ...] = get_args(Variant)

_AGGREGATES: dict[type, Aggregate] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "avg",
    exp.Min: "min",
    exp.Max: "max",
}
_OPERATORS: dict[type, Operator] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}


class Translator(Protocol):
    """What all the SELECTs of one statement share."""

    @property
    def database(self) -> Database: ...
    @property
    def question(self) -> str: ...
    @property
    def variants(self) -> frozenset[Variant]: ...
    def query(self, node: exp.Expr) -> Query: ...


class Scope:
    """One SELECT, seen from its table `root`, which `prefix` reaches from the query's items."""

    def __init__(self, joins: Joins, root: str, prefix: Steps, translator: Translator) -> None:
        self.joins = joins
        self.type = joins.tables[root].type
        self._paths = joins.paths(root, prefix)
        self._translator = translator
        self._variants = translator.variants

    def column(self, node: exp.Expr) -> Column:
        """Translate a column or an aggregate."""
        node = node.unalias().unnest()
        if isinstance(node, exp.Distinct):
            node = node.expressions[0]
        if (aggregate := _AGGREGATES.get(type(node))) is None:
            return Column(self._cell(self.joins.place(node))[0])
        distinct = isinstance(node.this, exp.Distinct)
        argument = node.this.expressions[0] if distinct else node.this
        if aggregate != "count":
            return Column(self.column(argument).path, aggregate)
        place = self.joins.find(argument)
        if place is None or not (distinct or "count_cells" in self._variants):
            return Column(self._paths[self.joins.many_side(self._paths)], "count")
        is_row = place.field.is_key or place.field.target
        path = self.identified(place) if is_row else self._cell(place)[0]
        return Column(path, "count", distinct=distinct and bool(path))

    def identified(self, place: Place) -> Steps:
        """Return the path to the row that a key or a name identifies, or else to the cell."""
        place = self._reachable(place)
        path, field = self._paths[place.alias], place.field
        if field.target and not (field.is_key and not path):
            return extend(path, (Step(field.relation),))
        return path if field.is_key or field.is_name else self._cell(place)[0]

    def where(self) -> list[Condition]:
        """Translate the filters. Tables that no foreign key leads to go into subqueries."""
        terms = [
            condition
            for node in self.joins.filters
            if self._reaches(node)
            for condition in self.condition(node)
        ]
        pending = [node for node in self.joins.filters if not self._reaches(node)]
        joined = set(self._paths)
        for near, far in () if "drop_joins" in self._variants else self.joins.equalities:
            if near.alias in self._paths and far.alias not in joined:
                other = Scope(self.joins, far.alias, (), self._translator)
                joined |= set(other._paths)
                filters = [node for node in pending if other._reaches(node)]
                pending = [node for node in pending if not other._reaches(node)]
                where = all_of(*(term for node in filters for term in other.condition(node)))
                query = Query(other.type, select=(Column(other._cell(far)[0]),), where=where)
                terms.append(Compare(Column(self._cell(near)[0]), "=", query=query))
        if pending:
            raise UntranslatableError("a join without a foreign key")
        return terms

    def required_joins(self, where: list[Condition], used: list[Steps]) -> list[Condition]:
        """Return a Has for each inner join that nothing else goes through."""
        wanted = set(self._paths.values())
        if "every_join" not in self._variants and (used or any(map(is_to_many, wanted))):
            wanted = {path for path in wanted if path and path[-1].inverse}
        used = [*used, *conditions.paths_in(where)]
        required: list[Condition] = []
        for path in sorted(wanted, key=lambda path: (-len(path), repr(path))):
            if path and not any(other[: len(path)] == path for other in used):
                required.append(Has(path))
                used.append(path)
        return required

    def condition(self, node: exp.Expr) -> list[Condition]:
        """Translate a condition into terms that must all hold."""
        negated = bool(node.args.get("negate"))
        if isinstance(node, exp.Not):
            node, negated = node.this.unnest(), True
        if isinstance(node, exp.In) and (inner := node.args.get("query")):
            place = self.joins.place(node.this)
            return self.membership(place, inner.unnest(), [], by_value=False, negated=negated)
        if isinstance(node, exp.Is):
            present: list[Condition] = [Has(self.column(node.this).path)]
            return present if negated else conditions.without(present)
        terms = self._positive(node)
        return conditions.without(terms) if negated else terms

    def membership(
        self,
        place: Place,
        inner: exp.Expr,
        known: list[Condition],
        by_value: bool,
        negated: bool = False,
    ) -> list[Condition]:
        """Return the terms for "this column is (not) among the answers of that SELECT".

        `known` are the terms that already hold. With `by_value`, another item that has the same
        value in the column may be the one that meets the inner SELECT's conditions.
        """
        if "subquery" not in self._variants:
            with suppress(UntranslatableError):
                return self._inlined(place, inner, known, by_value, negated)
        query = self._subquery(inner)
        return [Compare(Column(self._cell(place)[0]), "!=" if negated else "=", query=query)]

    def _inlined(
        self, place: Place, inner: exp.Expr, known: list[Condition], by_value: bool, negated: bool
    ) -> list[Condition]:
        if not isinstance(inner, exp.Select) or inner.args.get("having") or inner.args.get("limit"):
            raise UntranslatableError("a subquery that is more than a filter")
        joins = Joins(inner, self._translator.database)
        far, place = joins.place(inner.expressions[0]), self._reachable(place)
        steps = () if far.field is place.field else link(place.field, far.field)
        if steps is None:
            raise UntranslatableError("a subquery without a foreign key")
        scope = Scope(joins, far.alias, extend(self._paths[place.alias], steps), self._translator)
        terms = scope.where()
        terms += scope.required_joins(terms, [])
        same = self._cell(place)[0] if by_value and not steps else ()
        if len(terms) > 1:
            terms = [t for t in terms if t not in known or not conditions.is_single_valued(t)]
        if negated:
            return conditions.without(terms, same)
        shared = {path[:1] for path in conditions.paths_in(known)}
        is_apart = shared.isdisjoint(path[:1] for path in conditions.paths_in(terms))
        if not same and (is_apart or all(map(conditions.is_single_valued, terms))):
            return terms
        return [Some(conditions.only_atom(terms), same)]

    def _positive(self, node: exp.Expr) -> list[Condition]:
        if isinstance(node, exp.Or):
            branches = [self.condition(branch) for branch in operands(node, exp.Or)]
            return [conditions.any_of([conditions.only_atom(terms) for terms in branches])]
        if not isinstance(node, (exp.Between, exp.In, exp.Like, *_OPERATORS)):
            raise UntranslatableError(f"{node.key.upper()} in a condition")
        column, place = self.column(node.this), self.joins.find(node.this)
        field = self._cell(place)[1] if place else None
        if isinstance(node, exp.Between):
            low = self._compare(column, field, ">=", node.args["low"])
            return [low, self._compare(column, field, "<=", node.args["high"])]
        if isinstance(node, exp.In):
            options = [self._compare(column, field, "=", option) for option in node.expressions]
            return [conditions.any_of(options)]
        if isinstance(node, exp.Like):
            return [conditions.like(column, field, conditions.literal_text(node.expression))]
        return [self._compare(column, field, _OPERATORS[type(node)], node.expression)]

    def _compare(
        self, column: Column, field: Field | None, operator: Operator, operand: exp.Expr
    ) -> Condition:
        if isinstance(operand, exp.Subquery):
            return Compare(column, operator, query=self._subquery(operand))
        text = conditions.literal_text(operand.unnest())
        if field and operator in ("=", "!=") and "literal_flags" not in self._variants:
            meaning = conditions.yes_or_no(field, text, self._translator.question)
            if meaning is not None:
                has = Has(column.path)
                return has if meaning == (operator == "=") else conditions.without([has])[0]
        return conditions.compare(column, field, operator, text)

    def _subquery(self, node: exp.Expr) -> Query:
        query = self._translator.query(node)
        return replace(query, select=query.select[:1])

    def _cell(self, place: Place) -> tuple[Steps, Field]:
        """Return the path to a column's values, and the column that holds them in the graph."""
        place = self._reachable(place)
        field = place.field
        path = extend(self._paths[place.alias], (Step(field.relation),))
        followed = {field}
        while field.target and field.target not in followed and "bare_keys" not in self._variants:
            field = field.target
            followed.add(field)
            path = extend(path, (Step(field.relation),))
        return path, field

    def _reachable(self, place: Place) -> Place:
        """Return the column, or one that a join makes equal to it, in a table that has a path."""
        equal = [far for near, far in self.joins.equalities if near == place]
        for candidate in (place, *equal):
            if candidate.alias in self._paths:
                return candidate
        raise UntranslatableError("a join without a foreign key")

    def _reaches(self, node: exp.Expr) -> bool:
        columns = [c for c in node.find_all(exp.Column) if c.parent_select is node.parent_select]
        return all(place.alias in self._paths for place in map(self.joins.find, columns) if place)
