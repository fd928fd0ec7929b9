"""Queries on a user's own `GraphView`, with and without the optional calls."""

import pytest

from pliant import Candidate, Entity, SearchableGraphView, Settings
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from tests.models.dialogue.test_questions import BUNDLE
from tests.models.nlu.library import GRAPH, NOW


class TwoCalls:
    neighbours = staticmethod(GRAPH.neighbours)

    def candidates(self, question, constraints):
        found = list(GRAPH.candidates(question, constraints))
        if constraints.several and "book" in question:
            books = tuple(map(GRAPH.entity, GRAPH.members("book")))
            found.append(Candidate(Entity("book"), ("author", "pages"), members=books))
        return found


class FourCalls(TwoCalls):
    inverse_neighbours = staticmethod(GRAPH.inverse_neighbours)
    members = staticmethod(GRAPH.members)


def say(view, question):
    return DialogueManager(DialogueContext(view, GRAPH.taxonomy, BUNDLE, Settings().rule)).say(
        question, NOW
    )


@pytest.mark.parametrize("view", [TwoCalls(), FourCalls()])
@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("what is the author of Low Tide", ["Ines Okoro"]),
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
    question = "whose author is Mei Arden"
    assert say(FourCalls(), question).answers == ["Glass Orchard", "Paper Moons"]
    unanswered = say(TwoCalls(), question)
    assert (unanswered.action, unanswered.answers) == ("clarify", [])
