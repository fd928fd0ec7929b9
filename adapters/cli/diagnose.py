"""The commands that find out what went wrong: `users` and `explain`."""

from typing import Annotated

import typer

from pliant.adapters.catalogue import subscribed
from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    ReasonOption,
    opened_existing,
    opened_to_read,
    print_json,
    print_rows,
    printable,
)
from pliant.adapters.explaining import explain as explain_dialogue
from pliant.adapters.wiring import DEFAULT_LOG
from pliant.streams.chronicle import Chronicle
from pliant.streams.steering import Helm, read_steward

_TABLES = {
    "turns": ("turn", "text", "chosen", "action", "entity", "relation", "results", "reward"),
    "scores": ("entity", "relation", "score"),
    "facts": ("subject", "relation", "object", "valid_from", "valid_to"),
    "feedback": ("time", "source", "success", "entity", "relation", "answers"),
}


def users(
    log: LogOption = DEFAULT_LOG, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List the users who contradict the bot the most, each with their latest such dialogue."""
    with opened_to_read(log, config) as (opened_log, _):
        steward, chronicle = read_steward(opened_log).ledger, Chronicle(opened_log)
        chronicle.catch_up(steward.forgotten)
    columns = ("user", "dialogues", "labels", "disputed", "ignored", "latest")
    print_rows(chronicle.users(steward.ignored), columns, as_json)


def explain(
    dialogue: Annotated[str, typer.Argument(help="Its id.")],
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one dialogue's version, turns, scores, facts, feedback and rewards."""
    with opened_existing(log, config) as (opened_log, settings):
        helm = Helm(opened_log)
        subscription = subscribed(opened_log, settings.encoder)
        found = explain_dialogue(opened_log, subscription, settings, helm.steward.ledger, dialogue)
        helm.command("explain", reason, dialogue=dialogue)
    if as_json:
        print_json(found)
        return
    for name, value in found.items():
        if name not in _TABLES and value is not None:
            print(f"{name:<9} {printable(value)}")
    for name, columns in _TABLES.items():
        if found[name]:
            print(f"\n{name.title()}", flush=True)
            print_rows(found[name], columns, as_json)
