"""The head that turns a shortlist into beliefs, and adapts to a relation from a few facts."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.ranker import NO_CHANCE
from pliant.models.link_prediction.shortlists import MEASURES, Shortlists
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop

INNER_STEPS = 3

_HIDDEN = 32
_ADAPTED = ("pooled", "skip", "output", "bias")
_RATE_SPEED = 8
_TASKS_A_STEP = 4
_STEPS = 800
_VALIDATE_EVERY = 25
_PATIENCE = 8


class Judged(NamedTuple):
    shortlists: Shortlists
    is_true: Tensor


class Task(NamedTuple):
    support: Judged | None
    query: Judged


def untrained_head(width: int) -> Tensors:
    """It agrees with the ranker."""
    return {
        "pooled": torch.zeros(width),
        "skip": 3 * torch.eye(MEASURES)[0],
        "hidden": torch.randn(MEASURES, _HIDDEN) / MEASURES**0.5,
        "hidden_bias": torch.zeros(_HIDDEN),
        "output": torch.zeros(_HIDDEN),
        "bias": torch.zeros(()),
        "rates": rates_of(0.03),
    }


def rates_of(rate: float) -> Tensor:
    """Logarithms, shrunk so that the outer loop can move them by orders of magnitude."""
    return torch.full((len(_ADAPTED),), math.log(rate) / _RATE_SPEED)


def logits_of(head: Tensors, shortlists: Shortlists) -> Tensor:
    ends, measures, pooled = shortlists
    hidden = torch.tanh(measures @ head["hidden"] + head["hidden_bias"]) @ head["output"]
    words = (pooled - pooled.mean(1, keepdim=True)) @ head["pooled"]
    logits = measures @ head["skip"] + hidden + words + head["bias"]
    return logits.masked_fill(ends == NONE, NO_CHANCE)


def loss_of(head: Tensors, judged: Judged) -> Tensor:
    logits, truth = logits_of(head, judged.shortlists), judged.is_true.float()
    is_there = judged.shortlists.ends != NONE
    surprise = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    return (surprise * is_there).sum() / is_there.sum().clamp(min=1)


def adapt(head: Tensors, support: Judged | None, steps: int = INNER_STEPS) -> Tensors:
    """If the head asks for gradients, they go through these steps."""
    is_learning = head["bias"].requires_grad
    for _ in range(steps if support else 0):
        own = {n: head[n] if is_learning else head[n].detach().requires_grad_() for n in _ADAPTED}
        assert support
        slopes = torch.autograd.grad(
            loss_of(head | own, support), [*own.values()], create_graph=is_learning
        )
        rates = (_RATE_SPEED * head["rates"]).exp()
        head = head | {n: head[n] - r * s for n, r, s in zip(_ADAPTED, rates, slopes, strict=True)}
    return head


def meta_train(
    tasks: Sequence[Task], checkpointer: Checkpointer, inner_steps: int = INNER_STEPS
) -> Tensors:
    """MAML, with one task a relation. A fifth of the tasks only tell when to stop."""
    chance, held_out = random.Random(0), tasks[::5]
    training = [task for n, task in enumerate(tasks) if n % 5] or tasks
    head = untrained_head(tasks[0].query.shortlists.pooled.shape[-1])
    for each in head.values():
        each.requires_grad_()

    def loss_on(start: Tensors, some: Sequence[Task]) -> Tensor:
        losses = [loss_of(adapt(start, each.support, inner_steps), each.query) for each in some]
        return torch.stack(losses).mean()

    best, least, since = head, math.inf, 0
    descent = TrainingLoop("beliefs", head, 0.002, _STEPS, checkpointer, {})
    for step in descent:
        if step % _VALIDATE_EVERY == 0:
            current = {name: each.detach().clone() for name, each in head.items()}
            loss = float(loss_on(current, held_out))
            best, least, since = (current, loss, 0) if loss < least else (best, least, since + 1)
            if since == _PATIENCE:
                descent.stop()
        loss_on(head, chance.choices(training, k=_TASKS_A_STEP)).backward()  # type: ignore[no-untyped-call]
        descent.step()
    return best
