"""A rollout's shadow phase: simulate recent dialogues with the live version and a challenger."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from pliant.models.dialogue.context import DialogueContext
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
from pliant.models.training.policy.train import as_stored, paired_evidence
from pliant.models.training.policy.user_goals import Goal
from pliant.models.training.relations.holdout import fit_all, hold_out

_MAX_GOALS = 1000
_BONUSES = (0.05, 0.15, 0.5, 1.5, 5.0)  # added to the Q-value of the live policy's action
_AGREEMENT_MARGIN = 0.1  # agreement is lower on the dialogues that the alignment did not see


class ShadowReplay:
    """Tests both versions on the latest questions, with classifiers refitted without those."""

    def __init__(self, inputs: TrainingInputs, challenger: ModelBundle) -> None:
        kept, held = hold_out(inputs.questions)
        context, unseen = inputs.context, {question.said for question in held}

        def refitted(version: ModelBundle) -> DialogueContext:
            featurize = version.featurize
            classifiers = fit_all(featurize, kept, context.taxonomy)
            bundle = context.bundle.variant(featurize=featurize, classifiers=classifiers, heads={})
            return replace(context, bundle=bundle)

        self._inputs, self._challenger = inputs, challenger
        self._goals = [goal for goal in inputs.goals if goal.question in unseen][-_MAX_GOALS:]
        self._live_head = context.bundle.head(context.head)
        self._live_context, self._new_context = refitted(context.bundle), refitted(challenger)

    def score(self) -> ShadowEvidence:
        return self._compare(self._goals, self._challenger.head(self._inputs.context.head))

    def align(self, agreement: float) -> tuple[Weights, ShadowEvidence]:
        """Refit the challenger's policy to agree with the live one (behaviour regularisation).

        The live actions get the smallest bonus that reaches `agreement`. The policy then differs
        where that gains the most. Half of the dialogues are for fitting, and half for the evidence.
        """
        train, test, found = self._goals[::2], self._goals[1::2], []
        for goal in train:
            live_actions = self._simulate(self._live_context, goal).first_actions(self._live_head)
            as_live = replace(goal, logged=tuple(action.kind for action in live_actions))
            found += self._simulate(self._new_context, as_live).decisions(off_policy=True)
        decisions = Decisions.stack(found)
        start = as_tensors(self._challenger.base.head or untrained_weights())
        for bonus in _BONUSES:
            q_values = torch.add(decisions.q_values, decisions.logged, alpha=bonus)
            weights = as_stored(fit_linear(start, decisions._replace(q_values=q_values)))
            head = LearnedHead(weights, {})
            if self._compare(train, head).agreement >= agreement + _AGREEMENT_MARGIN:
                break
        return weights, self._compare(test, head)

    def _compare(self, goals: Sequence[Goal], head: Head) -> ShadowEvidence:
        """Return how often the first replies agree, and the mean returns."""
        returns, agreed = [], 0
        for goal in goals:
            live = self._simulate(self._live_context, goal)
            new = self._simulate(self._new_context, goal)
            returns.append((live.expected_return(self._live_head), new.expected_return(head)))
            agreed += live.first_reply(self._live_head) == new.first_reply(head)
        agreement = round(agreed / len(goals), 4) if goals else 1.0
        return ShadowEvidence(agreement, paired_evidence(returns))

    def _simulate(self, context: DialogueContext, goal: Goal) -> Simulation:
        return Simulation(context, goal, self._inputs.returns, self._inputs.at)
