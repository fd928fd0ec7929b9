"""Turning processors' outputs into records, and internal records back into entries.

A record of an internal topic is an envelope, `["pliant", format, [entry, ...]]`. It packs many
entries, because the log's overhead is per record.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any, Literal

import msgspec
from msgspec.msgpack import Decoder

from pliant.models.errors import InputError, require_format
from pliant.models.graph.deltas import Delta
from pliant.streams.events.chunks import Chunk, Pages, split
from pliant.streams.events.codec import MAX_EVENTS, Codec, encoder_of, join_encoded
from pliant.streams.events.internal import (
    ConversationEntry,
    DialogueEntry,
    LearningEntry,
    Result,
    Versioned,
)
from pliant.streams.log.records import Message, Output, Record
from pliant.streams.log.topics import PACKED, Partition, Topic, key_hash, partitions_of

FORMAT = 3
"""Formats 2 and 3 added labels, results and declarations that only workers must understand.

Only the record that a worker appends as it starts has format 3, which stops any older worker that
takes over. All other records have format 1, so servers can be upgraded while older workers run.
"""

_COMPATIBLE_FORMAT = 1
_TARGET_BYTES = 200_000
_ENVELOPE = Decoder(tuple[Literal["pliant"], int, msgspec.Raw])
_DECODERS: dict[str, Decoder[Any]] = {
    Topic.GRAPH_LOG: Decoder(list[Delta]),
    Topic.DIALOGUE_LOG: Decoder(list[DialogueEntry]),
    Topic.CONVERSATION_LOG: Decoder(list[ConversationEntry]),
    Topic.LEARNING_LOG: Decoder(list[LearningEntry]),
    Topic.GRAPH_VERSIONS: Decoder(list[Versioned]),
    Topic.POLICY_ARTIFACTS: Decoder(list[Chunk | Pages]),
    Topic.SNAPSHOTS: Decoder(list[Chunk]),
}


def to_messages(
    outputs: Iterable[Output], partition_counts: Mapping[Topic, int], codec: Codec
) -> list[Message]:
    """Route outputs to partitions. Internal entries are packed, and public events go singly."""
    messages = []
    entries: defaultdict[Partition, list[msgspec.Struct]] = defaultdict(list)
    encode = encoder_of(codec)
    routes = {
        topic: (partitions_of(topic, count), count, topic in PACKED)
        for topic, count in partition_counts.items()
    }
    for topic, key, event in outputs:
        partitions, count, is_packed = routes[topic]
        encoded_key = key.encode()
        partition = partitions[key_hash(encoded_key) % count]
        if is_packed:
            entries[partition].append(event)
        else:
            messages.append(Message(partition, encode(event), encoded_key))
    packed = [message for partition in entries for message in pack(partition, entries[partition])]
    return packed + messages


def pack(partition: Partition, entries: Iterable[msgspec.Struct]) -> Iterator[Message]:
    for batch in in_batches(map(msgspec.msgpack.encode, entries)):
        yield envelope(partition, batch)


def pack_worker_settings(partition: Partition, settings: msgspec.Struct) -> Message:
    """Return the record with which a worker takes a partition, marked with its format."""
    return envelope(partition, [msgspec.msgpack.encode(settings)], FORMAT)


def envelope(
    partition: Partition, encoded: list[bytes], format_: int = _COMPATIBLE_FORMAT
) -> Message:
    entries = msgspec.Raw(join_encoded(encoded))
    return Message(partition, msgspec.msgpack.encode(("pliant", format_, entries)))


def unpack(record: Record) -> list[Any]:
    """Return an envelope's entries.

    Raises `InputError` if Pliant did not write the record, or `FormatError` for a newer format.
    """
    try:
        _, format_, entries = _ENVELOPE.decode(record.value)
        require_format(f"the record at {record.partition}/{record.offset}", format_, FORMAT)
        decoded: list[Any] = _DECODERS[record.partition.topic].decode(entries)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"not a record that Pliant wrote: {error!s:.200}") from None
    return decoded


def in_batches(encoded: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Group encoded events into batches that each fit in one record."""
    events = list(encoded)
    ends = list(accumulate(map(len, events), initial=0))
    start = 0
    while start < len(events):
        stop = bisect_right(ends, ends[start] + _TARGET_BYTES) - 1
        stop = min(max(stop, start + 1), start + MAX_EVENTS)
        yield events[start:stop]
        start = stop


def artifact_outputs(blob: bytes) -> list[Output]:
    return [Output(Topic.POLICY_ARTIFACTS, "", chunk) for chunk in split(blob)]


def result_outputs(result: Result) -> list[Output]:
    blob = msgspec.msgpack.encode(result)
    return [Output(Topic.LEARNING_LOG, "", chunk) for chunk in split(blob)]
