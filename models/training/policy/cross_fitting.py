"""Cross-fitting: simulate each question with relation classifiers that were fitted without it.

The live classifiers have seen the logged questions. A policy trained on their confidence would
learn that they are never wrong.
"""

import random
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pliant.models.dialogue.context import DialogueContext
from pliant.models.relations.classifier import Classifier
from pliant.models.time import Instant
from pliant.models.training.policy.simulation import ReturnModel, Simulation
from pliant.models.training.policy.user_goals import Goal, with_noise
from pliant.models.training.relations.dataset import Question, by_label
from pliant.models.training.relations.few_shot import fit_classifiers
from pliant.models.training.relations.holdout import fit_all

FOLDS = 4

_COLD_START_SHARE = 0.08  # of relations
_COLD_START_EXAMPLES = (0, 0, 1, 2, 4)


def fold_of(question: str) -> int:
    return zlib.crc32(question.encode()) % FOLDS


@dataclass(frozen=True)
class CrossFitting:
    contexts: Sequence[DialogueContext]
    """For each fold, a context whose classifiers have not seen that fold's questions."""
    returns: ReturnModel
    at: Instant

    def context_of(self, goal: Goal) -> DialogueContext:
        return self.contexts[fold_of(goal.question)]

    def simulate(self, goal: Goal) -> Simulation:
        noisy = with_noise(goal, random.Random(goal.question))
        return Simulation(self.context_of(goal), noisy, self.returns, self.at)


def cross_fit_all(context: DialogueContext, questions: Sequence[Question]) -> list[DialogueContext]:
    """Refit every classifier for each fold. Some get few examples, to simulate new relations."""
    contexts = []
    for fold in range(FOLDS):
        rng, others, kept = random.Random(fold), _outside(fold, questions), []
        for indices in by_label(others).values():
            count = rng.choice(_COLD_START_EXAMPLES) if rng.random() < _COLD_START_SHARE else None
            kept += [others[index] for index in indices[:count]]
        classifiers = fit_all(context.bundle.featurize, kept, context.taxonomy)
        contexts.append(_with_classifiers(context, classifiers))
    return contexts


def cross_fit(
    context: DialogueContext, questions: Sequence[Question], labels: Collection[str]
) -> list[DialogueContext]:
    """Refit the classifiers of these labels for each fold, and keep the other live ones."""
    live, contexts = context.bundle, []
    for fold in range(FOLDS):
        fits = fit_classifiers(sorted(labels), _outside(fold, questions), live, context.taxonomy)
        refitted = {label: fit.classifier for label, fit in fits.items()}
        contexts.append(_with_classifiers(context, {**live.classifiers, **refitted}))
    return contexts


def _with_classifiers(context: DialogueContext, fitted: dict[str, Classifier]) -> DialogueContext:
    return replace(context, bundle=context.bundle.variant(classifiers=fitted, heads={}))


def _outside(fold: int, questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if fold_of(question.said) != fold]
