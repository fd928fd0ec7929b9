"""The two calls through which the policy sees a graph."""

from collections.abc import Collection, Sequence
from typing import Protocol, runtime_checkable

from msgspec import Struct

from pliant.models.errors import InputError
from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Entity
from pliant.models.time import ALWAYS, FOREVER, Instant, Period


class UnsupportedError(InputError):
    """A query needs a call that the user's own `GraphView` does not offer."""


class Constraints(Struct, frozen=True):
    during: Period
    topic: str | None = None
    """An entity that is a candidate even though the question may not name it."""
    several: bool = False
    """The question may set entities side by side, so types and mere objects are wanted too."""
    loose: bool = False
    """The first search was no help, so names that are less alike are wanted too."""


class Candidate(Struct, frozen=True):
    """An entity that a question may be about, with the relations that leave it."""

    entity: Entity
    relations: tuple[str, ...]
    mention: tuple[int, int] = (0, 0)
    """Where the question names it, in characters. Empty if it does not."""
    strength: float = 1.0
    """How much of the question the name accounts for: about 1 for each distinctive word."""
    doubt: float = 0.0
    """The chance, below 1, that the question is about an entity that the graph lacks."""
    members: tuple[Entity, ...] = ()
    """If the question names a type, such as "phones": all the entities that have it."""


class Neighbour(Struct, frozen=True):
    """The far end of one fact."""

    object: Object
    title: str
    start: Instant = ALWAYS
    end: Instant = FOREVER
    type: str | None = None


class GraphView(Protocol):
    """Implement this to answer from a database of your own."""

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]: ...

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        """The facts that hold at any time in the period."""


@runtime_checkable
class SearchableGraphView(GraphView, Protocol):
    """Two optional calls, with which a `GraphView` also answers reverse questions."""

    def inverse_neighbours(
        self, object_: Object, relation: str, during: Period
    ) -> Sequence[Neighbour]:
        """The subjects that have this object under this relation at any time in the period."""

    def members(self, type_: str) -> Collection[str]:
        """The ids of all entities of a type."""


class QueryableGraph(SearchableGraphView, Protocol):
    """All that the executor reads."""

    is_indexed_by_object: bool
    """Whether `inverse_neighbours` works."""

    def entity(self, entity: str) -> Entity: ...

    def subjects_of(self, relation: str) -> Collection[str]:
        """The ids of the entities that have had this relation at some time."""
