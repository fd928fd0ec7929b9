import pytest

from pliant.models.graph.deltas import Value
from pliant.models.query.matching import is_answer, normalise

NAMES = {"p1": "Lark", "p2": "Wren", "p3": "Wren", "1": "2", "2": "3"}


@pytest.mark.parametrize(
    ("rows", "gold", "expected"),
    [
        ([("p1",), ("p2",)], [["wren"], ["P1"]], True),
        ([("p2",), ("p3",)], [["Wren"]], True),
        ([("1",), ("2",)], [["2"], ["3"]], True),
        ([("p1",), ("p2",)], [["Lark"]], False),
        ([("p1",)], [["Lark"], ["Wren"]], False),
        ([("p1", Value(190, "g"))], [["190 g", "Lark"]], True),
        ([("p1", Value(1)), ("p2", Value(2))], [["Lark", 2], ["Wren", 1]], False),
        ([("p1", None)], [["Lark", None]], True),
        ([("p1", Value(1))], [["Lark"]], False),
        ([(Value(10 / 3),)], [["3.33333"]], True),
        ([(Value(10 / 3),)], [[3.33]], False),
        ([(Value(1234567),)], [[1234568]], False),
        ([(Value(3),)], [["3.0"]], True),
        ([(True,)], [["Yes"]], True),
        ([(False,)], [[True]], False),
        ([(Value(1),)], [[True]], False),
        ([(Value("2010-01-15"),)], [["2010-01-15T00:00:00Z"]], True),
        ([(Value("2010-01-15"),)], [["2010-01-15 09:00:00"]], False),
        ([(Value("1e999"),)], [["nan"]], False),
        ([], [], True),
        ([], [["Lark"]], False),
    ],
)
def test_rows_are_compared_with_the_gold_answer(rows, gold, expected):
    assert is_answer(rows, normalise(gold), NAMES.get) is expected
