"""`pliant query`."""

import sys
from typing import Annotated, Any

import msgspec
import rich.markup
import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    object_fields,
    opened_or_empty,
    print_json,
    print_rows,
    printable,
)
from pliant.adapters.files.source import Source
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.models.errors import InputError
from pliant.models.graph.deltas import Value
from pliant.models.graph.store import Graph
from pliant.models.query.executor import Executor
from pliant.models.query.query import Column, Query
from pliant.models.query.rdf import to_triples
from pliant.models.query.results import Cell, Result
from pliant.models.query.sparql import to_sparql
from pliant.models.query.validation import parse_query
from pliant.streams.client.dry_run import DryRun
from pliant.streams.runtime.clock import now


def query(
    file: Annotated[
        str | None, typer.Argument(help="A file with the query as JSON, or - for standard input.")
    ] = None,
    sparql: Annotated[
        bool, typer.Option("--sparql", help="Print the query as SPARQL, and do not run it.")
    ] = False,
    rdf: Annotated[
        bool, typer.Option("--rdf", help="Print the graph as the N-Triples that the SPARQL reads.")
    ] = False,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a typed query on the graph, or print the query as SPARQL.

    The graph includes deltas that no worker has processed yet. `pliant schema query` prints the
    format of a query.

    \b
    Example:
      echo '{"type": "film"}' | pliant query -
    """
    has_file = file is not None
    if rdf == has_file or (rdf and (sparql or as_json)):
        raise typer.BadParameter(
            "give a file with a query, or else --rdf with no --sparql or --json"
        )
    data = None if file is None else _read_json(Source(file))
    with opened_or_empty(log, config) as (opened_log, settings):
        graph = DryRun(opened_log, settings.zone).graph
    if rdf:
        triples = to_triples(graph, settings.zone)
        sys.stdout.buffer.writelines(f"{' '.join(triple)} .\n".encode() for triple in triples)
        return
    typed, moment = parse_query(data, graph), now()
    executor = Executor(graph, moment, settings.zone)
    if not sparql:
        _print_result(typed, executor.run(typed, cite=False), graph, as_json)
        return
    text = to_sparql(typed, executor.title, moment, settings.zone)
    if as_json:
        print_json({"sparql": text})
    else:
        typer.echo(text.encode())


def _read_json(source: Source) -> object:
    try:
        return msgspec.json.decode(source.whole_text())
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON: {error}") from None


def _print_result(typed: Query, result: Result, graph: Graph, as_json: bool) -> None:
    if result.lacking:
        entity, relation = result.lacking
        note(f"There is no answer, because {graph.entity(entity).title} has no {relation}.")
    elif as_json:
        for row in result.rows:
            print_json({"row": [_cell_data(cell, graph) for cell in row]})
    else:
        # The numbers keep two columns apart whose paths read the same.
        headings = [f"{n}. {_heading(column)}" for n, column in enumerate(typed.select, 1)]
        headings = ["answer"] if typed.ask else headings
        shown = ([_cell_text(cell, graph) for cell in row] for row in result.rows)
        print_rows((dict(zip(headings, row, strict=True)) for row in shown), headings, as_json)
    if len(result.rows) < result.total:
        note(f"These are {len(result.rows):,} of {result.total:,} rows.")


def _heading(column: Column) -> str:
    path = ">".join(f"^{step.relation}" if step.inverse else step.relation for step in column.path)
    parts = (column.aggregate, column.validity, path or "item")
    return rich.markup.escape(printable(" of ".join(filter(None, parts))))


def _cell_text(cell: Cell, graph: Graph) -> object:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return graph.entity(cell).title if isinstance(cell, str) else cell


def _cell_data(cell: Cell, graph: Graph) -> dict[str, Any] | None:
    if isinstance(cell, str):
        return {"entity": cell, "name": graph.entity(cell).title}
    if isinstance(cell, Value):
        return object_fields(cell, as_json=True)
    return None if cell is None else {"value": cell}
