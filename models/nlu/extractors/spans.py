"""The annotations that the readers of numbers and dates return."""

from typing import NamedTuple


class Dates(NamedTuple):
    """The first and last year, month or day that the words cover, in ISO 8601.

    Both are "2010" for a year and "2010-03" for a month. A decade runs from "1990" to "1999".
    A day without a year is "--01-02", and a time of day is "T15:30".
    """

    first: str
    last: str


class Literal(NamedTuple):
    """A span of the question, in characters. "2000" has both a `number` and `dates`."""

    start: int
    end: int
    number: int | float | None = None
    unit: str | None = None
    is_ordinal: bool = False
    dates: Dates | None = None
    implied_unit: str | None = None
    """The unit that the first number of a range such as "100 to 200 kg" takes from the second."""
