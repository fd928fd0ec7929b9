"""Choosing the reader for a graph file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath

from pliant.adapters.files.cell_parsing import Conventions
from pliant.adapters.files.graph_tables import OBJECT, RELATION, SUBJECT, read_triples, read_wide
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
    key = options.id_column or options.name_column
    by_name = format_of(source)
    chosen = options.format or (Format.TABLE if key else by_name)
    if chosen is Format.JSONL:
        return read_json_lines(source)
    if chosen is Format.TABLE and key:
        table = read_table(source, [[key], [options.name_column or key]], options.sheet)
        return read_wide(table, options.conventions, key, options.name_column, options.type)
    if chosen is Format.TABLE:
        hint = ". For one row an entity, add --id COLUMN --name COLUMN"
        return read_triples(
            read_table(source, [SUBJECT, RELATION, OBJECT], options.sheet, hint),
            options.conventions,
        )
    from pliant.adapters.files import rdf

    readers = {
        Format.NTRIPLES: rdf.read_ntriples,
        Format.TURTLE: rdf.read_turtle,
        Format.PATCH: rdf.read_patch,
    }
    mapper = rdf.RdfMapper(
        PurePath(source.path).name.removesuffix(".gz"), options.language, current
    )
    return mapper.items(readers[chosen](source))
