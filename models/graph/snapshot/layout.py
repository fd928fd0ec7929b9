"""The bytes of a snapshot: named arrays one after another, then a footer that lists them.

The footer comes last so that a writer need hold only one array at a time.
"""

import struct
from collections.abc import Iterable, Iterator
from mmap import mmap
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from pliant.models.errors import FormatError

FORMAT = 1
"""Raise it when the arrays or `name_key` change. A snapshot of another format is made anew."""

Array = NDArray[Any]
Arrays = Iterator[tuple[str, Array]]

_ALIGNMENT = 64
_FOOTER_LENGTH = struct.Struct("<q")


class _Place(Struct, array_like=True):
    dtype: str
    offset: int
    length: int


def write_arrays(arrays: Iterable[tuple[str, Array]]) -> Iterator[bytes | memoryview]:
    """Yield a snapshot's bytes. Successive arrays with the same name are stored as one."""
    places: dict[str, _Place] = {}
    offset = 0
    for name, array in arrays:
        if name not in places:
            yield bytes(padding := -offset % _ALIGNMENT)
            offset += padding
            places[name] = _Place(array.dtype.str, offset, 0)
        stored = np.ascontiguousarray(array, places[name].dtype)
        yield stored.view(np.uint8).data
        places[name].length += len(stored)
        offset += stored.nbytes
    footer = msgspec.msgpack.encode(places)
    yield footer + _FOOTER_LENGTH.pack(len(footer))


def read_arrays(data: bytes | mmap) -> dict[str, Array]:
    """Return read-only views of a snapshot's arrays. Nothing is copied."""
    try:
        end = len(data) - _FOOTER_LENGTH.size
        footer = data[end - _FOOTER_LENGTH.unpack(data[end:])[0] : end]
        return {
            name: np.frombuffer(data, place.dtype, place.length, place.offset)
            for name, place in msgspec.msgpack.decode(footer, type=dict[str, _Place]).items()
        }
    except (struct.error, msgspec.DecodeError, TypeError, ValueError) as error:
        raise FormatError(f"a snapshot of the graph is damaged: {error}") from None


def as_array(value: object) -> Array:
    """Encode a small Python value, so that it can be stored among the arrays."""
    return np.frombuffer(msgspec.msgpack.encode(value), np.uint8)
