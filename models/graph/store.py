"""The graph in memory, as bots and the trainer hold it."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from heapq import nsmallest
from itertools import chain, islice

import numpy as np
from rapidfuzz import fuzz

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Element, Entity, Fact, Relation
from pliant.models.graph.entity_linking import doubt_about, doubt_about_code, find_mentions
from pliant.models.graph.fact_index import FactIndex
from pliant.models.graph.name_index import NameIndex
from pliant.models.graph.schema import EntityType, Field, Schema, text_of
from pliant.models.graph.schema_inference import SchemaInference
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.view import Candidate, Constraints, Neighbour
from pliant.models.text import has_phrase, name_key, words
from pliant.models.time import FOREVER, Instant, Period

MAX_CANDIDATES = 64

_ELEMENTS_PER_LOCK = 500  # a reader waits for one batch at most
_MAX_NAMESAKES = 2000  # so many are searched for those that the rest of a question points to
_MAX_FAN_OUT = 200
_MAX_NAME_LENGTH = 200  # a longer text is not something that a question spells out
_CARRIED_TOPIC_STRENGTH = 0.9  # more than a common word has, and less than a distinctive name
_CONTEXT_BONUS = 0.8

_Interval = tuple[Object, Instant, Instant]


class Graph:
    """The facts, with indexes by subject, object and name. Safe to read while one thread writes.

    The indexes by object and by name, and the schema, are brought up to date by the next read.
    The facts of a relation that was replaced or merged are read as its successor's.
    """

    is_indexed_by_object = True

    def __init__(self) -> None:
        self.taxonomy = Taxonomy()
        self.watchers: list[Callable[[Sequence[Element]], None]] = []
        """Each is called with every batch of elements, once the graph holds them."""
        self._facts = FactIndex()
        self._names = NameIndex[str]()  # of subjects
        self._object_names = NameIndex[Object]()  # of the other entities, and of text values
        self._named_terms = 0  # how many of the terms have been through `_name_new_terms`
        self._inference = SchemaInference(self._facts.terms)
        self._retyped: list[int] = []  # the terms whose type changed since the schema's last update
        self._members: dict[str, dict[str, None]] = {}
        self._entities: dict[str, tuple[int, Entity]] = {}
        self._relations: dict[str, tuple[int, Relation]] = {}
        self._schema_words: set[str] = set()
        self._secondary: dict[str, set[str]] = {}  # the entities by their former and learned names
        self._lock = threading.RLock()

    def update(self, versions: Iterable[tuple[int, Element]]) -> None:
        """Add (revision, element) pairs in any order. An element's highest revision counts."""
        relations_changed = False
        remaining = iter(versions)
        while batch := list(islice(remaining, _ELEMENTS_PER_LOCK)):
            facts = [(revision, fact) for revision, fact in batch if isinstance(fact, Fact)]
            with self._lock:
                if len(facts) < len(batch):
                    for revision, element in batch:
                        if isinstance(element, Entity):
                            self._put_entity(element, revision)
                        elif isinstance(element, Relation):
                            relations_changed |= self._put_relation(element, revision)
                for subject in self._facts.put(facts):
                    self._names.add(subject, map(name_key, self.entity(subject).names))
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
            return next(iter(self._facts), None) is not None

    def warm(self) -> None:
        """Bring the indexes up to date, so that the next question does not have to."""
        with self._lock:
            self.schema()
            self._names.warm()
            self._object_names.warm()

    def schema(self) -> Schema:
        with self._lock:
            self._index_new_facts()
            return self._inference.schema(self._facts.dated_relations)

    def entity(self, entity: str) -> Entity:
        return self._entities[entity][1] if entity in self._entities else Entity(entity)

    def entities(self) -> list[Entity]:
        """Return the entities that were declared."""
        with self._lock:
            return [entity for _, entity in self._entities.values()]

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
            number = self._facts.number(entity)
            found = [] if number is None else self._facts.by_object.leading_to(number)
            return {str(self._facts.terms[n]) for each in found for n in each.subjects.tolist()}

    def is_declared(self, entity: str) -> bool:
        return entity in self._entities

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

    def least_neighbours(self, entity: str, relation: str, during: Period) -> int:
        with self._lock:
            return self._facts.count_if_many(entity, relation, during)

    def inverse_neighbours(
        self, object_: Object, relation: str, during: Period
    ) -> Sequence[Neighbour]:
        """Return the subjects that have this object under this relation."""
        with self._lock:
            self._index_new_facts()
            if (object_number := self._facts.number(object_)) is None:
                return []
            subjects = partial(self._facts.by_object.subjects, object_number)
            numbers = set().union(*map(subjects, self._source_numbers(relation)))
            return [
                self._neighbour(subject, start, end)
                for subject in sorted(str(self._facts.terms[number]) for number in numbers)
                for found, start, end in self._intervals(subject, relation, during)
                if found == object_
            ]

    def some_subjects(self, object_: Object, relation: str, count: int) -> list[str]:
        """Return a few subjects that have ever had this object under this relation."""
        with self._lock:
            self._index_new_facts()
            if (object_number := self._facts.number(object_)) is None:
                return []
            subjects = partial(self._facts.by_object.subjects, object_number)
            numbers = chain.from_iterable(map(subjects, self._source_numbers(relation)))
            return [str(self._facts.terms[number]) for number in islice(numbers, count)]

    def members(self, type_: str) -> Collection[str]:
        """Return the entities that were declared with this type."""
        with self._lock:
            return list(self._members.get(type_, ()))

    def subjects_of(self, relation: str) -> Collection[str]:
        """Return the entities that have had this relation at some time."""
        with self._lock:
            self._index_new_facts()
            found = map(self._facts.by_object.subjects_of, self._source_numbers(relation))
            return [str(self._facts.terms[number]) for number in dict.fromkeys(chain(*found))]

    def has_entity(self, entity: str) -> bool:
        """Whether the entity was declared, or is in a fact."""
        return self._facts.number(entity) is not None

    def named(self, keys: Sequence[str]) -> list[list[Object]]:
        """Return, for each `name_key`, the entities and text values that have that name."""
        with self._lock:
            self._index_new_facts()
            return [self._named(key) for key in keys]

    def similar_names(self, keys: Sequence[str], count: int) -> list[list[str]]:
        """Return, for each `name_key`, some keys with a similar spelling."""
        with self._lock:
            self._index_new_facts()
            found = self._names.nearest(keys, count), self._object_names.nearest(keys, count)
            return [subjects + objects for subjects, objects in zip(*found, strict=True)]

    def longer_names(self, key: str, count: int) -> list[str]:
        """Return some keys of longer names that begin or end with this `name_key`."""
        with self._lock:
            self._index_new_facts()
            found = self._names.extending(key, count) + self._object_names.extending(key, count)
            return list(dict.fromkeys(found))

    def names_containing(self, key: str, count: int) -> list[str]:
        """Return some keys of names that have this `name_key` anywhere in them."""
        with self._lock:
            self._index_new_facts()
            return self._names.containing(key, count) + self._object_names.containing(key, count)

    def names_of(self, node: Object) -> tuple[str, ...]:
        """Return the names of an entity, or the text of a value."""
        return self.entity(node).names if isinstance(node, str) else (text_of(node),)

    def entities_like(self, name: str) -> list[str]:
        """Return the ids of a few entities whose names are most like this one."""
        key = name_key(name[:_MAX_NAME_LENGTH])
        keys = sorted(self.similar_names([key], 3)[0], key=lambda other: -fuzz.ratio(key, other))
        return [node for nodes in self.named(keys) for node in nodes if isinstance(node, str)][:3]

    def places(self, node: Object) -> tuple[EntityType | None, list[Field]]:
        """Return the type of an entity or value, and the fields that have it as an object."""
        with self._lock:
            schema, number = self.schema(), self._facts.number(node)
            if number is None:
                return None, []
            current = self.taxonomy.succession.current
            fields = [
                schema.field(source, current(str(self._facts.terms[relation])) or "")
                for triples in self._facts.by_object.leading_to(number)
                for relation in set(triples.relations.tolist())
                for source in self._inference.types_of(
                    triples.subjects[triples.relations == relation]
                )
            ]
            types = self._inference.types_of(np.array([number]))
            return next(iter(types), None), [*dict.fromkeys(filter(None, fields))]

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        """Return the subjects that a question may name, and the topic."""
        with self._lock:
            return self._link_subjects(question, constraints)

    def _source_numbers(self, relation: str) -> list[int]:
        """Return the numbers of the relations whose facts are read as this one's."""
        succession = self.taxonomy.succession
        current = succession.current(relation)
        numbers = map(self._facts.number, succession.sources(current) if current else ())
        return [number for number in numbers if number is not None]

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
        nodes = [*dict.fromkeys([*self._names.exact(key), *self._object_names.exact(key)])]
        if not (secondary := self._secondary.get(key)):
            return nodes
        present = [node for node in nodes if node not in secondary]
        labels = chain(self._members, (r.title for r in self.taxonomy.relations.values()))
        return present if present or key in map(name_key, labels) else nodes

    def _index_new_facts(self) -> None:
        """Bring the index by object, the schema and the names of objects up to date."""
        by_object, known_terms = self._facts.by_object, self._named_terms
        added = by_object.flush()
        regrouped, self._retyped = self._retyped, []
        regrouped += self._inference.group_subjects(added) if added else []
        # The schema knows nothing yet of a term that is new, so there is nothing to correct.
        stale = [term for term in regrouped if term < known_terms]
        if stale:
            for triples in by_object.touching(stale):
                self._inference.group_subjects(triples)
                self._inference.observe(triples)
        if added:
            self._inference.observe(added)
        self._name_new_terms()

    def _name_new_terms(self) -> None:
        new, self._named_terms = self._facts.terms[self._named_terms :], len(self._facts.terms)
        for term in new:
            if not isinstance(term, str):
                if isinstance(term.value, str) and len(term.value) <= _MAX_NAME_LENGTH:
                    self._object_names.add(term, [name_key(text_of(term))])
            elif term not in self._facts and len(term) <= _MAX_NAME_LENGTH:
                self._object_names.add(term, map(name_key, self.entity(term).names))

    def _link_subjects(self, question: str, constraints: Constraints) -> list[Candidate]:
        linked: dict[str, tuple[tuple[int, int], float]] = {}
        for mention in find_mentions(question, self._names, self._schema_words, constraints.loose):
            named = self._names.exact(mention.key)
            if self._secondary.get(mention.key):
                named = [
                    node
                    for node in self.named([mention.key])[0]
                    if isinstance(node, str) and node in named
                ]
            room, chosen = MAX_CANDIDATES - len(linked), nsmallest(_MAX_NAMESAKES, named)
            if 0 < room < len(chosen):
                rest = f"{question[: mention.start]} {question[mention.end :]}"
                chosen.sort(key=lambda id_: -self._context_bonus(id_, rest, constraints.during))
            for entity in chosen[:room]:
                linked.setdefault(entity, ((mention.start, mention.end), mention.strength))
        if constraints.topic is not None:
            span, strength = linked.get(constraints.topic, ((0, 0), 0.0))
            linked[constraints.topic] = (span, strength + _CARRIED_TOPIC_STRENGTH)
        namesakes = Counter(span for span, _ in linked.values())
        doubts = {span: doubt_about(question, *span, self._schema_words) for span in namesakes}
        candidates = []
        for entity, ((start, end), strength) in linked.items():
            if namesakes[start, end] > 1:
                rest = f"{question[:start]} {question[end:]}"
                strength += self._context_bonus(entity, rest, constraints.during)
            relations = self.relations_of(entity, constraints.during)
            found = self.entity(entity)
            doubt = max(doubts[start, end], doubt_about_code(question[start:end], found.names))
            candidates.append(Candidate(found, relations, (start, end), strength, doubt))
        return candidates

    def _context_bonus(self, entity: str, rest_of_question: str, during: Period) -> float:
        """Return extra strength for a namesake whose type or neighbour the question also names."""
        clues = [
            (self._title(node), hops) for node, hops in self._distances(entity, during).items()
        ]
        clues.append((self.entity(entity).type or "", 1))
        named = [hops for clue, hops in clues if has_phrase(rest_of_question, clue)]
        return _CONTEXT_BONUS / min(named) if named else 0.0

    def _distances(self, entity: str, during: Period) -> dict[Object, int]:
        """Return the number of hops to each object within two hops, with a cap on the fan-out."""
        near = self._facts.objects(entity, during, _MAX_FAN_OUT)
        distances = dict.fromkeys(near, 1)
        for node in near:
            if isinstance(node, str) and node in self._facts and len(distances) < _MAX_FAN_OUT:
                further = self._facts.objects(node, during, _MAX_FAN_OUT)
                distances = dict.fromkeys(further, 2) | distances
        distances.pop(entity, None)
        return distances

    def _neighbour(self, object_: Object, start: Instant, end: Instant) -> Neighbour:
        if not isinstance(object_, str):
            return Neighbour(object_, str(object_), start, end)
        entity = self.entity(object_)
        return Neighbour(object_, entity.title, start, end, entity.type)

    def _title(self, object_: Object) -> str:
        return self.entity(object_).title if isinstance(object_, str) else str(object_)

    def _put_relation(self, relation: Relation, revision: int) -> bool:
        if is_newer := revision > self._relations.get(relation.id, (-1,))[0]:
            self._relations[relation.id] = (revision, relation)
            self._schema_words.update(words(relation.title))
        return is_newer

    def _put_entity(self, entity: Entity, revision: int) -> None:
        if revision <= self._entities.get(entity.id, (-1,))[0]:
            return
        if entity.id in self._facts:
            self._names.remove(entity.id, map(name_key, self.entity(entity.id).names))
            self._names.add(entity.id, map(name_key, entity.names))
        before, number = self.entity(entity.id), self._facts.intern(entity.id)
        if number < self._named_terms:
            self._object_names.remove(entity.id, map(name_key, before.names))
            if entity.id not in self._facts:
                self._object_names.add(entity.id, map(name_key, entity.names))
        for key in _secondary_keys(before):
            self._secondary[key].discard(entity.id)
        for key in _secondary_keys(entity):
            self._secondary.setdefault(key, set()).add(entity.id)
        if before.type != entity.type:
            self._members.get(before.type or "", {}).pop(entity.id, None)
            if entity.type:
                self._members.setdefault(entity.type, {})[entity.id] = None
            if self._inference.declare(number, entity.type):
                self._retyped.append(number)
        self._entities[entity.id] = (revision, entity)


def _secondary_keys(entity: Entity) -> set[str]:
    """Return the keys of the names that an entity has only as former or learned ones."""
    if not (secondary := entity.former_names + entity.learned_aliases):
        return set()
    return set(map(name_key, secondary)) - set(map(name_key, (entity.title, *entity.aliases)))
