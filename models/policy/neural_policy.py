"""Choosing the next action with the learned network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pliant.models.embeddings import Vectors, Weights
from pliant.models.policy.actions import KINDS, Action, ActionKind, Situation
from pliant.models.policy.network import action_logits
from pliant.models.policy.state_features import encode

_LIKELY = 0.5
_ANSWERING = ("retrieve_relation", "answer")


def head_task(question_type: str, cluster: str) -> str:
    """Return the id of the task that adapts the policy to one question type in one cluster."""
    return f"type:{question_type}/{cluster}"


def first_of_each_kind(allowed: Sequence[Action]) -> dict[ActionKind, Action]:
    """Return the likeliest allowed action of each kind, since the network picks only the kind.

    Retrieving or answering with a reading of probability below 0.5 is masked, so that no training
    can make the policy give an answer that is more likely wrong than right.
    """
    choices: dict[ActionKind, Action] = {}
    for action in allowed:
        if action.kind not in _ANSWERING or action.readings[0].probability >= _LIKELY:
            choices.setdefault(action.kind, action)
    return choices


def open_choices(allowed: Sequence[Action]) -> dict[ActionKind, Action]:
    """Return `first_of_each_kind`, without `hand_off` if the bot can both answer and clarify.

    A policy that was trained on easy dialogues would hand off too early, because in training it
    was unsure only on questions that had no answer.
    """
    choices = first_of_each_kind(allowed)
    if "clarify" in choices and not choices.keys().isdisjoint(_ANSWERING):
        choices.pop("hand_off", None)
    return choices


def pick(logits: Vectors, allowed: Sequence[Action]) -> Action:
    """Return the open choice with the highest logit."""
    choices = open_choices(allowed)
    return choices[max(choices, key=lambda kind: logits[KINDS.index(kind)])]


@dataclass(frozen=True)
class LearnedHead:
    """Acts greedily, with the weights adapted to the question's task, or else the shared ones."""

    shared: Weights
    by_task: Mapping[str, Weights]

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        readings, weights = situation.belief.readings, self.shared
        if readings:
            weights = self.by_task.get(head_task(readings[0].type, situation.cluster), weights)
        return pick(action_logits(weights, *encode(situation), np), allowed), 1.0
