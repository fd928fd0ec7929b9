"""What the server and a remote bot exchange, in msgpack."""

from msgspec import Struct

from pliant.models.time import Instant
from pliant.streams.log.topics import Topic

FOLLOWED = (
    Topic.GRAPH_VERSIONS,
    Topic.POLICY_VERSIONS,
    Topic.POLICY_ARTIFACTS,
    Topic.GRAPH_SNAPSHOTS,
)
"""The only topics that a remote bot can read. Each has one partition."""
TOKEN_VARIABLE = "PLIANT_TOKEN"
MEDIA_TYPE = "application/vnd.msgpack"


class Offsets(Struct):
    starts: dict[str, int]
    ends: dict[str, int]
    is_operator: bool
    """Whether the request's token may send staff's feedback."""


class Fetched(Struct):
    records: list[tuple[str, int, Instant, bytes]]
    """The topic, offset, time and value of each."""
    positions: dict[str, int]
    """Each topic's offset to read next."""
