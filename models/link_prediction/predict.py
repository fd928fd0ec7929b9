"""Predicting the missing facts of one relation, with a trained `LinkPredictor`."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from pliant.models.link_prediction.calibrator import adapt, calibrated_logits
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import CandidateSet, LinkQuery, RelationContext
from pliant.models.link_prediction.settings import COLD_START_FACTS
from pliant.models.link_prediction.shortlists import shortlist
from pliant.models.link_prediction.train import LinkPredictor, label_shortlists
from pliant.models.link_prediction.training_episodes import leave_one_out
from pliant.models.training.optimizer import Tensors

_SCREENING_FACTOR = 4  # subjects that the ranker scores, for each that the cross-encoder does
_REJECTIONS_LEARNED = 10
_PATHS_SHOWN = 3


class Prediction(NamedTuple):
    subject: int
    object: int
    confidence: float
    paths: list[str]


class PredictionRequest(NamedTuple):
    max_subjects: int
    min_confidence: float
    asked: Collection[int] = ()
    """Subjects that are presumed to lack a fact. Each gets its best candidate, however unlikely."""
    excluded: Mapping[int, list[int]] = {}
    """By subject, the objects that must not be predicted."""
    rejected: Sequence[tuple[int, int]] = ()
    """The (subject, object) pairs that a person has rejected, oldest first."""


def predict_links(
    context: RelationContext, model: LinkPredictor, request: PredictionRequest
) -> list[Prediction]:
    """Return the predictions, the most confident first."""
    sets = _screen_subjects(context, model, request)
    if not sets:
        return []
    shortlists = shortlist(sets, model.ranker, model.encoder)
    logits = calibrated_logits(_adapt_calibrator(context, model, request), shortlists)
    predictions = []
    rows = zip(sets, shortlists.targets.tolist(), logits.sigmoid().tolist(), strict=True)
    for found, targets, confidences in rows:
        subject = found.query.source
        threshold = min(request.min_confidence, max(confidences) if subject in request.asked else 1)
        predictions += [
            Prediction(subject, target, confidence, context.explain(subject, target, _PATHS_SHOWN))
            for target, confidence in zip(targets, confidences, strict=True)
            if target != NONE and confidence >= threshold
        ]
    return sorted(predictions, key=lambda prediction: -prediction.confidence)


def _adapt_calibrator(
    context: RelationContext, model: LinkPredictor, request: PredictionRequest
) -> Tensors:
    """Adapt to the latest rejections and, if the relation is new, to its own facts."""
    graph, relation = context.graph, context.relation
    is_new = len(graph.facts_of(relation)) <= COLD_START_FACTS
    sets = leave_one_out(graph, [relation])[relation] if is_new else []
    true = {found.query.fact(found.query.required) for found in sets}
    rejected = request.rejected[-_REJECTIONS_LEARNED:]
    sets += context.candidate_sets([LinkQuery(2 * relation, s, required=o) for s, o in rejected])
    if not sets:
        return model.calibrator
    support = label_shortlists(sets, model.ranker, model.encoder, true)
    # A rejected object leads its shortlist. Mask the other candidates, of which nothing is known.
    support.shortlists.targets[len(sets) - len(rejected) :, 1:] = NONE
    return adapt(model.calibrator, support)


def _screen_subjects(
    context: RelationContext, model: LinkPredictor, request: PredictionRequest
) -> list[CandidateSet]:
    """Keep the subjects that users asked about, and then those with the best ranker score."""
    likely = context.likely_subjects(_SCREENING_FACTOR * request.max_subjects)
    hop, asked = 2 * context.relation, request.asked
    queries = [
        LinkQuery(hop, subject, request.excluded.get(subject, ()), has_answer=subject in asked)
        for subject in dict.fromkeys([*asked, *likely])
    ]
    sets = list(context.candidate_sets(queries))
    if not sets:
        return []
    is_asked = torch.tensor([found.query.source in asked for found in sets])
    priority = (model.ranker.score(sets).amax(1) + 1000 * is_asked).numpy()
    return [sets[n] for n in np.argsort(-priority, kind="stable")[: request.max_subjects]]
