"""The calibration of beliefs, and the facts that users asked for."""

import pytest
import torch

from pliant.adapters.link_prediction.unanswered_questions import Gap, unanswered
from pliant.models.link_prediction.calibration import CalibrationData, Scored, train_calibrator
from pliant.models.link_prediction.decisions import Decided, shift_of
from pliant.models.link_prediction.features import QUERY_FEATURES
from pliant.models.query.query import Column, Compare, Query, Step, lookup
from pliant.models.query.validation import query_data
from pliant.models.training.optimizer import Checkpointer
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now
from tests.harness.processor_driver import add


def test_the_calibrator_allows_for_true_facts_among_the_negative_examples():
    """Training has hidden half of the missing facts, and only those are labelled."""
    torch.manual_seed(0)
    logits = torch.randn(3000, 8)
    chance = (logits - 1).sigmoid()
    is_hidden = torch.rand(3000, 8) < chance / (1 + chance)
    scored = Scored(torch.zeros(3000, 8), logits, torch.zeros(3000, len(QUERY_FEATURES) + 2))
    data = CalibrationData(scored, is_hidden, torch.zeros(3000, dtype=torch.bool))
    beliefs = train_calibrator(data, Checkpointer())(scored).sigmoid()
    assert (beliefs - chance).abs().mean() < 0.02


def test_decisions_move_the_belief_to_the_truth_and_the_lower_bound_up_to_it():
    before = shift_of("r", [])
    assert (before.belief(0), before.lower_bound(0)) == pytest.approx((0.5, 0.21), abs=0.01)
    after = shift_of("r", [Decided("r", 0.0, n % 5 != 0) for n in range(200)])
    assert (after.belief(0), after.lower_bound(0)) == pytest.approx((0.8, 0.74), abs=0.02)


def test_an_empty_answer_counts_for_the_hop_at_which_its_path_breaks_off(system):
    system.send_graph(add("Heat", "director", "Mann"), add("Alien", "composer", "Goldsmith"))
    by_scott = Compare(Column((Step("director"),)), "=", entities=("Scott",))
    asked = [
        ("u1", lookup("Heat", ("director", "birthplace"))),
        ("u2", lookup("Heat", ("director", "birthplace"))),
        ("u2", lookup("Mann", ("birthplace",))),
        ("u1", Query(subject_of=("director",), where=by_scott)),
        ("u1", lookup("Alien", ("composer",))),  # the graph has it by now
        ("u1", Query(subject_of=("director",), where=Compare(Column(), "contains", value="x"))),
    ]
    answer = {"turn": 0, "action": "answer", "text": "?", "results": []}
    turns = [
        answer
        | {"dialogue": f"d{n}", "user": user, "query": query_data(query)}
        | {"entity": next(iter(query.entities), None)}
        for n, (user, query) in enumerate(asked)
    ]
    system.send(Topic.DIALOGUE_TURNS, turns)
    system.settle()
    assert unanswered(system.log, system.bot().subscription.graph, (), now()) == {
        Gap("Mann", "birthplace"): 2,
        Gap("Scott", "director", is_object=True): 1,
    }
