"""An end-to-end memory network (Sukhbaatar et al. 2015), trained plainly or by first-order MAML.

It reads the vectors that Pliant reads, which serves it far better than summed word vectors would.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from pliant.models.embeddings import Vectors
from pliant.models.responses.histories import WINDOW, Histories
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop
from pliant.models.training.responses.losses import margin_loss
from pliant.models.training.responses.meta_learning import Domain, draw_episode, on_torch

_WIDTH = 64
_HOPS = 3
_RATE = 0.002
_INNER_STEPS = 3
_INNER_RATE = 0.1
_TUNING_STEPS = 20
_TUNING_RATE = 0.15


def untrained(width: int, seed: int) -> Tensors:
    generator = torch.Generator().manual_seed(seed)
    shapes = {
        "said": (width, _WIDTH),
        "replied": (width, _WIDTH),
        "candidate": (width, _WIDTH),
        "time": (2 * WINDOW, _WIDTH),
        "hop": (_WIDTH, _WIDTH),
    }
    return {name: 0.1 * torch.randn(shape, generator=generator) for name, shape in shapes.items()}


def logits_of(weights: Tensors, replies: Tensor, turns: Histories) -> Tensor:
    said = 2 * turns.said @ weights["said"]
    replied = torch.cat([2 * replies @ weights["replied"], torch.zeros(1, _WIDTH)])[turns.previous]
    memories = torch.cat([said[turns.window], replied[turns.window]], 1) + weights["time"]
    is_filler = (turns.window == turns.window.roll(1, 1)) & (torch.arange(WINDOW) > 0)
    query = said + replied
    for _ in range(_HOPS):
        matches = (memories * query[:, None]).sum(-1).masked_fill(is_filler.repeat(1, 2), -1e9)
        query = query + (matches.softmax(-1)[..., None] * memories).sum(1) @ weights["hop"]
    scores: Tensor = query @ (2 * replies @ weights["candidate"]).T
    return scores


def train(domains: Sequence[Domain], steps: int, seed: int, shots: Sequence[int]) -> Tensors:
    """With no shots but 0, this is plain training."""
    start = untrained(domains[0].replies.shape[1], seed)
    weights = {name: each.requires_grad_() for name, each in start.items()}
    descent = TrainingLoop("memory", weights, _RATE, steps, Checkpointer(), {})
    for step in descent:
        replies, turns, is_support, _ = draw_episode(domains, shots, [seed, step])
        support, query = (_part(turns, each) for each in (is_support, ~is_support))
        adapted = _descend(weights, replies, support, _INNER_STEPS, _INNER_RATE)
        gradients = torch.autograd.grad(_loss(adapted, replies, query), list(adapted.values()))
        for each, gradient in zip(weights.values(), gradients, strict=True):
            each.grad = gradient
        descent.step()
    return {name: each.detach() for name, each in weights.items()}


def attention_after(weights: Tensors, domain: Domain, turns: Histories) -> Vectors:
    """Fine-tuned on the domain's dialogues, of which there may be none."""
    replies = torch.tensor(domain.replies)
    tuned = _descend(weights, replies, on_torch(domain.turns), _TUNING_STEPS, _TUNING_RATE)
    return logits_of(tuned, replies, on_torch(turns)).softmax(-1).detach().numpy()


def _descend(
    weights: Tensors, replies: Tensor, turns: Histories, steps: int, rate: float
) -> Tensors:
    """Gradient descent on the whole network, clipped at 1."""
    weights = {name: each.detach().clone().requires_grad_() for name, each in weights.items()}
    for _ in range(steps if len(turns.right) else 0):
        gradients = torch.autograd.grad(_loss(weights, replies, turns), list(weights.values()))
        norm = float(torch.nn.utils.get_total_norm(gradients))
        for each, gradient in zip(weights.values(), gradients, strict=True):
            each.data.sub_(gradient, alpha=rate / max(1, norm))
    return weights


def _part(turns: Histories, is_kept: Tensor) -> Histories:
    arrays = Histories(*(each.numpy() for each in turns))
    return on_torch(arrays.of(arrays.dialogue[is_kept.numpy()]))


def _loss(weights: Tensors, replies: Tensor, turns: Histories) -> Tensor:
    no_margin = torch.zeros(())
    return margin_loss(logits_of(weights, replies, turns), turns.right, no_margin) / len(
        turns.right
    )
