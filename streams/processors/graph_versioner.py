"""Turning graph deltas into facts with validity intervals.

The results go to `graph-versions`, from which bots build their graph. Relations and stock replies
go to `learning-log`, so that the controller requests models for them.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from pliant.models.graph.deltas import Delta
from pliant.models.graph.elements import Element, Fact, Relation, StockReply
from pliant.models.graph.subject_history import SubjectHistory
from pliant.streams.events.internal import RelationEntry, ReplyEntry, Versioned
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic
from pliant.streams.processors.base import StatefulProcessor

_LONG_HISTORY = 32
_DELTAS = msgspec.msgpack.Decoder(list[Delta])


class _State(Struct):
    ids: set[int] = set()
    """A 64-bit hash of the id of every delta seen."""
    deltas: dict[str, list[bytes]] = {}
    """By subject, in the batches in which they came. Encoded, they take a tenth of the memory."""
    relations: dict[str, Relation] = {}


class GraphVersioner(StatefulProcessor):
    """The processor of `graph-log`. Metrics and `pliant status` label it `versioner`."""

    def __init__(self) -> None:
        self._state = _State()
        self._long_histories: dict[str, SubjectHistory] = {}  # short ones are rebuilt when needed

    def process(self, entries: list[Delta], record: Record) -> list[Output]:
        return self.version(filter(self.is_new, entries), revision=record.offset + 1)

    def version(self, deltas: Iterable[Delta], revision: int) -> list[Output]:
        """Apply deltas, and return an output for each element of the graph that they change."""
        by_subject = defaultdict(list)
        for delta in deltas:
            by_subject[delta.subject].append(delta)
        return [
            output
            for subject in by_subject
            for element in self._extend(subject, by_subject[subject])
            for output in self._publish(element, revision)
        ]

    def counts(self) -> dict[str, int]:
        return {"deltas": len(self._state.ids)}

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def restore(self, state: bytes) -> None:
        self._state = msgspec.msgpack.decode(state, type=_State)

    def is_new(self, delta: Delta) -> bool:
        """Record a delta's id, and return whether it had not been seen before."""
        known = len(self._state.ids)
        fingerprint = hashlib.blake2b(delta.stamp.id.encode(), digest_size=8).digest()
        self._state.ids.add(int.from_bytes(fingerprint))
        return len(self._state.ids) > known

    def _extend(self, subject: str, deltas: list[Delta]) -> list[Element | StockReply]:
        batches = self._state.deltas.setdefault(subject, [])
        history = self._long_histories.get(subject)
        if history is None:
            earlier = [delta for batch in batches for delta in _DELTAS.decode(batch)]
            history = SubjectHistory(subject)
            history.extend(earlier)
            if len(earlier) >= _LONG_HISTORY:
                self._long_histories[subject] = history
        batches.append(msgspec.msgpack.encode(deltas))
        return history.extend(deltas)

    def _publish(self, element: Element | StockReply, revision: int) -> list[Output]:
        if isinstance(element, StockReply):
            return [Output(Topic.LEARNING_LOG, "", ReplyEntry(revision, element))]
        if isinstance(element, Relation):
            return self._announce(element, revision)
        outputs = [Output(Topic.GRAPH_VERSIONS, "", Versioned(revision, element))]
        if isinstance(element, Fact) and element.relation not in self._state.relations:
            # With revision 0, a declaration of the relation in any partition takes precedence.
            return self._announce(Relation(element.relation), revision=0) + outputs
        return outputs

    def _announce(self, relation: Relation, revision: int) -> list[Output]:
        if self._state.relations.get(relation.id) == relation:
            return []
        self._state.relations[relation.id] = relation
        return [
            Output(Topic.GRAPH_VERSIONS, "", Versioned(revision, relation)),
            Output(Topic.LEARNING_LOG, "", RelationEntry(revision, relation)),
        ]
