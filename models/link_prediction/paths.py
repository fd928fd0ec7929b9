"""Finding the paths of up to three hops between two entities. A path's **type** is its hops."""

from typing import NamedTuple

import numpy as np

from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph

MAX_HOPS = 3
NONE = -1
"""Stands for no hop or no entity, and pads arrays of them."""

_MAX_FIRST_EDGES = 120

PathType = tuple[int, ...]


class Paths(NamedTuple):
    hops: Ints  # (paths, 3) padded with NONE
    via: Ints  # (paths, 2) the entities in between, padded with NONE


def encode_types(hops: Ints, graph: SparseGraph) -> Ints:
    """Pack each row of padded hops into one integer, with one digit for each hop."""
    return np.asarray((hops + 1) @ (2 * len(graph.labels) + 1) ** np.arange(MAX_HOPS))


def decode_type(code: int, graph: SparseGraph) -> PathType:
    radix = 2 * len(graph.labels) + 1
    return tuple(digit - 1 for n in range(MAX_HOPS) if (digit := code // radix**n % radix))


def paths_between(graph: SparseGraph, source: int, end: int) -> Paths:
    """Search from both ends. No path passes through a hub or visits an entity twice."""
    _, hop, target = graph.edges
    leaving = _edges_from(graph, np.array([source]))[1]
    direct = leaving[target[leaving] == end]
    first, last = _first_edges(graph, source, end), _first_edges(graph, end, source)
    left, right = _equal_pairs(target[first], target[last])
    first_of_two, last_of_two = first[left], last[right]
    owner, middle = _edges_from(graph, target[first])
    connects = np.isin(target[middle], target[last], kind="table")
    connects &= target[middle] != target[first][owner]
    left, right = _equal_pairs(target[middle[connects]], target[last])
    first, middle, last = first[owner[connects][left]], middle[connects][left], last[right]
    by_length: list[tuple[Ints | int, ...]] = [
        (hop[direct], NONE, NONE, NONE, NONE),
        (hop[first_of_two], hop[last_of_two] ^ 1, NONE, target[first_of_two], NONE),
        (hop[first], hop[middle], hop[last] ^ 1, target[first], target[middle]),
    ]
    table = np.concatenate([np.stack(np.broadcast_arrays(*columns), -1) for columns in by_length])
    return Paths(table[:, :MAX_HOPS], table[:, MAX_HOPS:])


def _first_edges(graph: SparseGraph, entity: int, other_end: int) -> Ints:
    """Return the edges that may begin a longer path. Of too many, keep those to low degrees."""
    edges = graph.edge_offsets[entity] + np.arange(graph.degrees[entity])
    target = graph.edges.target[edges]
    is_hub = graph.degrees[target] > graph.hub_degree
    edges = edges[~is_hub & (target != other_end) & (target != entity)]
    if len(edges) > _MAX_FIRST_EDGES:
        by_degree = np.argsort(graph.degrees[graph.edges.target[edges]], kind="stable")
        edges = edges[by_degree[:_MAX_FIRST_EDGES]]
    return np.asarray(edges)


def _edges_from(graph: SparseGraph, entities: Ints) -> tuple[Ints, Ints]:
    return _expand_ranges(graph.edge_offsets[entities], graph.degrees[entities])


def _equal_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Return all indices i and j for which `left[i] == right[j]`."""
    order = np.argsort(right)
    first, last = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    in_left, in_sorted_right = _expand_ranges(first, last - first)
    return in_left, order[in_sorted_right]


def _expand_ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Return the index of its range and its value, for every integer in these ranges."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]
