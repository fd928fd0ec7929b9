"""Drives a worker from Faust: the consumer group shares out the partitions and delivers records.

Faust may skip records or commit past them during a rebalance. So each fold goes by its own offset,
and whatever Faust does not deliver is fetched directly.
"""

import asyncio
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, cast

import structlog

from pliant.streams.client.lag import is_idle
from pliant.streams.kafka.batch_producer import BatchProducer
from pliant.streams.kafka.faust_app import Fetch, commit, make_app
from pliant.streams.kafka.log import KafkaLog, record_of
from pliant.streams.log.interface import LogError, LogUnreachableError, Positions
from pliant.streams.log.records import Record
from pliant.streams.log.topics import CONSUMED, Partition
from pliant.streams.runtime.worker import Worker

_FETCHES_A_BATCH = 4
_BATCH_SECONDS = 0.02
_ON_TIMER_SECONDS = 0.05
_LOOK_SECONDS = 0.5
_BUSY_SECONDS = 10.0
_COMMIT_SECONDS = 1.0
_STOP_SECONDS = 10.0

_logger = structlog.get_logger()


def run(worker: Worker, log: KafkaLog, stop: threading.Event) -> None:
    log.admin.require_sound_topics()
    with (
        tempfile.TemporaryDirectory(prefix="pliant-faust-") as scratch,
        closing(BatchProducer(log.connection)) as writer,
    ):
        log.write = writer.write
        asyncio.run(_serve(_Share(worker, stop), log, Path(scratch)))


class _Share:
    """This worker's share of the partitions. Its methods run on one thread, off the event loop."""

    def __init__(self, worker: Worker, stop: threading.Event) -> None:
        self.worker = worker
        self.stop = stop
        self.assigned: frozenset[Partition] | None = None
        """None during a rebalance."""
        self._owned: frozenset[Partition] | None = None
        self._targets: Positions = {}  # to be reached by direct reads
        self._stood_at: Positions = {}
        self._waiting_since: dict[Partition, float] = {}
        self._next_look = self._taken_at = 0.0

    def take(self, records: list[Record]) -> None:
        if self._follow_assignment():
            self.worker.feed(records)
        self._taken_at = time.monotonic()
        for partition, last in {each.partition: each.offset for each in records}.items():
            self._targets[partition] = max(last + 1, self._targets.get(partition, 0))

    def offsets(self) -> Positions:
        return {partition: task.offset for partition, task in self.worker.tasks.items()}

    def behind(self) -> list[Partition]:
        tasks = self.worker.tasks
        return [each for each in tasks if tasks[each].offset < self._targets.get(each, 0)]

    def on_timer(self) -> bool:
        """Return whether there is more to do at once."""
        if not self._follow_assignment():
            return False
        if behind := self.behind():
            self.worker.catch_up(behind, wait=0.2)
        self.worker.on_timer()
        if time.monotonic() >= self._next_look:
            self._look()
        return bool(self.behind())

    def _follow_assignment(self) -> bool:
        assigned = self.assigned
        if assigned is not None and assigned is not self._owned:
            self.worker.own(assigned)
            self._owned, self._targets = assigned, self.worker.log.ends(assigned)
            _logger.info("partitions assigned", partitions=sorted(map(str, assigned)))
        return assigned is not None

    def _look(self) -> None:
        """Fetch what Faust seems to have skipped. If it is only busy, that would read all twice."""
        moment, offsets = time.monotonic(), self.offsets()
        still = [each for each in offsets if offsets[each] == self._stood_at.get(each)]
        ends = self.worker.log.ends(still)
        waiting = [each for each in still if ends[each] > offsets[each]]
        self._waiting_since = {each: self._waiting_since.get(each, moment) for each in waiting}
        for partition, since in self._waiting_since.items():
            if moment - since >= (_BUSY_SECONDS if self._taken_at > since else _LOOK_SECONDS):
                self._targets[partition] = ends[partition]
        self._stood_at, self._next_look = offsets, moment + _LOOK_SECONDS
        if self.worker.mode.until_idle and is_idle(self.worker.log):
            self.stop.set()


async def _serve(share: _Share, log: KafkaLog, scratch: Path) -> None:
    loop = asyncio.get_running_loop()
    executor = ThreadPoolExecutor(1, thread_name_prefix="pliant-folds")
    topics = {log.connection.settings.name_of(topic): topic for topic in (*CONSUMED, *log.feeds)}
    failures: list[BaseException] = []

    def guarded(step: Callable[..., Any], *arguments: object) -> Any:
        """After an error a fold may be ahead of its outputs, so no other step may run."""
        try:
            return None if share.stop.is_set() else step(*arguments)
        except LogUnreachableError as error:
            _logger.warning("waiting for the broker", reason=str(error))
        except Exception as error:
            failures.append(error)
            share.stop.set()
        return None

    async def call(step: Callable[..., Any], *arguments: object) -> Any:
        return await loop.run_in_executor(executor, guarded, step, *arguments)

    app = make_app(log.connection, scratch)

    @app.agent(app.topic(*topics, allow_empty=True), name="pliant")
    async def deliver(stream: Any) -> None:
        async for events in stream.noack_take(_FETCHES_A_BATCH, within=_BATCH_SECONDS):
            records = []
            for message in (event.message for event in events):
                at = Partition(topics[message.topic], message.partition)
                fetched = cast(Fetch, message.value).records
                records += [
                    record_of(at, each.offset, each.timestamp, each.value) for each in fetched
                ]
                fetched.clear()  # Faust keeps a message for as long as it likes
            await call(share.take, records)
            while await call(share.behind):
                await asyncio.sleep(_ON_TIMER_SECONDS)

    async def report_offsets() -> None:
        reported: Positions = {}
        while True:
            await asyncio.sleep(_COMMIT_SECONDS)
            if (offsets := await call(share.offsets)) and offsets != reported:
                name_of, reported = log.connection.settings.name_of, offsets
                await commit(app, {(name_of(at.topic), at.number): n for at, n in offsets.items()})

    async def on_revoked(*_: Any, **__: Any) -> None:
        share.assigned = None

    async def on_assigned(*signalled: Any, **_: Any) -> None:
        _app, assigned = signalled
        share.assigned = frozenset(Partition(topics[name], number) for name, number in assigned)

    app.on_partitions_revoked.connect(on_revoked)
    app.on_partitions_assigned.connect(on_assigned)

    async def on_timer() -> None:
        while not share.stop.is_set():
            if not await call(share.on_timer):
                await asyncio.sleep(_ON_TIMER_SECONDS)

    async def consume() -> None:
        await app.start()
        await app.wait_until_stopped()

    challenger_job, consuming = asyncio.create_task(on_timer()), asyncio.create_task(consume())
    reporting = asyncio.create_task(report_offsets())
    while not (share.stop.is_set() or consuming.done() or app.crashed):
        await asyncio.sleep(_ON_TIMER_SECONDS)
    crash = app.crash_reason or (consuming.exception() if consuming.done() else None)
    share.stop.set()
    reporting.cancel()
    # The batch in hand is committed first, and then the group is left at once.
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(challenger_job, call(share.behind)), _STOP_SECONDS)
    with suppress(TimeoutError):
        await asyncio.wait_for(app.stop(), _STOP_SECONDS)
    executor.shutdown(wait=False)
    if failures:
        raise failures[0]
    if crash:
        raise LogError(f"the consumer on {log.connection} stopped: {crash!r:.300}")
