"""The work that both runtimes share: folding partitions, committing, ticks and jobs.

A runtime decides which partitions are this worker's, and calls it from one thread at a time.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import structlog

from pliant.models.instants import DAY, Instant
from pliant.models.learning.corpus import Labelled
from pliant.models.policy.policy import Catalogue
from pliant.streams.agents.intake import Intake, Translator
from pliant.streams.agents.steward import Steward
from pliant.streams.clock import now
from pliant.streams.entries import ConfigureScorer, ConfigureSteward, Entry, Tick
from pliant.streams.finality import reconcile
from pliant.streams.folds import Fold, recover
from pliant.streams.log import Log
from pliant.streams.outgoing import PolicyVersion
from pliant.streams.packing import pack, pack_worker_settings
from pliant.streams.progress import is_drained, read_progress
from pliant.streams.publishing import publish
from pliant.streams.records import Cursor, Output, Record
from pliant.streams.settings import WorkerSettings
from pliant.streams.topics import Partition, Topic
from pliant.streams.training import Training

STEWARD = Partition(Topic.LEARNING_LOG)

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
        catalogue: Catalogue,
        feeds: Mapping[str, Translator],
        mode: Mode,
        trusted: Sequence[Labelled] = (),
    ) -> None:
        self.log = open_log()
        self.settings = settings
        self.mode = mode
        self.folds: dict[Partition, Fold] = {}
        self.records_read: Counter[str] = Counter()
        self.events_written: Counter[str] = Counter()
        self.on_job: Callable[[str, float], None] = lambda kind, seconds: None
        self.on_tend: Callable[[], None] = lambda: None
        self._feeds = feeds
        self._trusted = trusted
        self._open_log = open_log
        self._catalogue = catalogue
        self._training: Training | None = None
        self._last_shift = 0.0
        self._job_due_since: float | None = None

    @property
    def steward(self) -> Steward | None:
        agent = fold.agent if (fold := self.folds.get(STEWARD)) else None
        return agent if isinstance(agent, Steward) else None

    def own(self, partitions: Collection[Partition]) -> None:
        """Make these this worker's partitions, recovering the ones that are new to it."""
        if STEWARD not in partitions:
            self._stop_training()
        cursors = self.log.cursors() if partitions else {}
        self.folds = {each: fold for each, fold in self.folds.items() if each in partitions}
        for partition in sorted(partitions):
            kept, cursor = self.folds.get(partition), cursors.get(partition)
            # If another worker has had it meanwhile, its progress is the one to go on from.
            if kept is None or (cursor and cursor.offset > max(kept.offset, kept.delivered)):
                self._take(partition, cursor)

    def feed(self, records: Sequence[Record]) -> None:
        """Fold the records that come next in their partitions. Any other is ignored."""
        self._fold([record for record in records if record.partition in self.folds], strict=True)

    def catch_up(self, partitions: Collection[Partition], wait: float) -> bool:
        """Read and fold one batch of these partitions. Return whether there was any."""
        before = {each: self.folds[each].offset for each in partitions if each in self.folds}
        positions = dict(before)
        self._fold(self.log.read(positions, wait), strict=False)
        # Transaction markers take up offsets without being records.
        if skipping := [
            self.folds[each] for each in before if self.folds[each].offset < positions[each]
        ]:
            for fold in skipping:
                fold.offset = positions[fold.partition]
            self._commit(skipping, [])
        return positions != before

    def tend(self) -> None:
        """Do what the passing of time calls for."""
        for fold in self.folds.values():
            deadline = fold.agent.deadline()
            if deadline is not None and deadline <= now() and fold.may_tick(now()):
                fold.last_tick = (self._append(fold.partition, Tick()), now())
            if fold.needs_snapshot(self._ageing_before()):
                self._commit([fold], [])
        self._dispatch()
        self.on_tend()

    def close(self) -> None:
        self._stop_training()
        self.log.close()

    def _take(self, partition: Partition, cursor: Cursor | None) -> None:
        intake = Intake(self.settings.zone, self._feeds.get(partition.topic))
        fold = recover(self.log, partition, cursor, intake, self.mode.accept_loss)
        # Settings enter the log, so that a replay applies the ones that held at the time.
        if partition.topic == Topic.DIALOGUE_LOG:
            self._configure(partition, ConfigureScorer(self.settings.scorer))
        owed = []
        if isinstance(fold.agent, Steward):
            shipped = self._catalogue.parser().digest
            self._configure(partition, ConfigureSteward(self.settings.steward, shipped))
            owed = reconcile(self.log, fold, fold.agent)
        self._commit([fold], owed)
        self.folds[partition] = fold
        is_serving = isinstance(fold.agent, Steward) and not self.mode.until_idle
        if is_serving and self.steward and self._trainer().is_ready(fold.offset):
            self._trainer().start(self.steward.material())

    def _fold(self, records: Sequence[Record], strict: bool) -> None:
        touched: dict[Partition, Fold] = {}
        outputs: list[Output] = []
        size = 0
        for record in records:
            fold = self.folds[record.partition]
            if strict and record.offset != fold.offset:
                continue
            touched[record.partition] = fold
            outputs += fold.apply(record)
            self.records_read[record.partition.topic] += 1
            size += len(record.value)
            if size >= _MAX_BYTES_A_COMMIT:
                self._commit(list(touched.values()), outputs)
                touched, outputs, size = {}, [], 0
        if touched:
            self._commit(list(touched.values()), outputs)

    def _commit(self, folds: Sequence[Fold], outputs: Sequence[Output]) -> None:
        """The order that makes delivery safe. A crash after any step repeats work, and loses none.

        On the embedded log the three steps are one transaction, so nothing is repeated either.
        """
        with self.log.atomic():
            # 1. Outputs, each awaited.
            publish(self.log, outputs, self.settings.codec)
            # 2. Snapshots, which a recovery never looks behind.
            for fold in folds:
                if fold.needs_snapshot(self._ageing_before()):
                    fold.save(self.log)
            # 3. Cursors, which tell a replay what it need not send again.
            self.log.move_cursors(
                {
                    fold.partition: self._cursor(fold)
                    for fold in folds
                    if fold.offset >= fold.delivered
                }
            )
        written = Counter(map(itemgetter(0), outputs))
        self.events_written.update(written)
        if Topic.SHIFTS in written:
            self._last_shift = time.monotonic()
        for _, _, event in outputs if Topic.POLICY_VERSIONS in written else ():
            if isinstance(event, PolicyVersion):
                tasks = len(event.tasks)
                _logger.info(
                    f"version {event.stage}",
                    version=event.version,
                    tasks=tasks,
                    reason=event.reason,
                )

    def _cursor(self, fold: Fold) -> Cursor:
        return Cursor(
            fold.offset, len(self.log.partitions(fold.partition.topic)), fold.agent.counts()
        )

    def _dispatch(self) -> None:
        steward = self.steward
        if steward is None or not steward.has_job:
            self._job_due_since = None
            if self._training and STEWARD in self.folds:
                self._training.is_ready(0)  # raises if the trainer could not deliver
            return
        moment = time.monotonic()
        self._job_due_since = self._job_due_since or moment
        if not self._trainer().is_ready(self.folds[STEWARD].offset):
            return
        if self.mode.until_idle:
            # Nobody is waiting on a version, so one job may as well see all the input.
            is_time = is_drained(read_progress(self.log))
        else:
            is_quiet = moment - self._last_shift >= _QUIET_SECONDS
            is_time = is_quiet or moment - self._job_due_since >= _MAX_JOB_DELAY_SECONDS
        if is_time:
            self._job_due_since = None
            self._trainer().start(steward.job())

    def _trainer(self) -> Training:
        if self._training is None:
            log = self._open_log()
            self._training = Training(
                log, self._catalogue, self.settings, self._trusted, self.on_job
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
