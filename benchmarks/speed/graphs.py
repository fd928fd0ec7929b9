"""A made-up graph of any size, with hubs, and with names that are as alike as real ones."""

import random
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from pliant.models.time import DAY

FACTS_PER_ENTITY = 10
DAYS = 3650

_SYLLABLES = ["".join(parts) for parts in product("bdfgklmnprstvz", "aeiou", ["", "n", "r"])]
_HUBS = 10
_HUB_SHARE = 0.1  # of all facts


class TimedFact(NamedTuple):
    subject: str
    relation: str
    object: str
    start: int
    end: int


def make_names(count: int) -> list[str]:
    """Return names with a common first word and a rare second one. The hubs come first."""
    rng, names = random.Random(0), dict[str, None]()
    while len(names) < count:
        first, second = ("".join(rng.choices(_SYLLABLES[:n], k=k)) for n, k in ((40, 2), (210, 3)))
        names[f"{first.title()} {second.title()}"] = None
    return list(names)


def make_facts(
    count: int, names: list[str], relations: int = 200, is_export: bool = False
) -> Iterator[TimedFact]:
    """Yield random facts. With `is_export` they are ordered by subject, except for the hubs'."""
    draw, labels = random.Random(1).random, [f"relation {n}" for n in range(relations)]
    for number in range(count):
        place = (number / count if is_export else draw()) * len(names)
        subject = names[int(draw() * _HUBS if draw() < _HUB_SHARE else place)]
        start = int(draw() * DAYS) * DAY
        relation, object_ = labels[int(draw() * relations)], names[int(draw() * len(names))]
        yield TimedFact(subject, relation, object_, start, start + DAYS * DAY)
