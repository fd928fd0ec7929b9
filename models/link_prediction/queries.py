"""Queries for a relation's missing facts, and finding their candidates and supporting paths."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pliant.models.embeddings import Vectors
from pliant.models.link_prediction.features import FeatureBatch, FeatureExtractor
from pliant.models.link_prediction.path_rules import Rules, mine_rules
from pliant.models.link_prediction.paths import MAX_HOPS, NONE, encode_types, paths_between
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph
from pliant.models.link_prediction.verbalization import FactText, Triple, fact_text, path_text

_PATHS_READ = 2  # by the cross-encoder
_FUNCTIONAL_BELOW = 1.2  # targets per source


class LinkQuery(NamedTuple):
    """Asks for the target of (source, hop, ?)."""

    hop: int
    source: int
    excluded: Sequence[int] = ()
    required: int = NONE
    """A target that must be among the candidates, however unlikely it is."""
    has_answer: bool = False
    """Whether a target is presumed to be missing. Otherwise the source may lack nothing."""

    def fact(self, target: int) -> Triple:
        subject, object_ = (target, self.source) if self.hop % 2 else (self.source, target)
        return subject, self.hop // 2, object_


class CandidateSet(NamedTuple):
    context: "RelationContext"
    query: LinkQuery
    targets: Ints  # (CANDIDATES,) padded with NONE
    features: Vectors  # (CANDIDATES, FEATURES)


class RelationContext:
    """One relation in one graph, with its path rules, which are mined on first use."""

    def __init__(self, graph: SparseGraph, relation: int) -> None:
        self.graph, self.relation = graph, relation

    def candidate_sets(self, queries: Sequence[LinkQuery]) -> Iterator[CandidateSet]:
        """Yield each query's candidates. The forward queries come first."""
        for batch, features in self.feature_batches(queries):
            candidates = features.candidates(np.array([query.required for query in batch]))
            yield from (CandidateSet(self, *row) for row in zip(batch, *candidates, strict=True))

    def feature_batches(
        self, queries: Sequence[LinkQuery]
    ) -> Iterator[tuple[list[LinkQuery], FeatureBatch]]:
        for direction, rules in enumerate(self._rules):
            remaining = [query for query in queries if query.hop % 2 == direction]
            extractor = FeatureExtractor(self.graph, 2 * self.relation + direction, rules)
            sources = np.array([query.source for query in remaining])
            for features in extractor.batches(sources, [query.excluded for query in remaining]):
                count = len(features.is_excluded)
                yield remaining[:count], features
                remaining = remaining[count:]

    def likely_sources(self, count: int, is_backward: bool = False) -> list[int]:
        """Return the entities most like the relation's subjects, or objects, in type and traits.

        If the hop is functional (one target per source), its sources are left out.
        """
        graph, hop = self.graph, 2 * self.relation + is_backward
        known = graph.adjacency(hop)
        is_source = np.diff(known.indptr) > 0
        by_traits = graph.profiles @ graph.profiles[np.flatnonzero(is_source)].sum(0)
        score = graph.type_similarity(hop) + by_traits / (2 * by_traits.max() + 1e-9)
        if known.nnz < _FUNCTIONAL_BELOW * is_source.sum():
            score[is_source] = 0
        return [n for n in np.argsort(-score, kind="stable")[:count].tolist() if score[n] > 0]

    def explain(self, subject: int, object_: int, count: int, shorten: bool = False) -> list[str]:
        """Return one path in words for each of the best rules, through entities of low degree."""
        graph, (hops, via) = self.graph, paths_between(self.graph, subject, object_)
        order = np.argsort((graph.degrees[via] * (via != NONE)).sum(1), kind="stable")
        codes, firsts = np.unique(encode_types(hops[order], graph), return_index=True)
        confidence = np.array([self._confidences.get(code, 0.0) for code in codes.tolist()])
        best = order[firsts[np.lexsort((firsts, -confidence))[:count]]]
        return [path_text(graph, subject, object_, hops[n], via[n], shorten) for n in best]

    def verbalize(self, fact: Triple) -> FactText:
        """Return the cross-encoder's input for a candidate fact."""
        paths = self.explain(fact[0], fact[2], _PATHS_READ, shorten=True)
        return FactText(fact_text(self.graph, fact), tuple(paths))

    @cached_property
    def _rules(self) -> tuple[Rules, Rules]:
        return mine_rules(self.graph, self.relation)

    @cached_property
    def _confidences(self) -> dict[int, float]:
        return {
            int(encode_types(np.array([*hops, NONE, NONE][:MAX_HOPS]), self.graph)): confidence
            for hops, confidence in self._rules[0].items()
        }


def queries_for(facts: Ints, require_answer: bool = False) -> list[LinkQuery]:
    """Return two queries for each fact: one for its object, and one for its subject."""
    return [
        LinkQuery(2 * relation + direction, source, (), target if require_answer else NONE, True)
        for subject, relation, object_ in facts.tolist()
        for direction, (source, target) in enumerate([(subject, object_), (object_, subject)])
    ]
