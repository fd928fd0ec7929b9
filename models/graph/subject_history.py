"""Turning the deltas about one id into revisions of its declarations and facts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pliant.models.graph.deltas import Declaration, Delta, FactDelta, Stamp
from pliant.models.graph.elements import Element, Entity, Fact, Relation, StockReply
from pliant.models.graph.validity import Timeline
from pliant.models.text import name_key

MAX_FORMER_NAMES = 8

_CODE = re.compile(r"[/:_.#]|^\S*\d\S*$")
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
        self._names: list[tuple[Stamp, str | None]] = []  # each that the entity was ever given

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
        if declaration.op == "entity":
            if "name" in declaration.fields:
                self._names.append((declaration.stamp, declaration.fields["name"]))
            current["former_names"] = self._former_names(fields.get("former_names"))
        return _KINDS[declaration.op](self._subject, **current)

    def _former_names(self, declared: tuple[Stamp, Any] | None) -> tuple[str, ...]:
        """Return the latest names before the current one. A declared list replaces older ones.

        An entity is called by its id until it gets a name, so an id that reads as a name is one.
        """
        if not (declared or self._names[1:] or _reads_as_name(self._subject)):
            return ()
        history = sorted(self._names, key=lambda named: named[0])
        names = [self._subject if _reads_as_name(self._subject) else None]
        names += (name for _, name in history)
        if declared:
            replaced = sum(stamp <= declared[0] for stamp, _ in history)
            names[:replaced] = declared[1] or ()
        by_key = {name_key(name): name for name in reversed(names) if name}
        by_key.pop(name_key((history[-1][1] if history else None) or self._subject), None)
        return tuple(name for key, name in by_key.items() if not key.isdigit())[:MAX_FORMER_NAMES]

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


def _reads_as_name(entity_id: str) -> bool:
    """Return whether an id is like "Lark 2" or "青叶症", and not like "m1", "lark-2" or "US"."""
    return not (_CODE.search(entity_id) or entity_id.islower() or entity_id.isupper())
