"""`pliant teach`."""

from typing import Annotated

import typer

from pliant.adapters.cli.ingest import Load
from pliant.adapters.cli.options import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    LogOption,
    opened,
    print_result,
)
from pliant.adapters.files.question_tables import read_labelled
from pliant.adapters.files.source import Source
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.graph.entity_linking import locate, shortlist
from pliant.models.graph.store import Graph
from pliant.models.graph.view import Constraints
from pliant.models.release.golden_set import LabelledQuestion
from pliant.models.text import name_key
from pliant.models.time import Period
from pliant.streams.client import annotation
from pliant.streams.client.dry_run import DryRun
from pliant.streams.runtime.clock import now

_SURE_NAME = 0.9


def teach(
    question: Annotated[
        str, typer.Argument(help="A question, or a table of them with their relations.")
    ],
    relation: Annotated[str | None, typer.Argument(help="Its relation, by id or label.")] = None,
    entity: Annotated[
        str | None, typer.Option(help="The name in it, if the graph lacks it.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say which relation a question asks for. A table has the columns question and relation."""
    source = Source(question, encoding)
    with opened(log, config) as (opened_log, settings):
        graph, load = DryRun(opened_log, settings.zone).graph, Load(source, settings.zone)
        if relation is None:
            taught = list(load.each(read_labelled(source), lambda row: [_lesson(graph, row)]))
        else:
            taught = [_lesson(graph, LabelledQuestion(question, relation, entity))]
        annotation.relabel(opened_log, taught)
    sentence = f"Lessons sent: {len(taught):,}. The worker (`pliant run`) will publish a version."
    print_result({"taught": len(taught), "refused": load.refused}, sentence, as_json)
    raise typer.Exit(1 if load.refused else 0)


def _lesson(graph: Graph, row: LabelledQuestion) -> tuple[str, Episode, str]:
    question = checked_text(row.question)
    if not name_key(question):
        raise InputError("the question has no words")
    relation, entity = graph.taxonomy.find(row.relation), row.entity
    span = locate(question, graph.entity(entity).names) if entity else (0, 0)
    if not entity:
        for candidate in shortlist(graph.candidates(question, Constraints(Period.at(now())))):
            if candidate.strength >= _SURE_NAME and relation in candidate.relations:
                entity, span = candidate.entity.id, candidate.mention
                break
    return *annotation.taught_episode(question, question[slice(*span)] or None, entity), relation
