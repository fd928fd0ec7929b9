"""Public records: msgpack or JSON, from anyone."""

import json
from typing import Any, Literal

import msgpack
import msgspec

from pliant.models.errors import InputError
from pliant.streams.log.records import MAX_RECORD_BYTES

Codec = Literal["msgpack", "json"]

MAX_EVENTS = 10_000
MAX_DEPTH = 32

_TOO_DEEP = f"nested deeper than {MAX_DEPTH} levels"


def codec_of(data: bytes) -> Codec:
    # No msgpack map or array starts with one of these bytes.
    return "json" if data[:1] in b'{["n\xef \t\r\n' else "msgpack"


def decode(data: bytes, codec: Codec | None = None) -> list[Any]:
    """The events in a record, not yet validated."""
    if not data:
        raise InputError("the record is empty")
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(f"larger than the limit of {MAX_RECORD_BYTES:,} bytes")
    try:
        if (codec or codec_of(data)) == "json":
            # The standard parser lets NaN through, so that it costs one event and not the record.
            decoded = json.loads(data.decode("utf-8-sig"))
        else:
            decoded = msgpack.unpackb(data, timestamp=1, unicode_errors="surrogateescape")
    except (RecursionError, msgpack.StackError):
        raise InputError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} at character {error.pos + 1}") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"not valid {codec or 'msgpack or JSON'}: {error!s:.200}") from None
    events = decoded if isinstance(decoded, list) else [decoded]
    if len(events) > MAX_EVENTS:
        raise InputError(f"more than {MAX_EVENTS:,} events in one record")
    return events


def check_depth(event: object) -> None:
    level = [event]
    for _ in range(MAX_DEPTH + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return
        level = [
            inner
            for each in containers
            for inner in (each.values() if isinstance(each, dict) else each)
        ]
    raise InputError(_TOO_DEEP)


def encode(event: object, codec: Codec) -> bytes:
    return msgspec.json.encode(event) if codec == "json" else msgspec.msgpack.encode(event)


def encode_as_it_came(event: object, codec: Codec) -> bytes:
    """For a refused event, which may hold anything that `decode` let through."""
    if codec == "json":
        return json.dumps(event).encode()
    packed: bytes = msgpack.packb(event, unicode_errors="surrogateescape")
    return packed


def join(encoded: list[bytes]) -> bytes:
    """One msgpack array from events that are msgpack already."""
    return b"".join([msgpack.Packer().pack_array_header(len(encoded)), *encoded])
