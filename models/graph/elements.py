"""What a graph holds: entities, relations and facts."""

from msgspec import Struct

from pliant.models.graph.deltas import Object
from pliant.models.text import spell_out
from pliant.models.time import Instant


class Entity(Struct, frozen=True, array_like=True, tag="entity", tag_field="kind", gc=False):
    id: str
    name: str | None = None
    aliases: tuple[str, ...] = ()
    type: str | None = None

    @property
    def title(self) -> str:
        return self.name or (spell_out(self.id) if "://" in self.id else self.id)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.title, *self.aliases)


class Relation(Struct, frozen=True, array_like=True, tag="relation", tag_field="kind"):
    id: str
    label: str | None = None
    parent: str | None = None
    examples: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.label or spell_out(self.id)


class StockReply(Struct, frozen=True, array_like=True):
    """Declared like an entity, but no part of the graph."""

    id: str
    """The `path_key` of its domain and its own id."""
    text: str | None = None


class Fact(Struct, frozen=True, array_like=True, tag="fact", tag_field="kind", gc=False):
    """Holds over [start, end). Subject, relation, object and start identify it.

    A later version may move the end, or withdraw the fact by ending it at its start.
    """

    subject: str
    relation: str
    object: Object
    start: Instant
    end: Instant


Element = Entity | Relation | Fact
