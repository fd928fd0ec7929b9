"""`pliant eval`."""

from collections import Counter, defaultdict
from contextlib import suppress
from typing import Annotated

import typer

from pliant.adapters.bot import context_of
from pliant.adapters.cli.file_loader import FileLoader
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
from pliant.adapters.model_provider import subscribe
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.conversation import Conversation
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
    file: Annotated[str, typer.Argument(help="A table of questions, or conversations as .jsonl.")],
    version: Annotated[
        int | None, typer.Option(min=0, help="The version to score. Default: the live one.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Count how many questions the bot's first reply gets right, wrong, clarifies or hands off.

    A table needs the column `question`, and `answer` or `relation`. It may also have `entity` and
    `conversation`. Nothing is recorded or learned.

    \b
    Example:
      pliant eval questions.csv --version 3
    """
    source = Source(file, encoding)
    with opened(log, config) as (opened_log, settings):
        subscription = subscribe(opened_log, settings.encoder)
        if version is not None:
            subscription.pin(version)
    context, loader = context_of(subscription, settings), FileLoader(source, settings.zone)
    evaluator = _Evaluator(context, subscription.graph)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for relation, result in loader.convert(read_eval_questions(source), evaluator.score):
        counts[relation].update((result, "questions"))
    note(f"Version {context.bundle.version}")
    total = sum(counts.values(), Counter[str]())
    tallies = [*sorted(counts.items()), (None if as_json else "(all)", total)]
    columns = ("questions", *_RESULTS)
    rows = [{"relation": name} | {key: tally[key] for key in columns} for name, tally in tallies]
    print_rows(rows, ("relation", *columns), as_json)
    raise typer.Exit(1 if loader.refused else 0)


class _Evaluator:
    """Asks questions in order, and carries each conversation's last answer to its next question."""

    def __init__(self, context: DialogueContext, graph: Graph) -> None:
        self._context, self._graph = context, graph
        self._conversations: dict[str | None, Conversation] = {}

    def score(self, row: EvalQuestion) -> list[tuple[str, str]]:
        """Return the question's group and its result, or nothing if it is not to be scored."""
        graph = self._graph
        if row.relation:
            row = row._replace(relation=(relation := graph.taxonomy.find(row.relation)))
            if not graph.has_facts:
                return [(relation, _score_suggestion(self._context, graph, row))]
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
        topic = None
        # An entity that the question does not name is carried over. Otherwise it is only checked.
        if row.entity and not any(locate(row.question, self._graph.entity(row.entity).names)):
            topic = row.entity
        manager = DialogueManager(self._context, topic, self._conversations.get(row.conversation))
        reply = manager.say(row.question, now())
        if row.conversation:
            self._conversations[row.conversation] = manager.conversation
        return reply


def _score_suggestion(context: DialogueContext, graph: Graph, row: EvalQuestion) -> str:
    """Score /v1/suggest, which is the only use of a graph that has relations but no facts."""
    names = graph.entity(row.entity).names if row.entity else ()
    found = suggest(context, row.question, now(), row.entity, names, list(graph.taxonomy.relations))
    if found.action in _UNANSWERED:
        return _UNANSWERED[found.action]
    return "right" if found.candidates[0].relation == row.relation else "wrong"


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
    """Whether the reply has the row's relation, and its entity and answer if those are given."""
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
    answers = map(str, reply.answers)
    names = (name for answer in answers for name in (answer, *graph.entity(answer).names))
    return any(text.casefold() in spellings for text in (*values, *names))
