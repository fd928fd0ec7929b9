"""Previewing what deltas would do to the graph, without writing them."""

from collections.abc import Iterable
from datetime import tzinfo

import msgspec

from pliant.models.graph.deltas import Declaration, Delta, FactDelta, Object, Stamp
from pliant.models.graph.store import Graph
from pliant.streams.client.stored_graph import logged_deltas
from pliant.streams.events.internal import Versioned
from pliant.streams.events.validation import validate_event
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import Checked
from pliant.streams.processors.graph_versioner import GraphVersioner
from pliant.streams.runtime.clock import now

Triple = tuple[str, str, Object]


class DryRun:
    """Runs a local graph versioner over all deltas in the log, even those no worker has read."""

    def __init__(self, log: Log, zone: tzinfo) -> None:
        self.graph = Graph()
        self._zone = zone
        self._versioner = GraphVersioner()
        self._revision = 0
        for deltas in logged_deltas(log, zone):
            self.apply(deltas)

    def deltas_of(self, events: Iterable[Checked]) -> list[Delta]:
        """Convert events to deltas, stamped as if they were sent now."""
        time, deltas = now(), []
        for index, event in enumerate(events):
            raw = msgspec.msgpack.decode(event.encoded)
            stamp = Stamp(time, index, f"{time}/{index}")
            delta = validate_event(event.topic, raw, stamp, self._zone).output.event
            assert isinstance(delta, FactDelta | Declaration)
            deltas.append(delta)
        return deltas

    def apply(self, deltas: Iterable[Delta]) -> None:
        self._revision += 1
        outputs = self._versioner.version(self._versioner.unseen(deltas), self._revision)
        versioned = (event for _, _, event in outputs if isinstance(event, Versioned))
        self.graph.update((entry.revision, entry.element) for entry in versioned)

    def current_facts(self) -> set[Triple]:
        """Return the facts that hold now."""
        at = now()
        return {
            (subject, fact.relation, fact.object)
            for subject in self.graph.subjects()
            for fact in self.graph.facts(subject, at)
        }
