"""Tables as deltas: one row a fact, or one row an entity."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pliant.adapters.files.cell_parsing import UNITS, Conventions
from pliant.adapters.files.source import Item
from pliant.adapters.files.tables import Table, header_key
from pliant.models.errors import InputError

SUBJECT = ("subject", "head", "主语", "实体")
RELATION = ("relation", "predicate", "关系", "属性")
OBJECT = ("object", "tail", "value", "宾语", "属性值")

_TIMES = {
    "valid_from": ("valid_from", "start", "from", "since"),
    "valid_to": ("valid_to", "end", "to", "until"),
    "time": ("time",),
}
_MAX_NAME_LENGTH = 200  # anything longer is a description
_TOTALS = ("total", "totals", "subtotal", "grand total", "sum", "合计", "总计", "小计")
_NO_VALUE = re.compile(r"[-–—/]*|n/a|nan|null|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)
_UNIT_IN_HEADER = re.compile(r"(.+?) ?[(\[]([^()\[\]]{1,12})[)\]]")

Event = dict[str, Any]


def read_triples(table: Table, conventions: Conventions) -> Iterator[Item]:
    names = {"subject": SUBJECT, "relation": RELATION, "object": OBJECT, **_TIMES}
    names |= {each: (each,) for each in ("value", "unit", "op", "subject_name", "object_name")}
    columns = {key: column for key in names if (column := table.column(*names[key])) is not None}
    conventions = _settle(
        conventions, table, [columns.get(key) for key in ("object", "value", *_TIMES)]
    )
    linking = _relations_to_subjects(table, columns)
    declared: set[tuple[str, str]] = set()

    def read(cells: list[str]) -> Iterator[Event]:
        row = {key: cells[column] for key, column in columns.items() if cells[column]}
        fact: Event = {key: row[key] for key in ("subject", "relation") if key in row}
        if "value" in row:
            fact |= _object(row["value"], conventions, row.get("unit"), is_value=True)
        elif "object" in row:
            is_entity = "object_name" in row or row.get("relation") in linking
            fact |= (
                {"object": row["object"]}
                if is_entity
                else _object(row["object"], conventions, row.get("unit"))
            )
        fact |= {key: conventions.date(row[key]) or row[key] for key in _TIMES if key in row}
        for role in ("subject", "object"):
            if (
                role in row
                and (name := row.get(f"{role}_name"))
                and (row[role], name) not in declared
            ):
                declared.add((row[role], name))
                yield {"op": "entity", "entity": row[role], "name": name}
        yield {"op": row.get("op", "add").lower(), **fact}

    return _items(table, read)


def read_wide(
    table: Table,
    conventions: Conventions,
    id_column: str,
    name_column: str | None,
    type_: str | None,
) -> Iterator[Item]:
    key, name = table.column(id_column), table.column(name_column or id_column)
    assert key is not None
    assert name is not None
    others = [n for n, title in enumerate(table.header) if title and n not in (key, name)]
    conventions = _settle(conventions, table, others)
    relations = {n: _relation_and_unit(table, n) for n in others}
    seen: dict[str, list[str]] = {}

    def read(cells: list[str]) -> Iterator[Event]:
        subject = cells[key]
        if not subject:
            raise InputError(f"has no {table.header[key]}")
        if subject.casefold().strip(":：") in _TOTALS or (others and sum(map(bool, cells)) == 1):
            raise InputError(f"{subject!r:.60} looks like a total or a note, not an entity")
        if any(cell and not title for cell, title in zip(cells[1:], table.header[1:], strict=True)):
            raise InputError("has a cell under an empty header")
        if seen.setdefault(subject, cells) != cells:
            raise InputError(f"an earlier row also has the {table.header[key]} {subject!r:.60}")
        entity: Event = {"op": "entity", "entity": subject, "name": cells[name] or subject}
        entity |= (
            {"aliases": [subject]} if subject != entity["name"] and not subject.isdigit() else {}
        )
        yield entity | ({"type": type_} if type_ else {})
        for column, (relation, unit) in relations.items():
            if not _NO_VALUE.fullmatch(cells[column]):
                object_ = _object(cells[column], conventions, unit)
                yield {"op": "set", "subject": subject, "relation": relation, **object_}

    return _items(table, read)


def _items(table: Table, read: Callable[[list[str]], Iterator[Event]]) -> Iterator[Item]:
    """A row gives all its events or none."""
    for line, cells in table.rows:
        try:
            if isinstance(cells, InputError):
                raise cells
            yield from [Item(line, event) for event in read(cells)]
        except InputError as error:
            yield Item(line, error)


def _settle(conventions: Conventions, table: Table, columns: list[Any]) -> Conventions:
    if table.delimiter is None:  # a workbook's numbers are exact, however it shows them
        conventions = replace(conventions, decimal=conventions.decimal or "point")
    return replace(conventions, semicolons=table.delimiter == ";").settled_by(
        set(table.cells(columns))
    )


def _object(cell: str, conventions: Conventions, unit: str | None, is_value: bool = False) -> Event:
    if value := conventions.value(cell, unit):
        return {"value": value.value, "unit": value.unit}
    return {"value": cell} if is_value or len(cell) > _MAX_NAME_LENGTH else {"object": cell}


def _relations_to_subjects(table: Table, columns: dict[str, int]) -> set[str]:
    """The relations whose objects are mostly subjects too: there even a number is an id."""
    subjects = set(table.cells([columns["subject"]]))
    pairs = zip(table.cells([columns["relation"]]), table.cells([columns["object"]]), strict=True)
    votes: Counter[str] = Counter()
    for relation, object_ in pairs:
        votes[relation] += 1 if object_ in subjects else -1
    return {relation for relation, count in votes.items() if count > 0}


def _relation_and_unit(table: Table, column: int) -> tuple[str, str | None]:
    """`Weight (kg)` is the relation `weight`, in kg. Case must not make a new relation."""
    title = " ".join(unicodedata.normalize("NFKC", table.header[column]).split())
    found = _UNIT_IN_HEADER.fullmatch(title)
    if found and found[2].lower() in UNITS:
        siblings = [
            each for each in table.header if header_key(each).startswith(header_key(found[1] + "("))
        ]
        if len(siblings) == 1:
            return found[1].casefold(), found[2]
    return title.casefold(), None
