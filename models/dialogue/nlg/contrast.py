"""Shortening labels that differ in one place, so that a question asks only about that."""

import re
from collections.abc import Sequence
from typing import NamedTuple

GAP = "…"

# A word with the space after it. Chinese has no spaces, and is cut after 的 and punctuation.
_PIECE = re.compile(r"(?:“[^”]*”|\([^()]*\)|（[^（）]*）|[^\s,的，且])+\s*|.\s*", re.DOTALL)
_MIN_SHARED = 2
_MAX_DIFFERING = 6


class Contrast(NamedTuple):
    frame: str
    """What all the labels say, with `GAP` where they differ."""
    parts: list[str]


def contrast(labels: Sequence[str]) -> Contrast | None:
    """Split labels into what they share and what each says, unless they share too little.

    >>> contrast(["phones with the highest price", "phones with the highest net weight"])
    Contrast(frame='phones with the highest …', parts=['price', 'net weight'])
    >>> contrast(["phones whose price is under 200", "phones whose price is at most 200"]).parts
    ['under', 'at most']
    """
    pieces = [_PIECE.findall(f"{label} ") for label in labels]
    shortest = min(map(len, pieces))
    before = _shared(pieces, shortest)
    after = _shared([row[::-1] for row in pieces], shortest - before)
    parts = ["".join(row[before : len(row) - after]).strip() for row in pieces]
    is_short = all(len(row) - before - after <= _MAX_DIFFERING for row in pieces)
    are_telling = all(re.search(r"\w", part) for part in parts)
    if before + after < _MIN_SHARED or not (is_short and are_telling):
        return None
    first = pieces[0]
    space = " " if first[len(first) - after - 1].endswith(" ") else ""
    frame = "".join([*first[:before], GAP + space, *first[len(first) - after :]])
    return Contrast(frame.strip(), parts)


def _shared(rows: Sequence[Sequence[str]], limit: int) -> int:
    """Return how many pieces all the rows begin with."""
    return next((n for n in range(limit) if len({row[n].strip() for row in rows}) > 1), limit)
