"""The part of a policy that all tasks share."""

from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Vectors, unit
from pliant.models.serialization import dump_tensors, load_tensors

INNER_STEPS = 5
HALF_GROWN = 3.0
"""The number of examples at which a row is halfway from young to grown."""

ABSENT = -5.0
"""Added to the logit of a relation that the entity lacks: such a question is rare, but happens."""

_MEANING_SHARE = 0.45
_HEAD = "head."


@dataclass(frozen=True, eq=False)
class BaseModel:
    """An encoder's name, a map from its vectors to features, how rows start and step, and the head.

    Below, `width` is the encoder's width plus NGRAM_WIDTH.
    """

    encoder: str
    centre: Vectors  # (width,) the mean question
    nuisance: Vectors  # (directions, width) how questions about one relation differ
    hint_weights: Vectors  # (4,) in the order of Prior.hints
    log_scale: Vectors  # (3,) weights of rows.youth
    bias: Vectors  # (3,) weights of rows.youth
    unknown: Vectors  # (1,) the logit of "no relation that we know"
    log_steps: Vectors  # (INNER_STEPS, 2) step sizes for the weights and the bias
    log_rates: Vectors  # (width,) step sizes by dimension
    head: dict[str, Vectors] = field(default_factory=dict)  # the network's weights, if any

    @classmethod
    def untrained(cls, encoder: str, encoder_width: int) -> Self:
        """Where meta-training begins, and what serves an encoder that has no base yet."""
        width = encoder_width + NGRAM_WIDTH
        return cls(
            encoder=encoder,
            centre=np.zeros(width, np.float32),
            nuisance=np.zeros((0, width), np.float32),
            hint_weights=np.array([0.6, 0.6, 0.7, 0.3], np.float32),
            log_scale=np.array([2.5, 0.4, -0.15], np.float32),
            bias=np.array([0.0, 1.5, 0.0], np.float32),
            unknown=np.array([3.7], np.float32),
            log_steps=np.array([[0.7, -3.5]] * INNER_STEPS, np.float32),
            log_rates=np.zeros(width, np.float32),
        )

    @property
    def width(self) -> int:
        return len(self.centre)

    def features(self, embedded: Vectors) -> Vectors:
        """Damp what varies within a relation, and bring each question to unit length."""
        centred = embedded - self.centre
        damped = centred - (centred @ self.nuisance.T) @ self.nuisance
        meaning, ngrams = unit(damped[:, :-NGRAM_WIDTH]), unit(damped[:, -NGRAM_WIDTH:])
        shares = np.sqrt(np.array([_MEANING_SHARE, 1 - _MEANING_SHARE], np.float32))
        return unit(np.hstack([shares[0] * meaning, shares[1] * ngrams]))

    def to_bytes(self) -> bytes:
        names = [each.name for each in fields(self) if each.name not in ("encoder", "head")]
        tensors = {name: getattr(self, name) for name in names}
        tensors |= {_HEAD + name: weights for name, weights in self.head.items()}
        rounded = {name: tensor.astype(np.float16) for name, tensor in tensors.items()}
        return dump_tensors(rounded, encoder=self.encoder)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors, header = load_tensors(data, "the base")
        of_head = [name for name in tensors if name.startswith(_HEAD)]
        head = {name.removeprefix(_HEAD): tensors.pop(name) for name in of_head}
        return cls(encoder=header["encoder"], head=head, **tensors)
