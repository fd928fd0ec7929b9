"""Features of every entity as the target of (source, hop, ?), and the candidates that they pick."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pliant.models.embeddings import Vectors, unit
from pliant.models.link_prediction.path_rules import Rules, count_paths
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph

CANDIDATES = 100
FEATURES = 29
NAME_FEATURES = [8, 9, 10, 24]
"""The indices of the features that depend on the names' embeddings."""
QUERY_FEATURES = list(range(16, 27))
"""The indices of the features that describe the source and the relation, and no candidate."""

_CELLS_PER_BATCH = 2_000_000  # queries times entities
_SMOOTHING = 4
_MAX_TRAIT_TARGETS = 3000  # a trait that leads to more targets says little, and is slow
_SAMPLED_FACTS = 2000


class Candidates(NamedTuple):
    targets: Ints  # (queries, CANDIDATES) padded with NONE
    features: Vectors  # (queries, CANDIDATES, FEATURES)


class FeatureBatch(NamedTuple):
    """The features for a batch of queries. Each array broadcasts to (queries, entities)."""

    path_scores: list[Vectors]
    name_scores: list[Vectors]
    context: list[Vectors]
    is_excluded: np.typing.NDArray[np.bool]

    def heuristic_score(self) -> Vectors:
        """Return the sum of the max-normalised scores, plus a bonus for the right type."""
        total = np.zeros(self.is_excluded.shape, np.float32)
        for score in (*self.path_scores, *self.name_scores):
            allowed = np.where(self.is_excluded, np.float32(0), score)
            total += allowed / (allowed.max(1, keepdims=True) + 1e-9)
        return np.where(self.is_excluded, -np.inf, total + self.context[0] / 2)

    def candidates(self, required: Ints | None = None) -> Candidates:
        """Pick each query's best entities, plus its `required` one unless that is NONE."""
        heuristic, count = self.heuristic_score(), min(CANDIDATES, self.is_excluded.shape[1])
        if required is not None:
            heuristic[required != NONE, required[required != NONE]] = np.inf
        targets = np.argpartition(-heuristic, count - 1)[:, :count]
        cells, shape = (np.arange(len(targets))[:, None], targets), heuristic.shape
        scores = [np.broadcast_to(score, shape)[cells] for score in self.path_scores]
        scores += [np.broadcast_to(score, shape)[cells] for score in self.name_scores]
        context = [np.broadcast_to(feature, shape)[cells] for feature in self.context]
        features = np.stack([*(np.log(score + 1e-4) / 3 + 1 for score in scores), *context], -1)
        padding = (0, 0), (0, CANDIDATES - count)
        targets = np.where(self.is_excluded[cells], NONE, targets)
        targets = np.pad(targets, padding, constant_values=NONE)
        return Candidates(targets, np.pad(features, (*padding, (0, 0))).astype(np.float32))


class FeatureExtractor:
    """Computes the features for one hop. Its **peers** are the entities that have that hop."""

    def __init__(self, graph: SparseGraph, hop: int, rules: Rules) -> None:
        self._graph, self._hop, self._rules = graph, hop, rules
        self._known = graph.adjacency(hop)
        self._peers = np.flatnonzero(np.diff(self._known.indptr))
        self._popularity = self._known.sum(0)

    def batches(self, sources: Ints, excluded: Sequence[Sequence[int]]) -> Iterator[FeatureBatch]:
        """Yield features for the sources. Each also excludes itself and its known targets."""
        size = max(1, _CELLS_PER_BATCH // len(self._graph.names))
        for first in range(0, len(sources), size):
            batch = sources[first : first + size]
            is_excluded = self._known[batch].toarray() > 0
            for row, source, others in zip(is_excluded, batch, excluded[first:], strict=False):
                row[[source, *others]] = True
            best, second_best, total, by_count = self._rule_scores(batch)
            paths = [best, total, *self._trait_scores(batch), self._popularity / self._known.nnz]
            context = [*self._context(batch), np.sqrt(second_best), np.sqrt(by_count)]
            yield FeatureBatch(paths, self._name_scores(batch), context, is_excluded)

    def _rule_scores(self, sources: Ints) -> Vectors:
        """Aggregate the confidences of the rules that reach each entity: (4, sources, entities)."""
        width = len(self._graph.names)
        best, second_best, total, by_count = scores = np.zeros((4, len(sources) * width), "float32")
        for hops, reached in count_paths(self._graph, sources, list(self._rules)[::-1]):
            cells = np.repeat(np.arange(len(sources)) * width, np.diff(reached.indptr))
            cells, confidence = cells + reached.indices, self._rules[hops]
            second_best[cells], best[cells] = best[cells], confidence  # the best rule comes last
            total[cells] += confidence
            by_count[cells] += confidence * np.log1p(reached.data)
        return scores.reshape(4, -1, width)

    def _trait_scores(self, sources: Ints) -> list[Vectors]:
        """Score by rules with a constant, such as "whoever was born in Oslo speaks Norwegian".

        Such rules run forward from the source's traits, and backward from those of its known
        targets. Their 2-norm and 6-norm pool them. The last score is a vote of similar peers.
        """
        graph, peer_targets = self._graph, self._known[self._peers]
        traits, peer_counts = graph.traits[sources], np.diff(self._peers_by_trait.indptr)
        used = np.unique(traits.indices)
        used = used[(peer_counts[used] > 0) & (self._targets_per_trait[used] <= _MAX_TRAIT_TARGETS)]
        counts = self._peers_by_trait[used] @ peer_targets
        forward = _divide(counts, peer_counts[used][:, None] + _SMOOTHING)
        counts = self._known[sources] @ graph.traits
        backward = _divide(counts, np.diff(graph.entities_by_trait.indptr) + _SMOOTHING)
        similarity = (graph.profiles[sources] @ self._peer_profiles).toarray()
        similarity[sources[:, None] == self._peers] = 0
        votes = similarity**2 / ((similarity**2).sum(1, keepdims=True) + 1e-4)
        return [
            *((traits[:, used] @ forward.power(p)).toarray() ** (1 / p) for p in (2, 6)),
            *((backward.power(p) @ graph.entities_by_trait).toarray() ** (1 / p) for p in (2, 6)),
            votes @ peer_targets,
        ]

    def _name_scores(self, sources: Ints) -> list[Vectors]:
        vectors = self._graph.vectors
        similarity = vectors[sources] @ vectors.T
        votes = np.exp(20 * (similarity[:, self._peers] - 1)) * (sources[:, None] != self._peers)
        votes /= votes.sum(1, keepdims=True) + 1e-12  # the peers that are named like the source
        expected = unit(votes @ self._peer_target_vectors)
        return [
            np.exp(6 * (similarity - 1)),  # is named like the source
            votes @ self._known[self._peers] * np.float32(vectors.size > 0),  # is a voter's target
            np.exp(6 * (expected @ vectors.T - 1)),  # is named like the voters' targets
        ]

    def _context(self, sources: Ints) -> list[Vectors]:
        """Describe the target, the pair, the source and the relation, in that order."""
        graph, (source_type, target_type) = self._graph, self._type_similarities
        of_source = (np.log1p(np.diff(self._known.indptr)) / 2, source_type, self._log_degrees)
        return [
            target_type,
            self._log_degrees,
            np.log1p(self._popularity),
            graph.link_counts[sources].sign().toarray(),
            np.sqrt((graph.profiles[sources] @ graph.profiles_by_trait).toarray()),
            *(feature[sources, None] for feature in of_source),
            *self._relation_statistics,
        ]

    @cached_property
    def _relation_statistics(self) -> list[Vectors]:
        """Describe the relation by statistics, because the ranker is never given its id."""
        graph, known = self._graph, self._known
        source, target = (ends[:: 1 + known.nnz // _SAMPLED_FACTS] for ends in known.nonzero())
        statistics = (
            np.log(known.nnz) / 4,
            np.log(known.nnz / len(self._peers)) / 2,  # targets per source
            np.log(known.nnz / np.count_nonzero(self._popularity)) / 2,  # sources per target
            np.sqrt(max(self._rules.values(), default=0)),
            known[target, source].mean(),  # symmetry
            3 * (graph.vectors[source] * graph.vectors[target]).sum(1).mean(),
            np.sqrt(graph.profiles[source].multiply(graph.profiles[target]).sum(1).mean()),
            (self._popularity[target] > 1).mean(),
        )
        return [np.array([statistic], np.float32) for statistic in statistics]

    @cached_property
    def _type_similarities(self) -> tuple[Vectors, Vectors]:
        return self._graph.type_similarity(self._hop), self._graph.type_similarity(self._hop ^ 1)

    @cached_property
    def _log_degrees(self) -> Vectors:
        return np.asarray(np.log1p(self._graph.degrees) / 3, np.float32)

    @cached_property
    def _peers_by_trait(self) -> csr_array:
        return self._graph.traits[self._peers].T.tocsr()

    @cached_property
    def _peer_target_vectors(self) -> Vectors:
        return unit(self._known[self._peers] @ self._graph.vectors)

    @cached_property
    def _targets_per_trait(self) -> Ints:
        return np.asarray(self._peers_by_trait @ np.diff(self._known.indptr)[self._peers])

    @cached_property
    def _peer_profiles(self) -> csr_array:
        return self._graph.profiles[self._peers].T.tocsr()


def _divide(counts: csr_array, totals: Ints) -> csr_array:
    return counts.multiply((1 / totals).astype(np.float32)).tocsr()
