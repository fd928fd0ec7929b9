"""Encoding and decoding the records of public topics: msgpack or JSON, from untrusted producers."""

import json
from collections.abc import Callable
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
    """Detect the codec from the first byte. No msgpack map or array starts with any of these."""
    return "json" if data[:1] in b'{["n\xef \t\r\n' else "msgpack"


def decode(data: bytes, codec: Codec | None = None) -> list[Any]:
    """Return a record's events, not yet validated, or raise `InputError`."""
    if not data:
        raise InputError("the record is empty")
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(f"larger than the limit of {MAX_RECORD_BYTES:,} bytes")
    try:
        if (codec or codec_of(data)) == "json":
            # The standard parser accepts NaN, so validation can refuse just the event that has it.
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
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return
        level = [
            inner
            for container in containers
            for inner in (container.values() if isinstance(container, dict) else container)
        ]
    raise InputError(_TOO_DEEP)


def encoder_of(codec: Codec) -> Callable[[object], bytes]:
    return msgspec.json.encode if codec == "json" else msgspec.msgpack.encode


def encode_raw(event: object, codec: Codec) -> bytes:
    """Encode an unvalidated event, which may hold anything that `decode` accepts, such as NaN."""
    if codec == "json":
        return json.dumps(event).encode()
    packed: bytes = msgpack.packb(event, unicode_errors="surrogateescape")
    return packed


def join_encoded(encoded: list[bytes]) -> bytes:
    """Return one msgpack array of events that are already encoded as msgpack."""
    return b"".join([msgpack.Packer().pack_array_header(len(encoded)), *encoded])
