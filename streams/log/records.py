"""A processor emits an `Output`, which is written as a `Message` and read as a `Record`."""

from typing import NamedTuple

from msgspec import Struct

from pliant.models.errors import require_format
from pliant.models.time import Instant
from pliant.streams.log.topics import Partition, Topic

MAX_RECORD_BYTES = 1_000_000
COMMITTED_OFFSET_FORMAT = 1


class Output(NamedTuple):
    """An event that a processor wants published. Events with the same key stay in order."""

    topic: Topic
    key: str
    event: Struct


class Message(NamedTuple):
    partition: Partition
    value: bytes
    key: bytes | None = None


class Record(Struct, frozen=True, gc=False):
    partition: Partition
    offset: int
    time: Instant
    """When the record entered the log."""
    value: bytes
    key: bytes | None = None
    """Kept only for a feed, where a tombstone's key says what was deleted."""


class CommittedOffset(Struct, frozen=True):
    """States that the outputs of all records before `offset` have been delivered."""

    offset: int
    partitions: int
    """The topic's number of partitions, which must not change, or keys would move."""
    counts: dict[str, int] = {}
    """The processor's `counts`, so that `pliant status` can show them without a worker."""
    format: int = COMMITTED_OFFSET_FORMAT

    def __post_init__(self) -> None:
        require_format("a committed offset", self.format, COMMITTED_OFFSET_FORMAT)
