"""Units of measurement, and the conversion between those of one dimension."""

from functools import lru_cache
from typing import NamedTuple

# For each dimension, how many of its first unit each of the others is. Currencies do not convert.
# Spaces separate the names of one unit, so an underscore stands for a space inside a name.
_DIMENSIONS: dict[str, dict[str, float]] = {
    "mass": {
        "g gram grams 克": 1, "mg milligram milligrams 毫克": 0.001, "斤": 500,
        "kg kgs kilo kilos kilogram kilograms 千克 公斤": 1000, "lb lbs pound pounds 磅": 453.59237,
        "oz ounce ounces": 28.349523, "t ton tons tonne tonnes 吨": 1e6,
    },
    "length": {
        "m metre metres meter meters 米": 1,
        "mm millimetre millimetres millimeter millimeters 毫米": 0.001,
        "cm centimetre centimetres centimeter centimeters 厘米": 0.01,
        "km kilometre kilometres kilometer kilometers 千米 公里": 1000,
        "inch inches 英寸 寸": 0.0254, "ft foot feet 英尺": 0.3048, "mi mile miles 英里": 1609.344,
    },
    "area": {
        "m² m2 sqm sq_m square_metre square_metres square_meter square_meters 平方米 平米": 1,
        "ft² sqft sq_ft square_foot square_feet 平方英尺": 0.09290304,
        "km² km2 sq_km square_kilometres square_kilometers 平方公里 平方千米": 1e6,
        "acre acres": 4046.8564224, "hectare hectares 公顷": 1e4,
    },
    "volume": {"l litre litres liter liters 升": 1, "ml 毫升": 0.001},
    "duration": {
        "sec secs second seconds 秒 秒钟": 1, "min mins minute minutes 分钟": 60,
        "h hr hrs hour hours 小时": 3600, "day days 天": 86400, "week weeks 周 星期": 604800,
        "month months 个月": 2629800, "year years yr yrs 年 岁": 31557600,
    },
    "storage": {
        "mb megabyte megabytes": 1, "kb": 1 / 1024, "gb gigabyte gigabytes": 1024,
        "tb terabyte terabytes": 1024**2,
    },
    "charge": {"mah 毫安时 毫安": 1, "ah": 1000},
    "power": {"w watt watts 瓦": 1, "kw kilowatt kilowatts 千瓦": 1000},
    "percent": {"% percent per_cent": 1},
    "usd": {"$ usd dollar dollars bucks 美元": 1},
    "eur": {"€ eur euro euros 欧元": 1},
    "gbp": {"£ gbp 英镑": 1},
    "cny": {"¥ cny rmb yuan 元 块钱 块": 1},
}  # fmt: skip
UNITS = {
    name.replace("_", " "): (dimension, factor)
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
