"""Writing to a log: `publish` is for processors' outputs, and `send` for input events."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import tzinfo
from operator import itemgetter
from typing import NamedTuple

import msgspec

from pliant.streams.events.codec import Codec, join_encoded
from pliant.streams.events.envelopes import envelope, in_batches, to_messages
from pliant.streams.events.internal import ConversationEvent
from pliant.streams.events.validation import NO_STAMP, validate_event
from pliant.streams.log.interface import Log
from pliant.streams.log.records import Message, Output
from pliant.streams.log.topics import PACKED, Partition, Topic, partition_for


def publish(log: Log, outputs: Sequence[Output], codec: Codec = "msgpack") -> list[int]:
    """Deliver the outputs, and return their records' offsets."""
    counts = {topic: len(log.partitions(topic)) for topic in set(map(itemgetter(0), outputs))}
    messages = to_messages(outputs, counts, codec)
    if Topic.POLICY_VERSIONS not in counts:
        return log.append(messages)
    # Versions go last, so that a version's manifest is in the log before any bot looks for it.
    versions = [m for m in messages if m.partition.topic == Topic.POLICY_VERSIONS]
    others = [m for m in messages if m.partition.topic != Topic.POLICY_VERSIONS]
    return log.append(others) + log.append(versions)


class Checked(NamedTuple):
    """An encoded input event that has passed validation."""

    topic: Topic
    key: str
    encoded: bytes


def check(topic: Topic, event: object, zone: tzinfo) -> Checked:
    """Validate and encode an event. Raises `InputError` if ingest would refuse it."""
    valid = validate_event(topic, event, NO_STAMP, zone)
    return Checked(topic, valid.output.key, valid.encoded)


def check_translated(events: Iterable[tuple[Topic, object]], zone: tzinfo) -> list[Checked]:
    """Check a feed translator's output. Conversation events are internal, and skip validation."""
    return [
        Checked(topic, event.conversation, msgspec.msgpack.encode(event))
        if isinstance(event, ConversationEvent)
        else check(topic, event, zone)
        for topic, event in events
    ]


def send(log: Log, events: Sequence[Checked]) -> None:
    """Deliver the events, many to a record. Those about one subject or dialogue stay in order."""
    counts = {topic: len(log.partitions(topic)) for topic in {event.topic for event in events}}
    grouped: defaultdict[Partition, list[bytes]] = defaultdict(list)
    for topic, key, encoded in events:
        grouped[partition_for(topic, key, counts[topic])].append(encoded)
    log.append(
        [
            envelope(partition, batch)
            if partition.topic in PACKED
            else Message(partition, join_encoded(batch))
            for partition in grouped
            for batch in in_batches(grouped[partition])
        ]
    )
