"""Each query's best candidates, with the ranker's and the cross-encoder's outputs for them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from pliant.models.link_prediction.cross_encoder import CrossEncoder
from pliant.models.link_prediction.features import FEATURES
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import CandidateSet
from pliant.models.link_prediction.ranker import Ranker, stack_candidates

SHORTLISTED = 8
HEAD_INPUTS = 6 + FEATURES
"""Six scores, led by the ranker's logit and the cross-encoder's, and then the features."""


class Shortlists(NamedTuple):
    targets: Tensor  # (queries, SHORTLISTED) padded with NONE; a required target comes first
    inputs: Tensor  # (queries, SHORTLISTED, HEAD_INPUTS)
    pooled: Tensor  # (queries, SHORTLISTED, CrossEncoder.width)


def shortlist(sets: Sequence[CandidateSet], ranker: Ranker, encoder: CrossEncoder) -> Shortlists:
    ranker_logits, (features, targets) = ranker.score(sets), stack_candidates(sets)
    queries = [found.query for found in sets]
    is_required = (targets == torch.tensor([[q.required] for q in queries])) & (targets != NONE)
    best = (ranker_logits + 1000 * is_required).topk(SHORTLISTED).indices
    targets, rows = targets.gather(1, best), torch.arange(len(sets))[:, None]
    texts = [
        found.context.verbalize(found.query.fact(target))
        for found, row in zip(sets, targets.tolist(), strict=True)
        for target in row
        if target != NONE
    ]
    pooled, logits = torch.zeros(*targets.shape, encoder.width), torch.full(targets.shape, -5.0)
    pooled[targets != NONE], logits[targets != NONE] = encoder.predict(texts)
    log_softmax = ranker_logits.log_softmax(1)[rows, best]
    gap_to_best = logits - logits.amax(1, keepdim=True)
    has_answer = 3 * torch.tensor([[query.has_answer] for query in queries]).expand_as(logits)
    scores = [ranker_logits[rows, best], logits, log_softmax, log_softmax.exp(), gap_to_best]
    inputs = torch.cat([torch.stack([*scores, has_answer], -1) / 3, features[rows, best]], -1)
    return Shortlists(targets, inputs, pooled)
