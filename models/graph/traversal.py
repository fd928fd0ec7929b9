"""Following a path of relations forward from one entity. Whole queries are run in `query/`."""

from collections.abc import Sequence
from typing import NamedTuple

from pliant.models.graph.paths import Path
from pliant.models.graph.view import GraphView, Neighbour
from pliant.models.time import Period

MAX_FRONTIER = 2000
"""A walk through more entities than this finds nothing, since a partial answer would mislead."""


class Edge(NamedTuple):
    """One fact. `far` is its object, with the fact's interval."""

    subject: str
    relation: str
    far: Neighbour


class Traverser:
    """Walks paths in a graph. It caches facts, so make one for each utterance."""

    def __init__(self, graph: GraphView) -> None:
        self._graph = graph
        self._edges: dict[tuple[str, str, Period], list[Edge]] = {}

    def walk(self, subject: str, path: Path, during: Period) -> list[list[Edge]]:
        """Return the edges of each hop. The last list is empty if the path leads nowhere."""
        hops, frontier = [], [subject]
        for relation in path:
            frontier = frontier if len(frontier) <= MAX_FRONTIER else []
            hops.append([edge for node in frontier for edge in self._step(node, relation, during)])
            frontier = entities_reached(hops[-1])
        return hops

    def _step(self, subject: str, relation: str, during: Period) -> list[Edge]:
        key = (subject, relation, during)
        if key not in self._edges:
            self._edges[key] = [Edge(*key[:2], far) for far in self._graph.neighbours(*key)]
        return self._edges[key]


def entities_reached(edges: Sequence[Edge]) -> list[str]:
    objects = (edge.far.object for edge in edges)
    return list(dict.fromkeys(object_ for object_ in objects if isinstance(object_, str)))
