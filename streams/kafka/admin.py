"""Finding, creating and checking Pliant's topics on a Kafka cluster."""

import time
from collections.abc import Collection

import structlog
from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType, OffsetSpec

from pliant.models.time import MAX_EPOCH_SECONDS, Instant
from pliant.streams.kafka.connection import Connection
from pliant.streams.kafka.topic_specs import Problem, TopicSpec, find_problems, plan_topics
from pliant.streams.log.interface import LogError, Positions
from pliant.streams.log.topics import OPTIONAL, Partition, Topic

REQUEST_MS = 10_000

_logger = structlog.get_logger()


class Admin:
    def __init__(
        self, connection: Connection, retention_days: float, feeds: Collection[str]
    ) -> None:
        self._connection = connection
        self._names = {topic: connection.settings.name_of(topic) for topic in (*Topic, *feeds)}
        self._specs: dict[str, TopicSpec] = {
            spec.topic: spec for spec in plan_topics(connection.settings, retention_days)
        }
        # The client follows a partition to its new leader, but learns of a new broker only when its
        # metadata expires.
        self._client = connection.open(
            KafkaAdminClient, request_timeout_ms=REQUEST_MS, metadata_max_age_ms=REQUEST_MS // 2
        )
        self._feeds = tuple(feeds)
        self._counts: dict[str, int] = {}
        self._missing: list[str] = []
        self._describe()

    def partition_count(self, topic: str) -> int:
        """Return a topic's number of partitions. Missing topics are created if settings allow."""
        if topic in self._missing and self._connection.settings.create_topics:
            self.create_missing()
        if topic not in self._counts:
            raise LogError(f"the topic {self._names[topic]} {self._why_absent(topic)}")
        return self._counts[topic]

    def existing_feeds(self) -> tuple[str, ...]:
        return tuple(feed for feed in self._feeds if feed not in self._missing)

    def has_new_feed(self) -> bool:
        """Look again for the feeds' topics that were missing. Debezium makes each on first use."""
        if (before := self.existing_feeds()) != self._feeds:
            self._describe()
        return self.existing_feeds() != before

    def latest_time(self, partitions: Collection[Partition]) -> Instant:
        wanted = dict.fromkeys(map(self.topic_partition, partitions), OffsetSpec.MAX_TIMESTAMP)
        with self._connection.reading():
            found = self._client.list_partition_offsets(wanted, "read_committed", REQUEST_MS)
        latest = max(offset.timestamp for offset in found.values())
        return 1000 * int(min(latest, 1000 * MAX_EPOCH_SECONDS))

    def topic_partition(self, partition: Partition) -> TopicPartition:
        self.partition_count(partition.topic)  # creates the topic, or raises, if it is missing
        return TopicPartition(self._names[partition.topic], partition.number)

    def offsets(self, partitions: Collection[Partition], which: OffsetSpec) -> Positions:
        """Return the first or the end offset of each partition.

        The consumer is not used, because it omits a partition whose leader it does not know yet.
        """
        by_name = {self.topic_partition(partition): partition for partition in partitions}
        deadline = time.monotonic() + REQUEST_MS / 1000
        with self._connection.reading():
            while by_name:
                try:
                    found = self._client.list_partition_offsets(
                        dict.fromkeys(by_name, which), "read_committed", REQUEST_MS
                    )
                    return {partition: found[name].offset for name, partition in by_name.items()}
                except (errors.RetriableError, errors.UnknownBrokerIdError):
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.2)
        return {}

    def create_missing(self) -> list[str]:
        """Create Pliant's own topics that do not exist yet, and return their names."""
        specs = [self._specs[topic] for topic in self._missing if topic in self._specs]
        wanted = {
            spec.name: {
                "num_partitions": spec.partitions,
                "replication_factor": self._connection.settings.replication or -1,
                "configs": spec.configs,
            }
            for spec in specs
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
        """Return each way in which the cluster's topics differ from their specifications."""
        present = [self._specs[topic] for topic in self._counts if topic in self._specs]
        described = self._configs([spec.name for spec in present])
        found = [
            Problem(name, "does not exist yet. A worker reads it once it does", False)
            if topic in self._feeds and topic in self._missing
            else Problem(name, self._why_absent(topic))
            for topic, name in self._names.items()
            if topic not in self._counts
        ]
        for spec in present:
            values = described.get(spec.name, {})
            if not values:
                found.append(Problem(spec.name, "cannot be checked without DescribeConfigs", False))
            found += find_problems(spec, self._counts, values)
        optional = [self._names[topic] for topic in OPTIONAL]
        return [
            problem._replace(is_fatal=False) if problem.name in optional else problem
            for problem in found
        ]

    def lifetime(self, topic: str) -> Instant | None:
        """Return how long a record can stay (retention plus one segment), or None if unknown."""
        values = self._configs([self._names[topic]]).get(self._names[topic], {})
        if "delete" not in values.get("cleanup.policy", "") or int(values["retention.ms"]) < 0:
            return None
        return 1000 * (int(values["retention.ms"]) + int(values["segment.ms"]))

    def require_sound_topics(self) -> None:
        """Raise for a problem that could lose data, and log a warning for any other."""
        if self._connection.settings.create_topics:
            self.create_missing()
        for name, text, is_fatal in self.problems():
            if is_fatal:
                raise LogError(f"the topic {name} {text}")
            _logger.warning(f"the topic {name} {text}")

    def delete_before(self, partition: Partition, offset: int) -> None:
        try:
            self._client.delete_records({self.topic_partition(partition): offset})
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

    def _why_absent(self, topic: str) -> str:
        cause = "does not exist" if topic in self._missing else "is not open to this user"
        return f"{cause}: `pliant topics` lists the topics and ACLs needed"

    def _describe(self) -> None:
        topics = {name: topic for topic, name in self._names.items()}
        with self._connection.reading():
            described = self._client.describe_topics(list(topics))
        unknown = errors.UnknownTopicOrPartitionError.errno
        self._missing = [
            topics[info["name"]] for info in described if info["error_code"] == unknown
        ]
        self._counts = {
            topics[info["name"]]: len(info["partitions"])
            for info in described
            if info["partitions"]
        }
