"""Fitting every row on a base, and comparing two bases on recent questions that neither saw."""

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

_HELD_OUT_SHARE = 5  # one in five
_MAX_HELD_OUT = 5000
_CLASSIFIERS_AT_ONCE = 256


def hold_out(questions: Sequence[Question]) -> tuple[list[Question], list[Question]]:
    """Split off the latest fifth of each relation's questions."""
    latest = [
        place
        for places in by_label(questions).values()
        for place in places[len(places) - len(places) // _HELD_OUT_SHARE :]
    ]
    held = set(latest[:: 1 + len(latest) // _MAX_HELD_OUT])
    kept = [question for place, question in enumerate(questions) if place not in held]
    return kept, [questions[place] for place in sorted(held)]


def fit_all(
    featurize: Featurizer, questions: Sequence[Question], taxonomy: Taxonomy
) -> dict[str, Classifier]:
    """A row for every relation. Those without examples come last, to start from their kin."""
    labelled = by_label(questions)
    classifiers: dict[str, Classifier] = {}
    for group in (labelled.keys(), taxonomy.relations.keys() - labelled.keys()):
        relations = sorted(group, key=lambda relation: (taxonomy[relation].parent or "", relation))
        for first in range(0, len(relations), _CLASSIFIERS_AT_ONCE):
            some = relations[first : first + _CLASSIFIERS_AT_ONCE]
            fits = fit_classifiers(
                some, questions, ModelBundle(0, featurize, dict(classifiers)), taxonomy
            )
            classifiers |= {relation: fit.classifier for relation, fit in fits.items()}
    return classifiers


def compare(
    live: Featurizer,
    challenger: Featurizer,
    kept: Sequence[Question],
    held: Sequence[Question],
    taxonomy: Taxonomy,
) -> BaseEvidence:
    """Both bases get rows fitted to `kept`, since the live rows have seen `held`."""
    same_encoder = live.base.encoder == challenger.base.encoder
    if not held:
        return BaseEvidence(0, 0, 0, 0.0, 0.0, same_encoder)
    right_before, loss_before = _examine(live, kept, held, taxonomy)
    right_after, loss_after = _examine(challenger, kept, held, taxonomy)
    gained, lost = (right_after & ~right_before).sum(), (right_before & ~right_after).sum()
    losses = float(loss_before.mean()), float(loss_after.mean())
    error = float((loss_after - loss_before).std(correction=0)) / len(held) ** 0.5
    return BaseEvidence(len(held), int(gained), int(lost), *losses, same_encoder, None, error)


def _examine(
    featurize: Featurizer, kept: Sequence[Question], held: Sequence[Question], taxonomy: Taxonomy
) -> tuple[Tensor, Tensor]:
    table = ModelBundle(0, featurize, fit_all(featurize, kept, taxonomy)).table(taxonomy)
    scores = table.logits(featurize([question.text for question in held]))
    unknown = torch.tensor(featurize.base.unknown).expand(len(held), 1)
    logits = torch.cat([torch.from_numpy(scores + offsets(held, table.index)), unknown], dim=1)
    labels = torch.tensor([table.index[question.label] for question in held])
    return logits.argmax(dim=1) == labels, cross_entropy(logits, labels, reduction="none")
