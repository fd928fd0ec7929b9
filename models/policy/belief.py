"""What a question may mean, with probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pliant.models.graph.paths import Path, path_key
from pliant.models.graph.view import Candidate
from pliant.models.questions.cues import QuestionType
from pliant.models.questions.queries import Query


@dataclass(frozen=True)
class Reading:
    """One thing that the user may be asking for."""

    candidate: Candidate
    path: Path
    query: Query
    probability: float
    examples: int
    """How many labelled dialogues the youngest row behind it has seen."""

    @property
    def entity(self) -> str:
        return self.candidate.entity.id

    @property
    def relation(self) -> str:
        """Of the last hop."""
        return self.path[-1]

    @property
    def key(self) -> str:
        return path_key(self.path)

    @property
    def type(self) -> QuestionType:
        is_plain_path = len(self.path) > 1 and self.query.type == "one_hop"
        return "several_hops" if is_plain_path else self.query.type


@dataclass(frozen=True)
class Belief:
    """The readings, likeliest first, and the two ways in which none is right. They sum to 1."""

    readings: tuple[Reading, ...] = ()
    unknown_entity: float = 1.0
    unknown_relation: float = 0.0

    def given(self, holds: Callable[[Reading], bool]) -> "Belief":
        """After the user confirmed something."""
        return Belief(tuple(filter(holds, self.readings)), 0.0, 0.0).normalised()

    def without(self, refuted: Callable[[Reading], bool]) -> "Belief":
        """After the user ruled something out."""
        kept = tuple(reading for reading in self.readings if not refuted(reading))
        return replace(self, readings=kept).normalised()

    def emptied(self, reading: Reading) -> "Belief":
        """The runner-up gains nothing: the user may well have meant what the graph lacks."""
        kept = tuple(each for each in self.readings if each is not reading)
        return Belief(kept, self.unknown_entity, self.unknown_relation + reading.probability)

    def normalised(self) -> "Belief":
        total = self.unknown_entity + self.unknown_relation
        total += sum(reading.probability for reading in self.readings)
        if not total:
            return Belief((), 0.0, 1.0)
        readings = [
            Reading(each.candidate, each.path, each.query, each.probability / total, each.examples)
            for each in self.readings
        ]
        return Belief(tuple(readings), self.unknown_entity / total, self.unknown_relation / total)
