"""The paths of up to three hops between two entities."""

from typing import NamedTuple

import numpy as np

from pliant.models.link_prediction.sparse_graph import Numbers, Web

MAX_HOPS = 3
NONE = -1

_MAX_FIRST_STEPS = 120


class Paths(NamedTuple):
    hops: Numbers  # (paths, 3) filled up with NONE
    through: Numbers  # (paths, 2) the entities in between, likewise

    def kinds(self, web: Web) -> Numbers:
        return kinds_of(self.hops, web)


def kinds_of(hops: Numbers, web: Web) -> Numbers:
    """One number for each sequence of hops."""
    return np.asarray((hops + 1) @ (2 * len(web.labels) + 1) ** np.arange(MAX_HOPS))


def hops_of(kind: int, web: Web) -> tuple[int, ...]:
    base = 2 * len(web.labels) + 1
    return tuple(digit - 1 for n in range(MAX_HOPS) if (digit := kind // base**n % base))


def paths_between(web: Web, start: int, end: int) -> Paths:
    """None passes through a hub, or meets an entity twice."""
    _, hop, far = web.edges
    leaving = _edges_from(web, np.array([start]))[1]
    direct = leaving[far[leaving] == end]
    first, last = _steps(web, start, end), _steps(web, end, start)
    two, two_last = _matches(far[first], far[last])
    owner, middle = _edges_from(web, far[first])
    is_open = np.isin(far[middle], far[last], kind="table") & (far[middle] != far[first][owner])
    three, three_last = _matches(far[middle[is_open]], far[last])
    lead, middle = first[owner[is_open][three]], middle[is_open][three]
    rows: list[tuple[Numbers | int, ...]] = [
        (hop[direct], NONE, NONE, NONE, NONE),
        (hop[first[two]], hop[last[two_last]] ^ 1, NONE, far[first[two]], NONE),
        (hop[lead], hop[middle], hop[last[three_last]] ^ 1, far[lead], far[middle]),
    ]
    table = np.concatenate([np.stack(np.broadcast_arrays(*each), -1) for each in rows])
    return Paths(table[:, :MAX_HOPS], table[:, MAX_HOPS:])


def _steps(web: Web, entity: int, other: int) -> Numbers:
    """The edges by which a longer path may leave it. Of too many, those to the rarest entities."""
    edges = web.first_edges[entity] + np.arange(web.degrees[entity])
    far = web.edges.far[edges]
    edges = edges[(web.degrees[far] <= web.hub_degree) & (far != other) & (far != entity)]
    if len(edges) > _MAX_FIRST_STEPS:
        rarest = np.argsort(web.degrees[web.edges.far[edges]], kind="stable")
        edges = edges[rarest[:_MAX_FIRST_STEPS]]
    return np.asarray(edges)


def _edges_from(web: Web, entities: Numbers) -> tuple[Numbers, Numbers]:
    return _spread(web.first_edges[entities], web.degrees[entities])


def _matches(left: Numbers, right: Numbers) -> tuple[Numbers, Numbers]:
    """The places of each pair that is equal."""
    order = np.argsort(right)
    first, last = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    owners, places = _spread(first, last - first)
    return owners, order[places]


def _spread(firsts: Numbers, counts: Numbers) -> tuple[Numbers, Numbers]:
    """All the numbers of these ranges, each after the place of its range."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]
