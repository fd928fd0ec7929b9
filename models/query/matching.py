"""Comparing the rows of a query with an answer that a person gave (the "gold" answer)."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from pliant.models.graph.deltas import Value
from pliant.models.query.results import Cell

GoldCell = str | int | float | bool | None

_SYNONYMS = {"yes": "true", "no": "false", "none": ""}
_NUMBER = re.compile(r"[-+]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})(e[-+]?\d{1,3})?", re.ASCII)
_UTC_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d:\d\d)(\.0+)?(z|\+00:00)?")


class Gold(NamedTuple):
    """A right answer in the form that `is_answer` compares. The cells of each row are sorted."""

    rows: frozenset[tuple[str, ...]]
    cells: frozenset[str]
    width: int


def normalise(gold_rows: Iterable[Iterable[GoldCell]]) -> Gold:
    """Prepare a right answer once, for any number of comparisons."""
    rows = frozenset(tuple(sorted(map(_key, row))) for row in gold_rows)
    cells = frozenset(cell for row in rows for cell in row)
    return Gold(rows, cells, max(map(len, rows), default=0))


def is_answer(rows: Sequence[Sequence[Cell]], gold: Gold, title: Callable[[str], str]) -> bool:
    """Return whether the rows are the gold ones, as a set and in any order of columns.

    An entity matches by its id or by the name that `title` gives it, and an amount with or without
    its unit. Case, digits of a fraction after the fifth and a time of midnight do not count.

    >>> gold = normalise([["190", "LARK"]])
    >>> is_answer([("p1", Value(190.0, "g"))], gold, {"p1": "Lark"}.__getitem__)
    True
    """
    if not rows or not gold.rows:
        return not rows and not gold.rows
    if len(rows) < len(gold.rows) or len(rows[0]) != gold.width:
        return False
    spelled_rows = []
    for row in rows:
        spelled_row = []
        for cell in row:
            spellings = [key for key in _spellings(cell, title) if key in gold.cells]
            if not spellings:
                return False
            spelled_row.append(spellings)
        spelled_rows.append(spelled_row)
    # A cell has two spellings left only if the gold answer holds both its id and its name.
    return any(
        gold.rows == {tuple(sorted(cell[choice] for cell in row)) for row in spelled_rows}
        for choice in (0, -1)
    )


def _spellings(cell: Cell, title: Callable[[str], str]) -> tuple[str, ...]:
    if isinstance(cell, str):
        return _key(cell), _key(title(cell))
    if isinstance(cell, Value):
        return (_key(cell.value), _key(str(cell))) if cell.unit else (_key(cell.value),)
    return (_key(cell),)


@lru_cache(maxsize=1 << 16, typed=True)
def _key(cell: GoldCell) -> str:
    """Return the text that all spellings of one cell share."""
    text = str(cell).strip().casefold()
    if _NUMBER.fullmatch(text):
        if text.lstrip("+-").isdigit():
            return str(int(text))
        number = float(text)
        return str(int(number)) if number.is_integer() else f"{number:.5g}"
    if moment := _UTC_TIME.fullmatch(text):
        return f"{moment[1]} {moment[2]}".removesuffix(" 00:00:00")
    return _SYNONYMS.get(text, text)
