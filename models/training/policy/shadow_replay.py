"""Playing a challenger beside the live version on recent dialogues, and aligning it if need be."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from pliant.models.embeddings import Weights
from pliant.models.policy.actions import Head
from pliant.models.policy.network import untrained_weights
from pliant.models.policy.neural_policy import LearnedHead
from pliant.models.registry.bundle import ModelBundle
from pliant.models.release.shadow_gate import ShadowEvidence
from pliant.models.training.optimizer import as_tensors
from pliant.models.training.pipeline import TrainingInputs
from pliant.models.training.policy.fomaml import fit_linear
from pliant.models.training.policy.losses import Decisions
from pliant.models.training.policy.simulation import Simulation
from pliant.models.training.policy.train import as_stored, paired
from pliant.models.training.policy.user_goals import Goal
from pliant.models.training.relations.holdout import fit_all, hold_out

_MAX_GOALS = 1000
_PULLS = (0.05, 0.15, 0.5, 1.5, 5.0)  # towards the live choice, in units of reward
_HEADROOM = 0.1  # agreement is lower on the dialogues that the alignment did not see


class ShadowReplay:
    """Both sides get rows fitted without the latest questions, and then play those."""

    def __init__(self, inputs: TrainingInputs, challenger: ModelBundle) -> None:
        kept, held = hold_out(inputs.questions)
        unseen, context = {each.said for each in held}, inputs.context
        goals = [goal for goal in inputs.goals if goal.question in unseen][-_MAX_GOALS:]
        self._inputs, self._goals, self._start = inputs, goals, challenger.base.head
        self._heads = [each.head(context.head) for each in (context.bundle, challenger)]
        self._contexts = [
            replace(
                context,
                bundle=context.bundle.variant(
                    featurize=each, classifiers=fit_all(each, kept, context.taxonomy), heads={}
                ),
            )
            for each in (context.bundle.featurize, challenger.featurize)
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
                for decision in self._simulate(1, self._as_live(goal)).decisions(stray=True)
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
        opening = self._simulate(0, goal).opening(self._heads[0])
        return replace(goal, logged=tuple(action.kind for action in opening))

    def _contest(self, goals: Sequence[Goal], head: Head) -> ShadowEvidence:
        returns, agreed = [], 0
        for goal in goals:
            sides = ((self._simulate(0, goal), self._heads[0]), (self._simulate(1, goal), head))
            live, challenger = (each.play(its_head) for each, its_head in sides)
            returns.append((live, challenger))
            agreed += len({each.first_reply(its_head) for each, its_head in sides}) == 1
        return ShadowEvidence(round(agreed / len(goals), 4) if goals else 1.0, paired(returns))

    def _simulate(self, side: int, goal: Goal) -> Simulation:
        return Simulation(self._contexts[side], goal, self._inputs.returns, self._inputs.at)
