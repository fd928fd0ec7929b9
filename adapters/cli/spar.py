"""`pliant spar`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from pliant.adapters.cli.options import ConfigOption, JsonOption, LogOption, opened_existing
from pliant.adapters.cli.train import examples_of, print_summary
from pliant.adapters.log_factory import DEFAULT_LOG, SPARRING_FOLDER, folder_beside
from pliant.models.errors import InputError


def spar(
    folder: Annotated[
        Path | None,
        typer.Option(help="For checkpoints and the report. Default: `sparring` in the log."),
    ] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Harden the head against a simulated user who learns to be difficult, and submit it.

    If it is killed, the same command goes on from the last round.
    """
    if not find_spec("transformers"):
        raise InputError("sparring needs Pliant's `sparring` extra")
    with opened_existing(log, config) as (opened_log, settings):
        job, _ = examples_of(opened_log)
        from pliant.adapters.training.adversarial.run import spar_here  # PyTorch is slow to import

        summary = spar_here(
            opened_log, job, settings, folder or folder_beside(log, SPARRING_FOLDER)
        )
    print_summary(summary, summary.sentences(), summary.report, as_json)
