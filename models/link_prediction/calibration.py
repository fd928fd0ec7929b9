"""Calibrating scores on the open graph, where most subjects lack nothing.

Training knows only the facts that it has hidden. The facts that the graph really lacks are among
its negative examples, so this is learning from positive and unlabelled data. If the graph lacks as
many facts as were hidden, a candidate that is true with probability q is one of the hidden facts
with probability q / (1 + q). The loss uses that, and `decisions.py` corrects for other numbers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pliant.models.link_prediction.features import QUERY_FEATURES
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import CandidateSet
from pliant.models.link_prediction.ranker import MASKED_LOGIT, stack_candidates
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop

_INPUTS = len(QUERY_FEATURES) + 2
_HIDDEN = 32
_STEPS = 600
_BATCH = 512
_WEIGHT_PENALTY = 3.0  # the precision of a Gaussian prior on the weights


class Scored(NamedTuple):
    """The best candidates of some queries."""

    targets: Tensor  # (queries, SHORTLISTED) padded with NONE
    logits: Tensor  # (queries, SHORTLISTED)
    inputs: Tensor  # (queries, _INPUTS) what is known of each query as a whole

    @classmethod
    def of(cls, sets: Sequence[CandidateSet], targets: Tensor, logits: Tensor) -> "Scored":
        features = stack_candidates(sets)[0][:, 0, QUERY_FEATURES]
        best = logits.topk(2).values.clamp(min=-12) / 4
        return cls(targets, logits, torch.cat([features, best], -1))


class CalibrationData(NamedTuple):
    scored: Scored
    is_true: Tensor  # (queries, SHORTLISTED)
    is_complete: Tensor  # (queries,) whether nearly all that the relation lacks was hidden


class Calibrator(nn.Module):
    """Platt scaling whose slope and bias depend on the query, so it keeps each query's order."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(_INPUTS, _HIDDEN), nn.Linear(_HIDDEN, 2, bias=False)
        self.offset = nn.Parameter(torch.zeros(2))
        nn.init.zeros_(self.output.weight)

    def forward(self, scored: Scored) -> Tensor:
        """Return (queries, SHORTLISTED) log-odds."""
        outputs = self.output(torch.tanh(self.hidden(scored.inputs))) + self.offset
        log_slope, bias = outputs[:, :1] / 4, outputs[:, 1:]
        log_odds: Tensor = log_slope.exp() * scored.logits + bias
        return log_odds.masked_fill(scored.targets == NONE, MASKED_LOGIT)


def train_calibrator(data: CalibrationData, checkpointer: Checkpointer) -> Calibrator:
    calibrator, count = Calibrator(), len(data.is_true)
    parameters: Tensors = dict(calibrator.named_parameters())
    loop = TrainingLoop("calibration", parameters, 0.02, _STEPS, checkpointer, {})
    for _ in loop:
        batch = torch.randint(count, (_BATCH,))
        true = calibrator(Scored(*(part[batch] for part in data.scored))).sigmoid()
        hidden = torch.where(data.is_complete[batch, None], true, true / (1 + true))
        losses = nn.functional.binary_cross_entropy(
            hidden, data.is_true[batch].float(), reduction="none"
        )
        squares = sum(
            layer.weight.square().sum() for layer in (calibrator.hidden, calibrator.output)
        )
        (losses.sum(1).mean() + _WEIGHT_PENALTY * squares / (2 * count)).backward()  # type: ignore[no-untyped-call]
        loop.step()
    return calibrator
