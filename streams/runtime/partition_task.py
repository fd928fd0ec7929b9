"""One agent at work on one partition, and how it is brought back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import structlog

from pliant.models.time import SECOND, Instant
from pliant.streams.controller.controller import Controller
from pliant.streams.log.interface import Log, LogError, OffsetGoneError
from pliant.streams.log.records import CommittedOffset, Output, Record
from pliant.streams.log.topics import EXPIRING, Partition, Topic
from pliant.streams.processors.base import Processor, StatefulProcessor
from pliant.streams.processors.dialogue_joiner import DialogueJoiner
from pliant.streams.processors.graph_versioner import GraphVersioner
from pliant.streams.processors.ingest import Ingest
from pliant.streams.processors.sessionizer import Sessionizer
from pliant.streams.runtime import snapshots
from pliant.streams.runtime.snapshots import Snapshot

MIN_BYTES_BETWEEN_SNAPSHOTS = 1_000_000

STATEFUL: dict[str, Callable[[], StatefulProcessor]] = {
    Topic.GRAPH_LOG: GraphVersioner,
    Topic.DIALOGUE_LOG: DialogueJoiner,
    Topic.CONVERSATION_LOG: Sessionizer,
    Topic.LEARNING_LOG: Controller,
}
_logger = structlog.get_logger()


@dataclass
class PartitionTask:
    partition: Partition
    processor: Processor
    offset: int
    """The next record to apply. This is the truth, whatever a consumer group has committed."""
    delivered: int = 0
    """Records before this are only replayed: their outputs are out already."""
    snapshot: Snapshot = field(default_factory=Snapshot)
    last_tick: tuple[int, Instant] = (-1, 0)
    """The offset and time of the last tick that this worker appended."""
    _unsaved_bytes: int = 0
    _unsaved_since: Instant | None = None
    forgotten: int = 0
    """How many users the snapshots are known to be rid of."""

    def apply(self, record: Record) -> list[Output]:
        outputs = self.processor.apply(record)
        self.offset = record.offset + 1
        self._unsaved_bytes += len(record.value)
        self._unsaved_since = self._unsaved_since or record.time
        return outputs if record.offset >= self.delivered else []

    def may_tick(self, now: Instant) -> bool:
        """Not during a replay, nor in a burst if the log's clock is behind this worker's."""
        offset, time = self.last_tick
        return self.offset >= self.delivered and self.offset > offset and now - time >= SECOND

    def needs_snapshot(self, expiring_before: Instant) -> bool:
        """Once the log has grown by the state's size, which keeps the total cost linear.

        And sooner if a user was forgotten, or records that a replay would need may soon expire.
        """
        if not isinstance(self.processor, StatefulProcessor) or self._unsaved_since is None:
            return False
        is_ageing = self.partition.topic in EXPIRING and self._unsaved_since < expiring_before
        has_grown = self._unsaved_bytes >= max(self.snapshot.size, MIN_BYTES_BETWEEN_SNAPSHOTS)
        return is_ageing or has_grown or self.processor.forgotten > self.forgotten

    def save(self, log: Log) -> None:
        if isinstance(self.processor, StatefulProcessor):
            spare = None if self.processor.forgotten > self.forgotten else self.snapshot
            state, self.forgotten = self.processor.dump(), self.processor.forgotten
            self.snapshot = snapshots.save(log, self.partition, self.offset, state, spare)
            self._unsaved_bytes, self._unsaved_since = 0, None


def recover(
    log: Log,
    partition: Partition,
    cursor: CommittedOffset | None,
    ingest: Ingest,
    accept_loss: bool,
) -> PartitionTask:
    """The fold as of its best snapshot. Feeding it from its offset replays the rest."""
    start, end = log.starts([partition])[partition], log.ends([partition])[partition]
    if partition.topic not in STATEFUL:
        task = PartitionTask(partition, ingest, cursor.offset if cursor else start)
    else:
        count = len(log.partitions(partition.topic))
        if cursor and cursor.partitions != count:
            raise LogError(
                f"{partition.topic} had {cursor.partitions} partitions and now has {count}, which "
                "would split the history of its keys. Restore the topic, or start a new prefix"
            )
        processor = STATEFUL[partition.topic]()
        task = PartitionTask(partition, processor, 0, delivered=cursor.offset if cursor else 0)
        if saved := snapshots.load(log, partition):
            task.snapshot, state = saved
            task.offset = task.snapshot.offset
            processor.restore(state)
            task.forgotten = processor.forgotten
    if max(task.offset, task.delivered) > end:
        raise LogError(f"{partition} ends before what was already read of it: was it recreated?")
    if task.offset < start:
        if not accept_loss:
            raise OffsetGoneError(partition, task.offset)
        _logger.warning("records are lost", partition=str(partition), count=start - task.offset)
        task.offset = start
        task.save(log)
    return task
