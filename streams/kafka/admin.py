"""Finding, creating and checking the topics."""

import time
from collections.abc import Collection

import structlog
from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType, OffsetSpec

from pliant.models.time import Instant
from pliant.streams.kafka.connection import Connection
from pliant.streams.kafka.topic_specs import Problem, TopicSpec, find_problems, plan_topics
from pliant.streams.log.interface import LogError, Positions
from pliant.streams.log.topics import Partition, Topic

REQUEST_MS = 10_000

_logger = structlog.get_logger()


class Admin:
    def __init__(
        self, connection: Connection, retention_days: float, feeds: Collection[str]
    ) -> None:
        self._connection = connection
        self._names = {topic: connection.settings.name_of(topic) for topic in (*Topic, *feeds)}
        self._plans: dict[str, TopicSpec] = {
            plan.topic: plan for plan in plan_topics(connection.settings, retention_days)
        }
        # It is sent to a partition's new leader, but hears of a new broker only as metadata ages.
        self._client = connection.open(
            KafkaAdminClient, request_timeout_ms=REQUEST_MS, metadata_max_age_ms=REQUEST_MS // 2
        )
        self._counts: dict[str, int] = {}
        self._missing: list[str] = []
        self._describe()

    def partition_count(self, topic: str) -> int:
        """Creates the topics on first need, if the settings allow."""
        if topic in self._missing and self._connection.settings.create_topics:
            self.create_missing()
        if topic not in self._counts:
            raise LogError(f"the topic {self._names[topic]} {self._absence(topic)}")
        return self._counts[topic]

    def named(self, partition: Partition) -> TopicPartition:
        self.partition_count(partition.topic)  # so that it exists
        return TopicPartition(self._names[partition.topic], partition.number)

    def offsets(self, partitions: Collection[Partition], which: OffsetSpec) -> Positions:
        """Not by the consumer, which leaves out a partition whose leader it does not know yet."""
        named = {self.named(partition): partition for partition in partitions}
        deadline = time.monotonic() + REQUEST_MS / 1000
        with self._connection.reading():
            while named:
                try:
                    found = self._client.list_partition_offsets(
                        dict.fromkeys(named, which), "read_committed", REQUEST_MS
                    )
                    return {partition: found[name].offset for name, partition in named.items()}
                except (errors.RetriableError, errors.UnknownBrokerIdError):
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.2)
        return {}

    def create_missing(self) -> list[str]:
        plans = [self._plans[topic] for topic in self._missing if topic in self._plans]
        wanted = {
            plan.name: {
                "num_partitions": plan.partitions,
                "replication_factor": self._connection.settings.replication or -1,
                "configs": plan.configs,
            }
            for plan in plans
        }
        if not wanted:
            return []
        with self._connection.reading():
            for created in self._client.create_topics(wanted, raise_errors=False)["topics"]:
                error = errors.for_code(created["error_code"])
                if error not in (errors.NoError, errors.TopicAlreadyExistsError):
                    raise LogError(
                        f"cannot create the topic {created['name']}: "
                        f"{created['error_message'] or error.message} "
                        "An administrator can create what `pliant topics` lists"
                    )
            self._client.wait_for_topics(list(wanted), timeout_ms=30_000)
        self._describe()
        return list(wanted)

    def problems(self) -> list[Problem]:
        present = [self._plans[topic] for topic in self._counts if topic in self._plans]
        described = self._configs([plan.name for plan in present])
        found = [
            Problem(name, self._absence(topic))
            for topic, name in self._names.items()
            if topic not in self._counts
        ]
        for plan in present:
            values = described.get(plan.name, {})
            if not values:
                found.append(Problem(plan.name, "cannot be checked without DescribeConfigs", False))
            found += find_problems(plan, self._counts, values)
        return found

    def lifetime(self, topic: str) -> Instant | None:
        """How long a record stays at most, since whole segments expire. None if unknown."""
        values = self._configs([self._names[topic]]).get(self._names[topic], {})
        if "delete" not in values.get("cleanup.policy", "") or int(values["retention.ms"]) < 0:
            return None
        return 1000 * (int(values["retention.ms"]) + int(values["segment.ms"]))

    def require_sound_topics(self) -> None:
        if self._connection.settings.create_topics:
            self.create_missing()
        for name, text, is_fatal in self.problems():
            if is_fatal:
                raise LogError(f"the topic {name} {text}")
            _logger.warning(f"the topic {name} {text}")

    def delete_before(self, partition: Partition, offset: int) -> None:
        try:
            self._client.delete_records({self.named(partition): offset})
        except errors.KafkaError as error:  # nothing is lost, and the next snapshot tries again
            _logger.warning(
                "cannot delete old records", partition=str(partition), reason=str(error)
            )

    def close(self) -> None:
        self._client.close()

    def _configs(self, names: Collection[str]) -> dict[str, dict[str, str]]:
        resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
        with self._connection.reading():
            described = (
                self._client.describe_configs(resources, config_filter="all") if names else {}
            )
        return {
            name: {key: config["value"] for key, config in configs.items()}
            for name, configs in described.get("topic", {}).items()
        }

    def _absence(self, topic: str) -> str:
        cause = "does not exist" if topic in self._missing else "is not open to this user"
        return f"{cause}: `pliant topics` lists the topics and ACLs needed"

    def _describe(self) -> None:
        topics = {name: topic for topic, name in self._names.items()}
        with self._connection.reading():
            described = self._client.describe_topics(list(topics))
        unknown = errors.UnknownTopicOrPartitionError.errno
        self._missing = [
            topics[each["name"]] for each in described if each["error_code"] == unknown
        ]
        self._counts = {
            topics[each["name"]]: len(each["partitions"])
            for each in described
            if each["partitions"]
        }
