"""Turning a table into graph deltas, where each row is either a fact or an entity."""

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


def read_fact_rows(table: Table, conventions: Conventions) -> Iterator[Item]:
    """Yield the deltas of a table with the columns subject, relation and object."""
    names = {"subject": SUBJECT, "relation": RELATION, "object": OBJECT, **_TIMES}
    names |= {key: (key,) for key in ("value", "unit", "op", "subject_name", "object_name")}
    columns = {key: column for key in names if (column := table.column(*names[key])) is not None}
    value_columns = [columns.get(key) for key in ("object", "value", *_TIMES)]
    conventions = _infer_conventions(conventions, table, value_columns)
    link_relations = _link_relations(table, columns)
    declared: set[tuple[str, str]] = set()

    def read(cells: list[str]) -> Iterator[Event]:
        row = {key: cells[column] for key, column in columns.items() if cells[column]}
        fact: Event = {key: row[key] for key in ("subject", "relation") if key in row}
        if "value" in row:
            fact |= _object(row["value"], conventions, row.get("unit"), is_value=True)
        elif "object" in row:
            if "object_name" in row or row.get("relation") in link_relations:
                fact["object"] = row["object"]
            else:
                fact |= _object(row["object"], conventions, row.get("unit"))
        fact |= {key: conventions.date(row[key]) or row[key] for key in _TIMES if key in row}
        for role in ("subject", "object"):
            name = row.get(f"{role}_name")
            if role in row and name and (row[role], name) not in declared:
                declared.add((row[role], name))
                yield {"op": "entity", "entity": row[role], "name": name}
        yield {"op": row.get("op", "add").lower(), **fact}

    return _items(table, read)


def read_entity_rows(
    table: Table,
    conventions: Conventions,
    id_column: str,
    name_column: str | None,
    type_: str | None,
) -> Iterator[Item]:
    """Yield the deltas of a table in which each row is an entity and each column a relation."""
    key, name = table.column(id_column), table.column(name_column or id_column)
    assert key is not None
    assert name is not None
    others = [n for n, title in enumerate(table.header) if title and n not in (key, name)]
    conventions = _infer_conventions(conventions, table, others)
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
        if subject != entity["name"] and not subject.isdigit():
            entity["aliases"] = [subject]
        yield entity | ({"type": type_} if type_ else {})
        for column, (relation, unit) in relations.items():
            if not _NO_VALUE.fullmatch(cells[column]):
                object_ = _object(cells[column], conventions, unit)
                yield {"op": "set", "subject": subject, "relation": relation, **object_}

    return _items(table, read)


def _items(table: Table, read: Callable[[list[str]], Iterator[Event]]) -> Iterator[Item]:
    """Yield all the events that `read` makes of each row, or else only the row's error."""
    for line, cells in table.rows:
        try:
            if isinstance(cells, InputError):
                raise cells
            yield from [Item(line, event) for event in read(cells)]
        except InputError as error:
            yield Item(line, error)


def _infer_conventions(conventions: Conventions, table: Table, columns: list[Any]) -> Conventions:
    if table.delimiter is None:  # a workbook's numbers are exact, however it shows them
        conventions = replace(conventions, decimal=conventions.decimal or "point")
    conventions = replace(conventions, semicolons=table.delimiter == ";")
    return conventions.inferred_from(set(table.cells(columns)))


def _object(cell: str, conventions: Conventions, unit: str | None, is_value: bool = False) -> Event:
    """Read a cell as a number or a date, or else as text or an entity's id."""
    if value := conventions.value(cell, unit):
        return {"value": value.value, "unit": value.unit}
    return {"value": cell} if is_value or len(cell) > _MAX_NAME_LENGTH else {"object": cell}


def _link_relations(table: Table, columns: dict[str, int]) -> set[str]:
    """Return the relations whose objects are mostly subjects too. Their numbers are ids."""
    subjects = set(table.cells([columns["subject"]]))
    pairs = zip(table.cells([columns["relation"]]), table.cells([columns["object"]]), strict=True)
    votes: Counter[str] = Counter()
    for relation, object_ in pairs:
        votes[relation] += 1 if object_ in subjects else -1
    return {relation for relation, count in votes.items() if count > 0}


def _relation_and_unit(table: Table, column: int) -> tuple[str, str | None]:
    """Read `Weight (kg)` as the relation `weight`, in kg. Case must not make a new relation."""
    title = " ".join(unicodedata.normalize("NFKC", table.header[column]).split())
    found = _UNIT_IN_HEADER.fullmatch(title)
    if found and found[2].lower() in UNITS:
        stem = header_key(found[1] + "(")
        # `Weight (kg)` beside `Weight (lb)` keeps its whole title, or the two would collide.
        if sum(header_key(other).startswith(stem) for other in table.header) == 1:
            return found[1].casefold(), found[2]
    return title.casefold(), None
