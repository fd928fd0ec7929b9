"""Fitting all classifiers on a base model, and comparing two base models on held-out questions."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.classifier import Classifier
from pliant.models.relations.featurizer import Featurizer
from pliant.models.release.offline_gate import BaseEvidence
from pliant.models.training.relations.dataset import Question, by_label, offsets
from pliant.models.training.relations.few_shot import fit_classifiers

_HELD_OUT_DIVISOR = 5  # one in five
_MAX_HELD_OUT = 5000
_CLASSIFIERS_AT_ONCE = 256


def hold_out(questions: Sequence[Question]) -> tuple[list[Question], list[Question]]:
    """Return the questions to train on, and the held-out ones: each relation's latest fifth."""
    latest = [
        index
        for indices in by_label(questions).values()
        for index in indices[len(indices) - len(indices) // _HELD_OUT_DIVISOR :]
    ]
    held = set(latest[:: 1 + len(latest) // _MAX_HELD_OUT])
    kept = [question for index, question in enumerate(questions) if index not in held]
    return kept, [questions[index] for index in sorted(held)]


def fit_all(
    featurize: Featurizer, questions: Sequence[Question], taxonomy: Taxonomy
) -> dict[str, Classifier]:
    """Fit every relation. Those with no examples come last, so their priors use fitted siblings."""
    labelled = by_label(questions)
    classifiers: dict[str, Classifier] = {}
    for group in (labelled.keys(), taxonomy.relations.keys() - labelled.keys()):
        relations = sorted(group, key=lambda relation: (taxonomy[relation].parent or "", relation))
        for first in range(0, len(relations), _CLASSIFIERS_AT_ONCE):
            batch = relations[first : first + _CLASSIFIERS_AT_ONCE]
            bundle = ModelBundle(0, featurize, dict(classifiers))
            fits = fit_classifiers(batch, questions, bundle, taxonomy)
            classifiers |= {relation: fit.classifier for relation, fit in fits.items()}
    return classifiers


def compare(
    live: Featurizer,
    challenger: Featurizer,
    kept: Sequence[Question],
    held: Sequence[Question],
    taxonomy: Taxonomy,
) -> BaseEvidence:
    """Score two base models on `held`. Both are refitted on `kept`, since the live one saw all."""
    same_encoder = live.base.encoder == challenger.base.encoder
    if not held:
        return BaseEvidence(0, 0, 0, 0.0, 0.0, same_encoder)
    right_before, loss_before = _evaluate(live, kept, held, taxonomy)
    right_after, loss_after = _evaluate(challenger, kept, held, taxonomy)
    gained, lost = (right_after & ~right_before).sum(), (right_before & ~right_after).sum()
    losses = float(loss_before.mean()), float(loss_after.mean())
    error = float((loss_after - loss_before).std(correction=0)) / len(held) ** 0.5
    return BaseEvidence(len(held), int(gained), int(lost), *losses, same_encoder, None, error)


def _evaluate(
    featurize: Featurizer, kept: Sequence[Question], held: Sequence[Question], taxonomy: Taxonomy
) -> tuple[Tensor, Tensor]:
    """Return whether each held-out question is classified rightly, and its log loss."""
    table = ModelBundle(0, featurize, fit_all(featurize, kept, taxonomy)).table(taxonomy)
    scores = table.logits(featurize([question.text for question in held]))
    unknown = torch.tensor(featurize.base.unknown).expand(len(held), 1)
    logits = torch.cat([torch.from_numpy(scores + offsets(held, table.index)), unknown], dim=1)
    labels = torch.tensor([table.index[question.label] for question in held])
    return logits.argmax(dim=1) == labels, cross_entropy(logits, labels, reduction="none")
