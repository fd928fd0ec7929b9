"""Adapting a user's own `GraphView` to what the query parser and the executor need."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Element, Entity, Fact
from pliant.models.graph.store import Graph
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.view import (
    Candidate,
    Constraints,
    GraphView,
    Neighbour,
    SearchableGraphView,
    UnsupportedError,
)
from pliant.models.time import Period

_CANDIDATES_SAMPLED = 8
_MEMBERS_SAMPLED = 100
_ENTITIES_PER_HOP = 8
_FACTS_PER_RELATION = 50
_RELATIONS_FOLLOWED_BACK = 64
_HOPS = 3


class ExternalGraph:
    """A `QueryableGraph` over a `GraphView`. It caches entities, so make one for each request."""

    def __init__(self, view: GraphView) -> None:
        self._view = view
        self._entities: dict[str, Entity] = {}
        self._members: dict[str, list[str]] = {}
        self.is_indexed_by_object = isinstance(view, SearchableGraphView)

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        found = self._view.candidates(question, constraints)
        for candidate in found:
            type_ = candidate.entity.id
            members = [replace(member, type=member.type or type_) for member in candidate.members]
            self._entities |= {entity.id: entity for entity in members or [candidate.entity]}
            if members:
                self._members[members[0].type or type_] = [member.id for member in members]
        return found

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        return self._cache_entities(self._view.neighbours(entity, relation, during))

    def least_neighbours(self, entity: str, relation: str, during: Period) -> int:
        return 0

    def inverse_cost(self, object_: Object, relation: str) -> int:
        return 0

    def inverse_neighbours(
        self, object_: Object, relation: str, during: Period
    ) -> Sequence[Neighbour]:
        if not isinstance(self._view, SearchableGraphView):
            raise UnsupportedError("a hop back needs a graph with `inverse_neighbours`")
        return self._cache_entities(self._view.inverse_neighbours(object_, relation, during))

    def members(self, type_: str) -> Collection[str]:
        if isinstance(self._view, SearchableGraphView):
            return self._view.members(type_)
        if type_ not in self._members:
            self.candidates(type_, Constraints(Period(), several=True))
        if type_ not in self._members:
            raise UnsupportedError("a query about a type needs a graph with `members`")
        return self._members[type_]

    def subjects_of(self, relation: str) -> Collection[str]:
        raise UnsupportedError("a graph of your own cannot list the subjects of a relation")

    def entity(self, entity: str) -> Entity:
        if entity not in self._entities:
            self._relations_of(entity)
        return self._entities.get(entity) or Entity(entity)

    def sample(self, question: str, topic: str | None, taxonomy: Taxonomy) -> Graph:
        """Return the facts near what a question names, to give the parser a schema and names.

        The sample is incomplete, so queries run on the view itself.
        """
        found = self.candidates(question, Constraints(Period(), topic, several=True))
        strongest = sorted(found, key=lambda candidate: -candidate.strength)[:_CANDIDATES_SAMPLED]
        graph = Graph()
        graph.update((0, element) for element in self._surroundings(question, strongest, taxonomy))
        graph.taxonomy = taxonomy
        return graph

    def _surroundings(
        self, question: str, candidates: Sequence[Candidate], taxonomy: Taxonomy
    ) -> Iterator[Element]:
        """Walk breadth-first from the candidates, going on from one object of each relation."""
        frontier: dict[str, Sequence[str]] = {}
        for candidate in candidates:
            entity, said = candidate.entity, question[slice(*candidate.mention)]
            if not candidate.members:
                yield replace(entity, aliases=(*entity.aliases, said))
            members = candidate.members[:_MEMBERS_SAMPLED] or (entity,)
            frontier |= {member.id: candidate.relations for member in members}
            if self.is_indexed_by_object and not candidate.members:
                for fact in self._facts_about(entity.id, taxonomy):
                    yield fact
                    frontier.setdefault(fact.subject, self._relations_of(fact.subject))
        seen = set(frontier)
        for hop in range(1, _HOPS + 1):
            onward: dict[str, str] = {}
            for subject, relations in frontier.items():
                for relation in relations:
                    for far in self.neighbours(subject, relation, Period())[:_FACTS_PER_RELATION]:
                        yield Fact(subject, relation, far.object, far.start, far.end)
                        if isinstance(far.object, str) and far.object not in seen:
                            onward.setdefault(relation, far.object)
            reached = list(onward.values())[:_ENTITIES_PER_HOP] if hop < _HOPS else []
            frontier = {entity: self._relations_of(entity) for entity in reached}
            seen.update(frontier)
        yield from list(self._entities.values())

    def _facts_about(self, object_: str, taxonomy: Taxonomy) -> Iterator[Fact]:
        """Yield one fact for each declared relation that has this object."""
        for relation in islice(taxonomy.relations, _RELATIONS_FOLLOWED_BACK):
            for subject in self.inverse_neighbours(object_, relation, Period())[:1]:
                yield Fact(str(subject.object), relation, object_, subject.start, subject.end)

    def _relations_of(self, entity: str) -> Sequence[str]:
        """Look an entity up by id. A `GraphView` does that only as the `topic` of `candidates`."""
        found = self.candidates("", Constraints(Period(), entity))
        return next((c.relations for c in found if c.entity.id == entity), ())

    def _cache_entities(self, found: Sequence[Neighbour]) -> Sequence[Neighbour]:
        for far in found:
            if isinstance(far.object, str) and far.object not in self._entities:
                self._entities[far.object] = Entity(far.object, far.title, type=far.type)
        return found
