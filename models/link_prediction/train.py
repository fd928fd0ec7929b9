"""Training a link predictor on facts that are hidden from the graph.

No part of it has parameters for a particular relation, so one training serves later relations too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pliant.models.errors import InputError
from pliant.models.link_prediction.calibration import (
    CalibrationData,
    Calibrator,
    Scored,
    train_calibrator,
)
from pliant.models.link_prediction.cross_encoder import CrossEncoder
from pliant.models.link_prediction.maml_head import meta_train
from pliant.models.link_prediction.queries import CandidateSet
from pliant.models.link_prediction.ranker import Ranker, stack_candidates, train_ranker
from pliant.models.link_prediction.reranker import Reranker, train_encoder
from pliant.models.link_prediction.shortlists import SHORTLISTED
from pliant.models.link_prediction.sparse_graph import SparseGraph
from pliant.models.link_prediction.training_episodes import (
    TrainingQueries,
    label_targets,
    training_queries,
)
from pliant.models.training.optimizer import Checkpointer, Tensors

HIDDEN_SHARE = 0.1

_MIN_GRAPH_FACTS = 200
_RERANKED_ONE_IN = 4  # of the open queries, since the cross-encoder is slow


@dataclass(frozen=True)
class Scorer:
    ranker: Ranker
    reranker: Reranker | None = None

    def __call__(
        self, sets: Sequence[CandidateSet], support: Sequence[CandidateSet] = ()
    ) -> Scored:
        """Score each query's best candidates. Only a reranker learns from `support`."""
        if self.reranker:
            return Scored.of(sets, *self.reranker.score(sets, self.ranker, support))
        logits, best = self.ranker.score(sets).topk(SHORTLISTED)
        return Scored.of(sets, stack_candidates(sets)[1].gather(1, best), logits)


@dataclass(frozen=True)
class LinkPredictor:
    scorer: Scorer
    calibrator: Calibrator

    def weights(self) -> Tensors:
        """Return the trained tensors by their stored names. They share memory with the models."""
        parts: dict[str, Mapping[str, torch.Tensor]] = {
            "ranker": self.scorer.ranker.state_dict(),
            "calibrator": self.calibrator.state_dict(),
        }
        if reranker := self.scorer.reranker:
            parts |= {"encoder": reranker.encoder.trainable(), "head": reranker.head}
        return {
            f"{part}.{name}": parts[part][name].detach() for part in parts for name in parts[part]
        }


def train(
    graph: SparseGraph, max_queried: int, encoder: CrossEncoder | None, checkpointer: Checkpointer
) -> LinkPredictor:
    """Hide a tenth of the facts, and learn to find up to `max_queried` of those again."""
    if len(graph.facts) < _MIN_GRAPH_FACTS:
        raise InputError(
            f"training a link predictor needs {_MIN_GRAPH_FACTS} facts between entities, "
            f"and the graph has {len(graph.facts)}"
        )
    hidden = np.random.default_rng(0).permutation(graph.facts)
    hidden = hidden[: int(HIDDEN_SHARE * len(hidden))]
    queries = training_queries(graph.without(hidden), hidden, max_queried, checkpointer)
    ranker, reranker = fit_ranker(queries, checkpointer), None
    if encoder:
        tasks = train_encoder(queries, ranker, encoder, checkpointer)
        reranker = Reranker(encoder, meta_train(tasks, checkpointer))
    return calibrated(Scorer(ranker, reranker), queries, checkpointer)


def fit_ranker(queries: TrainingQueries, checkpointer: Checkpointer, seed: int = 0) -> Ranker:
    torch.manual_seed(seed)
    sets = queries.for_ranker
    return train_ranker(sets, label_targets(sets, queries.true), checkpointer)


def calibrated(
    scorer: Scorer, queries: TrainingQueries, checkpointer: Checkpointer
) -> LinkPredictor:
    """Add a calibrator, fitted on subjects that were picked without knowing what they lack."""
    groups = [(queries.open[:: _RERANKED_ONE_IN if scorer.reranker else 1], list[CandidateSet]())]
    groups += [
        ([found for found in episode.query if not found.query.has_answer], episode.support)
        for episode in queries.episodes
    ]
    parts = [scorer(sets, support) for sets, support in groups if sets]
    scored = Scored(*map(torch.cat, zip(*parts, strict=True)))
    is_true = label_targets([s for sets, _ in groups for s in sets], queries.true, scored.targets)
    is_few_shot = torch.arange(len(is_true)) >= len(groups[0][0])
    data = CalibrationData(scored, is_true, is_few_shot)
    return LinkPredictor(scorer, train_calibrator(data, checkpointer))
