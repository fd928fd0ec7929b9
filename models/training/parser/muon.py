"""The Muon optimiser: momentum whose update is orthogonalised by a Newton-Schulz iteration.

PyTorch's own Muon iterates in bfloat16, which most CPUs emulate at a hundredth of the speed.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch

_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_MOMENTUM = 0.95
_LIKE_ADAM = 0.2  # the root mean square of an update, so that Adam's learning rates carry over


class Muon:
    """Updates matrices in place. Those of one shape are orthogonalised as one batch."""

    def __init__(self, matrices: Sequence[torch.Tensor], weight_decay: float) -> None:
        self._weight_decay = weight_decay
        self._by_shape: defaultdict[torch.Size, list[torch.Tensor]] = defaultdict(list)
        for matrix in matrices:
            self._by_shape[matrix.shape].append(matrix)
        self._momenta = {
            shape: torch.zeros_like(torch.stack(group)) for shape, group in self._by_shape.items()
        }

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Apply the gradients, and clear them."""
        for shape, group in self._by_shape.items():
            gradients = torch.stack([m.grad for m in group if m.grad is not None])
            momentum = self._momenta[shape].lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalised(gradients.lerp(momentum, _MOMENTUM))
            updates *= -learning_rate * _LIKE_ADAM * max(shape) ** 0.5
            for matrix, update in zip(group, updates, strict=True):
                matrix.mul_(1 - learning_rate * self._weight_decay).add_(update)
                matrix.grad = None


def _orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _COEFFICIENTS
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = linear * matrices + (cubic * gram + quintic * gram @ gram) @ matrices
    return matrices
