"""Readings, which are interpretations of a question, and the belief: a distribution over them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pliant.models.graph.paths import Path, path_key
from pliant.models.graph.view import Candidate
from pliant.models.query.query import Query, lookup
from pliant.models.query.question_types import QuestionType, question_type


@dataclass(frozen=True)
class Reading:
    """One interpretation of a question, with its probability."""

    candidate: Candidate
    """The first entity that the query starts from, or else its type."""
    path: Path
    """The relations of the query's main path. Empty if it only lists or counts its items."""
    probability: float
    examples: int
    """The number of labelled dialogues that the least trained classifier behind it has seen."""
    parsed: Query | None = None
    """The query, unless it is the plain lookup of `path` from the candidate."""
    is_empty: bool = False
    """Whether the query is known to have no rows."""
    is_tuned: bool = False
    """Whether the query is no lookup, and comes from a network that was tuned on this graph."""

    @property
    def query(self) -> Query:
        return self.parsed or lookup(self.entity, self.path)

    @property
    def is_lookup(self) -> bool:
        return self.parsed is None

    @property
    def entity(self) -> str:
        return self.candidate.entity.id

    @property
    def relation(self) -> str:
        """The relation of the last hop, or "" if the path is empty."""
        return self.path[-1] if self.path else ""

    @property
    def key(self) -> str:
        return path_key(self.path)

    @property
    def type(self) -> QuestionType:
        return question_type(self.query)

    def weighted(self, factor: float) -> "Reading":
        rest = (self.examples, self.parsed, self.is_empty, self.is_tuned)
        return Reading(self.candidate, self.path, self.probability * factor, *rest)


@dataclass(frozen=True)
class Belief:
    """The readings, likeliest first, and the probabilities that none is right. All sum to 1.

    `unknown_entity` is the probability that the question is about an entity that was not found, and
    `unknown_relation` that it asks for something that the graph lacks.
    """

    readings: tuple[Reading, ...] = ()
    unknown_entity: float = 1.0
    unknown_relation: float = 0.0

    def given(self, holds: Callable[[Reading], bool]) -> "Belief":
        """Return the belief after the user confirmed that `holds` is true of the right reading."""
        return Belief(tuple(filter(holds, self.readings)), 0.0, 0.0).normalised()

    def without(self, refuted: Callable[[Reading], bool]) -> "Belief":
        """Return the belief after the user ruled out the readings for which `refuted` is true."""
        kept = tuple(reading for reading in self.readings if not refuted(reading))
        return replace(self, readings=kept).normalised()

    def emptied(self, reading: Reading) -> "Belief":
        """Return the belief with one reading's probability moved to `unknown_relation`."""
        kept = tuple(other for other in self.readings if other is not reading)
        return Belief(kept, self.unknown_entity, self.unknown_relation + reading.probability)

    def doubted(self, share: float) -> "Belief":
        """Return the belief with a share of each reading's probability given to none of them."""
        readings = tuple(reading.weighted(1 - share) for reading in self.readings)
        moved = share * sum(reading.probability for reading in self.readings)
        return Belief(readings, self.unknown_entity, self.unknown_relation + moved)

    def normalised(self) -> "Belief":
        total = self.unknown_entity + self.unknown_relation
        total += sum(reading.probability for reading in self.readings)
        if not total:
            return Belief((), 0.0, 1.0)
        readings = tuple(reading.weighted(1 / total) for reading in self.readings)
        return Belief(readings, self.unknown_entity / total, self.unknown_relation / total)
