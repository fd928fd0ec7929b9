"""When the rule answers a lookup, and when it asks first."""

import numpy as np
import pytest

from pliant import Action, Candidate, Entity, Situation
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.policy.rule_policy import RuleHead

HEAT = Candidate(Entity("Heat"), ("director", "producer", "composer"))


@pytest.mark.parametrize(
    ("rival_examples", "bonus", "kind"),
    [(0, 1.5, "clarify"), (0, 0, "answer"), (60, 1.5, "answer")],
)
def test_a_rival_with_no_examples_gets_the_benefit_of_the_doubt(rival_examples, bonus, kind):
    readings = (
        Reading(HEAT, ("director",), 0.9, 60),
        Reading(HEAT, ("producer",), 0.1, rival_examples),
    )
    situation = Situation(Belief(readings, 0), np.zeros(0), (), (), 3, frozenset(), "hit", "")
    allowed = [Action("answer", readings[:1]), Action("clarify", readings), Action("hand_off")]
    assert RuleHead(young_bonus=bonus).choose(situation, allowed)[0].kind == kind
