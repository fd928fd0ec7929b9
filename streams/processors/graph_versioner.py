"""Turning graph deltas into facts with validity intervals.

The results go to `graph-versions`, from which bots build their graph. Relations and stock replies
go to `learning-log`, so that the controller requests models for them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import cast

import msgspec
import numpy as np
from cachetools import LRUCache
from msgspec import Struct

from pliant.models.graph.deltas import Delta, FactDelta
from pliant.models.graph.elements import Element, Fact, Relation, StockReply
from pliant.models.graph.subject_history import SubjectHistory
from pliant.models.graph.validity import Timeline
from pliant.streams.events.internal import RelationEntry, ReplyEntry, Versioned
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic
from pliant.streams.processors.base import StatefulProcessor
from pliant.streams.processors.delta_store import (
    DeltaStore,
    delta_key,
    relation_key,
    relation_range,
    subject_range,
)

_LONG_HISTORY = 16
_DELTAS_CACHED = 200_000
_DELTAS = msgspec.msgpack.Decoder(list[Delta])


class _Matter(Struct, gc=False):
    """The new deltas on one relation of a subject, or with None those that declare the subject."""

    subject: str
    relation: str | None
    first_key: int
    arrived: list[Delta]
    keys: list[int]


class _State(Struct):
    ids: set[int] = set()
    deltas: dict[str, list[bytes]] = {}
    """Before format 4, these two held every id's hash, and each subject's batches of deltas."""
    relations: dict[str, Relation] = {}
    parts: list[bytes] = []
    """The `DeltaStore`, unless a snapshot holds its parts separately."""


class GraphVersioner(StatefulProcessor):
    """The processor of `graph-log`. Metrics and `pliant status` label it `versioner`.

    For a new delta it replays only the earlier ones that bear on it, which usually are none.
    """

    def __init__(self) -> None:
        self._store = DeltaStore()
        self._relations: dict[str, Relation] = {}
        self._long_histories: LRUCache[tuple[str, str | None], tuple[SubjectHistory, int]] = (
            LRUCache(_DELTAS_CACHED, lambda cached: min(cached[1], _DELTAS_CACHED // 8))
        )

    def process(self, entries: list[Delta], record: Record) -> list[Output]:
        return self.version(self.unseen(entries), revision=record.offset + 1)

    def unseen(self, deltas: Iterable[Delta]) -> list[Delta]:
        """Record the deltas' ids, and return those that had not been seen before."""
        return self._store.unseen(deltas)

    def version(self, deltas: Sequence[Delta], revision: int) -> list[Output]:
        """Apply deltas, and return an output for each element of the graph that they change."""
        matters: dict[tuple[str, str | None], _Matter] = {}
        wildcards: defaultdict[str, list[Delta]] = defaultdict(list)
        keys = []
        for delta in deltas:
            name = (delta.subject, delta.relation if isinstance(delta, FactDelta) else None)
            if name[1] is None and isinstance(delta, FactDelta):
                wildcards[delta.subject].append(delta)
                keys.append(_key(delta))
                continue
            if (matter := matters.get(name)) is None:
                matter = matters[name] = _Matter(*name, relation_key(*name), [], [])
            keys.append(delta_key(matter.first_key, delta))
            matter.arrived.append(delta)
            matter.keys.append(keys[-1])
        if wildcards:
            self._add_wildcards(matters, wildcards)
        firsts = [matter.first_key for matter in matters.values()]
        known = self._store.known([*keys, *firsts, *(subject_range(key)[0] for key in firsts)])
        used, outputs = self._store.used(firsts), []
        for matter in matters.values():
            for element in self._extend(matter, known, matter.first_key in used):
                outputs += self._publish(element, revision)
        self._store.add(deltas, keys)
        return outputs

    def counts(self) -> dict[str, int]:
        return {"deltas": self._store.seen}

    def dump(self) -> bytes:
        state = _State(relations=self._relations, parts=list(self._store.dump()))
        return msgspec.msgpack.encode(state)

    def dump_parts(self) -> tuple[bytes, Iterator[bytes]]:
        return msgspec.msgpack.encode(_State(relations=self._relations)), self._store.dump()

    def restore(self, state: bytes) -> None:
        self.restore_parts(state, ())

    def restore_parts(self, state: bytes, parts: Iterable[bytes]) -> None:
        saved = msgspec.msgpack.decode(state, type=_State)
        self._relations, self._store = saved.relations, DeltaStore()
        self._long_histories.clear()
        self._store.restore(chain(saved.parts, parts))
        self._store.add_ids(np.fromiter(saved.ids, np.uint64))
        batches = chain.from_iterable(saved.deltas.values())
        earlier = chain.from_iterable(map(_DELTAS.decode, batches))
        while deltas := list(islice(earlier, _DELTAS_CACHED)):
            self._store.add(deltas, list(map(_key, deltas)))

    def _add_wildcards(
        self, matters: dict[tuple[str, str | None], _Matter], wildcards: Mapping[str, list[Delta]]
    ) -> None:
        """Add the removes that name no relation to every relation that their subject has had."""
        for subject in wildcards:
            for earlier in self._store.read(subject, [subject_range(relation_key(subject, None))]):
                if isinstance(earlier, FactDelta) and earlier.relation is not None:
                    name = (subject, earlier.relation)
                    matters.setdefault(name, _Matter(*name, relation_key(*name), [], []))
        for matter in matters.values():
            if matter.relation is not None and matter.subject in wildcards:
                matter.arrived.extend(wildcards[matter.subject])
                matter.keys.append(matter.first_key)

    def _extend(
        self, matter: _Matter, known: set[int], is_used: bool
    ) -> Sequence[Element | StockReply]:
        """Return what a matter's new deltas change.

        `known` tells which keys the store has, and `is_used` whether it has any of this matter's.
        Until a set or a remove comes, an add is affected only by adds of the same object.
        """
        subject, relation, first = matter.subject, matter.relation, matter.first_key
        unnamed = subject_range(first)[0]
        has_endings = first in known or unnamed in known or first in matter.keys
        is_first = not (is_used or unnamed in known)
        if relation is not None and (
            is_first or (not has_endings and known.isdisjoint(matter.keys))
        ):
            changed = Timeline().extend(cast(list[FactDelta], matter.arrived))
            return [Fact(subject, relation, *key, end) for key, end in changed.items()]
        history, length = self._long_histories.get((subject, relation)) or (
            SubjectHistory(subject),
            0,
        )
        if not length:
            ranges = [(key, key) for key in known.intersection(matter.keys)]
            if relation is not None and has_endings:
                ranges = [relation_range(first), *((key, key) for key in known & {unnamed})]
            earlier = [d for d in self._store.read(subject, ranges) if _bears_on(d, relation)]
            history.extend(earlier)
            length = len(earlier)
        if length >= _LONG_HISTORY and (relation is None or has_endings):
            self._long_histories[subject, relation] = history, length + len(matter.arrived)
        return history.extend(matter.arrived)

    def _publish(self, element: Element | StockReply, revision: int) -> list[Output]:
        if isinstance(element, StockReply):
            return [Output(Topic.LEARNING_LOG, "", ReplyEntry(revision, element))]
        if isinstance(element, Relation):
            return self._announce(element, revision)
        outputs = [Output(Topic.GRAPH_VERSIONS, "", Versioned(revision, element))]
        if isinstance(element, Fact) and element.relation not in self._relations:
            # With revision 0, a declaration of the relation in any partition takes precedence.
            return self._announce(Relation(element.relation), revision=0) + outputs
        return outputs

    def _announce(self, relation: Relation, revision: int) -> list[Output]:
        if self._relations.get(relation.id) == relation:
            return []
        self._relations[relation.id] = relation
        return [
            Output(Topic.GRAPH_VERSIONS, "", Versioned(revision, relation)),
            Output(Topic.LEARNING_LOG, "", RelationEntry(revision, relation)),
        ]


def _key(delta: Delta) -> int:
    relation = delta.relation if isinstance(delta, FactDelta) else None
    return delta_key(relation_key(delta.subject, relation), delta)


def _bears_on(delta: Delta, relation: str | None) -> bool:
    if isinstance(delta, FactDelta):
        return relation is not None and delta.relation in (relation, None)
    return relation is None
