"""Correcting the beliefs in proposals by people's decisions on earlier ones.

The graph alone cannot tell how many facts it lacks, and that number shifts all log-odds alike. The
shift is estimated with a hierarchical Bayesian model: the graph has one shift, and each relation's
own shift lies around that. So a decision teaches most about its own relation.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logsumexp, softmax

_SHIFTS = np.linspace(-8, 8, 161)
_GRAPH_DEVIATION = 0.6
_RELATION_DEVIATION = 0.5
_LOWER_QUANTILE = 0.05


class Decided(NamedTuple):
    relation: str
    log_odds: float
    """Before any shift."""
    is_true: bool


class Shift(NamedTuple):
    """The posterior mean of a relation's shift, and its 5% quantile."""

    mean: float
    lower: float

    def belief(self, log_odds: float) -> float:
        return float(expit(log_odds + self.mean))

    def lower_bound(self, log_odds: float) -> float:
        return float(expit(log_odds + self.lower))


def shift_of(relation: str, decisions: Iterable[Decided]) -> Shift:
    """Return what to add to a relation's log-odds.

    >>> rejections = [Decided("spouse", 2.0, False)] * 5
    >>> [round(shift_of(relation, rejections).belief(2.0), 2) for relation in ("spouse", "child")]
    [0.57, 0.73]
    """
    log_likelihoods: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros_like(_SHIFTS))
    for decided in decisions:
        sign = 1 if decided.is_true else -1
        log_likelihoods[decided.relation] += log_expit(sign * (decided.log_odds + _SHIFTS))
    around = -0.5 * ((_SHIFTS[:, None] - _SHIFTS) / _RELATION_DEVIATION) ** 2
    of_graph = -0.5 * (_SHIFTS / _GRAPH_DEVIATION) ** 2
    for other in log_likelihoods.keys() - {relation}:
        of_graph += logsumexp(around + log_likelihoods[other], axis=1)
    posterior = softmax(logsumexp(around + of_graph, axis=1) + log_likelihoods[relation])
    lower = _SHIFTS[np.searchsorted(posterior.cumsum(), _LOWER_QUANTILE)]
    return Shift(float(posterior @ _SHIFTS), float(lower))
