"""The base model: the parameters that all relation classifiers share."""

from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Vectors, unit
from pliant.models.serialization import dump_tensors, load_tensors

INNER_STEPS = 5
COLD_START_EXAMPLES = 3.0
"""The number of examples at which a classifier is halfway out of its cold start."""

ABSENT_PENALTY = -5.0
"""Added to the logit of a relation that the entity lacks: such a question is rare, but happens."""

_ENCODER_SHARE = 0.45  # of a feature vector's squared length. The n-grams have the rest
_HEAD_PREFIX = "head."


@dataclass(frozen=True, eq=False)
class BaseModel:
    """The feature map, the meta-parameters for fitting classifiers, and the dialogue policy.

    The fields' names are the names of the stored tensors, so they must not change. In the shapes,
    `width` is the encoder's width plus NGRAM_WIDTH.
    """

    encoder: str
    centre: Vectors  # (width,) the mean embedding of the training questions
    nuisance: Vectors  # (directions, width) the directions that within-class whitening damps
    hint_weights: Vectors  # (4,) how `Prior.descriptions` are mixed
    log_scale: Vectors  # (3,) from `cold_start_terms` to the log of the initial weights' norm
    bias: Vectors  # (3,) from `cold_start_terms` to the initial bias
    unknown: Vectors  # (1,) the logit of "none of the known relations"
    log_steps: Vectors  # (INNER_STEPS, 2) the inner loop's step sizes for the weights and the bias
    log_rates: Vectors  # (width,) a factor on the weights' step size, for each dimension
    head: dict[str, Vectors] = field(default_factory=dict)  # the learned dialogue policy, if any

    @classmethod
    def untrained(cls, encoder: str, encoder_width: int) -> Self:
        """Return the values that meta-training starts from, which also serve a new encoder."""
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
        """Whiten embeddings of shape (questions, width), and scale each to unit length."""
        centred = embedded - self.centre
        damped = centred - (centred @ self.nuisance.T) @ self.nuisance
        encoded, ngrams = unit(damped[:, :-NGRAM_WIDTH]), unit(damped[:, -NGRAM_WIDTH:])
        shares = np.sqrt(np.array([_ENCODER_SHARE, 1 - _ENCODER_SHARE], np.float32))
        return unit(np.hstack([shares[0] * encoded, shares[1] * ngrams]))

    def to_bytes(self) -> bytes:
        names = [part.name for part in fields(self) if part.name not in ("encoder", "head")]
        tensors = {name: getattr(self, name) for name in names}
        tensors |= {_HEAD_PREFIX + name: weights for name, weights in self.head.items()}
        rounded = {name: tensor.astype(np.float16) for name, tensor in tensors.items()}
        return dump_tensors(rounded, encoder=self.encoder)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors, header = load_tensors(data, "the base model")
        head_names = [name for name in tensors if name.startswith(_HEAD_PREFIX)]
        head = {name.removeprefix(_HEAD_PREFIX): tensors.pop(name) for name in head_names}
        return cls(encoder=header["encoder"], head=head, **tensors)
