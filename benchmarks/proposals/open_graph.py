"""How well the beliefs in proposals are calibrated, where nothing promises a fact to find.

Proposals are made as `pliant propose` makes them, on the training and validation facts. One counts
as true if the test split holds it. A true fact that no split holds counts as false, so every share
of true proposals here is a lower bound.
"""

import random
from collections.abc import Container, Sequence

import numpy as np

from pliant.models.link_prediction.decisions import Decided, shift_of
from pliant.models.link_prediction.predict import PredictionRequest, predict_links
from pliant.models.link_prediction.queries import RelationContext
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.train import LinkPredictor
from pliant.models.link_prediction.verbalization import Triple

_DEFAULTS = ProposalSettings()
_LEAST_KEPT = 0.02  # so that a shift upwards has candidates to bring in
_BINS = 10
_SHOWN_EDGES = (_DEFAULTS.least_belief, 0.3, 0.5, 0.7, _DEFAULTS.believed_above, 1.001)
_DECISIONS = 100
_DRAWS = 10


def outcomes_of(
    context: RelationContext,
    model: LinkPredictor,
    true: Container[Triple],
    subjects: int = _DEFAULTS.subjects,
) -> list[Decided]:
    """Return a relation's candidates, with the graph taken to lack as many facts as were hidden."""
    relation, request = context.relation, PredictionRequest(subjects, _LEAST_KEPT)
    return [
        Decided(str(relation), found.log_odds, (found.subject, relation, found.object) in true)
        for found in predict_links(context, model, request)
    ]


def expected_calibration_error(beliefs: np.ndarray, is_true: np.ndarray) -> float:
    """Return the mean gap between belief and truth, over ten bins of equal width.

    >>> round(expected_calibration_error(np.array([0.2, 0.2, 0.9]), np.array([0, 1, 1])), 2)
    0.23
    """
    bins = np.minimum(beliefs * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, beliefs - is_true)).sum() / len(beliefs))


def show_reliability(outcomes: Sequence[Decided]) -> float:
    """Print how many proposals are true at each belief, and return the calibration error."""
    beliefs, lower_bounds, is_true = _proposed(outcomes, ())
    print("\n| Belief | Proposals | Mean belief | Mean lower bound | True |")
    bins = np.digitize(beliefs, _SHOWN_EDGES)
    for n in np.unique(bins):
        means = " | ".join(f"{x[bins == n].mean():.2f}" for x in (beliefs, lower_bounds, is_true))
        print(f"| from {_SHOWN_EDGES[n - 1]} | {(bins == n).sum()} | {means} |")
    drawn = np.random.default_rng(0).random((100, len(beliefs))) < beliefs
    by_chance = np.mean([expected_calibration_error(beliefs, row) for row in drawn])
    error = expected_calibration_error(beliefs, is_true)
    print(f"Calibration error {error:.3f}. Perfect beliefs would have {by_chance:.3f} by chance.")
    return error


def show_wrong_assumptions(outcomes: Sequence[Decided]) -> None:
    """Print the error if `missing_share` is wrong, before and after a person's decisions."""
    print(f"\n| `missing_share` | Calibration error | After {_DECISIONS} decisions |")
    for factor in (0.33, 1, 3):
        shifted = [o._replace(log_odds=o.log_odds + float(np.log(factor))) for o in outcomes]
        listed = [o for o in shifted if o.log_odds >= _logit(_DEFAULTS.least_belief)]
        errors = []
        for seed in range(_DRAWS):
            decided = random.Random(seed).sample(listed, min(_DECISIONS, len(listed) // 2))
            rest = list(set(shifted).difference(decided))
            errors.append(expected_calibration_error(*_proposed(rest, decided)[::2]))
        before = expected_calibration_error(*_proposed(shifted, ())[::2])
        print(f"| times {factor} | {before:.3f} | {np.mean(errors):.3f} |", flush=True)


def _proposed(
    outcomes: Sequence[Decided], decided: Sequence[Decided]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the beliefs, their lower bounds and the truth, of what would be proposed."""
    shifts = {name: shift_of(name, decided) for name in {o.relation for o in outcomes}}
    rows = np.array(
        [(shifts[name].belief(x), shifts[name].lower_bound(x), true) for name, x, true in outcomes]
    )
    beliefs, lower_bounds, is_true = rows[rows[:, 0] >= _DEFAULTS.least_belief].T
    return beliefs, lower_bounds, is_true


def _logit(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))
