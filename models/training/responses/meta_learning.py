"""The inner loop that fits a domain's rows, and the outer loop that learns everything else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pliant.models.embeddings import Vectors, Weights
from pliant.models.responses.histories import UNLABELLED, Histories
from pliant.models.responses.network import (
    Rows,
    encode_histories,
    encode_replies,
    reply_logits,
    switch_logits,
    unit,
)
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop, as_tensors
from pliant.models.training.responses.losses import MARGIN, margin_loss, switch_loss

STEPS = 800
_QUERIED = 16
_DROPOUT = 0.4
_LOST_REPLIES = 0.05
_GAPS = 0.3
_FULL_STEP_TURNS = 40


class Domain(NamedTuple):
    replies: Vectors  # (replies, width)
    turns: Histories


class Regime(NamedTuple):
    shots: tuple[int, ...]
    """How many dialogues the rows are fitted to. One of these is drawn at each step."""
    rate: float
    frozen: str | tuple[str, ...] = ()
    """The weights whose names begin so stay as they are."""


META = Regime((0, 1, 1, 2, 5, 5, 10, 10, 20), 0.003)


class Episode(NamedTuple):
    replies: Tensor
    turns: Histories
    is_support: Tensor
    generator: torch.Generator


def on_torch(turns: Histories) -> Histories:
    return Histories(*map(torch.from_numpy, turns))


def fit_rows(weights: Tensors, priors: Tensor, states: Tensor, right: Tensor) -> Rows:
    """Start each row from its text and its examples, and step down the large-margin loss.

    The gradient is written out, so that the outer loop can differentiate it cheaply.
    """
    labels = (right[:, None] == torch.arange(len(priors))).float()
    examples, counts = labels.sum(0), labels.sum(1, keepdim=True)
    scale, (of_prior, of_example) = weights["log_scale"].exp(), weights["log_mix"].exp()
    pooled = labels.T @ states / (1 + examples[:, None]).sqrt()
    biases = torch.stack([examples.log1p(), (examples == 0).float()], -1) @ weights["bias"]
    rows = Rows(unit(of_prior * priors + of_example * pooled), biases, examples)
    damping = 1 / (1 + examples.sum() / _FULL_STEP_TURNS)
    for step, bias_step in weights["log_steps"].exp() * damping:
        logits = reply_logits(weights, states, rows, torch) - scale * MARGIN * labels
        errors = logits.softmax(-1) * counts - labels
        directions = unit(rows.directions - step * scale * errors.T @ states)
        rows = Rows(directions, rows.biases - bias_step * errors.sum(0), examples)
    return rows


def meta_train(
    start: Weights,
    domains: Sequence[Domain],
    steps: int,
    checkpointer: Checkpointer,
    seed: int = 0,
    regime: Regime = META,
) -> Weights:
    """Each step fits rows to a few dialogues of a domain, and then judges them on others."""
    weights = as_tensors(start)
    moved = {
        name: weights[name].requires_grad_()
        for name in weights
        if not name.startswith(regime.frozen)
    }
    descent = TrainingLoop("replies", moved, regime.rate, steps, checkpointer, {})
    for step in descent:
        _episode_loss(weights, draw_episode(domains, regime.shots, [seed, step])).backward()  # type: ignore[no-untyped-call]
        descent.step()
    return {name: each.detach().numpy() for name, each in weights.items()}


def draw_episode(domains: Sequence[Domain], shots: Sequence[int], seed: Sequence[int]) -> Episode:
    """Some features are dropped, and some replies lost as if a person had given them."""
    chance = np.random.default_rng(seed)
    generator = torch.Generator().manual_seed(int(chance.integers(2**62)))
    replies, turns = domains[int(chance.integers(len(domains)))]
    dialogues = chance.permutation(np.unique(turns.dialogue[turns.right != UNLABELLED]))
    support = dialogues[: min(chance.choice(shots), len(dialogues) // 2)]
    turns = turns.of(dialogues[: len(support) + _QUERIED])

    def dropped(vectors: Vectors) -> Vectors:
        return vectors * (chance.random(vectors.shape, np.float32) > _DROPOUT) / (1 - _DROPOUT)

    if len(replies) > 1 and chance.random() < _GAPS:
        replies, turns = _without_reply(replies, turns, int(chance.integers(len(replies))))
    is_lost = chance.random(len(turns.previous)) < _LOST_REPLIES
    turns = turns._replace(
        said=dropped(turns.said), previous=np.where(is_lost, len(replies), turns.previous)
    )
    is_support = torch.tensor(np.isin(turns.dialogue, support))
    return Episode(torch.tensor(dropped(replies)), on_torch(turns), is_support, generator)


def _without_reply(replies: Vectors, turns: Histories, gone: int) -> Domain:
    """So that the switch meets turns for which the library has nothing."""

    def moved(places: np.typing.NDArray[np.int64]) -> np.typing.NDArray[np.int64]:
        return np.where(places == gone, len(replies) - 1, places - (places > gone))

    turns = turns._replace(previous=moved(turns.previous), right=moved(turns.right))
    return Domain(np.delete(replies, gone, 0), turns)


def _episode_loss(weights: Tensors, episode: Episode) -> Tensor:
    replies, turns, is_support, generator = episode
    states = encode_histories(weights, turns, replies, torch)
    priors = encode_replies(weights, replies, torch)
    rows = fit_rows(weights, priors, states[is_support], turns.right[is_support])
    is_query = ~is_support & (turns.right != UNLABELLED)
    states, right = states[is_query], turns.right[is_query]
    logits = reply_logits(weights, states, rows, torch)
    selecting = margin_loss(logits, right, weights["log_scale"].exp()) / len(right)
    # The switch must not teach the selector to err in ways that are easy to foresee.
    fixed = Rows(*(each.detach() for each in rows))
    doubts = switch_logits(weights, states.detach(), logits.detach(), fixed, torch)
    return selecting + switch_loss(doubts, logits.argmax(-1) != right, generator)
