"""Ranking metrics. Ranks are filtered (other true targets do not compete), and ties averaged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.link_prediction.features import FeatureBatch
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import (
    CandidateSet,
    LinkQuery,
    RelationContext,
    queries_for,
)
from pliant.models.link_prediction.sparse_graph import Ints

Ranks = NDArray[np.float64]


class RankingTest(NamedTuple):
    candidates: CandidateSet
    answer: int
    fallback_rank: float
    """The answer's rank by the heuristic score, which counts if the answer is not a candidate."""


class FilteredTests:
    """Makes tests in which a query excludes all its true targets but one."""

    def __init__(self, true_facts: Ints) -> None:
        self._targets: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
        for query in queries_for(true_facts, require_answer=True):
            self._targets[query.hop, query.source].add(query.required)

    def make(
        self, context: RelationContext, facts: Ints
    ) -> Iterator[tuple[RankingTest, RankingTest]]:
        """Yield the tests for both ends of each fact, with and without the name scores."""
        queries = [
            query._replace(excluded=[*self._targets[query.hop, query.source] - {query.required}])
            for query in queries_for(facts, require_answer=True)
        ]
        for batch, full in context.feature_batches(queries):
            nameless = full._replace(name_scores=[np.zeros(1, np.float32)] * len(full.name_scores))
            both = (_tests(context, batch, features) for features in (full, nameless))
            yield from zip(*both, strict=True)


def rank_of(scores: Vectors, index: int) -> float:
    return float((scores > scores[index]).sum() + ((scores == scores[index]).sum() + 1) / 2)


def ranks(tests: Sequence[RankingTest], scores: Vectors) -> Ranks:
    """Return each answer's rank, given (tests, CANDIDATES) scores."""
    fallback = np.array([test.fallback_rank for test in tests], np.float64)
    return reranked(tests, fallback, np.stack([test.candidates.targets for test in tests]), scores)


def reranked(tests: Sequence[RankingTest], before: Ranks, targets: Ints, scores: Vectors) -> Ranks:
    """Return each answer's rank among its scored `targets`, or its old rank if it is not one."""
    after = before.copy()
    for row, index in np.argwhere(targets == [[test.answer] for test in tests]):
        after[row] = rank_of(scores[row], index)
    return after


def summary(found: Ranks) -> str:
    """Format MRR, mean rank and Hits@k. The 95% interval counts a fact's two queries as one."""
    error = 1.96 * (1 / found).std() / (len(found) / 2) ** 0.5
    hits = " | ".join(f"{(found <= k).mean():.3f}" for k in (1, 3, 10))
    return f"{(1 / found).mean():.3f} ± {error:.3f} | {found.mean():.0f} | {hits}"


def _tests(
    context: RelationContext, queries: Sequence[LinkQuery], batch: FeatureBatch
) -> Iterator[RankingTest]:
    rows = zip(queries, batch.heuristic_score(), *batch.candidates(), strict=True)
    for query, heuristic, targets, features in rows:
        candidates = CandidateSet(context, query._replace(required=NONE), targets, features)
        fallback_rank = max(rank_of(heuristic, query.required), len(targets) + 1)
        yield RankingTest(candidates, query.required, fallback_rank)
