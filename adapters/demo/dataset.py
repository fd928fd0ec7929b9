"""The demo's bicycle shop, as events and questions."""

from importlib.resources import files
from itertools import cycle
from string import Template
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from pliant.adapters.demo.simulated_user import Need

Events = list[dict[str, Any]]


class Attribute(Struct):
    """A relation, with the wordings of its questions: `asked` to learn from, `unseen` to test."""

    id: str
    label: str
    parent: str
    values: list[str | int | float]
    asked: list[str]
    unseen: list[str]
    unit: str | None = None


class World(Struct):
    """The contents of world.yaml."""

    bikes: list[str]
    known: list[Attribute]
    arriving: Attribute
    unanswerable: list[str]

    def entities(self) -> Events:
        return [{"op": "entity", "entity": id_of(bike), "name": bike} for bike in self.bikes]

    def deltas(self, attribute: Attribute) -> Events:
        relation = {"relation": attribute.id}
        unit = {"unit": attribute.unit} if attribute.unit else {}
        return [
            {"op": "relation", **relation, "label": attribute.label, "parent": attribute.parent}
        ] + [
            {"op": "set", "subject": id_of(bike), **relation, "value": value, **unit}
            for bike, value in zip(self.bikes, cycle(attribute.values))
        ]

    def needs(self, attribute: Attribute, wordings: list[str]) -> list[Need]:
        """Return a question for each wording, about each bike in turn."""
        facts = cycle(zip(self.bikes, cycle(attribute.values)))
        return [
            Need(
                Template(wording).substitute(bike=bike),
                id_of(bike),
                bike,
                attribute.id,
                frozenset([str(value)]),
            )
            for wording, (bike, value) in zip(wordings, facts, strict=False)
        ]


def load_world() -> World:
    text = (files(__package__) / "world.yaml").read_text(encoding="utf-8")
    return msgspec.convert(yaml.safe_load(text), World)


def id_of(bike: str) -> str:
    return bike.lower().replace(" ", "-")
