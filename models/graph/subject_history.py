"""Turning the deltas about one id into revisions of its declarations and facts."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pliant.models.graph.deltas import Declaration, Delta, FactDelta, Stamp
from pliant.models.graph.elements import Element, Entity, Fact, Relation, StockReply
from pliant.models.graph.validity import Timeline

_KINDS: dict[str, type[Entity | Relation | StockReply]] = {
    "entity": Entity,
    "relation": Relation,
    "reply": StockReply,
}


class SubjectHistory:
    """Holds all deltas about one id. The outcome does not depend on their order of arrival."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._timelines: dict[str, Timeline] = {}
        # A remove that names no relation applies to all, even to those first seen later.
        self._wildcard_removes: list[FactDelta] = []
        self._fields: dict[str, dict[str, tuple[Stamp, Any]]] = {}

    def extend(self, deltas: Iterable[Delta]) -> list[Element | StockReply]:
        """Add deltas, and return the current form of every element that they changed."""
        declared: dict[str, Element | StockReply] = {}
        by_relation: defaultdict[str, list[FactDelta]] = defaultdict(list)
        wildcards: list[FactDelta] = []
        for delta in deltas:
            if isinstance(delta, Declaration):
                declared[delta.op] = self._merge(delta)
            elif delta.relation is None:
                wildcards.append(delta)
            else:
                by_relation[delta.relation].append(delta)
        return [*declared.values(), *self._changed_facts(by_relation, wildcards)]

    def _merge(self, declaration: Declaration) -> Entity | Relation | StockReply:
        """Apply a declaration field by field. For each field, the latest stamp wins."""
        fields = self._fields.setdefault(declaration.op, {})
        for name, value in declaration.fields.items():
            if name not in fields or fields[name][0] < declaration.stamp:
                frozen = tuple(value) if isinstance(value, list) else value
                fields[name] = (declaration.stamp, frozen)
        current = {name: value for name, (_, value) in fields.items() if value is not None}
        return _KINDS[declaration.op](self._subject, **current)

    def _changed_facts(
        self, by_relation: defaultdict[str, list[FactDelta]], wildcards: list[FactDelta]
    ) -> list[Fact]:
        for relation, deltas in by_relation.items():
            if relation not in self._timelines:
                self._timelines[relation] = Timeline()
                deltas += self._wildcard_removes
        self._wildcard_removes += wildcards
        facts = []
        for relation in list(self._timelines if wildcards else by_relation):
            changed = self._timelines[relation].extend(by_relation[relation] + wildcards)
            for (object_, start), end in changed.items():
                facts.append(Fact(self._subject, relation, object_, start, end))
        return facts
