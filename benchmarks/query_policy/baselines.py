"""The threshold rule, with its thresholds tuned on the same dialogues as the learned policy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pliant.models.embeddings import Vectors
from pliant.models.policy.actions import Action, Head, Situation
from pliant.models.policy.query_policy import is_for_query_policy
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.training.query_policy.dialogue_tree import Decision, Habits

_GRIDS: dict[str, Sequence[Any]] = {
    "clarify_above": np.arange(0.05, 1, 0.05).tolist(),
    "answer_above": np.arange(0.5, 1, 0.025).tolist(),
    "option_above": (0, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.25),
    "max_clarifications": (0, 1, 2),
}
_PASSES = 2


@dataclass(frozen=True)
class TunedRule:
    """Decides where the query policy would. It may also leave unlikely options out."""

    answer_above: float = 0.72
    clarify_above: float = 0.05
    option_above: float = 0.0
    max_clarifications: int = 2

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        if not is_for_query_policy(situation):
            return RuleHead().choose(situation, allowed)
        best, *others = situation.belief.readings[:3]
        offered = (best, *(other for other in others if other.probability >= self.option_above))
        kept = [a for a in allowed if a.kind != "clarify" or a.readings == offered]
        rule = RuleHead(
            self.answer_above, self.answer_above, 0, self.clarify_above, self.max_clarifications
        )
        return rule.choose(situation, kept)


def results(trees: Sequence[Decision], head: Head, habits: Habits) -> Vectors:
    """Return each dialogue's expected `RESULTS`."""
    return np.stack([tree.result(head, habits) for tree in trees])


def tuned_rule(trees: Sequence[Decision], habits: Habits) -> TunedRule:
    """Maximise the mean reward by coordinate ascent."""
    rule = TunedRule()
    for name, grid in _PASSES * list(_GRIDS.items()):
        rivals = (replace(rule, **{name: value}) for value in grid)
        rule = max(rivals, key=lambda rival: float(results(trees, rival, habits)[:, 0].mean()))
    return rule
