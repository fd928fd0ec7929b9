"""The types of a graph, the relations that each has, and the join paths between them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pliant.models.graph.amounts import number_in
from pliant.models.graph.deltas import Object, Value
from pliant.models.text import name_key

if TYPE_CHECKING:
    import networkx as nx

SAMPLE_SIZE = 48
"""How many different objects of each field the schema keeps."""
MAX_JOIN_HOPS = 4

MEANS_NO = frozenset({"no", "n", "f", "false", "none", "0", "否", "无", "没有", "不支持"})
_MEANS_YES = frozenset({"yes", "y", "t", "true", "1", "是", "有", "支持"})
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d:.*)?)?")


class EntityType(NamedTuple):
    """A declared type, or the untyped entities that are connected by sharing relations."""

    name: str | None
    relations: tuple[str, ...] = ()
    """Of an inferred type: its members are the subjects of these."""


@dataclass(frozen=True, eq=False)
class Field:
    """One relation of one type."""

    source: EntityType
    relation: str
    target: EntityType | None
    """The commonest type among its objects. None if they are values or bare names."""
    sample: tuple[Object, ...]
    is_dated: bool = False
    """Whether some fact of the relation has a start or an end."""

    @cached_property
    def numbers(self) -> list[int | float]:
        return [number for number in map(number_in, self.sample) if number is not None]

    @cached_property
    def units(self) -> list[str]:
        return sorted({o.unit for o in self.sample if isinstance(o, Value) and o.unit})

    @cached_property
    def has_dates(self) -> bool:
        return any(is_date(text_of(object_)) for object_ in self.sample)

    @cached_property
    def is_yes_or_no(self) -> bool:
        return all(name_key(text_of(o)) in MEANS_NO | _MEANS_YES for o in self.sample)


class Hop(NamedTuple):
    """A field, followed forward or back."""

    field: Field
    inverse: bool = False

    @property
    def start(self) -> EntityType | None:
        return self.field.target if self.inverse else self.field.source

    @property
    def end(self) -> EntityType | None:
        return self.field.source if self.inverse else self.field.target


class Schema:
    """An immutable summary of a graph, so that what is derived from it can be cached."""

    def __init__(self, types: Iterable[EntityType] = (), fields: Iterable[Field] = ()) -> None:
        self.types = list(types)
        self.fields = list(fields)
        self._by_name = {(field.source, field.relation): field for field in self.fields}
        self._joins: dict[EntityType, dict[EntityType, tuple[Hop, ...]]] = {}

    def field(self, source: EntityType | None, relation: str) -> Field | None:
        return self._by_name.get((source, relation)) if source else None

    def joins(self, start: EntityType) -> dict[EntityType, tuple[Hop, ...]]:
        """Return the shortest path from this type to each type that is near enough."""
        if start not in self._joins:
            import networkx as nx

            routes = nx.single_source_shortest_path(self._network, start, MAX_JOIN_HOPS)
            self._joins[start] = {
                end: tuple(
                    self._network.edges[pair]["hops"][0] for pair in nx.utils.pairwise(route)
                )
                for end, route in routes.items()
            }
        return self._joins[start]

    def parallel(self, hop: Hop) -> list[Hop]:
        """Return all the hops from this one's start to its end, with the preferred one first."""
        if hop.start is None or hop.end is None:
            return [hop]
        return list(self._network.edges[hop.start, hop.end]["hops"])

    def has_parallel(self, field: Field) -> bool:
        """Whether the two types that this field joins are also joined in another way."""
        return len(self.parallel(Hop(field))) > 1

    @cached_property
    def _network(self) -> "nx.DiGraph[EntityType]":
        import networkx as nx  # slow to import, and most commands parse no question

        network: nx.DiGraph[EntityType] = nx.DiGraph()
        network.add_nodes_from(self.types)
        for inverse in (False, True):  # so that a forward hop is preferred
            for hop in (Hop(field, inverse) for field in self.fields):
                if hop.start and hop.end:
                    network.add_edge(hop.start, hop.end)
                    network.edges[hop.start, hop.end].setdefault("hops", []).append(hop)
        return network


def text_of(object_: Object) -> str:
    """Return an entity's id, or a value without its unit."""
    return str(object_.value) if isinstance(object_, Value) else object_


def is_date(text: str) -> bool:
    """Whether a text is a month, a day or a time in ISO 8601."""
    return _ISO_DATE.fullmatch(text) is not None
