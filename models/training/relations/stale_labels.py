"""Dropping the old examples of a drifted task that newer examples contradict."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.relations.dataset import Question, by_label

_MIN_SIMILARITY = 0.6  # the cosine above which a newer question votes on an old one


def drop_stale_labels(questions: Sequence[Question], featurize: Featurizer) -> list[Question]:
    """Return the questions without those that lose a similarity-weighted vote on their label.

    The voters on an example from before a drift are the later questions that the bot first took
    for the same task. Each votes against the example if its own label turned out to be another.
    """
    outvoted = set()
    before_drift = [question for question in questions if question.is_before_drift]
    for label, indices in by_label(before_drift).items():
        voters = [question for question in questions if question.proposed_since_drift == label]
        if all(voter.label == label for voter in voters):
            continue
        old = [before_drift[index] for index in indices]
        similarity = featurize([q.text for q in old]) @ featurize([q.text for q in voters]).T
        against = np.array([1 if voter.label != label else -1 for voter in voters])
        is_stale = np.maximum(0, similarity - _MIN_SIMILARITY) @ against > 0
        outvoted |= {id(question) for question in compress(old, is_stale)}
    return [question for question in questions if id(question) not in outvoted]
