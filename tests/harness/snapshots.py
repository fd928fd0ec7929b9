"""Graphs whose elements lie partly in a snapshot, and partly in memory."""

from pliant.models.graph.snapshot.layout import read_arrays, write_arrays
from pliant.models.graph.store import Graph


def from_snapshot(graph):
    return Graph(read_arrays(b"".join(write_arrays(graph.arrays()))))


def in_stages(versions, rng, snapshots=2):
    """Return a graph of (revision, element) pairs that was snapshotted at some random points."""
    cuts, graph = sorted(rng.choices(range(len(versions) + 1), k=snapshots)), Graph()
    for start, end in zip([0, *cuts], cuts, strict=False):
        graph.update(versions[start:end])
        graph = from_snapshot(graph)
    graph.update(versions[cuts[-1] if cuts else 0 :])
    return graph
