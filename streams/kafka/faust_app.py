"""The Faust app, with every default turned off that would lose data or surprise an operator."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import faust
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import GroupAuthorizationFailedError, InvalidSessionTimeoutError, KafkaError
from faust.auth import OAuthCredentials
from faust.transport.drivers import aiokafka as driver

from pliant.streams.kafka.connection import Connection
from pliant.streams.log.interface import LogError


def _undecoded(key: bytes | None) -> bytes | None:
    """A key deserializer that only marks a worker's consumer, for `_PartitionRecords`."""
    return key


class _PartitionRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    """Skips aiokafka's copy of each record into a `ConsumerRecord`, for workers only."""

    def _consumer_record(self, tp: TopicPartition, record: Any) -> Any:
        if self._key_deserializer is _undecoded:
            return record
        return super()._consumer_record(tp, record)


fetcher.PartitionRecords = _PartitionRecords


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: driver.Transport) -> Any:
        # Faust has no setting for these. Its own choice reads aborted transactions.
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"
        consumer._fetch_max_bytes = 4_000_000
        consumer._fetch_max_wait_ms = 200
        consumer._key_deserializer = _undecoded
        return consumer


class Fetch(bytes):
    """A placeholder message value that carries all records of one fetch from one partition."""

    records: list[Any]


class _Consumer(driver.Consumer):
    """Delivers one message for each fetch, because Faust creates several asyncio tasks a message.

    This overrides private methods, which is why Faust's version is pinned.
    """

    async def _wait_next_records(self, timeout: float) -> Any:
        fetched, active = await super()._wait_next_records(timeout)
        return fetched and {at: [_as_one(at, got)] for at, got in fetched.items() if got}, active

    async def _add_gap(self, *_: Any, **__: Any) -> None:
        """Do nothing. Faust would track the offsets between two fetches as if they were missing."""

    def _new_consumer_thread(self) -> driver.AIOKafkaConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)


def _as_one(at: TopicPartition, records: list[Any]) -> Any:
    value, last = Fetch(b"fetch"), records[-1]
    value.records = records
    about = (at.topic, at.partition, last.offset, last.timestamp, last.timestamp_type)
    return ConsumerRecord(*about, None, value, None, -1, len(value), ())


async def commit(app: faust.App, offsets: Mapping[tuple[str, int], int]) -> None:
    """Commit the group's offsets, for Kafka's lag figures and to spare a new owner old records."""
    consumer: Any = app.consumer
    assigned = {TopicPartition(*at): offsets[at] for at in consumer.assignment() if at in offsets}
    if assigned and not app.rebalancing:
        thread = consumer._thread
        with suppress(KafkaError):  # recovery uses Pliant's own committed offsets
            await thread.call_thread(thread._ensure_consumer().commit, assigned)


def group_refusal(app: faust.App, connection: Connection) -> LogError | None:
    """Return why the broker will not let the app join its group. Faust would wait for ever."""
    consumer: Any = app.consumer
    coordinator = getattr(consumer._thread._consumer, "_coordinator", None)
    error = getattr(coordinator, "_pending_exception", None)
    if isinstance(error, InvalidSessionTimeoutError):
        return LogError(
            f"{connection} refuses kafka.session_seconds: {connection.settings.session_seconds:g}. "
            "It must lie between the broker's group.min.session.timeout.ms (by default 6 s) and "
            "group.max.session.timeout.ms"
        )
    if isinstance(error, GroupAuthorizationFailedError):
        group = connection.settings.group_id
        return LogError(f"{connection} denied access to the group {group}. See `pliant topics`")
    return None


class _Transport(driver.Transport):
    Consumer = _Consumer


class _App(faust.App):
    def _new_transport(self) -> driver.Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)


def make_app(connection: Connection, scratch: Path) -> faust.App:
    settings = connection.settings
    credentials: faust.SASLCredentials | OAuthCredentials | None = None
    if connection.tokens:
        tokens = connection.tokens.for_asyncio()
        credentials = OAuthCredentials(oauth_cb=tokens, ssl_context=connection.tls)
    elif settings.sasl:
        credentials = faust.SASLCredentials(
            username=connection.username,
            password=connection.password,
            ssl_context=connection.tls,
            mechanism=settings.sasl,
        )
    return _App(
        settings.group_id,
        broker=[f"kafka://{server}" for server in connection.servers],
        broker_client_id="pliant",
        broker_credentials=credentials,
        ssl_context=connection.tls,
        broker_session_timeout=settings.session_seconds,
        broker_heartbeat_interval=min(1.0, settings.session_seconds / 3),
        broker_request_timeout=settings.session_seconds + 30,
        broker_rebalance_timeout=settings.session_seconds + 20,
        broker_commit_livelock_soft_timeout=10**9,  # Faust is never told of progress
        broker_max_poll_records=5000,
        # A restarting broker may list no topics, and the group then assigns no partitions until
        # the next metadata refresh, which by default is five minutes later.
        consumer_metadata_max_age_ms=3000,
        key_serializer="raw",
        value_serializer="raw",  # Faust would skip what it cannot decode
        datadir=scratch,
        store="memory://",
        table_standby_replicas=0,  # there are no tables; this picks the round-robin assignor
        stream_recovery_delay=0,
        stream_buffer_maxsize=8,
        stream_wait_empty=False,  # a rebalance need not wait, as Pliant commits its own offsets
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
