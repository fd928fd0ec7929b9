"""The head's loss: imitation, plus a policy gradient."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from pliant.models.policy.actions import KINDS
from pliant.models.policy.network import action_logits
from pliant.models.training.optimizer import Tensors
from pliant.models.training.policy.simulation import Decision

_LOGGED_WEIGHT = 0.02  # the bot that wrote the log was no expert
_MASKED = -1e4


class Decisions(NamedTuple):
    """The first three are a `State`'s. The others have shape (decisions, len(KINDS))."""

    measures: Tensor
    context: Tensor
    subgraphs: Tensor
    worth: Tensor
    allowed: Tensor
    logged: Tensor  # one-hot, or all zero

    @classmethod
    def stack(cls, decisions: Sequence[Decision]) -> Self:
        columns = (
            *zip(*(each.state for each in decisions), strict=True),
            [[each.worth.get(kind, 0.0) for kind in KINDS] for each in decisions],
            [[kind in each.worth for kind in KINDS] for each in decisions],
            [[kind == each.logged for kind in KINDS] for each in decisions],
        )
        return cls(*(torch.from_numpy(np.array(column, np.float32)) for column in columns))

    def select(self, places: Tensor) -> "Decisions":
        return Decisions(*(tensor[places] for tensor in self))


def loss(weights: Tensors, batch: Decisions, gradient_share: float) -> Tensor:
    """Imitation is of the logged choices, and of those that hindsight prefers.

    Each pair of actions weighs as much as choosing the worse one would have cost. Plain
    cross-entropy would learn to answer whenever that is more often right than wrong.
    """
    logits = _logits(weights, batch)
    both_allowed = batch.allowed[..., None] * batch.allowed[..., None, :]
    regret = (batch.worth[..., None] - batch.worth[..., None, :]).relu() * both_allowed
    misordered = softplus(logits[..., None, :] - logits[..., None])
    log_chances = (logits + _MASKED * (1 - batch.allowed)).log_softmax(dim=-1)
    imitation = (regret * misordered).sum(dim=(-1, -2))
    imitation = imitation - _LOGGED_WEIGHT * (batch.logged * log_chances).sum(dim=-1)

    # Every action's return is known, so the gradient is an expectation and not a sample. This is
    # the regret that its descent lowers: log-probabilities weighted by chance and advantage.
    expected_regret = (log_chances.exp() * (_best(batch) - batch.worth)).sum(dim=-1)
    return (imitation + gradient_share * expected_regret).mean()


def _logits(weights: Tensors, batch: Decisions) -> Tensor:
    logits: Tensor = action_logits(weights, batch.measures, batch.context, batch.subgraphs, torch)
    return logits


def _best(batch: Decisions) -> Tensor:
    return (batch.worth + _MASKED * (1 - batch.allowed)).amax(dim=-1, keepdim=True)
