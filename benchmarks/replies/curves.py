"""Turn accuracy against the share of turns handed off. A hand-off counts as right."""

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.responses.hand_off_budget import HandOffBudget

RATES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)

Flags = NDArray[np.bool]
Curve = NDArray[np.float64]
"""In percent, at each of `RATES`."""


def curve(is_right: Flags, doubts: Vectors) -> Curve:
    """With exactly that share handed off, the most doubtful first."""
    ordered = is_right[np.argsort(-doubts, kind="stable")]
    cuts = [int(rate * len(ordered)) for rate in RATES]
    return np.array([100 * (cut + ordered[cut:].sum()) / len(ordered) for cut in cuts])


def random_curve(is_right: Flags) -> Curve:
    """Its expectation."""
    return np.asarray(100 * (1 - (1 - is_right.mean()) * (1 - np.array(RATES))))


def confidence_curves(is_right: Flags, attention: Vectors) -> dict[str, Curve]:
    """Three ways to set a threshold. A baseline gets whichever does best."""
    second, first = np.sort(attention, -1)[:, -2:].T
    entropy = -(attention * np.log(attention + 1e-9)).sum(-1)
    doubts = {"chance": -first, "margin": second - first, "entropy": entropy}
    return {name: curve(is_right, each) for name, each in doubts.items()}


def as_served(is_right: Flags, doubts: Vectors, share: float) -> tuple[float, float]:
    """The percentages right and handed off, as a bot decides: turn by turn, with no hindsight."""
    hand_off_budget = HandOffBudget(share)
    handed_off = np.array([hand_off_budget.hands_off(each) for each in doubts.tolist()])
    return 100 * float((is_right | handed_off).mean()), 100 * float(handed_off.mean())
