"""The topics, grouped by how they are used, and the mapping of keys to partitions."""

import zlib
from enum import StrEnum
from functools import cache
from typing import NamedTuple


class Topic(StrEnum):
    GRAPH_DELTAS = "graph-deltas"
    DIALOGUE_TURNS = "dialogue-turns"
    FEEDBACK = "feedback"

    GRAPH_LOG = "graph-log"
    DIALOGUE_LOG = "dialogue-log"
    CONVERSATION_LOG = "conversation-log"
    LEARNING_LOG = "learning-log"
    GRAPH_VERSIONS = "graph-versions"
    GRAPH_SNAPSHOTS = "graph-snapshots"
    POLICY_ARTIFACTS = "policy-artifacts"
    SNAPSHOTS = "snapshots"
    CURSORS = "cursors"  # Pliant's own committed offsets
    HEARTBEATS = "heartbeats"

    REWARDS = "rewards"
    RETRIEVAL_LIMITS = "retrieval-limits"
    SHIFTS = "shifts"
    POLICY_VERSIONS = "policy-versions"
    CONTROLS = "controls"
    FACT_PROPOSALS = "fact-proposals"
    DEAD_LETTERS = "dead-letters"


INPUTS = (Topic.GRAPH_DELTAS, Topic.DIALOGUE_TURNS, Topic.FEEDBACK)
LOGS = (Topic.GRAPH_LOG, Topic.DIALOGUE_LOG, Topic.CONVERSATION_LOG, Topic.LEARNING_LOG)
"""Each partition of these topics is consumed by one stateful processor."""
CONSUMED = (*INPUTS, *LOGS)
PACKED = (*LOGS, Topic.GRAPH_VERSIONS, Topic.POLICY_ARTIFACTS)
"""Internal topics, with many events in a record."""
OUTPUTS = (
    Topic.REWARDS,
    Topic.RETRIEVAL_LIMITS,
    Topic.SHIFTS,
    Topic.POLICY_VERSIONS,
    Topic.CONTROLS,
    Topic.FACT_PROPOSALS,
    Topic.DEAD_LETTERS,
)
PARTITIONED = (*INPUTS, Topic.GRAPH_LOG, Topic.DIALOGUE_LOG, Topic.REWARDS, Topic.RETRIEVAL_LIMITS)
"""The topics that may have more than one partition."""
EXPIRING = (
    Topic.DIALOGUE_TURNS,
    Topic.FEEDBACK,
    Topic.DIALOGUE_LOG,
    Topic.CONVERSATION_LOG,
    Topic.LEARNING_LOG,
    Topic.REWARDS,
    Topic.RETRIEVAL_LIMITS,
    Topic.DEAD_LETTERS,
)
"""The topics that hold users' words or grow with traffic. The graph and the models never expire."""

OPTIONAL = (Topic.GRAPH_SNAPSHOTS, Topic.HEARTBEATS)
"""The first release had no such topics, and a cluster that lacks them still works."""

FEED_PREFIX = "feed:"


def feed_topic(name: str) -> str:
    """Return the log's name for another system's topic. No real Kafka topic has a colon."""
    return FEED_PREFIX + name


class Partition(NamedTuple):
    topic: str
    """A `Topic`, or a `feed_topic`."""
    number: int = 0

    def __str__(self) -> str:
        return f"{self.topic}/{self.number}"


LEARNING = Partition(Topic.LEARNING_LOG)
"""The only partition of `learning-log`, which the controller consumes."""


key_hash = zlib.crc32


def partition_for(topic: str, key: str, count: int) -> Partition:
    return partitions_of(topic, count)[key_hash(key.encode()) % count]


@cache
def partitions_of(topic: str, count: int) -> list[Partition]:
    return [Partition(topic, number) for number in range(count)]


_FIRST_SNAPSHOT_PARTITION: dict[str, int] = {
    Topic.LEARNING_LOG: 0,
    Topic.CONVERSATION_LOG: 1,
    Topic.GRAPH_LOG: 2,
    Topic.DIALOGUE_LOG: 3,
}


def snapshots_of(partition: Partition) -> Partition:
    """Return the partition for a partition's snapshots. It is not shared, so it can be truncated.

    The snapshots of `graph-log` and `dialogue-log` take the even and odd numbers from 2 on.
    """
    return Partition(
        Topic.SNAPSHOTS, _FIRST_SNAPSHOT_PARTITION[partition.topic] + 2 * partition.number
    )


def snapshot_partitions(log_partitions: int) -> int:
    """Return how many partitions `snapshots` needs, given the count of the partitioned logs."""
    return 2 + 2 * log_partitions
