"""Reading a graph file as deltas, with the reader that its format calls for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath

from pliant.adapters.files.cell_parsing import Conventions
from pliant.adapters.files.graph_tables import (
    OBJECT,
    RELATION,
    SUBJECT,
    read_entity_rows,
    read_fact_rows,
)
from pliant.adapters.files.jsonl import read_json_lines
from pliant.adapters.files.source import Item, Source
from pliant.adapters.files.tables import read_table
from pliant.models.errors import InputError
from pliant.models.graph.store import Graph


class Format(StrEnum):
    JSONL = "jsonl"
    TABLE = "table"
    NTRIPLES = "ntriples"
    TURTLE = "turtle"
    PATCH = "patch"


_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".xlsx", ".xlsm"), Format.TABLE),
    **dict.fromkeys((".nt", ".nq"), Format.NTRIPLES),
    **dict.fromkeys((".rdfp", ".patch"), Format.PATCH),
    ".ttl": Format.TURTLE,
}


@dataclass(frozen=True)
class GraphOptions:
    """The options of `pliant send graph`, and the language in which RDF names are preferred."""

    format: Format | None
    id_column: str | None
    name_column: str | None
    type: str | None
    sheet: str | None
    conventions: Conventions
    language: str


def format_of(source: Source) -> Format:
    if source.suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{source} cannot be read: save it as xlsx or CSV")
    return _BY_SUFFIX.get(source.suffix, Format.JSONL)


def read_graph(
    source: Source, options: GraphOptions, current: Callable[[], Graph]
) -> Iterator[Item]:
    """Yield the file's deltas. Only RDF calls `current`, since building the graph is slow."""
    key = options.id_column or options.name_column
    by_suffix = format_of(source)
    chosen = options.format or (Format.TABLE if key else by_suffix)
    if chosen is Format.JSONL:
        return read_json_lines(source)
    if chosen is Format.TABLE and key:
        table = read_table(source, [[key], [options.name_column or key]], options.sheet)
        return read_entity_rows(table, options.conventions, key, options.name_column, options.type)
    if chosen is Format.TABLE:
        hint = ". If each row is an entity, add --id COLUMN --name COLUMN"
        table = read_table(source, [SUBJECT, RELATION, OBJECT], options.sheet, hint)
        return read_fact_rows(table, options.conventions)
    from pliant.adapters.files import rdf  # only RDF needs pyoxigraph

    readers = {
        Format.NTRIPLES: rdf.read_ntriples,
        Format.TURTLE: rdf.read_turtle,
        Format.PATCH: rdf.read_patch,
    }
    file_name = PurePath(source.path).name.removesuffix(".gz")
    return rdf.RdfMapper(file_name, options.language, current).items(readers[chosen](source))
