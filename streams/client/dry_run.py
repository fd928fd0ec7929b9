"""The graph as it will be once the worker has caught up, and as further deltas would leave it."""

from collections.abc import Iterable
from datetime import tzinfo

import msgspec

from pliant.models.graph.deltas import Declaration, Delta, FactDelta, Object, Stamp
from pliant.models.graph.store import Graph
from pliant.streams.client.model_store import entries_of
from pliant.streams.events.internal import Versioned
from pliant.streams.events.validation import validate_event
from pliant.streams.log.interface import Log, read_all, read_until
from pliant.streams.log.producer import Checked
from pliant.streams.log.topics import Topic
from pliant.streams.processors.graph_versioner import GraphVersioner
from pliant.streams.processors.ingest import Ingest
from pliant.streams.runtime.clock import now

Triple = tuple[str, str, Object]


class DryRun:
    """A versioner of one's own. Nothing is written."""

    def __init__(self, log: Log, zone: tzinfo) -> None:
        self.graph = Graph()
        self._zone = zone
        self._versioner = GraphVersioner()
        self._revision = 0
        inputs = log.partitions(Topic.GRAPH_DELTAS)
        # Cursors first: what intake moves on meanwhile is then seen twice, and counts once.
        committed_offsets, starts = log.committed_offsets(), log.starts(inputs)
        unread = {
            each: max(
                starts[each], committed_offsets[each].offset if each in committed_offsets else 0
            )
            for each in inputs
        }
        for record in read_all(log, log.partitions(Topic.GRAPH_LOG)):
            self.apply(entries_of(record))
        for record in read_until(log, unread, log.ends(inputs)):
            outputs = Ingest(zone).apply(record)
            self.apply(each for _, _, each in outputs if isinstance(each, FactDelta | Declaration))

    def deltas_of(self, events: Iterable[Checked]) -> list[Delta]:
        """Stamped as if they were sent now."""
        time, deltas = now(), []
        for place, event in enumerate(events):
            raw, stamp = (
                msgspec.msgpack.decode(event.encoded),
                Stamp(time, place, f"{time}/{place}"),
            )
            delta = validate_event(event.topic, raw, stamp, self._zone).output.event
            assert isinstance(delta, FactDelta | Declaration)
            deltas.append(delta)
        return deltas

    def apply(self, deltas: Iterable[Delta]) -> None:
        self._revision += 1
        outputs = self._versioner.version(filter(self._versioner.is_new, deltas), self._revision)
        self.graph.update(
            (each.revision, each.element) for _, _, each in outputs if isinstance(each, Versioned)
        )

    def holding(self) -> set[Triple]:
        at = now()
        return {
            (subject, fact.relation, fact.object)
            for subject in self.graph.subjects()
            for fact in self.graph.facts(subject, at)
        }
