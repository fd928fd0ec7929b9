"""What goes into a log, and what comes out."""

from typing import NamedTuple

from msgspec import Struct

from pliant.models.errors import require_format
from pliant.models.time import Instant
from pliant.streams.log.topics import Partition, Topic

MAX_RECORD_BYTES = 1_000_000
COMMITTED_OFFSET_FORMAT = 1


class Output(NamedTuple):
    """An event that an agent wants published. Events with one key stay in order."""

    topic: Topic
    key: str
    event: Struct


class Message(NamedTuple):
    partition: Partition
    value: bytes
    key: bytes | None = None


class Record(NamedTuple):
    partition: Partition
    offset: int
    time: Instant
    """When it entered the log."""
    value: bytes


class CommittedOffset(Struct, frozen=True):
    """All outputs of the records before `offset` were delivered."""

    offset: int
    partitions: int
    """How many the topic had. Keys would move if that changed."""
    counts: dict[str, int] = {}
    """The agent's own account of its state."""
    format: int = COMMITTED_OFFSET_FORMAT

    def __post_init__(self) -> None:
        require_format("a cursor", self.format, COMMITTED_OFFSET_FORMAT)
