"""A made-up graph of any size, with hubs, and with names that are as alike as real ones."""

import random
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from pliant.models.time import DAY

FACTS_AN_ENTITY = 10
DAYS = 3650

_SYLLABLES = ["".join(each) for each in product("bdfgklmnprstvz", "aeiou", ["", "n", "r"])]
_HUBS = 10
_HUB_SHARE = 0.1  # of all facts


class Timed(NamedTuple):
    subject: str
    relation: str
    object: str
    start: int
    end: int


def make_names(count: int) -> list[str]:
    """A common first word and a rare second one. The hubs come first."""
    chance, names = random.Random(0), dict[str, None]()
    while len(names) < count:
        first, second = (
            "".join(chance.choices(_SYLLABLES[:n], k=k)) for n, k in ((40, 2), (210, 3))
        )
        names[f"{first.title()} {second.title()}"] = None
    return list(names)


def make_facts(
    count: int, names: list[str], relations: int = 200, is_export: bool = False
) -> Iterator[Timed]:
    """An export goes subject by subject. Hubs get their facts throughout."""
    draw, labels = random.Random(1).random, [f"relation {n}" for n in range(relations)]
    for number in range(count):
        place = (number / count if is_export else draw()) * len(names)
        subject = names[int(draw() * _HUBS if draw() < _HUB_SHARE else place)]
        start = int(draw() * DAYS) * DAY
        relation, object_ = labels[int(draw() * relations)], names[int(draw() * len(names))]
        yield Timed(subject, relation, object_, start, start + DAYS * DAY)
