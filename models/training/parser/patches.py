"""Fitting a patch: the weights that make the parser nearly certain of one corrected question."""

import math

import numpy as np
import torch

from pliant.models.nlu.adaptation import Adaptation
from pliant.models.registry.corrected_adaptation import Patch
from pliant.models.training.parser.descent import gradient_of, log_likelihoods, problem_of
from pliant.models.training.parser.evidence import Evidence

_LOG_ODDS = 6.0  # of the right derivations. The reranker's calibration leaves about half of them
_MAX_RISE = 4.0  # of the log odds in one update, beyond which the linear estimate is poor
_MAX_UPDATES = 12
_ROWS_AN_UPDATE = 6
_RIDGE = 0.1


def fit_patch(question: Evidence, fitted: Adaptation, earlier: Patch, width: int) -> Patch:
    """Extend a wording's patch, on the first `width` features, until a question's label holds.

    Each update is the smallest that would reach the margin, as in passive-aggressive learning. It
    goes to the few rows with the steepest gradients, which keeps the patch small.
    """
    names = sorted(set(question.names.values()))
    problem = problem_of([question._replace(wrong=[])], names)
    shared = torch.zeros(len(names) + 1, problem.inputs.shape[1])
    patch = torch.zeros_like(shared)
    for row, name in enumerate(names):
        if name in fitted.rows:
            shared[row] = torch.tensor(fitted.rows[name])
        if name in earlier:
            patch[row, :width] = torch.tensor(earlier[name])
    # The decoder's states are much alike. Whitening them lets each decision change alone.
    states = problem.inputs[:, :width]
    metric = torch.linalg.inv(states.T @ states + _RIDGE * torch.eye(width))
    for _ in range(_MAX_UPDATES):
        likelihood = log_likelihoods(problem, shared + patch).exp().sum()
        probability = float(likelihood.clamp(1e-12, 1 - 1e-6))
        shortfall = _LOG_ODDS - math.log(probability / (1 - probability))
        if shortfall <= 0:
            break
        gradient = gradient_of(problem, shared + patch)[:-1, :width] / (1 - probability)
        direction = gradient @ metric
        slopes, rows = (gradient * direction).sum(dim=1).topk(min(_ROWS_AN_UPDATE, len(names)))
        if slopes.sum() < 1e-3:  # only a choice among names or numbers is left, which has no row
            break
        patch[rows, :width] -= min(shortfall + 0.5, _MAX_RISE) / slopes.sum() * direction[rows]
    found = dict(zip(names, patch[:, :width].numpy(), strict=False))
    return {**earlier, **{name: row for name, row in found.items() if np.any(row)}}
