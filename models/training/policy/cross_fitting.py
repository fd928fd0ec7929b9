"""Staging rehearsals with rows that have not seen the question at hand.

The live rows were fitted to the logged questions. A head trained on their confidence would learn
that they are never wrong.
"""

import random
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pliant.models.dialogue.context import DialogueContext
from pliant.models.time import Instant
from pliant.models.training.policy.simulation import ReturnModel, Simulation
from pliant.models.training.policy.user_goals import Goal, with_mishap
from pliant.models.training.relations.dataset import Question, by_label
from pliant.models.training.relations.few_shot import fit_classifiers
from pliant.models.training.relations.holdout import fit_all

FOLDS = 4

_YOUNG_SHARE = 0.08  # of relations, which play at having just arrived
_YOUNG_EXAMPLES = (0, 0, 1, 2, 4)


def fold_of(question: str) -> int:
    return zlib.crc32(question.encode()) % FOLDS


@dataclass(frozen=True)
class CrossFitting:
    contexts: Sequence[DialogueContext]
    """One for each fold."""
    returns: ReturnModel
    at: Instant

    def simulate(self, goal: Goal) -> Simulation:
        played = with_mishap(goal, random.Random(goal.question))
        return Simulation(self.contexts[fold_of(goal.question)], played, self.returns, self.at)


def cross_fit_all(context: DialogueContext, questions: Sequence[Question]) -> list[DialogueContext]:
    """Every row is fitted anew for each fold, and some on few examples."""
    contexts = []
    for fold in range(FOLDS):
        chance, unseen = random.Random(fold), _without(fold, questions)
        kept = []
        for places in by_label(unseen).values():
            count = chance.choice(_YOUNG_EXAMPLES) if chance.random() < _YOUNG_SHARE else None
            kept += [unseen[place] for place in places[:count]]
        classifiers = fit_all(context.bundle.featurize, kept, context.taxonomy)
        contexts.append(
            replace(context, bundle=context.bundle.variant(classifiers=classifiers, heads={}))
        )
    return contexts


def cross_fit(
    context: DialogueContext, questions: Sequence[Question], labels: Collection[str]
) -> list[DialogueContext]:
    """Only these labels' rows are fitted anew."""
    live, contexts = context.bundle, []
    for fold in range(FOLDS):
        fits = fit_classifiers(sorted(labels), _without(fold, questions), live, context.taxonomy)
        classifiers = {**live.classifiers, **{label: fit.classifier for label, fit in fits.items()}}
        contexts.append(replace(context, bundle=live.variant(classifiers=classifiers, heads={})))
    return contexts


def _without(fold: int, questions: Sequence[Question]) -> list[Question]:
    return [each for each in questions if fold_of(each.said) != fold]
