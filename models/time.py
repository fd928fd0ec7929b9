"""Times as whole microseconds since the epoch, so that equal instants compare equal."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple, Self

from pliant.models.errors import InputError

Instant = int

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
MAX_SKEW = 10 * MINUTE
DAY = 24 * HOUR
ALWAYS: Instant = -(2**62)
FOREVER: Instant = 2**62
MAX_EPOCH_SECONDS = 10**11

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_OR_MONTH = re.compile(r"\d{4}(-\d\d)?")
# Four digits are a year and eight are a date.
_EPOCH_SECONDS = re.compile(r"-?\d{9,20}(\.\d+)?|0")


class Period(NamedTuple):
    """A span of time, in microseconds since the epoch. `Period()` is all time.

    Attributes:
        start: The first instant in the period.
        end: The first instant after the period.

    >>> Period.at(1_000_000)
    Period(start=1000000, end=1000001)
    """

    start: Instant = ALWAYS
    end: Instant = FOREVER

    @classmethod
    def at(cls, instant: Instant) -> Self:
        """Return the period that holds only this instant."""
        return cls(instant, instant + 1)


def parse_instant(time: str | float, zone: tzinfo = UTC) -> Instant:
    """Read an ISO 8601 date or time, or epoch seconds.

    >>> parse_instant("1970-01-01T08:00:01+08:00") == parse_instant(1) == SECOND
    True
    """
    try:
        moment = _read_text(time.strip()) if isinstance(time, str) else _read_seconds(time)
        moment = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except InputError:
        raise
    except (ValueError, OverflowError):
        raise InputError(
            f"{time!r:.60} is not an ISO 8601 time or epoch seconds in the years 1 to 9999"
        ) from None
    return to_instant(moment)


def to_instant(moment: datetime) -> Instant:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def to_day(instant: Instant, zone: tzinfo) -> date:
    utc = _EPOCH + timedelta(microseconds=instant)
    return (utc.astimezone(zone) if 1 < utc.year < 9999 else utc).date()


def format_instant(instant: Instant) -> str | None:
    """Return ISO 8601 in UTC, or None for `ALWAYS` and `FOREVER`."""
    if instant in (ALWAYS, FOREVER):
        return None
    return (_EPOCH + timedelta(microseconds=instant)).isoformat().replace("+00:00", "Z")


def _read_text(text: str) -> datetime:
    if _EPOCH_SECONDS.fullmatch(text):
        return _read_seconds(float(text))
    if _YEAR_OR_MONTH.fullmatch(text):
        text = (text + "-01-01")[:10]
    return datetime.fromisoformat(text.upper())


def _read_seconds(seconds: float) -> datetime:
    if abs(seconds) > MAX_EPOCH_SECONDS:
        raise InputError(f"{seconds!r:.30} is too large for epoch seconds; is it in milliseconds?")
    return _EPOCH + timedelta(seconds=seconds)


def advanced(latest: Instant, reading: Instant) -> Instant:
    """Return the time after a clock's reading. It goes back only if `latest` was far ahead.

    Clocks differ a little, and that must not reorder events. But one wrong clock must not stop
    time until it has become right.

    >>> advanced(DAY, DAY - MINUTE) == DAY, advanced(400 * DAY, DAY) == DAY
    (True, True)
    """
    return latest if reading < latest <= reading + MAX_SKEW else reading
