"""Queries on a user's own `GraphView`, with and without the optional calls."""

import pytest

from pliant import SearchableGraphView, Settings
from pliant.models.dialogue.engine import Engine
from pliant.models.dialogue.stage import Stage
from tests.dialogue.test_questions import POLICY
from tests.nlu.library import GRAPH, NOW


class TwoCalls:
    candidates = staticmethod(GRAPH.candidates)
    neighbours = staticmethod(GRAPH.neighbours)


class FourCalls(TwoCalls):
    inverse_neighbours = staticmethod(GRAPH.inverse_neighbours)
    members = staticmethod(GRAPH.members)


def say(view, question):
    return Engine(Stage(view, GRAPH.taxonomy, POLICY, Settings().rule)).say(question, NOW)


@pytest.mark.parametrize("view", [TwoCalls(), FourCalls()])
@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("who is the author of Low Tide", ["Ines Okoro"]),
        ("what is the country of the author of Low Tide", ["Ghana"]),
        ("which books have more than 500 pages", ["Iron Garden", "Winter Post"]),
        ("how many books have the author Piet Halvar", [3]),
    ],
)
def test_two_calls_are_enough_for_forward_questions(view, question, answers):
    assert sorted(say(view, question).answers) == answers


def test_only_a_view_with_the_optional_calls_is_searchable():
    assert isinstance(FourCalls(), SearchableGraphView)
    assert not isinstance(TwoCalls(), SearchableGraphView)


def test_a_hop_back_is_answered_only_if_the_view_offers_it():
    question = "which author has the most books"
    assert say(FourCalls(), question).answers == ["Piet Halvar"]
    assert say(TwoCalls(), question).action != "answer"
