"""A graph and its traffic, built from a file of real one-hop questions."""

import csv
import gzip
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pliant.adapters.demo.simulated_user import Need
from pliant.models.text import spell_out

TEST = Path("simplequestions", "derived_test_named.tsv.gz")
VALIDATION = Path("simplequestions", "derived_train_valid_partly_named.tsv.gz")


class Asked(NamedTuple):
    text: str
    subject: str
    name: str
    relation: str
    object: str


@dataclass(frozen=True)
class Shape:
    known: int = 120
    new: int = 20
    history: int = 16
    live: int = 32
    probes: int = 20
    crowd: int = 20
    opaque: bool = False


def read_asked(path: Path) -> dict[str, list[Asked]]:
    """By relation, each wording once."""
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        distinct = {
            row["question"].lower(): Asked(
                row["question"], row["subject"], name, row["relation"], row["object"]
            )
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            if (name := row["subject_name"] or row.get("subject_mention")) and row["object_name"]
        }
    grouped = defaultdict(list)
    for asked in distinct.values():
        grouped[asked.relation].append(asked)
    return grouped


def parent_of(relation: str) -> str:
    return relation.rpartition("/")[0]


def nearest(relation: str, among: list[str], count: int, chance: random.Random) -> list[str]:
    """Siblings first, then the same domain. A question set gives a subject only the relation that
    is asked, which would give the answer away, so each gets these as well."""
    parent = parent_of(relation)

    def distance(other: str) -> tuple[bool, bool, float]:
        family = parent_of(other)
        return family != parent, parent_of(family) != parent_of(parent), chance.random()

    return sorted(among, key=distance)[:count]


class World:
    """Some relations are known from the start, with past dialogues. The others arrive."""

    def __init__(self, path: Path, seed: int, shape: Shape) -> None:
        chance = random.Random(seed)
        pools = {name: chance.sample(asked, len(asked)) for name, asked in read_asked(path).items()}
        ranked = sorted(pools, key=lambda name: len(pools[name]), reverse=True)
        eligible = [name for name in ranked if len(pools[name]) >= shape.probes + shape.live]
        self.new = chance.sample(eligible, shape.new)
        self.known = [name for name in ranked if name not in self.new][: shape.known]
        self.ids = {name: name for name in self.known + self.new}
        if shape.opaque:
            self.ids |= {name: f"rel_{number}" for number, name in enumerate(self.new)}

        def draw(relation: str, count: int) -> list[Asked]:
            drawn, pools[relation] = pools[relation][:count], pools[relation][count:]
            return drawn

        sizes = {name: len(pools[name]) for name in self.known}
        self.new_probes = [each for name in self.new for each in draw(name, shape.probes)]
        self.live = {name: draw(name, shape.live) for name in self.new}
        self.old_probes = [each for name in sizes for each in draw(name, min(5, sizes[name] // 4))]
        self.history = [
            each for name in sizes for each in draw(name, min(shape.history, sizes[name] // 2))
        ]
        spare = [each for name in sizes for each in draw(name, 12)]
        self.old_live = chance.sample(spare, min(len(spare), shape.new * shape.live))

        used = [*self.new_probes, *self.old_probes, *self.history, *self.old_live]
        used += [each for live in self.live.values() for each in live]
        self.names = {each.subject: each.name for each in used}
        self.facts: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)
        for each in used:
            self.facts[each.subject].setdefault(each.relation, set()).add(each.object)
        for each in {each.subject: each for each in used}.values():
            for rival in nearest(each.relation, list(self.ids), shape.crowd, chance):
                self.facts[each.subject].setdefault(rival, {f"filler:{rival}"})

    def need(self, asked: Asked) -> Need:
        answers = frozenset(self.facts[asked.subject][asked.relation])
        return Need(
            asked.text, asked.subject, self.names[asked.subject], self.ids[asked.relation], answers
        )

    def entity_deltas(self) -> list[dict[str, Any]]:
        return [{"op": "entity", "entity": each, "name": name} for each, name in self.names.items()]

    def deltas(self, relations: list[str]) -> list[dict[str, Any]]:
        declared = [
            {
                "op": "relation",
                "relation": self.ids[name],
                "label": spell_out(self.ids[name]),
                "parent": parent_of(name) or None,
            }
            for name in relations
        ]
        return declared + [
            {"op": "add", "subject": subject, "relation": self.ids[name], "object": object_}
            for subject, facts in self.facts.items()
            for name in relations
            for object_ in sorted(facts.get(name, ()))
        ]
