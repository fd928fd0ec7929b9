"""The time that a question is about, in English or Chinese."""

import re
from datetime import date, datetime, tzinfo
from functools import cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from pliant.models.instants import ALWAYS, FOREVER, Instant, Period, to_day, to_instant

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?<![\d.])(?:1\d|2[01])\d\d(?![\d%]|[.,]\d)"
_BACK = {
    "this year": ("years", 0),
    "last year": ("years", 1),
    "last month": ("months", 1),
    "yesterday": ("days", 1),
    "今年": ("years", 0),
    "去年": ("years", 1),
    "前年": ("years", 2),
    "上个月": ("months", 1),
    "昨天": ("days", 1),
}
_RELATIVE = rf"(?:{'|'.join(_BACK)}|(?<!\d)\d\d? (?:year|month|day)s? ago)"
_CHINESE = rf"{_YEAR} ?年(?: ?\d\d? ?月(?: ?\d\d? ?[日号])?)?"
_POINT = (
    rf"(?:{_CHINESE}|{_RELATIVE}|{_YEAR}-\d\d(?:-\d\d)?(?!\d)|the {_YEAR}'?s\b"
    rf"|(?:(?:the )?{_DAY} (?:of )?)?{_MONTH}(?: {_DAY})?,? (?:of )?{_YEAR}"
    rf"|(?:the year )?{_YEAR})"
)
_ANY_POINT = re.compile(rf"\d{{4}}|{_RELATIVE}", re.I)
_FORMS = {
    "range": rf"(?:\b(?:between|from|in|during) |[从在])(?P<a>{_POINT})"
    rf" ?(?:and|to|until|through|[-–到至]) ?(?P<b>{_POINT})(?:之间|期间)?",
    "chinese_range": rf"(?P<a>{_POINT})[到至](?P<b>{_CHINESE})(?:之间|期间)?",
    "before": rf"\b(?:before|prior to|earlier than) (?P<a>{_POINT})|(?P<b>{_POINT})[之以]?前",
    "after": rf"\b(?:after|later than) (?P<a>{_POINT})|(?P<b>{_POINT})[之以]?后",
    "until": rf"\b(?:until|up to|by) (?P<a>{_POINT})",
    "since": rf"\bsince (?P<a>{_POINT})|(?P<b>{_POINT})以来",
    "within": rf"\b(?:(?:back )?in|during|throughout|on|as (?:of|at)|around|for|the)"
    rf" (?P<a>{_POINT})|在?(?P<b>{_CHINESE}|{_RELATIVE})(?:的时候|期间|时(?!间))?",
}


class Dated(NamedTuple):
    period: Period
    start: int
    end: int


def find_period(text: str, now: Instant, zone: tzinfo) -> Dated | None:
    """The period, and where the text gives it.

    >>> from datetime import UTC
    >>> find_period("who ran it in 1970?", 0, UTC)
    Dated(period=Period(start=0, end=31536000000000), start=11, end=18)
    """
    for form, pattern in _compiled_forms() if _ANY_POINT.search(text) else ():
        if found := pattern.search(text):
            try:
                points = [_point(each, now, zone) for each in found.groupdict().values() if each]
            except (ValueError, OverflowError):
                return Dated(Period(0, 0), *found.span())  # on 31 February nothing holds
            first, last = min(points), max(points)
            period = {
                "before": Period(ALWAYS, first.start),
                "after": Period(first.end, FOREVER),
                "until": Period(ALWAYS, first.end),
                "since": Period(first.start, FOREVER),
            }.get(form, Period(first.start, last.end))
            return Dated(period, *found.span())
    return None


@cache
def _compiled_forms() -> list[tuple[str, re.Pattern[str]]]:
    return [(form, re.compile(pattern, re.I)) for form, pattern in _FORMS.items()]


def _point(said: str, now: Instant, zone: tzinfo) -> Period:
    """The whole year, month, day or decade."""
    said = said.lower()
    numbers = [int(each) for each in re.findall(r"\d+", said)]
    if said in _BACK or said.endswith("ago"):
        unit, count = _BACK.get(said) or (said.split()[1].rstrip("s") + "s", numbers[0])
        day = to_day(now, zone) - _length(unit, count)
        parts = [day.year, day.month, day.day][: 1 + ("years", "months", "days").index(unit)]
    elif month := re.search(rf"\b{_MONTH}", said):
        parts = [numbers[-1], _MONTHS.index(month[0][:3]) + 1, *numbers[:-1][:1]]
    else:
        parts = numbers
    first = date(*(*parts, 1, 1)[:3])
    length = _length(("years", "months", "days")[len(parts) - 1], 10 if said[-1] == "s" else 1)
    start, end = (datetime(d.year, d.month, d.day, tzinfo=zone) for d in (first, first + length))
    return Period(to_instant(start), to_instant(end))


def _length(unit: str, count: int) -> relativedelta:
    return relativedelta(
        years=count * (unit == "years"),
        months=count * (unit == "months"),
        days=count * (unit == "days"),
    )
