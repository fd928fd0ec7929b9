"""A graph as the question writers see it."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from pliant.models.graph.deltas import Object
from pliant.models.query.query import Column, Steps
from pliant.models.training.questions.lexicon import Entry, Lexicon, Words

GUARD = ("",)
"""The value of a slot that says nothing, but admits the templates that have it."""


@dataclass(eq=False)
class Kind:
    """A type of entity, or the values of a category."""

    label: str | None
    """The declared type, if any."""
    words: Words
    name_style: str
    members: list[Object] = field(default_factory=list)
    sides: "list[Side]" = field(default_factory=list)
    absent: "list[Side]" = field(default_factory=list)
    """Relations that people may ask about, but that the graph has nothing like."""
    absent_links: "list[Side]" = field(default_factory=list)
    """The same for links to other entities. They have no facts."""
    is_category: bool = False

    @property
    def is_record(self) -> bool:
        return self.name_style == "record"


class Spell(NamedTuple):
    """An object of a dated relation, and the day from which it held."""

    object: Object
    start: date


@dataclass(eq=False)
class Side:
    """A relation as seen from one of its ends, or through a record."""

    path: Steps
    entry: Entry
    source: Kind
    target: Kind | None
    words: Words
    is_many: bool
    facts: dict[Object, list[Object]] = field(default_factory=dict)
    """What holds now. No list is empty."""
    history: dict[Object, list[Spell]] = field(default_factory=dict)
    record: "Side | None" = None
    """If the path goes through a record, the side from that record to the source."""

    @property
    def column(self) -> Column:
        return Column(self.path)

    @property
    def is_forward(self) -> bool:
        return not self.path[0].inverse

    @property
    def is_ordered(self) -> bool:
        return self.entry.kind in ("number", "year", "date")

    @property
    def is_between_peers(self) -> bool:
        return self.target is self.source and not self.record

    @property
    def is_link(self) -> bool:
        return self.target is not None and not self.target.is_category


@dataclass
class World:
    """The types of one graph, and the names of its nodes."""

    lexicon: Lexicon
    is_typed: bool
    this_year: int
    kinds: list[Kind] = field(default_factory=list)
    """The types that questions name: no records and no categories."""
    sides: list[Side] = field(default_factory=list)
    names: dict[Object, str] = field(default_factory=dict)
    all_names: str = ""
    """Every name in lower case, one a line."""
    is_real: bool = False
    """Whether it describes a deployment's graph, and not a made-up one."""
