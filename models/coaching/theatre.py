"""Staging rehearsals with rows that have not seen the question at hand.

The live rows were fitted to the logged questions. A head trained on their confidence would learn
that they are never wrong.
"""

import random
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pliant.models.coaching.goals import Goal, with_mishap
from pliant.models.coaching.rehearsal import Rehearsal, Stakes
from pliant.models.dialogue.stage import Stage
from pliant.models.instants import Instant
from pliant.models.learning.adaptation import fit_rows
from pliant.models.learning.corpus import Question, by_label
from pliant.models.learning.shadow import fit_all

FOLDS = 4

_YOUNG_SHARE = 0.08  # of relations, which play at having just arrived
_YOUNG_EXAMPLES = (0, 0, 1, 2, 4)


def fold_of(question: str) -> int:
    return zlib.crc32(question.encode()) % FOLDS


@dataclass(frozen=True)
class Theatre:
    stages: Sequence[Stage]
    """One for each fold."""
    stakes: Stakes
    at: Instant

    def rehearse(self, goal: Goal) -> Rehearsal:
        played = with_mishap(goal, random.Random(goal.question))
        return Rehearsal(self.stages[fold_of(goal.question)], played, self.stakes, self.at)


def restage_all(stage: Stage, questions: Sequence[Question]) -> list[Stage]:
    """Every row is fitted anew for each fold, and some on few examples."""
    stages = []
    for fold in range(FOLDS):
        chance, unseen = random.Random(fold), _without(fold, questions)
        kept = []
        for places in by_label(unseen).values():
            count = chance.choice(_YOUNG_EXAMPLES) if chance.random() < _YOUNG_SHARE else None
            kept += [unseen[place] for place in places[:count]]
        rows = fit_all(stage.policy.featurize, kept, stage.taxonomy)
        stages.append(replace(stage, policy=stage.policy.variant(rows=rows, heads={})))
    return stages


def restage(stage: Stage, questions: Sequence[Question], labels: Collection[str]) -> list[Stage]:
    """Only these labels' rows are fitted anew."""
    live, stages = stage.policy, []
    for fold in range(FOLDS):
        fits = fit_rows(sorted(labels), _without(fold, questions), live, stage.taxonomy)
        rows = {**live.rows, **{label: fit.row for label, fit in fits.items()}}
        stages.append(replace(stage, policy=live.variant(rows=rows, heads={})))
    return stages


def _without(fold: int, questions: Sequence[Question]) -> list[Question]:
    return [each for each in questions if fold_of(each.said) != fold]
