"""Numbers, amounts and dates in words."""

import calendar
from datetime import date, timedelta
from typing import NamedTuple

from pliant.models.graph.deltas import Object, Value
from pliant.models.query.query import Operator
from pliant.models.query.units import scale_of
from pliant.models.training.questions.drafts import Draft
from pliant.models.training.questions.world import GUARD, Side

OPERATOR_KEYS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}

_ONES = "zero one two three four five six seven eight nine ten eleven twelve"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_LARGER_UNITS = {"min": "h", "g": "kg", "m": "km", "cm": "m", "gb": "tb", "day": "week"}
_LARGER_UNITS |= {"分钟": "小时", "克": "公斤", "米": "公里", "厘米": "米"}


class Operand(NamedTuple):
    """A number or date as the query holds it, and as the question says it."""

    value: int | float | str
    unit: str | None
    slots: dict[str, str | tuple[str, ...]]


def round_off(number: float, digits: int = 2) -> int | float:
    """Round to so many significant digits."""
    rounded = float(f"{number:.{digits}g}")
    return int(rounded) if rounded.is_integer() else rounded


def say_number(draft: Draft, number: int | float) -> str:
    """Write a number in digits or, now and then, in another way."""
    text = str(number)
    if isinstance(number, int) and draft.chance(0.3):
        text = (_english_number if draft.is_english else _chinese_number)(draft, number)
    draft.verbatim.append(text)
    return text


def _english_number(draft: Draft, number: int) -> str:
    ones = _ONES.split()
    if 0 <= number < len(ones):
        return ones[number]
    if 0 < number < 100 and number % 10 == 0:
        return _TENS.split()[number // 10 - 2]
    if number >= 10**6 and number % 10**5 == 0:
        return f"{number / 10**6:g} million"
    if number >= 1000 and number % 1000 == 0 and draft.chance(0.6):
        return f"{number // 1000}{draft.pick(('k', 'k', ' thousand'))}"
    if 0 < number < 1000 and number % 100 == 0 and draft.chance(0.4):
        return f"{ones[number // 100]} hundred"
    return f"{number:,}"


def _chinese_number(draft: Draft, number: int) -> str:
    if number >= 10**4:
        return f"{number / 10**4:g}万" if number % 1000 == 0 else str(number)
    if number <= 2:
        return "零一两"[number] if number >= 0 else str(number)
    text = ""
    for digit, place in zip(f"{number:04}", ("千", "百", "十", ""), strict=True):
        text += "零一二三四五六七八九"[int(digit)] + (place if digit != "0" else "")
    text = text.strip("零").replace("零零", "零").replace("二千", "两千")
    return text[1:] if text.startswith("一十") else text


def say_day(draft: Draft, day: date, precision: int) -> str:
    """Write the year (precision 4), the month (7) or the day (10) of a date."""
    ending = {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10 * (day.day // 10 != 1), "th")
    month = calendar.month_name[day.month]
    text = draft.say(
        {4: "year", 7: "month", 10: "day"}[precision],
        year=str(day.year),
        month=(month, month, month[:3]) if draft.is_english else str(day.month),
        day=str(day.day),
        dayth=f"{day.day}{ending}",
        iso=day.isoformat(),
    )
    draft.verbatim.append(text)
    return text


def operand_near(draft: Draft, side: Side, fact: Object, operator: Operator) -> Operand:
    """Return an operand for which `fact operator operand` mostly holds."""
    assert isinstance(fact, Value)
    direction = {"<": 1, "<=": 1, ">": -1, ">=": -1}.get(operator, 0)
    if side.entry.kind == "number":
        number = float(fact.value)
        moved = round_off(
            number * (1 + direction * draft.rng.uniform(0.1, 0.5)), draft.pick((1, 2))
        )
        if isinstance(fact.value, int) and number < 20:
            moved = max(1, int(number) + direction * draft.rng.randint(1, 2))
        return _amount(draft, side, moved if direction else round_off(number, 6))
    if isinstance(fact.value, str):
        precision = draft.pick((4, 4, 7, 10))
        day = date.fromisoformat(fact.value) + timedelta(direction * draft.rng.randint(366, 900))
        value: int | str = day.isoformat()[:precision]
    else:
        precision, value = 4, int(fact.value) + direction * draft.rng.randint(1, 4)
        day = date(int(value), 1, 1)
    text = say_day(draft, day, precision)
    slots: dict[str, str | tuple[str, ...]] = {"n": text, f"precision{precision}": GUARD}
    if isinstance(value, str) and precision == 4 and not direction and draft.chance(0.15):
        back = draft.pick((0, 1))
        relative = draft.say("last year" if back else "this year")
        value, slots = str(draft.world.this_year - back), {"relative": relative}
    return Operand(value, None, slots)


def _amount(draft: Draft, side: Side, number: int | float) -> Operand:
    unit = side.entry.unit
    if unit is None or draft.chance(0.3):
        return Operand(number, None, {"n": say_number(draft, number), "bare": GUARD})
    if larger := _LARGER_UNITS.get(unit):
        converted = round(number * scale_of(unit).factor / scale_of(larger).factor, 6)
        if converted >= 1 and (converted * 2).is_integer():
            number, unit = round_off(converted, 6), larger
    key = f"unit {unit}" if f"unit {unit}" in draft.world.lexicon.phrases else "unit"
    said = say_number(draft, number)
    text = draft.say(key, n=said, digits=said if said[0].isdigit() else None, unit=unit)
    draft.verbatim.append(text)
    return Operand(number, unit, {"n": text, "measured": GUARD})
