"""The topics and ACLs that Pliant needs from a cluster."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from pliant.streams.kafka.settings import KafkaSettings
from pliant.streams.log.heartbeats import KEPT_FOR
from pliant.streams.log.records import MAX_RECORD_BYTES
from pliant.streams.log.topics import (
    EXPIRING,
    INPUTS,
    LOGS,
    OUTPUTS,
    PACKED,
    PARTITIONED,
    Topic,
    snapshot_partitions,
)

_DAY_MS = 86_400_000
_MEGABYTE = 2**20


class TopicSpec(NamedTuple):
    topic: Topic
    name: str
    partitions: int
    configs: dict[str, str]


class Problem(NamedTuple):
    name: str
    text: str
    is_fatal: bool = True


class Acl(NamedTuple):
    role: str
    resource: str
    name: str
    operations: tuple[str, ...]


def plan_topics(settings: KafkaSettings, retention_days: float) -> list[TopicSpec]:
    return [
        TopicSpec(
            topic,
            settings.name_of(topic),
            _partitions(topic, settings.partitions),
            {
                key: str(value)
                for key, value in (_configs(topic, retention_days) | settings.topic_configs).items()
                if value is not None
            },
        )
        for topic in Topic
    ]


def plan_acls(settings: KafkaSettings, feeds: Collection[str]) -> list[Acl]:
    """Return the ACLs of each role. Describe is left out, since Read and Write imply it."""
    snapshots, proposals = (Topic.SNAPSHOTS, Topic.GRAPH_SNAPSHOTS), Topic.FACT_PROPOSALS
    versions = (Topic.POLICY_VERSIONS, Topic.POLICY_ARTIFACTS)
    written = (*PACKED, *OUTPUTS, *snapshots, Topic.CURSORS, Topic.HEARTBEATS)
    read = (*INPUTS, *feeds, *PACKED, *versions, *snapshots, Topic.SHIFTS, Topic.CURSORS)
    followed = (Topic.GRAPH_VERSIONS, Topic.GRAPH_SNAPSHOTS, *versions)
    roles: dict[str, dict[str, tuple[str, ...]]] = {
        "worker": {
            "Read": (*read, proposals),
            "Write": written,
            "Delete": (*snapshots, *versions, Topic.SHIFTS),
            "DescribeConfigs": tuple(Topic),
        },
        "bot": {
            "Read": followed,
            "Write": (Topic.DIALOGUE_TURNS, Topic.FEEDBACK, Topic.HEARTBEATS),
        },
        "server": {
            "Read": (*followed, Topic.LEARNING_LOG, Topic.CONTROLS, proposals),
            "Write": (*INPUTS, proposals, Topic.HEARTBEATS),
        },
        "operator": {
            "Read": (*Topic, *feeds),
            "Write": (
                *INPUTS,
                *LOGS,
                proposals,
            ),
            "DescribeConfigs": tuple(Topic),
        },
    }
    return [Acl("worker", "group", settings.group_id, ("Read",))] + [
        Acl(role, "topic", settings.name_of(topic), operations)
        for role, rights in roles.items()
        for topic in (*Topic, *feeds)
        if (operations := tuple(right for right, topics in rights.items() if topic in topics))
    ]


def find_problems(
    spec: TopicSpec, counts: Mapping[str, int], configs: Mapping[str, str]
) -> Iterator[Problem]:
    """Compare an existing topic with its spec. A fatal problem would lose or corrupt data."""
    topic, count = spec.topic, counts[spec.topic]
    if topic is Topic.SNAPSHOTS:
        log_partitions = max(counts.get(Topic.GRAPH_LOG, 1), counts.get(Topic.DIALOGUE_LOG, 1))
        if count < (needed := snapshot_partitions(log_partitions)):
            yield Problem(spec.name, f"has {count} partitions, and needs {needed}")
    elif topic not in PARTITIONED and count != 1:
        yield Problem(spec.name, f"has {count} partitions, and must have 1")
    is_own = topic not in INPUTS  # input topics may belong to another team
    for key in ("cleanup.policy", "retention.ms", "retention.bytes"):
        wanted, found = spec.configs.get(key), configs.get(key)
        if wanted and found and wanted != found:
            is_kept = is_own and topic not in (*EXPIRING, Topic.SHIFTS)
            is_fatal = key == "cleanup.policy" or is_kept  # compaction refuses keyless records
            yield Problem(spec.name, f"has {key}={found}, and needs {wanted}", is_fatal)
    if int(configs.get("max.message.bytes", MAX_RECORD_BYTES)) < MAX_RECORD_BYTES:
        yield Problem(spec.name, f"needs max.message.bytes of {MAX_RECORD_BYTES} or more", False)


def _partitions(topic: Topic, configured: int) -> int:
    if topic is Topic.SNAPSHOTS:
        return snapshot_partitions(configured)
    return configured if topic in PARTITIONED else 1


def _configs(topic: Topic, retention_days: float) -> dict[str, str]:
    if topic is Topic.CURSORS:
        return {"cleanup.policy": "compact", "segment.bytes": str(_MEGABYTE)}
    if topic is Topic.HEARTBEATS:
        return {
            "cleanup.policy": "compact,delete",
            "retention.ms": str(KEPT_FOR // 1000),
            "segment.bytes": str(_MEGABYTE),
            "message.timestamp.type": "LogAppendTime",
        }
    configs = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
    if topic in EXPIRING:  # Kafka deletes whole segments only
        configs |= {"retention.ms": str(int(retention_days * _DAY_MS)), "segment.ms": str(_DAY_MS)}
    if topic in LOGS:  # one clock for all windows, whichever worker wrote the record
        configs["message.timestamp.type"] = "LogAppendTime"
    if topic in (Topic.SNAPSHOTS, Topic.GRAPH_SNAPSHOTS):
        configs |= {"segment.bytes": str(32 * _MEGABYTE), "segment.ms": str(_DAY_MS)}
    return configs
