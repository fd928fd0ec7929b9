"""Proximal policy optimisation, the same for both sides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from pliant.models.embeddings import Vectors
from pliant.models.training.optimizer import Tensors

CLIP = 0.2
TRACE = 0.9  # GAE's lambda

_EPOCHS = 4
_MINIBATCHES = 4
_ENTROPY = 0.01
_VALUE_WEIGHT = 0.5
_MAX_GRADIENT = 0.5
_IMITATION_SHAPE = (300, 256)  # steps, and decisions in each
_IMITATION_RATE = 0.01
_CRITIC_WIDTH = 64
_MASKED = -1e4


@dataclass
class Step:
    """One decision of one side."""

    seen: Vectors
    allowed: Sequence[bool]
    habit: int
    """What the teacher would do: the live head, or the user of the logs."""
    choice: int = 0
    reward: float = 0.0
    discount: float = 1.0
    """The weight of all that follows."""


class Batch(NamedTuple):
    seen: Tensor  # (steps, features)
    allowed: Tensor  # (steps, actions)

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Batch":
        seen = torch.from_numpy(np.stack([step.seen for step in steps]))
        return cls(seen, torch.tensor([step.allowed for step in steps]))


@dataclass(frozen=True, eq=False)
class Player:
    """An actor and its value head. Learning gives a new player, so an old one stays frozen."""

    weights: Tensors
    actor: Callable[[Tensors, Tensor], Tensor]
    rate: float

    def log_chances(self, batch: Batch) -> Tensor:
        logits = self.actor(self.weights, batch.seen)
        return logits.masked_fill(~batch.allowed, _MASKED).log_softmax(dim=-1)

    def values(self, seen: Tensor) -> Tensor:
        return perceptron("value", self.weights, seen)[:, 0]


def perceptron(name: str, weights: Tensors, seen: Tensor) -> Tensor:
    hidden = torch.tanh(seen @ weights[f"{name}.hidden"] + weights[f"{name}.hidden_bias"])
    return hidden @ weights[f"{name}.output"] + weights[f"{name}.output_bias"]


def blank_perceptron(name: str, inputs: int, outputs: int) -> Tensors:
    """Its outputs are all zero."""
    hidden = torch.randn(inputs, _CRITIC_WIDTH, generator=torch.Generator().manual_seed(0))
    return {
        f"{name}.hidden": hidden / inputs**0.5,
        f"{name}.hidden_bias": torch.zeros(_CRITIC_WIDTH),
        f"{name}.output": torch.zeros(_CRITIC_WIDTH, outputs),
        f"{name}.output_bias": torch.zeros(outputs),
    }


def advantages(episode: Sequence[Step], values: Sequence[float], trace: float) -> list[float]:
    """Generalised advantage estimation. Nothing follows the last step."""
    found, ahead, next_value = [], 0.0, 0.0
    for step, value in zip(reversed(episode), reversed(values), strict=True):
        surprise = step.reward + step.discount * next_value - value
        ahead, next_value = surprise + step.discount * trace * ahead, value
        found.append(ahead)
    return found[::-1]


def clipped_loss(log_chance: Tensor, old_log_chance: Tensor, advantage: Tensor) -> Tensor:
    ratio = (log_chance - old_log_chance).exp()
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()


def improve(player: Player, episodes: Sequence[Sequence[Step]], dice: torch.Generator) -> Player:
    """One update, from episodes that this very player drew."""
    steps = [step for episode in episodes for step in episode]
    batch, chosen = Batch.of(steps), torch.tensor([[step.choice] for step in steps])
    old, values = player.log_chances(batch).gather(1, chosen)[:, 0], player.values(batch.seen)
    advantage = _advantages_of_all(episodes, values, TRACE)
    targets = values + advantage
    advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-6)

    def loss(learner: Player, some: Tensor) -> Tensor:
        part = Batch(batch.seen[some], batch.allowed[some])
        logs = learner.log_chances(part)
        entropy = -(logs.exp() * logs).sum(dim=-1).mean()
        return (
            clipped_loss(logs.gather(1, chosen[some])[:, 0], old[some], advantage[some])
            + _VALUE_WEIGHT * mse_loss(learner.values(part.seen), targets[some])
            - _ENTROPY * entropy
        )

    orders = (torch.randperm(len(steps), generator=dice) for _ in range(_EPOCHS))
    batches = [some for order in orders for some in order.chunk(_MINIBATCHES)]
    return _descend(player, loss, batches, player.rate)


def imitate(
    player: Player, episodes: Sequence[Sequence[Step]], doubt: float, dice: torch.Generator
) -> Player:
    """Learn the habits and the returns. `doubt` is the chance left for trying other things."""
    steps = [step for episode in episodes for step in episode]
    batch = Batch.of(steps)
    returns = _advantages_of_all(episodes, torch.zeros(len(steps)), 1.0)
    wanted = doubt * batch.allowed / batch.allowed.sum(dim=-1, keepdim=True)
    wanted[range(len(steps)), [step.habit for step in steps]] += 1 - doubt

    def loss(learner: Player, some: Tensor) -> Tensor:
        part = Batch(batch.seen[some], batch.allowed[some])
        surprise = -(wanted[some] * learner.log_chances(part)).sum(dim=-1).mean()
        return surprise + _VALUE_WEIGHT * mse_loss(learner.values(part.seen), returns[some])

    drawn = torch.randint(len(steps), _IMITATION_SHAPE, generator=dice)
    return _descend(player, loss, list(drawn), _IMITATION_RATE)


def _advantages_of_all(episodes: Sequence[Sequence[Step]], values: Tensor, trace: float) -> Tensor:
    parts = zip(episodes, values.split([len(each) for each in episodes]), strict=True)  # type: ignore[no-untyped-call]
    return torch.tensor([n for each, own in parts for n in advantages(each, own.tolist(), trace)])


def _descend(
    player: Player, loss: Callable[[Player, Tensor], Tensor], batches: Sequence[Tensor], rate: float
) -> Player:
    weights = {name: each.clone().requires_grad_() for name, each in player.weights.items()}
    learner, optimiser = replace(player, weights=weights), torch.optim.Adam(weights.values(), rate)
    for some in batches:
        optimiser.zero_grad()
        torch.autograd.backward(loss(learner, some))
        torch.nn.utils.clip_grad_norm_(weights.values(), _MAX_GRADIENT)
        optimiser.step()
    return replace(player, weights={name: each.detach() for name, each in weights.items()})
