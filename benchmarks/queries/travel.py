"""KdConv's travel graph with types and a few clean relations, as graph deltas and as SQL tables.

Every cell of the source is free text, which cannot be filtered by price or grouped by district.
So every attraction gets the type 景点, and these rules derive three relations:

| Relation | From | Rule |
| --- | --- | --- |
| 票价, in 元 | 门票 | 0 if the cell begins with "free", and otherwise its first amount in 元 |
| 游玩时长, in 小时 | 建议游玩时间 | The upper end of a range in hours. Days are left out |
| 所在区, a 区县 | 地址 | The first of Beijing's 16 districts that the address names |

A derived number replaces the text that it came from. The other cells of 门票 and 建议游玩时间 are
left out, since "how much is a ticket?" would otherwise have two right answers. `Information` is
renamed 简介. The other relations are unchanged.
"""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.datasets import Dated

DISTRICTS = re.compile(
    "(东城|西城|朝阳|海淀|丰台|石景山|门头沟|房山|通州|顺义|昌平|大兴|怀柔|平谷|密云|延庆)[区县]"
)
FREE = re.compile("免费|免票|无需门票")
AMOUNT = re.compile(r"(\d+(?:\.\d+)?)元")
HOURS = re.compile(r"(?:[\d.]+小时 - )?([\d.]+)小时")

COLUMNS = {
    "地址": "address",
    "电话": "phone",
    "开放时间": "opening",
    "简介": "about",
    "票价": "price",
    "游玩时长": "hours",
    "所在区": "district",
}
UNITS = {"票价": "元", "游玩时长": "小时"}


def price_of(text: str) -> float | None:
    """Return the first price in 元 that a cell gives."""
    if FREE.match(text):
        return 0
    return _number(AMOUNT.search(text))


def hours_of(text: str) -> float | None:
    """Return the longest suggested visit, if the cell gives it in hours."""
    return _number(HOURS.fullmatch(text)) or None


def district_of(address: str) -> str | None:
    """Return the first district that an address names. A former county counts as its district."""
    found = DISTRICTS.search(address)
    return f"{found[1]}区" if found else None


def _number(found: re.Match[str] | None) -> float | None:
    if not found:
        return None
    number = float(found[1])
    return int(number) if number.is_integer() else number


@dataclass
class Travel:
    """The attractions with their single-valued relations, and the pairs of 周边景点."""

    spots: dict[str, dict[str, str | float]] = field(default_factory=dict)
    nearby: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def from_facts(cls, facts: Iterable[Dated]) -> "Travel":
        """Apply the module's rules to the source's triples."""
        travel = cls()
        for subject, relation, text, *_ in facts:
            cells: dict[str, str | float | None] = {}
            if relation == "周边景点":
                travel.spots.setdefault(text, {})
                travel.nearby.append((subject, text))
            elif relation == "门票":
                cells = {"票价": price_of(text)}
            elif relation == "建议游玩时间":
                cells = {"游玩时长": hours_of(text)}
            elif relation == "地址":
                cells = {"地址": text, "所在区": district_of(text)}
            else:
                cells = {"简介" if relation == "Information" else relation: text}
            spot = travel.spots.setdefault(subject, {})
            spot.update({name: cell for name, cell in cells.items() if cell is not None})
        return travel

    def deltas(self) -> list[dict[str, Any]]:
        """Return the graph as events for `pliant send graph`. An entity's id is its name."""
        districts = {spot["所在区"] for spot in self.spots.values() if "所在区" in spot}
        deltas: list[dict[str, Any]] = [
            {"op": "entity", "entity": name, "name": name, "type": type_name}
            for type_name, names in (("景点", list(self.spots)), ("区县", sorted(districts)))
            for name in names
        ]
        for name, spot in self.spots.items():
            for relation, cell in spot.items():
                fact = {"op": "add", "subject": name, "relation": relation}
                fact_object = {"object" if relation == "所在区" else "value": cell}
                unit = {"unit": UNITS[relation]} if relation in UNITS else {}
                deltas.append(fact | fact_object | unit)
        deltas += [
            {"op": "add", "subject": name, "relation": "周边景点", "object": neighbour}
            for name, neighbour in self.nearby
        ]
        return deltas

    def database(self) -> sqlite3.Connection:
        """Return the same facts in memory, for the gold SQL.

        `spot` has a `name` and the columns of `COLUMNS`. `near` has a row for each 周边景点 fact:
        its subject as `origin`, and every column of `spot` for its object.
        """
        database = sqlite3.connect(":memory:")
        database.execute(f"CREATE TABLE spot (name PRIMARY KEY, {', '.join(COLUMNS.values())})")
        database.executemany(
            f"INSERT INTO spot VALUES (?{', ?' * len(COLUMNS)})",
            [(name, *map(spot.get, COLUMNS)) for name, spot in self.spots.items()],
        )
        database.execute("CREATE TABLE pair (origin, name)")
        database.executemany("INSERT INTO pair VALUES (?, ?)", self.nearby)
        database.execute("CREATE TABLE near AS SELECT * FROM pair JOIN spot USING (name)")
        return database
