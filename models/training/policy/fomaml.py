"""First-order MAML (Finn et al., 2017): learn a policy that a few steps adapt to any one task."""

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

VALIDATE_EVERY = 100

_STAGE = "head"
_INNER_RATES = torch.linspace(0.01, 0.01 / 3, 4).tolist()
_OUTER_RATE = 0.001
_FIRST_GRADIENT_WEIGHT, _LAST_GRADIENT_WEIGHT = 0.1, 0.5  # see `loss`
_RIDGE = 1e-5
_PATIENCE = 4  # validations
_INNER_PATIENCE = 2  # steps
_TASKS_PER_BATCH = 8
_MAX_OF_ONE_TYPE = 2  # tasks in a batch: under 30%
_MAX_SYNTHETIC = 3  # tasks in a batch: under 40%
_SAMPLE_SIZES = (48, 16, 96)  # decisions for the inner steps, their early stopping, and the query
_LOSS_DECAY = 0.9  # of each task's running mean loss
_AVERAGE_DECAY = 0.98  # of the moving average of the weights
_DROPOUT = {"measures": 0.02, "context": 0.3, "subgraphs": 0.2}


class MetaTask(NamedTuple):
    type: str
    is_synthetic: bool
    support: Decisions
    query: Decisions


class MetaTrained(NamedTuple):
    weights: Tensors
    losses: list[float]
    validation: list[float]
    """The held-out loss before the first step, and after every VALIDATE_EVERY steps."""


def adapt_to(weights: Tensors, support: Decisions) -> Tensors:
    """Run the inner loop on one task. The latest quarter of `support` is for early stopping."""
    indices = torch.arange(len(support.q_values))
    train, check = indices.tensor_split([len(indices) * 3 // 4])
    return _inner_loop(weights, support.select(train), support.select(check), _LAST_GRADIENT_WEIGHT)


def warm_start(weights: Tensors, tasks: Sequence[MetaTask]) -> Tensors:
    """Fit the linear skip connection to all the real tasks, before meta-training.

    The outer loop's small steps would never grow those weights enough, and the hidden layer would
    make up for them with spurious features.
    """
    parts = [part for task in tasks if not task.is_synthetic for part in (task.support, task.query)]
    return fit_linear(weights, Decisions.concatenate(parts))


def fit_linear(weights: Tensors, decisions: Decisions) -> Tensors:
    """Fit only the skip connection and the output bias, to convergence, with L-BFGS."""
    linear = {name: weights[name].clone().requires_grad_() for name in ("skip", "output_bias")}
    optimiser = torch.optim.LBFGS(linear.values(), max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> float:
        optimiser.zero_grad()
        value = loss(weights | linear, decisions, 0.0) + _RIDGE * linear["skip"].square().sum()
        torch.autograd.backward(value)
        return float(value.detach())

    optimiser.step(objective)  # type: ignore[no-untyped-call]
    return weights | {name: tensor.detach() for name, tensor in linear.items()}


def meta_train_head(
    start: Tensors,
    tasks: Sequence[MetaTask],
    held_out: Sequence[MetaTask],
    steps: int,
    checkpointer: Checkpointer,
) -> MetaTrained:
    """Run the outer loop. Return the weights' moving average from its best `held_out` loss."""
    weights, average, best = ({k: v.clone() for k, v in start.items()} for _ in range(3))
    scales, losses = torch.zeros(len(tasks)), torch.zeros(steps)
    validation = torch.full((steps // VALIDATE_EVERY + 2,), torch.inf)
    validation[0] = _validate(start, held_out)
    memory = {"scales": scales, "losses": losses, "validation": validation}
    memory |= {f"{name}.average": tensor for name, tensor in average.items()}
    memory |= {f"{name}.best": tensor for name, tensor in best.items()}
    loop = TrainingLoop(_STAGE, weights, _OUTER_RATE, steps, checkpointer, memory)
    for step in loop:
        rise = (_LAST_GRADIENT_WEIGHT - _FIRST_GRADIENT_WEIGHT) * step / steps
        chosen = draw_batch(tasks, random.Random(step))
        sample = _sample_decisions([tasks[n] for n in chosen], torch.Generator().manual_seed(step))
        outer_gradient = partial(_outer_gradient, weights, _FIRST_GRADIENT_WEIGHT + rise)
        gradients, task_losses = vmap(outer_gradient)(*sample)
        # Divide each task by its running mean loss, so that hard tasks do not dominate.
        scales[chosen] = task_losses.lerp(scales[chosen], _LOSS_DECAY * (scales[chosen] > 0))
        for name, tensor in weights.items():
            tensor.grad = torch.tensordot(1 / (scales[chosen] + 1e-3), gradients[name], 1)
            tensor.grad /= len(chosen)
        loop.step()
        losses[step] = task_losses.mean()
        for name, tensor in average.items():
            tensor.lerp_(weights[name], 1 - _AVERAGE_DECAY)
        if (step + 1) % VALIDATE_EVERY == 0 or step + 1 == steps:
            latest = step // VALIDATE_EVERY + 1
            validation[latest] = _validate(average, held_out)
            if validation.argmin() == latest:
                for name, tensor in best.items():
                    tensor.copy_(average[name])
            elif latest - validation.argmin() >= _PATIENCE:
                loop.stop()
    validated = validation[validation.isfinite()]
    return MetaTrained(best, losses[losses > 0].tolist(), validated.tolist())


def draw_batch(tasks: Sequence[MetaTask], rng: random.Random) -> list[int]:
    """Return the indices of a batch. A question type exceeds its cap only to fill the batch."""
    types: Counter[str] = Counter()
    chosen: list[int] = []
    spare, synthetic = [], 0
    for index in rng.sample(range(len(tasks)), len(tasks)):
        task = tasks[index]
        if types[task.type] < _MAX_OF_ONE_TYPE and synthetic + task.is_synthetic <= _MAX_SYNTHETIC:
            chosen.append(index)
            types[task.type] += 1
            synthetic += task.is_synthetic
        elif not task.is_synthetic:
            spare.append(index)
    return [*chosen, *spare][:_TASKS_PER_BATCH]


def _inner_loop(
    weights: Tensors, train: Decisions, check: Decisions, gradient_weight: float
) -> Tensors:
    """Take gradient steps on `train`, until the loss on `check` has not fallen for two steps."""
    lowest, stale = loss(weights, check, gradient_weight), torch.zeros(())
    for rate in _INNER_RATES:
        gradients = grad(loss)(weights, train, gradient_weight)
        step = rate * (stale < _INNER_PATIENCE)  # a mask, because `vmap` cannot branch
        weights = {name: tensor - step * gradients[name] for name, tensor in weights.items()}
        current = loss(weights, check, gradient_weight)
        lowest, stale = lowest.minimum(current), (stale + 1) * (current >= lowest)
    return weights


def _outer_gradient(
    weights: Tensors, gradient_weight: float, train: Decisions, check: Decisions, query: Decisions
) -> tuple[Tensors, Tensor]:
    """Return the query loss's gradient at the adapted weights (first-order), and that loss."""
    adapted = _inner_loop(weights, train, check, gradient_weight)
    gradients, value = grad_and_value(loss)(adapted, query, gradient_weight)
    return gradients, value


def _validate(weights: Tensors, tasks: Sequence[MetaTask]) -> Tensor:
    losses = [loss(adapt_to(weights, t.support), t.query, _LAST_GRADIENT_WEIGHT) for t in tasks]
    return torch.stack(losses).mean()


def _sample_decisions(tasks: Sequence[MetaTask], generator: torch.Generator) -> list[Decisions]:
    """Return the train, check and query batches, with shapes (tasks, decisions, ...)."""
    parts: list[list[Decisions]] = [[], [], []]
    for task in tasks:
        size = len(task.support.q_values)
        cut = size * 3 // 4
        spans = ((0, cut), (cut, size), (0, len(task.query.q_values)))
        sources = (task.support, task.support, task.query)
        for part, source, span, count in zip(parts, sources, spans, _SAMPLE_SIZES, strict=True):
            part.append(source.select(torch.randint(*span, (count,), generator=generator)))
    return [
        _dropout(Decisions(*map(torch.stack, zip(*part, strict=True))), generator) for part in parts
    ]


def _dropout(batch: Decisions, generator: torch.Generator) -> Decisions:
    dropped = {}
    for name, rate in _DROPOUT.items():
        features = getattr(batch, name)
        is_kept = torch.rand(features.shape, generator=generator) >= rate
        dropped[name] = features * is_kept / (1 - rate)
    dropped["subgraphs"][..., 0] = batch.subgraphs[..., 0]  # the valid bit marks padding
    return batch._replace(**dropped)
