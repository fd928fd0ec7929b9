"""Labelled questions, ready for training."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.relations.base_model import ABSENT

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Question:
    text: str
    """With the entity's name masked."""
    label: str
    rivals: Callable[[], Sequence[str]] = tuple
    """Looks up the relations of its entity, which a job needs for few of its questions.

    With none, all relations compete.
    """
    fresh: bool = True
    """Whether the live row of its label has yet to see it."""
    said: str = ""
    """As the user put it."""
    is_doubted: bool = False
    """Whether it is from before its task drifted."""
    heard_since_drift: str | None = None
    """The task that the bot first read it as, if that had drifted by then."""


def offsets(questions: Sequence[Question], columns: Mapping[str, int]) -> Vectors:
    """Shape (questions, columns): what to add to each logit, given the entity's relations."""
    result = np.zeros((len(questions), len(columns)), np.float32)
    for row, question in zip(result, questions, strict=True):
        if rivals := question.rivals():
            row[:] = ABSENT
            row[[columns[each] for each in (question.label, *rivals) if each in columns]] = 0
    return result


def by_label(questions: Sequence[Question]) -> dict[str, list[int]]:
    """The places of each relation's questions."""
    places: dict[str, list[int]] = {}
    for place, question in enumerate(questions):
        places.setdefault(question.label, []).append(place)
    return places


def balance(counts: Vectors) -> Vectors:
    """A question's weight, from how many its relation has: all relations weigh about the same."""
    return np.reciprocal(counts + 2, dtype=np.float32)
