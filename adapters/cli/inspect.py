"""The read-only commands: `facts`, `tail`, `versions` and `status`."""

from collections import Counter
from typing import Annotated, Any

import msgspec
import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    object_fields,
    opened,
    opened_or_empty,
    print_json,
    print_rows,
    printable,
)
from pliant.adapters.cli.scores import print_scores
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.models.errors import InputError
from pliant.models.graph.elements import Fact
from pliant.models.time import MAX_SKEW, format_instant, parse_instant
from pliant.streams.client import inspection
from pliant.streams.client.admin import AdminClient, Published, release_status
from pliant.streams.client.lag import read_progress
from pliant.streams.client.model_store import published_versions
from pliant.streams.client.scoreboard import Scoreboard
from pliant.streams.controller.state import ControllerState
from pliant.streams.log.interface import Log
from pliant.streams.log.topics import INPUTS, LEARNING, OUTPUTS, PACKED, Topic
from pliant.streams.runtime.clock import now

_TAILED = (*INPUTS, *OUTPUTS, *PACKED)
# The controller's counts that `status` spells out in sentences, and so leaves out of its table.
_RELEASE_COUNTS = ("paused", "held_tasks", "bases_on_trial")
# The table shows each processor's name, with the label that it has in `--json` and in metrics.
_PROCESSOR_TITLES = {
    "intake": "ingest",
    "versioner": "graph versioner",
    "scorer": "dialogue joiner",
    "transcriber": "sessionizer",
    "steward": "controller",
}
_COUNT_TITLES = {"held_remarks": "buffered events"}
_TASKS_SHOWN = 3
_PERIODS = 6
_DAMAGED_SHOWN = 20


def facts(
    subject: Annotated[str | None, typer.Argument(help="Only facts about this entity id.")] = None,
    relation: Annotated[
        str | None, typer.Argument(help="Only facts with this relation id.")
    ] = None,
    at: Annotated[str | None, typer.Option(help="A time in ISO 8601. Default: now.")] = None,
    known_at: Annotated[
        str | None, typer.Option(help="Use only what Pliant had been told by this time.")
    ] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the facts that hold now, or at another time.

    \b
    Example:
      pliant facts birch-3 price --at 2026-03-01
    """
    with opened_or_empty(log, config) as (opened_log, settings):
        moment = now() if at is None else parse_instant(at, settings.zone)
        known = None if known_at is None else parse_instant(known_at, settings.zone)
        _warn_if_unprocessed(opened_log)
        found = inspection.read_facts(opened_log, subject, moment, known)
        rows = (_fact_row(fact, as_json) for fact in found if relation in (None, fact.relation))
        print_rows(rows, ("subject", "relation", "object", "valid_from", "valid_to"), as_json)


def _fact_row(fact: Fact, as_json: bool) -> dict[str, Any]:
    object_ = object_fields(fact.object, as_json)
    interval = {"valid_from": format_instant(fact.start), "valid_to": format_instant(fact.end)}
    return {"subject": fact.subject, "relation": fact.relation, **object_, **interval}


def tail(
    topic: Annotated[str, typer.Argument(help=f"One of {', '.join((*INPUTS, *OUTPUTS))}.")],
    follow: Annotated[bool, typer.Option("--follow", help="Keep waiting for new events.")] = False,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a topic's events from its start, with duplicates dropped."""
    if topic not in _TAILED:
        raise InputError(f"there is no topic {topic} to show; choose from {', '.join(_TAILED)}")
    with (opened if follow else opened_or_empty)(log, config) as (opened_log, _):
        for event in inspection.tail(opened_log, Topic(topic), follow):
            if as_json or not isinstance(event, dict):
                print_json(event)
            else:
                shown = (f"{key}={value}" for key, value in event.items() if key != "schema")
                print(printable("  ".join(shown)), flush=True)


def versions(
    log: LogOption = DEFAULT_LOG, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List the published versions of the models, with the tasks that each changed, and why.

    The column `live` is the version that bots served afterwards. --json adds the gate's evidence.
    """
    with opened_or_empty(log, config) as (opened_log, _):
        rows = msgspec.to_builtins(published_versions(opened_log))
    if not as_json:
        for row in rows:
            row["time"] = row["time"][:19] + "Z"
            if (more := len(row["tasks"]) - _TASKS_SHOWN) > 0:
                row["tasks"] = [*row["tasks"][:_TASKS_SHOWN], f"and {more} more"]
    print_rows(rows, ("version", "stage", "time", "live", "tasks", "reason"), as_json)


def status(
    log: LogOption = DEFAULT_LOG, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show the live version, each stream processor's lag, and how often the bot is right at once.

    First replies are scored over time, by version and by task. The last three columns cover only
    the wordings that nobody had asked or taught before. --json lists more versions and tasks.
    """
    with opened_or_empty(log, config) as (opened_log, _):
        progress, published = read_progress(opened_log), published_versions(opened_log)
        letters = Counter(letter.is_failure for letter in inspection.read_dead_letters(opened_log))
        audit = opened_log.audit()
        # Rebuilding the controller's state is slow, so do it only if it has something to show.
        needs_state = any(
            "domains" in part.counts
            or any(map(part.counts.get, _RELEASE_COUNTS))
            or (part.partition == LEARNING and part.lag)
            for part in progress
        )
        state = ControllerState()
        releases = Published(release_status(state), [], [])
        if needs_state:
            admin = AdminClient(opened_log)
            state, releases = admin.controller.state, admin.published()
        scoreboard = Scoreboard(opened_log)
        scoreboard.catch_up(inspection.read_ignored(opened_log))
    undeclared = {
        task: labels
        for task, domain in state.domains.items()
        if (labels := domain.undeclared_labels())
    }
    processors: dict[str, Counter[str]] = {}
    for part in progress:
        processors.setdefault(part.processor, Counter()).update({"lag": part.lag, **part.counts})
    for name in _RELEASE_COUNTS:
        processors["steward"].pop(name, None)
    report = releases.status | {
        "live": published[-1].live if published else 0,
        "waiting_commands": [record.command for record in releases.waiting],
        "undeclared_replies": undeclared,
        "dead_letters": letters.total(),
        "set_aside": letters[True],
        "damaged_records": audit.damaged[:_DAMAGED_SHOWN],
        "dated_ahead": format_instant(audit.latest) if audit.latest > now() + MAX_SKEW else None,
        "agents": processors,
        "is_sampled": scoreboard.is_sampled,
        "learning": scoreboard.report(_PERIODS),
    }
    if as_json:
        print_json(report)
    else:
        _print_status(report)


def _print_status(report: dict[str, Any]) -> None:
    print(f"Live version: {report['live'] or '0 (built in)'}")
    if rollout := report["trial"]:
        phase = rollout["phase"].replace("waiting", "waiting for `pliant approve`")
        share = "" if phase == "probation" else f", for {100 * rollout['share']:g}% of users"
        print(f"New base model: version {rollout['version']}, {phase}{share}")
    if report["is_paused"]:
        print("Paused, until `pliant resume`")
    if report["held"]:
        print(printable(f"On hold, until `pliant resume`: {', '.join(report['held'])}"))
    if waiting := report["waiting_commands"]:
        print(f"Commands that wait for a worker: {', '.join(waiting):.300}")
    for task, labels in report["undeclared_replies"].items():
        print(printable(f"Used in {task}, but not in its library: {', '.join(labels):.300}"))
    if damaged := report["damaged_records"]:
        print(f"Damaged on the disk, and so skipped: {', '.join(damaged)}. Restore a backup")
    if ahead := report["dated_ahead"]:
        print(f"A clock was wrong: records are dated up to {ahead[:19]}Z, and apply only from then")
    if count := report["set_aside"]:
        print(f"Set aside after a bug in Pliant: {count:,}. See `pliant dead-letters --failures`")
    print(f"Dead letters: {report['dead_letters']:,}\n")
    rows = [_processor_row(label, counts) for label, counts in report["agents"].items()]
    print_rows(rows, ("processor", "lag", "state"), as_json=False)
    if any(row["lag"] for row in rows):
        note("Lag counts records that wait for a worker (`pliant run`).")
    if report["is_sampled"]:
        note("Traffic was heavy, so the scores count a sample of the dialogues (`joiner.sample`).")
    print_scores(report["learning"], report["agents"]["scorer"]["open_dialogues"])


def _processor_row(label: str, counts: Counter[str]) -> dict[str, Any]:
    state = [
        f"{count:,} {_COUNT_TITLES.get(name, name).replace('_', ' ')}"
        for name, count in counts.items()
        if name != "lag"
    ]
    title = f"{_PROCESSOR_TITLES.get(label, label)} ({label})"
    return {"processor": title, "lag": counts["lag"], "state": state}


def _warn_if_unprocessed(log: Log) -> None:
    graph_topics = (Topic.GRAPH_DELTAS, Topic.GRAPH_LOG)
    if any(part.lag for part in read_progress(log) if part.partition.topic in graph_topics):
        note("Some deltas still wait for a worker (`pliant run`), and are not included.")
