"""Writing facts and paths as text, and corrupting facts into negative examples."""

import random
from collections.abc import Container, Sequence
from typing import NamedTuple

from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph

Triple = tuple[int, int, int]

_MAX_NAME_LENGTH = 80
_MAX_SHORT_NAME_LENGTH = 24
_TRIES = 20


class FactText(NamedTuple):
    fact: str
    paths: tuple[str, ...]


def fact_text(graph: SparseGraph, fact: Triple) -> str:
    parts = graph.names[fact[0]], graph.labels[fact[1]], graph.names[fact[2]]
    return " → ".join(part[:_MAX_NAME_LENGTH] for part in parts)


def path_text(
    graph: SparseGraph, source: int, target: int, hops: Ints, via: Ints, shorten: bool
) -> str:
    """Write a path with arrows from subject to object: `Heat → composer → X ← composer ← Y`."""
    names = [graph.names[entity] for entity in (source, *via, target) if entity != NONE]
    if shorten:
        names = [name.partition(", ")[0][:_MAX_SHORT_NAME_LENGTH] for name in names]
    parts = [names[0]]
    for hop, name in zip(hops, names[1:], strict=False):
        arrow = "←" if hop % 2 else "→"
        parts += [arrow, graph.labels[hop // 2], arrow, name]
    return " ".join(parts)


def corrupt(
    fact: Triple,
    near_misses: Sequence[Triple],
    others: Sequence[Triple],
    true: Container[Triple],
    rng: random.Random,
) -> tuple[Triple, Triple] | None:
    """Return a false fact and the fact whose paths to show with it, or None if none was found.

    With equal probability it replaces one element, reverses the fact, or replaces all of it.
    `near_misses` differ from the fact in one entity, and `others` are facts of any relation.
    """
    subject, relation, object_ = fact
    for _ in range(_TRIES):
        kind = rng.choice(["element", "direction", "whole"])
        if kind == "element":
            false = rng.choice([*near_misses, (subject, rng.choice(others)[1], object_)])
        elif kind == "direction":
            false = object_, relation, subject
        else:
            false = (*rng.choice(others)[:2], rng.choice(others)[2])
        if false not in true:
            return false, fact if kind == "whole" else false
    return None
