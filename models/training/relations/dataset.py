"""The labelled questions that relation classifiers are trained on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.relations.base_model import ABSENT_PENALTY

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Question:
    text: str
    """The question with its entity's name masked."""
    label: str
    candidates: Callable[[], Sequence[str]] = tuple
    """Returns the relations that the entity has. If it returns none, all relations compete.

    It is lazy, because a job needs the candidates of only a few of its questions.
    """
    is_fresh: bool = True
    """Whether the label's live classifier was fitted without this question."""
    said: str = ""
    """The question as the user put it."""
    is_before_drift: bool = False
    """Whether the question is older than its task's last drift, so that its label may be stale."""
    proposed_since_drift: str | None = None
    """The task that the bot first took the question for, if that task had drifted by then."""
    is_correction: bool = False
    """Whether staff corrected the bot with it, so that its classifier must get it right."""


def offsets(questions: Sequence[Question], columns: Mapping[str, int]) -> Vectors:
    """Return logit offsets, shape (questions, columns), that penalise what the entity lacks."""
    result = np.zeros((len(questions), len(columns)), np.float32)
    for row, question in zip(result, questions, strict=True):
        if candidates := question.candidates():
            row[:] = ABSENT_PENALTY
            row[[columns[key] for key in (question.label, *candidates) if key in columns]] = 0
    return result


def by_label(questions: Sequence[Question]) -> dict[str, list[int]]:
    """Return the indices of each relation's questions."""
    indices: dict[str, list[int]] = {}
    for index, question in enumerate(questions):
        indices.setdefault(question.label, []).append(index)
    return indices


def balance(counts: Vectors) -> Vectors:
    """Return class-balancing weights, given how many questions each question's relation has."""
    return np.reciprocal(counts + 2, dtype=np.float32)
