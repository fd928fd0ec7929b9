"""Making fitted classifiers sure of the questions with which staff have corrected the bot."""

import torch
from torch import Tensor

from pliant.models.training.relations.inner_loop import ClassifierBatch, Support

MAX_ENFORCED = 16
"""How many of a relation's latest corrections its classifier is made to get right."""

_MARGIN = 3.0  # in logits, over all other relations and "unknown" together
_MAX_RISE = 12.0
_NEIGHBOURS = 96
_RIDGE = 0.02


def enforce(
    fitted: ClassifierBatch, support: Support, is_correction: Tensor, unknown: Tensor
) -> ClassifierBatch:
    """Raise each classifier's logits for its corrections, and leave other relations' as they are.

    The change is a ridge regression. Its targets are what each correction lacks of the margin, and
    0 for the most similar questions of other relations.
    """
    weights = fitted.weights.clone()
    for column in support.targets[is_correction].any(dim=0).nonzero()[:, 0].tolist():
        is_own = support.targets[:, column].bool()
        required = (is_own & is_correction).nonzero()[-MAX_ENFORCED:, 0]
        features = support.features[required]
        logits = (
            ClassifierBatch(weights, fitted.biases).logits(features) + support.offsets[required]
        )
        own, frozen = logits[:, column].clone(), support.frozen[required]
        logits[:, column] = torch.logaddexp(frozen, unknown)
        rises = (logits.logsumexp(dim=1) + _MARGIN - own).clamp(0, _MAX_RISE)
        if not rises.any():
            continue
        others = support.features[~is_own]
        nearest = (others @ features.T).amax(dim=1).topk(min(_NEIGHBOURS, len(others))).indices
        points = torch.cat([features, others[nearest]])
        targets = torch.cat([rises, torch.zeros(len(nearest))])
        kernel = points @ points.T + _RIDGE * torch.eye(len(points))
        weights[column] += torch.linalg.solve(kernel, targets) @ points
    return ClassifierBatch(weights, fitted.biases)
