"""The interface of the embedded log and the Kafka log, and helpers to read either."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from pliant.models.errors import PliantError
from pliant.models.time import Instant
from pliant.streams.log.heartbeats import Heartbeat
from pliant.streams.log.records import CommittedOffset, Message, Record
from pliant.streams.log.topics import CONSUMED, Partition

Positions = dict[Partition, int]
"""For each partition, the offset of the next record to read."""

_STALL_SECONDS = 60.0


class LogError(PliantError):
    """The log refused a request, or is in a state that Pliant cannot use."""


class LogUnreachableError(LogError):
    """A read failed, and may succeed if it is retried."""


class OffsetGoneError(LogError):
    def __init__(self, partition: Partition, offset: int) -> None:
        super().__init__(
            f"{partition} no longer has offset {offset}, which is still needed. Restore it from a "
            "backup, or go on without the lost records by `pliant run --accept-loss`"
        )


class Audit(NamedTuple):
    latest: Instant
    """The latest time that any record has. One in the future was written by a wrong clock."""
    damaged: list[str]
    """The places of the records whose bytes have changed since they were written."""


class Log(Protocol):
    """Append-only partitions. Any method may be called from any thread."""

    @property
    def location(self) -> str:
        """Tells this log from others that a machine may read."""

    @property
    def feeds(self) -> tuple[str, ...]:
        """The topics of other systems that ingest reads as well, if they exist yet."""

    def partitions(self, *topics: str) -> list[Partition]: ...

    def starts(self, partitions: Collection[Partition]) -> Positions: ...

    def ends(self, partitions: Collection[Partition]) -> Positions: ...

    def read(self, positions: Positions, wait: float) -> list[Record]:
        """Return the next few megabytes at most, and advance `positions`. `wait` is in seconds."""

    def append(self, messages: Sequence[Message]) -> list[int]:
        """Return the messages' offsets once all of them are durable, or raise."""

    def truncate(self, partition: Partition, before: int) -> None: ...

    def audit(self) -> Audit: ...

    def committed_offsets(self) -> dict[Partition, CommittedOffset]: ...

    def commit_offsets(self, committed_offsets: Mapping[Partition, CommittedOffset]) -> None: ...

    def send_heartbeat(self, heartbeat: Heartbeat) -> None: ...

    def heartbeats(self) -> list[Heartbeat]:
        """Return the latest heartbeat for each `Heartbeat.key`."""

    def atomic(self) -> AbstractContextManager[object]:
        """Make the writes in this context one transaction, if this log has transactions."""

    def close(self) -> None: ...


def consumed_partitions(log: Log) -> list[Partition]:
    return log.partitions(*CONSUMED, *log.feeds)


def read_until(log: Log, positions: Positions, ends: Positions) -> Iterator[Record]:
    """Yield the records up to `ends`, and maybe some beyond. Advances `positions`."""
    progressed_at = time.monotonic()
    while behind := {at: positions[at] for at in ends if positions[at] < ends[at]}:
        yield from log.read(behind, wait=0.5)
        if any(positions[at] != offset for at, offset in behind.items()):
            positions.update(behind)
            progressed_at = time.monotonic()
        elif time.monotonic() - progressed_at > _STALL_SECONDS:
            raise LogUnreachableError(f"{min(behind)} sent nothing for {_STALL_SECONDS:.0f} s")


def read_all(log: Log, partitions: Collection[Partition]) -> Iterator[Record]:
    return read_until(log, log.starts(partitions), log.ends(partitions))


def read_backwards(log: Log, partition: Partition) -> Iterator[Record]:
    """Yield a partition's records, newest first, reading ever larger spans."""
    first, end = log.starts([partition])[partition], log.ends([partition])[partition]
    span = 4
    while end > first:
        start = max(first, end - span)
        records = read_until(log, {partition: start}, {partition: end})
        yield from reversed([record for record in records if record.offset < end])
        end, span = start, min(2 * span, 128)
