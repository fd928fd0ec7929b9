"""Running the controller's training jobs on a background thread."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

import structlog

from pliant.models.errors import InputError, PliantError
from pliant.models.graph.store import Graph
from pliant.models.registry.bundle import ModelProvider
from pliant.models.release.golden_set import LabelledQuestion
from pliant.streams.client.model_store import GRAPH, BundleLoader, update_graph
from pliant.streams.controller.jobs import Job
from pliant.streams.events.envelopes import artifact_outputs, result_outputs
from pliant.streams.events.internal import Result
from pliant.streams.log.interface import Log, LogError, LogUnreachableError, read_until
from pliant.streams.log.producer import publish
from pliant.streams.runtime.settings import WorkerSettings

if TYPE_CHECKING:
    from pliant.streams.trainer.trainer import Product, Trainer

_logger = structlog.get_logger()


class TrainingRunner:
    """Runs one job at a time. It has its own connection to the log, so it blocks no processor."""

    def __init__(
        self,
        log: Log,
        provider: ModelProvider,
        settings: WorkerSettings,
        golden_set: Sequence[LabelledQuestion],
        on_job: Callable[[str, float], None],
    ) -> None:
        self._golden_set = golden_set
        self._checked_relations: set[str] = set()
        self._on_job = on_job
        self._log = log
        self._provider = provider
        self._settings = settings
        self._graph = Graph()
        self._positions = {GRAPH: 0}
        self._loader = BundleLoader(log, provider)
        self._challenger_loader = BundleLoader(log, provider)
        self._trainer: Trainer | None = None
        self._result_offset: Future[int] = Future()
        self._result_offset.set_result(0)

    def is_ready(self, controller_offset: int) -> bool:
        """Return whether the controller has read the last result. Raises if writing it failed."""
        return self._result_offset.done() and self._result_offset.result() <= controller_offset

    def start(self, job: Job) -> None:
        """Start a job, whose result goes to `learning-log`. One with no work only warms caches."""
        result_offset = self._result_offset = Future()

        def run() -> None:
            try:
                result_offset.set_result(self._run_job(job))
            except LogUnreachableError as error:
                _logger.warning("the job will be tried again", reason=str(error))
                result_offset.set_result(0)
            except Exception as error:
                result_offset.set_exception(error)

        threading.Thread(target=run, name="pliant-trainer", daemon=True).start()

    def close(self) -> None:
        self._result_offset.add_done_callback(lambda _: self._log.close())

    def _run_job(self, job: Job) -> int:
        """Train, and submit the result. Return the offset after the result, or 0 if it has none."""
        started = time.monotonic()
        update_graph(self._graph, read_until(self._log, self._positions, self._log.ends([GRAPH])))
        try:
            product = self._work(job)
        except LogError:
            raise
        except Exception as error:  # reported as a result, or the job would be repeated for ever
            is_bug = not isinstance(error, PliantError)
            reason = f"{error!r:.500}" if is_bug else str(error)
            _logger.error("training failed", reason=reason, exc_info=is_bug)
            product = ([], job.work.failure(reason)) if job.work else None
        if product is None or job.work is None:
            return 0
        offset = submit(self._log, *product)
        self._on_job(job.work.kind, time.monotonic() - started)
        return offset

    def _warn_of_unknown_relations(self) -> None:
        relations = {question.relation for question in self._golden_set}
        for relation in relations - self._checked_relations:
            try:
                self._graph.taxonomy.find(relation)
            except InputError as error:
                _logger.warning("the golden set names an unknown relation", reason=str(error))
            self._checked_relations.add(relation)

    def _work(self, job: Job) -> "Product | None":
        if self._trainer is None:
            # PyTorch takes seconds to import, and most workers never train.
            from pliant.streams.trainer.trainer import Trainer

            self._trainer = Trainer(self._graph, self._provider, self._settings, self._golden_set)
        self._warn_of_unknown_relations()
        live = self._loader.load(job.live, job.manifest)
        return self._trainer.work(job, live, partial(self._challenger_loader.load, 0))


def submit(log: Log, artifacts: list[bytes], result: Result) -> int:
    """Publish a job's artifacts, then its result. Return the offset after the result."""
    publish(log, [output for blob in artifacts for output in artifact_outputs(blob)])
    return publish(log, result_outputs(result))[-1] + 1
