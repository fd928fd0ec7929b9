"""`pliant spar`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from pliant.adapters.cli.options import ConfigOption, JsonOption, LogOption, opened_existing
from pliant.adapters.cli.train import print_summary, read_training_data
from pliant.adapters.log_factory import DEFAULT_LOG, SPARRING_FOLDER, folder_beside
from pliant.models.errors import InputError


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
    """Train the dialogue policy against an adversarial simulated user, and submit it if it gains.

    After an interruption, the same command resumes from the last round.
    """
    if not find_spec("transformers"):
        raise InputError("adversarial training needs Pliant's `sparring` extra")
    with opened_existing(log, config) as (opened_log, settings):
        job, _ = read_training_data(opened_log)
        from pliant.adapters.training.adversarial import run  # PyTorch is slow to import

        folder = folder or folder_beside(log, SPARRING_FOLDER)
        summary = run.spar_and_submit(opened_log, job, settings, folder)
    print_summary(summary, summary.sentences(), summary.report, as_json)
