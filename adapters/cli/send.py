"""`pliant send`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache
from typing import Annotated

from typer import Argument, Exit, Option

from pliant.adapters.cli.file_loader import FileLoader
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
    kind: Annotated[Kind, Argument(help="What the file holds.")],
    file: Annotated[str, Argument(help="Plain, gzipped or zipped; - for standard input.")],
    format_: Annotated[
        Format | None, Option("--format", help="A graph's format. Default: by the file's ending.")
    ] = None,
    id_: Annotated[str | None, Option("--id", help="The id column, if rows are entities.")] = None,
    name: Annotated[str | None, Option(help="The name column, if rows are entities.")] = None,
    type_: Annotated[str | None, Option("--type", help="The type to give those entities.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet to read from a workbook.")] = None,
    dates: Annotated[DateOrder | None, Option(help="Whether 01/02/2024 is day first.")] = None,
    decimal: Annotated[DecimalMark | None, Option(help="The decimal mark, to read 1,234.")] = None,
    feed: Annotated[
        str | None, Option(help="Read the file as events of this feed from the settings.")
    ] = None,
    label_actions: Annotated[
        bool, Option("--label-actions", help="Infer the action of each turn that has none.")
    ] = False,
    corpus: Annotated[
        Corpus | None, Option(help="Read the file as this public corpus, with its stock replies.")
    ] = None,
    domain: Annotated[
        str | None, Option(help="The stock replies' domain, or the one to take from a corpus.")
    ] = None,
    dialogues: Annotated[
        int | None, Option(min=0, help="How many of a corpus's dialogues to send per domain.")
    ] = None,
    by_slot: Annotated[
        bool, Option("--by-slot", help="Tell a corpus's replies apart by their slots too.")
    ] = False,
    snapshot: Annotated[
        bool, Option("--snapshot", help="The file is the whole graph: end the facts that it lacks.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Let --snapshot end many facts.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show the graph's changes.")] = False,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Send a file's events to the log, for a worker (`pliant run`) to process.

    Every kind of file may be JSON Lines. A graph may also be CSV, TSV, xlsx, N-Triples, Turtle or
    RDF Patch, and stock replies may be a table. Each refused line is reported, the other lines are
    sent in their order, and the exit status is then 1.

    \b
    Examples:
      pliant send graph films.csv --id Title --type film
      pliant send graph whole-graph.ttl --snapshot --dry-run
      pliant send turns turns.jsonl
    """
    if corpus and (kind is not Kind.TURNS or feed or label_actions):
        raise InputError("--corpus is for `pliant send turns`, without --feed or --label-actions")
    if not corpus and (by_slot or dialogues is not None or (domain and kind is not Kind.REPLIES)):
        raise InputError(
            "--by-slot and --dialogues need --corpus; --domain needs --corpus or `send replies`"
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
        loader = FileLoader(source, settings.zone)
        current = cache(lambda: DryRun(opened_log, settings.zone))
        events: Iterable[Checked]
        if feed:
            events = loader.translate(_feed_named(feed, kind, settings), read_json_lines(source))
        elif corpus:
            logged = read_corpus(corpus, source, domain, dialogues, by_slot)
            items: Iterable[Item] = (Item(0, event) for event in logged)
            events = loader.convert(items, lambda event: check_translated([event], settings.zone))
        elif kind is Kind.REPLIES:
            events = loader.check(Topic.GRAPH_DELTAS, read_library(source, domain, sheet))
        elif kind is Kind.GRAPH:
            conventions = Conventions(dates, decimal)
            options = GraphOptions(format_, id_, name, type_, sheet, conventions, settings.language)
            items = read_graph(source, options, lambda: current().graph)
            events = loader.check(Topic.GRAPH_DELTAS, items)
        else:
            items = read_json_lines(source)
            items = _with_inferred_actions(items) if label_actions else items
            events = loader.check(_TOPICS[kind], items)
        if snapshot:
            events = list(events)
            if loader.refused:
                raise InputError("nothing was sent: a snapshot would end the facts of those lines")
            events = as_snapshot(current(), events, settings.zone, force or dry_run)
        if dry_run:
            events = list(events)
            show_changes(current(), events, as_json)
        else:
            sent = loader.send(opened_log, events)
            refused = f" Refused: {loader.refused:,}." if loader.refused else ""
            counts = {"sent": sent, "refused": loader.refused}
            print_result(counts, f"Events sent: {sent:,}.{refused}", as_json)
    raise Exit(1 if loader.refused else 0)


def _with_inferred_actions(items: Iterable[Item]) -> Iterator[Item]:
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
        known = ", ".join(settings.feeds) or "none"
        raise InputError(f"the settings have no feed {name}; they have {known}")
    wanted = Kind.GRAPH if settings.feeds[name].output_topic is Topic.GRAPH_DELTAS else Kind.TURNS
    if kind is not wanted:
        raise InputError(f"the feed {name} is sent with `pliant send {wanted}`")
    return settings.feeds[name]
