"""The dialogue policy's loss: imitation, plus a policy gradient."""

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

_LOGGED_WEIGHT = 0.02  # low, because the bot that wrote the log was no expert
_MASKED = -1e4


class Decisions(NamedTuple):
    """A batch of decisions. The first three fields are those of `State`, with a batch axis."""

    measures: Tensor
    context: Tensor
    subgraphs: Tensor
    q_values: Tensor  # (decisions, len(KINDS))
    allowed: Tensor  # (decisions, len(KINDS)), 1 or 0
    logged: Tensor  # (decisions, len(KINDS)), one-hot or all zero

    @classmethod
    def stack(cls, decisions: Sequence[Decision]) -> Self:
        columns = (
            *zip(*(d.state for d in decisions), strict=True),
            [[d.q_values.get(kind, 0.0) for kind in KINDS] for d in decisions],
            [[kind in d.q_values for kind in KINDS] for d in decisions],
            [[kind == d.logged for kind in KINDS] for d in decisions],
        )
        return cls(*(torch.from_numpy(np.array(column, np.float32)) for column in columns))

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        return cls(*map(torch.cat, zip(*batches, strict=True)))

    def select(self, indices: Tensor) -> "Decisions":
        return Decisions(*(tensor[indices] for tensor in self))


def loss(weights: Tensors, batch: Decisions, gradient_weight: float) -> Tensor:
    """Return the mean of the imitation loss plus `gradient_weight` times the expected regret.

    Imitation is a pairwise logistic loss, in which each pair of actions is weighted by the gap
    between their Q-values, plus a little cross-entropy on the logged action. Cross-entropy on the
    best action would learn to answer whenever that is more often right than wrong.
    """
    logits: Tensor = action_logits(weights, batch.measures, batch.context, batch.subgraphs, torch)
    mask, q_values = _MASKED * (1 - batch.allowed), batch.q_values
    both_allowed = batch.allowed[..., None] * batch.allowed[..., None, :]
    gaps = (q_values[..., None] - q_values[..., None, :]).relu() * both_allowed
    misordered = softplus(logits[..., None, :] - logits[..., None])
    log_probs = (logits + mask).log_softmax(dim=-1)
    imitation = (gaps * misordered).sum(dim=(-1, -2))
    imitation = imitation - _LOGGED_WEIGHT * (batch.logged * log_probs).sum(dim=-1)

    # Every Q-value is known, so this term's gradient is the exact policy gradient, not a sample.
    best = (q_values + mask).amax(dim=-1, keepdim=True)
    expected_regret = (log_probs.exp() * (best - q_values)).sum(dim=-1)
    return (imitation + gradient_weight * expected_regret).mean()
