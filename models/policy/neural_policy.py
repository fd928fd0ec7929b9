"""Choosing the next action with the learned network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pliant.models.embeddings import Vectors, Weights
from pliant.models.policy.actions import KINDS, Action, ActionKind, Situation
from pliant.models.policy.network import action_logits
from pliant.models.policy.state_features import encode

_LIKELY = 0.5
_COMMITMENTS = ("retrieve_relation", "answer")


def head_task(question_type: str, cluster: str) -> str:
    return f"type:{question_type}/{cluster}"


def first_of_each_kind(allowed: Sequence[Action]) -> dict[ActionKind, Action]:
    """The network picks the kind, and the rows its argument.

    Whatever it was trained on, it cannot answer with what is more likely wrong than right.
    """
    choices: dict[ActionKind, Action] = {}
    for action in allowed:
        if action.kind not in _COMMITMENTS or action.readings[0].probability >= _LIKELY:
            choices.setdefault(action.kind, action)
    return choices


def open_choices(allowed: Sequence[Action]) -> dict[ActionKind, Action]:
    """A head from an easy log has met doubt only where nothing could help, and would give up.

    So it cannot hand off a likely reading while it may still ask.
    """
    choices = first_of_each_kind(allowed)
    if "clarify" in choices and not choices.keys().isdisjoint(_COMMITMENTS):
        choices.pop("hand_off", None)
    return choices


def pick(logits: Vectors, allowed: Sequence[Action]) -> Action:
    choices = open_choices(allowed)
    return choices[max(choices, key=lambda kind: logits[KINDS.index(kind)])]


@dataclass(frozen=True)
class LearnedHead:
    shared: Weights
    by_task: Mapping[str, Weights]

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        readings, weights = situation.belief.readings, self.shared
        if readings:
            weights = self.by_task.get(head_task(readings[0].type, situation.cluster), weights)
        return pick(action_logits(weights, *encode(situation), np), allowed), 1.0
