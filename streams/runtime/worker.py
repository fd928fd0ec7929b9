"""The worker: applies records to processors, commits, and starts ticks and training jobs.

The embedded or the Kafka runtime assigns its partitions, and calls it from one thread at a time.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

import structlog

from pliant.models.errors import PliantError
from pliant.models.registry.bundle import ModelProvider
from pliant.models.release.golden_set import LabelledQuestion
from pliant.models.time import DAY, Instant
from pliant.streams.client.graph_cache import GraphCache
from pliant.streams.client.graph_snapshots import MIN_ELEMENTS
from pliant.streams.client.lag import is_drained, is_idle, processor_name, read_progress
from pliant.streams.client.model_store import ARTIFACTS, GRAPH, entries_of
from pliant.streams.controller.controller import Controller
from pliant.streams.events.chunks import Chunk
from pliant.streams.events.codec import MAX_EVENTS
from pliant.streams.events.envelopes import pack, pack_worker_settings
from pliant.streams.events.internal import ConfigureController, ConfigureJoiner, Entry, Tick
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log, read_until
from pliant.streams.log.producer import publish
from pliant.streams.log.records import CommittedOffset, Output, Record
from pliant.streams.log.topics import LEARNING, Partition, Topic
from pliant.streams.processors.failures import FailureTally
from pliant.streams.processors.ingest import Ingest, Translator
from pliant.streams.runtime.clock import now
from pliant.streams.runtime.containment import log_set_aside
from pliant.streams.runtime.partition_task import FAILURE_WINDOW, PartitionTask, recover
from pliant.streams.runtime.reconciliation import reconcile
from pliant.streams.runtime.settings import WorkerSettings
from pliant.streams.runtime.training_runner import TrainingRunner
from pliant.streams.runtime.version_expiry import InUse

_MAX_COMMIT_BYTES = 1_000_000
_QUIET_SECONDS = 0.15  # a job waits for a lull in shifts, so that they share one version
_MAX_JOB_DELAY_SECONDS = 1.0
_UPKEEP_SECONDS = 2.0

_logger = structlog.get_logger()


class Mode(NamedTuple):
    until_idle: bool = False
    """Stop once all input is processed and no job is pending."""
    accept_loss: bool = False
    """Continue even if records that are needed have expired."""


class Worker:
    def __init__(
        self,
        open_log: Callable[[], Log],
        settings: WorkerSettings,
        provider: ModelProvider,
        feeds: Mapping[str, Translator],
        mode: Mode,
        golden_set: Sequence[LabelledQuestion] = (),
        cache_for: Callable[[Log], GraphCache] = lambda _: GraphCache(None),
    ) -> None:
        self.log = open_log()
        self.settings = settings
        self.mode = mode
        self.partition_tasks: dict[Partition, PartitionTask] = {}
        self.records_read: Counter[str] = Counter()
        self.events_written: Counter[str] = Counter()
        self.cpu_seconds: defaultdict[str, float] = defaultdict(float)
        """Spent in applying records and saving snapshots, by the name of the processor."""
        self.tally = FailureTally()
        self.on_job: Callable[[str, float], None] = lambda kind, seconds: None
        self.after_timer: Callable[[], None] = lambda: None
        self.active_at = now()
        """When the timer last ran."""
        self._cache = cache_for(self.log)
        self._expiry_checked_at = 0  # a version's number
        self._feeds = feeds
        self._golden_set = golden_set
        self._open_log = open_log
        self._provider = provider
        self._training: TrainingRunner | None = None
        self._last_shift_at = 0.0
        self._job_due_since: float | None = None

    @property
    def controller(self) -> Controller | None:
        processor = task.processor if (task := self.partition_tasks.get(LEARNING)) else None
        return processor if isinstance(processor, Controller) else None

    @property
    def is_warm(self) -> bool:
        """Whether a job would start at once. Only the controller's worker trains."""
        return self.controller is None or bool(self._training and self._training.is_warm)

    def own(self, partitions: Collection[Partition]) -> None:
        """Set this worker's partitions, and recover those that are new to it."""
        if LEARNING not in partitions:
            self._stop_training()
        committed_offsets = self.log.committed_offsets() if partitions else {}
        self.partition_tasks = {
            at: task for at, task in self.partition_tasks.items() if at in partitions
        }
        for partition in sorted(partitions):
            kept, committed = self.partition_tasks.get(partition), committed_offsets.get(partition)
            # If another worker has advanced the partition meanwhile, continue from its progress.
            if kept is None or (committed and committed.offset > max(kept.offset, kept.delivered)):
                self._recover(partition, committed)

    def feed(self, records: Sequence[Record]) -> None:
        """Apply the records that come next in this worker's partitions, and ignore all others."""
        self._process(records, only_next=True)

    def catch_up(self, partitions: Collection[Partition], wait: float) -> bool:
        """Read and apply one batch from these partitions. Return whether any offset advanced."""
        before = {
            at: self.partition_tasks[at].offset for at in partitions if at in self.partition_tasks
        }
        positions = dict(before)
        self._process(self.log.read(positions, wait), only_next=False)
        # Transaction markers take up offsets without being records.
        if skipping := [
            self.partition_tasks[at]
            for at in before
            if self.partition_tasks[at].offset < positions[at]
        ]:
            for task in skipping:
                task.offset = positions[task.partition]
            self._commit(skipping, [])
        return positions != before

    def on_timer(self) -> None:
        """Append the ticks, save the snapshots and start the job that are due."""
        self.active_at = now()
        for task in self.partition_tasks.values():
            deadline = task.processor.deadline()
            if deadline is not None and deadline <= now() and task.may_tick(now()):
                task.last_tick = (self._append(task.partition, Tick()), now())
            if task.needs_snapshot(self._ageing_before()):
                self._commit([task], [])
        self._start_upkeep_if_due()
        self._start_job_if_due()
        self.after_timer()

    def finish(self) -> None:
        """After `until_idle`, do the upkeep that a running worker does between jobs."""
        if self.controller is None or not is_idle(self.log):
            return
        has_large_graph = self.log.ends([GRAPH])[GRAPH] >= MIN_ELEMENTS // MAX_EVENTS
        if has_large_graph or self.settings.kept_versions:
            self._trainer().wait()
            self._trainer().start_upkeep(self._artifacts_in_use(), is_last=True)
            self._trainer().wait()

    def close(self) -> None:
        self._stop_training()
        self.log.close()

    def _recover(self, partition: Partition, committed: CommittedOffset | None) -> None:
        ingest = Ingest(self.settings.zone, self._feeds.get(partition.topic))
        task = recover(self.log, partition, committed, ingest, self.mode.accept_loss)
        # Settings are written to the log, so that a replay applies those that held at the time.
        if partition.topic == Topic.DIALOGUE_LOG:
            self._configure(partition, ConfigureJoiner(self.settings.joiner))
        unsent = []
        if isinstance(task.processor, Controller):
            shipped = self._provider.parser().digest
            self._configure(partition, ConfigureController(self.settings.controller, shipped, True))
            unsent = reconcile(self.log, task)
        self._commit([task], unsent)
        self.partition_tasks[partition] = task
        if not isinstance(task.processor, Controller) or self.mode.until_idle:
            return
        if self._trainer().is_ready(task.offset):
            self._trainer().start(task.processor.training_data())  # warms the trainer's caches

    def _process(self, records: Sequence[Record], only_next: bool) -> None:
        touched: dict[Partition, PartitionTask] = {}
        outputs: list[Output] = []
        room = _MAX_COMMIT_BYTES
        for partition, group in groupby(records, attrgetter("partition")):
            task, run = self.partition_tasks.get(partition), iter(list(group))
            while task:
                with self._timed(partition):
                    size = self._apply(task, run, only_next, room, outputs)
                if size is None:
                    break
                touched[partition], room = task, room - size
                if room <= 0 or task.fails_as_a_rule:
                    self._commit(list(touched.values()), outputs)
                    touched, outputs, room = {}, [], _MAX_COMMIT_BYTES
                if task.fails_as_a_rule:
                    raise PliantError(
                        f"over half of the last {FAILURE_WINDOW} records of {partition} hit a "
                        "bug, so the worker stops. `pliant dead-letters --failures` lists them"
                    )
        if touched:
            self._commit(list(touched.values()), outputs)

    def _apply(
        self,
        task: PartitionTask,
        records: Iterator[Record],
        only_next: bool,
        room: int,
        outputs: list[Output],
    ) -> int | None:
        """Apply records until `room` bytes are used or one hits a bug, and extend `outputs`.

        Return the bytes used, or None if no record was left.
        """
        count = size = 0
        for record in records:
            if only_next and record.offset != task.offset:
                continue
            outputs += (made := task.apply(record))
            count, size = count + 1, size + len(record.value)
            if record.offset in task.recent_failures:
                self.tally.set_aside[processor_name(task.partition)] += log_set_aside(made)
                break
            if size >= room:
                break
        self.records_read[task.partition.topic] += count
        return size if count else None

    @contextmanager
    def _timed(self, partition: Partition) -> Iterator[None]:
        started = time.thread_time()
        yield
        self.cpu_seconds[processor_name(partition)] += time.thread_time() - started

    def _commit(self, tasks: Sequence[PartitionTask], outputs: Sequence[Output]) -> None:
        """Write outputs, snapshots and offsets in order, so that a crash can only repeat work.

        On the embedded log the three steps are one transaction, so nothing is repeated either.
        """
        with self.log.atomic():
            # 1. Outputs. This returns only when all of them are durable.
            publish(self.log, outputs, self.settings.codec)
            # 2. Snapshots. Recovery replays no record from before a snapshot.
            for task in tasks:
                if task.needs_snapshot(self._ageing_before()):
                    with self._timed(task.partition):
                        task.save()
            # 3. Offsets, which tell a replay which outputs it need not send again.
            caught_up = [task for task in tasks if task.offset >= task.delivered]
            self.log.commit_offsets({task.partition: self._progress(task) for task in caught_up})
        written = Counter(map(itemgetter(0), outputs))
        self.events_written.update(written)
        if Topic.SHIFTS in written:
            self._last_shift_at = time.monotonic()
        if Topic.POLICY_VERSIONS not in written:
            return
        for _, _, event in outputs:
            if isinstance(event, PolicyVersion):
                _logger.info(
                    f"version {event.stage}",
                    version=event.version,
                    tasks=len(event.tasks),
                    reason=event.reason,
                )

    def _progress(self, task: PartitionTask) -> CommittedOffset:
        partition_count = len(self.log.partitions(task.partition.topic))
        return CommittedOffset(task.offset, partition_count, task.processor.counts())

    def _start_upkeep_if_due(self) -> None:
        if (task := self.partition_tasks.get(LEARNING)) is None or self.mode.until_idle:
            return
        trainer = self._trainer()
        is_due = time.monotonic() - trainer.upkeep_ended_at >= _UPKEEP_SECONDS
        if (
            is_due
            and trainer.is_ready(task.offset)
            and not trainer.fail_if_result_among(task.recent_failures)
        ):
            trainer.start_upkeep(self._artifacts_in_use())

    def _artifacts_in_use(self) -> InUse | None:
        """Return what the controller may yet publish, if it is time to let versions expire."""
        controller, kept = self.controller, self.settings.kept_versions
        if not (controller and kept):
            return None
        number = controller.state.versions.next_number
        if number - self._expiry_checked_at < kept // 2:
            return None
        # A result or a rollback that waits in the log may name any artifact.
        offset = self.partition_tasks[LEARNING].offset
        unread = read_until(self.log, {LEARNING: offset}, self.log.ends([LEARNING]))
        if any(isinstance(entry, Chunk) for record in unread for entry in entries_of(record)):
            return None
        self._expiry_checked_at = number
        return InUse(controller.state.artifacts(), self.log.ends([ARTIFACTS])[ARTIFACTS])

    def _start_job_if_due(self) -> None:
        controller = self.controller
        if controller is None or not controller.has_job:
            self._job_due_since = None
            if self._training and LEARNING in self.partition_tasks:
                self._training.is_ready(0)  # raises if the trainer could not deliver
            return
        moment = time.monotonic()
        self._job_due_since = self._job_due_since or moment
        if not self._trainer().is_ready(self.partition_tasks[LEARNING].offset):
            return
        if self._trainer().fail_if_result_among(self.partition_tasks[LEARNING].recent_failures):
            return
        if self.mode.until_idle:
            # No bot is waiting for a version, so wait until one job can see all the input.
            is_due = is_drained(read_progress(self.log))
        else:
            is_quiet = moment - self._last_shift_at >= _QUIET_SECONDS
            is_due = is_quiet or moment - self._job_due_since >= _MAX_JOB_DELAY_SECONDS
        if is_due:
            self._job_due_since = None
            self._trainer().start(controller.job())

    def _trainer(self) -> TrainingRunner:
        if self._training is None:
            log = self._open_log()
            self._training = TrainingRunner(
                log,
                self._provider,
                self.settings,
                self._golden_set,
                self.on_job,
                self.tally,
                self._cache,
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
        """Return the time before which records have used up a tenth of their retention."""
        return now() - int(self.settings.retention_days * DAY / 10)
