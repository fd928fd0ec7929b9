"""Within-class whitening, which damps the directions in which paraphrases of a relation differ.

Those directions, such as "what" against "which", say nothing about the relation that is meant.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Vectors
from pliant.models.relations.base_model import BaseModel

DIRECTIONS = 64
"""How many directions are damped in the encoder's part of an embedding, and in the n-grams'."""

_SHRINKAGE = 0.5  # of the covariance towards a multiple of the identity


def whiten(base: BaseModel, embedded: Vectors, groups: Collection[list[int]]) -> BaseModel:
    """Refit the feature map to embeddings of shape (questions, width), with indices by relation."""
    residuals = np.vstack([embedded[group] - embedded[group].mean(axis=0) for group in groups])
    boundary = base.width - NGRAM_WIDTH
    blocks = []
    for part in (slice(0, boundary), slice(boundary, base.width)):
        directions = _damped_directions(residuals[:, part])
        block = np.zeros((len(directions), base.width), np.float32)
        block[:, part] = directions
        blocks.append(block)
    return replace(base, centre=embedded.mean(axis=0), nuisance=np.vstack(blocks))


def _damped_directions(residuals: Vectors) -> Vectors:
    """Return N such that `x - (x @ N.T) @ N` whitens the residuals' top principal components."""
    if not residuals.any():
        return residuals[:0]
    variances, axes = np.linalg.eigh(residuals.T.astype(np.float64) @ residuals)
    gains = ((1 - _SHRINKAGE) * variances / variances.mean() + _SHRINKAGE) ** -0.5
    gains, axes = gains[-DIRECTIONS:], axes[:, -DIRECTIONS:]
    damped: Vectors = (axes * np.sqrt(1 - gains / gains[0])).T.astype(np.float32)
    return damped
