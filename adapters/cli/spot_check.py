"""`pliant spot-check`."""

import sys
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from pliant.adapters.bot import context_of
from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    opened_existing,
    print_result,
    print_rows,
)
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.model_provider import subscribe
from pliant.adapters.operations.spot_checks import SAMPLE, draw_sample, record_checks
from pliant.models.errors import InputError
from pliant.streams.client.inspection import read_ignored
from pliant.streams.client.scoreboard import Scoreboard


def spot_check(
    right: Annotated[
        list[str] | None, typer.Option(help="A dialogue whose answer was right. Repeatable.")
    ] = None,
    wrong: Annotated[
        list[str] | None, typer.Option(help="A dialogue whose answer was wrong. Repeatable.")
    ] = None,
    sample: Annotated[int, typer.Option(min=1, max=1000, help="How many to draw.")] = SAMPLE,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Judge a random sample of the bot's answers, so that `status` can correct for biased ratings.

    With no verdicts, it asks about each answer in a terminal, and lists the sample elsewhere.
    Judge every answer that is drawn, or the sample is no longer random.

    \b
    Example:
      pliant spot-check --sample 50
    """
    if both := set(right or ()) & set(wrong or ()):
        raise InputError(f"{min(both)!r:.100} cannot be both right and wrong")
    verdicts = dict.fromkeys(right or (), True) | dict.fromkeys(wrong or (), False)
    with opened_existing(log, config) as (opened_log, settings):
        scoreboard = Scoreboard(opened_log)
        scoreboard.catch_up(read_ignored(opened_log))
        if verdicts:
            record_checks(opened_log, scoreboard, verdicts)
        else:
            context = context_of(subscribe(opened_log, settings.encoder), settings)
            drawn = draw_sample(opened_log, scoreboard, context, sample)
            if as_json or not (drawn and sys.stdin.isatty()):
                columns = ("dialogue", "after", "question", "understood", "answer")
                print_rows(drawn, columns, as_json)
                return
            for row in drawn:
                verdict = verdicts[row["dialogue"]] = _ask(row)
                record_checks(opened_log, scoreboard, {row["dialogue"]: verdict})
    failed = sum(not verdict for verdict in verdicts.values())
    sentence = f"Checked {len(verdicts):,}, of which {failed:,} wrong."
    sentence += " `pliant review` lists the wrong ones." if failed else ""
    print_result({"checked": len(verdicts), "wrong": failed}, sentence, as_json)


def _ask(row: Mapping[str, Any]) -> bool:
    note("")
    for name in ("after", "question", "understood", "answer"):
        if row[name]:
            note(f"{name.title():<11}{row[name]}")
    return typer.confirm("Is the answer right?", default=None, err=True)
