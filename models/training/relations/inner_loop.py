"""The inner loop of meta-learning, which fits classifiers to a few examples.

A classifier starts as a prototype of its prior and its examples. It then takes a few gradient
steps whose sizes are learned for each step and each dimension, as in Meta-SGD.

In shapes, R is the number of classifiers being fitted, Q of questions, and W of features.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Prior, cold_start_terms


class MetaParameters(NamedTuple):
    """The fields of a `BaseModel` that meta-training learns."""

    hint_weights: Tensor
    log_scale: Tensor
    bias: Tensor
    unknown: Tensor
    log_steps: Tensor
    log_rates: Tensor

    @classmethod
    def of(cls, base: BaseModel) -> Self:
        return cls(*(torch.tensor(getattr(base, name)) for name in cls._fields))


class Priors(NamedTuple):
    """The `Prior` of each classifier, stacked."""

    descriptions: Tensor  # (R, 4, W)
    example_sums: Tensor  # (R, W) of the declared examples
    example_counts: Tensor  # (R,)

    @classmethod
    def stack(cls, priors: Sequence[Prior]) -> Self:
        return cls(
            torch.from_numpy(np.stack([prior.descriptions for prior in priors])),
            torch.from_numpy(np.stack([prior.examples.sum(axis=0) for prior in priors])),
            torch.tensor([float(len(prior.examples)) for prior in priors]),
        )


class Support(NamedTuple):
    """The support set: the classifiers' own examples, and replayed questions of other relations."""

    features: Tensor  # (Q, W)
    targets: Tensor  # (Q, R) one-hot, or all zero for a replayed question
    offsets: Tensor  # (Q, R) from `dataset.offsets`
    frozen: Tensor  # (Q,) log-sum-exp of the logits of the classifiers that are not being fitted
    weights: Tensor  # (Q,) from `dataset.balance`

    def select(self, chosen: Tensor) -> "Support":
        return Support(*(tensor[chosen] for tensor in self))


class ClassifierBatch(NamedTuple):
    weights: Tensor  # (R, W)
    biases: Tensor  # (R,)

    def logits(self, features: Tensor) -> Tensor:
        return features @ self.weights.T + self.biases


def initialize(meta: MetaParameters, priors: Priors, support: Support) -> ClassifierBatch:
    """Return prototypes: each is the normalised sum of its descriptions and its examples."""
    counts = priors.example_counts + support.targets.sum(dim=0)
    terms = torch.from_numpy(cold_start_terms(counts.numpy()))
    example_sums = priors.example_sums + support.targets.T @ support.features
    directions = normalize(meta.hint_weights @ priors.descriptions + example_sums, dim=1)
    return ClassifierBatch(directions * (terms @ meta.log_scale).exp()[:, None], terms @ meta.bias)


def adapt(meta: MetaParameters, priors: Priors, support: Support) -> ClassifierBatch:
    """Initialise the classifiers, and take gradient steps on their joint softmax cross-entropy.

    The gradient is written out, so that meta-training differentiates through it cheaply. A
    classifier with no examples takes no step.
    """
    classifiers = initialize(meta, priors, support)
    has_examples = support.targets.any(dim=0)
    others = torch.logaddexp(support.frozen, meta.unknown)[:, None]
    loss_weights, rates = support.weights[:, None] * has_examples, meta.log_rates.exp()
    for weight_step, bias_step in meta.log_steps.exp():
        logits = torch.cat([classifiers.logits(support.features) + support.offsets, others], dim=1)
        errors = (logits.softmax(dim=1)[:, :-1] - support.targets) * loss_weights
        classifiers = ClassifierBatch(
            classifiers.weights - weight_step * rates * (errors.T @ support.features),
            classifiers.biases - bias_step * errors.sum(dim=0),
        )
    return classifiers
