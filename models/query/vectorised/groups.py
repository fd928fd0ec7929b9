"""Grouping solutions, aggregating over each group, and ranking the groups, all as arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pliant.models.graph.columns import NONE, Bound
from pliant.models.graph.snapshot.layout import Array
from pliant.models.graph.terms import NO_UNIT
from pliant.models.graph.vectors import factorize
from pliant.models.query import values
from pliant.models.query.query import Aggregate, Order
from pliant.models.query.vectorised.cells import Cells, Computed, NotVectorisedError

_FIRST_ROWS_SEARCHED = 16_384
_SAMPLED_KEYS = 10_000


class Groups:
    """Gives each of some solutions the number of its group. Some numbers may be unused.

    With `numbers` None, all solutions form the one group 0.
    """

    def __init__(self, numbers: Array | None, count: int, solutions: int) -> None:
        self.numbers, self.count, self.solutions = numbers, count, solutions

    @classmethod
    def by(cls, columns: Sequence[Cells]) -> "Groups":
        """Group the solutions that agree on all these columns."""
        codes, numbers = columns[0].dictionary
        for column in columns[1:]:
            other_codes, other_numbers = column.dictionary
            codes, numbers = factorize(numbers * len(other_codes) + other_numbers)
        return cls(numbers, len(codes), len(numbers))

    def take(self, rows: Array) -> "Groups":
        return Groups(None if self.numbers is None else self.numbers[rows], self.count, len(rows))

    def split_by(self, columns: Sequence[Cells]) -> "Groups":
        finer = Groups.by(columns)
        if self.numbers is None or finer.numbers is None:
            return finer
        codes, numbers = factorize(self.numbers * finer.count + finer.numbers)
        return Groups(numbers, len(codes), self.solutions)

    @cached_property
    def sizes(self) -> Array:
        if self.numbers is None:
            return np.array([self.solutions])
        return np.bincount(self.numbers, minlength=self.count)

    @cached_property
    def firsts(self) -> Array:
        """Each group's first solution. That of an unused number is `solutions`."""
        firsts, start, stop = np.full(self.count, self.solutions), 0, _FIRST_ROWS_SEARCHED
        if self.numbers is None:
            return np.zeros(1, np.intp)
        while np.count_nonzero(firsts < self.solutions) < np.count_nonzero(self.sizes):
            numbers = self.numbers[start:stop]
            np.minimum.at(firsts, numbers, np.arange(start, start + len(numbers)))
            start, stop = stop, 4 * stop
        return firsts

    def first_solutions(self) -> Array:
        """Return the first solution of each group, in order."""
        return np.sort(self.firsts[self.sizes > 0])

    def total(self, amounts: Array) -> Array:
        if self.numbers is None:
            return np.array([amounts.sum()])
        return np.bincount(self.numbers, amounts, self.count)


def aggregate(kind: Aggregate, cells: Cells, groups: Groups, same: Sequence[Cells]) -> Cells:
    """Summarise each group's cells. Those that agree on the columns `same` count only once."""
    if same and kind not in ("min", "max"):
        once = groups.split_by(same).first_solutions()
        cells, groups = cells.take(once), groups.take(once)
    if not cells.source.is_complete:
        present = np.flatnonzero(cells.is_present)
        cells, groups = cells.take(present), groups.take(present)
    if kind == "count":
        return Cells(cells.context, Computed(groups.sizes.astype(float)))
    has_mixed_units = cells.has_numbers and not cells.number_kind
    if kind in ("min", "max"):
        if groups.count > 1 and (has_mixed_units or (cells.has_numbers and cells.has_texts)):
            raise NotVectorisedError  # how a group is sorted then depends on its own cells
        return _extreme(cells, groups, is_max=kind == "max")
    if has_mixed_units:
        raise NotVectorisedError
    if cells.has_texts:
        numbers = np.flatnonzero(~np.isnan(cells.amounts))
        cells, groups = cells.take(numbers), groups.take(numbers)
    return _sum_or_average(cells, groups, is_average=kind == "avg")


def _sum_or_average(cells: Cells, groups: Groups, is_average: bool) -> Cells:
    results = groups.total(cells.amounts) / np.maximum(groups.sizes if is_average else 1, 1)
    if np.abs(results).max(initial=0) >= 1e12:  # beyond what `tidy` keeps, and integers are exact
        raise NotVectorisedError
    fractional = np.flatnonzero(results != np.floor(results))
    cells.context.budget.spend(len(fractional))
    results[fractional] = list(map(values.tidy, results[fractional].tolist()))
    results[groups.sizes == 0] = np.nan
    return Cells(cells.context, Computed(results, cells.number_kind or NO_UNIT))


def _extreme(cells: Cells, groups: Groups, is_max: bool) -> Cells:
    """Return the first least cell of each group, or the last greatest, as `Executor` does."""
    keys, pick = cells.sort_keys(), np.fmax if is_max else np.fmin
    terms = np.full(groups.count, NONE, np.int32)
    if groups.numbers is None:
        best = pick.reduce(keys, initial=np.nan)
    else:
        pick.at(by_group := np.full(groups.count, np.nan), groups.numbers, keys)
        best = by_group[groups.numbers]
    winners = np.flatnonzero(keys == best)[:: -1 if is_max else 1]
    if len(winners):
        winning = groups.take(winners)
        is_won = winning.sizes > 0
        terms[is_won] = cells.take(winners[winning.firsts[is_won]]).codes
    return Cells(cells.context, Bound(cells.context.columns, terms))


def ranked(cells: Cells, order: Order, same: Sequence[Cells]) -> Array:
    """Return the indexes of the cells in order. Those that agree on `same` share one place."""
    keys = cells.sort_keys()
    if order.top is None:
        return np.argsort(-keys if order.descending else keys, kind="stable")[order.skip :]
    contenders = keys[Groups.by(same).first_solutions()] if same else keys
    places = _best(contenders, order.skip + order.top, order.descending)[order.skip :]
    if not len(places):
        return np.zeros(0, np.intp)
    kept = np.flatnonzero(keys >= places[-1] if order.descending else keys <= places[-1])
    kept = kept[keys[kept] <= places[0] if order.descending else keys[kept] >= places[0]]
    best: Array = kept[np.argsort(-keys[kept] if order.descending else keys[kept], kind="stable")]
    return best


def _best(keys: Array, count: int, is_descending: bool) -> Array:
    """Return the best keys in order, without NaN. A sample's bound spares sorting most of them."""

    def best_of(some: Array) -> Array:
        ordered = np.sort(some[~np.isnan(some)])
        return (ordered[::-1] if is_descending else ordered)[:count]

    sample = best_of(keys[:: 1 + len(keys) // _SAMPLED_KEYS])
    if len(sample) < count:
        return best_of(keys)
    return best_of(keys[keys >= sample[-1] if is_descending else keys <= sample[-1]])
