"""Weighing the signs, to cut the candidates down to a shortlist for the language model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pliant.models.link_prediction.features import SIGNS
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import Case
from pliant.models.training.optimizer import Checkpointer, TrainingLoop

_HIDDEN = 64
_BATCH = 64
_PASSES = 20
NO_CHANCE = -30.0


class Ranker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(2 * SIGNS, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, 1),
        )

    def forward(self, signs: Tensor, is_there: Tensor) -> Tensor:
        """Each candidate is also seen by how far it lags the best of its query."""
        best = signs.masked_fill(~is_there[..., None], -5).amax(1, keepdim=True)
        logits: Tensor = self.layers(torch.cat([signs, signs - best], -1))[..., 0]
        return logits.masked_fill(~is_there, NO_CHANCE)

    @torch.no_grad()
    def rank(self, cases: Sequence[Case]) -> Tensor:
        return self.forward(*_stacked(cases))


def train_ranker(cases: Sequence[Case], is_true: Tensor, checkpointer: Checkpointer) -> Ranker:
    """It learns both which candidate is the true one, and whether any is."""
    ranker, (signs, is_there) = Ranker(), _stacked(cases)
    steps = max(100, _PASSES * len(cases) // _BATCH)
    descent = TrainingLoop(
        "ranker", dict(ranker.named_parameters()), 0.005, steps, checkpointer, {}
    )
    for _ in descent:
        drawn = torch.randint(len(cases), (_BATCH,))
        logits, truth = ranker(signs[drawn], is_there[drawn]), is_true[drawn].float()
        rivals = logits.masked_fill(is_true[drawn], NO_CHANCE).logsumexp(1, keepdim=True)
        lag = (nn.functional.softplus(rivals - logits) * truth).sum(1) / truth.sum(1).clamp(min=1)
        surprise = nn.functional.binary_cross_entropy_with_logits(logits, truth)
        (lag.mean() + 10 * surprise).backward()  # type: ignore[no-untyped-call]
        descent.step()
    return ranker


def _stacked(cases: Sequence[Case]) -> tuple[Tensor, Tensor]:
    signs, ends = np.stack([n.signs for n in cases]), np.stack([n.ends for n in cases])
    return torch.from_numpy(signs), torch.from_numpy(ends != NONE)
