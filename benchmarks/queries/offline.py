"""A benchmark's graphs and questions in one process, with no stream between label and parser."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.parser.samples import NOW
from benchmarks.queries.deployment import deployed
from benchmarks.queries.graphs import Suite, question_sets
from benchmarks.queries.scripts import acceptance
from pliant.adapters.log_factory import open_log
from pliant.adapters.model_provider import subscribe
from pliant.adapters.settings import Settings
from pliant.models.graph.store import Graph
from pliant.models.nlu.adaptation import Adaptation
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.parser import Parser
from pliant.models.training.parser.inner_loop import AdaptationTrainer, LabelledExample


class Asked(NamedTuple):
    """A question, labelled with its answer alone."""

    question: str
    label: ParserLabel
    canonical: str = ""
    """On Overnight, the sentence that the question's author was given."""


class Domain(NamedTuple):
    """One graph, with questions to learn from, to score, and about other graphs."""

    name: str
    graph: Graph
    past: list[Asked]
    probes: list[Asked]
    foreign: list[str]


def domains_of(suite: Suite, data: Path) -> Iterator[Domain]:
    """Yield the suite's graphs, with the questions that the acceptance script draws for each."""
    script = acceptance(data, "questions")
    conversations = script.lines(data / suite.folder / "questions.jsonl.gz")
    for questions in question_sets(conversations, suite.split)[: suite.graph_count]:
        with tempfile.TemporaryDirectory() as scratch:
            deltas = script.graph_of(data / suite.folder, questions.graph, Path(scratch))
        with (
            deployed(deltas, "encoder: ngram") as (address, _),
            closing(open_log(address, Settings())) as log,
        ):
            graph = subscribe(log, "ngram").graph
        past, probes = (_asked(questions.conversations, use) for use in ("past", "probe"))
        yield Domain(questions.graph, graph, past, probes[: suite.probes], questions.foreign)


def adapted(
    parser: Parser, trainer: AdaptationTrainer, labelled: Sequence[Asked]
) -> Adaptation | None:
    """Return what a trainer fits to these questions in one job. No gate checks it."""
    examples = [LabelledExample(question, label, is_fresh=True) for question, label, _ in labelled]
    return trainer.fit(parser, examples, None, NOW)[0] if examples else None


def _asked(conversations: Sequence[dict[str, Any]], use: str) -> list[Asked]:
    turns = [talk["turns"][0] for talk in conversations if talk["use"] == use]
    return [
        Asked(
            turn["question"],
            ParserLabel(rows=tuple(tuple(map(str, r)) for r in turn["rows"])),
            turn.get("canonical", ""),
        )
        for turn in turns
        if turn["rows"]
    ]
