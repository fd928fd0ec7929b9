"""Running a worker under Faust, whose consumer group assigns the partitions and delivers records.

Faust may skip records or commit past them during a rebalance. So each partition task keeps its own
offset, and the records that Faust does not deliver are read directly from the log.
"""

import asyncio
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import structlog

from pliant.streams.client.lag import is_idle
from pliant.streams.kafka.batch_producer import BatchProducer
from pliant.streams.kafka.faust_app import Fetch, commit, group_refusal, make_app
from pliant.streams.kafka.log import KafkaLog, records_of
from pliant.streams.log.interface import LogError, LogUnreachableError, Positions
from pliant.streams.log.records import Record
from pliant.streams.log.topics import CONSUMED, Partition
from pliant.streams.runtime.worker import Worker

_MAX_BATCH_FETCHES = 4
_BATCH_SECONDS = 0.02
_TIMER_SECONDS = 0.05
_STALL_CHECK_SECONDS = 0.5
_BUSY_SECONDS = 10.0
_COMMIT_SECONDS = 1.0
_STOP_SECONDS = 10.0
_FEED_CHECK_SECONDS = 2.0
_PLACE = attrgetter("partition", "offset")

_logger = structlog.get_logger()


def run(worker: Worker, log: KafkaLog, stop: threading.Event) -> None:
    log.admin.require_sound_topics()
    with (
        tempfile.TemporaryDirectory(prefix="pliant-faust-") as scratch,
        closing(BatchProducer(log.connection)) as writer,
    ):
        log.write = writer.write
        while not stop.is_set():  # Faust subscribes only once, so a new feed needs a new app
            asyncio.run(_serve(_Assignment(worker, stop), log, Path(scratch)))


class _Assignment:
    """Feeds the worker its assigned partitions. All methods run on one thread, off the loop."""

    def __init__(self, worker: Worker, stop: threading.Event) -> None:
        self.worker = worker
        self.stop = stop
        self.assigned: frozenset[Partition] | None = None
        """None during a rebalance."""
        self._owned: frozenset[Partition] | None = None
        self._targets: Positions = {}  # offsets to reach by reading the log directly
        self._checked_offsets: Positions = {}
        self._stalled_since: dict[Partition, float] = {}
        self._next_check = self._delivered_at = 0.0

    def on_records(self, records: list[Record]) -> None:
        if self._follow_assignment():
            self.worker.feed(records)
        self._delivered_at = time.monotonic()
        for partition, last in dict(map(_PLACE, records)).items():
            self._targets[partition] = max(last + 1, self._targets.get(partition, 0))

    def offsets(self) -> Positions:
        return {partition: task.offset for partition, task in self.worker.partition_tasks.items()}

    def behind(self) -> list[Partition]:
        tasks = self.worker.partition_tasks
        return [at for at in tasks if tasks[at].offset < self._targets.get(at, 0)]

    def on_timer(self) -> bool:
        """Read skipped records, and run the worker's timer. Return whether more are left."""
        if not self._follow_assignment():
            return False
        if behind := self.behind():
            self.worker.catch_up(behind, wait=0.2)
        self.worker.on_timer()
        if time.monotonic() >= self._next_check:
            self._check_for_stalls()
        return bool(self.behind())

    def _follow_assignment(self) -> bool:
        """Pass a new assignment to the worker. Return False during a rebalance."""
        assigned = self.assigned
        if assigned is not None and assigned is not self._owned:
            self.worker.own(assigned)
            self._owned, self._targets = assigned, self.worker.log.ends(assigned)
            _logger.info("partitions assigned", partitions=sorted(map(str, assigned)))
        return assigned is not None

    def _check_for_stalls(self) -> None:
        """Set a target for each partition that has unread records but does not advance.

        The wait is longer while Faust delivers others, or a backlog would be read twice.
        """
        moment, offsets = time.monotonic(), self.offsets()
        unmoved = [at for at in offsets if offsets[at] == self._checked_offsets.get(at)]
        ends = self.worker.log.ends(unmoved)
        stalled = [at for at in unmoved if ends[at] > offsets[at]]
        self._stalled_since = {at: self._stalled_since.get(at, moment) for at in stalled}
        for partition, since in self._stalled_since.items():
            timeout = _BUSY_SECONDS if self._delivered_at > since else _STALL_CHECK_SECONDS
            if moment - since >= timeout:
                self._targets[partition] = ends[partition]
        self._checked_offsets, self._next_check = offsets, moment + _STALL_CHECK_SECONDS
        if self.worker.mode.until_idle and is_idle(self.worker.log):
            self.stop.set()


async def _serve(assignment: _Assignment, log: KafkaLog, scratch: Path) -> None:
    loop = asyncio.get_running_loop()
    executor = ThreadPoolExecutor(1, thread_name_prefix="pliant-processors")
    topics = {log.connection.settings.name_of(topic): topic for topic in (*CONSUMED, *log.feeds)}
    failures: list[BaseException] = []
    is_ending = threading.Event()

    def guarded(step: Callable[..., Any], *arguments: object) -> Any:
        """Run a step. An error stops all later steps, as state may be ahead of its outputs."""
        try:
            return None if assignment.stop.is_set() or is_ending.is_set() else step(*arguments)
        except LogUnreachableError as error:
            _logger.warning("waiting for the broker", reason=str(error))
        except Exception as error:
            failures.append(error)
            assignment.stop.set()
        return None

    async def call(step: Callable[..., Any], *arguments: object) -> Any:
        return await loop.run_in_executor(executor, guarded, step, *arguments)

    app = make_app(log.connection, scratch)

    @app.agent(app.topic(*topics, allow_empty=True), name="pliant")
    async def deliver(stream: Any) -> None:
        async for events in stream.noack_take(_MAX_BATCH_FETCHES, within=_BATCH_SECONDS):
            records = []
            for message in (event.message for event in events):
                at = Partition(topics[message.topic], message.partition)
                fetched = cast(Fetch, message.value).records
                records += records_of(at, fetched)
                fetched.clear()  # frees the memory, since Faust may hold on to the message
            await call(assignment.on_records, records)
            while await call(assignment.behind):
                await asyncio.sleep(_TIMER_SECONDS)

    async def report_offsets() -> None:
        reported: Positions = {}
        while True:
            await asyncio.sleep(_COMMIT_SECONDS)
            if (offsets := await call(assignment.offsets)) and offsets != reported:
                name_of, reported = log.connection.settings.name_of, offsets
                await commit(app, {(name_of(at.topic), at.number): n for at, n in offsets.items()})

    async def on_revoked(*_: Any, **__: Any) -> None:
        assignment.assigned = None

    async def on_assigned(*signalled: Any, **_: Any) -> None:
        _app, assigned = signalled
        assignment.assigned = frozenset(
            Partition(topics[name], number) for name, number in assigned
        )

    app.on_partitions_revoked.connect(on_revoked)
    app.on_partitions_assigned.connect(on_assigned)

    async def on_timer() -> None:
        while not is_ending.is_set():
            if not await call(assignment.on_timer):
                await asyncio.sleep(_TIMER_SECONDS)

    async def wait_for_new_feed() -> None:
        while not await call(log.admin.has_new_feed):
            await asyncio.sleep(_FEED_CHECK_SECONDS)

    async def consume() -> None:
        await app.start()
        await app.wait_until_stopped()

    timer, consuming = asyncio.create_task(on_timer()), asyncio.create_task(consume())
    reporting = asyncio.create_task(report_offsets())
    new_feed = asyncio.create_task(wait_for_new_feed())
    while not (assignment.stop.is_set() or consuming.done() or app.crashed or new_feed.done()):
        if refusal := group_refusal(app, log.connection):
            failures.append(refusal)
            break
        await asyncio.sleep(_TIMER_SECONDS)
    crash = app.crash_reason or (consuming.exception() if consuming.done() else None)
    if not new_feed.done():
        assignment.stop.set()
    is_ending.set()
    reporting.cancel()
    new_feed.cancel()
    # Finish and commit the current batch, and then leave the group at once.
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(timer, call(assignment.behind)), _STOP_SECONDS)
    with suppress(TimeoutError):
        await asyncio.wait_for(app.stop(), _STOP_SECONDS)
    executor.shutdown(wait=not assignment.stop.is_set())
    if failures:
        raise failures[0]
    if crash:
        raise LogError(f"the consumer on {log.connection} stopped: {crash!r:.300}")
