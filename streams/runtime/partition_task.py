"""Running one processor on one partition, and recovering it from a snapshot."""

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
    """A processor with its offset and snapshot, as in Kafka Streams. It is no learning task."""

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

    def apply(self, record: Record) -> list[Output]:
        outputs = self.processor.apply(record)
        self.offset = record.offset + 1
        self._unsaved_bytes += len(record.value)
        self._unsaved_since = self._unsaved_since or record.time
        return outputs if record.offset >= self.delivered else []

    def may_tick(self, now: Instant) -> bool:
        """Return whether a tick may be appended: after a replay, and one at a time.

        The limit of one a second prevents a burst when the log's clock is behind the worker's.
        """
        offset, time = self.last_tick
        return self.offset >= self.delivered and self.offset > offset and now - time >= SECOND

    def needs_snapshot(self, expiring_before: Instant) -> bool:
        """Return whether the log has grown by the state's size, which keeps the total cost linear.

        A snapshot is due sooner if a user was forgotten, or if records to replay may soon expire.
        """
        if not isinstance(self.processor, StatefulProcessor) or self._unsaved_since is None:
            return False
        is_ageing = self.partition.topic in EXPIRING and self._unsaved_since < expiring_before
        has_grown = self._unsaved_bytes >= max(self.snapshot.size, MIN_BYTES_BETWEEN_SNAPSHOTS)
        return is_ageing or has_grown or self.processor.forgotten > self.forgotten_in_snapshot

    def save(self, log: Log) -> None:
        """Store a snapshot. The previous one stays as a spare, unless it has a forgotten user."""
        if isinstance(self.processor, StatefulProcessor):
            spare = None if self.processor.forgotten > self.forgotten_in_snapshot else self.snapshot
            state, self.forgotten_in_snapshot = self.processor.dump(), self.processor.forgotten
            self.snapshot = snapshots.save(log, self.partition, self.offset, state, spare)
            self._unsaved_bytes, self._unsaved_since = 0, None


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
        task = PartitionTask(partition, ingest, committed.offset if committed else start)
    else:
        count = len(log.partitions(partition.topic))
        if committed and committed.partitions != count:
            raise LogError(
                f"{partition.topic} had {committed.partitions} partitions and now has {count}, "
                "which would split the history of its keys. Restore the topic, or start a new "
                "prefix"
            )
        processor = STATEFUL[partition.topic]()
        task = PartitionTask(partition, processor, 0, committed.offset if committed else 0)
        if saved := snapshots.load(log, partition):
            task.snapshot, state = saved
            task.offset = task.snapshot.offset
            processor.restore(state)
            task.forgotten_in_snapshot = processor.forgotten
    if max(task.offset, task.delivered) > end:
        raise LogError(f"{partition} ends before what was already read of it: was it recreated?")
    if task.offset < start:
        if not accept_loss:
            raise OffsetGoneError(partition, task.offset)
        _logger.warning("records are lost", partition=str(partition), count=start - task.offset)
        task.offset = start
        task.save(log)
    return task
