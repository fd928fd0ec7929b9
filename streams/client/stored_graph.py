"""Looking up what a log says of single entities, in memory that does not grow with the graph."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import tzinfo

import msgspec

from pliant.models.graph.deltas import Declaration, Delta, FactDelta, Object
from pliant.models.graph.descriptions import Description
from pliant.models.graph.elements import Element, Entity, Fact, Relation, StockReply
from pliant.models.graph.subject_history import SubjectHistory
from pliant.models.time import FOREVER
from pliant.streams.client.model_store import entries_of
from pliant.streams.log.interface import Log, read_until
from pliant.streams.log.topics import Topic
from pliant.streams.processors.ingest import Ingest

_DELTAS = msgspec.msgpack.Decoder(list[Delta])


def logged_deltas(log: Log, zone: tzinfo, only_unprocessed: bool = False) -> Iterator[list[Delta]]:
    """Yield the deltas of each record in the log, even those that no worker has read."""
    inputs, ingested = log.partitions(Topic.GRAPH_DELTAS), log.partitions(Topic.GRAPH_LOG)
    # Offsets are read first, so a delta ingested meanwhile is seen twice and not missed.
    committed, starts = log.committed_offsets(), log.starts([*inputs, *ingested])
    for partition in committed.keys() & (starts if only_unprocessed else inputs):
        starts[partition] = max(starts[partition], committed[partition].offset)
    yield from map(entries_of, read_until(log, starts, log.ends(ingested)))
    for record in read_until(log, starts, log.ends(inputs)):
        outputs = Ingest(zone).apply(record)
        yield [event for _, _, event in outputs if isinstance(event, FactDelta | Declaration)]


class StoredGraph:
    """Copies the deltas of the wanted subjects to a temporary file, which it indexes by subject."""

    def __init__(self, log: Log, zone: tzinfo, is_wanted: Callable[[str], bool]) -> None:
        self._file = sqlite3.connect("")  # SQLite deletes a file without a name when it is closed
        self._file.execute("create table deltas (subject text, batch blob)")
        for deltas in logged_deltas(log, zone):
            by_subject = defaultdict(list)
            for delta in deltas:
                by_subject[delta.subject].append(delta)
            batches = (
                (subject, msgspec.msgpack.encode(batch))
                for subject, batch in by_subject.items()
                if is_wanted(subject)
            )
            self._file.executemany("insert into deltas values (?, ?)", batches)
        self._is_empty = not self._file.total_changes
        self._file.execute("create index by_subject on deltas (subject)")

    def close(self) -> None:
        self._file.close()

    def subjects(self, prefix: str = "") -> Iterator[str]:
        query = "select distinct subject from deltas where subject >= ? order by subject"
        for (subject,) in self._file.execute(query, [prefix]):
            if not subject.startswith(prefix):
                return
            yield subject

    def describe(self, subject: str) -> Description:
        """Return an entity's declaration, and its facts that have no end."""
        fields: dict[str, object] = {}
        objects: defaultdict[str, dict[Object, None]] = defaultdict(dict)
        for element in self._elements(subject):
            if isinstance(element, Entity):
                fields = {"name": element.name, "type": element.type, "aliases": element.aliases}
            elif isinstance(element, Fact) and element.end == FOREVER:
                objects[element.relation][element.object] = None
        return Description(subject, fields, dict(objects))

    def relation(self, relation: str) -> Relation | None:
        """Return a relation's declaration, if it has one."""
        return next((e for e in self._elements(relation) if isinstance(e, Relation)), None)

    def _elements(self, subject: str) -> list[Element | StockReply]:
        if self._is_empty:
            return []
        query = "select batch from deltas where subject = ? order by rowid"
        by_id: dict[str, Delta] = {}
        for (batch,) in self._file.execute(query, [subject]):
            for delta in _DELTAS.decode(batch):
                by_id.setdefault(delta.stamp.id, delta)
        return SubjectHistory(subject).extend(by_id.values())
