"""The work that both runtimes share: folding partitions, committing, ticks and jobs.

A runtime decides which partitions are this worker's, and calls it from one thread at a time.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import structlog

from pliant.models.registry.bundle import ModelProvider
from pliant.models.release.golden_set import LabelledQuestion
from pliant.models.time import DAY, Instant
from pliant.streams.client.lag import is_drained, read_progress
from pliant.streams.controller.controller import Controller
from pliant.streams.events.envelopes import pack, pack_worker_settings
from pliant.streams.events.internal import ConfigureController, ConfigureJoiner, Entry, Tick
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import publish
from pliant.streams.log.records import CommittedOffset, Output, Record
from pliant.streams.log.topics import Partition, Topic
from pliant.streams.processors.ingest import Ingest, Translator
from pliant.streams.runtime.clock import now
from pliant.streams.runtime.partition_task import PartitionTask, recover
from pliant.streams.runtime.reconciliation import reconcile
from pliant.streams.runtime.settings import WorkerSettings
from pliant.streams.runtime.training_runner import TrainingRunner

CONTROLLER = Partition(Topic.LEARNING_LOG)

_MAX_BYTES_A_COMMIT = 1_000_000
_QUIET_SECONDS = 0.15  # tasks that shift together should share a version
_MAX_JOB_DELAY_SECONDS = 1.0

_logger = structlog.get_logger()


class Mode(NamedTuple):
    until_idle: bool = False
    accept_loss: bool = False


class Worker:
    def __init__(
        self,
        open_log: Callable[[], Log],
        settings: WorkerSettings,
        provider: ModelProvider,
        feeds: Mapping[str, Translator],
        mode: Mode,
        trusted: Sequence[LabelledQuestion] = (),
    ) -> None:
        self.log = open_log()
        self.settings = settings
        self.mode = mode
        self.tasks: dict[Partition, PartitionTask] = {}
        self.records_read: Counter[str] = Counter()
        self.events_written: Counter[str] = Counter()
        self.on_job: Callable[[str, float], None] = lambda kind, seconds: None
        self.after_timer: Callable[[], None] = lambda: None
        self._feeds = feeds
        self._trusted = trusted
        self._open_log = open_log
        self._provider = provider
        self._training: TrainingRunner | None = None
        self._last_shift = 0.0
        self._job_due_since: float | None = None

    @property
    def controller(self) -> Controller | None:
        processor = task.processor if (task := self.tasks.get(CONTROLLER)) else None
        return processor if isinstance(processor, Controller) else None

    def own(self, partitions: Collection[Partition]) -> None:
        """Make these this worker's partitions, recovering the ones that are new to it."""
        if CONTROLLER not in partitions:
            self._stop_training()
        committed_offsets = self.log.committed_offsets() if partitions else {}
        self.tasks = {each: task for each, task in self.tasks.items() if each in partitions}
        for partition in sorted(partitions):
            kept, cursor = self.tasks.get(partition), committed_offsets.get(partition)
            # If another worker has had it meanwhile, its progress is the one to go on from.
            if kept is None or (cursor and cursor.offset > max(kept.offset, kept.delivered)):
                self._take(partition, cursor)

    def feed(self, records: Sequence[Record]) -> None:
        """Fold the records that come next in their partitions. Any other is ignored."""
        self._process([record for record in records if record.partition in self.tasks], strict=True)

    def catch_up(self, partitions: Collection[Partition], wait: float) -> bool:
        """Read and fold one batch of these partitions. Return whether there was any."""
        before = {each: self.tasks[each].offset for each in partitions if each in self.tasks}
        positions = dict(before)
        self._process(self.log.read(positions, wait), strict=False)
        # Transaction markers take up offsets without being records.
        if skipping := [
            self.tasks[each] for each in before if self.tasks[each].offset < positions[each]
        ]:
            for task in skipping:
                task.offset = positions[task.partition]
            self._commit(skipping, [])
        return positions != before

    def on_timer(self) -> None:
        """Do what the passing of time calls for."""
        for task in self.tasks.values():
            deadline = task.processor.deadline()
            if deadline is not None and deadline <= now() and task.may_tick(now()):
                task.last_tick = (self._append(task.partition, Tick()), now())
            if task.needs_snapshot(self._ageing_before()):
                self._commit([task], [])
        self._dispatch()
        self.after_timer()

    def close(self) -> None:
        self._stop_training()
        self.log.close()

    def _take(self, partition: Partition, cursor: CommittedOffset | None) -> None:
        ingest = Ingest(self.settings.zone, self._feeds.get(partition.topic))
        task = recover(self.log, partition, cursor, ingest, self.mode.accept_loss)
        # Settings enter the log, so that a replay applies the ones that held at the time.
        if partition.topic == Topic.DIALOGUE_LOG:
            self._configure(partition, ConfigureJoiner(self.settings.joiner))
        owed = []
        if isinstance(task.processor, Controller):
            shipped = self._provider.parser().digest
            self._configure(partition, ConfigureController(self.settings.controller, shipped))
            owed = reconcile(self.log, task, task.processor)
        self._commit([task], owed)
        self.tasks[partition] = task
        is_serving = isinstance(task.processor, Controller) and not self.mode.until_idle
        if is_serving and self.controller and self._trainer().is_ready(task.offset):
            self._trainer().start(self.controller.training_data())

    def _process(self, records: Sequence[Record], strict: bool) -> None:
        touched: dict[Partition, PartitionTask] = {}
        outputs: list[Output] = []
        size = 0
        for record in records:
            task = self.tasks[record.partition]
            if strict and record.offset != task.offset:
                continue
            touched[record.partition] = task
            outputs += task.apply(record)
            self.records_read[record.partition.topic] += 1
            size += len(record.value)
            if size >= _MAX_BYTES_A_COMMIT:
                self._commit(list(touched.values()), outputs)
                touched, outputs, size = {}, [], 0
        if touched:
            self._commit(list(touched.values()), outputs)

    def _commit(self, tasks: Sequence[PartitionTask], outputs: Sequence[Output]) -> None:
        """The order that makes delivery safe. A crash after any step repeats work, and loses none.

        On the embedded log the three steps are one transaction, so nothing is repeated either.
        """
        with self.log.atomic():
            # 1. Outputs, each awaited.
            publish(self.log, outputs, self.settings.codec)
            # 2. Snapshots, which a recovery never looks behind.
            for task in tasks:
                if task.needs_snapshot(self._ageing_before()):
                    task.save(self.log)
            # 3. Cursors, which tell a replay what it need not send again.
            self.log.commit_offsets(
                {
                    task.partition: self._cursor(task)
                    for task in tasks
                    if task.offset >= task.delivered
                }
            )
        written = Counter(map(itemgetter(0), outputs))
        self.events_written.update(written)
        if Topic.SHIFTS in written:
            self._last_shift = time.monotonic()
        for _, _, event in outputs if Topic.POLICY_VERSIONS in written else ():
            if isinstance(event, PolicyVersion):
                _logger.info(
                    f"version {event.stage}",
                    version=event.version,
                    tasks=len(event.tasks),
                    reason=event.reason,
                )

    def _cursor(self, task: PartitionTask) -> CommittedOffset:
        return CommittedOffset(
            task.offset, len(self.log.partitions(task.partition.topic)), task.processor.counts()
        )

    def _dispatch(self) -> None:
        controller = self.controller
        if controller is None or not controller.has_job:
            self._job_due_since = None
            if self._training and CONTROLLER in self.tasks:
                self._training.is_ready(0)  # raises if the trainer could not deliver
            return
        moment = time.monotonic()
        self._job_due_since = self._job_due_since or moment
        if not self._trainer().is_ready(self.tasks[CONTROLLER].offset):
            return
        if self.mode.until_idle:
            # Nobody is waiting on a version, so one job may as well see all the input.
            is_time = is_drained(read_progress(self.log))
        else:
            is_quiet = moment - self._last_shift >= _QUIET_SECONDS
            is_time = is_quiet or moment - self._job_due_since >= _MAX_JOB_DELAY_SECONDS
        if is_time:
            self._job_due_since = None
            self._trainer().start(controller.job())

    def _trainer(self) -> TrainingRunner:
        if self._training is None:
            log = self._open_log()
            self._training = TrainingRunner(
                log, self._provider, self.settings, self._trusted, self.on_job
            )
        return self._training

    def _stop_training(self) -> None:
        if self._training:
            self._training.close()
        self._training = None

    def _append(self, partition: Partition, entry: Entry) -> int:
        return self.log.append(list(pack(partition, [entry])))[0]

    def _configure(self, partition: Partition, settings: Entry) -> None:
        self.log.append([pack_worker_settings(partition, settings)])

    def _ageing_before(self) -> Instant:
        return now() - int(self.settings.retention_days * DAY / 10)
