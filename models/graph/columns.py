"""A graph read as whole columns of term numbers, for queries over many entities."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from pliant.models.graph.fact_index import FactIndex
from pliant.models.graph.schema_inference import SchemaInference
from pliant.models.graph.snapshot.facts import NO_FACTS, Facts
from pliant.models.graph.snapshot.layout import Array
from pliant.models.graph.terms import ENTITY, INEXACT
from pliant.models.graph.vectors import factorize, spans, stable_order
from pliant.models.time import ALWAYS, FOREVER, Instant, Period

NONE = -1
"""In a column of term numbers, that a path leads nowhere."""

_CACHED_ROWS = 10_000_000  # at some 12 bytes each


class Adjacency:
    """The facts of one relation that hold in a period, from one of their ends to the other.

    They are sorted by `near`, and then as `Graph.neighbours` sorts them.
    """

    def __init__(
        self,
        name: Hashable,
        near: Array,
        far: Array,
        starts: Array,
        ends: Array,
        alike: tuple[Period, Period],
    ) -> None:
        self.name, self.identity, self._alike = name, object(), alike
        self.near, self.far, self.starts, self.ends = near, far, starts, ends
        is_same = near[1:] == near[:-1]
        self.fans_out = bool(is_same.any())
        self.has_repeats = self.fans_out and bool((is_same & (far[1:] == far[:-1])).any())
        """Whether some pair is joined by several facts, which hold at different times."""

    def is_right_for(self, during: Period) -> bool:
        """Return whether just these facts hold in another period too."""
        bounds = zip(self._alike, during, strict=True)
        return during.start < during.end and all(low <= own < high for (low, high), own in bounds)

    def bounds(self, nodes: Array) -> tuple[Array, Array]:
        """Return each node's first row, and the row after its last."""
        if 10 * len(nodes) < len(self.near) or not len(self.near):
            return self.near.searchsorted(nodes), self.near.searchsorted(nodes, "right")
        least = int(self.near[0])
        bounds = np.append(0, np.bincount(self.near - least).cumsum())
        return bounds.take(nodes - least, mode="clip"), bounds.take(nodes - least + 1, mode="clip")


class Bound:
    """What one variable of a query is bound to in each solution.

    Attributes:
        terms: The terms' numbers, or `NONE`.
        facts: The facts of the hop that leads here, if one does.
        rows: The row in `facts` for each solution. None if they are in the same order.
        name: Says how the column was built, if it is cached.
        parents: If the hop multiplied the solutions, the earlier solution that each continues.
    """

    def __init__(
        self,
        columns: "GraphColumns",
        terms: Array,
        facts: Adjacency | None = None,
        rows: Array | None = None,
        name: Hashable = None,
        parents: Array | None = None,
    ) -> None:
        self.name, self.identity, self.parents = name, object(), parents
        self._columns, self.terms, self.facts, self.rows = columns, terms, facts, rows

    def take(self, solutions: Array) -> "Bound":
        rows = solutions if self.rows is None else self.rows[solutions]
        return Bound(self._columns, self.terms[solutions], self.facts, rows)

    def interval(self, solution: int) -> tuple[Instant, Instant]:
        if self.facts is None:
            return ALWAYS, FOREVER
        row = solution if self.rows is None else self.rows[solution]
        return int(self.facts.starts[row]), int(self.facts.ends[row])

    @cached_property
    def is_complete(self) -> bool:
        return bool(self.terms.min(initial=0) != NONE)

    @cached_property
    def dictionary(self) -> tuple[Array, Array]:
        """The different terms, sorted, and each solution's index among them."""
        return factorize(self.terms)

    @cached_property
    def kinds(self) -> list[int]:
        """The different kinds of the terms."""
        present = self.terms if self.is_complete else self.terms[self.terms != NONE]
        with self._columns.lock:
            kinds = self._columns.terms.kinds(present)
        if len(kinds) and kinds.min() == kinds.max():
            return [int(kinds[0])]
        found: list[int] = np.flatnonzero(np.bincount(kinds)).tolist()
        return found

    @cached_property
    def amounts(self) -> Array:
        """Each term's number in its own unit, or NaN."""
        if max(self.kinds, default=ENTITY) < INEXACT:
            return np.broadcast_to(np.nan, len(self.terms))
        with self._columns.lock:
            amounts = self._columns.terms.amounts(np.maximum(self.terms, 0))
        if not self.is_complete:
            amounts[self.terms == NONE] = np.nan
        return amounts


class _Cached(NamedTuple):
    inputs: list[object]
    value: Any
    rows: int


class GraphColumns:
    """Builds columns on demand, and keeps the latest until their facts change.

    Its methods take `lock`, which the graph's writer holds. What they return never changes.
    """

    def __init__(
        self, facts: FactIndex, inference: SchemaInference, lock: AbstractContextManager[object]
    ) -> None:
        self.terms, self.lock = facts.terms, lock
        self._facts, self._inference = facts, inference
        self._cache: LRUCache[Hashable, _Cached] = LRUCache(
            _CACHED_ROWS, lambda cached: min(cached.rows + 100, _CACHED_ROWS // 4)
        )

    def size(self, relation: str) -> int:
        """Return quickly about how many facts a relation has had."""
        with self.lock:
            return sum(map(self._facts.size, self._sources(relation)))

    def entities(self, ids: Iterable[str]) -> Bound | None:
        """Return a column of these entities, or None if the graph lacks one."""
        numbers = [self.terms.number(entity) for entity in dict.fromkeys(ids)]
        return None if None in numbers else Bound(self, np.array(numbers, np.int32))

    def members(self, type_: str) -> Bound:
        """Return the entities of a type, sorted by id."""
        with self.lock:
            numbers, name = self._inference.members(type_), ("type", type_)
            inputs = [self._inference.changes_to(type_)]
            return self._cached(name, inputs, lambda: self._by_id(numbers, name))

    def subjects(self, relations: tuple[str, ...], during: Period) -> Bound:
        """Return the entities that have one of these relations in a period, sorted by id."""

        def build() -> Bound:
            return self._by_id(factorize(np.concatenate([part.near for part in parts]))[0], name)

        with self.lock:
            parts = [self.adjacency(relation, False, during) for relation in relations]
            name = ("subjects", *(part.name for part in parts))
            return self._cached(name, [part.identity for part in parts], build)

    def follow(self, near: Bound, facts: Adjacency, charge: Callable[[int], None]) -> Bound:
        """Return what a hop reaches from each solution. `charge` may refuse a number of rows."""
        if near.name is None:
            return self._join(near.terms, facts, None, charge)
        with self.lock:
            name, inputs = (near.name, facts.name), [near.identity, facts.identity]
            return self._cached(name, inputs, lambda: self._join(near.terms, facts, name, charge))

    def adjacency(self, relation: str, inverse: bool, during: Period) -> Adjacency:
        name = ("facts", relation, inverse, during == Period())
        with self.lock:
            changes = map(self._facts.changes_to, self._sources(relation))
            inputs = [self._inference.succession, *changes]
            cached = self._cache.get(name)
            if not (cached and cached.inputs == inputs and cached.value.is_right_for(during)):
                found = self._adjacency(name, self._all_facts(relation), inverse, during)
                cached = self._cache[name] = _Cached(inputs, found, len(found.near))
            adjacency: Adjacency = cached.value
            return adjacency

    def _cached(self, name: Hashable, inputs: list[Any], build: Callable[[], Bound]) -> Bound:
        cached = self._cache.get(name)
        if not (cached and cached.inputs == inputs):
            bound = build()
            cached = self._cache[name] = _Cached(inputs, bound, len(bound.terms))
        found: Bound = cached.value
        return found

    def _by_id(self, numbers: Array, name: Hashable) -> Bound:
        order = np.argsort(self.terms.ranks(numbers), kind="stable")
        return Bound(self, numbers[order].astype(np.int32), name=name)

    def _join(
        self, nodes: Array, facts: Adjacency, name: Hashable, charge: Callable[[int], None]
    ) -> Bound:
        """Do a left outer join, so a solution from which no fact leads on is kept."""
        if not facts.fans_out and np.array_equal(nodes, facts.near):
            return Bound(self, facts.far, facts, name=name)
        firsts, lasts = facts.bounds(nodes)
        is_reached, parents, rows = lasts > firsts, None, firsts
        if facts.fans_out and (lasts - firsts).max(initial=0) > 1:
            lasts = np.maximum(lasts, firsts + 1)
            charge(int((lasts - firsts).sum()))
            parents = np.repeat(np.arange(len(nodes), dtype=np.int32), lasts - firsts)
            is_reached, rows = is_reached[parents], spans(firsts, lasts)
        terms = np.full(len(rows), NONE, np.int32)
        if len(facts.far):
            terms = np.where(is_reached, facts.far.take(rows, mode="clip"), terms)
        return Bound(self, terms, facts, rows.astype(np.int32), name, parents)

    def _adjacency(self, name: Hashable, facts: Facts, inverse: bool, during: Period) -> Adjacency:
        near, far, starts, ends = facts.subjects, facts.objects, facts.starts, facts.ends
        holds, alike = _holding(starts, ends, during)
        if not holds.all():
            near, far, starts, ends = (column[holds] for column in (near, far, starts, ends))
        order = None
        if inverse:
            near, far = far, near
            order = stable_order(near)
        if far.max(initial=NONE) >= self.terms.stored_count:  # else numbers are in order of text
            sorted_near = near if order is None else near[order]
            if (sorted_near[1:] == sorted_near[:-1]).any():
                order = np.lexsort((self.terms.ranks(far), near))
        if order is not None:
            near, far, starts, ends = (column[order] for column in (near, far, starts, ends))
        return Adjacency(name, near, far, starts, ends, alike)

    def _sources(self, relation: str) -> list[str]:
        succession = self._inference.succession
        current = succession.current(relation)
        return list(succession.sources(current)) if current else []

    def _all_facts(self, relation: str) -> Facts:
        """Return a relation's facts of all times, with those that it inherits, as `Graph` does."""
        sources = self._sources(relation)
        if len(sources) < 2:
            return self._facts.of_relation(sources[0]) if sources else NO_FACTS
        counts_until, parts = {sources[0]: np.full(self.terms.count, FOREVER)}, []
        for source in sources:
            own, until = self._facts.of_relation(source), counts_until[source]
            own = own.take(own.starts < own.ends)
            ends = np.minimum(own.ends, until[own.subjects])
            parts.append(own._replace(ends=ends, revisions=ends))
            began = until.copy()
            np.minimum.at(began, own.subjects, own.starts)
            for earlier, is_merge in self._inference.succession.predecessors.get(source, ()):
                counts_until[earlier] = until if is_merge else began
        return Facts(*map(np.concatenate, zip(*parts, strict=True))).latest()


def _holding(starts: Array, ends: Array, during: Period) -> tuple[Array, tuple[Period, Period]]:
    """Return which facts hold in a period, and the starts and ends of the periods that agree."""
    has_begun, is_unended = starts < during.end, ends > during.start
    since = Period(_bound(ends, ~is_unended, np.max), _bound(ends, is_unended, np.min))
    until = Period(_bound(starts, has_begun, np.max) + 1, _bound(starts, ~has_begun, np.min) + 1)
    if during.start >= during.end:
        return np.zeros(len(starts), bool), (Period(0, 0), Period(0, 0))
    return has_begun & is_unended & (starts < ends), (since, until)


def _bound(instants: Array, chosen: Array, pick: Callable[[Array], Any]) -> Instant:
    if not chosen.any():
        return ALWAYS if pick is np.max else FOREVER
    return int(pick(instants if chosen.all() else instants[chosen]))
