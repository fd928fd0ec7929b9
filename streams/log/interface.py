"""The log that both runtimes provide, and ways to read it."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from pliant.models.errors import PliantError
from pliant.streams.log.records import CommittedOffset, Message, Record
from pliant.streams.log.topics import CONSUMED, Partition

Positions = dict[Partition, int]

_STALL_SECONDS = 60.0


class LogError(PliantError):
    """The log refused something, or is not as it must be."""


class LogUnreachableError(LogError):
    """A read failed, and may work later."""


class OffsetGoneError(LogError):
    def __init__(self, partition: Partition, offset: int) -> None:
        super().__init__(
            f"{partition} no longer has offset {offset}, which is still needed. Restore it from a "
            "backup, or go on without the lost records by `pliant run --accept-loss`"
        )


class Log(Protocol):
    """Append-only partitions. Any method may be called from any thread."""

    feeds: tuple[str, ...]
    """The topics of other systems that intake reads as well."""

    def partitions(self, *topics: str) -> list[Partition]: ...

    def starts(self, partitions: Collection[Partition]) -> Positions: ...

    def ends(self, partitions: Collection[Partition]) -> Positions: ...

    def read(self, positions: Positions, wait: float) -> list[Record]:
        """A few megabytes at most, waiting up to `wait` seconds for any. Advances `positions`."""

    def append(self, messages: Sequence[Message]) -> list[int]:
        """Return the offsets once every message is durable, or raise."""

    def truncate(self, partition: Partition, before: int) -> None: ...

    def committed_offsets(self) -> dict[Partition, CommittedOffset]: ...

    def commit_offsets(self, committed_offsets: Mapping[Partition, CommittedOffset]) -> None: ...

    def atomic(self) -> AbstractContextManager[object]:
        """Make the writes inside one transaction, if this log has transactions."""

    def close(self) -> None: ...


def consumed_partitions(log: Log) -> list[Partition]:
    return log.partitions(*CONSUMED, *log.feeds)


def read_until(log: Log, positions: Positions, ends: Positions) -> Iterator[Record]:
    """The records up to `ends`, and maybe some beyond. Advances `positions`."""
    progressed = time.monotonic()
    while behind := {each: positions[each] for each in ends if positions[each] < ends[each]}:
        yield from log.read(behind, wait=0.5)
        if any(positions[each] != offset for each, offset in behind.items()):
            positions.update(behind)
            progressed = time.monotonic()
        elif time.monotonic() - progressed > _STALL_SECONDS:
            raise LogUnreachableError(f"{min(behind)} sent nothing for {_STALL_SECONDS:.0f} s")


def read_all(log: Log, partitions: Collection[Partition]) -> Iterator[Record]:
    return read_until(log, log.starts(partitions), log.ends(partitions))


def read_backwards(log: Log, partition: Partition) -> Iterator[Record]:
    """Newest first. What is wanted is usually near the end."""
    first, end = log.starts([partition])[partition], log.ends([partition])[partition]
    span = 4
    while end > first:
        start = max(first, end - span)
        records = read_until(log, {partition: start}, {partition: end})
        yield from reversed([record for record in records if record.offset < end])
        end, span = start, min(2 * span, 128)
