"""The proposals for one relation."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from pliant.models.link_prediction.calibrator import Judged, adapt, logits_of
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import Case, Inquiry, Query
from pliant.models.link_prediction.settings import FEW_FACTS
from pliant.models.link_prediction.shortlists import shortlist
from pliant.models.link_prediction.train import Proposer, judge
from pliant.models.link_prediction.training_episodes import leaving_each_out
from pliant.models.training.optimizer import Tensors

_SCREENED = 4  # subjects that the ranker looks at, for each that the scorer does
_REJECTIONS_LEARNED = 10
_REASONS = 3

Pair = tuple[int, int]


class Proposed(NamedTuple):
    subject: int
    object: int
    belief: float
    paths: list[str]


class Brief(NamedTuple):
    subjects: int
    least_belief: float
    asked: Collection[int] = ()
    """Subjects that are taken to lack a fact, and get their best candidate however unlikely."""
    barred: Mapping[int, list[int]] = {}
    """By subject, the objects that are not to be proposed."""
    rejected: Sequence[Pair] = ()


def propose(inquiry: Inquiry, proposer: Proposer, brief: Brief) -> list[Proposed]:
    """The likeliest first."""
    cases = _promising_cases(inquiry, proposer, brief)
    if not cases:
        return []
    shortlists = shortlist(cases, proposer.ranker, proposer.scorer)
    beliefs = logits_of(adapted_head(inquiry, proposer, brief.rejected), shortlists).sigmoid()
    found = []
    for case, ends, own in zip(cases, shortlists.ends.tolist(), beliefs.tolist(), strict=True):
        subject = case.query.start
        least = min(brief.least_belief, max(own) if subject in brief.asked else 1)
        found += [
            Proposed(subject, end, belief, inquiry.reasons(subject, end, _REASONS))
            for end, belief in zip(ends, own, strict=True)
            if end != NONE and belief >= least
        ]
    return sorted(found, key=lambda each: -each.belief)


def adapted_head(inquiry: Inquiry, proposer: Proposer, rejected: Sequence[Pair]) -> Tensors:
    web, relation = inquiry.web, inquiry.relation
    is_young = len(web.facts_of(relation)) <= FEW_FACTS
    cases = leaving_each_out(web, [relation])[relation] if is_young else []
    true = {each.query.fact(each.query.wanted) for each in cases}
    refused = [Query(2 * relation, s, wanted=o) for s, o in rejected[-_REJECTIONS_LEARNED:]]
    cases += inquiry.cases(refused)
    if not cases:
        return proposer.head
    shortlists, is_true = judge(cases, proposer.ranker, proposer.scorer, true)
    # Of a rejected fact's rivals nothing is known. The end that a query wants comes first.
    shortlists.ends[len(cases) - len(refused) :, 1:] = NONE
    return adapt(proposer.head, Judged(shortlists, is_true))


def _promising_cases(inquiry: Inquiry, proposer: Proposer, brief: Brief) -> list[Case]:
    subjects = dict.fromkeys([*brief.asked, *inquiry.likely_subjects(_SCREENED * brief.subjects)])
    hop = 2 * inquiry.relation
    queries = [
        Query(hop, n, brief.barred.get(n, ()), is_presumed=n in brief.asked) for n in subjects
    ]
    cases = list(inquiry.cases(queries))
    if not cases:
        return []
    is_asked = torch.tensor([each.query.start in brief.asked for each in cases])
    promise = (proposer.ranker.rank(cases).amax(1) + 1000 * is_asked).numpy()
    return [cases[n] for n in np.argsort(-promise, kind="stable")[: brief.subjects]]
