"""Readers of public graphs, and a writer of the triple tables that Pliant loads."""

import csv
import gzip
import json
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

Day = tuple[int, int, int]
"""A year, a month and a day. Unlike a `date`, it can be before the year 1."""


class Dated(NamedTuple):
    """A fact with the days on which it holds. None leaves that end open."""

    subject: str
    relation: str
    object: str
    start: Day | None
    end: Day | None
    """The first day on which it no longer holds."""

    @property
    def is_reversed(self) -> bool:
        return bool(self.start and self.end and self.end < self.start)

    @property
    def is_in_calendar(self) -> bool:
        try:
            for day in filter(None, (self.start, self.end)):
                date(*day)
        except ValueError:
            return False
        return True

    def holds_on(self, day: Day) -> bool:
        return (self.start or day) <= day and (self.end is None or day < self.end)


def yago11k(folder: Path) -> list[Dated]:
    entities, relations = _names(folder / "entity2id.txt"), _names(folder / "relation2id.txt")
    return [
        Dated(entities[subject], relations[relation], entities[object_], *_interval(start, end))
        for subject, relation, object_, start, end in _splits(folder)
    ]


def icews14(folder: Path) -> list[Dated]:
    entities, relations = _names(folder / "entity2id.txt"), _names(folder / "relation2id.txt")

    def day(number: int) -> Day:
        return (date(2013, 12, 31) + timedelta(number)).timetuple()[:3]

    return [
        Dated(
            entities[subject], relations[relation], entities[object_], day(int(n)), day(int(n) + 1)
        )
        for subject, relation, object_, n in _splits(folder)
    ]


def kdconv_travel(folder: Path) -> list[Dated]:
    with gzip.open(folder / "travel" / "kb_travel.json.gz", "rt", encoding="utf-8") as file:
        triples = [
            tuple(part.strip() for part in triple)
            for facts in json.load(file).values()
            for triple in facts
        ]
    return [Dated(s, r, o, None, None) for s, r, o in dict.fromkeys(triples) if o]


def iso(day: Day | None) -> str:
    return "" if day is None else "{:04}-{:02}-{:02}".format(*day)


def write_table(path: Path, facts: Iterable[Dated]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("subject", "relation", "object", "valid_from", "valid_to"))
        writer.writerows((*fact[:3], iso(fact.start), iso(fact.end)) for fact in facts)


def rows(path: Path) -> Iterator[list[str]]:
    """Yield the cells of each line of a tab-separated file, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        yield from (line.strip().split("\t") for line in file if line.strip())


def _names(path: Path) -> dict[str, str]:
    return {row[1]: row[0].strip("<>") for row in rows(path)}


def _splits(folder: Path) -> Iterator[list[str]]:
    for split in ("train", "valid", "test"):
        yield from rows(next(folder.glob(f"{split}.txt*")))


def _known_parts(text: str) -> list[int]:
    """Return the year, month and day, up to the first that has "#" for an unknown digit."""
    parts = text.rsplit("-", 2)
    known = next((n for n, part in enumerate(parts) if "#" in part or not part), 3)
    return [int(part) for part in parts[:known]]


def _interval(start: str, end: str) -> tuple[Day | None, Day | None]:
    """Make YAGO's interval half-open. One that ends just before it starts must stay reversed."""
    first, after = _first_day(start), _day_after(end)
    return first, _first_day(end) if after == first else after


def _first_day(text: str) -> Day | None:
    year, month, day, *_ = [*(parts := _known_parts(text)), 1, 1, 1]
    return (year, month, day) if parts else None


def _day_after(text: str) -> Day | None:
    """Return the day after YAGO's inclusive end: a fact that ends in 1964 holds all that year."""
    match _known_parts(text):
        case [year]:
            return year + 1, 1, 1
        case [year, month]:
            return year + month // 12, month % 12 + 1, 1
        case [year, month, day]:
            return (date(year, month, 1) + timedelta(day)).timetuple()[:3]
    return None
