"""A column of a query as arrays, and comparing and ranking all its cells at once."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from pliant.models.graph.columns import NONE, Bound, GraphColumns
from pliant.models.graph.deltas import Object, Value
from pliant.models.graph.snapshot.layout import Array
from pliant.models.graph.store import Graph
from pliant.models.graph.terms import ENTITY, INEXACT, NO_UNIT
from pliant.models.graph.vectors import factorize
from pliant.models.graph.view import Neighbour
from pliant.models.query import values
from pliant.models.query.query import Compare
from pliant.models.query.solutions import Traversal
from pliant.models.query.units import scale_of
from pliant.models.text import name_key

_STEPS_A_CELL = 3  # for a cell that Python has to look at
_FEW_CELLS = 2000
_ROUNDING = 1e-9  # far more than converting between units can change a number, as a share of it
_MAX_NAME_LENGTH = 200
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class NotVectorisedError(Exception):
    """A query has a form, or meets values, that only `Executor` handles."""


class Context(NamedTuple):
    graph: Graph
    columns: GraphColumns
    budget: Traversal

    def neighbour(self, object_: Object) -> Neighbour:
        if not isinstance(object_, str):
            return Neighbour(object_, str(object_))
        entity = self.graph.entity(object_)
        return Neighbour(object_, entity.title, type=entity.type)


class Source(Protocol):
    """The cells of a whole column. Equal cells have equal codes, and a missing one has `NONE`."""

    @property
    def terms(self) -> Array:
        """The codes."""

    @property
    def amounts(self) -> Array: ...

    @property
    def kinds(self) -> list[int]: ...

    @property
    def is_complete(self) -> bool: ...

    @property
    def dictionary(self) -> tuple[Array, Array]: ...


class Computed:
    """A `Source` of numbers that are not terms of the graph, such as counts."""

    def __init__(self, amounts: Array, kind: int = NO_UNIT) -> None:
        self.amounts, self.kinds = amounts, [kind]
        self.is_complete = not np.isnan(amounts).any()

    @cached_property
    def distinct(self) -> Array:
        return np.unique(self.amounts)

    @cached_property
    def terms(self) -> Array:
        return np.where(np.isnan(self.amounts), NONE, self.distinct.searchsorted(self.amounts))

    @cached_property
    def dictionary(self) -> tuple[Array, Array]:
        return factorize(self.terms)


@dataclass(frozen=True, eq=False)
class Cells:
    """Some cells of a source. With `rows` None, it is all of them."""

    context: Context
    source: Source
    rows: Array | None = None

    def __len__(self) -> int:
        if self.rows is not None:
            return len(self.rows)
        return len(self.source.amounts if isinstance(self.source, Computed) else self.source.terms)

    def take(self, rows: Array | None) -> "Cells":
        if rows is None:
            return self
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    @cached_property
    def codes(self) -> Array:
        return self._selected(self.source.terms)

    @cached_property
    def amounts(self) -> Array:
        return self._selected(self.source.amounts)

    @cached_property
    def dictionary(self) -> tuple[Array, Array]:
        """Sorted codes, of which some may be unused, and each cell's index among them."""
        if self.rows is not None and 8 * len(self.rows) < len(self.source.terms):
            return factorize(self.codes)
        codes, indexes = self.source.dictionary
        return codes, self._selected(indexes)

    @property
    def is_present(self) -> Array:
        return np.ones(len(self), bool) if self.source.is_complete else self.codes != NONE

    @property
    def number_kind(self) -> int | None:
        """The kind of all the source's numbers, or None if it has none or they differ in unit."""
        kinds = [kind for kind in self.source.kinds if kind >= INEXACT]
        return kinds[0] if len(kinds) == 1 and kinds[0] != INEXACT else None

    @property
    def has_numbers(self) -> bool:
        return max(self.source.kinds, default=ENTITY) >= INEXACT

    @property
    def has_texts(self) -> bool:
        return min(self.source.kinds, default=INEXACT) < INEXACT

    def objects(self) -> list[Object | None]:
        if self.source.is_complete:
            return list(self._objects_of(self.codes))
        found = iter(self._objects_of(self.codes[self.codes != NONE]))
        return [next(found) if is_present else None for is_present in self.is_present.tolist()]

    def map(self, function: Callable[[list[Neighbour]], list[Any]], default: Any) -> Array:
        """Apply a function to the different cells, in Python, and return each cell's result."""
        codes, indexes = self.dictionary
        used = np.flatnonzero((np.bincount(indexes, minlength=len(codes)) > 0) & (codes != NONE))
        self.context.budget.spend(_STEPS_A_CELL * len(used))
        results = np.full(len(codes), default)
        results[used] = function(list(map(self.context.neighbour, self._objects_of(codes[used]))))
        found: Array = results[indexes]
        return found

    def test(self, fits: Callable[[Neighbour], bool]) -> Array:
        return self.map(lambda cells: list(map(fits, cells)), False)

    def sort_keys(self) -> Array:
        """Return numbers that sort as `values.sort_keys` does, and NaN for an unranked cell."""
        if self.number_kind and not (self.has_texts and np.isnan(self.amounts).all()):
            return self.amounts

        def ranks(cells: list[Neighbour]) -> list[float]:
            keys = values.sort_keys(cells)
            places = {key: n for n, key in enumerate(sorted({k for k in keys if k is not None}))}
            return [np.nan if key is None else places[key] for key in keys]

        return self.map(ranks, np.nan)

    def _selected(self, column: Array) -> Array:
        return column if self.rows is None else column.take(self.rows)

    def _objects_of(self, codes: Array) -> list[Object]:
        terms = self.context.columns.terms
        if not isinstance(self.source, Computed):
            return terms.take(codes)
        unit, amounts = terms.units[self.source.kinds[0]], self.source.distinct[codes].tolist()
        return [Value(int(n) if n.is_integer() and abs(n) < 2**53 else n, unit) for n in amounts]


def compare(
    cells: Cells, condition: Compare, operands: list[Neighbour], fits: Callable[[Neighbour], bool]
) -> Array:
    """Return which cells satisfy a comparison. Arrays decide most, and `fits` decides the rest."""
    verdicts, undecided = _decide(cells, condition, operands)
    if undecided is not None and undecided.any():
        rows = None if undecided.all() else np.flatnonzero(undecided)
        verdicts[slice(None) if rows is None else rows] = cells.take(rows).test(fits)
    return verdicts


def _decide(
    cells: Cells, condition: Compare, operands: list[Neighbour]
) -> tuple[Array, Array | None]:
    """Return a verdict for each cell, and which of those are yet to be decided."""
    name, only = condition.operator, operands[0] if len(operands) == 1 else None
    if only and name in _OPERATORS and cells.number_kind and values.number_of(only) is not None:
        return _decide_by_number(cells, name, only)
    if name in ("=", "!=") and isinstance(cells.source, Bound):
        are_entities = all(isinstance(operand.object, str) for operand in operands)
        if condition.entities or (are_entities and cells.source.kinds == [ENTITY]):
            is_among = _is_among(cells, [operand.object for operand in operands])
            return (is_among if name == "=" else ~is_among & cells.is_present), None
        if only and len(cells) > _FEW_CELLS and (key := _searchable_name(only)):
            may_be_equal = _is_among(cells, cells.context.graph.named([key])[0])
            return (cells.is_present if name == "!=" else np.zeros(len(cells), bool)), may_be_equal
    return np.zeros(len(cells), bool), cells.is_present


def _decide_by_number(cells: Cells, name: str, operand: Neighbour) -> tuple[Array, Array | None]:
    assert isinstance(operand.object, Value)
    amounts, threshold, undecided = cells.amounts, values.number_of(operand) or 0, None
    unit = cells.context.columns.terms.units[cells.number_kind or NO_UNIT]
    own, other = scale_of(unit), scale_of(operand.object.unit)
    has_units = unit and operand.object.unit
    if has_units and own.dimension != other.dimension:
        threshold = np.nan
    elif (has_units and (own.factor, other.factor) != (1, 1)) or abs(threshold) >= 2**53:
        threshold = values.size_of(operand) / own.factor if has_units else float(threshold)
        margin = _ROUNDING * abs(threshold)
        undecided = (amounts >= threshold - margin) & (amounts <= threshold + margin)
    verdicts = _OPERATORS[name](amounts, threshold)
    if name == "!=":
        verdicts &= cells.is_present
    if cells.has_texts:
        texts = np.isnan(amounts) & cells.is_present
        undecided = texts if undecided is None else undecided | texts
    return verdicts, undecided


def _is_among(cells: Cells, objects: list[Object]) -> Array:
    numbers = [n for n in map(cells.context.columns.terms.number, objects) if n is not None]
    if len(numbers) == 1:
        is_equal: Array = cells.codes == numbers[0]
        return is_equal
    return np.isin(cells.codes, numbers)


def _searchable_name(operand: Neighbour) -> str | None:
    """Return the `name_key` that any cell equal to a plain text has. Dates match more loosely."""
    if isinstance(operand.object, str) or values.number_of(operand) is not None:
        return None
    text = values.folded_text(operand)
    return None if values.is_date_like(text) or len(text) > _MAX_NAME_LENGTH else name_key(text)
