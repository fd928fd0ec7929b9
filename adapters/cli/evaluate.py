"""`pliant eval`."""

from collections import Counter, defaultdict
from contextlib import suppress
from typing import Annotated

import typer

from pliant.adapters.bot import context_of
from pliant.adapters.cli.ingest import Load
from pliant.adapters.cli.options import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    LogOption,
    note,
    opened,
    print_rows,
)
from pliant.adapters.files.cell_parsing import Conventions
from pliant.adapters.files.question_tables import EvalQuestion, read_eval_questions
from pliant.adapters.files.source import Source
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.model_provider import subscribed
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.suggestions import suggest
from pliant.models.errors import InputError
from pliant.models.graph.deltas import Value
from pliant.models.graph.entity_linking import locate
from pliant.models.graph.store import Graph
from pliant.models.query.matching import is_answer
from pliant.models.query.results import Cell
from pliant.models.text import name_key
from pliant.streams.runtime.clock import now

_RESULTS = ("right", "wrong", "clarified", "handed_off")
_UNANSWERED = {"clarify": "clarified", "ask_slot": "clarified", "hand_off": "handed_off"}
_BY_ANSWER = "(by answer)"


def evaluate(
    file: Annotated[
        str,
        typer.Argument(
            help="A table of question, and answer or relation; or JSON Lines of conversations."
        ),
    ],
    version: Annotated[int | None, typer.Option(min=0, help="Default: the live one.")] = None,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Count what the bot's first reply to each question would be. Records nothing."""
    source = Source(file, encoding)
    with opened(log, config) as (opened_log, settings):
        subscription = subscribed(opened_log, settings.encoder)
        if version is not None:
            subscription.pin(version)
    context, graph, load = (
        context_of(subscription, settings),
        subscription.graph,
        Load(source, settings.zone),
    )
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    evaluator = _Evaluator(context, graph)
    for relation, result in load.each(read_eval_questions(source), evaluator.judge):
        counts[relation].update((result, "questions"))
    note(f"Version {context.bundle.version}")
    tallies = [
        *sorted(counts.items()),
        (None if as_json else "(all)", sum(counts.values(), Counter[str]())),
    ]
    columns = ("questions", *_RESULTS)
    rows = [{"relation": name} | {key: tally[key] for key in columns} for name, tally in tallies]
    print_rows(rows, ("relation", *columns), as_json)
    raise typer.Exit(1 if load.refused else 0)


class _Evaluator:
    """Asks questions in order, and carries each conversation's topic from one to the next."""

    def __init__(self, context: DialogueContext, graph: Graph) -> None:
        self._context, self._graph = context, graph
        self._topics: dict[str | None, str | None] = {}

    def judge(self, row: EvalQuestion) -> list[tuple[str, str]]:
        """Return the question's group and its result, or nothing if it is not to be scored."""
        graph = self._graph
        if row.relation:
            row = row._replace(relation=(relation := graph.taxonomy.find(row.relation)))
            if not graph.has_facts:
                return [(relation, _consult(self._context, graph, row))]
        reply = self._ask(row)
        if row.relation:
            is_right = _has_relation(reply, graph, row)
        elif row.accepted:
            is_right = _has_answer(reply, graph, row)
        else:
            return []
        result = _UNANSWERED.get(reply.action) or ("right" if is_right else "wrong")
        return [(row.relation or _BY_ANSWER, result)]

    def _ask(self, row: EvalQuestion) -> Reply:
        topic = self._topics.get(row.conversation)
        # An entity that the question does not name is carried over. Otherwise it is only checked.
        if row.entity and not any(locate(row.question, self._graph.entity(row.entity).names)):
            topic = row.entity
        reply = DialogueManager(self._context, topic).say(row.question, now())
        if row.conversation and reply.action == "answer":
            self._topics[row.conversation] = reply.entity
        return reply


def _consult(context: DialogueContext, graph: Graph, row: EvalQuestion) -> str:
    """A graph of relations alone serves /v1/suggest, so that is what is measured."""
    names = graph.entity(row.entity).names if row.entity else ()
    found = suggest(context, row.question, now(), row.entity, names, list(graph.taxonomy.relations))
    return _UNANSWERED.get(found.action) or (
        "right" if found.candidates[0].relation == row.relation else "wrong"
    )


def _has_answer(reply: Reply, graph: Graph, row: EvalQuestion) -> bool:
    # A reply gives values without their units, which only its facts have.
    units = {fact.object: fact.unit for fact in reply.facts if fact.unit}
    only_unit = next(iter(units.values())) if len(set(units.values())) == 1 else None

    def cell(answer: str | float | None) -> Cell:
        if answer is None or isinstance(answer, str | bool):
            return answer
        return Value(answer, units.get(answer, only_unit))

    rows = [[*map(cell, cells)] for cells in reply.rows or [(one,) for one in reply.answers]]
    return any(is_answer(rows, gold, lambda id_: graph.entity(id_).title) for gold in row.accepted)


def _has_relation(reply: Reply, graph: Graph, row: EvalQuestion) -> bool:
    entity = graph.entity(reply.entity or "")
    if reply.relation != row.relation:
        return False
    if row.entity and name_key(row.entity) not in map(name_key, (entity.id, *entity.names)):
        return False
    if not row.answer:
        return True
    spellings = {row.answer.casefold()}
    with suppress(InputError):
        if value := Conventions(decimal="point").value(row.answer):
            spellings.add(str(value).casefold())
    values = (f"{fact.object} {fact.unit}" for fact in reply.facts if fact.object in reply.answers)
    names = (name for each in reply.answers for name in (str(each), *graph.entity(str(each)).names))
    return any(each.casefold() in spellings for each in (*values, *names))
