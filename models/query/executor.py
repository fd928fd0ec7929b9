"""Running a typed query on a graph."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, tzinfo
from typing import NamedTuple, TypeVar

from pliant.models.graph.deltas import Object
from pliant.models.graph.store import Graph
from pliant.models.graph.traversal import Edge
from pliant.models.graph.view import Neighbour, QueryableGraph
from pliant.models.query import values
from pliant.models.query.left_out import left_out
from pliant.models.query.query import (
    And,
    Column,
    Compare,
    Condition,
    Has,
    Not,
    Or,
    Order,
    Query,
    Some,
    as_lookup,
    is_grouped,
    paths_in,
    shown_columns,
    walk,
)
from pliant.models.query.results import BudgetError, Cell, Result
from pliant.models.query.solutions import DEFAULT_BUDGET, Solution, Traversal, Variables
from pliant.models.query.vectorised.cells import Context, NotVectorisedError
from pliant.models.query.vectorised.scan import Scan
from pliant.models.time import ALWAYS, FOREVER, Instant, Period, parse_instant, to_day

MAX_FACTS_CITED = 200
ROW_STEPS = 300

_Group = Sequence[Solution]
"""The solutions behind one row. Without aggregates that is a single solution."""
_Row = TypeVar("_Row")
_T = TypeVar("_T")
_Reader = Callable[[_Row], Neighbour | None]


class _Table(NamedTuple):
    rows: dict[tuple[Neighbour | None, ...], list[Solution]]
    variables: Variables
    considered: list[Solution]
    """The solutions before `where`."""
    matching: list[Solution]


class _LackingError(Exception):
    """A named entity lacks a relation without which the query has no answer."""


def period_of(query: Query, now: Instant, zone: tzinfo) -> Period:
    """Return the time in which the facts that a query reads must hold."""
    if query.during is None:
        return Period.at(now)
    start, end = query.during.start, query.during.end
    return Period(
        parse_instant(start, zone) if start else ALWAYS,
        parse_instant(end, zone) if end else FOREVER,
    )


class Executor:
    """Runs queries on a graph as of one moment. It caches facts, so make one for each request.

    Args:
        graph: What to read.
        now: The time of the facts, for a query that has no `during`.
        zone: The time zone of dates.
        budget: How many bindings of variables one query may make before it raises `BudgetError`.
        row_steps: A query that needs more bindings than this is run on whole columns.
    """

    def __init__(
        self,
        graph: QueryableGraph,
        now: Instant,
        zone: tzinfo = UTC,
        budget: int = DEFAULT_BUDGET,
        row_steps: int = ROW_STEPS,
    ) -> None:
        self._graph, self._row_steps = graph, row_steps
        self._now, self._zone = now, zone
        self._traversal = Traversal(graph, budget)
        self._operand_facts: list[Edge] = []

    def title(self, entity: str) -> str:
        """Return the name of an entity."""
        return self._traversal.item(entity).title

    def forget(self) -> None:
        """Drop the cached facts."""
        self._traversal.forget()

    def run(self, query: Query, cite: bool = True, share: float = 1.0) -> Result:
        """Return the rows of a query, and with `cite` also the facts that they rest on.

        The query may use `share` of the budget.
        """
        self._traversal.renew_budget(share)
        self._operand_facts = []
        if not cite and (found := self._plain_lookup(query)):
            return found
        try:
            return self._by_rows_or_columns(
                lambda: self._result(query, cite),
                query,
                lambda scan: self._scanned(query, scan, cite),
            )
        except _LackingError as error:
            return Result([], 0, [], error.args)

    def _plain_lookup(self, query: Query) -> Result | None:
        """Answer the commonest query without binding variables, if it reaches few objects."""
        lookup, graph = as_lookup(query), self._graph
        if lookup is None or type(graph) is not Graph:
            return None
        reached: list[Object] = [lookup[0]]
        during, limit = Period.at(self._now), min(self._row_steps, self._traversal.left)
        for relation in lookup[1]:
            if (objects := graph.objects_from(reached, relation, during, limit)) is None:
                return None
            reached, limit = objects, limit - max(1, len(objects))
        return Result([(object_,) for object_ in reached], len(reached), [])

    def _by_rows_or_columns(
        self, by_rows: Callable[[], _T], query: Query, by_columns: Callable[[Scan], _T]
    ) -> _T:
        """Follow facts one by one if that takes few steps, and else scan columns if possible."""
        graph, traversal = self._graph, self._traversal
        if not isinstance(graph, Graph) or (columns := graph.columns()) is None:
            return by_rows()
        cited = len(self._operand_facts)
        if not (query.subject_of and sum(map(columns.size, query.subject_of)) > self._row_steps):
            try:
                with traversal.limited_to(self._row_steps):
                    return by_rows()
            except BudgetError:
                del self._operand_facts[cited:]
        try:
            during = period_of(query, self._now, self._zone)
            context = Context(graph, columns, traversal)
            return by_columns(Scan(context, query, during, self._comparison))
        except NotVectorisedError:
            steps = traversal.left
        except BudgetError:  # the query may need only a few facts of a large relation
            steps = traversal.left // 10
        del self._operand_facts[cited:]
        with traversal.limited_to(steps):
            return by_rows()

    def _scanned(self, query: Query, scan: Scan, cite: bool) -> Result:
        page = slice(query.offset, None if query.limit is None else query.offset + query.limit)
        answers: list[tuple[Cell, ...]] = [(scan.total > 0,)]
        rows, total = (answers[page], 1) if query.ask else (scan.rows(page), scan.total)
        if not (cite and rows):
            return Result(rows, total, [], left_out=scan.left_out() if cite else ())
        skipped, shown = scan.left_out(), slice(None) if query.ask else page
        self._cite_quantified(query, scan.solutions(shown))
        facts = self._citations(scan.solutions(shown), scan.variables)
        return Result(rows, total, facts, left_out=skipped)

    def _result(self, query: Query, cite: bool) -> Result:
        table = self._evaluate(query)
        rows: dict[tuple[Cell, ...], list[Solution]] = {}
        for cells, solutions in table.rows.items():
            row = tuple(cell.object if cell else None for cell in cells)
            rows.setdefault(row, []).extend(solutions)
        if query.ask:
            rows = {(bool(rows),): [solution for some in rows.values() for solution in some]}
        page = list(rows)[query.offset :][: query.limit]
        if not cite:
            return Result(page, len(rows), [])
        shown: Iterable[Solution] = [solution for row in page for solution in rows[row]]
        self._cite_quantified(query, shown)
        if query.entities and (query.ask or (query.order and len(query.entities) > 1)):
            # A comparison, and a "no", also rest on the facts that did not qualify.
            shown = self._solve(query, None, table.variables)
        facts = self._citations(shown, table.variables) if page else []
        skipped = left_out(query, table.variables, table.considered, table.matching)
        return Result(page, len(rows), facts, left_out=skipped)

    def _evaluate(self, query: Query) -> _Table:
        shown, variables = shown_columns(query), Variables.of(query)
        solutions = considered = self._solve(query, query.where, variables)
        if query.where:
            self._require_compared_value(query, solutions, variables)
            test = self._test(query.where, query, lambda column: self._reader(column, variables))
            solutions = list(filter(test, solutions))
        for column in query.select:
            if column.aggregate is None and len(column.path) > 1:
                parent = variables[column.path[:-1]]
                solutions = [solution for solution in solutions if solution[parent]]

        def reader(column: Column) -> _Reader[_Group]:
            return self._group_reader(column, variables)

        groups = self._groups(query, shown, solutions, variables)
        if query.having:
            groups = list(filter(self._test(query.having, query, reader), groups))
        if query.order:
            chain = None if is_grouped(query) else variables.along(query.order.column.path)
            groups = _ranked(groups, reader(query.order.column), query.order, query.entities, chain)
        readers = [reader(column) for column in query.select]
        rows: defaultdict[tuple[Neighbour | None, ...], list[Solution]] = defaultdict(list)
        for group in groups:
            if any(cells := tuple([read(group) for read in readers])):
                rows[cells] += group
        return _Table(rows, variables, considered, solutions)

    def _solve(self, query: Query, hint: Condition | None, variables: Variables) -> list[Solution]:
        during = period_of(query, self._now, self._zone)
        return self._traversal.solve(self._traversal.items(query, hint, during), variables, during)

    def _groups(
        self, query: Query, shown: list[Column], solutions: list[Solution], variables: Variables
    ) -> list[_Group]:
        if not is_grouped(query):
            return [(solution,) for solution in solutions]
        plain = [*map(Column, query.group_by), *(c for c in shown if c.aggregate is None)]
        if not plain:
            return [solutions]
        readers = [self._reader(column, variables) for column in plain]
        groups: defaultdict[tuple[object, ...], list[Solution]] = defaultdict(list)
        for solution in solutions:
            cells = [read(solution) for read in readers]
            if any(cells):  # items that have no key at all form no group
                groups[tuple([cell and cell.object for cell in cells])].append(solution)
        return list(groups.values())

    def _reader(self, column: Column, variables: Variables) -> _Reader[Solution]:
        variable = variables[column.path]
        if column.validity is None:
            return lambda solution: solution[variable]

        def day(solution: Solution) -> Neighbour | None:
            far = solution[variable]
            instant = (far.start if column.validity == "start" else far.end) if far else ALWAYS
            if instant in (ALWAYS, FOREVER):
                return None
            return values.cell_of(to_day(instant, self._zone).isoformat())

        return day

    def _group_reader(self, column: Column, variables: Variables) -> _Reader[_Group]:
        read, kind = self._reader(column, variables), column.aggregate
        if kind is None:
            return lambda group: read(group[0]) if group else None
        chain = [] if column.distinct else variables.along(column.path)

        def summarise(group: _Group) -> Neighbour | None:
            cells = {
                (cell.object, *[(solution[n] or cell).object for n in chain]): cell
                for solution in group
                if (cell := read(solution))
            }
            return values.aggregate(kind, list(cells.values()))

        return summarise

    def _test(
        self, condition: Condition, query: Query, reader: Callable[[Column], _Reader[_Row]]
    ) -> Callable[[_Row], bool]:
        """Compile a condition into a predicate on solutions, or on groups."""
        match condition:
            case And(conditions) | Or(conditions):
                tests = [self._test(inner, query, reader) for inner in conditions]
                combine = all if isinstance(condition, And) else any
                return lambda row: combine(test(row) for test in tests)
            case Not(inner):
                negated = self._test(inner, query, reader)
                return lambda row: not negated(row)
            case Has(path):
                read = reader(Column(path))
                return lambda row: values.means_yes(read(row))
            case Some(inner, same):
                variables = Variables([same, *paths_in(inner)])
                test = self._test(inner, query, lambda column: self._reader(column, variables))
                passing = filter(test, self._solve(query, inner, variables))
                keys = {cell.object for row in passing if (cell := row[variables[same]])}
                read = reader(Column(same))
                return lambda row: (cell := read(row)) is not None and cell.object in keys
        read, (_, fits) = reader(condition.column), self._comparison(condition)
        return lambda row: (cell := read(row)) is not None and fits(cell)

    def _comparison(self, compare: Compare) -> tuple[list[Neighbour], Callable[[Neighbour], bool]]:
        operands = self._operands(compare)
        return operands, self._predicate(compare, operands)

    def _predicate(
        self, compare: Compare, operands: list[Neighbour]
    ) -> Callable[[Neighbour], bool]:
        operator = compare.operator
        if operator not in ("=", "!="):
            return lambda cell: any(values.holds(cell, operator, other) for other in operands)
        same = {other.object for other in operands}
        if compare.entities:  # by id alone, as `Traversal.items` assumes when it walks back
            return lambda cell: (cell.object in same) == (operator == "=")
        convertible = [other for other in operands if not isinstance(other.object, str)]
        named = [other for other in operands if isinstance(other.object, str)]
        verdicts: dict[object, bool] = {}

        def is_among(cell: Neighbour) -> bool:
            if cell.object not in verdicts:
                others = convertible if isinstance(cell.object, str) else convertible + named
                is_same = cell.object in same
                self._traversal.spend(0 if is_same else len(others))
                verdicts[cell.object] = is_same or any(values.holds(cell, "=", o) for o in others)
            return verdicts[cell.object]

        return is_among if operator == "=" else lambda cell: not is_among(cell)

    def _operands(self, compare: Compare) -> list[Neighbour]:
        if compare.value is not None:
            return [values.cell_of(compare.value, compare.unit)]
        if compare.query is None:
            return [self._traversal.item(entity) for entity in compare.entities]
        inner, path = compare.query, compare.query.select[0].path

        def by_rows() -> tuple[list[Neighbour], list[Edge]]:
            table = self._evaluate(inner)
            solutions = (solution for some in table.rows.values() for solution in some)
            facts = self._citations(solutions, table.variables) if inner.entities else []
            return [row[0] for row in table.rows if row[0]], facts

        def by_columns(scan: Scan) -> tuple[list[Neighbour], list[Edge]]:
            solutions = scan.solutions(slice(None))
            facts = self._citations(solutions, scan.variables) if inner.entities else []
            return scan.first_cells(), facts

        operands, facts = self._by_rows_or_columns(by_rows, inner, by_columns)
        if not operands and path and len(inner.entities) == 1:
            raise _LackingError(inner.entities[0], path[-1].relation)
        self._operand_facts += facts
        if compare.operator in ("<", "<=", ">", ">=") and len(operands) > 1:
            easiest = values.aggregate("max" if "<" in compare.operator else "min", operands)
            return [easiest] if easiest else []
        return operands

    def _require_compared_value(
        self, query: Query, solutions: list[Solution], variables: Variables
    ) -> None:
        """Refuse to call "is A heavier than 1 kg?" false if A's weight is unknown."""
        compare = query.where
        if query.ask and len(query.entities) == 1 and isinstance(compare, Compare):
            read, path = self._reader(compare.column, variables), compare.column.path
            if path and not compare.entities and not any(map(read, solutions)):
                raise _LackingError(query.entities[0], path[-1].relation)

    def _cite_quantified(self, query: Query, shown: Iterable[Solution]) -> None:
        """Cite what the shown items have on the paths of `some`, such as "NFC: no"."""
        inner = [part.condition for part in walk(query.where) if isinstance(part, Some)]
        variables = Variables(path for condition in inner for path in paths_in(condition))
        if variables.hops:
            items = list(dict.fromkeys(item for item, *_ in shown if item))[:MAX_FACTS_CITED]
            self._traversal.renew_budget()
            during = period_of(query, self._now, self._zone)
            solutions = self._traversal.solve(items, variables, during)
            self._operand_facts += self._citations(solutions, variables)

    def _citations(self, solutions: Iterable[Solution], variables: Variables) -> list[Edge]:
        facts: dict[Edge, None] = {}
        for solution in solutions if variables.hops else ():
            facts |= dict.fromkeys(variables.edges(solution))
            if len(facts) >= MAX_FACTS_CITED:
                break
        return list(facts | dict.fromkeys(self._operand_facts))[:MAX_FACTS_CITED]


def _ranked(
    groups: list[_Group],
    read: _Reader[_Group],
    order: Order,
    named: Sequence[str],
    chain: list[int] | None,
) -> list[_Group]:
    """Sort and cut. Ungrouped solutions share a place if they agree on the variables in `chain`."""
    keys = values.sort_keys([read(group) for group in groups])
    keyed = [(key, group) for key, group in zip(keys, groups, strict=True) if key is not None]
    keyed.sort(key=lambda pair: pair[0], reverse=order.descending)
    unranked = [group for key, group in zip(keys, groups, strict=True) if key is None]
    if order.top is None:
        return [*(group for _, group in keyed), *unranked][order.skip :]
    if len(named) > 1 and order.column.path:
        ranked = {item.object for _, group in keyed for item, *_ in group if item}
        for item, *_ in (solution for group in unranked for solution in group):
            if item and item.object not in ranked:
                raise _LackingError(item.object, order.column.path[-1].relation)
    contenders = [key for key, _ in keyed]
    if chain is not None:
        chains = (
            (key, tuple(cell.object for n in chain if (cell := group[0][n])))
            for key, group in keyed
        )
        contenders = [key for key, _ in dict.fromkeys(chains)]
    places = set(contenders[order.skip : order.skip + order.top])
    return [group for key, group in keyed if key in places]
