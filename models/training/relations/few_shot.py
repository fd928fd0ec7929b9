"""Fitting the rows of shifted tasks, and gathering the evidence that the gate needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from pliant.models.embeddings import Vectors
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.registry.bundle import ClassifierTable, ModelBundle
from pliant.models.relations.classifier import Classifier, prior_of
from pliant.models.release.offline_gate import ClassifierEvidence, Tally
from pliant.models.training.relations.dataset import Indices, Question, balance, by_label, offsets
from pliant.models.training.relations.inner_loop import (
    ClassifierBatch,
    MetaParameters,
    Priors,
    Support,
    adapt,
)

REPLAY = 256
FOLDS = 3

_CHUNK = 4096
_PRIOR_SQUARE = 3.0  # about what a row's hints add to the squared length of its examples' sum


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    evidence: ClassifierEvidence | None
    """None for a row without examples, which skips the gate."""


class _Exam(NamedTuple):
    """What cross-validation needs to know of each question, beside its `Support`."""

    fold: Tensor
    fresh: Tensor
    best_frozen: Tensor  # the highest logit of a row that stays as it is
    frozen_is_right: Tensor  # whether that row is the label


@torch.inference_mode()
def fit_classifiers(
    relations: Sequence[str], questions: Sequence[Question], bundle: ModelBundle, taxonomy: Taxonomy
) -> dict[str, Fit]:
    """Fit these relations' rows together, from their starts. Every other row stays as it is."""
    places = by_label(questions)
    live = bundle.table(taxonomy, also=[*relations, *places])
    priors = Priors.stack(
        [
            prior_of(relation, taxonomy, bundle.classifiers, bundle.featurize)
            for relation in relations
        ]
    )
    if not any(relation in places for relation in relations):
        questions, places = [], {}  # only starts are wanted, so nothing needs encoding
    features = bundle.featurize([question.text for question in questions])
    chosen = _with_replay(relations, places, features)
    support, exam = _prepare(relations, questions, places, chosen, features, live)

    meta_parameters = MetaParameters.of(bundle.base)
    columns = [live.index[relation] for relation in relations]
    before = ClassifierBatch(
        torch.from_numpy(live.weights[columns]), torch.from_numpy(live.biases[columns])
    )
    evidence = _cross_validate(meta_parameters, priors, support, exam, before)
    weights, biases = adapt(meta_parameters, priors, support)
    return {
        relation: Fit(
            Classifier(weights[n].numpy(), float(biases[n]), len(places.get(relation, ()))),
            evidence[n] if relation in places else None,
        )
        for n, relation in enumerate(relations)
    }


def _with_replay(
    relations: Sequence[str], places: Mapping[str, list[int]], features: Vectors
) -> Indices:
    """The relations' own questions, and for each the others that it is likeliest to steal."""
    chosen = np.zeros(len(features), dtype=bool)
    for relation in relations:
        if own := places.get(relation):
            likeness = features @ features[own].mean(axis=0)
            likeness[own] = np.inf
            chosen[np.argsort(-likeness, kind="stable")[: len(own) + REPLAY]] = True
    return np.flatnonzero(chosen)


def _prepare(
    relations: Sequence[str],
    questions: Sequence[Question],
    places: Mapping[str, list[int]],
    chosen: Indices,
    features: Vectors,
    live: ClassifierTable,
) -> tuple[Support, _Exam]:
    asked = [questions[place] for place in chosen]
    columns = torch.tensor([live.index[relation] for relation in relations])
    labels = torch.tensor([live.index[question.label] for question in asked], dtype=torch.long)
    memorised = torch.from_numpy(_memorised(questions, places, chosen, features, live))
    parts = []
    for first in range(0, len(asked) + 1, _CHUNK):  # questions by rows can be a large matrix
        some = slice(first, first + _CHUNK)
        added = torch.from_numpy(offsets(asked[some], live.index))
        logits = torch.from_numpy(live.logits(features[chosen[some]])) + added
        logits[torch.arange(len(logits)), labels[some]] -= memorised[some]
        logits[:, columns] = -torch.inf
        parts.append((added[:, columns], logits.logsumexp(dim=1), *logits.max(dim=1)))
    added, frozen, best_frozen, best_classifier = (
        torch.cat(part) for part in zip(*parts, strict=True)
    )
    counts = np.array([len(places[question.label]) for question in asked], np.float32)
    folds = _deal(questions, {each.label: places[each.label] for each in asked})
    support = Support(
        features=torch.from_numpy(features[chosen]),
        targets=(labels[:, None] == columns).float(),
        offsets=added,
        frozen=frozen,
        weights=torch.from_numpy(balance(counts)),
    )
    exam = _Exam(
        fold=torch.tensor([folds[place] for place in chosen]),
        fresh=torch.tensor([question.fresh for question in asked], dtype=torch.bool),
        best_frozen=best_frozen,
        frozen_is_right=(best_classifier == labels) & best_frozen.isfinite(),
    )
    return support, exam


def _deal(questions: Sequence[Question], places: Mapping[str, list[int]]) -> dict[int, int]:
    """Each question's fold. Partitions interleave by chance, so their order must have no say."""
    return {
        place: rank % FOLDS
        for own in places.values()
        for rank, place in enumerate(sorted(own, key=lambda n: crc32(questions[n].text.encode())))
    }


def _memorised(
    questions: Sequence[Question],
    places: Mapping[str, list[int]],
    chosen: Indices,
    features: Vectors,
    live: ClassifierTable,
) -> Vectors:
    """How much of each chosen question's logit its own row owes to having been fitted to it.

    Left in, this would shield the old questions, and the gate would see no theft. A row is close
    to the normalised sum of its examples, so leave each question out of that sum.
    """
    labels = {label: n for n, label in enumerate({questions[p].label: 0 for p in chosen})}
    totals = np.zeros((len(labels), features.shape[1]), np.float32)
    for label, total in zip(labels, totals, strict=True):
        features[[p for p in places[label] if not questions[p].fresh]].sum(axis=0, out=total)
    own = [labels[questions[place].label] for place in chosen]
    overlap = np.einsum("qw,qw->q", features[chosen], totals[own])
    square = np.einsum("rw,rw->r", totals, totals)[own] + _PRIOR_SQUARE
    is_seen = np.array([not questions[place].fresh for place in chosen], bool)
    with_it = overlap / np.sqrt(square)
    without_it = (overlap - 1) / np.sqrt(square - 2 * overlap + 1)
    lengths = np.linalg.norm(live.weights[[live.index[label] for label in labels]], axis=1)[own]
    return np.asarray(is_seen * lengths * (with_it - without_it), np.float32)


def _cross_validate(
    meta_parameters: MetaParameters,
    priors: Priors,
    support: Support,
    exam: _Exam,
    before: ClassifierBatch,
) -> list[ClassifierEvidence]:
    """Score each row, old and new, on questions kept out of the fit, with all its rivals new.

    A row's own questions count only if they are fresh: the old row was fitted to the others.
    """
    new_logits = torch.empty_like(support.offsets)
    for fold in range(FOLDS):
        held = exam.fold == fold
        new_logits[held] = adapt(meta_parameters, priors, support.select(~held)).logits(
            support.features[held]
        )
    new_logits += support.offsets
    old_logits = before.logits(support.features) + support.offsets

    # For each question and row: the best of all the other rows, and whether that one is right.
    logits = torch.cat([new_logits, exam.best_frozen[:, None]], dim=1)
    is_right = torch.cat([support.targets.bool(), exam.frozen_is_right[:, None]], dim=1)
    top, winners = logits.topk(2, dim=1)
    place = (winners[:, :1] == torch.arange(new_logits.shape[1])).long()
    rival, rival_is_right = top.gather(1, place), is_right.gather(1, winners.gather(1, place))
    own = support.targets.bool() & exam.fresh[:, None]

    def tallies(classifier_logits: Tensor) -> list[Tally]:
        wins = classifier_logits > rival
        displaced = wins & rival_is_right
        interference = 100 * support.weights @ displaced.float()
        counts = zip((wins & own).sum(dim=0), displaced.sum(dim=0), interference, strict=True)
        return [Tally(int(right), int(lost), round(float(rate), 2)) for right, lost, rate in counts]

    rounds = zip(own.sum(dim=0), tallies(old_logits), tallies(new_logits), strict=True)
    return [ClassifierEvidence(int(asked), old, new) for asked, old, new in rounds]
