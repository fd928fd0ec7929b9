from datetime import UTC
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pliant.models.nlu.extractors.literals import find_literals
from pliant.models.query.units import UNITS
from pliant.models.time import parse_instant

NOW = parse_instant("2024-03-13T20:00:00Z")  # a Wednesday


def found(text):
    return find_literals(text, NOW, UTC)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("over 1,500 or 1.5k", [("1,500", 1500, None), ("1.5k", 1500, None)]),
        ("$20 or $1.1m", [("$20", 20, "$"), ("$1.1m", 1_100_000, "$")]),
        ("2 million, -3 or .5", [("2 million", 2e6, None), ("-3", -3, None), (".5", 0.5, None)]),
        ("190 g or 190G", [("190 g", 190, "g"), ("190G", 190, "g")]),
        ("5kg-10kg", [("5kg", 5, "kg"), ("10kg", 10, "kg")]),
        ("1.5-2.5", [("1.5", 1.5, None), ("2.5", 2.5, None)]),
        ("10-20 t-shirts", [("10", 10, None), ("20", 20, None)]),
        ("5m", [("5m", 5, "m"), ("5m", 5_000_000, None)]),
        ("800 square feet", [("800 square feet", 800, "square feet")]),
        ("top-3 of 3-day trips", [("3", 3, None), ("3-day", 3, "day")]),
        ("twenty five minutes", [("twenty five minutes", 25, "minutes")]),
        ("a hundred and five", [("a hundred and five", 105, None)]),
        ("between two and three", [("two", 2, None), ("three", 3, None)]),
        ("two three-star inns", [("two", 2, None), ("three", 3, None)]),
        ("once or twice", [("once", 1, None), ("twice", 2, None)]),
        ("a single one", [("a single", 1, None), ("one", 1, None)]),
        ("a dozen or two dozen", [("a dozen", 12, None), ("two dozen", 24, None)]),
        ("half an hour", [("half an hour", 0.5, "hour")]),
        ("FİVE ５", [("FİVE", 5, None), ("５", 5, None)]),
        ("50%，百分之五十", [("50%", 50, "%"), ("百分之五十", 50, "%")]),
        ("低于两千五的", [("两千五", 2500, None)]),
        ("1.5万元到3万5", [("1.5万元", 15000, "元"), ("3万5", 35000, None)]),
        ("五百千克，一万五千米", [("五百千克", 500, "千克"), ("一万五千米", 15000, "米")]),
        ("前三的，两个小时", [("三", 3, None), ("两个小时", 2, "小时")]),
        ("free, but not gluten-free", [("free", 0, None)]),
        ("哪些不要钱", [("不要钱", 0, None)]),
        ("至少一个，三点五分", [("一", 1, None), ("三点五", 3.5, None)]),
    ],
)
def test_amounts(text, expected):
    literals = found(text)
    assert [(text[one.start : one.end], one.number, one.unit) for one in literals] == expected
    assert not any(one.is_ordinal or one.dates for one in literals)
    assert all(one.unit is None or one.unit in UNITS for one in literals)


@pytest.mark.parametrize(
    ("text", "number"),
    [("second cheapest", 2), ("3rd", 3), ("twenty-first", 21), ("第二贵", 2), ("倒数第2名", 2)],
)
def test_ordinals(text, number):
    assert [(one.number, one.is_ordinal) for one in found(text)] == [(number, True)]


@pytest.mark.parametrize(
    ("text", "number", "first", "last"),
    [
        ("in2004", 2004, "2004", None),
        ("二〇一〇年", 2010, "2010", None),
        ("in March 2010?", None, "2010-03", None),
        ("2010-03", None, "2010-03", None),
        ("15/01/2010", None, "2010-01-15", None),
        ("1/15/2010", None, "2010-01-15", None),
        ("on 2010-01-15.", None, "2010-01-15", None),
        ("Jan 2nd, 2010", None, "2010-01-02", None),
        ("the second of January 2010", None, "2010-01-02", None),
        ("2010年3月5日", None, "2010-03-05", None),
        ("去年三月", None, "2023-03", None),
        ("2010-01-15 10:30:00", None, "2010-01-15T10:30:00", None),
        ("the 1990s", None, "1990", "1999"),
        ("the 80's", None, "1980", "1989"),
        ("20世纪90年代", None, "1990", "1999"),
        ("thıs year", 2024, "2024", None),
        ("next month", None, "2024-04", None),
        ("last week", None, "2024-03-04", "2024-03-10"),
        ("yesterday", None, "2024-03-12", None),
        ("three years ago", 2021, "2021", None),
        ("去年", 2023, "2023", None),
        ("两个月前", None, "2024-01", None),
        ("January 2", None, "--01-02", None),
        ("3月5号", None, "--03-05", None),
        ("in May", None, "--05-01", "--05-31"),
        ("10am", 10, "T10:00", None),
        ("12 a.m.", 0, "T00:00", None),
        ("3:30 pm", 15.5, "T15:30", None),
        ("下午三点", 15, "T15:00", None),
        ("八点半", 8.5, "T08:30", None),
    ],
)
def test_dates(text, number, first, last):
    assert [(one.number, one.dates) for one in found(text)] == [(number, (first, last or first))]


def test_a_range_of_years_is_two_years():
    assert [one.dates.first for one in found("2005-2010")] == ["2005", "2010"]


def test_an_ambiguous_day_has_two_readings_of_one_span():
    assert [(one.start, one.end, one.dates.first) for one in found("on 01/02/2010")] == [
        (3, 13, "2010-02-01"),
        (3, 13, "2010-01-02"),
    ]


def test_today_is_that_of_the_time_zone():
    assert find_literals("今天", NOW, ZoneInfo("Asia/Shanghai"))[0].dates.first == "2024-03-14"


@pytest.mark.parametrize(
    "text",
    [
        "KX1603 or KX-1603 or 3D or 1A2",
        "version 1.2.3 on 555-123-45",
        "February 31, 2010",
        "which one may be someone's",
        "查一下一共有一些一样的，哪一个便宜一点",
        "四川的十分好，周三",
        "9" * 5000,
    ],
    ids=range(7),
)
def test_no_literal(text):
    assert found(text) == []


WORDS = "1 12 31 2010 9999 th am a half one twenty hundred and point second may jan ago years last"
PIECES = [*WORDS.split(), *"0-.,/:$%kms一两十百千万亿零点半年月日第负前代克ıİſ²٣½", *" " * 12]


@settings(max_examples=300, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_ordered_spans_with_a_reading(text):
    literals = found(text)
    assert [one.start for one in literals] == sorted(one.start for one in literals)
    for literal in literals:
        assert 0 <= literal.start < literal.end <= len(text)
        assert literal.number is not None or literal.dates
