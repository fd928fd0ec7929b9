"""The commands that show what the controller has kept from dialogues: `confirmed` and `aliases`."""

from typing import Annotated

import msgspec
import typer

from pliant.adapters.cli.controls import admin_client, report
from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    ReasonOption,
    opened_existing,
    opened_or_empty,
    print_rows,
)
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.models.errors import InputError
from pliant.models.online.examples import Example
from pliant.models.online.regression_set import kind_of
from pliant.streams.client.admin import AdminClient, read_controller


def confirmed(
    dialogues: Annotated[
        list[str] | None, typer.Argument(help="Show only these, such as those a refusal names.")
    ] = None,
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the confirmed questions, which every new version is tried on.

    To overrule one, teach the same question another meaning. This command shows users' words, so
    each use is recorded in the topic `controls`.
    """
    with opened_existing(log, config) as (opened_log, _):
        admin = AdminClient(opened_log)
        questions = admin.controller.state.confirmed.questions
        if missing := [key for key in dialogues or () if key not in questions]:
            raise InputError(f"the dialogue {missing[0]!r:.100} is not in the regression set")
        rows = [_row(key, questions[key]) for key in dialogues or questions]
        admin.command("explain", reason, dialogue=", ".join(dialogues or ["confirmed"])[:2000])
    print_rows(rows, ("dialogue", "question", "kind", "by"), as_json)


def aliases(
    remove: Annotated[
        str | None, typer.Option(help="Remove this alias. Only staff can then teach it again.")
    ] = None,
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the names of entities that were learned from dialogues, or remove one.

    \b
    Examples:
      pliant aliases
      pliant aliases --remove "the birdie"
    """
    if remove is not None:
        with admin_client(log, config) as admin:
            report(admin.command("remove_alias", reason, alias=remove), as_json)
        return
    with opened_or_empty(log, config) as (opened_log, _):
        learned = read_controller(opened_log).state.aliases.aliases()
    rows = (
        {"alias": words, "entity": entity, "users": users, "by": "staff" if by_staff else "users"}
        for words, entity, users, by_staff in learned
    )
    print_rows(rows, ("alias", "entity", "users", "by"), as_json)


def _row(dialogue: str, example: Example) -> dict[str, object]:
    label = example.parse
    return {
        "dialogue": dialogue,
        "question": example.question,
        "kind": kind_of(example),
        "by": "staff" if example.is_taught else "user",
        "query": msgspec.json.decode(label.query) if label and label.query else None,
        "rows": label.rows if label else None,
    }
