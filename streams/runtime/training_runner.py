"""Runs the trainer on a thread of its own, beside the steward that it serves."""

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

THREAD_NAME = "pliant-trainer"

_logger = structlog.get_logger()


class TrainingRunner:
    """One job at a time. It has a log of its own, so that its reads hold up no agent."""

    def __init__(
        self,
        log: Log,
        provider: ModelProvider,
        settings: WorkerSettings,
        trusted: Sequence[LabelledQuestion],
        on_job: Callable[[str, float], None],
    ) -> None:
        self._trusted = trusted
        self._checked: set[str] = set()
        self._on_job = on_job
        self._log = log
        self._provider = provider
        self._settings = settings
        self._graph = Graph()
        self._positions = {GRAPH: 0}
        self._loader = BundleLoader(log, provider)
        self._challenger_loader = BundleLoader(log, provider)
        self._trainer: Trainer | None = None
        self._outcome: Future[int] = Future()
        self._outcome.set_result(0)

    def is_ready(self, controller_offset: int) -> bool:
        """Whether the steward has seen the last result. Raises if that could not be delivered."""
        return self._outcome.done() and self._outcome.result() <= controller_offset

    def start(self, job: Job) -> None:
        """A job that asks for nothing only warms the caches."""
        outcome = self._outcome = Future()

        def run() -> None:
            try:
                outcome.set_result(self._deliver(job))
            except LogUnreachableError as error:
                _logger.warning("the job will be tried again", reason=str(error))
                outcome.set_result(0)
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, name=THREAD_NAME, daemon=True).start()

    def close(self) -> None:
        self._outcome.add_done_callback(lambda _: self._log.close())

    def _deliver(self, job: Job) -> int:
        """Return the steward's offset after the result."""
        started = time.monotonic()
        update_graph(self._graph, read_until(self._log, self._positions, self._log.ends([GRAPH])))
        try:
            product = self._work(job)
        except LogError:
            raise
        except Exception as error:  # a failure is a result too, or the job would be asked for ever
            is_bug = not isinstance(error, PliantError)
            reason = f"{error!r:.500}" if is_bug else str(error)
            _logger.error("training failed", reason=reason, exc_info=is_bug)
            product = ([], job.work.failure(reason)) if job.work else None
        if product is None or job.work is None:
            return 0
        offset = submit(self._log, *product)
        self._on_job(job.work.kind, time.monotonic() - started)
        return offset

    def _warn_of_idle_questions(self) -> None:
        for name in {each.relation for each in self._trusted} - self._checked:
            try:
                self._graph.taxonomy.find(name)
            except InputError as error:
                _logger.warning("a trusted question guards nothing yet", reason=str(error))
            self._checked.add(name)

    def _work(self, job: Job) -> "Product | None":
        if self._trainer is None:
            # PyTorch takes seconds to import, and most workers never train.
            from pliant.streams.trainer.trainer import Trainer

            self._trainer = Trainer(self._graph, self._provider, self._settings, self._trusted)
        self._warn_of_idle_questions()
        live = self._loader.load(job.live, job.manifest)
        return self._trainer.work(job, live, partial(self._challenger_loader.load, 0))


def submit(log: Log, artifacts: list[bytes], result: Result) -> int:
    """Return the steward's offset after the result."""
    publish(log, [output for blob in artifacts for output in artifact_outputs(blob)])
    return publish(log, result_outputs(result))[-1] + 1
