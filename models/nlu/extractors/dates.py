"""Reading dates and times of day, in English and Chinese. A bare year is left to `numbers`."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta

from pliant.models.nlu.extractors.numbers import (
    CARDINALS,
    CHINESE_DIGITS,
    ORDINALS,
    YEARS,
    read_number,
)
from pliant.models.nlu.extractors.spans import Dates, Literal

_MONTH_NAMES = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
)
_MONTHS = {name[:3]: number for number, name in enumerate(_MONTH_NAMES.split("|"), 1)}
_DECADE_NAMES = "twenties|thirties|forties|fifties|sixties|seventies|eighties|nineties"
_PERIODS = {"year": "year", "month": "month", "week": "week", "day": "day"}
_PERIODS |= {"年": "year", "月": "month", "周": "week", "星期": "week", "天": "day", "日": "day"}
_OFFSETS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1, "今": 0, "本": 0}
_OFFSETS |= {"这": 0, "去": -1, "昨": -1, "上": -1, "明": 1, "下": 1, "前": -2, "后": 2}
_DAY_OFFSETS = {"today": 0, "tonight": 0, "yesterday": -1, "tomorrow": 1}
_LEAP_YEAR = 2000  # stands in where no year is given, so that 29 February is valid

DATE_WORDS = frozenset(
    [*f"{_MONTH_NAMES}|{_DECADE_NAMES}|year|month|week|ago|noon|midnight".split("|"), *_DAY_OFFSETS]
)

_Reader = Callable[[re.Match[str], date], list[Literal]]


def find_dates(text: str, today: date) -> tuple[list[Literal], str]:
    """Return the dates of a text that is in lower case, and the text with them blanked out.

    A date that does not exist, such as 31 February, is blanked out too, and has no reading.
    """
    literals: list[Literal] = []
    for pattern, reader in _forms():
        for match in pattern.finditer(text):
            with suppress(ValueError, OverflowError):
                literals += reader(match, today)
        text = pattern.sub(lambda match: "\0" * len(match[0]), text)
    return literals, text


@cache
def _forms() -> list[tuple[re.Pattern[str], _Reader]]:
    """Return each way to write a date, with the longer before those that are parts of them."""
    begin = r"(?:(?<![a-z0-9$€£¥])|(?<=\b[io]n))(?<![0-9a-z][-./:])"
    end = r"(?![a-z0-9%]|[-./:][0-9]|,[0-9]{3}\b)"
    year = r"(?P<year>(?:1[0-9]|2[01])[0-9]{2})"
    month = rf"(?P<month>{_MONTH_NAMES}|sept|{'|'.join(_MONTHS)})"
    day = rf"(?P<day>[0-3]?[0-9](?:st|nd|rd|th)?|(?:twenty[ -]|thirty[ -])?(?:{ORDINALS}))"
    count = rf"(?:[0-9]{{1,4}}|(?:{CARDINALS})(?:[ -](?:{CARDINALS}))?)"
    numeral = f"{CHINESE_DIGITS}十"
    zh_begin = rf"(?<![0-9{numeral}百千万第])(?<![0-9]\.)"
    zh_count = rf"(?:[0-9]{{1,2}}|[{numeral}]{{1,3}})"
    zh_year = rf"(?P<year>(?:1[0-9]|2[01])[0-9]{{2}}|[一二][{CHINESE_DIGITS}]{{3}}) ?年"
    zh_month = rf"(?P<month>{zh_count}) ?月份?(?: ?(?P<day>{zh_count}) ?[日号])?"
    zh_minute = rf"(?:(?P<half>半)|(?P<minute>{zh_count})分|钟|整)"
    zh_part = "(?P<part>凌晨|早上|上午|中午|下午|傍晚|晚上)"
    clock = r"(?P<hour>[0-2]?[0-9]):(?P<minute>[0-5][0-9])(?::[0-5][0-9])?"
    forms: list[tuple[str, _Reader]] = [
        (rf"{begin}{year}-[0-9]{{2}}-[0-9]{{2}}[t ][0-9]{{2}}:[0-9]{{2}}(?! ?[ap]m)"
         r"(?::[0-9]{2}(?:\.[0-9]{1,6})?)?(?:z|[-+][0-9]{2}:[0-9]{2})?", _read_timestamp),
        (rf"{begin}{year}([-./])(?P<month>[0-9]{{1,2}})\2(?P<day>[0-9]{{1,2}}){end}", _read_day),
        (rf"{begin}(?P<one>[0-9]{{1,2}})([-./])(?P<other>[0-9]{{1,2}})\2{year}{end}", _read_either),
        (rf"{begin}{year}[-/](?P<month>0[1-9]|1[0-2]){end}", _read_day),
        (rf"{begin}(?P<month>0?[1-9]|1[0-2])/{year}{end}", _read_day),
        (rf"{begin}{day}(?: of |[ -])?{month}\.?(?:, ?| of |[ -])?{year}{end}", _read_day),
        (rf"{begin}{month}\.?(?: (?:the )?{day})?(?:, ?| of | ){year}{end}", _read_day),
        (rf"{begin}{month}\.? (?:the )?{day}{end}(?! ?[ap]m\b)", _read_day),
        (rf"{begin}{day}(?: of | ){month}{end}(?<!may(?= be| have| not))", _read_day),
        (rf"{begin}(?:(?<=in )|(?<=of )|(?!may))(?P<month>{_MONTH_NAMES}){end}", _read_day),
        (rf"{begin}(?P<decade>(?:1[0-9]|20|(?<=the )|(?<='))[0-9]0)'?s{end}", _read_decade),
        (rf"{begin}(?P<decade>{_DECADE_NAMES}){end}", _read_decade),
        (rf"{zh_begin}(?:(?P<century>{zh_count})世纪)?"
         r"(?P<decade>(?:1[0-9]|20)?[0-9]0|[二三四五六七八九]十)年代", _read_decade),
        (rf"{zh_begin}{zh_year}(?: ?{zh_month})?", _read_day),
        (rf"(?P<offset>[今去明前])年{zh_month}", _read_day),
        (rf"{zh_begin}{zh_month}", _read_day),
        (rf"{begin}(?P<count>{count}|an?) (?P<period>year|month|week|day)s? ago{end}",
         _read_relative),
        (rf"{zh_begin}(?P<count>{zh_count})(?:个(?=[月星]))?(?P<period>年|月|周|星期|天)[之以]?前",
         _read_relative),
        (rf"{begin}(?P<offset>this|current|last|previous|next) (?P<period>year|month|week){end}",
         _read_relative),
        (rf"{begin}(?P<named>{'|'.join(_DAY_OFFSETS)}){end}", _read_relative),
        (r"(?<![之以目过最说])(?P<offset>[今去昨明前后])(?P<period>年(?![龄级份代])|天|(?<=[今昨明])日)",
         _read_relative),
        (r"(?<![以线])(?P<offset>[本这上下])个?(?P<period>月|周(?![边围末])|星期)", _read_relative),
        (rf"(?<![a-z0-9.:])(?P<hour>[01]?[0-9]|{CARDINALS})(?:[:.](?P<minute>[0-5][0-9]))? ?"
         r"(?P<part>[ap]\.m\.?|[ap]m|o'?clock)(?![a-z0-9])", _read_time),
        (rf"{zh_part}?(?<![a-z0-9.:]){clock}(?![0-9:])", _read_time),
        (rf"{zh_part}(?P<hour>{zh_count})[点时]{zh_minute}?", _read_time),
        (rf"{zh_begin}(?!一点(?![半钟])|.点.分)(?P<hour>{zh_count})点"
         rf"(?:{zh_minute}|(?![0-9{numeral}]))", _read_time),
        (rf"{begin}(?P<named>noon|midnight){end}", _read_time),
    ]  # fmt: skip
    return [(re.compile(pattern, re.ASCII), reader) for pattern, reader in forms]


def _integer(said: str) -> int:
    number = _MONTHS.get(said[:3]) or read_number(said)
    if number is None:
        raise ValueError(f"{said!r} is not a number")
    return int(number)


def _literal(match: re.Match[str], first: str, last: str | None = None) -> Literal:
    """Annotate a match. A single year is also a number, since graphs often store years so."""
    is_year = last is None and first.isdigit()
    return Literal(
        *match.span(), int(first) if is_year else None, dates=Dates(first, last or first)
    )


def _read_timestamp(match: re.Match[str], today: date) -> list[Literal]:
    said = match[0].upper().replace(" ", "T")
    datetime.fromisoformat(said)  # raises if there is no such time
    return [_literal(match, said)]


def _read_day(match: re.Match[str], today: date) -> list[Literal]:
    """Read whichever of a year, a month and a day the match has."""
    parts = match.groupdict()
    year, month, day = (
        _integer(parts[name]) if parts.get(name) else None for name in ("year", "month", "day")
    )
    if parts.get("offset"):
        year = today.year + _OFFSETS[parts["offset"]]
    first = date(year or _LEAP_YEAR, 1 if month is None else month, 1 if day is None else day)
    if year is not None:
        length = 4 if month is None else 7 if day is None else 10
        return [_literal(match, first.isoformat()[:length])] if year in YEARS else []
    last_day = day or calendar.monthrange(_LEAP_YEAR, first.month)[1]
    return [_literal(match, f"--{first:%m-%d}", f"--{first:%m}-{last_day:02}")]


def _read_either(match: re.Match[str], today: date) -> list[Literal]:
    """Read 01/02/2010 with the day first, and with the month first."""
    year, one, other = (int(match[name]) for name in ("year", "one", "other"))
    literals = []
    for month, day in dict.fromkeys([(other, one), (one, other)]):
        with suppress(ValueError):
            literals.append(_literal(match, date(year, month, day).isoformat()))
    return literals


def _read_decade(match: re.Match[str], today: date) -> list[Literal]:
    """Read a decade. Without a century, it is the latest that has begun."""
    said, names = match["decade"], _DECADE_NAMES.split("|")
    first = 20 + 10 * names.index(said) if said in names else _integer(said)
    if first < 100 and match.groupdict().get("century"):
        first += 100 * (_integer(match["century"]) - 1)
    elif first < 100:
        first = today.year - (today.year - first) % 100
    return [_literal(match, str(first), str(first + 9))] if first in YEARS else []


def _read_relative(match: re.Match[str], today: date) -> list[Literal]:
    """Read a whole year, month, week or day that is counted from today. Weeks begin on Monday."""
    parts = match.groupdict()
    period = _PERIODS[parts.get("period", "day")]
    if "named" in parts:
        offset = _DAY_OFFSETS[parts["named"]]
    elif "offset" in parts:
        offset = _OFFSETS[parts["offset"]]
    else:
        offset = -1 if parts["count"] in ("a", "an") else -_integer(parts["count"])
    if period == "year":
        return [_literal(match, (today + relativedelta(years=offset)).isoformat()[:4])]
    if period == "month":
        return [_literal(match, (today + relativedelta(months=offset)).isoformat()[:7])]
    if period == "day":
        return [_literal(match, (today + timedelta(days=offset)).isoformat())]
    monday = today + timedelta(weeks=offset, days=-today.weekday())
    return [_literal(match, monday.isoformat(), (monday + timedelta(days=6)).isoformat())]


def _read_time(match: re.Match[str], today: date) -> list[Literal]:
    """Read a time of day. Its number is the hour, with the minutes as a fraction."""
    parts = match.groupdict()
    if "named" in parts:
        hour, minute = 12 if parts["named"] == "noon" else 0, 0
    else:
        hour = _integer(parts["hour"])
        minute = 30 if parts.get("half") else _integer(parts["minute"] or "0")
    part = (parts.get("part") or "").replace(".", "")
    if hour == 12 and part in ("am", "凌晨", "晚上"):
        hour = 0
    elif (hour < 12 and part in ("pm", "下午", "傍晚", "晚上")) or (hour < 3 and part == "中午"):
        hour += 12
    said = f"T{time(hour, minute):%H:%M}"
    return [Literal(*match.span(), hour + minute / 60 if minute else hour, dates=Dates(said, said))]
