"""A small MLP that scores candidates by their features, whatever the relation."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pliant.models.link_prediction.features import FEATURES
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import CandidateSet
from pliant.models.training.optimizer import Checkpointer, TrainingLoop

MASKED_LOGIT = -30.0

_HIDDEN = 64
_BATCH = 64
_MAX_EPOCHS = 50
_MAX_STEPS = 2500  # with more, it learns the relations of a large graph by heart


class Ranker(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(2 * FEATURES, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, 1),
        )

    def forward(self, features: Tensor, is_present: Tensor) -> Tensor:
        """Return (queries, candidates) logits, from each feature and its gap to the best."""
        best = features.masked_fill(~is_present[..., None], -5).amax(1, keepdim=True)
        logits: Tensor = self.layers(torch.cat([features, features - best], -1))[..., 0]
        return logits.masked_fill(~is_present, MASKED_LOGIT)

    @torch.no_grad()
    def score(self, sets: Sequence[CandidateSet]) -> Tensor:
        features, targets = stack_candidates(sets)
        return self.forward(features, targets != NONE)


def train_ranker(
    sets: Sequence[CandidateSet], is_true: Tensor, checkpointer: Checkpointer
) -> Ranker:
    """Learn which candidate is true (a softmax loss), and whether any is (binary cross-entropy)."""
    ranker, (features, targets) = Ranker(), stack_candidates(sets)
    steps = min(_MAX_STEPS, max(100, _MAX_EPOCHS * len(sets) // _BATCH))
    loop = TrainingLoop("ranker", dict(ranker.named_parameters()), 0.005, steps, checkpointer, {})
    for _ in loop:
        batch = torch.randint(len(sets), (_BATCH,))
        logits, labels = ranker(features[batch], targets[batch] != NONE), is_true[batch].float()
        false = logits.masked_fill(is_true[batch], MASKED_LOGIT).logsumexp(1, keepdim=True)
        rank = (nn.functional.softplus(false - logits) * labels).sum(1) / labels.sum(1).clamp(min=1)
        binary = nn.functional.binary_cross_entropy_with_logits(logits, labels)
        (rank.mean() + 10 * binary).backward()  # type: ignore[no-untyped-call]
        loop.step()
    return ranker


def stack_candidates(sets: Sequence[CandidateSet]) -> tuple[Tensor, Tensor]:
    """Return the features, (queries, CANDIDATES, FEATURES), and the targets."""
    features, targets = [found.features for found in sets], [found.targets for found in sets]
    return torch.from_numpy(np.stack(features)), torch.from_numpy(np.stack(targets))
