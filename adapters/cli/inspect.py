"""The commands that only look: `facts`, `tail`, `versions` and `status`."""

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
    opened_to_read,
    print_json,
    print_rows,
    printable,
)
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.models.errors import InputError
from pliant.models.graph.elements import Fact
from pliant.models.time import format_instant, parse_instant
from pliant.streams.client import inspection
from pliant.streams.client.admin import read_controller, state_of
from pliant.streams.client.lag import read_progress
from pliant.streams.client.model_store import published_versions
from pliant.streams.controller.state import ControllerState
from pliant.streams.log.interface import Log
from pliant.streams.log.topics import INPUTS, OUTPUTS, PACKED, Topic
from pliant.streams.runtime.clock import now

_TAILED = (*INPUTS, *OUTPUTS, *PACKED)
_STEERING = ("paused", "held_tasks", "bases_on_trial")
_TASKS_SHOWN = 3


def facts(
    subject: Annotated[str | None, typer.Argument(help="An entity's id.")] = None,
    relation: Annotated[str | None, typer.Argument(help="A relation's id.")] = None,
    at: Annotated[str | None, typer.Option(help="When the facts hold. Default: now.")] = None,
    known_at: Annotated[
        str | None, typer.Option(help="Use only the deltas recorded by then.")
    ] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the facts that hold at a time."""
    with opened_to_read(log, config) as (opened_log, settings):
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
    topic: Annotated[str, typer.Argument(help=", ".join((*INPUTS, *OUTPUTS)))],
    follow: Annotated[bool, typer.Option("--follow", help="Keep waiting for more.")] = False,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a topic from its start, with duplicates dropped."""
    if topic not in _TAILED:
        raise InputError(f"there is no topic {topic} to show; choose from {', '.join(_TAILED)}")
    with (opened if follow else opened_to_read)(log, config) as (opened_log, _):
        for event in inspection.tail(opened_log, Topic(topic), follow):
            if as_json or not isinstance(event, dict):
                print_json(event)
            else:
                shown = (f"{key}={value}" for key, value in event.items() if key != "schema")
                print(printable("  ".join(shown)), flush=True)


def versions(
    log: LogOption = DEFAULT_LOG, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List the policy versions, with what each changed and why."""
    with opened_to_read(log, config) as (opened_log, _):
        rows = msgspec.to_builtins(published_versions(opened_log))
    for row in rows if not as_json else ():
        more = len(row["tasks"]) - _TASKS_SHOWN
        row["tasks"] = [*row["tasks"][:_TASKS_SHOWN], *([f"and {more} more"] if more > 0 else [])]
        row["time"] = row["time"][:19] + "Z"
    print_rows(rows, ("version", "stage", "time", "live", "tasks", "reason"), as_json)


def status(
    log: LogOption = DEFAULT_LOG, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show the live version, and each agent's lag and counts."""
    with opened_to_read(log, config) as (opened_log, _):
        progress, published = read_progress(opened_log), published_versions(opened_log)
        letters = sum(1 for _ in inspection.read_dead_letters(opened_log))
        needs_state = any(
            "domains" in each.counts or any(map(each.counts.get, _STEERING)) for each in progress
        )
        state = read_controller(opened_log).state if needs_state else ControllerState()
    undeclared = {
        task: labels
        for task, domain in state.domains.items()
        if (labels := domain.undeclared_labels())
    }
    steering: dict[str, Any] = state_of(state) | {"undeclared_replies": undeclared}
    processors: dict[str, Counter[str]] = {}
    for each in progress:
        processors.setdefault(each.processor, Counter()).update({"lag": each.lag, **each.counts})
    live = published[-1].live if published else 0
    for name in _STEERING:
        processors["steward"].pop(name, None)
    if as_json:
        print_json(steering | {"live": live, "dead_letters": letters, "agents": processors})
        return
    print(f"Live version: {live}{'' if live else ' (built in)'}")
    if rollout := steering["trial"]:
        share = f", for {100 * rollout['share']:g}% of users" * (rollout["phase"] != "probation")
        phase = rollout["phase"].replace("waiting", "waiting for `pliant approve`")
        print(f"New base: version {rollout['version']}, {phase}{share}")
    if steering["is_paused"]:
        print("Paused, until `pliant resume`")
    if steering["held"]:
        print(printable(f"On hold, until `pliant resume`: {', '.join(steering['held'])}"))
    for task, labels in undeclared.items():
        print(printable(f"Used in {task}, but not in its library: {', '.join(labels):.300}"))
    print(f"Dead letters: {letters:,}\n")
    rows = [
        {
            "agent": processor,
            "lag": counts.pop("lag"),
            "state": [f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items()],
        }
        for processor, counts in processors.items()
    ]
    print_rows(rows, ("agent", "lag", "state"), as_json)
    if any(each.lag for each in progress):
        note("Lag counts records that wait for a worker (`pliant run`).")


def _warn_if_unprocessed(log: Log) -> None:
    graph_topics = (Topic.GRAPH_DELTAS, Topic.GRAPH_LOG)
    if any(each.lag for each in read_progress(log) if each.partition.topic in graph_topics):
        note("Some deltas still wait for a worker (`pliant run`), and are not included.")
