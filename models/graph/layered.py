"""A small graph that is read together with a large one beneath it, which it does not copy."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from msgspec import structs

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Entity
from pliant.models.graph.schema import SAMPLE_SIZE, EntityType, Field, Schema
from pliant.models.graph.store import Graph
from pliant.models.graph.view import Candidate, Constraints, Neighbour
from pliant.models.time import Period

_T = TypeVar("_T")


class LayeredGraph(Graph):
    """Each read returns the union of this graph's own elements and those of `base`.

    Its own elements must include the declarations of all relations of both. Its schema has `types`
    even while they have no entities.
    """

    def __init__(self, base: Graph, types: Iterable[str]) -> None:
        super().__init__()
        self._base = base
        self._types = list(map(EntityType, types))
        self._merged: tuple[Schema, Schema, Schema] | None = None  # own, base and both

    @property
    def has_facts(self) -> bool:
        return super().has_facts or self._base.has_facts

    def schema(self) -> Schema:
        own, base = super().schema(), self._base.schema()
        if self._merged is None or self._merged[:2] != (own, base):
            types = sorted({*self._types, *own.types, *base.types}, key=str)
            self._merged = (own, base, Schema(types, _merged_fields(own.fields + base.fields)))
        return self._merged[2]

    def entity(self, entity: str) -> Entity:
        return super().entity(entity) if self.is_declared(entity) else self._base.entity(entity)

    def entities(self) -> list[Entity]:
        return _union(super().entities(), self._base.entities())

    def subjects(self) -> list[str]:
        return sorted({*super().subjects(), *self._base.subjects()})

    def referrers(self, entity: str) -> set[str]:
        return super().referrers(entity) | self._base.referrers(entity)

    def has_entity(self, entity: str) -> bool:
        return super().has_entity(entity) or self._base.has_entity(entity)

    def relations_of(self, entity: str, during: Period) -> tuple[str, ...]:
        found = {*super().relations_of(entity, during), *self._base.relations_of(entity, during)}
        return tuple(sorted(found))

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        own = super().neighbours(entity, relation, during)
        return _union(own, self._base.neighbours(entity, relation, during))

    def inverse_neighbours(
        self, object_: Object, relation: str, during: Period
    ) -> Sequence[Neighbour]:
        own = super().inverse_neighbours(object_, relation, during)
        return _union(own, self._base.inverse_neighbours(object_, relation, during))

    def columns(self) -> None:
        """Return None, since the two graphs number their terms differently."""

    def members(self, type_: str) -> Collection[str]:
        return _union(super().members(type_), self._base.members(type_))

    def subjects_of(self, relation: str) -> Collection[str]:
        return _union(super().subjects_of(relation), self._base.subjects_of(relation))

    def named(self, keys: Sequence[str]) -> list[list[Object]]:
        return list(map(_union, super().named(keys), self._base.named(keys)))

    def similar_names(self, keys: Sequence[str], count: int) -> list[list[str]]:
        own = super().similar_names(keys, count)
        return list(map(_union, own, self._base.similar_names(keys, count)))

    def longer_names(self, key: str, count: int) -> list[str]:
        return _union(super().longer_names(key, count), self._base.longer_names(key, count))

    def places(self, node: Object) -> tuple[EntityType | None, list[Field]]:
        (own_type, own), (base_type, base) = super().places(node), self._base.places(node)
        schema = self.schema()
        fields = (schema.field(field.source, field.relation) for field in own + base)
        return own_type or base_type, list(dict.fromkeys(filter(None, fields)))

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        found = _union(
            super().candidates(question, constraints), self._base.candidates(question, constraints)
        )
        strongest = {c.entity.id: c for c in sorted(found, key=lambda c: c.strength)}
        return [
            structs.replace(
                candidate,
                entity=self.entity(id_),
                relations=self.relations_of(id_, constraints.during),
            )
            for id_, candidate in strongest.items()
        ]


def _union(first: Iterable[_T], second: Iterable[_T]) -> list[_T]:
    return list(dict.fromkeys([*first, *second]))


def _merged_fields(fields: Iterable[Field]) -> list[Field]:
    merged: dict[tuple[EntityType, str], Field] = {}
    for field in fields:
        first = merged.setdefault((field.source, field.relation), field)
        if first is not field:
            merged[field.source, field.relation] = replace(
                first,
                target=first.target or field.target,
                sample=tuple(_union(first.sample, field.sample)[:SAMPLE_SIZE]),
                is_dated=first.is_dated or field.is_dated,
            )
    return [merged[key] for key in sorted(merged, key=str)]
