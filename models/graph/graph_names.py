"""The names of a graph's subjects, of its other entities, and of its text values."""

from collections.abc import Container, Mapping
from typing import Any

import msgspec

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Entity
from pliant.models.graph.entity_table import EntityTable
from pliant.models.graph.name_index import NameIndex
from pliant.models.graph.snapshot.layout import Array, Arrays, as_array
from pliant.models.graph.snapshot.tables import StoredNames
from pliant.models.graph.terms import Terms
from pliant.models.text import name_key

MAX_NAME_LENGTH = 200
"""A longer text is not something that a question spells out."""


class GraphNames:
    def __init__(self, terms: Terms, arrays: Mapping[str, Array] | None) -> None:
        def index(name: str) -> NameIndex[Any]:
            return NameIndex(terms, StoredNames(arrays, name) if arrays else None)

        self._terms = terms
        self.of_subjects: NameIndex[str] = index("subject_names")
        self.of_objects: NameIndex[Object] = index("object_names")
        self.named_terms = terms.count
        """How many of the terms have been through `add_new_terms`."""
        self.secondary: dict[str, set[str]] = {}
        """The entities by their former and learned names."""
        if arrays:
            stored = arrays["secondary_names"].data
            self.secondary = msgspec.msgpack.decode(stored, type=dict[str, set[str]])

    def add_subject(self, entity: Entity) -> None:
        self.of_subjects.add(entity.id, map(name_key, entity.names))

    def add_new_terms(self, subjects: Container[str], entities: EntityTable) -> None:
        new = self._terms.added[self.named_terms - self._terms.stored_count :]
        self.named_terms = self._terms.count
        for term in new:
            if not isinstance(term, str):
                if isinstance(term.value, str) and len(term.value) <= MAX_NAME_LENGTH:
                    self.of_objects.add(term, [name_key(term.value)])
            elif term not in subjects and len(term) <= MAX_NAME_LENGTH:
                declared = entities.get(term)
                self.of_objects.add(
                    term, map(name_key, (declared[1] if declared else Entity(term)).names)
                )

    def redeclare(self, before: Entity, entity: Entity, is_subject: bool) -> None:
        if is_subject:
            self.of_subjects.remove(entity.id, map(name_key, before.names))
            self.add_subject(entity)
        if self._terms[entity.id] < self.named_terms:
            self.of_objects.remove(entity.id, map(name_key, before.names))
            if not is_subject:
                self.of_objects.add(entity.id, map(name_key, entity.names))
        for key in _secondary_keys(before):
            self.secondary[key].discard(entity.id)
        for key in _secondary_keys(entity):
            self.secondary.setdefault(key, set()).add(entity.id)

    def arrays(self, renumbered: Array) -> Arrays:
        yield from StoredNames.arrays("subject_names", self.of_subjects.numbered(), renumbered)
        yield from StoredNames.arrays("object_names", self.of_objects.numbered(), renumbered)
        yield "secondary_names", as_array({key: ids for key, ids in self.secondary.items() if ids})


def _secondary_keys(entity: Entity) -> set[str]:
    """Return the keys of the names that an entity has only as former or learned ones."""
    if not (secondary := entity.former_names + entity.learned_aliases):
        return set()
    return set(map(name_key, secondary)) - set(map(name_key, (entity.title, *entity.aliases)))
