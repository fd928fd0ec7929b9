"""Running one query on columns: joins, filters, groups, order, and the page of rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pliant.models.graph.columns import NONE, Bound
from pliant.models.graph.deltas import Value
from pliant.models.graph.snapshot.layout import Array
from pliant.models.graph.traversal import Edge
from pliant.models.graph.view import Neighbour
from pliant.models.query import values
from pliant.models.query.left_out import numeric_paths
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
    Steps,
    columns_of,
    is_grouped,
    paths_in,
    shown_columns,
)
from pliant.models.query.results import Cell
from pliant.models.query.solutions import Solution, Variables, named_filter
from pliant.models.query.vectorised.cells import Cells, Context, NotVectorisedError, compare
from pliant.models.query.vectorised.groups import Groups, aggregate, ranked
from pliant.models.time import Period

ROWS_A_STEP = 25
"""Reading so many rows of a column costs one step of the budget."""

_SOLUTIONS_CITED = 1000

Comparison = Callable[[Compare], tuple[list[Neighbour], Callable[[Neighbour], bool]]]
"""Returns a comparison's operands, and the predicate that `Executor` would apply to a cell."""


class _Solutions(NamedTuple):
    variables: Variables
    bound: list[Bound]
    multiplying: set[int]
    """The variables whose hop gave some solution several successors."""
    has_repeats: bool

    def may_repeat(self, path: Steps) -> bool:
        """Return whether two solutions may have the same chain of objects along a path."""
        return self.has_repeats or not self.multiplying <= set(self.variables.along(path))


class Scan:
    """Evaluates a query. Raises `NotVectorisedError` if it cannot, and then has no result.

    A *line* is a group if the query has aggregates, and otherwise a solution. Lines with the same
    cells become one row.

    Attributes:
        total: The number of different rows.
        variables: The query's variables.
    """

    def __init__(
        self, context: Context, query: Query, during: Period, comparison: Comparison
    ) -> None:
        needs_each_entity = query.ask or (query.order and len(query.entities) > 1)
        if any(c.validity for c in columns_of(query)) or (query.entities and needs_each_entity):
            raise NotVectorisedError
        self._context, self._query, self._during = context, query, during
        self._comparison = comparison
        self.variables = Variables.of(query)
        self._table = self._solve(self.variables)
        self._matching = self._filter()
        self._groups = self._group() if is_grouped(query) else None
        self._summaries: dict[Column, Cells] = {}
        self._lines = self._order(self._kept_lines())
        self._rows, self._same_row = self._distinct()
        self.total = len(self._cells(query.select[0]).take(self._lines).take(self._rows))

    def rows(self, page: slice) -> list[tuple[Cell, ...]]:
        places = np.arange(*page.indices(self.total))
        self._context.budget.spend(len(places))
        lines = places if self._rows is None else self._rows[places]
        columns = (
            self._cells(column).take(self._lines).take(lines) for column in self._query.select
        )
        return list(zip(*(cells.objects() for cells in columns), strict=True))

    def first_cells(self) -> list[Neighbour]:
        """Return the first column's cells, for a comparison with them."""
        firsts = (row[0] for row in self.rows(slice(None)))
        return [self._context.neighbour(cell) for cell in firsts if isinstance(cell, str | Value)]

    def solutions(self, page: slice) -> Iterator[Solution]:
        """Yield the first solutions behind a page of rows, in the order of those rows."""
        places = np.arange(*page.indices(self.total))[:_SOLUTIONS_CITED]
        if self._same_row is not None and self._rows is not None:
            places = _members(self._same_row, self._same_row[self._rows[places]])
        chosen = places if self._lines is None else self._lines[places]
        if self._groups and self._groups.numbers is not None:
            chosen = _members(self._groups.numbers, chosen)
        elif self._groups:
            chosen = np.arange(min(self._groups.solutions, _SOLUTIONS_CITED) if len(chosen) else 0)
        for solution in (chosen if self._matching is None else self._matching[chosen]).tolist():
            yield tuple(self._neighbour(bound, solution) for bound in self._table.bound)

    def left_out(self) -> tuple[Edge, ...]:
        """Return what `left_out.left_out` would."""
        found: dict[Edge, None] = {}
        compared, summed = numeric_paths(self._query, self.variables)
        for path in (*compared, *summed):
            cells = self._read(self._table, path)
            if not (cells.has_numbers and cells.has_texts):
                continue
            rows = self._considered() if path in compared else self._matching
            cells, rows = cells.take(rows), np.arange(len(cells)) if rows is None else rows
            if not (is_nan := np.isnan(cells.amounts)).all():
                near, far = (self._table.bound[self.variables[p]] for p in (path[:-1], path))
                self._context.budget.spend(len(texts := rows[is_nan & cells.is_present]))
                for row in texts.tolist():
                    owner, cell = self._neighbour(near, row), self._neighbour(far, row)
                    if owner and cell:
                        found[Edge(str(owner.object), path[-1].relation, cell)] = None
        return tuple(found)

    def _items(self) -> Bound:
        query, columns = self._query, self._context.columns
        if query.entities:
            if (named := columns.entities(query.entities)) is None:
                raise NotVectorisedError
            return named
        if query.type is not None:
            self._charge(len(self._context.graph.members(query.type)))
            return columns.members(query.type)
        self._charge(sum(map(columns.size, query.subject_of)))
        return columns.subjects(query.subject_of, self._during)

    def _solve(self, variables: Variables) -> _Solutions:
        columns, bound, multiplying = self._context.columns, [self._items()], set()
        has_repeats = False
        self._charge(sum(columns.size(step.relation) for _, step in variables.hops))
        for parent, step in variables.hops:
            facts = columns.adjacency(step.relation, step.inverse, self._during)
            far = columns.follow(bound[parent], facts, self._require_room)
            if far.parents is not None:
                self._charge(len(bound) * len(far.parents))
                bound = [earlier.take(far.parents) for earlier in bound]
                multiplying.add(len(bound))
                has_repeats |= facts.has_repeats
            bound.append(far)
        return _Solutions(variables, bound, multiplying, has_repeats)

    def _read(self, table: _Solutions, path: Steps) -> Cells:
        return Cells(self._context, table.bound[table.variables[path]])

    def _filter(self) -> Array | None:
        """Return the solutions that satisfy `where`, or None for all."""
        query, table = self._query, self._table
        masks = [self._holds(query.where, self._reader(table))] if query.where else []
        for column in query.select:
            if column.aggregate is None and len(column.path) > 1:
                masks.append(self._read(table, column.path[:-1]).is_present)
        return np.flatnonzero(reduce(np.logical_and, masks)) if masks else None

    def _considered(self) -> Array | None:
        """Return the solutions of the items that `Traversal.items` would not have skipped."""
        condition = None if self._query.entities else named_filter(self._query.where)
        if condition is None:
            return None
        items = self._table.bound[0].terms
        passing = items[self._holds(condition, self._reader(self._table))]
        return np.flatnonzero(np.isin(items, passing))

    def _reader(self, table: _Solutions) -> Callable[[Column], Cells]:
        return lambda column: self._read(table, column.path)

    def _holds(self, condition: Condition, read: Callable[[Column], Cells]) -> Array:
        match condition:
            case And(conditions) | Or(conditions):
                combine = np.logical_and if isinstance(condition, And) else np.logical_or
                if not conditions:
                    raise NotVectorisedError
                return reduce(combine, (self._holds(inner, read) for inner in conditions))
            case Not(inner):
                return ~self._holds(inner, read)
            case Has(path):
                cells = read(Column(path))
                return (
                    cells.test(values.means_yes) if cells.has_texts else np.abs(cells.amounts) > 0
                )
            case Some(inner, same):
                table = self._solve(Variables([same, *paths_in(inner)]))
                keys = self._read(table, same).codes[self._holds(inner, self._reader(table))]
                return np.isin(read(Column(same)).codes, keys[keys != NONE])
        return compare(read(condition.column), condition, *self._comparison(condition))

    def _keys(self) -> list[Cells]:
        plain = (column.path for column in shown_columns(self._query) if not column.aggregate)
        paths = dict.fromkeys((*self._query.group_by, *plain))
        return [self._read(self._table, path).take(self._matching) for path in paths]

    def _group(self) -> Groups:
        if keys := self._keys():
            return Groups.by(keys)
        return Groups(None, 1, len(self._read(self._table, ()).take(self._matching)))

    def _cells(self, column: Column) -> Cells:
        """Return a column's cell in each line."""
        cells = self._read(self._table, column.path).take(self._matching)
        if self._groups is None:
            return cells
        if column not in self._summaries:
            self._summaries[column] = self._summarise(column, cells, self._groups)
        return self._summaries[column]

    def _summarise(self, column: Column, cells: Cells, groups: Groups) -> Cells:
        if column.aggregate:
            same = [cells] if column.distinct else self._chain(column.path)
            return aggregate(column.aggregate, cells, groups, same)
        if not groups.solutions:
            return Cells(self._context, Bound(self._context.columns, np.full(groups.count, NONE)))
        return cells.take(np.minimum(groups.firsts, groups.solutions - 1))

    def _chain(self, path: Steps) -> list[Cells]:
        """Return the columns along a path, if they are needed to tell its chains of facts apart."""
        if not self._table.may_repeat(path):
            return []
        prefixes = (path[:length] for length in range(len(path) + 1))
        return [self._read(self._table, prefix).take(self._matching) for prefix in prefixes]

    def _kept_lines(self) -> Array | None:
        """Return the groups that have a key and satisfy `having`, in order of first solution."""
        groups, having = self._groups, self._query.having
        if groups is None:
            return None
        lines = np.zeros(1, np.intp)
        if groups.numbers is not None:
            firsts = groups.first_solutions()
            has_key = reduce(np.logical_or, (key.take(firsts).is_present for key in self._keys()))
            lines = groups.numbers[firsts[has_key]]
        if having:
            lines = lines[self._holds(having, lambda column: self._cells(column).take(lines))]
        return lines

    def _order(self, lines: Array | None) -> Array | None:
        """Rank the lines, and drop those that have no cell at all."""
        if order := self._query.order:
            same = [] if self._groups else self._chain(order.column.path)
            places = ranked(self._cells(order.column).take(lines), order, same)
            lines = places if lines is None else lines[places]
        columns = [self._cells(column).take(lines) for column in self._query.select]
        if any(cells.source.is_complete for cells in columns):
            return lines
        places = np.flatnonzero(reduce(np.logical_or, (cells.is_present for cells in columns)))
        return places if lines is None else lines[places]

    def _distinct(self) -> tuple[Array | None, Array | None]:
        """Return each row's first line, and each line's row. Both are None if all lines differ."""
        select = self._query.select
        if self._groups is None and Column() in select and not self._table.multiplying:
            return None, None
        rows = Groups.by([self._cells(column).take(self._lines) for column in select])
        return rows.first_solutions(), rows.numbers

    def _neighbour(self, bound: Bound, solution: int) -> Neighbour | None:
        if (number := int(bound.terms[solution])) == NONE:
            return None
        start, end = bound.interval(solution)
        found = self._context.neighbour(self._context.columns.terms.at(number))
        return replace(found, start=start, end=end)

    def _require_room(self, rows: int) -> None:
        self._context.budget.require(rows // ROWS_A_STEP)

    def _charge(self, rows: int) -> None:
        self._context.budget.spend(rows // ROWS_A_STEP)


def _members(numbers: Array, wanted: Sequence[int] | Array) -> Array:
    """Return the first indexes that have a wanted number: those of the first, and so on."""
    places = np.full(numbers.max(initial=0) + 1, len(wanted))
    places[wanted] = np.arange(len(wanted))
    found = np.flatnonzero(places[numbers] < len(wanted))
    keys = places[numbers[found]] * len(numbers) + found
    if len(keys) > _SOLUTIONS_CITED:
        keys = np.partition(keys, _SOLUTIONS_CITED)[:_SOLUTIONS_CITED]
    indexes: Array = np.sort(keys) % max(1, len(numbers))
    return indexes
