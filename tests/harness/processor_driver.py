"""Feeding entries to a stream processor directly, with a simulated clock."""

import json
import random
from datetime import UTC

from pliant.models.graph.store import Graph
from pliant.models.time import DAY
from pliant.streams.events.envelopes import pack
from pliant.streams.events.internal import Tick
from pliant.streams.log.records import Record
from pliant.streams.log.topics import Partition, Topic
from pliant.streams.processors.graph_versioner import GraphVersioner
from pliant.streams.processors.ingest import Ingest

START = 20_000 * DAY


def ingest(topic, value, offset=0, time=START, zone=UTC):
    value = value if isinstance(value, bytes) else json.dumps(value).encode()
    return Ingest(zone).apply(Record(Partition(topic), offset, time, value))


def entries(topic, events):
    """Return the internal entries that ingest makes of valid events."""
    outputs = ingest(topic, list(events))
    assert not of_topic(outputs, Topic.DEAD_LETTERS)
    return [output.event for output in outputs]


def of_topic(outputs, topic):
    return [output.event for output in outputs if output.topic is topic]


class ProcessorDriver:
    """Runs one processor in place of a worker, and collects its outputs."""

    def __init__(self, kind, topic):
        self.processor, self.now, self.outputs = kind(), START, []
        self._partition, self._offset = Partition(topic), 0

    def feed(self, *entries, after=0):
        self.now += after
        outputs = []
        for message in pack(self._partition, entries):
            outputs += self.processor.apply(
                Record(self._partition, self._offset, self.now, message.value)
            )
            self._offset += 1
        self.outputs += outputs
        return outputs

    def wait(self, time):
        return self.feed(Tick(), after=time)

    def restart(self):
        """Replace the processor with one that is restored from its snapshot."""
        state, self.processor = self.processor.dump(), type(self.processor)()
        self.processor.restore(state)

    def published(self, topic):
        return of_topic(self.outputs, topic)


def replays(kind, topic, entries):
    """Yield a driver per delivery: in order, packed, reversed, shuffled, duplicated, restarted."""
    shuffled = random.Random(0).sample(entries, len(entries))
    for batches, restarts in (
        ([[entry] for entry in entries], False),
        ([entries], False),
        ([[entry] for entry in reversed(entries)], False),
        ([[entry] for entry in shuffled], False),
        ([[entry] for entry in entries + shuffled], False),
        ([[entry] for entry in entries], True),
    ):
        driver = ProcessorDriver(kind, topic)
        for batch in batches:
            driver.feed(*batch)
            if restarts:
                driver.restart()
        yield driver


def graph_from(driver):
    graph = Graph()
    entries = driver.published(Topic.GRAPH_VERSIONS)
    graph.update((entry.revision, entry.element) for entry in entries)
    return graph


def graph_of(*deltas):
    driver = ProcessorDriver(GraphVersioner, Topic.GRAPH_LOG)
    driver.feed(*entries(Topic.GRAPH_DELTAS, deltas))
    return graph_from(driver)


def add(subject, relation, object_, **fields):
    return {"op": "add", "subject": subject, "relation": relation, "object": object_, **fields}


def entity(name, title, **fields):
    return {"op": "entity", "entity": name, "name": title, **fields}
