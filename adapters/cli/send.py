"""`pliant send`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache
from typing import Annotated

import typer

from pliant.adapters.cli.ingest import Load
from pliant.adapters.cli.options import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    LogOption,
    note,
    opened,
    print_result,
)
from pliant.adapters.cli.snapshot_diff import as_snapshot, show_changes
from pliant.adapters.feeds.rasa import RasaFeed
from pliant.adapters.feeds.registry import Feed
from pliant.adapters.files.cell_parsing import Conventions, DateOrder, DecimalMark
from pliant.adapters.files.corpora.events import Corpus, read_corpus
from pliant.adapters.files.graph_files import Format, GraphOptions, read_graph
from pliant.adapters.files.jsonl import read_json_lines
from pliant.adapters.files.response_tables import read_library
from pliant.adapters.files.source import Item, Source
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.settings import Settings
from pliant.models.dialogue.action_labelling import Labeller
from pliant.models.errors import InputError
from pliant.streams.client.dry_run import DryRun
from pliant.streams.log.producer import Checked, check_translated
from pliant.streams.log.topics import Topic


class Kind(StrEnum):
    GRAPH = "graph"
    TURNS = "turns"
    FEEDBACK = "feedback"
    REPLIES = "replies"


_TOPICS = {Kind.TURNS: Topic.DIALOGUE_TURNS, Kind.FEEDBACK: Topic.FEEDBACK}


def send(
    kind: Kind,
    file: Annotated[str, typer.Argument(help="Plain, gzipped or zipped; - for standard input.")],
    format_: Annotated[
        Format | None, typer.Option("--format", help="Default: by the file's ending.")
    ] = None,
    id_: Annotated[
        str | None, typer.Option("--id", help="The id column, if a row is an entity.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The name column, if a row is an entity.")
    ] = None,
    type_: Annotated[str | None, typer.Option("--type", help="The type of those entities.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2024.")] = None,
    decimal: Annotated[DecimalMark | None, typer.Option(help="How to read 1,234.")] = None,
    feed: Annotated[
        str | None, typer.Option(help="Read the events of this feed of the settings.")
    ] = None,
    label_actions: Annotated[
        bool, typer.Option("--label-actions", help="Infer the action of a turn that has none.")
    ] = False,
    corpus: Annotated[
        Corpus | None, typer.Option(help="Read the turns of this public corpus, with its replies.")
    ] = None,
    domain: Annotated[
        str | None, typer.Option(help="Of the replies, or the one to take from a corpus.")
    ] = None,
    dialogues: Annotated[
        int | None, typer.Option(min=0, help="How many of a corpus to send for each domain.")
    ] = None,
    by_slot: Annotated[
        bool, typer.Option("--by-slot", help="Tell a corpus's replies apart by their slots too.")
    ] = False,
    snapshot: Annotated[
        bool, typer.Option("--snapshot", help="End the facts that the file lacks.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Even if that is a mass removal.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Publish a file in its order. A line that is refused is named, and the rest go on.

    Turns and feedback are JSON Lines. A graph may also be CSV, TSV, xlsx, N-Triples, Turtle or
    RDF Patch.
    Stock replies may also be a table.
    """
    if corpus and (kind is not Kind.TURNS or feed or label_actions):
        raise InputError("--corpus is for `pliant send turns`, without --feed or --label-actions")
    if not corpus and (by_slot or dialogues is not None or (domain and kind is not Kind.REPLIES)):
        raise InputError(
            "--by-slot and --dialogues are for a --corpus, and --domain also for replies"
        )
    for_graph = (format_, id_, name, type_, sheet and kind is not Kind.REPLIES, snapshot, dry_run)
    if kind is not Kind.GRAPH and any(for_graph):
        raise InputError(
            f"{kind} are JSON Lines; the other formats, --snapshot and --dry-run are for a graph"
        )
    if label_actions and (kind is not Kind.TURNS or feed):
        raise InputError("--label-actions is for a file of turns")
    source = Source(file, encoding)
    with opened(log, config) as (opened_log, settings):
        load = Load(source, settings.zone)
        preview = cache(lambda: DryRun(opened_log, settings.zone))
        events: Iterable[Checked]
        if feed:
            events = load.translate(_feed_named(feed, kind, settings), read_json_lines(source))
        elif corpus:
            found = (Item(0, n) for n in read_corpus(corpus, source, domain, dialogues, by_slot))
            events = load.each(found, lambda event: check_translated([event], settings.zone))
        elif kind is Kind.REPLIES:
            events = load.check(Topic.GRAPH_DELTAS, read_library(source, domain, sheet))
        elif kind is Kind.GRAPH:
            options = GraphOptions(
                format_, id_, name, type_, sheet, Conventions(dates, decimal), settings.language
            )
            events = load.check(
                Topic.GRAPH_DELTAS, read_graph(source, options, lambda: preview().graph)
            )
        else:
            items = read_json_lines(source)
            events = load.check(_TOPICS[kind], _with_actions(items) if label_actions else items)
        if snapshot:
            events = list(events)
            if load.refused:
                raise InputError("nothing was sent: a snapshot would end the facts of those lines")
            events = as_snapshot(preview(), events, settings.zone, force or dry_run)
        if dry_run:
            events = list(events)
            show_changes(preview(), events, as_json)
        else:
            sent = load.send(opened_log, events)
            refused = f" Refused: {load.refused:,}." if load.refused else ""
            print_result(
                {"sent": sent, "refused": load.refused}, f"Events sent: {sent:,}.{refused}", as_json
            )
    raise typer.Exit(1 if load.refused else 0)


def _with_actions(items: Iterable[Item]) -> Iterator[Item]:
    labeller, inferred = Labeller(), Counter[str]()
    for line, turn in items:
        if isinstance(turn, dict) and (action := labeller.label(turn)) and not turn.get("action"):
            turn["action"] = action
            inferred[action] += 1
        yield Item(line, turn)
    counts = ", ".join(f"{count:,} {action}" for action, count in inferred.most_common())
    note(f"Actions inferred: {counts or 'none'}.")


def _feed_named(name: str, kind: Kind, settings: Settings) -> Feed:
    if name not in settings.feeds:
        raise InputError(
            f"the settings have no feed {name}; they have {', '.join(settings.feeds) or 'none'}"
        )
    wanted = Kind.TURNS if isinstance(settings.feeds[name], RasaFeed) else Kind.GRAPH
    if kind is not wanted:
        raise InputError(f"the feed {name} is sent with `pliant send {wanted}`")
    return settings.feeds[name]
