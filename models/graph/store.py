"""The graph as bots and the trainer hold it: a snapshot, and in memory what came after it."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, islice

import msgspec
import numpy as np
from rapidfuzz import fuzz

from pliant.models.graph.columns import GraphColumns
from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Element, Entity, Fact, Relation
from pliant.models.graph.entity_table import EntityTable
from pliant.models.graph.fact_index import FactIndex
from pliant.models.graph.graph_names import MAX_NAME_LENGTH, GraphNames
from pliant.models.graph.schema import EntityType, Field, Schema, text_of
from pliant.models.graph.schema_inference import SchemaInference
from pliant.models.graph.snapshot.layout import Array, Arrays, as_array
from pliant.models.graph.subject_linking import SubjectLinker
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.terms import Ids
from pliant.models.graph.vectors import factorize
from pliant.models.graph.view import Candidate, Constraints, Neighbour
from pliant.models.text import name_key, words
from pliant.models.time import FOREVER, Instant, Period

_ELEMENTS_PER_LOCK = 500  # a reader waits for one batch at most

_Interval = tuple[Object, Instant, Instant]
_Relations = dict[str, tuple[int, Relation]]


class Graph:
    """The facts, with indexes by subject, object and name. Safe to read while one thread writes.

    The indexes by object and by name, and the schema, are brought up to date by the next read.
    The facts of a relation that was replaced or merged are read as its successor's.

    Args:
        snapshot: The arrays that `arrays` once gave, which are read in place.
    """

    is_indexed_by_object = True

    def __init__(self, snapshot: Mapping[str, Array] | None = None) -> None:
        self.taxonomy = Taxonomy()
        self.watchers: list[Callable[[Sequence[Element]], None]] = []
        """Each is called with every batch of elements, once the graph holds them."""
        self.updates = 0
        """How many elements have come since the snapshot."""
        self._lock = threading.RLock()
        self._facts = FactIndex(snapshot)
        self._terms = self._facts.terms
        self._entities = EntityTable(self._terms, snapshot)
        self._names = GraphNames(self._terms, snapshot)
        self._inference = SchemaInference(self._terms, snapshot)
        self._columns = GraphColumns(self._facts, self._inference, self._lock)
        self._retyped: list[int] = []  # the terms whose type changed since the schema's last update
        self._relations: _Relations = {}
        self._schema_words: set[str] = set()
        if snapshot:
            stored = msgspec.msgpack.decode(snapshot["relations"].data, type=_Relations)
            self.update(stored.values())
            self.updates = 0

    def arrays(self) -> Arrays:
        """Yield the arrays of a snapshot. The graph must not be updated meanwhile."""
        self.schema()
        order = np.argsort(self._terms.ranks(np.arange(self._terms.count)), kind="stable")
        renumbered = np.empty(len(order), np.int32)
        renumbered[order] = np.arange(len(order))
        yield from self._terms.arrays(order)
        yield from self._entities.arrays(order)
        yield from self._names.arrays(renumbered)
        yield from self._inference.arrays(order, renumbered)
        yield from self._facts.arrays(renumbered)
        yield "relations", as_array(self._relations)

    def take_over(self, other: "Graph") -> None:
        """Go on with the indexes of a graph that has the same elements, such as from a snapshot."""
        with self._lock:
            self._facts, self._terms, self._entities = other._facts, other._terms, other._entities
            self._names, self._inference = other._names, other._inference
            self._columns = GraphColumns(self._facts, self._inference, self._lock)
            self._retyped, self.updates = other._retyped, other.updates

    def update(self, versions: Iterable[tuple[int, Element]]) -> None:
        """Add (revision, element) pairs in any order. An element's highest revision counts."""
        relations_changed = False
        remaining = iter(versions)
        while batch := list(islice(remaining, _ELEMENTS_PER_LOCK)):
            facts = [(revision, fact) for revision, fact in batch if isinstance(fact, Fact)]
            with self._lock:
                self.updates += len(batch)
                if len(facts) < len(batch):
                    for revision, element in batch:
                        if isinstance(element, Entity):
                            self._put_entity(element, revision)
                        elif isinstance(element, Relation):
                            relations_changed |= self._put_relation(element, revision)
                for subject in self._facts.put(facts):
                    self._names.add_subject(self.entity(subject))
            for watcher in self.watchers:
                watcher([element for _, element in batch])
        if relations_changed:
            taxonomy = Taxonomy(relation for _, relation in self._relations.values())
            with self._lock:
                if taxonomy.succession != self.taxonomy.succession:
                    self._inference.follow(taxonomy.succession)
                self.taxonomy = taxonomy

    @property
    def has_facts(self) -> bool:
        with self._lock:
            return not self._facts.is_empty

    @property
    def stored_facts(self) -> int:
        """How many facts the snapshot has."""
        return self._facts.stored_count

    def warm(self) -> None:
        """Bring the indexes up to date, so that the next question does not have to."""
        with self._lock:
            self.schema()
            self._names.of_subjects.warm()
            self._names.of_objects.warm()

    def schema(self) -> Schema:
        with self._lock:
            self._index_new_facts()
            return self._inference.schema(self._facts.dated_relations)

    def entity(self, entity: str) -> Entity:
        return declared[1] if (declared := self._entities.get(entity)) else Entity(entity)

    def entities(self) -> list[Entity]:
        """Return the entities that were declared."""
        with self._lock:
            return list(self._entities)

    def subjects(self) -> list[str]:
        with self._lock:
            return sorted(self._facts)

    def facts(self, subject: str, at: Instant) -> list[Fact]:
        """Return a subject's facts as they were sent, even under relations that have ended."""
        with self._lock:
            return self._facts.facts(subject, at)

    def history(self, subject: str) -> list[Fact]:
        """Return a subject's facts of all times, as they were sent."""
        with self._lock:
            return self._facts.history(subject)

    def referrers(self, entity: str) -> set[str]:
        """Return the subjects that have ever had this entity as an object."""
        with self._lock:
            self._index_new_facts()
            number = self._terms.number(entity)
            found = [] if number is None else self._facts.by_object.leading_to([number])
            return {id_ for triples in found for id_ in Ids(self._terms, triples.subjects)}

    def is_declared(self, entity: str) -> bool:
        return self._entities.get(entity) is not None

    def relations_of(self, entity: str, during: Period) -> tuple[str, ...]:
        with self._lock:
            own, succession = self._facts.relations(entity, during), self.taxonomy.succession
            if succession.successors.keys().isdisjoint(own):
                return tuple(own)
            current = sorted(set(filter(None, map(succession.current, own))))
            return tuple(
                key for key in current if key in own or self._intervals(entity, key, during)
            )

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        with self._lock:
            found = self._intervals(entity, relation, during)
        return [self._neighbour(*interval) for interval in found]

    def objects_from(
        self, nodes: Iterable[Object], relation: str, during: Period, limit: int
    ) -> list[Object] | None:
        """Return the different objects of some entities, or None if there are over `limit`."""
        found: dict[Object, None] = {}
        with self._lock:
            for node in nodes:
                if isinstance(node, str):
                    if self._facts.count_if_many(node, relation, during) > limit - len(found):
                        return None
                    for object_, _, _ in self._intervals(node, relation, during):
                        found[object_] = None
        return list(found) if len(found) <= limit else None

    def least_neighbours(self, entity: str, relation: str, during: Period) -> int:
        with self._lock:
            return self._facts.count_if_many(entity, relation, during)

    def inverse_cost(self, object_: Object, relation: str) -> int:
        with self._lock:
            return len(self._referring(object_, relation))

    def inverse_neighbours(
        self, object_: Object, relation: str, during: Period
    ) -> Sequence[Neighbour]:
        """Return the subjects that have this object under this relation."""
        with self._lock:
            return [
                self._neighbour(subject, start, end)
                for subject in sorted(set(Ids(self._terms, self._referring(object_, relation))))
                for found, start, end in self._intervals(subject, relation, during)
                if found == object_
            ]

    def some_subjects(self, object_: Object, relation: str, count: int) -> list[str]:
        """Return a few subjects that have ever had this object under this relation."""
        with self._lock:
            return list(Ids(self._terms, self._referring(object_, relation)[:count]))

    def members(self, type_: str) -> Collection[str]:
        """Return the entities that were declared with this type."""
        with self._lock:
            return Ids(self._terms, self._inference.members(type_))

    def subjects_of(self, relation: str) -> Collection[str]:
        """Return the entities that have had this relation at some time."""
        with self._lock:
            return Ids(self._terms, self._columns.subjects((relation,), Period()).terms)

    def columns(self) -> GraphColumns | None:
        return self._columns

    def has_entity(self, entity: str) -> bool:
        """Whether the entity was declared, or is in a fact."""
        return self._terms.number(entity) is not None

    def named(self, keys: Sequence[str]) -> list[list[Object]]:
        """Return, for each `name_key`, the entities and text values that have that name."""
        with self._lock:
            self._index_new_facts()
            return [self._named(key) for key in keys]

    def similar_names(self, keys: Sequence[str], count: int) -> list[list[str]]:
        """Return, for each `name_key`, some keys with a similar spelling."""
        with self._lock:
            self._index_new_facts()
            found = (
                self._names.of_subjects.nearest(keys, count),
                self._names.of_objects.nearest(keys, count),
            )
            return [subjects + objects for subjects, objects in zip(*found, strict=True)]

    def longer_names(self, key: str, count: int) -> list[str]:
        """Return some keys of longer names that begin or end with this `name_key`."""
        with self._lock:
            self._index_new_facts()
            found = self._names.of_subjects.extending(
                key, count
            ) + self._names.of_objects.extending(key, count)
            return list(dict.fromkeys(found))

    def names_containing(self, key: str, count: int) -> list[str]:
        """Return some keys of names that have this `name_key` anywhere in them."""
        with self._lock:
            self._index_new_facts()
            return self._names.of_subjects.containing(
                key, count
            ) + self._names.of_objects.containing(key, count)

    def names_of(self, node: Object) -> tuple[str, ...]:
        """Return the names of an entity, or the text of a value."""
        return self.entity(node).names if isinstance(node, str) else (text_of(node),)

    def entities_like(self, name: str) -> list[str]:
        """Return the ids of a few entities whose names are most like this one."""
        key = name_key(name[:MAX_NAME_LENGTH])
        keys = sorted(self.similar_names([key], 3)[0], key=lambda other: -fuzz.ratio(key, other))
        return [node for nodes in self.named(keys) for node in nodes if isinstance(node, str)][:3]

    def places(self, node: Object) -> tuple[EntityType | None, list[Field]]:
        """Return the type of an entity or value, and the fields that have it as an object."""
        with self._lock:
            schema, number = self.schema(), self._terms.number(node)
            if number is None:
                return None, []
            current = self.taxonomy.succession.current
            fields = [
                schema.field(source, current(str(self._terms.at(relation))) or "")
                for triples in self._facts.by_object.leading_to([number])
                for relation in factorize(triples.relations)[0].tolist()
                for source in self._inference.types_of(
                    triples.subjects[triples.relations == relation]
                )
            ]
            types = self._inference.types_of(np.array([number]))
            return next(iter(types), None), [*dict.fromkeys(filter(None, fields))]

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        """Return the subjects that a question may name, and the topic."""
        with self._lock:
            parts = (self._facts, self._names.of_subjects, self._schema_words)
            linker = SubjectLinker(*parts, self._subjects_named, self.entity, self.relations_of)
            return linker.candidates(question, constraints)

    def _referring(self, object_: Object, relation: str) -> Array:
        """Return the numbers of the subjects that have ever had an object under a relation."""
        self._index_new_facts()
        succession, number = self.taxonomy.succession, self._terms.number(object_)
        current = succession.current(relation)
        sources = map(self._terms.number, succession.sources(current) if current else ())
        found = [
            self._facts.by_object.subjects(number, source)
            for source in sources
            if source is not None and number is not None
        ]
        return np.concatenate(found) if found else np.zeros(0, np.int32)

    def _intervals(self, subject: str, relation: str, during: Period) -> list[_Interval]:
        succession = self.taxonomy.succession
        if relation not in succession.predecessors and relation not in succession.successors:
            return self._facts.intervals(subject, relation, during)
        current = succession.current(relation)
        found = dict.fromkeys(self._inherited(subject, current) if current else ())
        held = (f for f in found if max(f[1], during.start) < min(f[2], during.end))
        return sorted(held, key=lambda fact: (str(fact[0]), fact[1]))

    def _inherited(self, subject: str, relation: str) -> list[_Interval]:
        """Return a subject's facts of all times, under a relation and under its predecessors.

        A replaced relation's facts count until the subject's first fact of the new one begins.
        """
        succession = self.taxonomy.succession
        found: list[_Interval] = []
        counts_until = {relation: FOREVER}
        for source in succession.sources(relation):
            own, until = self._facts.intervals(subject, source, Period()), counts_until[source]
            found += ((object_, start, min(end, until)) for object_, start, end in own)
            began = min([until, *(start for _, start, _ in own)])
            for earlier, is_merge in succession.predecessors.get(source, ()):
                counts_until[earlier] = until if is_merge else began
        return found

    def _named(self, key: str) -> list[Object]:
        """Return what has a name. A former or learned name gives way to any present one."""
        names = self._names
        nodes = [*dict.fromkeys([*names.of_subjects.exact(key), *names.of_objects.exact(key)])]
        if not (secondary := names.secondary.get(key)):
            return nodes
        present = [node for node in nodes if node not in secondary]
        titles = (relation.title for relation in self.taxonomy.relations.values())
        labels = chain(self._inference.type_names, titles)
        return present if present or key in map(name_key, labels) else nodes

    def _subjects_named(self, key: str) -> Collection[str]:
        named = self._names.of_subjects.exact(key)
        if not self._names.secondary.get(key):
            return named
        return [node for node in self.named([key])[0] if isinstance(node, str) and node in named]

    def _index_new_facts(self) -> None:
        """Bring the index by object, the schema and the names of objects up to date."""
        added = self._facts.index_by_object()
        regrouped, self._retyped = self._retyped, []
        regrouped += self._inference.group_subjects(added) if added else []
        # The schema knows nothing yet of a term that is new, so there is nothing to correct.
        if stale := [term for term in regrouped if term < self._names.named_terms]:
            for triples in self._facts.touching(stale):
                self._inference.group_subjects(triples)
                self._inference.observe(triples)
        if added:
            self._inference.observe(added)
        self._names.add_new_terms(self._facts, self._entities)

    def _neighbour(self, object_: Object, start: Instant, end: Instant) -> Neighbour:
        if not isinstance(object_, str):
            return Neighbour(object_, str(object_), start, end)
        entity = self.entity(object_)
        return Neighbour(object_, entity.title, start, end, entity.type)

    def _put_relation(self, relation: Relation, revision: int) -> bool:
        if is_newer := revision > self._relations.get(relation.id, (-1,))[0]:
            self._relations[relation.id] = (revision, relation)
            self._schema_words.update(words(relation.title))
        return is_newer

    def _put_entity(self, entity: Entity, revision: int) -> None:
        known, before = self._entities.get(entity.id) or (-1, Entity(entity.id))
        if revision <= known:
            return
        self._names.redeclare(before, entity, entity.id in self._facts)
        number = self._terms[entity.id]
        if before.type != entity.type and self._inference.declare(number, entity.type):
            self._retyped.append(number)
        self._entities.put(revision, entity)
