"""The simple baselines. All get Pliant's whitened features, so that only the learning differs.

Each takes a split and one hyperparameter setting, learns the history, and returns a `Learner`.
Weights have the shape (relations, width).
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize, one_hot

from benchmarks.fewshot.split import Adapted, Batch, Learner, Split
from pliant.models.training.relations.few_shot import REPLAY

SCALE = 16.0
LABEL, PARENT = (1.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)
"""Mixtures of `Prior.descriptions`."""

_PRIOR = (0.6, 0.6, 0.5, 0.0)


def centroids(split: Split, seen: Batch) -> tuple[Tensor, Tensor]:
    """Return each relation's prototype, and a factor on its bias that fades as examples come."""
    targets = one_hot(seen.labels, len(split.names)).float()
    weights = normalize(torch.tensor(_PRIOR) @ split.descriptions + targets.T @ seen.features)
    return SCALE * weights, 3 / (3 + targets.sum(dim=0))


def balanced_loss(logits: Tensor, seen: Batch) -> Tensor:
    class_weights = 1 / (seen.labels.bincount()[seen.labels] + 2)
    return class_weights @ cross_entropy(logits + seen.offsets, seen.labels, reduction="none")


def linear(weights: Tensor, biases: Tensor, classifiers_sent: int = 1) -> Adapted:
    weights = weights.detach()
    size = 2 * classifiers_sent * weights.shape[1]
    return Adapted(lambda batch: batch.features @ weights.T + biases, size)


def zero_shot(mix: tuple[float, ...], split: Split, bias: float) -> Learner:
    """Use prototypes for the old relations, and only a description for each new one."""
    weights, cold_start = centroids(split, split.history)
    new = slice(split.known, None)
    weights[new] = SCALE * normalize(torch.tensor(mix) @ split.descriptions[new])
    return lambda _: linear(weights, bias * cold_start)


def prototypes(split: Split, bias: float) -> Learner:
    def learn(examples: Batch) -> Adapted:
        weights, cold_start = centroids(split, split.history.joined(examples))
        return linear(weights, bias * cold_start)

    return learn


def prototypes_and_steps(split: Split, setting: tuple[float, float]) -> Learner:
    """Refine only the new prototypes, by 40 steps that replay the most similar old questions."""
    rate, bias = setting
    history, known = split.history, split.known
    start, cold_start = centroids(split, history)
    old = _descend(start[:known], history, lambda w: _scores(history, w, bias * cold_start), rate)

    def learn(examples: Batch) -> Adapted:
        start, cold_start = centroids(split, history.joined(examples))
        new, biases = start[known:], bias * cold_start
        if examples.questions:
            nearest = torch.unique((history.features @ new.T).topk(REPLAY, dim=0).indices)
            seen = history.select(nearest).joined(examples)
            fixed = seen.features @ old.T
            new = _descend(
                new, seen, lambda w: torch.cat([fixed, seen.features @ w.T], 1) + biases, rate
            )
        return linear(torch.cat([old, new]), biases)

    return learn


def fine_tuning(split: Split, rate: float) -> Learner:
    """Add zero weights for the new relations to a trained classifier, and fine-tune all of it."""
    history, zeros = split.history, torch.zeros(len(split.names))
    trained = _converge(centroids(split, history)[0], zeros, history, 0.03)
    trained[split.known :] = 0

    def learn(examples: Batch) -> Adapted:
        weights = trained
        if count := len(examples.questions):
            order = torch.randperm(len(history.labels), generator=torch.Generator().manual_seed(0))
            seen = history.select(order[: max(count, REPLAY)]).joined(examples)
            weights = _descend(trained, seen, lambda w: seen.features @ w.T, rate)
        return linear(weights, zeros, len(weights))

    return learn


def retraining(split: Split, setting: tuple[float, float]) -> Learner:
    """Fit logistic regression to all examples, with an L2 penalty towards the prototypes."""
    decay, bias = setting

    def learn(examples: Batch) -> Adapted:
        seen = split.history.joined(examples)
        start, cold_start = centroids(split, seen)
        biases = bias * cold_start
        return linear(_converge(start, biases, seen, decay), biases, len(start))

    return learn


def _scores(batch: Batch, known_weights: Tensor, biases: Tensor) -> Tensor:
    not_yet_known = torch.full((len(batch.labels), len(biases) - len(known_weights)), -1e4)
    return torch.cat([batch.features @ known_weights.T, not_yet_known], dim=1) + biases


def _descend(start: Tensor, seen: Batch, logits: Callable[[Tensor], Tensor], rate: float) -> Tensor:
    weights = start
    for _ in range(40):
        gradient = torch.func.grad(lambda w: balanced_loss(logits(w), seen))(weights)
        weights = weights - rate * gradient
    return weights


def _converge(start: Tensor, biases: Tensor, seen: Batch, decay: float) -> Tensor:
    change, fixed = torch.zeros_like(start, requires_grad=True), seen.features @ start.T + biases
    optimiser = torch.optim.LBFGS([change], max_iter=30, line_search_fn="strong_wolfe")

    def objective() -> float:
        change.grad = None
        loss = balanced_loss(fixed + seen.features @ change.T, seen)
        loss = loss + decay * change.square().sum() / 2
        torch.autograd.backward(loss)
        return float(loss.detach())

    optimiser.step(objective)  # type: ignore[no-untyped-call]
    return start + change.detach()


label_only, parent_only = partial(zero_shot, LABEL), partial(zero_shot, PARENT)
