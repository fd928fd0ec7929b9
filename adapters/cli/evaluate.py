"""`pliant eval`."""

from collections import Counter, defaultdict
from contextlib import suppress
from typing import Annotated

import typer

from pliant.adapters.bot import stage_of
from pliant.adapters.catalogue import subscribed
from pliant.adapters.cli.loading import Load
from pliant.adapters.cli.options import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    LogOption,
    note,
    opened,
    print_rows,
)
from pliant.adapters.files.cells import Conventions
from pliant.adapters.files.questions import read_labelled
from pliant.adapters.files.source import Source
from pliant.adapters.wiring import DEFAULT_LOG
from pliant.models.dialogue.engine import Engine
from pliant.models.dialogue.replies import Reply
from pliant.models.dialogue.stage import Stage
from pliant.models.dialogue.suggestions import suggest
from pliant.models.errors import InputError
from pliant.models.graph.linking import locate
from pliant.models.graph.store import Graph
from pliant.models.learning.corpus import Labelled
from pliant.models.text import name_key
from pliant.streams.clock import now

_RESULTS = ("right", "wrong", "clarified", "handed_off")
_UNANSWERED = {"clarify": "clarified", "ask_slot": "clarified", "hand_off": "handed_off"}


def evaluate(
    file: Annotated[
        str, typer.Argument(help="A table: question, relation, and maybe entity and answer.")
    ],
    version: Annotated[int | None, typer.Option(min=0, help="Default: the live one.")] = None,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Count what the bot's first reply to each question would be, by relation. Records nothing."""
    source = Source(file, encoding)
    with opened(log, config) as (opened_log, settings):
        subscription = subscribed(opened_log, settings.encoder)
        if version is not None:
            subscription.pin(version)
    stage, graph, load = (
        stage_of(subscription, settings),
        subscription.graph,
        Load(source, settings.zone),
    )
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def judge(row: Labelled) -> list[tuple[str, str]]:
        row = row._replace(relation=graph.taxonomy.find(row.relation))
        result = _converse(stage, graph, row) if graph.has_facts else _consult(stage, graph, row)
        return [(row.relation, result)]

    for relation, result in load.each(read_labelled(source), judge):
        counts[relation].update((result, "questions"))
    note(f"Version {stage.policy.version}")
    tallies = [
        *sorted(counts.items()),
        (None if as_json else "(all)", sum(counts.values(), Counter[str]())),
    ]
    columns = ("questions", *_RESULTS)
    rows = [{"relation": name} | {key: tally[key] for key in columns} for name, tally in tallies]
    print_rows(rows, ("relation", *columns), as_json)
    raise typer.Exit(1 if load.refused else 0)


def _converse(stage: Stage, graph: Graph, row: Labelled) -> str:
    # An entity that the question does not name is carried over. Otherwise it is only checked.
    is_named = not row.entity or any(locate(row.question, graph.entity(row.entity).names))
    reply = Engine(stage, None if is_named else row.entity).say(row.question, now())
    return _UNANSWERED.get(reply.action) or ("right" if _is_right(reply, graph, row) else "wrong")


def _consult(stage: Stage, graph: Graph, row: Labelled) -> str:
    """A graph of relations alone serves /v1/suggest, so that is what is measured."""
    names = graph.entity(row.entity).names if row.entity else ()
    found = suggest(stage, row.question, now(), row.entity, names, list(graph.taxonomy.relations))
    return _UNANSWERED.get(found.action) or (
        "right" if found.candidates[0].relation == row.relation else "wrong"
    )


def _is_right(reply: Reply, graph: Graph, row: Labelled) -> bool:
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
