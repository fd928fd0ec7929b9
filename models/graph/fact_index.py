"""The facts of a graph as numbers, by subject and by relation."""

import struct
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, filterfalse, islice

import msgspec
import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Fact
from pliant.models.graph.object_index import ObjectIndex, Triples
from pliant.models.graph.snapshot.facts import NO_FACTS, Facts, StoredFacts, fact_arrays
from pliant.models.graph.snapshot.layout import Array, Arrays, as_array
from pliant.models.graph.terms import Terms
from pliant.models.time import ALWAYS, FOREVER, Instant, Period

_RELATION, _OBJECT, _START, _REVISION, _END = range(5)
_WIDTH = 5
_BATCH = 500
_FEW = 48 * _WIDTH  # for an array up to this length, plain Python is quicker than NumPy

_pack = struct.Struct(f"{_WIDTH}q").pack
_Row = tuple[int, int, int, int, int]


class FactIndex:
    """A snapshot's facts, and in memory the revisions that came after it.

    Each of those is five integers in a flat array for its subject, and a row in a log of all.
    Revisions may arrive in any order and more than once, and the highest one counts. A write only
    appends. A subject's array is sorted and compacted when it is next read.
    """

    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self.terms = Terms(arrays)
        self._stored = StoredFacts(arrays) if arrays else None
        self.by_object = ObjectIndex(self._stored.by_object if self._stored else None)
        self.dated_relations: set[str] = set()
        if arrays:
            self.dated_relations.update(msgspec.msgpack.decode(arrays["facts.dated"].data))
        self._by_subject: dict[str, array[int]] = {}
        self._compacted_lengths: dict[str, int] = {}
        self._log = [array(code) for code in "iiiqqq"]  # the relation, and the columns of `Facts`
        self._logged: Counter[int] = Counter()  # by relation
        self._indexed_by_object = 0

    def __contains__(self, subject: object) -> bool:
        if subject in self._by_subject:
            return True
        return isinstance(subject, str) and self._stored_subject(subject) is not None

    def __iter__(self) -> Iterator[str]:
        if self._stored:
            stored = map(str, self.terms.each(self._stored.subjects()))
            yield from filterfalse(self._by_subject.__contains__, stored)
        yield from self._by_subject

    @property
    def is_empty(self) -> bool:
        return not (self._by_subject or self.stored_count)

    @property
    def stored_count(self) -> int:
        return self._stored.count if self._stored else 0

    def put(self, facts: Iterable[tuple[int, Fact]]) -> list[str]:
        """Add (revision, fact) pairs. Return the subjects that had no fact before."""
        remaining, new = iter(facts), []
        while batch := list(islice(remaining, _BATCH)):
            new += self._put_batch(*zip(*batch, strict=True))
        return [s for s in new if self._stored_subject(s) is None] if self._stored else new

    def index_by_object(self) -> Triples | None:
        """Add the facts since the last call to `by_object`, and return them."""
        first, self._indexed_by_object = self._indexed_by_object, len(self._log[0])
        if first == self._indexed_by_object:
            return None
        relations, subjects, objects = (np.array(part[first:], np.int64) for part in self._log[:3])
        self.by_object.add(added := Triples(subjects, relations, objects))
        return added

    def touching(self, terms: Sequence[int]) -> list[Triples]:
        """Return the triples whose subject or object is one of these terms."""
        relations, subjects, objects = (np.array(part) for part in self._log[:3])
        is_own = np.isin(subjects, terms)
        own = [(subjects[is_own], relations[is_own], objects[is_own])]
        own += [self._stored.triples_of(np.array(terms))] if self._stored else []
        leaving = (Triples(*(column.astype(np.int64) for column in columns)) for columns in own)
        return [*leaving, *self.by_object.leading_to(terms)]

    def changes_to(self, relation: str) -> int:
        """Return a number that rises whenever a relation's facts change."""
        return self._logged[self._number(relation)]

    def size(self, relation: str) -> int:
        """Return the number of a relation's facts, and of the revisions that replaced some."""
        stored = self._stored.of_relation(self._number(relation)) if self._stored else NO_FACTS
        return len(stored.subjects) + self.changes_to(relation)

    def of_relation(self, relation: str) -> Facts:
        """Return a relation's facts of all times, sorted by subject, object and start."""
        number = self._number(relation)
        stored = self._stored.of_relation(number) if self._stored else NO_FACTS
        return stored.updated(self._logged_facts(number)) if self._logged[number] else stored

    def arrays(self, renumbered: Array) -> Arrays:
        """Yield the arrays for a snapshot, in which the terms have these numbers."""

        def translated(facts: Facts) -> Facts:
            subjects, objects = renumbered[facts.subjects], renumbered[facts.objects]
            return facts._replace(subjects=subjects, objects=objects)

        def facts_of(
            relation: int,
        ) -> Facts:  # stored terms keep their order, and so do their facts
            number = numbers[relation]
            stored = translated(self._stored.of_relation(number)) if self._stored else NO_FACTS
            if not self._logged[number]:
                return stored
            return stored.updated(translated(self._logged_facts(number)))

        known = {*self._logged, *(self._stored.relations if self._stored else ())}
        numbers = {int(renumbered[number]): number for number in known}
        yield from fact_arrays(sorted(numbers), facts_of, len(renumbered))
        yield "facts.dated", as_array(sorted(self.dated_relations))

    def relations(self, subject: str, during: Period) -> list[str]:
        numbers = self._distinct(subject, during, _RELATION)
        return sorted(str(self.terms.at(number)) for number in numbers)

    def objects(self, subject: str, during: Period, limit: int) -> list[Object]:
        """Return up to `limit` of a subject's objects, under any relation."""
        numbers = self._distinct(subject, during, _OBJECT, limit)
        return sorted((self.terms.at(number) for number in numbers), key=str)

    def intervals(
        self, subject: str, relation: str, during: Period
    ) -> list[tuple[Object, Instant, Instant]]:
        """Return the object, start and end of each fact that overlaps the period."""
        rows = _rows_during(self._packed(subject, relation), during)
        found = [(self.terms.at(object_), start, end) for _, object_, start, _, end in rows]
        return sorted(found, key=lambda fact: (str(fact[0]), fact[1])) if found[1:] else found

    def count_if_many(self, subject: str, relation: str, during: Period) -> int:
        """Count the intervals without reading them. Return 0 if the subject has few facts."""
        number = self._stored_subject(subject)
        stored = (
            0
            if number is None or not self._stored
            else self._stored.count_of(number, self._number(relation))
        )
        if len(self._by_subject.get(subject, ())) + stored * _WIDTH <= _FEW:
            return 0
        return int(_overlaps(_table(self._packed(subject, relation)), during).sum())

    def history(self, subject: str) -> list[Fact]:
        """Return a subject's facts of all times."""
        return [
            Fact(subject, str(self.terms.at(relation)), self.terms.at(object_), start, end)
            for relation, object_, start, _, end in _rows(self._packed(subject))
            if start < end
        ]

    def facts(self, subject: str, at: Instant) -> list[Fact]:
        """Return the facts that hold at a time, with adjoining intervals merged into one."""
        merged: defaultdict[tuple[int, int], list[list[int]]] = defaultdict(list)
        for relation, object_, start, _, end in _rows(self._packed(subject)):
            intervals = merged[relation, object_]
            if intervals and start <= intervals[-1][1]:
                intervals[-1][1] = max(end, intervals[-1][1])
            else:
                intervals.append([start, end])
        facts = [
            Fact(subject, str(self.terms.at(relation)), self.terms.at(object_), start, end)
            for (relation, object_), intervals in merged.items()
            for start, end in intervals
            if start <= at < end
        ]
        return sorted(facts, key=lambda fact: (fact.relation, str(fact.object)))

    def _put_batch(self, revisions: Sequence[int], facts: Sequence[Fact]) -> list[str]:
        """Add facts column by column, since tight loops overlap a large index's cache misses."""
        subjects, relations, objects, starts, ends = zip(*map(astuple, facts), strict=True)
        numbers = [[*map(self.terms.__getitem__, terms)] for terms in (relations, objects)]
        owners = [*map(self.terms.__getitem__, subjects)]
        columns = (numbers[0], owners, numbers[1], starts, revisions, ends)
        for logged, column in zip(self._log, columns, strict=True):
            logged.extend(column)
        self._logged.update(numbers[0])
        if starts.count(ALWAYS) + ends.count(FOREVER) < 2 * len(facts):
            dated = (fact for fact in facts if fact.start != ALWAYS or fact.end != FOREVER)
            self.dated_relations.update(fact.relation for fact in dated)
        new = [*dict.fromkeys(filterfalse(self._by_subject.__contains__, subjects))]
        self._by_subject.update((subject, array("q")) for subject in new)
        rows = map(_pack, *numbers, starts, revisions, ends)
        # A deque of length 0 runs the appends without a Python loop.
        deque(map(array.frombytes, [*map(self._by_subject.__getitem__, subjects)], rows), 0)
        return new

    def _number(self, relation: str) -> int:
        number = self.terms.number(relation)
        return -1 if number is None else number

    def _stored_subject(self, subject: str) -> int | None:
        """Return a subject's number, if the snapshot has facts of it."""
        if self._stored and (number := self.terms.stored_number(subject)) is not None:
            return number if self._stored.has_subject(number) else None
        return None

    def _logged_facts(self, relation: int) -> Facts:
        relations, *columns = (np.frombuffer(part, part.typecode) for part in self._log)
        return Facts(*columns).take(np.flatnonzero(relations == relation))

    def _packed(self, subject: str, relation: str | None = None) -> "array[int]":
        """Return the highest revisions of a subject's facts, sorted, for one relation or all."""
        packed, number = (
            self._compacted(subject),
            None if relation is None else self._number(relation),
        )
        if packed and number is not None:
            with memoryview(packed)[::_WIDTH] as relations:
                first, last = bisect_left(relations, number), bisect_left(relations, number + 1)
            packed = packed[first * _WIDTH : last * _WIDTH]
        if self._stored and (owner := self.terms.stored_number(subject)) is not None:
            stored = self._stored.packed(owner, number)
            return _latest(stored + packed) if stored and packed else stored or packed
        return packed

    def _distinct(
        self, subject: str, during: Period, column: int, limit: int | None = None
    ) -> list[int]:
        packed = self._packed(subject)
        if len(packed) <= _FEW:
            return sorted({row[column] for row in _rows_during(packed, during)})[:limit]
        table = _table(packed)
        numbers = table[_overlaps(table, during), column]
        if column == _OBJECT:
            numbers.sort()
        distinct: list[int] = numbers[np.diff(numbers, prepend=-1) != 0][:limit].tolist()
        return distinct

    def _compacted(self, subject: str) -> "array[int]":
        """Return a subject's array, sorted and with only the highest revision of each fact."""
        packed = self._by_subject.get(subject)
        if packed is None or self._compacted_lengths.get(subject) == len(packed):
            return packed or array("q")
        packed = self._by_subject[subject] = _latest(packed)
        self._compacted_lengths[subject] = len(packed)
        return packed


def _latest(packed: "array[int]") -> "array[int]":
    if len(packed) <= _FEW:
        latest = {row[:_REVISION]: row for row in sorted(_rows(packed))}
        return array("q", list(chain.from_iterable(latest.values())))
    table = _table(packed)
    table = table[np.lexsort(table.T[::-1])]
    is_last = np.append((table[1:, :_REVISION] != table[:-1, :_REVISION]).any(axis=1), True)
    return array("q", table[is_last].tobytes())


def _rows(packed: "array[int]") -> Iterator[_Row]:
    numbers = iter(packed)
    return zip(numbers, numbers, numbers, numbers, numbers, strict=False)


def _table(packed: "array[int]") -> NDArray[np.int64]:
    """Return a view of shape (rows, _WIDTH). The array cannot grow while the view exists."""
    return np.frombuffer(packed, np.int64).reshape(-1, _WIDTH)


def _overlaps(table: NDArray[np.int64], during: Period) -> NDArray[np.bool]:
    return np.maximum(table[:, _START], during.start) < np.minimum(table[:, _END], during.end)


def _rows_during(packed: "array[int]", during: Period) -> list[_Row]:
    if len(packed) > _FEW:
        table = _table(packed)
        rows: list[_Row] = table[_overlaps(table, during)].tolist()
        return rows
    since, until = during
    return [
        row
        for row in (_rows(packed) if since < until else ())
        if row[_START] < until and row[_END] > since and row[_START] < row[_END]
    ]
