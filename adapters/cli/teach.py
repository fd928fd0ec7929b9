"""`pliant teach`."""

from typing import Annotated

import typer

from pliant.adapters.cli.file_loader import FileLoader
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

_MIN_LINK_STRENGTH = 0.9


def teach(
    question: Annotated[str, typer.Argument(help="A question, or a file with a table of them.")],
    relation: Annotated[str | None, typer.Argument(help="The relation's id or label.")] = None,
    entity: Annotated[
        str | None, typer.Option(help="The name in the question, if the graph lacks that entity.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label a question with the relation that it asks for, so that the bot learns the wording.

    A table needs the columns `question` and `relation`, and may have `entity`. Teaching the same
    question again replaces its label.

    \b
    Examples:
      pliant teach "how much is it" price
      pliant teach wordings.csv
    """
    source = Source(question, encoding)
    with opened(log, config) as (opened_log, settings):
        graph, loader = DryRun(opened_log, settings.zone).graph, FileLoader(source, settings.zone)
        if relation is None:
            rows = read_labelled(source)
            taught = list(loader.convert(rows, lambda row: [_labelled_episode(graph, row)]))
        else:
            taught = [_labelled_episode(graph, LabelledQuestion(question, relation, entity))]
        annotation.relabel(opened_log, taught)
    sentence = f"Labels sent: {len(taught):,}. The worker (`pliant run`) will publish a version."
    print_result({"taught": len(taught), "refused": loader.refused}, sentence, as_json)
    raise typer.Exit(1 if loader.refused else 0)


def _labelled_episode(graph: Graph, row: LabelledQuestion) -> tuple[str, Episode, str]:
    """Return a dialogue id, an episode and its relation. The entity is linked if not given."""
    question = checked_text(row.question)
    if not name_key(question):
        raise InputError("the question has no words")
    relation, entity = graph.taxonomy.find(row.relation), row.entity
    span = locate(question, graph.entity(entity).names) if entity else (0, 0)
    if not entity:
        for candidate in shortlist(graph.candidates(question, Constraints(Period.at(now())))):
            if candidate.strength >= _MIN_LINK_STRENGTH and relation in candidate.relations:
                entity, span = candidate.entity.id, candidate.mention
                break
    return *annotation.taught_episode(question, question[slice(*span)] or None, entity), relation
