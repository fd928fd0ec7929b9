"""Mining path rules, such as "birthplace, then country, implies citizenship"."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from pliant.models.link_prediction.paths import (
    NONE,
    PathType,
    decode_type,
    encode_types,
    paths_between,
)
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph

Rules = dict[PathType, float]
"""Each path type's confidence: the probability that an entity which it reaches is a true target."""

_FACTS_MINED = 300
_FACTS_WALKED = 48  # the sample from which a rule's misses are estimated
_TYPES_TRIED = 160
_TYPES_KEPT = 80
_SMOOTHING = 4  # misses that are added to each rule


def mine_rules(graph: SparseGraph, relation: int) -> tuple[Rules, Rules]:
    """Return the forward and the backward rules, best first. No fact is evidence for itself."""
    facts = np.random.default_rng(0).permutation(graph.facts_of(relation))[:_FACTS_MINED]
    support: Counter[int] = Counter()
    for subject, _, object_ in facts.tolist():
        paths = paths_between(graph, subject, object_)
        is_itself = (paths.hops[:, 0] == 2 * relation) & (paths.hops[:, 1] == NONE)
        support.update(np.unique(encode_types(paths.hops[~is_itself], graph)).tolist())
    hits = {decode_type(code, graph): n for code, n in support.most_common(20 * _TYPES_TRIED)}
    # Penalise length, because long paths are so many that they would crowd out the short ones.
    tried = sorted(hits, key=lambda hops: -hits[hops] / 3 ** len(hops))[:_TYPES_TRIED]
    forward = {hops: hits[hops] for hops in tried}
    backward = {tuple(hop ^ 1 for hop in hops[::-1]): hits[hops] for hops in tried}
    return (
        _best_rules(graph, 2 * relation, facts[:, 0], forward),
        _best_rules(graph, 2 * relation + 1, facts[:, 2], backward),
    )


def count_paths(
    graph: SparseGraph, sources: Ints, types: Sequence[PathType]
) -> Iterator[tuple[PathType, csr_array]]:
    """Yield each type with the (sources, entities) matrix that counts the paths of that type."""
    prefixes: dict[PathType, csr_array] = {}

    def follow(hops: PathType) -> csr_array:
        if len(hops) == 1:
            return graph.adjacency(hops[0])[sources]
        if hops[:-1] not in prefixes:
            frontier = prefixes[hops[:-1]] = follow(hops[:-1])
            is_back_at_source = frontier.indices == np.repeat(sources, np.diff(frontier.indptr))
            frontier.data[is_back_at_source] = 0
        return prefixes[hops[:-1]] @ graph.adjacency(hops[-1], skip_hubs=True)

    return ((hops, follow(hops)) for hops in types)


def _best_rules(graph: SparseGraph, hop: int, sources: Ints, hits: dict[PathType, int]) -> Rules:
    sample = sources[:_FACTS_WALKED]
    known, rules = graph.adjacency(hop)[sample], {}
    for hops, reached in count_paths(graph, sample, list(hits)):
        misses = (reached.nnz - reached.multiply(known).nnz) * len(sources) / len(sample)
        rules[hops] = hits[hops] / (hits[hops] + misses + _SMOOTHING)
    return dict(Counter(rules).most_common(_TYPES_KEPT))
