"""Finding the subjects that a question may name, and telling namesakes apart by their context."""

from collections import Counter
from collections.abc import Callable, Collection, Container
from heapq import nsmallest
from typing import NamedTuple

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Entity
from pliant.models.graph.entity_linking import doubt_about, doubt_about_code, find_mentions
from pliant.models.graph.fact_index import FactIndex
from pliant.models.graph.name_index import NameIndex
from pliant.models.graph.view import Candidate, Constraints
from pliant.models.text import has_phrase
from pliant.models.time import Period

MAX_CANDIDATES = 64

_MAX_NAMESAKES = 2000  # so many are searched for those that the rest of a question points to
_MAX_FAN_OUT = 200
_CARRIED_TOPIC_STRENGTH = 0.9  # more than a common word has, and less than a distinctive name
_CONTEXT_BONUS = 0.8


class SubjectLinker(NamedTuple):
    """The parts of a graph that linking reads."""

    facts: FactIndex
    names: NameIndex[str]
    schema_words: Container[str]
    subjects_named: Callable[[str], Collection[str]]
    entity: Callable[[str], Entity]
    relations_of: Callable[[str, Period], tuple[str, ...]]

    def candidates(self, question: str, constraints: Constraints) -> list[Candidate]:
        linked: dict[str, tuple[tuple[int, int], float]] = {}
        for mention in find_mentions(question, self.names, self.schema_words, constraints.loose):
            room = MAX_CANDIDATES - len(linked)
            chosen = nsmallest(_MAX_NAMESAKES, self.subjects_named(mention.key))
            if 0 < room < len(chosen):
                rest = f"{question[: mention.start]} {question[mention.end :]}"
                chosen.sort(key=lambda id_: -self._context_bonus(id_, rest, constraints.during))
            for entity in chosen[:room]:
                linked.setdefault(entity, ((mention.start, mention.end), mention.strength))
        if constraints.topic is not None:
            span, strength = linked.get(constraints.topic, ((0, 0), 0.0))
            linked[constraints.topic] = (span, strength + _CARRIED_TOPIC_STRENGTH)
        namesakes = Counter(span for span, _ in linked.values())
        doubts = {span: doubt_about(question, *span, self.schema_words) for span in namesakes}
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
        near = self.facts.objects(entity, during, _MAX_FAN_OUT)
        distances = dict.fromkeys(near, 1)
        for node in near:
            if isinstance(node, str) and node in self.facts and len(distances) < _MAX_FAN_OUT:
                further = self.facts.objects(node, during, _MAX_FAN_OUT)
                distances = dict.fromkeys(further, 2) | distances
        distances.pop(entity, None)
        return distances

    def _title(self, object_: Object) -> str:
        return self.entity(object_).title if isinstance(object_, str) else str(object_)
