"""A snapshot's facts, sorted by relation, with an index by subject and one by object."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from pliant.models.graph.object_index import Run
from pliant.models.graph.snapshot.layout import Array, Arrays, as_array
from pliant.models.graph.vectors import spans, stable_order

_FEW_ROWS = 16
_SHIFT = 32


class Facts(NamedTuple):
    """Revisions of the facts of one relation, as columns."""

    subjects: Array
    objects: Array
    starts: Array
    revisions: Array
    ends: Array

    def take(self, rows: Array | slice) -> "Facts":
        return Facts(*(column[rows] for column in self))

    def latest(self) -> "Facts":
        """Return each fact's highest revision, sorted by subject, object and start."""
        pairs = self.subjects.astype(np.int64) << _SHIFT | self.objects
        order = np.argsort(pairs, kind="stable")
        if (repeats := np.flatnonzero(np.diff(pairs[order]) == 0)).size == 0:
            return self.take(order)
        places = np.union1d(repeats, repeats + 1)  # most pairs occur once, and need no more sorting
        tied = order[places]
        keys = (self.ends, self.revisions, self.starts, pairs)
        order[places] = tied[np.lexsort([key[tied] for key in keys])]
        is_replaced = self.starts[order[repeats]] == self.starts[order[repeats + 1]]
        return self.take(np.delete(order, repeats[is_replaced]))

    def updated(self, newer: "Facts") -> "Facts":
        """Return `latest` of both. These facts must be the result of an earlier `latest`."""
        touched = np.unique(newer.subjects)
        rows = spans(*(self.subjects.searchsorted(touched, side) for side in ("left", "right")))
        patch = Facts(*map(np.append, self.take(rows), newer)).latest()
        kept = Facts(*(np.delete(column, rows) for column in self))
        places = kept.subjects.searchsorted(patch.subjects)
        return Facts(*(np.insert(old, places, new) for old, new in zip(kept, patch, strict=True)))


NO_FACTS = Facts(*(np.zeros(0, kind) for kind in ("i4", "i4", "i8", "i8", "i8")))


class StoredFacts:
    """A pair is a subject with one of its relations. Its facts are adjacent rows."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._facts = Facts(*(arrays[f"facts.{name}"] for name in Facts._fields))
        self._rows_of: dict[int, list[int]] = msgspec.msgpack.decode(arrays["facts.relations"].data)
        self._pairs_of = arrays["subjects.bounds"]
        self._pairs = [arrays[f"pairs.{name}"] for name in ("relations", "firsts", "lasts")]
        self.by_object = Run(arrays["objects.keys"], arrays["objects.subjects"])
        # Single items are several times quicker to read from a memoryview than from an array.
        self._bounds, self._views = self._pairs_of.data, [column.data for column in self._facts]
        self._relations, self._firsts, self._lasts = (column.data for column in self._pairs)

    @property
    def count(self) -> int:
        return len(self._facts.subjects)

    @property
    def relations(self) -> list[int]:
        return list(self._rows_of)

    def subjects(self) -> Array:
        return np.flatnonzero(np.diff(self._pairs_of))

    def has_subject(self, subject: int) -> bool:
        return self._bounds[subject] < self._bounds[subject + 1]

    def of_relation(self, relation: int) -> Facts:
        return self._facts.take(slice(*self._rows_of.get(relation, (0, 0))))

    def count_of(self, subject: int, relation: int) -> int:
        return sum(self._lasts[pair] - self._firsts[pair] for pair in self._find(subject, relation))

    def packed(self, subject: int, relation: int | None) -> "array[int]":
        """Return each fact's relation, object, start, revision and end, for one relation or all."""
        packed, (_, objects, starts, revisions, ends) = array("q"), self._views
        for pair in self._find(subject, relation):
            rows, own = range(self._firsts[pair], self._lasts[pair]), self._relations[pair]
            if len(rows) <= _FEW_ROWS:
                for row in rows:
                    packed.extend((own, objects[row], starts[row], revisions[row], ends[row]))
            else:
                table = np.column_stack(self._facts.take(slice(rows.start, rows.stop)))
                table[:, 0] = own
                packed.frombytes(table.tobytes())
        return packed

    def triples_of(self, subjects: Array) -> tuple[Array, Array, Array]:
        """Return the subject, relation and object of these subjects' facts."""
        subjects = subjects[subjects < len(self._pairs_of) - 1]
        pairs = spans(self._pairs_of[subjects], self._pairs_of[subjects + 1])
        relations, firsts, lasts = (column[pairs] for column in self._pairs)
        rows = spans(firsts, lasts)
        return (
            self._facts.subjects[rows],
            relations.repeat(lasts - firsts),
            self._facts.objects[rows],
        )

    def _find(self, subject: int, relation: int | None) -> range:
        first, last = self._bounds[subject], self._bounds[subject + 1]
        if relation is None:
            return range(first, last)
        first = bisect_left(self._relations, relation, first, last)
        return range(first, first + (first < last and self._relations[first] == relation))


def fact_arrays(relations: Sequence[int], facts_of: Callable[[int], Facts], terms: int) -> Arrays:
    """Yield the arrays that `StoredFacts` reads. `relations` is sorted, and `terms` is a count."""
    parts = {name: [getattr(NO_FACTS, name)] for name in Facts._fields}
    for relation in relations:
        for name, column in zip(Facts._fields, facts_of(relation), strict=True):
            parts[name].append(column)
    sizes = np.array([len(column) for column in parts["subjects"][1:]], np.int64)
    bounds = np.append(0, np.cumsum(sizes)).tolist()
    yield "facts.relations", as_array({key: bounds[n : n + 2] for n, key in enumerate(relations)})
    for name in ("starts", "revisions", "ends"):
        yield from ((f"facts.{name}", column) for column in parts.pop(name))
    subjects, objects = (np.concatenate(parts.pop(name)) for name in ("subjects", "objects"))
    yield "facts.subjects", subjects
    yield "facts.objects", objects
    relation_of = np.repeat(np.array(relations, np.int32), sizes)
    yield from _pair_arrays(subjects, relation_of, terms)
    order = stable_order(objects)
    yield "objects.subjects", subjects[order]
    yield "objects.keys", objects[order].astype(np.int64) << _SHIFT | relation_of[order]


def _pair_arrays(subjects: Array, relations: Array, terms: int) -> Arrays:
    is_first = np.ones(len(subjects), bool)
    is_first[1:] = (subjects[1:] != subjects[:-1]) | (relations[1:] != relations[:-1])
    firsts = np.flatnonzero(is_first).astype(np.int32)
    owners = subjects[firsts]
    yield "subjects.bounds", np.append(0, np.bincount(owners, minlength=terms).cumsum())
    order = stable_order(owners)
    yield "pairs.relations", relations[firsts][order]
    yield "pairs.firsts", firsts[order]
    yield "pairs.lasts", np.append(firsts[1:], np.int32(len(subjects)))[order]
