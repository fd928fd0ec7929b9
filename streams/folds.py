"""One agent at work on one partition, and how it is brought back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import structlog

from pliant.models.instants import SECOND, Instant
from pliant.streams import snapshots
from pliant.streams.agents.agent import Agent, StatefulAgent
from pliant.streams.agents.intake import Intake
from pliant.streams.agents.scorer import Scorer
from pliant.streams.agents.steward import Steward
from pliant.streams.agents.transcriber import Transcriber
from pliant.streams.agents.versioner import Versioner
from pliant.streams.log import Log, LogError, OffsetGoneError
from pliant.streams.records import Cursor, Output, Record
from pliant.streams.snapshots import Snapshot
from pliant.streams.topics import EXPIRING, Partition, Topic

MIN_BYTES_BETWEEN_SNAPSHOTS = 1_000_000

STATEFUL: dict[str, Callable[[], StatefulAgent]] = {
    Topic.GRAPH_LOG: Versioner,
    Topic.DIALOGUE_LOG: Scorer,
    Topic.CONVERSATION_LOG: Transcriber,
    Topic.LEARNING_LOG: Steward,
}
_logger = structlog.get_logger()


@dataclass
class Fold:
    partition: Partition
    agent: Agent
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
        outputs = self.agent.apply(record)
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
        if not isinstance(self.agent, StatefulAgent) or self._unsaved_since is None:
            return False
        is_ageing = self.partition.topic in EXPIRING and self._unsaved_since < expiring_before
        has_grown = self._unsaved_bytes >= max(self.snapshot.size, MIN_BYTES_BETWEEN_SNAPSHOTS)
        return is_ageing or has_grown or self.agent.forgotten > self.forgotten

    def save(self, log: Log) -> None:
        if isinstance(self.agent, StatefulAgent):
            spare = None if self.agent.forgotten > self.forgotten else self.snapshot
            state, self.forgotten = self.agent.dump(), self.agent.forgotten
            self.snapshot = snapshots.save(log, self.partition, self.offset, state, spare)
            self._unsaved_bytes, self._unsaved_since = 0, None


def recover(
    log: Log, partition: Partition, cursor: Cursor | None, intake: Intake, accept_loss: bool
) -> Fold:
    """The fold as of its best snapshot. Feeding it from its offset replays the rest."""
    start, end = log.starts([partition])[partition], log.ends([partition])[partition]
    if partition.topic not in STATEFUL:
        fold = Fold(partition, intake, cursor.offset if cursor else start)
    else:
        count = len(log.partitions(partition.topic))
        if cursor and cursor.partitions != count:
            raise LogError(
                f"{partition.topic} had {cursor.partitions} partitions and now has {count}, which "
                "would split the history of its keys. Restore the topic, or start a new prefix"
            )
        agent = STATEFUL[partition.topic]()
        fold = Fold(partition, agent, 0, delivered=cursor.offset if cursor else 0)
        if saved := snapshots.load(log, partition):
            fold.snapshot, state = saved
            fold.offset = fold.snapshot.offset
            agent.restore(state)
            fold.forgotten = agent.forgotten
    if max(fold.offset, fold.delivered) > end:
        raise LogError(f"{partition} ends before what was already read of it: was it recreated?")
    if fold.offset < start:
        if not accept_loss:
            raise OffsetGoneError(partition, fold.offset)
        _logger.warning("records are lost", partition=str(partition), count=start - fold.offset)
        fold.offset = start
        fold.save(log)
    return fold
