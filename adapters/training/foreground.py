"""One training, in this process. It reads the log as a worker would, and changes nothing in it
until it submits its result."""

import time
from importlib.metadata import version
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from pliant.adapters.catalogue import ShippedCatalogue
from pliant.adapters.settings import Settings
from pliant.adapters.training.journal import FileJournal
from pliant.adapters.training.report import render
from pliant.adapters.training.summary import Summary
from pliant.adapters.wiring import CHECKPOINTS
from pliant.models.errors import InputError
from pliant.models.graph.store import Graph
from pliant.streams.agents.jobs import Job
from pliant.streams.agents.trainer import Trainer, base_product
from pliant.streams.log import Log, read_all
from pliant.streams.replicas import GRAPH, PolicyLoader, update_graph
from pliant.streams.training import submit


def train_here(log: Log, current: Job, settings: Settings, folder: Path) -> Summary:
    started, graph, catalogue = time.monotonic(), Graph(), ShippedCatalogue(settings.encoder)
    update_graph(graph, read_all(log, [GRAPH]))
    conditions = (
        version("pliant"),
        current.manifest.base,
        (settings.encoder, settings.trainer, settings.rule, settings.scorer, settings.steward.gate),
    )
    progress = Progress(console=Console(stderr=True))
    journal, report = FileJournal(folder / CHECKPOINTS, progress), folder / "report.html"
    try:
        job = journal.begin(current, conditions)
        with progress:
            if job is not current:
                progress.console.print("Going on with the training that was cut off.")
            live = PolicyLoader(log, catalogue).load(job.live, job.manifest)
            trained = Trainer(graph, catalogue, settings).train(job, live, journal)
        seconds, is_resumed = time.monotonic() - started, job is not current
        summary = Summary.of(job, trained, settings.steward.gate, seconds, is_resumed, str(report))
        report.write_text(render(summary, trained), encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    submit(log, *base_product(job, trained))
    journal.clear()
    return summary
