"""Trains a base model in this process. The log is only read, until the result is submitted."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import Progress

from pliant.adapters.log_factory import CHECKPOINTS, REPORT
from pliant.adapters.model_provider import BundledModels
from pliant.adapters.settings import Settings
from pliant.adapters.training.checkpoints import FileCheckpointer
from pliant.adapters.training.report import render
from pliant.adapters.training.summary import Summary
from pliant.models.errors import InputError
from pliant.models.graph.store import Graph
from pliant.models.registry.bundle import ModelBundle
from pliant.streams.client.model_store import GRAPH, BundleLoader, update_graph
from pliant.streams.controller.jobs import Job
from pliant.streams.log.interface import Log, read_all
from pliant.streams.runtime.training_runner import submit
from pliant.streams.trainer.trainer import Trainer, base_product


class Run(NamedTuple):
    trainer: Trainer
    job: Job
    live: ModelBundle
    checkpointer: FileCheckpointer
    is_resumed: bool


def load_trainer(log: Log, job: Job, settings: Settings) -> tuple[Trainer, ModelBundle]:
    """Return a trainer on the log's graph, and the job's live model bundle."""
    graph, provider = Graph(), BundledModels(settings.encoder)
    update_graph(graph, read_all(log, [GRAPH]))
    live = BundleLoader(log, provider).load(job.live, job.manifest)
    return Trainer(graph, provider, settings), live


@contextmanager
def resumable(
    log: Log, current: Job, settings: Settings, folder: Path, plan: object
) -> Iterator[Run]:
    """Start a run, or resume one whose plan, settings and live base model were the same.

    The checkpoints are deleted when the block ends normally.
    """
    relevant = settings.encoder, settings.trainer, settings.rule, settings.joiner
    progress = Progress(console=Console(stderr=True))
    checkpointer = FileCheckpointer(folder / CHECKPOINTS, progress)
    conditions = (version("pliant"), current.manifest.base, relevant, plan)
    try:
        job = checkpointer.begin(current, conditions)
        with progress:
            if job is not current:
                progress.console.print("Resuming the interrupted run.")
            trainer, live = load_trainer(log, job, settings)
            yield Run(trainer, job, live, checkpointer, job is not current)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    except InputError:
        checkpointer.clear()  # or the next run would resume with the same unusable examples
        raise
    checkpointer.clear()


def train_and_submit(log: Log, current: Job, settings: Settings, folder: Path) -> Summary:
    started, gate, report = time.monotonic(), settings.controller.gate, folder / REPORT
    with resumable(log, current, settings, folder, gate) as run:
        trained = run.trainer.train(run.job, run.live, run.checkpointer)
        seconds = time.monotonic() - started
        summary = Summary.of(run.job, trained, gate, seconds, run.is_resumed, str(report))
        report.write_text(render(summary, trained), encoding="utf-8")
        submit(log, *base_product(run.job, trained.base, trained.classifiers, trained.evidence))
    return summary
