"""The kinds of path that tend to run beside a relation's facts, and how far each can be trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from pliant.models.link_prediction.paths import NONE, hops_of, paths_between
from pliant.models.link_prediction.sparse_graph import Numbers, Web, ends_of

Hops = tuple[int, ...]
Rules = dict[Hops, float]
"""For each kind of path, the chance that an entity which it reaches is the one that is missing."""

_FACTS_MINED = 300
_FACTS_WALKED = 48
_KINDS_TRIED = 160
_KINDS_KEPT = 80
_SCEPTICISM = 4  # misses that each rule is charged with


def mine_rules(web: Web, relation: int) -> tuple[Rules, Rules]:
    """Forwards and backwards, the most trusted first. No fact is evidence for itself."""
    facts = np.random.default_rng(0).permutation(web.facts_of(relation))[:_FACTS_MINED]
    support: Counter[int] = Counter()
    for subject, _, object_ in facts.tolist():
        paths = paths_between(web, subject, object_)
        is_itself = (paths.hops[:, 0] == 2 * relation) & (paths.hops[:, 1] == NONE)
        support.update(np.unique(paths.kinds(web)[~is_itself]).tolist())
    # Short paths are few, and would be crowded out by the long ones that merely abound.
    kinds = {hops_of(kind, web): hits for kind, hits in support.most_common(20 * _KINDS_TRIED)}
    tried = sorted(kinds, key=lambda hops: -kinds[hops] / 3 ** len(hops))[:_KINDS_TRIED]
    forwards = {hops: kinds[hops] for hops in tried}
    backwards = {tuple(hop ^ 1 for hop in hops[::-1]): kinds[hops] for hops in tried}
    return _trust(web, 2 * relation, facts, forwards), _trust(
        web, 2 * relation + 1, facts, backwards
    )


def walk(web: Web, starts: Numbers, kinds: Sequence[Hops]) -> Iterator[tuple[Hops, csr_array]]:
    """For each kind, how many such paths lead from each start to each entity."""
    reached: dict[Hops, csr_array] = {}

    def follow(hops: Hops) -> csr_array:
        if len(hops) == 1:
            return web.adjacency(hops[0])[starts]
        if hops[:-1] not in reached:
            frontier = reached[hops[:-1]] = follow(hops[:-1])
            frontier.data[frontier.indices == np.repeat(starts, np.diff(frontier.indptr))] = 0
        return reached[hops[:-1]] @ web.adjacency(hops[-1], is_onward=True)

    return ((hops, follow(hops)) for hops in kinds)


def _trust(web: Web, hop: int, facts: Numbers, hits: dict[Hops, int]) -> Rules:
    starts = ends_of(facts[:_FACTS_WALKED], hop)[:, 0]
    known, rules = web.adjacency(hop)[starts], {}
    for hops, reached in walk(web, starts, list(hits)):
        misses = (reached.nnz - reached.multiply(known).nnz) * len(facts) / len(starts)
        rules[hops] = hits[hops] / (hits[hops] + misses + _SCEPTICISM)
    return dict(Counter(rules).most_common(_KINDS_KEPT))
