"""The graph in memory, as bots and the trainer hold it."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import islice

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Element, Entity, Fact, Relation
from pliant.models.graph.facts import FactIndex
from pliant.models.graph.linking import doubt_about, find_mentions, phrases
from pliant.models.graph.names import Directory, NameIndex
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.view import Candidate, Constraints, Neighbour
from pliant.models.instants import Instant, Period
from pliant.models.text import has_phrase, name_key, words

MAX_CANDIDATES = 64
MAX_MEMBERS = 5000

_ELEMENTS_A_LOCK = 500  # a reader waits for one batch at most
_MAX_FAN_OUT = 200
_CARRIED_TOPIC_STRENGTH = 0.9  # beats common words, and yields to any distinctive name
_CONTEXT_BONUS = 0.8


class Graph:
    """A `GraphView` built from versioned elements. Safe to read while one thread writes."""

    def __init__(self) -> None:
        self.taxonomy = Taxonomy()
        self._facts = FactIndex()
        self._names = NameIndex()  # of subjects only: nothing can be asked about the rest
        self._declared = Directory()
        self._entities: dict[str, tuple[int, Entity]] = {}
        self._relations: dict[str, tuple[int, Relation]] = {}
        self._schema_words: set[str] = set()
        self._lock = threading.RLock()

    def update(self, versions: Iterable[tuple[int, Element]]) -> None:
        """Take (revision, element) pairs in any order. Of each element the highest counts."""
        relations_changed = False
        remaining = iter(versions)
        while batch := list(islice(remaining, _ELEMENTS_A_LOCK)):
            facts = [(revision, each) for revision, each in batch if isinstance(each, Fact)]
            with self._lock:
                for revision, element in batch if len(facts) < len(batch) else ():
                    if isinstance(element, Entity):
                        self._put_entity(element, revision)
                    elif isinstance(element, Relation):
                        relations_changed |= self._put_relation(element, revision)
                for subject in self._facts.put(facts):
                    self._names.add(subject, map(name_key, self.entity(subject).names))
        if relations_changed:
            self.taxonomy = Taxonomy(relation for _, relation in self._relations.values())

    @property
    def has_facts(self) -> bool:
        with self._lock:
            return next(iter(self._facts), None) is not None

    def warm(self) -> None:
        with self._lock:
            self._names.warm()

    def entity(self, entity: str) -> Entity:
        return self._entities[entity][1] if entity in self._entities else Entity(entity)

    def entities(self) -> list[Entity]:
        """The entities that were declared."""
        with self._lock:
            return [entity for _, entity in self._entities.values()]

    def subjects(self) -> list[str]:
        with self._lock:
            return sorted(self._facts)

    def facts(self, subject: str, at: Instant) -> list[Fact]:
        with self._lock:
            return self._facts.facts(subject, at)

    def relations_of(self, entity: str, during: Period) -> tuple[str, ...]:
        with self._lock:
            return tuple(self._facts.relations(entity, during))

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        with self._lock:
            found = self._facts.intervals(entity, relation, during)
        return [self._neighbour(*each) for each in found]

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        with self._lock:
            found = self._subjects_named(question, constraints)
            if constraints.several:
                found += self._others_named(question, constraints.during)
        return found

    def _subjects_named(self, question: str, constraints: Constraints) -> list[Candidate]:
        places: dict[str, tuple[tuple[int, int], float]] = {}
        for mention in find_mentions(question, self._names, self._schema_words, constraints.loose):
            for entity in nsmallest(MAX_CANDIDATES - len(places), self._names.exact(mention.key)):
                places.setdefault(entity, ((mention.start, mention.end), mention.strength))
        if constraints.topic is not None:
            span, strength = places.get(constraints.topic, ((0, 0), 0.0))
            places[constraints.topic] = (span, strength + _CARRIED_TOPIC_STRENGTH)
        namesakes = Counter(span for span, _ in places.values())
        doubts = {span: doubt_about(question, *span, self._schema_words) for span in namesakes}
        candidates = []
        for entity, ((start, end), strength) in places.items():
            if namesakes[start, end] > 1:
                rest = f"{question[:start]} {question[end:]}"
                strength += self._context_bonus(entity, rest, constraints.during)
            relations = self.relations_of(entity, constraints.during)
            candidates.append(
                Candidate(
                    self.entity(entity), relations, (start, end), strength, doubts[start, end]
                )
            )
        return candidates

    def _others_named(self, question: str, during: Period) -> list[Candidate]:
        """Types, and entities that are only ever objects. These must be spelt exactly."""
        found = []
        for phrase in phrases(question, self._schema_words):
            span, said = (phrase.start, phrase.end), question[phrase.start : phrase.end]
            ids = self._declared.of_type(phrase.key)
            if 0 < len(ids) <= MAX_MEMBERS:
                members = tuple(self.entity(each) for each in sorted(ids))
                sample = members[:: 1 + len(members) // _MAX_FAN_OUT]
                relations = {r for each in sample for r in self._facts.relations(each.id, during)}
                type_ = Entity(members[0].type or said)
                found.append(Candidate(type_, tuple(sorted(relations)), span, members=members))
            undeclared = (
                [said] if self._facts.has_term(said) and said not in self._relations else []
            )
            found += [
                Candidate(self.entity(each), (), span, phrase.strength)
                for each in sorted({*self._declared.named(phrase.key), *undeclared})
                if each not in self._facts
            ]
        return found[:MAX_CANDIDATES]

    def _context_bonus(self, entity: str, rest_of_question: str, during: Period) -> float:
        """Tell namesakes apart by a type or a nearby entity that the question also names."""
        clues = [
            (self._title(node), hops) for node, hops in self._distances(entity, during).items()
        ]
        clues.append((self.entity(entity).type or "", 1))
        named = [hops for clue, hops in clues if has_phrase(rest_of_question, clue)]
        return _CONTEXT_BONUS / min(named) if named else 0.0

    def _distances(self, entity: str, during: Period) -> dict[Object, int]:
        """Within two hops, cut short at hubs."""
        near = self._facts.objects(entity, during, _MAX_FAN_OUT)
        distances = dict.fromkeys(near, 1)
        for each in near:
            if isinstance(each, str) and each in self._facts and len(distances) < _MAX_FAN_OUT:
                further = self._facts.objects(each, during, _MAX_FAN_OUT)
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
        if is_news := revision > self._relations.get(relation.id, (-1,))[0]:
            self._relations[relation.id] = (revision, relation)
            self._schema_words.update(words(relation.title))
        return is_news

    def _put_entity(self, entity: Entity, revision: int) -> None:
        if revision <= self._entities.get(entity.id, (-1,))[0]:
            return
        if entity.id in self._facts:
            self._names.remove(entity.id, map(name_key, self.entity(entity.id).names))
            self._names.add(entity.id, map(name_key, entity.names))
        self._declared.replace(self.entity(entity.id), entity)
        self._entities[entity.id] = (revision, entity)
