"""A compact index of versioned facts."""

import struct
from array import array
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Fact
from pliant.models.graph.object_index import ObjectIndex
from pliant.models.time import ALWAYS, FOREVER, Instant, Period

_RELATION, _OBJECT, _START, _REVISION, _END = range(5)
_WIDTH = 5
_BATCH = 500
_FEW = 48 * _WIDTH  # up to here, plain Python is quicker than a call into NumPy

_pack = struct.Struct(f"{_WIDTH}q").pack
_Row = tuple[int, int, int, int, int]


class _Numbers(dict[Object, int]):
    """Indexing by a term that is new gives it the next number."""

    def __init__(self) -> None:
        self.terms: list[Object] = []

    def __missing__(self, term: Object) -> int:
        self.terms.append(term)
        return self.setdefault(term, len(self))


class FactIndex:
    """Five integers for each version of a fact, in one array for each subject.

    Versions may come in any order and more than once: the highest revision counts. They are only
    appended, and a subject's are put in order when it is next read.
    """

    def __init__(self) -> None:
        self._versions: dict[str, array[int]] = {}
        self._tidy_lengths: dict[str, int] = {}
        self._numbers = _Numbers()
        self.terms = self._numbers.terms
        self.by_object = ObjectIndex()
        self.dated_relations: set[str] = set()

    def __contains__(self, subject: str) -> bool:
        return subject in self._versions

    def __iter__(self) -> Iterator[str]:
        return iter(self._versions)

    def put(self, facts: Iterable[tuple[int, Fact]]) -> list[str]:
        """Each comes with its revision. Returns the subjects that are new."""
        remaining, new = iter(facts), []
        while batch := list(islice(remaining, _BATCH)):
            new += self._put_batch(*zip(*batch, strict=True))
        return new

    def number(self, term: Object) -> int | None:
        """Return a term's place in `terms`, if it has one."""
        return self._numbers.get(term)

    def intern(self, term: Object) -> int:
        """Return a term's place in `terms`, adding the term if it is new."""
        return self._numbers[term]

    def relations(self, subject: str, during: Period) -> list[str]:
        return sorted(str(self.terms[each]) for each in self._distinct(subject, during, _RELATION))

    def objects(self, subject: str, during: Period, limit: int) -> list[Object]:
        """Under any relation."""
        numbers = self._distinct(subject, during, _OBJECT, limit)
        return sorted((self.terms[number] for number in numbers), key=str)

    def intervals(
        self, subject: str, relation: str, during: Period
    ) -> list[tuple[Object, Instant, Instant]]:
        versions, number = self._tidy(subject), self._numbers.get(relation, -1)
        with memoryview(versions)[::_WIDTH] as relations:
            first, last = bisect_left(relations, number), bisect_left(relations, number + 1)
        found = [
            (self.terms[object_], start, end)
            for _, object_, start, _, end in _holding(
                versions[first * _WIDTH : last * _WIDTH], during
            )
        ]
        return sorted(found, key=lambda each: (str(each[0]), each[1])) if found[1:] else found

    def facts(self, subject: str, at: Instant) -> list[Fact]:
        """The facts that hold, each with the whole unbroken interval around that time."""
        merged: defaultdict[tuple[int, int], list[list[int]]] = defaultdict(list)
        for relation, object_, start, _, end in _rows(self._tidy(subject)):
            intervals = merged[relation, object_]
            if intervals and start <= intervals[-1][1]:
                intervals[-1][1] = max(end, intervals[-1][1])
            else:
                intervals.append([start, end])
        facts = [
            Fact(subject, str(self.terms[relation]), self.terms[object_], start, end)
            for (relation, object_), intervals in merged.items()
            for start, end in intervals
            if start <= at < end
        ]
        return sorted(facts, key=lambda fact: (fact.relation, str(fact.object)))

    def _put_batch(self, revisions: Sequence[int], facts: Sequence[Fact]) -> list[str]:
        """Column by column: a large index misses the cache, and tight loops overlap the waits."""
        subjects, relations, objects, starts, ends = zip(*map(astuple, facts), strict=True)
        numbers = [[*map(self._numbers.__getitem__, terms)] for terms in (relations, objects)]
        self.by_object.add([*map(self._numbers.__getitem__, subjects)], *numbers)
        if starts.count(ALWAYS) + ends.count(FOREVER) < 2 * len(facts):
            dated = (fact for fact in facts if fact.start != ALWAYS or fact.end != FOREVER)
            self.dated_relations.update(fact.relation for fact in dated)
        new = [*dict.fromkeys(filterfalse(self._versions.__contains__, subjects))]
        self._versions.update((subject, array("q")) for subject in new)
        rows = map(_pack, *numbers, starts, revisions, ends)
        deque(map(array.frombytes, [*map(self._versions.__getitem__, subjects)], rows), 0)
        return new

    def _distinct(
        self, subject: str, during: Period, column: int, limit: int | None = None
    ) -> list[int]:
        versions = self._tidy(subject)
        if len(versions) <= _FEW:
            return sorted({row[column] for row in _holding(versions, during)})[:limit]
        table = _table(versions)
        numbers = table[_overlaps(table, during), column]
        if column == _OBJECT:
            numbers.sort()
        distinct: list[int] = numbers[np.diff(numbers, prepend=-1) != 0][:limit].tolist()
        return distinct

    def _tidy(self, subject: str) -> "array[int]":
        """Sorted, and with only the highest revision of each fact."""
        versions = self._versions.get(subject)
        if versions is None or self._tidy_lengths.get(subject) == len(versions):
            return versions or array("q")
        if len(versions) <= _FEW:
            latest = {row[:_REVISION]: row for row in sorted(_rows(versions))}
            versions = array("q", list(chain.from_iterable(latest.values())))
        else:
            table = _table(versions)
            table = table[np.lexsort(table.T[::-1])]
            is_last = np.append((table[1:, :_REVISION] != table[:-1, :_REVISION]).any(axis=1), True)
            versions = array("q", table[is_last].tobytes())
        self._versions[subject], self._tidy_lengths[subject] = versions, len(versions)
        return versions


def _rows(versions: "array[int]") -> Iterator[_Row]:
    each = iter(versions)
    return zip(each, each, each, each, each, strict=False)


def _table(versions: "array[int]") -> NDArray[np.int64]:
    """A view. The array cannot grow while it is kept."""
    return np.frombuffer(versions, np.int64).reshape(-1, _WIDTH)


def _overlaps(table: NDArray[np.int64], during: Period) -> NDArray[np.bool]:
    return np.maximum(table[:, _START], during.start) < np.minimum(table[:, _END], during.end)


def _holding(versions: "array[int]", during: Period) -> list[_Row]:
    if len(versions) > _FEW:
        table = _table(versions)
        rows: list[_Row] = table[_overlaps(table, during)].tolist()
        return rows
    since, until = during
    return [
        row
        for row in (_rows(versions) if since < until else ())
        if row[_START] < until and row[_END] > since and row[_START] < row[_END]
    ]
