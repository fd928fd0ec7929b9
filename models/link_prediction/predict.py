"""Predicting the missing facts of one relation, with a trained `LinkPredictor`."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from pliant.models.link_prediction.decisions import Shift
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import CandidateSet, LinkQuery, RelationContext
from pliant.models.link_prediction.settings import COLD_START_FACTS
from pliant.models.link_prediction.train import HIDDEN_SHARE, LinkPredictor, Scorer
from pliant.models.link_prediction.training_episodes import leave_one_out

_SCREENING_FACTOR = 4  # subjects that the ranker scores, for each that may get proposals


class Prediction(NamedTuple):
    subject: int
    object: int
    log_odds: float
    """Before the shift that people's decisions give."""


class PredictionRequest(NamedTuple):
    max_subjects: int
    min_belief: float
    missing_share: float = HIDDEN_SHARE
    """How many facts the graph is taken to lack, as a share of those that it has."""
    shift: Shift = Shift(0.0, 0.0)
    asked: Collection[tuple[int, bool]] = ()
    """Entities that each get their best candidate, however unlikely. True marks an object."""
    excluded: Collection[tuple[int, int]] = ()
    """The (subject, object) pairs that must not be predicted."""


def predict_links(
    context: RelationContext, model: LinkPredictor, request: PredictionRequest
) -> list[Prediction]:
    """Return the predictions, the likeliest first."""
    graph, relation = context.graph, context.relation
    if not (sets := _screened(context, model.scorer, request)):
        return []
    is_new = len(graph.facts_of(relation)) <= COLD_START_FACTS
    adapts = is_new and model.scorer.reranker
    scored = model.scorer(sets, leave_one_out(graph, [relation])[relation] if adapts else ())
    # A new relation lacks most of its facts, and the calibrator has learned that.
    prior = 0.0 if is_new else math.log(request.missing_share / HIDDEN_SHARE)
    rows = zip(
        sets, scored.targets.tolist(), (model.calibrator(scored) + prior).tolist(), strict=True
    )
    found: dict[tuple[int, int], float] = {}
    for (_, query, *_), targets, row in rows:
        for target, log_odds in zip(targets, row, strict=True):
            is_wanted = _is_asked(query, request) and log_odds == max(row)
            is_likely = request.shift.belief(log_odds) >= request.min_belief
            if target != NONE and (is_wanted or is_likely):
                subject, _, object_ = query.fact(target)
                found.setdefault((subject, object_), log_odds)
    predictions = (Prediction(*pair, log_odds) for pair, log_odds in found.items())
    return sorted(predictions, key=lambda prediction: -prediction.log_odds)


def _is_asked(query: LinkQuery, request: PredictionRequest) -> bool:
    return (query.source, bool(query.hop % 2)) in request.asked


def _screened(
    context: RelationContext, scorer: Scorer, request: PredictionRequest
) -> list[CandidateSet]:
    """Return all the queries that users asked, and the others with the best ranker scores."""
    excluded = defaultdict(list)
    for subject, object_ in request.excluded:
        excluded[subject, False].append(object_)
        excluded[object_, True].append(subject)
    likely = context.likely_sources(_SCREENING_FACTOR * request.max_subjects)
    queries = [
        LinkQuery(2 * context.relation + is_object, source, excluded[source, is_object])
        for source, is_object in dict.fromkeys([*request.asked, *((n, False) for n in likely)])
    ]
    if not (sets := list(context.candidate_sets(queries))):
        return []
    order = np.argsort(-scorer.ranker.score(sets).amax(1).numpy(), kind="stable").tolist()
    asked = [sets[n] for n in order if _is_asked(sets[n].query, request)]
    others = [sets[n] for n in order if not _is_asked(sets[n].query, request)]
    return asked + others[: request.max_subjects]
