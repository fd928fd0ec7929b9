"""The trainer's copy of the graph, from which the worker also publishes the graph's snapshots."""

import time
from math import inf

import structlog

from pliant.models.errors import PliantError
from pliant.models.graph.snapshot.layout import read_arrays, write_arrays
from pliant.models.graph.store import Graph
from pliant.streams.client import graph_snapshots
from pliant.streams.client.graph_cache import GraphCache, Mapped
from pliant.streams.client.model_store import GRAPH, update_graph
from pliant.streams.log.interface import Log, read_until
from pliant.streams.log.topics import Partition

_MAX_IN_MEMORY = 1_500_000  # elements, unless the graph is so large that a fifth of it is more
_REST_PER_WORK = 10  # while deltas keep coming, snapshots take at most a tenth of the time
_QUIET_SECONDS = 2.0
_RETRY_SECONDS = 600.0

_logger = structlog.get_logger()


class GraphReplica:
    """Keeps most of the graph in a mapped file, so that it takes little of the worker's memory."""

    def __init__(self, log: Log, cache: GraphCache) -> None:
        self.graph = Graph()
        self._log, self._cache = log, cache
        self._positions: dict[Partition, int] = {}
        self._unpublished = 0  # elements
        self._changed_at = self._rest_until = self._retry_at = -inf

    def catch_up(self) -> None:
        if not self._positions:
            loaded = graph_snapshots.load_graph(self._log, self._cache)
            self.graph, self._positions[GRAPH] = loaded or (self.graph, 0)
        for record in read_until(self._log, self._positions, self._log.ends([GRAPH])):
            before = self.graph.updates
            update_graph(self.graph, [record])
            self._unpublished += self.graph.updates - before
            self._changed_at = time.monotonic()
            if self.graph.updates >= max(_MAX_IN_MEMORY, self.graph.stored_facts // 5):
                self._move_to_file(is_kept=False)

    def publish_if_due(self, is_last_chance: bool = False) -> None:
        """Publish a snapshot if bots would replay many elements. A failure is only logged."""
        self.catch_up()
        started = time.monotonic()
        may_start = started >= min(self._rest_until, self._changed_at + _QUIET_SECONDS)
        if self._unpublished < graph_snapshots.MIN_ELEMENTS or started < self._retry_at:
            return
        if not (may_start or is_last_chance):
            return
        try:
            self._log.partitions(graph_snapshots.SNAPSHOTS.topic)  # raises if the topic is missing
            mapped = self._move_to_file(is_kept=True)
            graph_snapshots.publish_snapshot(self._log, mapped, self._positions[GRAPH])
        except (PliantError, OSError) as error:
            _logger.warning("cannot publish a snapshot of the graph", reason=str(error))
            self._retry_at = started + _RETRY_SECONDS
            return
        seconds, self._unpublished = time.monotonic() - started, 0
        self._rest_until = started + _REST_PER_WORK * seconds
        _logger.info("published the graph", bytes=len(mapped.data), seconds=round(seconds, 1))

    def _move_to_file(self, is_kept: bool) -> Mapped:
        mapped = self._cache.store(write_arrays(self.graph.arrays()), is_kept)
        self.graph.take_over(Graph(read_arrays(mapped.data)))
        return mapped
