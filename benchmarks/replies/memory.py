"""A baseline: an end-to-end memory network (Sukhbaatar et al. 2015), plain or first-order MAML.

It gets the same embeddings as Pliant, with which it does far better than with summed word vectors.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from pliant.models.embeddings import Vectors
from pliant.models.responses.histories import WINDOW, Histories
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop
from pliant.models.training.responses.losses import margin_loss
from pliant.models.training.responses.meta_learning import DomainData, draw_episode, to_torch

_WIDTH = 64
_HOPS = 3
_RATE = 0.002
_INNER_STEPS = 3
_INNER_RATE = 0.1
_TUNING_STEPS = 20
_TUNING_RATE = 0.15


def _untrained(width: int, seed: int) -> Tensors:
    generator = torch.Generator().manual_seed(seed)
    shapes = {
        "said": (width, _WIDTH),
        "replied": (width, _WIDTH),
        "candidate": (width, _WIDTH),
        "time": (2 * WINDOW, _WIDTH),
        "hop": (_WIDTH, _WIDTH),
    }
    return {name: 0.1 * torch.randn(shape, generator=generator) for name, shape in shapes.items()}


def _logits(weights: Tensors, replies: Tensor, turns: Histories) -> Tensor:
    said = 2 * turns.utterances @ weights["said"]
    replied = torch.cat([2 * replies @ weights["replied"], torch.zeros(1, _WIDTH)])[turns.previous]
    memories = torch.cat([said[turns.window], replied[turns.window]], 1) + weights["time"]
    is_padding = (turns.window == turns.window.roll(1, 1)) & (torch.arange(WINDOW) > 0)
    query = said + replied
    for _ in range(_HOPS):
        matches = (memories * query[:, None]).sum(-1).masked_fill(is_padding.repeat(1, 2), -1e9)
        query = query + (matches.softmax(-1)[..., None] * memories).sum(1) @ weights["hop"]
    scores: Tensor = query @ (2 * replies @ weights["candidate"]).T
    return scores


def train(domains: Sequence[DomainData], steps: int, seed: int, shots: Sequence[int]) -> Tensors:
    """Train by first-order MAML. With `shots=[0]` there is no inner loop, so training is plain."""
    initial = _untrained(domains[0].replies.shape[1], seed)
    weights = {name: tensor.requires_grad_() for name, tensor in initial.items()}
    loop = TrainingLoop("memory", weights, _RATE, steps, Checkpointer(), {})
    for step in loop:
        replies, turns, is_support, _ = draw_episode(domains, shots, [seed, step])
        support, query = (_select(turns, mask) for mask in (is_support, ~is_support))
        adapted = _descend(weights, replies, support, _INNER_STEPS, _INNER_RATE)
        gradients = torch.autograd.grad(_loss(adapted, replies, query), list(adapted.values()))
        for tensor, gradient in zip(weights.values(), gradients, strict=True):
            tensor.grad = gradient
        loop.step()
    return {name: tensor.detach() for name, tensor in weights.items()}


def tune_and_predict(weights: Tensors, domain: DomainData, turns: Histories) -> Vectors:
    """Fine-tune on the domain's dialogues, if any, and return (turns, replies) probabilities."""
    replies = torch.tensor(domain.replies)
    tuned = _descend(weights, replies, to_torch(domain.turns), _TUNING_STEPS, _TUNING_RATE)
    return _logits(tuned, replies, to_torch(turns)).softmax(-1).detach().numpy()


def _descend(
    weights: Tensors, replies: Tensor, turns: Histories, steps: int, rate: float
) -> Tensors:
    """Run gradient descent on a copy of the whole network, with the norm clipped at 1."""
    weights = {name: tensor.detach().clone().requires_grad_() for name, tensor in weights.items()}
    for _ in range(steps if len(turns.labels) else 0):
        gradients = torch.autograd.grad(_loss(weights, replies, turns), list(weights.values()))
        norm = float(torch.nn.utils.get_total_norm(gradients))
        for tensor, gradient in zip(weights.values(), gradients, strict=True):
            tensor.data.sub_(gradient, alpha=rate / max(1, norm))
    return weights


def _select(turns: Histories, is_kept: Tensor) -> Histories:
    arrays = Histories(*(tensor.numpy() for tensor in turns))
    return to_torch(arrays.select(arrays.dialogue[is_kept.numpy()]))


def _loss(weights: Tensors, replies: Tensor, turns: Histories) -> Tensor:
    logits, no_margin = _logits(weights, replies, turns), torch.zeros(())
    return margin_loss(logits, turns.labels, no_margin) / len(turns.labels)
