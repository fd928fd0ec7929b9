"""Proximal policy optimisation (PPO; Schulman et al., 2017), for both the user and the bot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from pliant.models.embeddings import Vectors
from pliant.models.training.optimizer import Tensors

_CLIP = 0.2
_GAE_LAMBDA = 0.9
_EPOCHS = 4
_MINIBATCHES = 4
_ENTROPY_WEIGHT = 0.01
_VALUE_WEIGHT = 0.5
_MAX_GRADIENT_NORM = 0.5
_IMITATION_SHAPE = (300, 256)  # minibatches, and steps in each
_IMITATION_RATE = 0.01
_HIDDEN_WIDTH = 64
_MASKED = -1e4


@dataclass
class Step:
    """One decision of the user or the bot."""

    observation: Vectors
    allowed: Sequence[bool]
    teacher_action: int
    """What the fixed policy would do: the given head, or a user who behaves as in the logs."""
    action: int = 0
    reward: float = 0.0
    discount: float = 1.0
    """The weight of all later rewards."""


Trajectory = Sequence[Step]


class Batch(NamedTuple):
    observations: Tensor  # (steps, features)
    allowed: Tensor  # (steps, actions)

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Batch":
        observations = torch.from_numpy(np.stack([step.observation for step in steps]))
        return cls(observations, torch.tensor([step.allowed for step in steps]))

    def select(self, indices: Tensor) -> "Batch":
        return Batch(self.observations[indices], self.allowed[indices])


@dataclass(frozen=True, eq=False)
class ActorCritic:
    """A policy and its value network. An update returns a new one, so the old one stays frozen."""

    weights: Tensors
    actor: Callable[[Tensors, Tensor], Tensor]
    """Maps the weights and observations to logits of shape (steps, actions)."""
    learning_rate: float

    def log_probs(self, batch: Batch) -> Tensor:
        logits = self.actor(self.weights, batch.observations)
        return logits.masked_fill(~batch.allowed, _MASKED).log_softmax(dim=-1)

    def values(self, observations: Tensor) -> Tensor:
        return mlp("value", self.weights, observations)[:, 0]


def mlp(name: str, weights: Tensors, inputs: Tensor) -> Tensor:
    """Apply the network with one hidden layer whose weights have the prefix `name`."""
    hidden = torch.tanh(inputs @ weights[f"{name}.hidden"] + weights[f"{name}.hidden_bias"])
    return hidden @ weights[f"{name}.output"] + weights[f"{name}.output_bias"]


def new_mlp(name: str, inputs: int, outputs: int) -> Tensors:
    """Return weights for `mlp` with which all outputs are zero."""
    hidden = torch.randn(inputs, _HIDDEN_WIDTH, generator=torch.Generator().manual_seed(0))
    return {
        f"{name}.hidden": hidden / inputs**0.5,
        f"{name}.hidden_bias": torch.zeros(_HIDDEN_WIDTH),
        f"{name}.output": torch.zeros(_HIDDEN_WIDTH, outputs),
        f"{name}.output_bias": torch.zeros(outputs),
    }


def advantages(trajectory: Trajectory, values: Sequence[float], lambda_: float) -> list[float]:
    """Return generalised advantage estimates (GAE). The value after the last step is zero."""
    found, advantage, next_value = [], 0.0, 0.0
    for step, value in zip(reversed(trajectory), reversed(values), strict=True):
        td_error = step.reward + step.discount * next_value - value
        advantage, next_value = td_error + step.discount * lambda_ * advantage, value
        found.append(advantage)
    return found[::-1]


def clipped_loss(log_prob: Tensor, old_log_prob: Tensor, advantage: Tensor) -> Tensor:
    ratio = (log_prob - old_log_prob).exp()
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantage).mean()


def ppo_update(
    model: ActorCritic, trajectories: Sequence[Trajectory], generator: torch.Generator
) -> ActorCritic:
    """Return the model after one PPO update. It must itself have sampled the trajectories."""
    steps = [step for trajectory in trajectories for step in trajectory]
    batch, actions = Batch.of(steps), torch.tensor([[step.action] for step in steps])
    old, values = model.log_probs(batch).gather(1, actions)[:, 0], model.values(batch.observations)
    advantage = _all_advantages(trajectories, values, _GAE_LAMBDA)
    targets = values + advantage
    advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-6)

    def loss(learner: ActorCritic, indices: Tensor) -> Tensor:
        minibatch = batch.select(indices)
        log_probs = learner.log_probs(minibatch)
        entropy = -(log_probs.exp() * log_probs).sum(dim=-1).mean()
        new = log_probs.gather(1, actions[indices])[:, 0]
        return (
            clipped_loss(new, old[indices], advantage[indices])
            + _VALUE_WEIGHT * mse_loss(learner.values(minibatch.observations), targets[indices])
            - _ENTROPY_WEIGHT * entropy
        )

    orders = (torch.randperm(len(steps), generator=generator) for _ in range(_EPOCHS))
    minibatches = [indices for order in orders for indices in order.chunk(_MINIBATCHES)]
    return _minimise(model, loss, minibatches, model.learning_rate)


def imitate(
    model: ActorCritic,
    trajectories: Sequence[Trajectory],
    smoothing: float,
    generator: torch.Generator,
) -> ActorCritic:
    """Fit the actor to the teacher's actions (behaviour cloning), and the critic to the returns.

    Label smoothing spreads `smoothing` over the allowed actions, so that PPO can still explore.
    """
    steps = [step for trajectory in trajectories for step in trajectory]
    batch = Batch.of(steps)
    returns = _all_advantages(trajectories, torch.zeros(len(steps)), 1.0)
    targets = smoothing * batch.allowed / batch.allowed.sum(dim=-1, keepdim=True)
    targets[range(len(steps)), [step.teacher_action for step in steps]] += 1 - smoothing

    def loss(learner: ActorCritic, indices: Tensor) -> Tensor:
        minibatch = batch.select(indices)
        cross_entropy = -(targets[indices] * learner.log_probs(minibatch)).sum(dim=-1).mean()
        value_loss = mse_loss(learner.values(minibatch.observations), returns[indices])
        return cross_entropy + _VALUE_WEIGHT * value_loss

    minibatches = torch.randint(len(steps), _IMITATION_SHAPE, generator=generator)
    return _minimise(model, loss, list(minibatches), _IMITATION_RATE)


def _all_advantages(trajectories: Sequence[Trajectory], values: Tensor, lambda_: float) -> Tensor:
    remaining, found = iter(values.tolist()), []
    for trajectory in trajectories:
        found += advantages(trajectory, [next(remaining) for _ in trajectory], lambda_)
    return torch.tensor(found)


def _minimise(
    model: ActorCritic,
    loss: Callable[[ActorCritic, Tensor], Tensor],
    minibatches: Sequence[Tensor],
    rate: float,
) -> ActorCritic:
    weights = {name: tensor.clone().requires_grad_() for name, tensor in model.weights.items()}
    learner, optimiser = replace(model, weights=weights), torch.optim.Adam(weights.values(), rate)
    for indices in minibatches:
        optimiser.zero_grad()
        torch.autograd.backward(loss(learner, indices))
        torch.nn.utils.clip_grad_norm_(weights.values(), _MAX_GRADIENT_NORM)
        optimiser.step()
    return replace(model, weights={name: tensor.detach() for name, tensor in weights.items()})
