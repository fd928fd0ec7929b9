"""`pliant spar`."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note_backlog,
    opened_existing,
)
from pliant.adapters.cli.train import print_summary, read_training_data
from pliant.adapters.log_factory import DEFAULT_LOG, SPARRING_FOLDER, folder_beside
from pliant.adapters.settings import Settings
from pliant.models.errors import InputError
from pliant.streams.log.interface import Log

if TYPE_CHECKING:
    from pliant.adapters.training.adversarial.report import Summary


def spar(
    folder: Annotated[
        Path | None,
        typer.Option(
            help="For checkpoints and the report. Default: `sparring` in the log's folder."
        ),
    ] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Prepare the bot for the graph, against a simulated user who looks for its mistakes.

    It needs no dialogues, and takes some minutes. The result is submitted if it gains.
    """
    if not find_spec("transformers"):
        raise InputError("adversarial training needs Pliant's `sparring` extra")
    with opened_existing(log, config) as (opened_log, settings):
        folder = folder or folder_beside(log, SPARRING_FOLDER)
        summary = _train(opened_log, settings, folder)
    print_summary(summary, summary.sentences(), summary.report, as_json)


def _train(log: Log, settings: Settings, folder: Path) -> "Summary":
    """The trainings are imported here, since PyTorch is slow to import."""
    if settings.sparring.trains == "parser":
        note_backlog(log)
        from pliant.adapters.training.adversarial import parser_run

        return parser_run.spar_and_submit(log, settings, folder)
    job, _ = read_training_data(log)
    from pliant.adapters.training.adversarial import run

    return run.spar_and_submit(log, job, settings, folder)
