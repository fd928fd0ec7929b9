"""Running the controller's training jobs on a background thread."""

import threading
import time
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

import msgspec
import structlog

from pliant.models.errors import InputError, PliantError
from pliant.models.registry.bundle import ModelProvider
from pliant.models.release.golden_set import LabelledQuestion
from pliant.streams.client.graph_cache import GraphCache
from pliant.streams.client.model_store import BundleLoader
from pliant.streams.controller.jobs import Job, Work
from pliant.streams.events.envelopes import artifact_outputs, result_outputs
from pliant.streams.events.internal import Result
from pliant.streams.log.interface import Log, LogError, LogUnreachableError
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Record
from pliant.streams.log.topics import Partition
from pliant.streams.processors.failures import TRAINER, FailureTally, set_aside
from pliant.streams.runtime.containment import log_set_aside
from pliant.streams.runtime.graph_replica import GraphReplica
from pliant.streams.runtime.isolation import run_without_failures
from pliant.streams.runtime.settings import WorkerSettings
from pliant.streams.runtime.version_expiry import InUse, expire_versions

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
        tally: FailureTally,
        cache: GraphCache,
    ) -> None:
        self._tally = tally
        self._set_aside: set[int] = set()  # until the worker restarts, perhaps with the bug fixed
        self._work_done: Work | None = None
        self._golden_set = golden_set
        self._checked_relations: set[str] = set()
        self._on_job = on_job
        self._log = log
        self._provider = provider
        self._settings = settings
        self._replica = GraphReplica(log, cache)
        self.upkeep_ended_at = time.monotonic()
        self.is_warm = False
        """Whether a job has run, so that the libraries, the graph and the models are loaded."""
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
        self._work_done = job.work
        self._in_background(partial(self._run_job, job))

    def start_upkeep(self, in_use: InUse | None, is_last: bool = False) -> None:
        """Publish the graph's snapshot if it is due, and with `in_use` let old versions expire."""

        def upkeep() -> int:
            try:
                if in_use:
                    expire_versions(self._log, self._settings.kept_versions, in_use)
            except PliantError as error:
                _logger.warning("old versions cannot expire", reason=str(error))
            try:
                self._replica.publish_if_due(is_last)
            finally:
                self.upkeep_ended_at = time.monotonic()
            return 0

        self._work_done = None
        self._in_background(upkeep)

    def wait(self) -> None:
        self._result_offset.result()

    def fail_if_result_among(self, failed_offsets: Container[int]) -> bool:
        """Report the last job as failed, if its result was set aside. Return whether it was.

        Its request would otherwise stay pending, and the job would be repeated for ever.
        """
        work, self._work_done = self._work_done, None
        if work is None or self._result_offset.result() - 1 not in failed_offsets:
            return False
        self._tally.failed_jobs += 1
        failure = work.failure("its result hit a bug in the controller")
        self._in_background(partial(submit, self._log, [], failure))
        return True

    def _in_background(self, produce: Callable[[], int]) -> None:
        result_offset = self._result_offset = Future()

        def run() -> None:
            try:
                result_offset.set_result(produce())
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
        self._replica.catch_up()
        try:
            product, causes = run_without_failures(job.without(self._set_aside), self._work)
            self._report_set_aside(job, causes)
        except LogError:
            raise
        except Exception as error:  # reported as a result, or the job would be repeated for ever
            is_bug = not isinstance(error, PliantError)
            reason = f"{error!r:.500}" if is_bug else str(error)
            _logger.error("training failed", reason=reason, exc_info=is_bug)
            self._tally.failed_jobs += job.work is not None
            product = ([], job.work.failure(reason)) if job.work else None
        self.is_warm = True
        if product is None or job.work is None:
            return 0
        offset = submit(self._log, *product)
        self._on_job(job.work.kind, time.monotonic() - started)
        return offset

    def _report_set_aside(self, job: Job, causes: Mapping[int, str]) -> None:
        """Leave these examples out of later jobs, and name each in a dead letter."""
        letters = []
        for serial, cause in causes.items():
            dialogue = job.dialogues.get(serial, "")
            reason = f"training does without the dialogue {dialogue}, since {cause}"
            record = Record(Partition(TRAINER), serial, job.time, b"")
            letters.append(
                set_aside(record, 0, reason, msgspec.json.encode({"dialogue": dialogue}))
            )
        publish(self._log, letters)
        self._set_aside.update(causes)
        self._tally.set_aside[TRAINER] += log_set_aside(letters)

    def _warn_of_unknown_relations(self) -> None:
        relations = {question.relation for question in self._golden_set}
        for relation in relations - self._checked_relations:
            try:
                self._replica.graph.taxonomy.find(relation)
            except InputError as error:
                _logger.warning("the golden set names an unknown relation", reason=str(error))
            self._checked_relations.add(relation)

    def _work(self, job: Job) -> "Product | None":
        if self._trainer is None:
            # PyTorch takes seconds to import, and most workers never train.
            from pliant.streams.trainer.trainer import Trainer

            self._trainer = Trainer(
                self._replica.graph, self._provider, self._settings, self._golden_set
            )
        self._warn_of_unknown_relations()
        live = self._loader.load(job.live, job.manifest)
        trainer, self._trainer = self._trainer, None  # an error may leave its caches half updated
        product = trainer.work(job, live, partial(self._challenger_loader.load, 0))
        self._trainer = trainer
        return product


def submit(log: Log, artifacts: list[bytes], result: Result) -> int:
    """Publish a job's artifacts, then its result. Return the offset after the result."""
    publish(log, [output for blob in artifacts for output in artifact_outputs(blob)])
    return publish(log, result_outputs(result))[-1] + 1
