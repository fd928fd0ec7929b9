"""`pliant train`."""

import uuid
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note_backlog,
    opened,
    print_result,
)
from pliant.adapters.log_factory import DEFAULT_LOG, TRAINING_FOLDER, folder_beside
from pliant.adapters.settings import Settings
from pliant.models.errors import InputError
from pliant.streams.client.admin import read_controller
from pliant.streams.controller.jobs import Job
from pliant.streams.events.internal import Train
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic


def train(
    folder: Annotated[
        Path | None,
        typer.Option(
            help="For checkpoints and the report. Default: `training` in the log's folder."
        ),
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", help="Have a worker train instead. It writes no report.")
    ] = False,
    replies: Annotated[
        Path | None,
        typer.Option(help="Meta-train the stock-reply network instead, and save it to this file."),
    ] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Meta-train a new base model on the logged dialogues, and submit it to the gate.

    After an interruption, the same command resumes from the last checkpoint.
    """
    if replies and (detach or folder):
        raise InputError(
            "--replies runs here and writes one file, so it takes no --detach or --folder"
        )
    with opened(log, config) as (opened_log, settings):
        if replies:
            return _train_replies(opened_log, settings, replies, as_json)
        if detach:
            return _ask_worker(opened_log, as_json)
        job, is_behind = read_training_data(opened_log)
        if is_behind and not any(sample.examples for sample in job.samples.values()):
            return _ask_worker(opened_log, as_json)  # no worker has made examples of the input yet
        from pliant.adapters.training.run import train_and_submit  # PyTorch is slow to import

        folder = folder or folder_beside(log, TRAINING_FOLDER)
        summary = train_and_submit(opened_log, job, settings, folder)
    return print_summary(summary, summary.sentences(), summary.report, as_json)


def read_training_data(log: Log) -> tuple[Job, bool]:
    """Return the data for a new challenger, and whether some input still waits for a worker."""
    controller = read_controller(log)
    if rollout := controller.state.versions.challenger:
        raise InputError(
            f"version {rollout.version} is still being rolled out: wait for the result, or end it "
            "with `pliant rollback`. `pliant train --detach` queues a training behind it"
        )
    return controller.training_data(), note_backlog(log)


def print_summary(summary: object, sentences: list[str], report: str, as_json: bool) -> None:
    if as_json:
        print_result(msgspec.to_builtins(summary), "", as_json)
    else:
        print(*sentences, f"The report is in {report}.", sep="\n")


def _train_replies(log: Log, settings: Settings, file: Path, as_json: bool) -> None:
    from pliant.adapters.training.response_model import train_network  # PyTorch is slow to import

    tasks = train_network(read_controller(log).state, settings, file)
    sentence = f"Trained on {len(tasks)} domains. To use it, set `replies.network: {file}`."
    print_result({"tasks": tasks, "file": str(file)}, sentence, as_json)


def _ask_worker(log: Log, as_json: bool) -> None:
    request = Train(uuid.uuid4().hex)
    publish(log, [Output(Topic.LEARNING_LOG, "", request)])
    sentence = "Asked for a new base model. `pliant run` trains it, and `pliant versions` shows it."
    print_result({"request": request.id}, sentence, as_json)
