"""Amounts in questions and in facts, brought to common units."""

import math
import re
from functools import cache
from typing import NamedTuple

# For each dimension, how many of its first unit each of the others is. Currencies do not convert.
_DIMENSIONS: dict[str, dict[str, float]] = {
    "mass": {
        "g gram grams 克": 1, "mg": 0.001, "kg kilo kilos kilograms 千克 公斤": 1000, "斤": 500,
        "lb lbs": 453.59237, "oz": 28.349523, "t tonnes 吨": 1e6,
    },
    "length": {
        "m metres meters 米": 1, "mm 毫米": 0.001, "cm 厘米": 0.01, "km 千米 公里": 1000,
        "inch inches 英寸 寸": 0.0254, "ft feet": 0.3048, "mi miles": 1609.344,
    },
    "duration": {
        "sec seconds 秒": 1, "min minute minutes 分钟": 60, "h hr hrs hour hours 小时": 3600,
        "day days 天": 86400, "week weeks 周": 604800, "month months 个月": 2629800,
        "year years 年 岁": 31557600,
    },
    "storage": {"mb": 1, "kb": 1 / 1024, "gb": 1024, "tb": 1024**2},
    "charge": {"mah 毫安时 毫安": 1, "ah": 1000},
    "power": {"w watts 瓦": 1, "kw 千瓦": 1000},
    "usd": {"$ usd dollar dollars 美元": 1},
    "eur": {"€ eur euro euros 欧元": 1},
    "gbp": {"£ gbp": 1},
    "cny": {"¥ cny rmb yuan 元 块钱 块": 1},
}  # fmt: skip
_UNITS = {
    name: (dimension, factor)
    for dimension, units in _DIMENSIONS.items()
    for names, factor in units.items()
    for name in names.split()
}
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9, "千": 1e3, "万": 1e4}
_MULTIPLES |= {"亿": 1e8}
_SMALL = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_CHINESE_DIGITS = "零一二三四五六七八九"
_CHINESE_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}

_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_DIGITS = rf"-?\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,9}})?|\b(?:{'|'.join(_SMALL)})\b"
_DIGITS += "|[一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,8}"
_NUMBER = re.compile(_DIGITS, re.I)
_PARTS = re.compile(
    rf"([$€£¥])? ?({_DIGITS})(?: ?({'|'.join(_MULTIPLES)})(?![a-z克米瓦]))?"
    rf"(?: ?({_UNIT})(?![a-z]))?",
    re.I,
)
_AMOUNT = re.sub(r"\((?!\?)", "(?:", _PARTS.pattern)
_MORE = "more|greater|higher|larger|bigger|longer|taller|heavier|faster|older|more expensive|dearer"
_LESS = "less|fewer|lower|smaller|shorter|lighter|slower|younger|cheaper"
_FORMS = {
    form: pattern.replace("@", f"({_AMOUNT})")
    for form, pattern in {
        "[]": r"\b(?:between|from) @ (?:and|to) @|@[到至]@之?间?",
        "-]": r"\b(?:at most|up to|no more than|not more than|not over|within) @|@ or less"
        r"|(?:不超过|不高于|不大于|至多|最多) ?@|@以内",
        "[-": r"\b(?:at least|no less than|no fewer than|not under) @|@ or more"
        r"|(?:不低于|不少于|不小于|至少) ?@|@及?以上",
        "-)": rf"\b(?:under|below|(?:{_LESS}) than) @|(?:低于|少于|小于|不到) ?@|@以下",
        "(-": rf"\b(?:over|above|exceeds?|exceeding|(?:{_MORE}) than) @"
        r"|(?:超过|高于|多于|大于) ?@",
    }.items()
}


class Amount(NamedTuple):
    number: float
    dimension: str | None
    factor: float = 1.0

    @property
    def size(self) -> float:
        """Rounded, so that 0.3 kg is 300 g."""
        return float(f"{self.number * self.factor:.12g}")


class Bounds(NamedTuple):
    low: Amount | None
    high: Amount | None
    inclusive: bool

    @property
    def dimension(self) -> str | None:
        return next((each.dimension for each in self[:2] if each and each.dimension), None)

    def admit(self, amount: Amount) -> bool:
        """A bound without a unit is in the unit of the fact."""
        low, high = (
            default if each is None else (each if each.dimension else _like(each, amount)).size
            for each, default in ((self.low, -math.inf), (self.high, math.inf))
        )
        size = amount.size if amount.dimension else amount.number
        return low <= size <= high if self.inclusive else low < size < high


def amount_of(number: float, unit: str | None) -> Amount:
    """A unit that is not listed is a dimension of its own."""
    multiple, _, rest = (unit or "").lower().partition(" ")
    if multiple in _MULTIPLES and rest:
        number, unit = number * _MULTIPLES[multiple], rest
    name = (unit or "").lower()
    dimension, factor = _UNITS.get("inch" if name in ("in", '"') else name, (name or None, 1.0))
    return Amount(number, dimension, factor)


def find_bounds(text: str) -> tuple[Bounds, int, int] | None:
    """
    >>> bounds, *span = find_bounds("phones under 0.2 kg")
    >>> span, bounds.admit(amount_of(199, "g")), bounds.admit(amount_of(200, "g"))
    ([7, 19], True, False)
    """
    for form, pattern in _compiled_forms() if _NUMBER.search(text) else ():
        if found := pattern.search(text):
            amounts = [_read(each) for each in found.groups() if each]
            first, last = amounts[0], amounts[-1]
            first = first if first.dimension else _like(first, last)
            low, high = (None if form[0] == "-" else first), (None if form[1] == "-" else last)
            return Bounds(low, high, "[" in form or "]" in form), *found.span()
    return None


@cache
def _compiled_forms() -> list[tuple[str, re.Pattern[str]]]:
    """They take a tenth of a second to compile, and most programs never need them."""
    return [(form, re.compile(pattern, re.I)) for form, pattern in _FORMS.items()]


def _like(bare: Amount, other: Amount) -> Amount:
    return other._replace(number=bare.number)


def _read(said: str) -> Amount:
    parts = _PARTS.fullmatch(said)
    assert parts
    currency, digits, multiple, unit = (each.lower() for each in parts.groups(""))
    if digits in _SMALL:
        number = float(_SMALL.index(digits))
    else:
        number = float(digits.replace(",", "")) if digits[-1].isdecimal() else _chinese(digits)
    return amount_of(number * _MULTIPLES.get(multiple, 1), currency or unit)


def _chinese(said: str) -> float:
    """
    >>> _chinese("两千五"), _chinese("十二"), _chinese("三万零五百"), _chinese("一百零五")
    (2500.0, 12.0, 30500.0, 105.0)
    """
    total, digit, place = 0.0, 0, 1.0
    for character in said.replace("两", "二"):
        if power := _CHINESE_POWERS.get(character):
            total = (total + digit) * power if character == "万" else total + (digit or 1) * power
            digit, place = 0, power / 10
        else:
            digit = _CHINESE_DIGITS.index(character)
            place = place if digit else 1
    return total + digit * place
