"""The other methods. All get Pliant's whitened features, so that only the learning differs.

Each takes a trial and one of its settings, learns the history, and returns a `Learner`.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize, one_hot

from benchmarks.fewshot.trial import Adapted, Batch, Learner, Trial
from pliant.models.training.relations.few_shot import REPLAY

SCALE = 16.0
LABEL, PARENT = (1.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)

_PRIOR = (0.6, 0.6, 0.5, 0.0)


def centroids(trial: Trial, seen: Batch) -> tuple[Tensor, Tensor]:
    """Each relation's normalised sum of label, parent and examples, and how young that is."""
    targets = one_hot(seen.labels, len(trial.names)).float()
    rows = normalize(torch.tensor(_PRIOR) @ trial.hints + targets.T @ seen.features)
    return SCALE * rows, 3 / (3 + targets.sum(dim=0))


def balanced_loss(logits: Tensor, seen: Batch) -> Tensor:
    weights = 1 / (seen.labels.bincount()[seen.labels] + 2)
    return weights @ cross_entropy(logits + seen.offsets, seen.labels, reduction="none")


def linear(rows: Tensor, biases: Tensor, rows_sent: int = 1) -> Adapted:
    rows = rows.detach()
    return Adapted(lambda batch: batch.features @ rows.T + biases, 2 * rows_sent * rows.shape[1])


def hint_only(mix: tuple[float, ...], trial: Trial, bias: float) -> Learner:
    """The old relations are prototypes. A new one ignores its examples."""
    rows, youth = centroids(trial, trial.history)
    rows[trial.known :] = SCALE * normalize(torch.tensor(mix) @ trial.hints[trial.known :])
    return lambda _: linear(rows, bias * youth)


def prototypes(trial: Trial, bias: float) -> Learner:
    def learn(examples: Batch) -> Adapted:
        rows, youth = centroids(trial, trial.history.joined(examples))
        return linear(rows, bias * youth)

    return learn


def prototypes_and_steps(trial: Trial, setting: tuple[float, float]) -> Learner:
    """Only the new rows take the 40 steps, against the old questions likeliest to be stolen."""
    rate, bias = setting
    history, known = trial.history, trial.known
    start, youth = centroids(trial, history)
    old = _descend(start[:known], history, lambda rows: _scores(history, rows, bias * youth), rate)

    def learn(examples: Batch) -> Adapted:
        start, youth = centroids(trial, history.joined(examples))
        new, biases = start[known:], bias * youth
        if examples.questions:
            nearest = torch.unique((history.features @ new.T).topk(REPLAY, dim=0).indices)
            seen = history.select(nearest).joined(examples)
            fixed = seen.features @ old.T
            new = _descend(
                new, seen, lambda rows: torch.cat([fixed, seen.features @ rows.T], 1) + biases, rate
            )
        return linear(torch.cat([old, new]), biases)

    return learn


def fine_tuning(trial: Trial, rate: float) -> Learner:
    """A trained classifier gets a row of zeros for each new relation, and all rows take 40 steps
    on the new examples and as many old ones."""
    history, zeros = trial.history, torch.zeros(len(trial.names))
    trained = _converge(centroids(trial, history)[0], zeros, history, 0.03)
    trained[trial.known :] = 0

    def learn(examples: Batch) -> Adapted:
        rows = trained
        if count := len(examples.questions):
            order = torch.randperm(len(history.labels), generator=torch.Generator().manual_seed(0))
            seen = history.select(order[: max(count, REPLAY)]).joined(examples)
            rows = _descend(trained, seen, lambda rows: seen.features @ rows.T, rate)
        return linear(rows, zeros, len(rows))

    return learn


def retraining(trial: Trial, setting: tuple[float, float]) -> Learner:
    """Logistic regression on everything, to convergence, held near the prototypes."""
    decay, bias = setting

    def learn(examples: Batch) -> Adapted:
        seen = trial.history.joined(examples)
        start, youth = centroids(trial, seen)
        return linear(_converge(start, bias * youth, seen, decay), bias * youth, len(start))

    return learn


def _scores(batch: Batch, known_rows: Tensor, biases: Tensor) -> Tensor:
    unborn = torch.full((len(batch.labels), len(biases) - len(known_rows)), -1e4)
    return torch.cat([batch.features @ known_rows.T, unborn], dim=1) + biases


def _descend(start: Tensor, seen: Batch, logits: Callable[[Tensor], Tensor], rate: float) -> Tensor:
    rows = start
    for _ in range(40):
        rows = rows - rate * torch.func.grad(lambda each: balanced_loss(logits(each), seen))(rows)
    return rows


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


label_only, parent_only = partial(hint_only, LABEL), partial(hint_only, PARENT)
