"""First-order MAML where the inner loop moves every weight: a hidden layer, and all the rows."""

import torch
from torch import Tensor
from torch.func import grad

from benchmarks.fewshot.baselines import balanced_loss, centroids
from benchmarks.fewshot.trial import Adapted, Batch, Learner, Trial
from pliant.models.training.relations.few_shot import REPLAY

_HIDDEN = 64
_INNER_STEPS = 5
_OUTER_STEPS = 60
_ARRIVING = 20

Network = dict[str, Tensor]


def fomaml(trial: Trial, setting: tuple[float, float]) -> Learner:
    """Rows start as prototypes, and the hidden layer is a residual one, so it starts no worse."""
    rate, bias = setting
    history, generator = trial.history, torch.Generator().manual_seed(0)
    width = history.features.shape[1]
    shared = {
        "down": torch.randn(width, _HIDDEN, generator=generator) / _HIDDEN**0.5,
        "up": torch.zeros(_HIDDEN, width),
    }

    def adapt(old: Batch, examples: Batch) -> Network:
        rows, youth = centroids(trial, old.joined(examples))
        network = shared | {"rows": rows, "biases": bias * youth}
        replayed = torch.randperm(len(old.labels), generator=generator)[:REPLAY]
        seen = old.select(replayed).joined(examples)
        for _ in range(_INNER_STEPS if examples.questions else 0):
            gradients = grad(_loss)(network, seen)
            # The hidden layer serves every question, so its gradient is far the larger.
            rates = {name: rate if name == "rows" else rate / 1000 for name in network}
            network = {name: each - rates[name] * gradients[name] for name, each in network.items()}
        return network

    optimiser = torch.optim.Adam(shared.values(), lr=3e-4)
    for _ in range(_OUTER_STEPS):
        arriving = torch.randperm(trial.known, generator=generator)[:_ARRIVING]
        is_new = torch.isin(history.labels, arriving)
        draw = torch.rand(len(is_new), generator=generator)
        is_query, is_shown = draw < 0.2, draw > 1 - 0.8 * torch.rand((), generator=generator)
        old, shown, query = (
            history.select(chosen.nonzero()[:, 0])
            for chosen in (~is_new & ~is_query, is_new & is_shown, is_query)
        )
        gradients = grad(_loss)(adapt(old, shown), query)
        for name, each in shared.items():
            each.grad = gradients[name]
        optimiser.step()
    shared = {name: each.detach() for name, each in shared.items()}

    def learn(examples: Batch) -> Adapted:
        network = adapt(history, examples)
        size = 2 * sum(each.numel() for each in network.values())
        return Adapted(lambda batch: _logits(network, batch), size)

    return learn


def _logits(network: Network, batch: Batch) -> Tensor:
    hidden = batch.features + (batch.features @ network["down"]).tanh() @ network["up"]
    return hidden @ network["rows"].T + network["biases"]


def _loss(network: Network, batch: Batch) -> Tensor:
    return balanced_loss(_logits(network, batch), batch)
