"""Turning graph deltas into facts with validity intervals.

The results go to `graph-versions`, from which bots build their graph. Relations and stock replies
go to `learning-log`, so that the controller requests models for them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import msgspec
import numpy as np
from cachetools import LRUCache
from msgspec import Struct

from pliant.models.graph.deltas import Delta, FactDelta
from pliant.models.graph.elements import Element, Fact, Relation, StockReply
from pliant.models.graph.subject_history import SubjectHistory
from pliant.streams.events.internal import RelationEntry, ReplyEntry, Versioned
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic
from pliant.streams.processors.base import StatefulProcessor
from pliant.streams.processors.delta_store import DeltaStore, KeyRange

_LONG_HISTORY = 16
_DELTAS_CACHED = 200_000
_DELTAS = msgspec.msgpack.Decoder(list[Delta])

_Matter = tuple[str, str | None]
"""A subject with one relation, or with None for the subject's declarations."""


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
        self._long_histories: LRUCache[_Matter, tuple[SubjectHistory, int]] = LRUCache(
            _DELTAS_CACHED, lambda cached: min(cached[1], _DELTAS_CACHED // 8)
        )

    def process(self, entries: list[Delta], record: Record) -> list[Output]:
        return self.version(self.unseen(entries), revision=record.offset + 1)

    def unseen(self, deltas: Iterable[Delta]) -> list[Delta]:
        """Record the deltas' ids, and return those that had not been seen before."""
        return self._store.unseen(deltas)

    def version(self, deltas: Sequence[Delta], revision: int) -> list[Output]:
        """Apply deltas, and return an output for each element of the graph that they change."""
        by_matter: defaultdict[_Matter, list[Delta]] = defaultdict(list)
        wildcards: defaultdict[str, list[Delta]] = defaultdict(list)
        for delta in deltas:
            if not isinstance(delta, FactDelta):
                by_matter[delta.subject, None].append(delta)
            elif delta.relation is None:
                wildcards[delta.subject].append(delta)
            else:
                by_matter[delta.subject, delta.relation].append(delta)
        for subject in wildcards:  # a remove that names no relation bears on all
            for earlier in self._store.read(subject, [KeyRange.of_subject(subject)]):
                if isinstance(earlier, FactDelta) and earlier.relation is not None:
                    by_matter.setdefault((subject, earlier.relation), [])
        keys = list(map(_key, deltas))
        endings = (
            KeyRange.of_relation(subject, named).endings
            for subject, relation in by_matter
            for named in (relation, None)
        )
        known, outputs = self._store.known(chain(keys, endings)), []
        for (subject, relation), arrived in by_matter.items():
            if relation is not None and wildcards:
                arrived += wildcards.get(subject, ())
            for element in self._extend((subject, relation), arrived, known):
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

    def _extend(
        self, matter: _Matter, arrived: list[Delta], known: set[int]
    ) -> list[Element | StockReply]:
        """Return what some deltas change. `known` has those of their keys that the store has."""
        history, length = self._long_histories.get(matter) or (SubjectHistory(matter[0]), 0)
        is_whole = True
        if not length:
            earlier, is_whole = self._earlier(matter, arrived, known)
            history.extend(earlier)
            length = len(earlier)
        if length >= _LONG_HISTORY and is_whole:
            self._long_histories[matter] = history, length + len(arrived)
        return history.extend(arrived)

    def _earlier(
        self, matter: _Matter, arrived: list[Delta], known: set[int]
    ) -> tuple[list[Delta], bool]:
        """Return the stored deltas that bear on some new ones, and whether they are all there are.

        Until a set or a remove comes, an add is affected only by adds of the same object.
        """
        subject, relation = matter
        own, unnamed = KeyRange.of_relation(subject, relation), KeyRange.of_relation(subject, None)
        are_adds = all(isinstance(delta, FactDelta) and delta.op == "add" for delta in arrived)
        if relation is None or (are_adds and known.isdisjoint((own.endings, unnamed.endings))):
            ranges = [KeyRange(key, key) for key in known.intersection(map(own.key_of, arrived))]
            is_whole = relation is None
        else:
            ranges, is_whole = [own, KeyRange(unnamed.endings, unnamed.endings)], True
        found = self._store.read(subject, ranges) if ranges else []
        return [delta for delta in found if _bears_on(delta, relation)], is_whole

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
    return KeyRange.of_relation(delta.subject, relation).key_of(delta)


def _bears_on(delta: Delta, relation: str | None) -> bool:
    if isinstance(delta, FactDelta):
        return relation is not None and delta.relation in (relation, None)
    return relation is None
