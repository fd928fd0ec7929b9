"""Units of measurement, and the conversion between those of one dimension."""

from functools import lru_cache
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
UNITS = {
    name: (dimension, factor)
    for dimension, units in _DIMENSIONS.items()
    for names, factor in units.items()
    for name in names.split()
}
MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
MULTIPLES |= {"千": 1e3, "万": 1e4, "亿": 1e8}


class Scale(NamedTuple):
    """What a unit measures, and how many of that dimension's first unit it is."""

    dimension: str | None
    factor: float


@lru_cache(maxsize=1024)
def scale_of(unit: str | None) -> Scale:
    """Look a unit up. One that is not listed is a dimension of its own.

    >>> scale_of("kg"), scale_of("million USD")
    (Scale(dimension='mass', factor=1000.0), Scale(dimension='usd', factor=1000000.0))
    """
    name, multiple = (unit or "").lower(), 1.0
    first, _, rest = name.partition(" ")
    if first in MULTIPLES and rest:
        name, multiple = rest, MULTIPLES[first]
    dimension, factor = UNITS.get("inch" if name in ("in", '"') else name, (name or None, 1.0))
    return Scale(dimension, factor * multiple)
