"""Playing a challenger beside the live version on recent dialogues, and aligning it if need be."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from pliant.models.coaching.coach import as_stored, paired
from pliant.models.coaching.course import Material
from pliant.models.coaching.fomaml import fit_linear
from pliant.models.coaching.goals import Goal
from pliant.models.coaching.objective import Decisions
from pliant.models.coaching.rehearsal import Rehearsal
from pliant.models.learning.descent import as_tensors
from pliant.models.learning.shadow import fit_all, hold_out
from pliant.models.policy.actions import Head
from pliant.models.policy.head import LearnedHead
from pliant.models.policy.network import Weights, untrained_weights
from pliant.models.policy.policy import Policy
from pliant.models.release.shadow import ShadowEvidence

_MAX_GOALS = 1000
_PULLS = (0.05, 0.15, 0.5, 1.5, 5.0)  # towards the live choice, in units of reward
_HEADROOM = 0.1  # agreement is lower on the dialogues that the alignment did not see


class Shadow:
    """Both sides get rows fitted without the latest questions, and then play those."""

    def __init__(self, material: Material, challenger: Policy) -> None:
        kept, held = hold_out(material.questions)
        unseen, stage = {each.said for each in held}, material.stage
        goals = [goal for goal in material.goals if goal.question in unseen][-_MAX_GOALS:]
        self._material, self._goals, self._start = material, goals, challenger.base.head
        self._heads = [each.head(stage.head) for each in (stage.policy, challenger)]
        self._stages = [
            replace(
                stage,
                policy=stage.policy.variant(
                    featurize=each, rows=fit_all(each, kept, stage.taxonomy), heads={}
                ),
            )
            for each in (stage.policy.featurize, challenger.featurize)
        ]

    def score(self) -> ShadowEvidence:
        return self._contest(self._goals, self._heads[1])

    def align(self, agreement: float) -> tuple[Weights, ShadowEvidence]:
        """Pull the challenger's head towards the live choices, no harder than it takes.

        It then departs from them only where that gains the most. Half of the dialogues are for
        fitting, and the other half gives the evidence.
        """
        fitted, spare = self._goals[::2], self._goals[1::2]
        decisions = Decisions.stack(
            [
                decision
                for goal in fitted
                for decision in self._rehearse(1, self._as_live(goal)).decisions(stray=True)
            ]
        )
        start = as_tensors(self._start or untrained_weights())
        for pull in _PULLS:
            worth = torch.add(decisions.worth, decisions.logged, alpha=pull)
            weights = as_stored(fit_linear(start, decisions._replace(worth=worth)))
            if self._contest(fitted, LearnedHead(weights, {})).agreement >= agreement + _HEADROOM:
                break
        return weights, self._contest(spare, LearnedHead(weights, {}))

    def _as_live(self, goal: Goal) -> Goal:
        opening = self._rehearse(0, goal).opening(self._heads[0])
        return replace(goal, logged=tuple(action.kind for action in opening))

    def _contest(self, goals: Sequence[Goal], head: Head) -> ShadowEvidence:
        returns, agreed = [], 0
        for goal in goals:
            sides = ((self._rehearse(0, goal), self._heads[0]), (self._rehearse(1, goal), head))
            live, challenger = (each.play(its_head) for each, its_head in sides)
            returns.append((live, challenger))
            agreed += len({each.first_reply(its_head) for each, its_head in sides}) == 1
        return ShadowEvidence(round(agreed / len(goals), 4) if goals else 1.0, paired(returns))

    def _rehearse(self, side: int, goal: Goal) -> Rehearsal:
        return Rehearsal(self._stages[side], goal, self._material.stakes, self._material.at)
