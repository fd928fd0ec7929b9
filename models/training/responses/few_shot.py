"""Fitting the network to one domain, and the counts by which the gate judges the fit."""

from collections.abc import Sequence

import numpy as np
import torch

from pliant.models.embeddings import Encoder, Weights
from pliant.models.release.offline_gate import DomainEvidence
from pliant.models.responses.histories import UNLABELLED, Histories, embed_texts, histories_of
from pliant.models.responses.network import Rows, encode_histories, encode_replies
from pliant.models.responses.selector import Fit, Selector
from pliant.models.responses.transcripts import Library, Transcript
from pliant.models.training.optimizer import Checkpointer, as_tensors
from pliant.models.training.responses.meta_learning import (
    Domain,
    Regime,
    fit_rows,
    meta_train,
    on_torch,
)

_LEAST_TO_TUNE = 4
_STEPS_A_DIALOGUE = 2
_MAX_STEPS = 120
_TUNING = Regime((0, 0, 5), 0.0015, frozen="switch")  # it would learn that nothing goes wrong
_FOLDS = 2


def domain_of(library: Library, transcripts: Sequence[Transcript], encoder: Encoder) -> Domain:
    said = embed_texts([each.said for transcript in transcripts for each in transcript], encoder)
    replies = embed_texts(list(library.values()), encoder)
    return Domain(replies, histories_of(transcripts, list(library), said))


def adapt(weights: Weights, domain: Domain, seed: int = 0) -> Fit:
    """Tune the selector on episodes cut from the domain itself, and then fit its rows."""
    dialogues = len(np.unique(domain.turns.dialogue))
    if dialogues >= _LEAST_TO_TUNE:
        weights = meta_train(
            weights,
            [domain],
            min(_MAX_STEPS, _STEPS_A_DIALOGUE * dialogues),
            Checkpointer(),
            seed,
            _TUNING,
        )
    return with_rows(weights, domain)


def with_rows(weights: Weights, domain: Domain) -> Fit:
    tensors, replies, turns = (
        as_tensors(weights),
        torch.tensor(domain.replies),
        on_torch(domain.turns),
    )
    states = encode_histories(tensors, turns, replies, torch)
    rows = fit_rows(tensors, encode_replies(tensors, replies, torch), states, turns.right)
    return Fit(weights, domain.replies, Rows(*(each.numpy() for each in rows)))


def cross_validate(
    weights: Weights, domain: Domain, live: Selector, as_live: Histories, fresh: Sequence[int]
) -> DomainEvidence:
    """Each fresh dialogue is judged by the live selector, and by a fit that has not seen it.

    `as_live` has the same turns, as the live selector's encoder reads them.
    """
    asked = before = gained = lost = 0
    everything = np.unique(domain.turns.dialogue)
    for held_out in (fresh[fold::_FOLDS] for fold in range(min(_FOLDS, len(fresh)))):
        rest = domain._replace(turns=domain.turns.of(np.setdiff1d(everything, held_out)))
        was_right = _is_right(live.fit, as_live.of(held_out))
        is_right = _is_right(adapt(weights, rest), domain.turns.of(held_out))
        asked, before = asked + len(is_right), before + int(was_right.sum())
        gained += int((is_right & ~was_right).sum())
        lost += int((was_right & ~is_right).sum())
    return DomainEvidence(asked, before, gained, lost)


def _is_right(fit: Fit, turns: Histories) -> np.typing.NDArray[np.bool]:
    is_right = fit.judge(turns).attention.argmax(-1) == turns.right
    return np.asarray(is_right[turns.right != UNLABELLED])
