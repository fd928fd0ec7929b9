"""Spider's and CoSQL's questions, each with the typed query that its gold SQL translates to.

A translation becomes a label only if running it gives the gold rows. For the share that does:

    python -m benchmarks.parser.spider DATA train
"""

import gzip
import json
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from benchmarks.parser.databases import Database, read_database, to_graph
from benchmarks.parser.joins import UntranslatableError
from benchmarks.parser.samples import NOW, Corpus
from benchmarks.parser.sql import translations
from pliant.models.graph.store import Graph
from pliant.models.nlu.parser import run_candidate
from pliant.models.nlu.previous import previous_of
from pliant.models.query.executor import Executor
from pliant.models.query.matching import normalise
from pliant.models.query.query import Has, Query, all_of, columns_of
from pliant.models.query.results import BudgetError, Cell
from pliant.models.training.questions.sample import Sample

_MAX_TRANSLATIONS = 8  # later ones are seldom right, and then often by chance

Rows = frozenset[tuple[str, ...]]


class Gold(NamedTuple):
    """A question with its SQL and the rows that the SQL gives."""

    question: str
    sql: str
    rows: list[list[Any]]


def graph_names(data: Path, split: str) -> list[str]:
    """Return the databases of the split `train` or `validation`."""
    return sorted({line["graph"] for line in _conversations(data) if line["split"] == split})


def corpus(data: Path, name: str, in_conversation: bool = False) -> Corpus:
    """Return a database's graph, and those of its questions whose SQL could be translated.

    With `in_conversation`, later turns are included, each with the answer before it.
    """
    database = _load_database(data, name)
    graph = to_graph(database)
    executor, samples = Executor(graph, NOW), []
    talks = [line["turns"] for line in _conversations(data) if line["graph"] == name]
    talks = [turns if in_conversation else turns[:1] for turns in talks]
    golds = (
        Gold(t["question"], t["query"], t["rows"]) for turns in talks for t in turns if t["rows"]
    )
    outcomes = label(golds, database, graph)
    for turns in talks:
        previous = None
        for n, turn in enumerate(turns):
            query = next(outcomes)[1] if turn["rows"] else None
            if isinstance(query, Query) and (previous or not n):
                samples.append(Sample(turn["question"], query, previous=previous))
            previous = None
            if isinstance(query, Query) and turns[n + 1 :]:
                previous = previous_of(query, run_candidate(query, executor)[0])
    return Corpus(name, graph, samples)


def label(
    questions: Iterable[Gold], database: Database, graph: Graph
) -> Iterator[tuple[Gold, Query | str]]:
    """Yield each question with its first translation that is right, or with why it has none."""
    executor = Executor(graph, NOW)

    @cache
    def run(query: Query) -> Rows:
        try:
            rows = executor.run(query, cite=False).rows
        except BudgetError:
            return frozenset()
        return normalise([shown(cell) for cell in row] for row in rows).rows

    def shown(cell: Cell) -> str:
        return executor.title(cell) if isinstance(cell, str) else str(cell)

    def is_right(query: Query, wanted: Rows) -> bool:
        """SQL breaks ties at random, and its inner joins lose the groups that count zero."""
        may_tie = query.order is not None and query.order.top is not None
        answers = map(run, (query, _with_inner_joins(query)))
        return any(rows == wanted or (may_tie and rows > wanted) for rows in answers)

    for gold in questions:
        wanted = normalise(gold.rows).rows
        try:
            queries = islice(translations(gold.sql, gold.question, database), _MAX_TRANSLATIONS)
            yield gold, next((query for query in queries if is_right(query, wanted)), "other rows")
        except UntranslatableError as error:
            yield gold, str(error)


def _with_inner_joins(query: Query) -> Query:
    """Leave out the items for which a join that is shown, counted or sorted by finds no row."""
    joins = [
        column.path if column.aggregate and column.path[-1].inverse else column.path[:-1]
        for column in columns_of(query)
        if column.path
    ]
    return replace(query, where=all_of(query.where, *(Has(path) for path in joins if path)))


@cache
def _conversations(data: Path) -> list[dict[str, Any]]:
    files = [data / "spider" / f"{name}.jsonl.gz" for name in ("questions", "conversations")]
    lines = (line for file in files for line in gzip.decompress(file.read_bytes()).splitlines())
    return [json.loads(line) for line in lines]


def questions(data: Path, name: str) -> list[Gold]:
    """Return the first turns that have an answer. Later turns need their context."""
    turns = [line["turns"][0] for line in _conversations(data) if line["graph"] == name]
    return [Gold(turn["question"], turn["query"], turn["rows"]) for turn in turns if turn["rows"]]


def later_turns(data: Path, name: str) -> list[str]:
    """Return what users said after their first question."""
    talks = (line["turns"] for line in _conversations(data) if line["graph"] == name)
    return [turn["question"] for turns in talks for turn in turns[1:]]


def _load_database(data: Path, name: str) -> Database:
    image = bytearray(gzip.decompress((data / "spider/graphs" / f"{name}.sqlite.gz").read_bytes()))
    image[18:20] = b"\x01\x01"  # SQLite cannot open a file in memory if its header says WAL
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(image)
        return read_database(connection)


def _report(data: Path, split: str) -> None:
    counts: Counter[str] = Counter()
    for name in graph_names(data, split):
        database = _load_database(data, name)
        for _, outcome in label(questions(data, name), database, to_graph(database)):
            counts[outcome if isinstance(outcome, str) else "translated"] += 1
    for outcome, count in counts.most_common():
        print(f"{count:6} {count / counts.total():6.1%} {outcome}")


if __name__ == "__main__":
    _report(Path(sys.argv[1]), sys.argv[2])
