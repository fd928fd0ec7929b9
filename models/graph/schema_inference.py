"""Deriving a graph's schema from its facts, a batch at a time."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np
from msgspec import Struct

from pliant.models.graph.object_index import Numbers, Triples
from pliant.models.graph.schema import SAMPLE_SIZE, EntityType, Field, Schema
from pliant.models.graph.snapshot.layout import Array, Arrays, as_array
from pliant.models.graph.succession import Succession
from pliant.models.graph.terms import Terms

_NO_GROUP = 0
_SHIFT = 32
_LOW_BITS = (1 << _SHIFT) - 1
_ROWS_SAMPLED = 4096


@dataclass
class _Observed:
    """What was seen of one relation in one group."""

    target_groups: Counter[int] = field(default_factory=Counter)
    sample: dict[int, None] = field(default_factory=dict)


class _Stored(Struct, array_like=True):
    groups: list[tuple[str | int, int]]
    sizes: Mapping[int, int]
    observed: Sequence[tuple[int, int, Mapping[int, int], list[int]]]


class SchemaInference:
    """Puts each entity in a group, and records which relations lead from and to each group.

    A group is a declared type, or else the untyped entities that were first seen with the same
    relation. Untyped groups are merged into one type if they share a relation, or are the objects
    of one. An update costs time in proportion to its own size, not to the graph's.
    """

    def __init__(self, terms: Terms, arrays: Mapping[str, Array] | None = None) -> None:
        self._terms = terms
        self._group_of_term = array("i")
        self._groups: dict[str | int, int] = {}  # by declared type, or by the number of a relation
        self._sizes: Counter[int] = Counter()
        self._observed: defaultdict[tuple[int, int], _Observed] = defaultdict(_Observed)
        self._type_of_group: dict[int, EntityType] = {}
        self._schema: Schema | None = None
        self._dated = 0
        self.succession = Succession()
        self._moves: Counter[int] = Counter()  # by group
        self._members: dict[str, tuple[int, Array]] = {}
        if arrays:
            self._group_of_term.frombytes(arrays["schema.groups"].view(np.uint8).data)
            stored = msgspec.msgpack.decode(arrays["schema"].data, type=_Stored)
            self._groups, self._sizes = dict(stored.groups), Counter(stored.sizes)
            for group, relation, targets, sample in stored.observed:
                self._observed[group, relation] = _Observed(Counter(targets), dict.fromkeys(sample))

    @property
    def type_names(self) -> list[str]:
        return [name for name in self._groups if isinstance(name, str)]

    def changes_to(self, type_: str) -> int:
        """Return a number that rises whenever a declared type gains or loses an entity."""
        return self._moves[self._groups.get(type_, -1)]

    def members(self, type_: str) -> Array:
        """Return the numbers of a declared type's entities."""
        if type_ not in self._groups:
            return np.zeros(0, np.int32)
        if self._members.get(type_, (-1,))[0] != (changes := self.changes_to(type_)):
            is_member = np.frombuffer(self._group_of_term, np.int32) == self._groups[type_]
            self._members[type_] = changes, np.flatnonzero(is_member).astype(np.int32)
        return self._members[type_][1]

    def arrays(self, order: Array, renumbered: Array) -> Arrays:
        """Yield the arrays for a snapshot, which has the terms in this order.

        The groups of one type are stored as one, as there may be as many of them as relations.
        """
        firsts: dict[EntityType, int] = {}
        merged = np.arange(len(self._groups) + 1, dtype=np.int32)
        for group, type_ in self._types().items():
            merged[group] = firsts.setdefault(type_, group)
        into, sizes = merged.tolist(), Counter[int]()
        for group, size in self._sizes.items():
            sizes[into[group]] += size
        observed: defaultdict[tuple[int, int], _Observed] = defaultdict(_Observed)
        for (group, relation), seen in self._observed.items():
            total = observed[into[group], int(renumbered[relation])]
            if len(total.sample) < SAMPLE_SIZE:
                total.sample |= dict.fromkeys(renumbered[[*seen.sample]].tolist())
            for target, count in seen.target_groups.items():
                total.target_groups[into[target]] += count
        groups = [
            (name if isinstance(name, str) else int(renumbered[name]), into[group])
            for name, group in self._groups.items()
        ]
        stored = [
            (*key, seen.target_groups, [*seen.sample][:SAMPLE_SIZE])
            for key, seen in observed.items()
        ]
        yield "schema.groups", merged[self._groups_of(order)]
        yield "schema", as_array(_Stored(groups, sizes, stored))

    def follow(self, succession: Succession) -> None:
        """Count each ended relation's facts towards its successor from now on."""
        self.succession, self._schema = succession, None

    def declare(self, term: int, type_: str | None) -> bool:
        """Set an entity's declared type. Return whether its facts must be observed again."""
        self._grow()
        before = self._group_of_term[term]
        self._move(term, self._group(type_) if type_ else _NO_GROUP)
        return before != self._group_of_term[term]

    def group_subjects(self, triples: Triples) -> list[int]:
        """Give a group to each subject that has none, and return those subjects."""
        self._grow()
        is_new = self._groups_of(triples.subjects) == _NO_GROUP
        subjects, first = np.unique(triples.subjects[is_new], return_index=True)
        new: list[int] = subjects.tolist()
        for subject, relation in zip(new, triples.relations[is_new][first].tolist(), strict=True):
            self._move(subject, self._group(relation))
        return new

    def observe(self, triples: Triples) -> None:
        """Record facts whose subjects have their groups."""
        keys = self._groups_of(triples.subjects) << _SHIFT | triples.relations
        order = np.argsort(keys, kind="stable")
        distinct, starts = np.unique(keys[order], return_index=True)
        for key, rows in zip(distinct.tolist(), np.split(order, starts[1:]), strict=False):
            seen, objects = self._observed[key >> _SHIFT, key & _LOW_BITS], triples.objects[rows]
            before = (len(seen.target_groups), len(seen.sample))
            groups, counts = np.unique(self._groups_of(objects), return_counts=True)
            seen.target_groups.update(dict(zip(groups.tolist(), counts.tolist(), strict=True)))
            if room := SAMPLE_SIZE - len(seen.sample):
                spread = dict.fromkeys(objects[:: 1 + len(objects) // _ROWS_SAMPLED].tolist())
                unseen = [term for term in spread if term not in seen.sample]
                seen.sample |= dict.fromkeys(unseen[:: max(1, len(unseen) // room)][:room])
            if before != (len(seen.target_groups), len(seen.sample)):
                self._schema = None

    def schema(self, dated_relations: set[str]) -> Schema:
        """Return the schema, which is the same object for as long as nothing in it has changed."""
        if self._schema is None or self._dated != len(dated_relations):
            self._type_of_group, self._dated = self._types(), len(dated_relations)
            types = sorted(set(self._type_of_group.values()), key=str)
            dated = set(map(self.succession.current, dated_relations))
            self._schema = Schema(types, self._fields(types, dated))
        return self._schema

    def types_of(self, terms: Numbers) -> list[EntityType]:
        """Return the different types of these entities, as of the last call of `schema`."""
        groups = np.flatnonzero(np.bincount(self._groups_of(terms))).tolist()
        return list({self._type_of_group[g] for g in groups if g in self._type_of_group})

    def _types(self) -> dict[int, EntityType]:
        """Return each group's type, merging the untyped groups by union-find."""
        from networkx.utils import UnionFind  # slow to import

        live = {group: name for name, group in self._groups.items() if self._sizes[group]}
        untyped = {group for group, name in live.items() if not isinstance(name, str)}
        merged = UnionFind(untyped)
        ends: defaultdict[tuple[str, bool], set[int]] = defaultdict(set)
        for (group, number), seen in self._observed.items():
            relation = self._relation(number) or str(self._terms.at(number))
            ends[relation, False] |= {group} & untyped
            ends[relation, True] |= seen.target_groups.keys() & untyped
        for groups in filter(None, ends.values()):
            merged.union(*groups)
        types = {g: EntityType(name) for g, name in live.items() if isinstance(name, str)}
        for groups in merged.to_sets():
            types |= dict.fromkeys(groups, EntityType(None, self._relations_of(groups)))
        return types

    def _relations_of(self, groups: Container[int]) -> tuple[str, ...]:
        numbers = {number for group, number in self._observed if group in groups}
        current = set(filter(None, map(self._relation, numbers)))
        return tuple(sorted(current or {str(self._terms.at(number)) for number in numbers}))

    def _relation(self, number: int) -> str | None:
        return self.succession.current(str(self._terms.at(number)))

    def _fields(
        self, types: Sequence[EntityType], dated_relations: Container[str | None]
    ) -> Iterable[Field]:
        """Yield the fields in order. Types go by place, as one may list thousands of relations."""
        places = {type_: place for place, type_ in enumerate(types)}
        place_of = {group: places[type_] for group, type_ in self._type_of_group.items()}
        parts: defaultdict[tuple[int, str], list[_Observed]] = defaultdict(list)
        for (group, number), seen in self._observed.items():
            if group in place_of and (current := self._relation(number)):
                parts[place_of[group], current].append(seen)
        for source, relation in sorted(parts, key=lambda part: (part[0], repr(part[1]))):
            targets: Counter[int] = Counter()
            sample: dict[int, None] = {}
            for seen in parts[source, relation]:
                sample |= seen.sample
                for group, count in seen.target_groups.items():
                    if group in place_of:
                        targets[place_of[group]] += count
            target = types[max(sorted(targets), key=targets.__getitem__)] if targets else None
            objects = tuple(self._terms.at(term) for term in list(sample)[:SAMPLE_SIZE])
            yield Field(types[source], relation, target, objects, relation in dated_relations)

    def _group(self, name: str | int) -> int:
        return self._groups.setdefault(name, len(self._groups) + 1)

    def _groups_of(self, terms: Numbers) -> Numbers:
        self._grow()
        return np.frombuffer(self._group_of_term, np.int32)[terms].astype(np.int64)

    def _move(self, term: int, group: int) -> None:
        before, self._group_of_term[term] = self._group_of_term[term], group
        self._moves[before] += 1
        self._moves[group] += 1
        self._sizes[before] -= 1
        self._sizes[group] += 1
        if self._sizes[group] == 1 or not self._sizes[before]:
            self._schema = None

    def _grow(self) -> None:
        if missing := self._terms.count - len(self._group_of_term):
            self._group_of_term.frombytes(bytes(missing * self._group_of_term.itemsize))
