"""A worker's producer. It has aiokafka send whole batches, as kafka-python is slow per record."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaConnectionError, KafkaError, UnknownTopicOrPartitionError

from pliant.streams.kafka.admin import REQUEST_MS
from pliant.streams.kafka.connection import DELIVERY_SECONDS, Connection
from pliant.streams.log.records import Message
from pliant.streams.log.topics import Partition

_BATCH_BYTES = 256_000
_RETRY_SECONDS = 0.5


class BatchProducer:
    """An idempotent producer with its own event loop, so that a rebalance cannot block a write."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._loop = asyncio.new_event_loop()
        self._producer: Any = None
        self._lock = threading.Lock()
        threading.Thread(target=self._loop.run_forever, name="pliant-writer", daemon=True).start()

    def write(self, messages: Sequence[Message], names: Mapping[Partition, str]) -> list[int]:
        """Return the messages' offsets once all are durable. `names` gives each topic's name."""
        by_partition: defaultdict[Partition, list[Message]] = defaultdict(list)
        for message in messages:
            by_partition[message.partition].append(message)
        with self._lock:
            sending = self._send_all(by_partition, names)
            offsets = asyncio.run_coroutine_threadsafe(sending, self._loop).result()
        return [next(offsets[message.partition]) for message in messages]

    def close(self) -> None:
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._drop_producer(), self._loop).result(2)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _send_all(
        self, messages: Mapping[Partition, list[Message]], names: Mapping[Partition, str]
    ) -> dict[Partition, Iterator[int]]:
        topic, offsets = next(iter(names.values())), {}
        try:
            async with asyncio.timeout(DELIVERY_SECONDS), asyncio.TaskGroup() as group:
                await self._connect()
                for at, batch in messages.items():
                    offsets[at] = group.create_task(self._send(names[at], at.number, batch))
        except ExceptionGroup as failures:
            await self._drop_producer()  # an idempotent producer may be unusable after an error
            error = failures.exceptions[0]
            if isinstance(error, KafkaError):
                raise self._connection.write_error(topic, error) from None
            raise error from None
        except TimeoutError:
            await self._drop_producer()
            raise self._connection.write_error(
                topic, f"no answer in {DELIVERY_SECONDS} s"
            ) from None
        return {at: iter(task.result()) for at, task in offsets.items()}

    async def _send(self, topic: str, partition: int, messages: list[Message]) -> list[int]:
        offsets: list[int] = []
        while len(offsets) < len(messages):
            batch = self._producer.create_batch()
            for _, value, key in messages[len(offsets) :]:
                if batch.append(timestamp=None, key=key, value=value) is None:
                    break
            count = batch.record_count()
            try:
                delivery = await self._producer.send_batch(batch, topic, partition=partition)
                first = await delivery
            except UnknownTopicOrPartitionError:  # a broker that is starting lists no topics
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            except KafkaError as error:
                raise self._connection.write_error(topic, error) from None
            offsets += range(first.offset, first.offset + count)
        return offsets

    async def _connect(self) -> None:
        while self._producer is None:
            self._producer = AIOKafkaProducer(
                **self._connection.client_options(is_async=True),
                enable_idempotence=True,
                max_batch_size=_BATCH_BYTES,
                request_timeout_ms=REQUEST_MS,
                metadata_max_age_ms=REQUEST_MS,
            )
            try:
                await self._producer.start()
            except KafkaConnectionError:
                await self._drop_producer()
                await asyncio.sleep(_RETRY_SECONDS)

    async def _drop_producer(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(TimeoutError, KafkaError):
                await asyncio.wait_for(producer.stop(), 1)
