"""Comparing, sorting and adding up the cells of a query."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pliant.models.errors import InputError
from pliant.models.graph.amounts import number_in
from pliant.models.graph.deltas import Value
from pliant.models.graph.schema import MEANS_NO, is_date, text_of
from pliant.models.graph.view import Neighbour
from pliant.models.query.query import Aggregate, Operator
from pliant.models.query.units import scale_of
from pliant.models.text import name_key

SortKey = float | str

_COMPARISONS: dict[Operator, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
}
TEXT_OPERATORS: tuple[Operator, ...] = ("contains", "starts_with", "ends_with")

YEAR = re.compile(r"\d{4}")
PART_OF_DATE = re.compile(r"--\d\d(-\d\d)?|T\d\d:\d\d")
TIME_OF_DAY = re.compile(r"(?:^|[T ])(\d\d?):(\d\d)")


class MixedUnitsError(InputError):
    """Amounts that cannot be converted into one another were to be ranked or added."""


def cell_of(value: int | float | str, unit: str | None = None) -> Neighbour:
    """Return a value in the form in which the executor holds what a path reaches."""
    return Neighbour(held := Value(value, unit), str(held))


def number_of(cell: Neighbour) -> float | None:
    """Return a cell's number in its own unit, if it has one."""
    return number_in(cell.object)


def means_yes(cell: Neighbour | None) -> bool:
    if cell is None or number_of(cell) is not None:
        return cell is not None and number_of(cell) != 0
    return name_key(folded_text(cell)) not in MEANS_NO


def holds(cell: Neighbour, comparison: Operator, operand: Neighbour) -> bool:
    """Compare two cells by any operator but `!=`. Cells of different kinds give False.

    >>> holds(cell_of(190, "g"), ">", cell_of(0.17, "kg"))
    True
    >>> holds(cell_of("2004-03-05"), "=", cell_of(2004))
    True
    """
    if comparison == "=" and isinstance(cell.object, str) and isinstance(operand.object, str):
        return cell.object == operand.object
    pair = (
        (folded_text(cell), folded_text(operand))
        if comparison in TEXT_OPERATORS
        else _alike(cell, operand)
    )
    return pair is not None and _COMPARISONS[comparison](*pair)


def sort_keys(cells: Sequence[Neighbour | None]) -> list[SortKey | None]:
    """Return what each cell sorts by. Among numbers, a text such as "n/a" counts as no value."""
    numbers = [cell for cell in cells if cell and number_of(cell) is not None]
    if not numbers:
        return [folded_text(cell) if cell else None for cell in cells]
    _require_one_dimension(numbers)
    return [size_of(cell) if cell and number_of(cell) is not None else None for cell in cells]


def aggregate(kind: Aggregate, cells: Sequence[Neighbour]) -> Neighbour | None:
    """Summarise cells. A sum or an average is in the smallest of their units."""
    if kind == "count":
        return cell_of(len(cells))
    if kind in ("min", "max"):
        keyed = [(key, n) for n, key in enumerate(sort_keys(cells)) if key is not None]
        return cells[(min if kind == "min" else max)(keyed)[1]] if keyed else None
    numbers = [cell for cell in cells if number_of(cell) is not None]
    if not numbers:
        return None
    _require_one_dimension(numbers)
    units = sorted({unit for cell in numbers if (unit := _unit(cell))})
    unit = min(units, key=lambda name: scale_of(name).factor, default=None)
    if len(units) > 1:
        total = sum(map(size_of, numbers)) / scale_of(unit).factor
    else:
        total = sum(number_of(cell) or 0 for cell in numbers)
    result = total / len(numbers) if kind == "avg" else total
    return cell_of(result if isinstance(result, int) else tidy(result), unit)


def is_date_like(text: str) -> bool:
    """Return whether a text, as an operand, may match more than the cells that have that text."""
    return bool(
        is_date(text.upper()) or YEAR.fullmatch(text) or PART_OF_DATE.fullmatch(text.upper())
    )


def _alike(cell: Neighbour, operand: Neighbour) -> tuple[SortKey, SortKey] | None:
    """Bring two cells to one scale, if they have one."""
    own, other = number_of(cell), number_of(operand)
    if own is not None and other is not None:
        if not (_unit(cell) and _unit(operand)):
            return own, other
        is_same = scale_of(_unit(cell)).dimension == scale_of(_unit(operand)).dimension
        return (size_of(cell), size_of(operand)) if is_same else None
    text, wanted = folded_text(cell), folded_text(operand)
    if PART_OF_DATE.fullmatch(wanted.upper()):
        return _parts_of_dates(text.upper(), wanted.upper())
    if is_date(text.upper()) and (is_date(wanted.upper()) or YEAR.fullmatch(wanted)):
        return text[: len(wanted)].replace("t", " "), wanted.replace("t", " ")
    if own is not None:
        return (own, int(wanted)) if YEAR.fullmatch(wanted) else None
    return (text, wanted) if other is None else None


def _parts_of_dates(text: str, wanted: str) -> tuple[str, str] | None:
    """Compare a day of the year ("--01-02") or a time of day ("T15:30") with that of a date."""
    if wanted.startswith("--"):
        return (text[5 : 3 + len(wanted)], wanted[2:]) if is_date(text) else None
    time = TIME_OF_DAY.search(text)
    return (f"{time[1]:0>2}:{time[2]}", wanted[1:]) if time else None


def _require_one_dimension(cells: Iterable[Neighbour]) -> None:
    units = {scale_of(unit).dimension: unit for cell in cells if (unit := _unit(cell))}
    if len(units) > 1:
        names = " and ".join(sorted(units.values())[:2])
        raise MixedUnitsError(f"amounts in {names:.100} cannot be compared or added")


def folded_text(cell: Neighbour) -> str:
    """Return an entity's name, or a value without its unit, in the case in which it is compared."""
    return (cell.title if isinstance(cell.object, str) else text_of(cell.object)).casefold()


def _unit(cell: Neighbour) -> str | None:
    return None if isinstance(cell.object, str) else cell.object.unit


def size_of(cell: Neighbour) -> float:
    """Return a cell's number in the base unit of its dimension."""
    number, factor = number_of(cell) or 0, scale_of(_unit(cell)).factor
    return number if factor == 1 else tidy(number * factor)


def tidy(number: float) -> float:
    """Round away the error of binary fractions, so that 0.3 kg is 300 g."""
    rounded = float(f"{number:.12g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 2**53 else rounded
