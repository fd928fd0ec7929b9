"""The log on Apache Kafka, through kafka-python."""

import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from typing import Any

import msgspec
from kafka import KafkaConsumer, KafkaProducer, errors
from kafka.admin import OffsetSpec
from msgspec.structs import replace

from pliant.models.time import MAX_EPOCH_SECONDS
from pliant.streams.kafka.admin import REQUEST_MS, Admin
from pliant.streams.kafka.connection import DELIVERY_SECONDS, Connection
from pliant.streams.log.heartbeats import Heartbeat
from pliant.streams.log.interface import Audit, OffsetGoneError, Positions, read_until
from pliant.streams.log.records import CommittedOffset, Message, Record
from pliant.streams.log.topics import FEED_PREFIX, INPUTS, Partition, Topic

_OFFSETS = Partition(Topic.CURSORS)
_HEARTBEATS = Partition(Topic.HEARTBEATS)
_LAST_MS = 1000 * MAX_EPOCH_SECONDS  # a producer may set any timestamp


class KafkaLog:
    """A `Log` without transactions. Offsets are committed to the compacted topic `cursors`."""

    def __init__(
        self, connection: Connection, retention_days: float, feeds: tuple[str, ...]
    ) -> None:
        self.connection = connection
        self.location = f"{connection}/{connection.settings.prefix}"
        self.admin = Admin(connection, retention_days, feeds)
        self.write = self._write_singly
        """A worker replaces this with the faster `BatchProducer.write`."""
        self._reading = threading.RLock()
        self._writing = threading.RLock()
        self._consumer_positions: Positions = {}
        self._committed: dict[Partition, CommittedOffset] = {}
        self._offsets_position = {_OFFSETS: 0}
        self._heartbeats: dict[str, Heartbeat] = {}
        self._heartbeats_offset = 0

    @property
    def feeds(self) -> tuple[str, ...]:
        return self.admin.existing_feeds()

    def partitions(self, *topics: str) -> list[Partition]:
        return [
            Partition(topic, number)
            for topic in topics
            for number in range(self.admin.partition_count(topic))
        ]

    def starts(self, partitions: Collection[Partition]) -> Positions:
        return self.admin.offsets(partitions, OffsetSpec.EARLIEST)

    def ends(self, partitions: Collection[Partition]) -> Positions:
        return self.admin.offsets(partitions, OffsetSpec.LATEST)

    def read(self, positions: Positions, wait: float) -> list[Record]:
        if not positions:
            return []
        by_name = {self.admin.topic_partition(partition): partition for partition in positions}
        with self._reading, self.connection.reading():
            current, self._consumer_positions = self._consumer_positions, {}
            if current.keys() != positions.keys():
                self._consumer.assign(list(by_name))
            for name, partition in by_name.items():
                if current.keys() != positions.keys() or current[partition] != positions[partition]:
                    self._consumer.seek(name, positions[partition])
            try:
                batches = self._consumer.poll(timeout_ms=int(1000 * wait))
            except errors.OffsetOutOfRangeError as error:
                name, offset = next(iter(error.args[0].items()))
                raise OffsetGoneError(by_name[name], offset) from None
            for name, partition in by_name.items():
                last = batches[name][-1].offset + 1 if name in batches else positions[partition]
                positions[partition] = self._consumer.position(name, timeout_ms=0) or last
            self._consumer_positions = dict(positions)
        return [r for name, batch in batches.items() for r in records_of(by_name[name], batch)]

    def append(self, messages: Sequence[Message]) -> list[int]:
        partitions = {message.partition for message in messages}
        names = {at: self.admin.topic_partition(at).topic for at in partitions}
        return self.write(messages, names) if messages else []

    def _write_singly(
        self, messages: Sequence[Message], names: Mapping[Partition, str]
    ) -> list[int]:
        sent, topic = [], ""
        with self._writing:
            try:
                for partition, value, key in messages:
                    topic = names[partition]
                    sent.append(
                        (topic, self._producer.send(topic, value, key, None, partition.number))
                    )
                # flush() hides rejected writes, so each future is checked.
                offsets = []
                for topic, future in sent:  # noqa: B007
                    offsets.append(future.get(timeout=DELIVERY_SECONDS + 5).offset)
            except errors.KafkaError as error:
                self._drop_producer()
                raise self.connection.write_error(topic, error) from None
        return offsets

    def truncate(self, partition: Partition, before: int) -> None:
        self.admin.delete_before(partition, before)

    def audit(self) -> Audit:
        """Brokers and clients verify Kafka's checksums, so no damaged record is ever read."""
        return Audit(self.admin.latest_time(self.partitions(*INPUTS)), [])

    def committed_offsets(self) -> dict[Partition, CommittedOffset]:
        with self._reading:
            for record in read_until(self, self._offsets_position, self.ends([_OFFSETS])):
                with suppress(msgspec.DecodeError):  # a record that Pliant did not write
                    partition, committed = msgspec.json.decode(
                        record.value, type=tuple[Partition, CommittedOffset]
                    )
                    # A worker that was frozen may commit a stale offset late.
                    if committed.offset >= self._committed.get(partition, committed).offset:
                        self._committed[partition] = committed
            return dict(self._committed)

    def commit_offsets(self, committed_offsets: Mapping[Partition, CommittedOffset]) -> None:
        messages = [
            Message(_OFFSETS, msgspec.json.encode((partition, committed)), str(partition).encode())
            for partition, committed in committed_offsets.items()
        ]
        self.append(messages)

    def send_heartbeat(self, heartbeat: Heartbeat) -> None:
        """Write it singly, so that its failure cannot affect a worker's batches."""
        message = Message(_HEARTBEATS, msgspec.json.encode(heartbeat), heartbeat.id.encode())
        self._write_singly([message], {_HEARTBEATS: self.admin.topic_partition(_HEARTBEATS).topic})

    def heartbeats(self) -> list[Heartbeat]:
        """Each has the broker's time, so that the senders' clocks need not agree."""
        with self._reading:
            start = max(self._heartbeats_offset, self.starts([_HEARTBEATS])[_HEARTBEATS])
            for record in read_until(self, {_HEARTBEATS: start}, self.ends([_HEARTBEATS])):
                self._heartbeats_offset = record.offset + 1
                with suppress(msgspec.DecodeError):  # a record that Pliant did not write
                    heartbeat = msgspec.json.decode(record.value, type=Heartbeat)
                    self._heartbeats.pop(heartbeat.id, None)
                    self._heartbeats[heartbeat.key] = replace(heartbeat, time=record.time)
            return list(self._heartbeats.values())

    def atomic(self) -> AbstractContextManager[object]:
        return nullcontext()

    def close(self) -> None:
        self._drop_producer()
        with self._reading:
            if "_consumer" in vars(self):
                self._consumer.close(autocommit=False, timeout_ms=1000)
        self.admin.close()

    @cached_property
    def _consumer(self) -> KafkaConsumer:
        return self.connection.open(
            KafkaConsumer,
            group_id=None,
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            fetch_max_bytes=4_000_000,
            fetch_max_wait_ms=50,  # a seek waits behind the fetch in flight
            max_poll_records=20_000,
            request_timeout_ms=REQUEST_MS,
            metrics_enabled=False,
        )

    @cached_property
    def _producer(self) -> KafkaProducer:
        return self.connection.open(
            KafkaProducer,
            enable_idempotence=True,
            allow_auto_create_topics=False,
            batch_size=256_000,
            linger_ms=2,
            request_timeout_ms=REQUEST_MS,
            delivery_timeout_ms=1000 * DELIVERY_SECONDS,
            max_block_ms=1000 * DELIVERY_SECONDS,
            metrics_enabled=False,
        )

    def _drop_producer(self) -> None:
        """Close the producer, which may be unusable after an error. A later write opens another."""
        if producer := vars(self).pop("_producer", None):
            with suppress(errors.KafkaError):
                producer.close(timeout=1)


def records_of(partition: Partition, fetched: Iterable[Any]) -> list[Record]:
    """Convert a Kafka client's records. A producer's timestamp may be any 64-bit number."""
    keeps_key = partition.topic.startswith(FEED_PREFIX)
    return [
        Record(
            partition,
            raw.offset,
            1000 * (ms if 0 <= (ms := raw.timestamp) <= _LAST_MS else _LAST_MS * (ms > 0)),
            raw.value or b"",
            raw.key if keeps_key else None,
        )
        for raw in fetched
    ]
