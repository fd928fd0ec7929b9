"""The declared entities, by id."""

from collections.abc import Iterator, Mapping

import msgspec

from pliant.models.graph.elements import Entity
from pliant.models.graph.snapshot.layout import Array, Arrays
from pliant.models.graph.snapshot.tables import Blobs
from pliant.models.graph.terms import Terms

Declared = tuple[int, Entity]
"""A revision, and the declaration."""

_DECLARED = msgspec.msgpack.Decoder(Declared)


class EntityTable:
    """A snapshot's declarations, and in memory those that came after it."""

    def __init__(self, terms: Terms, arrays: Mapping[str, Array] | None) -> None:
        self._terms = terms
        self._stored = Blobs(arrays, "entities") if arrays else None
        self._newer: dict[str, Declared] = {}

    def __iter__(self) -> Iterator[Entity]:
        for encoded in filter(None, map(self._encoded, range(self._terms.stored_count))):
            if (entity := _DECLARED.decode(encoded)[1]).id not in self._newer:
                yield entity
        yield from (entity for _, entity in self._newer.values())

    def get(self, entity: str) -> Declared | None:
        found = self._newer.get(entity)
        if found or not self._stored or (number := self._terms.stored_number(entity)) is None:
            return found
        return _DECLARED.decode(encoded) if (encoded := self._stored.get(number)) else None

    def put(self, revision: int, entity: Entity) -> None:
        self._newer[entity.id] = (revision, entity)

    def arrays(self, order: Array) -> Arrays:
        newer = {self._terms[key]: declared for key, declared in self._newer.items()}
        encoded = (
            msgspec.msgpack.encode(newer[number]) if number in newer else self._encoded(number)
            for number in order.tolist()
        )
        return Blobs.arrays("entities", encoded)

    def _encoded(self, number: int) -> bytes | memoryview:
        is_stored = number < self._terms.stored_count
        return self._stored.get(number) if self._stored and is_stored else b""
