"""Training every method on some domains, and trying it on others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.replies import memory
from benchmarks.replies.corpora import Service
from benchmarks.replies.curves import (
    Curve,
    Flags,
    as_served,
    confidence_curves,
    curve,
    random_curve,
)
from pliant.models.embeddings import Vectors
from pliant.models.responses.histories import UNLABELLED, Histories
from pliant.models.responses.network import untrained_weights
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.responses.few_shot import adapt, with_rows
from pliant.models.training.responses.meta_learning import META, Domain, Regime, meta_train

PLIANT = "Pliant"

_PLAIN = Regime((0,), META.rate)
_PLAIN_TUNING_STEPS = 20
_MEMORY_STEPS = 1.5  # times Pliant's


class Trial(NamedTuple):
    corpus: str
    seed: int
    sources: Sequence[Domain]
    targets: Sequence[Service]
    shots: Sequence[int]
    steps: int
    share: float
    """That the staff can take."""


class Result(NamedTuple):
    corpus: str
    domain: str
    shots: int
    curves: dict[tuple[str, str], Curve]
    """By method, and by its measure of confidence if it has a threshold."""
    served: tuple[float, float]


def run(trial: Trial) -> list[Result]:
    return list(_results(trial))


def _results(trial: Trial) -> Iterator[Result]:
    sources, seed, steps = trial.sources, trial.seed, trial.steps
    start = untrained_weights(sources[0].replies.shape[1], seed)
    own, plain = (
        meta_train(start, sources, steps, Checkpointer(), seed, n) for n in (META, _PLAIN)
    )
    memories = {
        name: memory.train(sources, int(_MEMORY_STEPS * steps), seed, shots)
        for name, shots in (("Memory network", [0]), ("Memory network, MAML", [1, 5, 10]))
    }
    for name, known, tested in trial.targets:
        order = np.random.default_rng(seed).permutation(np.unique(known.turns.dialogue))
        for shots in trial.shots:
            support = known._replace(turns=known.turns.of(order[:shots]))
            verdicts = adapt(own, support, seed).judge(tested)
            tuned = meta_train(plain, [support], _PLAIN_TUNING_STEPS, Checkpointer(), seed, _PLAIN)
            unlearned = with_rows(tuned, support).judge(tested)
            is_right, doubts = _marked(tested, *verdicts)
            curves = {
                (PLIANT, ""): curve(is_right, doubts),
                ("With a random switch", ""): random_curve(is_right),
                ("Without meta-training", ""): curve(*_marked(tested, *unlearned)),
            }
            thresholded = {
                "With a confidence threshold": verdicts.attention,
                "Without meta-training": unlearned.attention,
            }
            thresholded |= {
                n: memory.attention_after(w, support, tested) for n, w in memories.items()
            }
            for method, each in thresholded.items():
                found = confidence_curves(*_marked(tested, each, each))
                curves |= {(method, measure): found[measure] for measure in found}
            yield Result(
                trial.corpus, name, shots, curves, as_served(is_right, doubts, trial.share)
            )


def _marked(turns: Histories, attention: Vectors, beside: Vectors) -> tuple[Flags, Vectors]:
    """For the turns that have a label: whether each is right, and its part of `beside`."""
    is_scored = turns.right != UNLABELLED
    return (attention.argmax(-1) == turns.right)[is_scored], beside[is_scored]
