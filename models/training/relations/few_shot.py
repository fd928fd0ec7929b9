"""Refitting some relations' classifiers, with cross-validated evidence for the gate.

The other classifiers stay frozen. Their most similar questions are replayed as negatives, which
limits interference. In shapes, Q is the number of questions and R of classifiers being fitted.
"""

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
from pliant.models.training.relations.corrections import enforce
from pliant.models.training.relations.dataset import Indices, Question, balance, by_label, offsets
from pliant.models.training.relations.inner_loop import (
    ClassifierBatch,
    MetaParameters,
    Priors,
    Support,
    adapt,
)

REPLAY = 256
"""How many questions of other relations are replayed for each classifier."""
FOLDS = 3

_CHUNK = 4096
_SMOOTHING = 0.5  # in logits
_PRIOR_SQUARED_NORM = 3.0  # about what a prior adds to the squared norm of its examples' sum


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    evidence: ClassifierEvidence | None
    """None for a classifier without examples, which skips the gate."""


class _Validation(NamedTuple):
    """What cross-validation needs to know of each question, beside its `Support`."""

    fold: Tensor  # (Q,)
    is_fresh: Tensor  # (Q,)
    best_frozen: Tensor  # (Q,) the highest logit of any frozen classifier
    frozen_is_right: Tensor  # (Q,) whether that classifier is the label's


@torch.inference_mode()
def fit_classifiers(
    relations: Sequence[str], questions: Sequence[Question], bundle: ModelBundle, taxonomy: Taxonomy
) -> dict[str, Fit]:
    """Fit these relations' classifiers together, given the questions of all relations.

    A fit starts from the prior and not from the live weights, so a corrected label leaves no trace.
    """
    indices = by_label(questions)
    live = bundle.table(taxonomy, also=[*relations, *indices])
    priors = [prior_of(key, taxonomy, bundle.classifiers, bundle.featurize) for key in relations]
    if not any(relation in indices for relation in relations):
        questions, indices = [], {}  # zero-shot classifiers need no question encoded
    features = bundle.featurize([question.text for question in questions])
    chosen = _with_replay(relations, indices, features)
    support, validation = _prepare(relations, questions, indices, chosen, features, live)

    meta, stacked = MetaParameters.of(bundle.base), Priors.stack(priors)
    columns = [live.index[relation] for relation in relations]
    before = ClassifierBatch(
        torch.from_numpy(live.weights[columns]), torch.from_numpy(live.biases[columns])
    )
    evidence = _cross_validate(meta, stacked, support, validation, before)
    is_correction = torch.tensor(
        [questions[index].is_correction for index in chosen], dtype=torch.bool
    )
    weights, biases = enforce(adapt(meta, stacked, support), support, is_correction, meta.unknown)
    return {
        relation: Fit(
            Classifier(weights[n].numpy(), float(biases[n]), len(indices.get(relation, ()))),
            evidence[n] if relation in indices else None,
        )
        for n, relation in enumerate(relations)
    }


def _with_replay(
    relations: Sequence[str], indices: Mapping[str, list[int]], features: Vectors
) -> Indices:
    """Select each relation's own questions, and the REPLAY others nearest to their mean."""
    chosen = np.zeros(len(features), dtype=bool)
    for relation in relations:
        if own := indices.get(relation):
            similarity = features @ features[own].mean(axis=0)
            similarity[own] = np.inf
            chosen[np.argsort(-similarity, kind="stable")[: len(own) + REPLAY]] = True
    return np.flatnonzero(chosen)


def _prepare(
    relations: Sequence[str],
    questions: Sequence[Question],
    indices: Mapping[str, list[int]],
    chosen: Indices,
    features: Vectors,
    live: ClassifierTable,
) -> tuple[Support, _Validation]:
    """Build the support set of the chosen questions, and score them with the frozen classifiers."""
    selected = [questions[index] for index in chosen]
    columns = torch.tensor([live.index[relation] for relation in relations])
    labels = torch.tensor([live.index[question.label] for question in selected], dtype=torch.long)
    memorised = torch.from_numpy(_memorised_logits(questions, indices, chosen, features, live))
    parts = []
    for first in range(0, len(selected) + 1, _CHUNK):  # in chunks, since the logits can be large
        chunk = slice(first, first + _CHUNK)
        added = torch.from_numpy(offsets(selected[chunk], live.index))
        logits = torch.from_numpy(live.logits(features[chosen[chunk]])) + added
        logits[torch.arange(len(logits)), labels[chunk]] -= memorised[chunk]
        logits[:, columns] = -torch.inf
        parts.append((added[:, columns], logits.logsumexp(dim=1), *logits.max(dim=1)))
    added, frozen, best_frozen, best_column = map(torch.cat, zip(*parts, strict=True))
    counts = np.array([len(indices[question.label]) for question in selected], np.float32)
    folds = _assign_folds(questions, {q.label: indices[q.label] for q in selected})
    support = Support(
        features=torch.from_numpy(features[chosen]),
        targets=(labels[:, None] == columns).float(),
        offsets=added,
        frozen=frozen,
        weights=torch.from_numpy(balance(counts)),
    )
    validation = _Validation(
        fold=torch.tensor([folds[index] for index in chosen]),
        is_fresh=torch.tensor([question.is_fresh for question in selected], dtype=torch.bool),
        best_frozen=best_frozen,
        frozen_is_right=(best_column == labels) & best_frozen.isfinite(),
    )
    return support, validation


def _assign_folds(
    questions: Sequence[Question], indices: Mapping[str, list[int]]
) -> dict[int, int]:
    """Return each question's fold. It goes by the text's hash, since arrival order varies."""
    return {
        index: rank % FOLDS
        for own in indices.values()
        for rank, index in enumerate(sorted(own, key=lambda n: crc32(questions[n].text.encode())))
    }


def _memorised_logits(
    questions: Sequence[Question],
    indices: Mapping[str, list[int]],
    chosen: Indices,
    features: Vectors,
    live: ClassifierTable,
) -> Vectors:
    """Estimate how much of each question's logit its live classifier owes to training on it.

    Unless this is subtracted, old questions look safer than unseen ones are, and the gate sees no
    interference. A classifier is close to the normalised sum of its examples, so the estimate is
    leave-one-out: the question's cosine to that sum, with and without the question in it.
    """
    labels = {label: n for n, label in enumerate(dict.fromkeys(questions[i].label for i in chosen))}
    sums = np.zeros((len(labels), features.shape[1]), np.float32)
    for label, total in zip(labels, sums, strict=True):
        features[[i for i in indices[label] if not questions[i].is_fresh]].sum(axis=0, out=total)
    own = [labels[questions[index].label] for index in chosen]
    overlap = np.einsum("qw,qw->q", features[chosen], sums[own])
    squared_norm = np.einsum("rw,rw->r", sums, sums)[own] + _PRIOR_SQUARED_NORM
    is_seen = np.array([not questions[index].is_fresh for index in chosen], bool)
    with_it = overlap / np.sqrt(squared_norm)
    without_it = (overlap - 1) / np.sqrt(squared_norm - 2 * overlap + 1)
    lengths = np.linalg.norm(live.weights[[live.index[label] for label in labels]], axis=1)[own]
    return np.asarray(is_seen * lengths * (with_it - without_it), np.float32)


def _out_of_fold(
    meta: MetaParameters, priors: Priors, support: Support, folds: Tensor, is_used: Tensor
) -> Tensor:
    """Return each question's logits under classifiers fitted to the other folds' used questions."""
    logits = torch.empty_like(support.offsets)
    for fold in range(FOLDS):
        held = folds == fold
        fitted = adapt(meta, priors, support.select(is_used & ~held))
        logits[held] = fitted.logits(support.features[held])
    return logits


def _cross_validate(
    meta: MetaParameters,
    priors: Priors,
    support: Support,
    validation: _Validation,
    before: ClassifierBatch,
) -> list[ClassifierEvidence]:
    """Score each relation's live and new classifier out of fold, both against the other new ones.

    A relation's own questions count only if fresh, since the live classifier has seen the rest.
    A win counts by a sigmoid of its margin. With a dozen questions for each relation, a count of
    outright wins is too coarse, and misses the near losses that unseen questions turn into losses.
    """
    is_old = ~validation.is_fresh
    new_logits = _out_of_fold(meta, priors, support, validation.fold, torch.ones_like(is_old))
    new_logits += support.offsets
    old_logits = before.logits(support.features) + support.offsets
    if support.targets[is_old].any():
        # The live classifiers were fitted on all folds. Take from them what that is worth.
        old_logits += _out_of_fold(meta, priors, support, validation.fold, is_old)
        old_logits -= adapt(meta, priors, support.select(is_old)).logits(support.features)

    # Shape (Q, R): the best logit among all the other classifiers, and whether that one is right.
    logits = torch.cat([new_logits, validation.best_frozen[:, None]], dim=1)
    is_right = torch.cat([support.targets.bool(), validation.frozen_is_right[:, None]], dim=1)
    top, winners = logits.topk(2, dim=1)
    rank = (winners[:, :1] == torch.arange(new_logits.shape[1])).long()
    rival, rival_is_right = top.gather(1, rank), is_right.gather(1, winners.gather(1, rank))
    own = support.targets.bool() & validation.is_fresh[:, None]

    asked = own.sum(dim=0)

    def tallies(classifier_logits: Tensor) -> tuple[list[Tally], Tensor]:
        """Return the counts, and what each question adds to accuracy less interference."""
        margins = classifier_logits - rival
        taken = (margins / _SMOOTHING).sigmoid() * rival_is_right * support.weights[:, None]
        lead = classifier_logits - rival.clamp(min=float(meta.unknown))
        won = (lead / _SMOOTHING).sigmoid() * own / asked.clamp(min=1)
        right, displaced = (((margins > 0) & some).sum(dim=0) for some in (own, rival_is_right))
        counts = zip(right.tolist(), displaced.tolist(), taken.sum(dim=0).tolist(), strict=True)
        found = [Tally(wins, lost, round(100 * rate, 2)) for wins, lost, rate in counts]
        return found, 100 * (won - taken)

    (old, worth_before), (new, worth_after) = tallies(old_logits), tallies(new_logits)
    changes = worth_after - worth_before
    gains, errors = changes.sum(dim=0), changes.norm(dim=0)  # the error is that of McNemar's test
    return [
        ClassifierEvidence(int(count), was, now, round(float(gain), 2), round(float(error), 2))
        for count, was, now, gain, error in zip(asked, old, new, gains, errors, strict=True)
    ]
