"""The FOMAML baseline: first-order MAML whose inner loop moves a hidden layer and all weights."""

import torch
from torch import Tensor
from torch.func import grad

from benchmarks.fewshot.baselines import balanced_loss, centroids
from benchmarks.fewshot.split import Adapted, Batch, Learner, Split
from pliant.models.training.relations.few_shot import REPLAY

_HIDDEN = 64
_INNER_STEPS = 5
_OUTER_STEPS = 60
_ARRIVING = 20

Network = dict[str, Tensor]


def fomaml(split: Split, setting: tuple[float, float]) -> Learner:
    """Meta-train the hidden layer. It is residual, so the network starts as plain prototypes."""
    rate, bias = setting
    history, generator = split.history, torch.Generator().manual_seed(0)
    width = history.features.shape[1]
    shared = {
        "down": torch.randn(width, _HIDDEN, generator=generator) / _HIDDEN**0.5,
        "up": torch.zeros(_HIDDEN, width),
    }

    def adapt(old: Batch, examples: Batch) -> Network:
        weights, cold_start = centroids(split, old.joined(examples))
        network = shared | {"weights": weights, "biases": bias * cold_start}
        replayed = torch.randperm(len(old.labels), generator=generator)[:REPLAY]
        seen = old.select(replayed).joined(examples)
        for _ in range(_INNER_STEPS if examples.questions else 0):
            gradients = grad(_loss)(network, seen)
            # The hidden layer serves every question, so its gradient is far the larger.
            rates = {name: rate if name == "weights" else rate / 1000 for name in network}
            network = {name: network[name] - rates[name] * gradients[name] for name in network}
        return network

    optimiser = torch.optim.Adam(shared.values(), lr=3e-4)
    for _ in range(_OUTER_STEPS):
        arriving = torch.randperm(split.known, generator=generator)[:_ARRIVING]
        is_new = torch.isin(history.labels, arriving)
        draw = torch.rand(len(is_new), generator=generator)
        is_query, is_support = draw < 0.2, draw > 1 - 0.8 * torch.rand((), generator=generator)
        old, support, query = (
            history.select(chosen.nonzero()[:, 0])
            for chosen in (~is_new & ~is_query, is_new & is_support, is_query)
        )
        gradients = grad(_loss)(adapt(old, support), query)
        for name, tensor in shared.items():
            tensor.grad = gradients[name]
        optimiser.step()
    shared = {name: tensor.detach() for name, tensor in shared.items()}

    def learn(examples: Batch) -> Adapted:
        network = adapt(history, examples)
        size = 2 * sum(tensor.numel() for tensor in network.values())
        return Adapted(lambda batch: _logits(network, batch), size)

    return learn


def _logits(network: Network, batch: Batch) -> Tensor:
    hidden = batch.features + (batch.features @ network["down"]).tanh() @ network["up"]
    return hidden @ network["weights"].T + network["biases"]


def _loss(network: Network, batch: Batch) -> Tensor:
    return balanced_loss(_logits(network, batch), batch)
