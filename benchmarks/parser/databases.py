"""A SQLite database as a graph: a row is an entity, a column a relation, a foreign key a link."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pliant.models.graph.deltas import Object, Value
from pliant.models.graph.elements import Element, Entity, Fact, Relation
from pliant.models.graph.store import Graph
from pliant.models.time import ALWAYS, FOREVER

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_MAX_NAME = 200
_MAX_TEXT = 2000


@dataclass(eq=False)
class Field:
    """A column of a table. `Column` is the name of the typed query's part."""

    relation: str
    label: str
    cells: list[Any] = field(repr=False)
    is_key: bool = False
    is_name: bool = False
    target: "Field | None" = None
    """The column that this foreign key refers to, if any of its cells is found there."""

    @property
    def table(self) -> str:
        return self.relation.partition(".")[0]

    @cached_property
    def objects(self) -> dict[str, Object]:
        """The different cells as objects of facts, by their text in lower case."""
        found = (as_object(cell) for cell in dict.fromkeys(self.cells))
        return {str(object_).lower(): object_ for object_ in found if object_ is not None}


@dataclass
class Table:
    """A table, with its columns by their names in lower case."""

    type: str
    fields: dict[str, Field]
    names: list[str]
    """The name of each row."""


Database = dict[str, Table]


def read_database(connection: sqlite3.Connection) -> Database:
    """Read every table, and resolve the foreign keys."""
    connection.text_factory = lambda data: data.decode(errors="replace")
    listing = "select name from sqlite_master where type = 'table' and name not like 'sqlite_%'"
    names = [name for (name,) in connection.execute(listing)]
    database = {name.lower(): _read_table(connection, name) for name in names}
    for name, table in database.items():
        keys = connection.execute("select * from pragma_foreign_key_list(?)", (name,))
        references = {key[3].lower(): (key[2].lower(), key[4]) for key in keys}
        for column, (other, other_column) in references.items():
            if other not in database:
                continue
            if other_column:
                target = database[other].fields.get(other_column.lower())
            else:
                primary = "select lower(name) from pragma_table_info(?) where pk order by cid"
                first = connection.execute(primary, (other,)).fetchone()
                target = database[other].fields[first[0]] if first else None
            source = table.fields[column]
            cells = {str(cell).strip() for cell in source.cells if cell is not None}
            if target and not cells.isdisjoint(map(str, target.cells)):
                source.target = target
                target.is_key |= len(set(target.cells)) == len(target.cells)
    return database


def to_graph(database: Database) -> Graph:
    """Return the graph of a database, whose facts hold at all times."""
    graph = Graph()
    graph.update((1, element) for element in _elements(database))
    return graph


def as_object(cell: Any) -> Object | None:
    """Return a number, a date or a long text as a `Value`, and other text as an entity's id."""
    if not isinstance(cell, str):
        return Value(cell) if isinstance(cell, int | float) else None
    text = cell.strip()
    if _NUMBER.fullmatch(text):
        return Value(float(text) if "." in text else int(text))
    if _DATE.match(text) or len(text) > _MAX_NAME:
        return Value(text[:_MAX_TEXT])
    return text or None


def _elements(database: Database) -> Iterator[Element]:
    for key, table in database.items():
        ids = [f"{key}/{number}" for number in range(1, len(table.names) + 1)]
        for id_, name in zip(ids, table.names, strict=True):
            yield Entity(id_, name, type=table.type)
        for column in table.fields.values():
            yield Relation(column.relation, column.label)
            linked = {}
            if target := column.target:
                numbered = enumerate(target.cells, 1)
                linked = {str(cell): f"{target.table}/{number}" for number, cell in numbered}
            for id_, cell in zip(ids, column.cells, strict=True):
                if (object_ := as_object(cell)) is not None:
                    object_ = linked.get(str(cell).strip(), object_)
                    yield Fact(id_, column.relation, object_, ALWAYS, FOREVER)


def _read_table(connection: sqlite3.Connection, name: str) -> Table:
    columns = connection.execute("select name, pk from pragma_table_info(?)", (name,)).fetchall()
    rows = connection.execute(f'select * from "{name}"').fetchall()
    has_simple_key = sum(bool(in_key) for _, in_key in columns) == 1
    fields = {
        column.lower(): Field(
            f"{name}.{column}".lower(),
            _words(column),
            [row[place] for row in rows],
            is_key=has_simple_key and bool(in_key),
        )
        for place, (column, in_key) in enumerate(columns)
    }
    type_ = _words(name)
    naming = _name_fields(type_, list(fields.values()))
    for column in naming:
        column.is_name = True
    names = [
        " ".join(str(column.cells[row]).strip() for column in naming if column.cells[row])
        or f"{type_} #{row + 1}"
        for row in range(len(rows))
    ]
    return Table(type_, fields, [name[:_MAX_NAME] for name in names])


def _name_fields(type_: str, fields: list[Field]) -> list[Field]:
    """Return a first and a last name, or else the most varied column called a name or title."""

    def called(pattern: str) -> list[Field]:
        return [column for column in fields if re.search(pattern, column.label.replace(" ", ""))]

    first, last = called("firstname$|^fname$"), called("lastname$|^lname$")
    if first and last:
        return [first[0], last[0]]
    singular = re.escape(type_.replace(" ", "").rstrip("s"))
    texts = [
        column
        for column in called(f"name$|title$|^{singular}$")
        if any(isinstance(cell, str) for cell in column.cells)
    ]
    return [max(texts, key=lambda column: len(set(column.cells)))] if texts else []


def _words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower().split())
