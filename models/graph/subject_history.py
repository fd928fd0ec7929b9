"""Everything that was ever said about one id, and what follows from it."""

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
    """The deltas about one id: its facts as a subject, and its declarations."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._timelines: dict[str, Timeline] = {}
        self._wide_removes: list[FactDelta] = []  # they also cover relations yet to come
        self._fields: dict[str, dict[str, tuple[Stamp, Any]]] = {}

    def extend(self, deltas: Iterable[Delta]) -> list[Element | StockReply]:
        """Take more deltas, and return the current version of all that they changed."""
        declared: dict[str, Element | StockReply] = {}
        by_relation: defaultdict[str, list[FactDelta]] = defaultdict(list)
        wide: list[FactDelta] = []
        for delta in deltas:
            if isinstance(delta, Declaration):
                declared[delta.op] = self._merge(delta)
            elif delta.relation is None:
                wide.append(delta)
            else:
                by_relation[delta.relation].append(delta)
        return [*declared.values(), *self._version(by_relation, wide)]

    def _merge(self, declaration: Declaration) -> Entity | Relation | StockReply:
        fields = self._fields.setdefault(declaration.op, {})
        for name, value in declaration.fields.items():
            if name not in fields or fields[name][0] < declaration.stamp:
                fields[name] = (
                    declaration.stamp,
                    tuple(value) if isinstance(value, list) else value,
                )
        current = {name: value for name, (_, value) in fields.items() if value is not None}
        return _KINDS[declaration.op](self._subject, **current)

    def _version(
        self, by_relation: defaultdict[str, list[FactDelta]], wide: list[FactDelta]
    ) -> list[Fact]:
        for relation, deltas in by_relation.items():
            if relation not in self._timelines:
                self._timelines[relation] = Timeline()
                deltas += self._wide_removes
        self._wide_removes += wide
        return [
            Fact(self._subject, relation, object_, start, end)
            for relation in list(self._timelines if wide else by_relation)
            for (object_, start), end in (
                self._timelines[relation].extend(by_relation[relation] + wide).items()
            )
        ]
