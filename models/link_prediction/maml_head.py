"""The reranker's head, which joins all scores of a shortlisted fact into one logit.

It is a small network, held as a dict of tensors. MAML meta-trains its weights and its inner step
sizes, so that a few gradient steps adapt it to a new relation.
"""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.ranker import MASKED_LOGIT
from pliant.models.link_prediction.shortlists import HEAD_INPUTS, Shortlists
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop

INNER_STEPS = 3

_HIDDEN = 32
_ADAPTED = ("pooled", "skip", "output", "bias")  # the tensors that the inner loop changes
_LOG_RATE_SCALE = 8
_TASKS_PER_STEP = 4
_STEPS = 800
_VALIDATE_EVERY = 25
_PATIENCE = 8


class LabelledShortlists(NamedTuple):
    shortlists: Shortlists
    is_true: Tensor  # (queries, SHORTLISTED)


class HeadTask(NamedTuple):
    support: LabelledShortlists | None
    query: LabelledShortlists


def untrained_head(pooled_width: int) -> Tensors:
    """Return a head that outputs the ranker's logit."""
    return {
        "pooled": torch.zeros(pooled_width),
        "skip": 3 * torch.eye(HEAD_INPUTS)[0],
        "hidden": torch.randn(HEAD_INPUTS, _HIDDEN) / HEAD_INPUTS**0.5,
        "hidden_bias": torch.zeros(_HIDDEN),
        "output": torch.zeros(_HIDDEN),
        "bias": torch.zeros(()),
        "rates": inner_rates(0.03),
    }


def inner_rates(rate: float) -> Tensor:
    """Return step sizes as scaled-down logarithms, so Adam can move them by orders of magnitude."""
    return torch.full((len(_ADAPTED),), math.log(rate) / _LOG_RATE_SCALE)


def head_logits(weights: Tensors, shortlists: Shortlists) -> Tensor:
    targets, inputs, pooled = shortlists
    hidden = torch.tanh(inputs @ weights["hidden"] + weights["hidden_bias"]) @ weights["output"]
    from_text = (pooled - pooled.mean(1, keepdim=True)) @ weights["pooled"]
    logits = inputs @ weights["skip"] + hidden + from_text + weights["bias"]
    return logits.masked_fill(targets == NONE, MASKED_LOGIT)


def head_loss(weights: Tensors, batch: LabelledShortlists) -> Tensor:
    logits, labels = head_logits(weights, batch.shortlists), batch.is_true.float()
    is_present = batch.shortlists.targets != NONE
    losses = functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
    return (losses * is_present).sum() / is_present.sum().clamp(min=1)


def adapt(
    weights: Tensors, support: LabelledShortlists | None, steps: int = INNER_STEPS
) -> Tensors:
    """Run the inner loop. It is differentiable if the weights require gradients."""
    if support is None:
        return weights
    is_meta = weights["bias"].requires_grad
    for _ in range(steps):
        free = {name: weights[name] for name in _ADAPTED}
        if not is_meta:
            free = {name: tensor.detach().requires_grad_() for name, tensor in free.items()}
        loss = head_loss(weights | free, support)
        gradients = torch.autograd.grad(loss, [*free.values()], create_graph=is_meta)
        updates = zip(_ADAPTED, (_LOG_RATE_SCALE * weights["rates"]).exp(), gradients, strict=True)
        weights = weights | {n: weights[n] - rate * gradient for n, rate, gradient in updates}
    return weights


def meta_train(
    tasks: Sequence[HeadTask], checkpointer: Checkpointer, inner_steps: int = INNER_STEPS
) -> Tensors:
    """Run second-order MAML. Every fifth task is held out for early stopping."""
    rng, held_out = random.Random(0), tasks[::5]
    training = [task for n, task in enumerate(tasks) if n % 5] or tasks
    weights = untrained_head(tasks[0].query.shortlists.pooled.shape[-1])
    for tensor in weights.values():
        tensor.requires_grad_()

    def meta_loss(initial: Tensors, batch: Sequence[HeadTask]) -> Tensor:
        losses = [head_loss(adapt(initial, t.support, inner_steps), t.query) for t in batch]
        return torch.stack(losses).mean()

    best, best_loss, checks_since_best = weights, math.inf, 0
    loop = TrainingLoop("beliefs", weights, 0.002, _STEPS, checkpointer, {})
    for step in loop:
        if step % _VALIDATE_EVERY == 0:
            current = {name: tensor.detach().clone() for name, tensor in weights.items()}
            checks_since_best += 1
            if (loss := float(meta_loss(current, held_out))) < best_loss:
                best, best_loss, checks_since_best = current, loss, 0
            if checks_since_best == _PATIENCE:
                loop.stop()
        meta_loss(weights, rng.choices(training, k=_TASKS_PER_STEP)).backward()  # type: ignore[no-untyped-call]
        loop.step()
    return best
