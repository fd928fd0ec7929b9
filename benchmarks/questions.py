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
    """A one-hop question, with the fact that answers it and the name of its subject."""

    text: str
    subject: str
    name: str
    relation: str
    object: str


@dataclass(frozen=True)
class Shape:
    """The size of a `World`."""

    known: int = 120  # relations that the graph starts with
    new: int = 20  # relations that arrive later
    history: int = 16  # the most past dialogues about each known relation
    live: int = 32  # dialogues about each new relation
    probes: int = 20  # test questions about each new relation
    distractors: int = 20  # similar relations under which each subject gets a made-up fact
    opaque: bool = False  # whether the new relations have meaningless names, such as rel_7


def read_asked(path: Path) -> dict[str, list[Asked]]:
    """Return the different questions of a file, by relation."""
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


def nearest(relation: str, among: list[str], count: int, rng: random.Random) -> list[str]:
    """Return the most similar relations: siblings first, then those of the same domain."""
    parent = parent_of(relation)

    def distance(other: str) -> tuple[bool, bool, float]:
        family = parent_of(other)
        return family != parent, parent_of(family) != parent_of(parent), rng.random()

    return sorted(among, key=distance)[:count]


class World:
    """A graph with known and arriving relations, and disjoint sets of questions about them.

    `history` is the past traffic. `live` and `old_live` are the later traffic about new and known
    relations, and `new_probes` and `old_probes` are only for testing. In the source, a subject has
    only the relation that is asked. That would give the answer away, so each also gets distractors.
    """

    def __init__(self, path: Path, seed: int, shape: Shape) -> None:
        rng = random.Random(seed)
        pools = {name: rng.sample(asked, len(asked)) for name, asked in read_asked(path).items()}
        ranked = sorted(pools, key=lambda name: len(pools[name]), reverse=True)
        eligible = [name for name in ranked if len(pools[name]) >= shape.probes + shape.live]
        self.new = rng.sample(eligible, shape.new)
        self.known = [name for name in ranked if name not in self.new][: shape.known]
        self.ids = {name: name for name in self.known + self.new}
        if shape.opaque:
            self.ids |= {name: f"rel_{number}" for number, name in enumerate(self.new)}

        def draw(relation: str, count: int) -> list[Asked]:
            drawn, pools[relation] = pools[relation][:count], pools[relation][count:]
            return drawn

        sizes = {name: len(pools[name]) for name in self.known}
        self.new_probes = [q for name in self.new for q in draw(name, shape.probes)]
        self.live = {name: draw(name, shape.live) for name in self.new}
        self.old_probes = [q for name in sizes for q in draw(name, min(5, sizes[name] // 4))]
        self.history = [
            q for name in sizes for q in draw(name, min(shape.history, sizes[name] // 2))
        ]
        spare = [q for name in sizes for q in draw(name, 12)]
        self.old_live = rng.sample(spare, min(len(spare), shape.new * shape.live))

        used = [*self.new_probes, *self.old_probes, *self.history, *self.old_live]
        used += [asked for live in self.live.values() for asked in live]
        self.names = {asked.subject: asked.name for asked in used}
        self.facts: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)
        for asked in used:
            self.facts[asked.subject].setdefault(asked.relation, set()).add(asked.object)
        for asked in {asked.subject: asked for asked in used}.values():
            for similar in nearest(asked.relation, list(self.ids), shape.distractors, rng):
                self.facts[asked.subject].setdefault(similar, {f"filler:{similar}"})

    def need(self, asked: Asked) -> Need:
        """Return a question as a simulated user's goal."""
        answers = frozenset(self.facts[asked.subject][asked.relation])
        return Need(
            asked.text, asked.subject, self.names[asked.subject], self.ids[asked.relation], answers
        )

    def entity_deltas(self) -> list[dict[str, Any]]:
        return [{"op": "entity", "entity": key, "name": name} for key, name in self.names.items()]

    def deltas(self, relations: list[str]) -> list[dict[str, Any]]:
        """Return the events that declare these relations and add their facts."""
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
