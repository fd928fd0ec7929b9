"""An outer loop that can be killed and taken up again."""

import math
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from pliant.models.embeddings import Vectors

Tensors = dict[str, Tensor]

CHECKPOINT_EVERY = 50


def as_tensors(weights: Mapping[str, Vectors]) -> Tensors:
    return {name: torch.tensor(each) for name, each in weights.items()}


class Checkpointer:
    """Where a long training keeps its place. This one keeps nothing."""

    def recall(self, stage: str) -> Tensors | None:
        return None

    def keep(self, stage: str, tensors: Mapping[str, Tensor]) -> None:
        pass

    def advance(self, stage: str, done: int, total: int) -> None:
        pass


class TrainingLoop:
    """Adam on a cosine, with gradients clipped at 1. Iterating gives the steps still to take.

    A caller that draws its randomness from the step's number, and keeps the rest of its state in
    `memory`, resumes to the very result that an unbroken run has.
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
            moments = {each: torch.zeros_like(parameter) for each in ("exp_avg", "exp_avg_sq")}
            moments["step"] = torch.zeros(())
            self._optimiser.state[parameter] = moments
            self._state |= {f"{name}.{each}": moment for each, moment in moments.items()}
            self._state[name] = parameter.detach()
        for name, kept in (checkpointer.recall(stage) or {}).items():
            self._state[name].copy_(kept)

    def __iter__(self) -> Iterator[int]:
        while (step := int(self._done)) < self._steps:
            rate = self._rate * (1 + math.cos(math.pi * step / self._steps)) / 2
            self._optimiser.param_groups[0]["lr"] = rate
            self._optimiser.zero_grad()
            self._done += 1
            yield step
            if self._done % CHECKPOINT_EVERY == 0 or self._done == self._steps:
                self._checkpointer.keep(self._stage, self._state)
            self._checkpointer.advance(self._stage, int(self._done), self._steps)

    def step(self) -> None:
        """Move along the gradients that the parameters hold."""
        torch.nn.utils.clip_grad_norm_(self._parameters.values(), 1.0)
        self._optimiser.step()

    def stop(self) -> None:
        self._done.fill_(self._steps)
