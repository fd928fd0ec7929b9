"""The directions in which questions about one relation differ, such as "what" or "which"."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Vectors
from pliant.models.relations.base_model import BaseModel

DIRECTIONS = 64
"""For each of the two parts of an embedding."""

_SHRINKAGE = 0.5


def whiten(base: BaseModel, embedded: Vectors, groups: Collection[list[int]]) -> BaseModel:
    """Refit the base's feature map to these questions, grouped by relation."""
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
    """N such that `x - (x @ N.T) @ N` whitens the largest directions and keeps the rest."""
    if not residuals.any():
        return residuals[:0]
    variances, axes = np.linalg.eigh(residuals.T.astype(np.float64) @ residuals)
    gains = ((1 - _SHRINKAGE) * variances / variances.mean() + _SHRINKAGE) ** -0.5
    gains, axes = gains[-DIRECTIONS:], axes[:, -DIRECTIONS:]
    damped: Vectors = (axes * np.sqrt(1 - gains / gains[0])).T.astype(np.float32)
    return damped
