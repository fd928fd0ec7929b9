"""After a task has drifted, its old examples give way to newer ones that contradict them."""

from collections.abc import Sequence

import numpy as np

from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.relations.dataset import Question, by_label

_ALIKE = 0.6  # the cosine at which two questions are about the same words


def drop_stale_labels(questions: Sequence[Question], featurize: Featurizer) -> list[Question]:
    """Leave out each old example whose like has since mostly turned out to mean something else.

    The questions that vote are those that the bot first read as the old example's task.
    """
    outvoted = set()
    doubted = [each for each in questions if each.is_doubted]
    for label, places in by_label(doubted).items():
        later = [each for each in questions if each.heard_since_drift == label]
        if all(each.label == label for each in later):
            continue
        old = [doubted[place] for place in places]
        likeness = featurize([each.text for each in old]) @ featurize([q.text for q in later]).T
        dissent = np.array([1 if each.label != label else -1 for each in later])
        loses = np.maximum(0, likeness - _ALIKE) @ dissent > 0
        outvoted |= {id(each) for each, has_lost in zip(old, loses, strict=True) if has_lost}
    return [each for each in questions if id(each) not in outvoted]
