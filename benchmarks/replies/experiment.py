"""Training Pliant and each baseline on some domains, and testing them on others."""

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
from pliant.models.training.responses.few_shot import adapt, adapt_classifier
from pliant.models.training.responses.meta_learning import (
    META_TRAINING,
    DomainData,
    TrainingConfig,
    meta_train,
)

PLIANT = "Pliant"

_PLAIN = TrainingConfig((0,), META_TRAINING.learning_rate)
_PLAIN_TUNING_STEPS = 20
_MEMORY_STEPS = 1.5  # as a multiple of Pliant's


class Experiment(NamedTuple):
    corpus: str
    seed: int
    sources: Sequence[DomainData]
    targets: Sequence[Service]
    shots: Sequence[int]
    steps: int
    share: float
    """The share of turns that staff can take."""


class Result(NamedTuple):
    corpus: str
    domain: str
    shots: int
    curves: dict[tuple[str, str], Curve]
    """By method, and by its measure of confidence if it has a threshold."""
    served: tuple[float, float]


def run(experiment: Experiment) -> list[Result]:
    return list(_results(experiment))


def _results(experiment: Experiment) -> Iterator[Result]:
    sources, seed, steps = experiment.sources, experiment.seed, experiment.steps
    initial = untrained_weights(sources[0].replies.shape[1], seed)
    meta_trained = meta_train(initial, sources, steps, Checkpointer(), seed, META_TRAINING)
    plain = meta_train(initial, sources, steps, Checkpointer(), seed, _PLAIN)
    memories = {
        name: memory.train(sources, int(_MEMORY_STEPS * steps), seed, shots)
        for name, shots in (("Memory network", [0]), ("Memory network, MAML", [1, 5, 10]))
    }
    for name, train, test in experiment.targets:
        order = np.random.default_rng(seed).permutation(np.unique(train.turns.dialogue))
        for shots in experiment.shots:
            support = train._replace(turns=train.turns.select(order[:shots]))
            scores = adapt(meta_trained, support, seed).predict(test)
            tuned = meta_train(plain, [support], _PLAIN_TUNING_STEPS, Checkpointer(), seed, _PLAIN)
            plain_scores = adapt_classifier(tuned, support).predict(test)
            is_right, deferral = _grade(test, *scores)
            curves = {
                (PLIANT, ""): curve(is_right, deferral),
                ("With random hand-offs", ""): random_curve(is_right),
                ("Without meta-training", ""): curve(*_grade(test, *plain_scores)),
            }
            thresholded = {
                "With a confidence threshold": scores.probabilities,
                "Without meta-training": plain_scores.probabilities,
            }
            for method, weights in memories.items():
                thresholded[method] = memory.tune_and_predict(weights, support, test)
            for method, probabilities in thresholded.items():
                found = confidence_curves(*_grade(test, probabilities, probabilities))
                curves |= {(method, measure): found[measure] for measure in found}
            served = as_served(is_right, deferral, experiment.share)
            yield Result(experiment.corpus, name, shots, curves, served)


def _grade(turns: Histories, probabilities: Vectors, values: Vectors) -> tuple[Flags, Vectors]:
    """Return, for the labelled turns only, whether each is right and its row of `values`."""
    is_scored = turns.labels != UNLABELLED
    return (probabilities.argmax(-1) == turns.labels)[is_scored], values[is_scored]
