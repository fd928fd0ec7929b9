"""The commands that find out what went wrong: `users` and `explain`."""

from typing import Annotated

import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    ReasonOption,
    opened_existing,
    opened_or_empty,
    print_json,
    print_rows,
    printable,
)
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.model_provider import subscribe
from pliant.adapters.operations.explain import explain as explain_dialogue
from pliant.streams.client.admin import AdminClient, read_controller
from pliant.streams.client.dialogue_stats import DialogueStats

_TABLES = {
    "transcript": ("speaker", "text", "options"),
    "turns": ("turn", "text", "chosen", "action", "entity", "relation", "results", "reward"),
    "scores": ("entity", "relation", "score"),
    "facts": ("subject", "relation", "object", "valid_from", "valid_to"),
    "feedback": ("time", "source", "success", "entity", "relation", "answers"),
}


def users(
    log: LogOption = DEFAULT_LOG, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List the users who most often rate an answer down or give it another label.

    The column `latest` has each user's last such dialogue, for `pliant explain`.
    """
    with opened_or_empty(log, config) as (opened_log, _):
        controller, stats = read_controller(opened_log).state, DialogueStats(opened_log)
        stats.catch_up(controller.controls.forgotten)
    columns = ("user", "dialogues", "labels", "disputed", "ignored", "latest")
    print_rows(stats.users(controller.controls.ignored), columns, as_json)


def explain(
    dialogue: Annotated[str, typer.Argument(help="The dialogue's id.")],
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one dialogue's version, turns, scores, facts, feedback and rewards.

    This shows a user's words, so each use is recorded in the topic `controls`.
    """
    with opened_existing(log, config) as (opened_log, settings):
        admin = AdminClient(opened_log)
        subscription = subscribe(opened_log, settings.encoder)
        forgotten = admin.controller.state.controls.forgotten
        report = explain_dialogue(opened_log, subscription, settings, forgotten, dialogue)
        admin.command("explain", reason, dialogue=dialogue)
    if as_json:
        print_json(report)
        return
    for name, value in report.items():
        if name not in _TABLES and value is not None:
            print(f"{name:<9} {printable(value)}")
    for name, columns in _TABLES.items():
        if report[name]:
            print(f"\n{name.title()}", flush=True)
            print_rows(report[name], columns, as_json)
