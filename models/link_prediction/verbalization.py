"""A candidate fact and its paths in words, and false ones to learn from."""

import random
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.sparse_graph import Numbers, Web

Triple = tuple[int, int, int]

_MAX_NAME = 80
_MAX_BRIEF_NAME = 24
_TRIES = 20


class Sentence(NamedTuple):
    clause: str
    paths: tuple[str, ...]


def write_clause(web: Web, subject: int, relation: int, object_: int) -> str:
    parts = web.names[subject], web.labels[relation], web.names[object_]
    return " → ".join(each[:_MAX_NAME] for each in parts)


def write_path(web: Web, start: int, end: int, hops: Numbers, through: Numbers, brief: bool) -> str:
    """An arrow goes from a fact's subject to its object: `Heat → composer → X ← composer ← Y`."""
    entities = [start, *(each for each in through if each != NONE), end]
    names = [web.names[each] for each in entities]
    if brief:
        names = [name.partition(", ")[0][:_MAX_BRIEF_NAME] for name in names]
    parts = [names[0]]
    for hop, name in zip(hops, names[1:], strict=False):
        arrow = "←" if hop % 2 else "→"
        parts += [arrow, web.labels[hop // 2], arrow, name]
    return " ".join(parts)


def corrupt(
    fact: Triple,
    rivals: Sequence[Triple],
    others: Sequence[Triple],
    true: Container[Triple],
    chance: random.Random,
) -> tuple[Triple, Triple] | None:
    """A false fact, and the fact whose paths go with it. None if no false one was found.

    With equal chance it swaps an element, the direction, or the whole clause for an unrelated one.
    `rivals` differ from the fact in an entity, and `others` are facts of any relation.
    """
    subject, relation, object_ = fact
    swaps: list[Callable[[], Triple]] = [
        lambda: chance.choice([*rivals, (subject, chance.choice(others)[1], object_)]),
        lambda: (object_, relation, subject),
        lambda: (*chance.choice(others)[:2], chance.choice(others)[2]),
    ]
    for _ in range(_TRIES):
        kind = chance.randrange(len(swaps))
        if (false := swaps[kind]()) not in true:
            return false, fact if kind == 2 else false
    return None
