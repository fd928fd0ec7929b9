"""What a graph holds: entities, relations and facts."""

from msgspec import Struct

from pliant.models.graph.deltas import Object
from pliant.models.text import spell_out
from pliant.models.time import Instant


class Entity(Struct, frozen=True, array_like=True, tag="entity", tag_field="kind", gc=False):
    """A thing that facts are about.

    Attributes:
        id: The identifier that facts and answers use.
        name: The name that people use.
        aliases: Other names that a question may use.
        type: The kind of thing, such as "film", for questions about all things of a kind.
        former_names: What it was called before it was renamed.
        learned_aliases: Names that were learned from dialogues.

    >>> Entity("m1", "Heat", aliases=("Heat (1995)",), type="film").names
    ('Heat', 'Heat (1995)')
    """

    id: str
    name: str | None = None
    aliases: tuple[str, ...] = ()
    type: str | None = None
    former_names: tuple[str, ...] = ()
    learned_aliases: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The name that replies show: `name`, or else the id, or the last part of a URI."""
        return self.name or (spell_out(self.id) if "://" in self.id else self.id)

    @property
    def names(self) -> tuple[str, ...]:
        """The title, and then every other name that a question may use."""
        return (self.title, *self.aliases, *self.former_names, *self.learned_aliases)


class Relation(Struct, frozen=True, array_like=True, tag="relation", tag_field="kind"):
    """A kind of fact. Its label, parent and example questions give its classifier a prior."""

    id: str
    label: str | None = None
    parent: str | None = None
    examples: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    """The relations whose facts move to this one."""
    merges: tuple[str, ...] = ()
    """The relations whose facts count as this one's, beside its own."""
    retired: bool = False

    @property
    def title(self) -> str:
        return self.label or spell_out(self.id)


class StockReply(Struct, frozen=True, array_like=True):
    """A reply with fixed text. Deltas declare it like an entity, but it is not in the graph."""

    id: str
    """The `path_key` of its domain and its own id."""
    text: str | None = None


class Fact(Struct, frozen=True, array_like=True, tag="fact", tag_field="kind", gc=False):
    """A triple that holds over [start, end). Its subject, relation, object and start identify it.

    A later revision may move the end, or withdraw the fact by ending it at its start.
    """

    subject: str
    relation: str
    object: Object
    start: Instant
    end: Instant


Element = Entity | Relation | Fact
