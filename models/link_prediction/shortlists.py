"""The best few candidates of each query, with all that the ranker and the scorer say of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pliant.models.link_prediction.cross_encoder import Scorer
from pliant.models.link_prediction.features import SIGNS
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import Case
from pliant.models.link_prediction.ranker import Ranker

SHORTLISTED = 8
OPINIONS = 6
MEASURES = OPINIONS + SIGNS


class Shortlists(NamedTuple):
    ends: Tensor  # (queries, SHORTLISTED) filled up with NONE
    measures: Tensor  # (queries, SHORTLISTED, MEASURES) first the ranker's logit, then the scorer's
    pooled: Tensor  # (queries, SHORTLISTED, scorer.width)


def shortlist(cases: Sequence[Case], ranker: Ranker, scorer: Scorer) -> Shortlists:
    ranked, ends = ranker.rank(cases), torch.from_numpy(np.stack([each.ends for each in cases]))
    is_wanted = (ends == torch.tensor([[each.query.wanted] for each in cases])) & (ends != NONE)
    best = (ranked + 1000 * is_wanted).topk(SHORTLISTED).indices
    ends, rows = ends.gather(1, best), torch.arange(len(cases))[:, None]
    sentences = [
        case.inquiry.sentence(*case.query.fact(end)[::2])
        for case, own in zip(cases, ends.tolist(), strict=True)
        for end in own
        if end != NONE
    ]
    pooled, read = torch.zeros(*ends.shape, scorer.width), torch.full(ends.shape, -5.0)
    pooled[ends != NONE], read[ends != NONE] = scorer.read(sentences)
    shares = ranked.log_softmax(1)[rows, best]
    opinions = [ranked[rows, best], read, shares, shares.exp(), read - read.amax(1, keepdim=True)]
    opinions.append(3 * torch.tensor([[each.query.is_presumed] for each in cases]).expand_as(read))
    signs = torch.from_numpy(np.stack([each.signs for each in cases]))[rows, best]
    return Shortlists(ends, torch.cat([torch.stack(opinions, -1) / 3, signs], -1), pooled)
