"""Simulated users, made from questions whose query or answer is known."""

from collections.abc import Iterable, Sequence

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.nlg.labels import option_label
from pliant.models.dialogue.reply import Reply
from pliant.models.graph.deltas import Value
from pliant.models.graph.store import Graph
from pliant.models.nlu.parser import run_candidate
from pliant.models.query.executor import Executor
from pliant.models.query.matching import GoldCell, is_answer, normalise
from pliant.models.time import Instant
from pliant.models.training.query_policy.dialogue_tree import Asker
from pliant.models.training.questions.sample import Sample


def asker_of(sample: Sample, context: DialogueContext, at: Instant) -> Asker:
    """Return a user who means the sample's query, in the bot's own words for it."""
    if sample.query is None:
        return Asker(sample.question, "", lambda _: False)
    graph = context.queryable()
    assert isinstance(graph, Graph)
    executor = Executor(graph, at, context.zone)
    rows = (
        [
            executor.title(c) if isinstance(c, str) else c.value if isinstance(c, Value) else c
            for c in row
        ]
        for row in run_candidate(sample.query, executor)[0].rows
    )
    meaning = option_label(sample.query, context.names(graph), context.templates)
    return asker_with_answer(sample.question, meaning, rows, graph)


def asker_with_answer(
    question: str, meaning: str, rows: Iterable[Sequence[GoldCell]], graph: Graph
) -> Asker:
    gold = normalise(rows)

    def is_right(reply: Reply) -> bool:
        given = reply.rows or [(answer,) for answer in reply.answers]
        cells = [
            [Value(c) if isinstance(c, int | float) and not isinstance(c, bool) else c for c in row]
            for row in given
        ]
        return is_answer(cells, gold, lambda id_: graph.entity(id_).title)

    return Asker(question, meaning, is_right)
