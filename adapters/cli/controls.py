"""The commands that steer: `pause`, `resume`, `rollback`, `approve`, `ignore` and `forget`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    ReasonOption,
    note,
    opened_existing,
    print_json,
    print_result,
    print_rows,
)
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.operations.erasure import erase_or_list
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.annotation import LEARNING
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.events.outputs import ControlRecord
from pliant.streams.log.interface import Log

UserOption = Annotated[str, typer.Option(help="The id that the user's turns carry.")]

_WAIT_SECONDS = 3


def pause(
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Stop publishing versions. Bots go on answering, and examples are still gathered."""
    with _steering(log, config) as admin:
        _report(admin.command("pause", reason), as_json)


def resume(
    task: Annotated[str | None, typer.Option(help="Release only this task.")] = None,
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """End a pause and every hold. What was rolled back is refitted from the examples of now."""
    with _steering(log, config) as admin:
        _report(admin.command("resume", reason, task=task), as_json)


def rollback(
    to: Annotated[
        int | None, typer.Option(min=0, help="A version that was live. Default: the one before.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="Only this task: relation:ID, or parser.")
    ] = None,
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go back, and hold there until `resume`. With a challenger on trial, just withdraw that."""
    with _steering(log, config) as admin:
        _report(admin.command("rollback", reason, task=task, version=to), as_json)


def approve(
    version: Annotated[int | None, typer.Argument(min=1, help="Default: the one on trial.")] = None,
    now: Annotated[
        bool, typer.Option("--now", help="Without waiting for the canary's verdict.")
    ] = False,
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let a new base that awaits approval go live."""
    with _steering(log, config) as admin:
        _report(admin.command("promote" if now else "approve", reason, version=version), as_json)


def ignore(
    user: UserOption,
    undo: Annotated[bool, typer.Option("--undo", help="Learn from them again.")] = False,
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn nothing from a user, and refit the rows that did."""
    with _steering(log, config) as admin:
        _report(admin.command("heed" if undo else "ignore", reason, user=user), as_json)


def forget(
    user: UserOption,
    reason: ReasonOption = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Erase a user's words for good, and refit the rows that learned from them."""
    with _steering(log, config) as admin:
        record = admin.command("forget", reason, user=user)
        found = erase_or_list(admin.log, user)
        if not found["dialogues"]:
            note("The log has no dialogue of this user. Unless they have expired, check the id.")
        if as_json:
            return print_json(msgspec.to_builtins(record) | found)
        print(f"Dialogues found: {found['dialogues']:,}. {record.outcome}")
        if found["remains"]:
            print("Kafka cannot rewrite a record. These remain:\n")
            print_rows(found["remains"], ("topic", "records", "until", "note"), as_json)
        elif found["dialogues"]:
            print(f"Records rewritten: {found['erased']:,}. The folder no longer has their words.")
    return None


@contextmanager
def _steering(address: str, config: Path | None) -> Iterator[AdminClient]:
    with opened_existing(address, config) as (log, _):
        admin = AdminClient(log)
        yield admin
        if not _is_taken(log, admin.offset):
            note("No worker has taken this yet. It comes into force with `pliant run`.")


def _is_taken(log: Log, offset: int) -> bool:
    is_unattended = isinstance(log, SqliteLog) and not log.has_worker()
    deadline = time.monotonic() + (0 if is_unattended else _WAIT_SECONDS)
    while not ((cursor := log.committed_offsets().get(LEARNING)) and cursor.offset >= offset):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _report(record: ControlRecord, as_json: bool) -> None:
    print_result(msgspec.to_builtins(record), record.outcome, as_json)
