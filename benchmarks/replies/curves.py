"""Turn accuracy against the share of turns handed off. A hand-off counts as right."""

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.responses.hand_off_budget import HandOffBudget

RATES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)

Flags = NDArray[np.bool]
Curve = NDArray[np.float64]
"""The accuracy in percent, at each hand-off rate of `RATES`."""


def curve(is_right: Flags, scores: Vectors) -> Curve:
    """Hand off exactly each share of the turns, the highest deferral scores first."""
    ordered = is_right[np.argsort(-scores, kind="stable")]
    cuts = [int(rate * len(ordered)) for rate in RATES]
    return np.array([100 * (cut + ordered[cut:].sum()) / len(ordered) for cut in cuts])


def random_curve(is_right: Flags) -> Curve:
    """Return the expected curve if turns are handed off at random."""
    return np.asarray(100 * (1 - (1 - is_right.mean()) * (1 - np.array(RATES))))


def confidence_curves(is_right: Flags, probabilities: Vectors) -> dict[str, Curve]:
    """Return the curves for thresholds on three measures of confidence."""
    second, first = np.sort(probabilities, -1)[:, -2:].T
    entropy = -(probabilities * np.log(probabilities + 1e-9)).sum(-1)
    scores = {"probability": -first, "margin": second - first, "entropy": entropy}
    return {name: curve(is_right, scores[name]) for name in scores}


def as_served(is_right: Flags, scores: Vectors, share: float) -> tuple[float, float]:
    """Return the % right and the % handed off, when a bot decides online, turn by turn."""
    budget = HandOffBudget(share)
    handed_off = np.array([budget.hands_off(score) for score in scores.tolist()])
    return 100 * float((is_right | handed_off).mean()), 100 * float(handed_off.mean())
