"""The inner loop: from a start and a few examples to fitted rows.

Shapes use R for the rows being fitted, Q for questions and W for the base's width.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Prior, youth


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
    hints: Tensor  # (R, 4, W)
    example_sums: Tensor  # (R, W) of the declared examples
    example_counts: Tensor  # (R,)

    @classmethod
    def stack(cls, priors: Sequence[Prior]) -> Self:
        return cls(
            torch.from_numpy(np.stack([prior.hints for prior in priors])),
            torch.from_numpy(np.stack([prior.examples.sum(axis=0) for prior in priors])),
            torch.tensor([float(len(prior.examples)) for prior in priors]),
        )


class Support(NamedTuple):
    """The rows' own examples, and the old questions that are replayed against them."""

    features: Tensor  # (Q, W)
    targets: Tensor  # (Q, R) one-hot, or all zero for a replayed question
    offsets: Tensor  # (Q, R) see corpus.offsets
    frozen: Tensor  # (Q,) log-sum-exp of the logits of all rows that stay as they are
    weights: Tensor  # (Q,) see corpus.balance

    def select(self, chosen: Tensor) -> "Support":
        return Support(*(tensor[chosen] for tensor in self))


class ClassifierBatch(NamedTuple):
    weights: Tensor  # (R, W)
    biases: Tensor  # (R,)

    def logits(self, features: Tensor) -> Tensor:
        return features @ self.weights.T + self.biases


def start(meta_parameters: MetaParameters, priors: Priors, support: Support) -> ClassifierBatch:
    """The normalised sum of each row's hints and examples."""
    counts = priors.example_counts + support.targets.sum(dim=0)
    age = torch.from_numpy(youth(counts.numpy()))
    evidence = priors.example_sums + support.targets.T @ support.features
    direction = normalize(meta_parameters.hint_weights @ priors.hints + evidence, dim=1)
    return ClassifierBatch(
        direction * (age @ meta_parameters.log_scale).exp()[:, None], age @ meta_parameters.bias
    )


def adapt(meta_parameters: MetaParameters, priors: Priors, support: Support) -> ClassifierBatch:
    """Start the rows, then take the recipe's steps down the cross-entropy, all rows together.

    The gradient is written out, so meta-training differentiates through it at no extra cost.
    """
    classifiers = start(meta_parameters, priors, support)
    has_examples = support.targets.any(dim=0)
    others = torch.logaddexp(support.frozen, meta_parameters.unknown)[:, None]
    shares, rates = support.weights[:, None] * has_examples, meta_parameters.log_rates.exp()
    for weight_step, bias_step in meta_parameters.log_steps.exp():
        logits = torch.cat([classifiers.logits(support.features) + support.offsets, others], dim=1)
        errors = (logits.softmax(dim=1)[:, :-1] - support.targets) * shares
        classifiers = ClassifierBatch(
            classifiers.weights - weight_step * rates * (errors.T @ support.features),
            classifiers.biases - bias_step * errors.sum(dim=0),
        )
    return classifiers
