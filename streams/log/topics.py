"""The topics, and what each needs from the log that holds it."""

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
    POLICY_ARTIFACTS = "policy-artifacts"
    SNAPSHOTS = "snapshots"
    CURSORS = "cursors"

    REWARDS = "rewards"
    RETRIEVAL_LIMITS = "retrieval-limits"
    SHIFTS = "shifts"
    POLICY_VERSIONS = "policy-versions"
    CONTROLS = "controls"
    FACT_PROPOSALS = "fact-proposals"
    DEAD_LETTERS = "dead-letters"


INPUTS = (Topic.GRAPH_DELTAS, Topic.DIALOGUE_TURNS, Topic.FEEDBACK)
LOGS = (Topic.GRAPH_LOG, Topic.DIALOGUE_LOG, Topic.CONVERSATION_LOG, Topic.LEARNING_LOG)
"""Each partition of these is folded by one stateful agent."""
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
SPREAD = (*INPUTS, Topic.GRAPH_LOG, Topic.DIALOGUE_LOG, Topic.REWARDS, Topic.RETRIEVAL_LIMITS)
"""These may have many partitions."""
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
"""These hold users' words or grow with their traffic. The graph and the policy never expire."""


FEED_MARK = "feed:"


def feed_topic(name: str) -> str:
    """How a log knows another system's topic. No Kafka topic has a colon in its name."""
    return FEED_MARK + name


class Partition(NamedTuple):
    topic: str
    """A `Topic`, or a `feed_topic`."""
    number: int = 0

    def __str__(self) -> str:
        return f"{self.topic}/{self.number}"


def partition_for(topic: str, key: str, count: int) -> Partition:
    return _partitions(topic, count)[zlib.crc32(key.encode()) % count]


@cache
def _partitions(topic: str, count: int) -> list[Partition]:
    return [Partition(topic, number) for number in range(count)]


_SHELVES: dict[str, int] = {
    Topic.LEARNING_LOG: 0,
    Topic.CONVERSATION_LOG: 1,
    Topic.GRAPH_LOG: 2,
    Topic.DIALOGUE_LOG: 3,
}


def snapshots_of(partition: Partition) -> Partition:
    """Each fold has a partition of snapshots to itself, so that it can cut off the old ones."""
    return Partition(Topic.SNAPSHOTS, _SHELVES[partition.topic] + 2 * partition.number)


def snapshot_partitions(spread: int) -> int:
    """How many that takes, if the graph's and the dialogues' logs have `spread` partitions."""
    return 2 + 2 * spread
