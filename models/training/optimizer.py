"""A training loop with checkpoints, so that a killed run can resume."""

import math
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from pliant.models.embeddings import Vectors

Tensors = dict[str, Tensor]

CHECKPOINT_EVERY = 50


def as_tensors(weights: Mapping[str, Vectors]) -> Tensors:
    return {name: torch.tensor(array) for name, array in weights.items()}


class Checkpointer:
    """Saves each stage of a long training, and hears of its progress. This one does nothing."""

    def load(self, stage: str) -> Tensors | None:
        """Return the stage's last checkpoint, if it has one."""
        return None

    def save(self, stage: str, tensors: Mapping[str, Tensor]) -> None:
        """Save a checkpoint of the stage."""

    def advance(self, stage: str, done: int, total: int) -> None:
        """Report the stage's progress."""


class TrainingLoop:
    """Adam with cosine decay and gradients clipped at norm 1. Iterating yields the remaining steps.

    `memory` holds further tensors to checkpoint, and is restored in place. A caller that keeps all
    its state there, and seeds its randomness with the step's number, gets exactly the same result
    from a resumed run as from an unbroken one.
    """

    def __init__(
        self,
        stage: str,
        parameters: Tensors,
        rate: float,
        steps: int,
        checkpointer: Checkpointer,
        memory: Tensors,
    ) -> None:
        self._stage = stage
        self._parameters = parameters
        self._rate = rate
        self._steps = steps
        self._checkpointer = checkpointer
        self._optimiser = torch.optim.Adam(parameters.values(), lr=rate)
        self._done = torch.zeros(1)
        self._state = {"done": self._done, **memory}
        for name, parameter in parameters.items():
            moments = {key: torch.zeros_like(parameter) for key in ("exp_avg", "exp_avg_sq")}
            moments["step"] = torch.zeros(())
            self._optimiser.state[parameter] = moments
            self._state |= {f"{name}.{key}": moment for key, moment in moments.items()}
            self._state[name] = parameter.detach()
        for name, saved in (checkpointer.load(stage) or {}).items():
            self._state[name].copy_(saved)

    def __iter__(self) -> Iterator[int]:
        while (step := int(self._done)) < self._steps:
            rate = self._rate * (1 + math.cos(math.pi * step / self._steps)) / 2
            self._optimiser.param_groups[0]["lr"] = rate
            self._optimiser.zero_grad()
            self._done += 1
            yield step
            if self._done % CHECKPOINT_EVERY == 0 or self._done == self._steps:
                self._checkpointer.save(self._stage, self._state)
            self._checkpointer.advance(self._stage, int(self._done), self._steps)

    def step(self) -> None:
        """Update the parameters with the gradients that they hold."""
        torch.nn.utils.clip_grad_norm_(self._parameters.values(), 1.0)
        self._optimiser.step()

    def stop(self) -> None:
        """End the loop after the current step, as for early stopping."""
        self._done.fill_(self._steps)
