"""First-order MAML: learn a head from which a few steps fit any one task."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.func import grad, grad_and_value, vmap

from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop
from pliant.models.training.policy.losses import Decisions, loss

STAGE = "head"
VALIDATE_EVERY = 100
INNER_RATES = torch.linspace(0.01, 0.01 / 3, 4).tolist()
GRADIENT_SHARES = (0.1, 0.5)
"""Of the policy gradient in the loss, at the first step and the last."""
TASKS_A_BATCH = 8

_OUTER_RATE = 0.001
_RIDGE = 1e-5
_PATIENCE = 4  # validations
_INNER_PATIENCE = 2
_OF_ONE_TYPE = 2  # tasks in a batch: under 30%
_SYNTHETIC = 3  # tasks in a batch: under 40%
_DRAWN = (48, 16, 96)  # decisions to step on, to check the steps, and to score the result
_LOSS_MEMORY = 0.9
_WEIGHT_MEMORY = 0.98
_DROPOUT = {"measures": 0.02, "context": 0.3, "subgraphs": 0.2}


class MetaTask(NamedTuple):
    type: str
    is_synthetic: bool
    support: Decisions
    query: Decisions


class Learned(NamedTuple):
    weights: Tensors
    losses: list[float]
    validation: list[float]
    """Before the first step, and after every VALIDATE_EVERY."""


def adapt(weights: Tensors, support: Decisions, check: Decisions, gradient_share: float) -> Tensors:
    """The inner loop. It stops once the loss on `check` has not fallen for two steps."""
    lowest, stale = loss(weights, check, gradient_share), torch.zeros(())
    for rate in INNER_RATES:
        gradients = grad(loss)(weights, support, gradient_share)
        step = rate * (stale < _INNER_PATIENCE)
        weights = {name: each - step * gradients[name] for name, each in weights.items()}
        now = loss(weights, check, gradient_share)
        lowest, stale = lowest.minimum(now), (stale + 1) * (now >= lowest)
    return weights


def adapt_to(weights: Tensors, support: Decisions) -> Tensors:
    """As the stream does it: the latest quarter checks the steps."""
    places = torch.arange(len(support.worth))
    stepped, check = places.tensor_split([len(places) * 3 // 4])
    return adapt(weights, support.select(stepped), support.select(check), GRADIENT_SHARES[1])


def warm_start(weights: Tensors, tasks: Sequence[MetaTask]) -> Tensors:
    """Fit the linear path alone, to convergence.

    The outer loop's small steps would never grow its weights enough, and the hidden layer would
    stand in for it with features that only happen to fit.
    """
    parts = [part for task in tasks if not task.is_synthetic for part in task[2:]]
    return fit_linear(weights, Decisions(*map(torch.cat, zip(*parts, strict=True))))


def fit_linear(weights: Tensors, decisions: Decisions) -> Tensors:
    linear = {name: weights[name].clone().requires_grad_() for name in ("skip", "output_bias")}
    optimiser = torch.optim.LBFGS(linear.values(), max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> float:
        for each in linear.values():
            each.grad = None
        value = loss(weights | linear, decisions, 0.0) + _RIDGE * linear["skip"].square().sum()
        torch.autograd.backward(value)
        return float(value.detach())

    optimiser.step(objective)  # type: ignore[no-untyped-call]
    return weights | {name: each.detach() for name, each in linear.items()}


def meta_train_head(
    start: Tensors,
    tasks: Sequence[MetaTask],
    held_out: Sequence[MetaTask],
    steps: int,
    checkpointer: Checkpointer,
) -> Learned:
    """Returns the moving average of the weights, as it was when it did best on `held_out`."""
    weights, average, best = ({k: v.clone() for k, v in start.items()} for _ in range(3))
    scales, losses = torch.zeros(len(tasks)), torch.zeros(steps)
    validation = torch.full((steps // VALIDATE_EVERY + 2,), torch.inf)
    validation[0] = _validate(start, held_out)
    memory = {"scales": scales, "losses": losses, "validation": validation}
    memory |= {f"{name}.average": each for name, each in average.items()}
    memory |= {f"{name}.best": each for name, each in best.items()}
    descent = TrainingLoop(STAGE, weights, _OUTER_RATE, steps, checkpointer, memory)
    for step in descent:
        share = GRADIENT_SHARES[0] + (GRADIENT_SHARES[1] - GRADIENT_SHARES[0]) * step / steps
        chosen = draw_batch(tasks, random.Random(step))
        drawn = _draw([tasks[n] for n in chosen], torch.Generator().manual_seed(step))
        gradients, values = vmap(partial(_first_order, weights, share))(*drawn)
        # Divided by its running mean, a hard task does not drown the others.
        scales[chosen] = values.lerp(scales[chosen], _LOSS_MEMORY * (scales[chosen] > 0))
        for name, each in weights.items():
            each.grad = torch.tensordot(1 / (scales[chosen] + 1e-3), gradients[name], 1)
            each.grad /= len(chosen)
        descent.step()
        losses[step] = values.mean()
        for name, each in average.items():
            each.lerp_(weights[name], 1 - _WEIGHT_MEMORY)
        if (step + 1) % VALIDATE_EVERY == 0 or step + 1 == steps:
            number = step // VALIDATE_EVERY + 1
            validation[number] = _validate(average, held_out)
            if validation.argmin() == number:
                for name, each in best.items():
                    each.copy_(average[name])
            elif number - validation.argmin() >= _PATIENCE:
                descent.stop()
    return Learned(best, losses[losses > 0].tolist(), validation[validation.isfinite()].tolist())


def draw_batch(tasks: Sequence[MetaTask], chance: random.Random) -> list[int]:
    """No type gets more than its share, unless there are too few tasks of the others."""
    types: Counter[str] = Counter()
    chosen: list[int] = []
    spare, synthetic = [], 0
    for place in chance.sample(range(len(tasks)), len(tasks)):
        task = tasks[place]
        if types[task.type] < _OF_ONE_TYPE and synthetic + task.is_synthetic <= _SYNTHETIC:
            chosen.append(place)
            types[task.type] += 1
            synthetic += task.is_synthetic
        elif not task.is_synthetic:
            spare.append(place)
    return [*chosen, *spare][:TASKS_A_BATCH]


def _first_order(
    weights: Tensors, share: float, support: Decisions, check: Decisions, query: Decisions
) -> tuple[Tensors, Tensor]:
    """The gradient at the adapted weights stands in for the one through the inner loop."""
    gradients, value = grad_and_value(loss)(adapt(weights, support, check, share), query, share)
    return gradients, value


def _validate(weights: Tensors, tasks: Sequence[MetaTask]) -> Tensor:
    losses = [loss(adapt_to(weights, t.support), t.query, GRADIENT_SHARES[1]) for t in tasks]
    return torch.stack(losses).mean()


def _draw(tasks: Sequence[MetaTask], generator: torch.Generator) -> list[Decisions]:
    """Support, check and query, each with a first axis for the tasks."""
    parts: list[list[Decisions]] = [[], [], []]
    for task in tasks:
        size = len(task.support.worth)
        cut = size * 3 // 4
        spans = ((0, cut), (cut, size), (0, len(task.query.worth)))
        sources = (task.support, task.support, task.query)
        for part, source, span, count in zip(parts, sources, spans, _DRAWN, strict=True):
            part.append(source.select(torch.randint(*span, (count,), generator=generator)))
    return [
        _drop_features(Decisions(*map(torch.stack, zip(*part, strict=True))), generator)
        for part in parts
    ]


def _drop_features(batch: Decisions, generator: torch.Generator) -> Decisions:
    thinned = {}
    for name, share in _DROPOUT.items():
        features = getattr(batch, name)
        is_kept = torch.rand(features.shape, generator=generator) >= share
        thinned[name] = features * is_kept / (1 - share)
    thinned["subgraphs"][..., 0] = batch.subgraphs[..., 0]  # the valid bit
    return batch._replace(**thinned)
