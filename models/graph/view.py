"""The interface through which a bot reads a graph, whether Pliant's or a user's own."""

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
    """What `GraphView.candidates` should look for. `GraphView` has an example.

    Attributes:
        during: Only facts that hold at some time in this period count.
        topic: The id of an entity to return even if the question does not name it.
        several: Whether to also return types, and entities that are only objects of facts.
        loose: Whether to accept less similar names, because a first search found nothing useful.
    """

    during: Period
    topic: str | None = None
    several: bool = False
    loose: bool = False


class Candidate(Struct, frozen=True):
    """An entity that a question may be about. `GraphView` has an example.

    Attributes:
        entity: The entity.
        relations: The relations of which the entity is the subject.
        mention: The start and end of its name in the question, in characters, or (0, 0).
        strength: The link score, which is about 1 for each distinctive word of the mention.
        doubt: The probability, below 1, that the question is about an entity not in the graph.
        members: If the question names a type, such as "phones", all the entities of that type.
    """

    entity: Entity
    relations: tuple[str, ...]
    mention: tuple[int, int] = (0, 0)
    strength: float = 1.0
    doubt: float = 0.0
    members: tuple[Entity, ...] = ()


class Neighbour(Struct, frozen=True):
    """The other end of one fact, as seen from an entity. `GraphView` has an example.

    Attributes:
        object: An entity's id, or a `Value`.
        title: The text that a reply shows for the object.
        start: When the fact began, in microseconds since the epoch. By default it has always held.
        end: When the fact ended. By default it still holds.
        type: The object's type, if it is an entity that has one.
    """

    object: Object
    title: str
    start: Instant = ALWAYS
    end: Instant = FOREVER
    type: str | None = None


class GraphView(Protocol):
    """Implement this protocol to answer from a database of your own.

    >>> import tempfile
    >>> from pliant import Bot, Candidate, Constraints, Entity, Neighbour, Period, Settings, Value
    >>> class Shop:
    ...     def candidates(self, question: str, constraints: Constraints):
    ...         kettle, relations = Entity("sku1", "Kettle"), ("price", "weight")
    ...         if (start := question.find("Kettle")) >= 0:
    ...             return [Candidate(kettle, relations, mention=(start, start + 6))]
    ...         return [Candidate(kettle, relations)] if constraints.topic == "sku1" else []
    ...
    ...     def neighbours(self, entity: str, relation: str, during: Period):
    ...         value = {"price": Value(30, "EUR"), "weight": Value(1.2, "kg")}.get(relation)
    ...         return [Neighbour(value, str(value))] if value else []
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with Bot(folder, config=Settings(encoder="ngram"), graph=Shop()) as bot:
    ...         print(bot.start().say("what is the price of the Kettle?").text)
    ...         print(bot.start(entity="sku1").say("what is its weight?").text)
    Kettle, price: 30 EUR.
    Kettle, weight: 1.2 kg.
    """

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        """Return the entities that a question may name, and `constraints.topic` if it is set.

        The bot also calls this with an empty question, to look the topic up by its id.
        """

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        """Return the objects that an entity has under a relation at any time in the period."""


@runtime_checkable
class SearchableGraphView(GraphView, Protocol):
    """A `GraphView` that also lets queries follow facts backwards and start from a type.

    >>> import tempfile
    >>> from pliant import Bot, Neighbour, SearchableGraphView, Settings
    >>> MAKERS = {"Kettle": "Acme", "Toaster": "Bolt"}
    >>> class Shop(SearchableGraphView):
    ...     def candidates(self, question, constraints):
    ...         return []  # typed queries need no entity linking
    ...
    ...     def neighbours(self, entity, relation, during):
    ...         return [Neighbour(MAKERS[entity], MAKERS[entity])]
    ...
    ...     def inverse_neighbours(self, object_, relation, during):
    ...         return [Neighbour(item, item) for item in MAKERS if MAKERS[item] == object_]
    ...
    ...     def members(self, type_):
    ...         return list(MAKERS)
    >>> made = {"path": [{"relation": "maker", "inverse": True}]}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with Bot(folder, config=Settings(encoder="ngram"), graph=Shop()) as bot:
    ...         bot.query({"entities": ["Acme"], "select": [made]}).answers
    ['Kettle']
    """

    def inverse_neighbours(
        self, object_: Object, relation: str, during: Period
    ) -> Sequence[Neighbour]:
        """Return the subjects that have an object under a relation at any time in the period."""

    def members(self, type_: str) -> Collection[str]:
        """Return the ids of all entities of a type."""


class QueryableGraph(SearchableGraphView, Protocol):
    """Every call that the query executor makes."""

    is_indexed_by_object: bool
    """Whether `inverse_neighbours` works."""

    def entity(self, entity: str) -> Entity: ...

    def least_neighbours(self, entity: str, relation: str, during: Period) -> int:
        """Return quickly a lower bound on the length of `neighbours`."""

    def inverse_cost(self, object_: Object, relation: str) -> int:
        """Return quickly how many subjects `inverse_neighbours` would read, or 0 if unknown."""

    def subjects_of(self, relation: str) -> Collection[str]:
        """Return the ids of the entities that have had this relation at some time."""
