"""Running one processor on one partition, and recovering it from a snapshot."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import structlog

from pliant.models.time import SECOND, Instant
from pliant.streams.controller.controller import Controller
from pliant.streams.log.interface import (
    Log,
    LogError,
    LogUnreachableError,
    OffsetGoneError,
    read_until,
)
from pliant.streams.log.records import CommittedOffset, Output, Record
from pliant.streams.log.topics import EXPIRING, Partition, Topic
from pliant.streams.processors.base import Processor, StatefulProcessor
from pliant.streams.processors.dialogue_joiner import DialogueJoiner
from pliant.streams.processors.failures import FATAL, is_set_aside
from pliant.streams.processors.graph_versioner import GraphVersioner
from pliant.streams.processors.ingest import Ingest
from pliant.streams.processors.sessionizer import Sessionizer
from pliant.streams.runtime import snapshots
from pliant.streams.runtime.containment import apply_without_failures
from pliant.streams.runtime.snapshots import Snapshot

MIN_BYTES_BETWEEN_SNAPSHOTS = 1_000_000
FAILURE_WINDOW = 200

STATEFUL: dict[str, Callable[[], StatefulProcessor]] = {
    Topic.GRAPH_LOG: GraphVersioner,
    Topic.DIALOGUE_LOG: DialogueJoiner,
    Topic.CONVERSATION_LOG: Sessionizer,
    Topic.LEARNING_LOG: Controller,
}
_logger = structlog.get_logger()


@dataclass
class PartitionTask:
    """A processor with its offset and snapshot, as in Kafka Streams. It is no learning task."""

    log: Log
    partition: Partition
    processor: Processor
    offset: int
    """The next record to apply. It is authoritative, whatever a consumer group has committed."""
    delivered: int = 0
    """The committed offset at recovery. Earlier records are replayed, and their outputs dropped."""
    snapshot: Snapshot = field(default_factory=Snapshot)
    last_tick: tuple[int, Instant] = (-1, 0)
    """The offset and time of the last tick that this worker appended."""
    _unsaved_bytes: int = 0
    _unsaved_since: Instant | None = None
    forgotten_in_snapshot: int = 0
    """How many users the processor had forgotten when it was last saved or restored."""
    recent_failures: deque[int] = field(default_factory=deque)
    """The offsets of the records that hit a bug, among the last `FAILURE_WINDOW`."""
    _checkpoint: tuple[int, bytes] | None = None  # the offset and state after an unsaved failure

    def apply(self, record: Record) -> list[Output]:
        """Apply a record. Events that hit a bug become dead letters, and leave no other trace."""
        try:
            outputs = self.processor.apply(record)
        except FATAL:
            raise
        except Exception:
            try:
                before = self._state_before(record.offset)
            except LogUnreachableError as error:  # a retry would use the half-changed state
                raise LogError(f"cannot rebuild {self.partition} after a bug: {error}") from None
            restore = partial(self._restored, before)
            self.processor, outputs = apply_without_failures(restore, record)
        self.offset = record.offset + 1
        self._unsaved_bytes += len(record.value)
        self._unsaved_since = self._unsaved_since or record.time
        if letters := list(filter(is_set_aside, outputs)):
            self._note_failure(record)
        # A replay sends its letters too, as the code that first ran may not have had the bug.
        return outputs if record.offset >= self.delivered else letters

    @property
    def fails_as_a_rule(self) -> bool:
        return 2 * len(self.recent_failures) > FAILURE_WINDOW

    def may_tick(self, now: Instant) -> bool:
        """Return whether a tick may be appended: after a replay, and one at a time.

        The limit of one a second prevents a burst when the log's clock is behind the worker's.
        """
        offset, time = self.last_tick
        return self.offset >= self.delivered and self.offset > offset and abs(now - time) >= SECOND

    def needs_snapshot(self, expiring_before: Instant) -> bool:
        """Return whether the log has grown by the state's size, which keeps the total cost linear.

        A snapshot is due sooner if a user was forgotten, or if records to replay may soon expire.
        It is also due after a failure. Otherwise a replay under fixed code would apply an event
        that was set aside, drop its outputs, and later take the resent event for a duplicate.
        """
        if not isinstance(self.processor, StatefulProcessor) or self._unsaved_since is None:
            return False
        is_ageing = self.partition.topic in EXPIRING and self._unsaved_since < expiring_before
        has_grown = self._unsaved_bytes >= max(self.snapshot.size, MIN_BYTES_BETWEEN_SNAPSHOTS)
        has_forgotten = self.processor.forgotten > self.forgotten_in_snapshot
        return is_ageing or has_grown or has_forgotten or self._checkpoint is not None

    def save(self) -> None:
        """Store a snapshot. The previous one stays as a spare, unless it has a forgotten user."""
        if isinstance(self.processor, StatefulProcessor):
            spare = None if self.processor.forgotten > self.forgotten_in_snapshot else self.snapshot
            self.forgotten_in_snapshot = self.processor.forgotten
            self.snapshot = snapshots.store(
                self.log, self.partition, self.offset, self.processor, spare
            )
            self._unsaved_bytes, self._unsaved_since, self._checkpoint = 0, None, None

    def _note_failure(self, record: Record) -> None:
        self.recent_failures.append(record.offset)
        while self.recent_failures[0] <= record.offset - FAILURE_WINDOW:
            self.recent_failures.popleft()
        if isinstance(self.processor, StatefulProcessor):
            self._checkpoint = (self.offset, self.processor.dump())

    def _state_before(self, offset: int) -> bytes:
        """Rebuild the state from the last failure or snapshot, by replaying the log from there."""
        at = self.partition
        if self._checkpoint:
            start, processor = self._checkpoint[0], self._restored(self._checkpoint[1])
        else:
            processor = STATEFUL[at.topic]()
            start = (snapshots.restore(self.log, at, processor, up_to=offset) or Snapshot()).offset
        for record in read_until(self.log, {at: start}, {at: offset}):
            if record.offset < offset:
                processor.apply(record)
        return processor.dump()

    def _restored(self, state: bytes) -> StatefulProcessor:
        processor = STATEFUL[self.partition.topic]()
        processor.restore(state)
        return processor


def recover(
    log: Log,
    partition: Partition,
    committed: CommittedOffset | None,
    ingest: Ingest,
    accept_loss: bool,
) -> PartitionTask:
    """Restore a partition task from its latest snapshot. The caller replays from its offset on."""
    start, end = log.starts([partition])[partition], log.ends([partition])[partition]
    if partition.topic not in STATEFUL:
        task = PartitionTask(log, partition, ingest, committed.offset if committed else start)
    else:
        count = len(log.partitions(partition.topic))
        if committed and committed.partitions != count:
            raise LogError(
                f"{partition.topic} had {committed.partitions} partitions and now has {count}, "
                "which would split the history of its keys. Restore the topic, or start a new "
                "prefix"
            )
        processor = STATEFUL[partition.topic]()
        task = PartitionTask(log, partition, processor, 0, committed.offset if committed else 0)
        if snapshot := snapshots.restore(log, partition, processor):
            task.snapshot, task.offset = snapshot, snapshot.offset
            task.forgotten_in_snapshot = processor.forgotten
    if max(task.offset, task.delivered) > end:
        raise LogError(f"{partition} ends before what was already read of it: was it recreated?")
    if task.offset < start:
        if not accept_loss:
            raise OffsetGoneError(partition, task.offset)
        _logger.warning("records are lost", partition=str(partition), count=start - task.offset)
        task.offset = start
        task.save()
    return task
