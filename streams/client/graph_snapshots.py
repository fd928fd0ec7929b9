"""Publishing and loading snapshots of the graph, on the topic `graph-snapshots`.

A snapshot is a run of compressed pieces, and then a record that describes it. Every record names
the latest complete snapshot, so a reader needs only the last one to find that.
"""

from collections.abc import Iterator
from itertools import islice
from mmap import mmap

import msgspec
import structlog
import zstandard
from msgspec import Struct

from pliant.models.errors import FormatError, PliantError
from pliant.models.graph.snapshot import layout
from pliant.models.graph.store import Graph
from pliant.streams.client.graph_cache import GraphCache, Mapped
from pliant.streams.client.model_store import GRAPH
from pliant.streams.log.interface import Log, read_backwards, read_until
from pliant.streams.log.records import Message, Record
from pliant.streams.log.topics import Partition, Topic

SNAPSHOTS = Partition(Topic.GRAPH_SNAPSHOTS)
MIN_ELEMENTS = 100_000
"""Replaying fewer elements than this is quick, so they get no snapshot."""

_PIECE_BYTES = 900_000
_PIECES_AT_ONCE = 16

_logger = structlog.get_logger()


class Published(Struct, frozen=True):
    format: int
    offset: int
    """The first record of `graph-versions` that the snapshot lacks."""
    first: int
    """The offset of its first piece."""
    size: int
    checksum: int


class _Record(Struct):
    latest: Published | None
    checksum: int = 0
    """Of the snapshot that this is a piece of. Two workers' pieces may be mixed."""
    start: int = -1
    data: bytes = b""


def latest_snapshot(log: Log) -> Published | None:
    """Return the latest snapshot, if it has this release's format and is of this log's graph."""
    last = next(read_backwards(log, SNAPSHOTS), None)
    found = _decode(last).latest if last else None
    if found and found.format == layout.FORMAT and found.offset <= log.ends([GRAPH])[GRAPH]:
        return found
    return None


def load_graph(log: Log, cache: GraphCache, after: int = 0) -> tuple[Graph, int] | None:
    """Return the graph of the latest snapshot, and the offset from which to replay.

    Return None if there is none beyond the offset `after`, or it cannot be read for any reason.
    """
    try:
        if (published := latest_snapshot(log)) is None or published.offset <= after:
            return None
        return Graph(layout.read_arrays(_fetch(log, cache, published))), published.offset
    except (PliantError, OSError) as error:
        _logger.warning("the graph is replayed without its snapshot", reason=str(error))
        return None


def publish_snapshot(log: Log, snapshot: Mapped, offset: int) -> None:
    """Publish a snapshot, and delete those before the last, which bots may still be reading."""
    try:
        previous = latest_snapshot(log)
    except FormatError:
        previous = None
    (data, checksum), compressor, first = snapshot, zstandard.ZstdCompressor(level=1), None
    pieces = (
        _Record(previous, checksum, start, compressor.compress(data[start : start + _PIECE_BYTES]))
        for start in range(0, len(data), _PIECE_BYTES)
    )
    while batch := list(islice(pieces, _PIECES_AT_ONCE)):
        offsets = log.append([Message(SNAPSHOTS, msgspec.msgpack.encode(p)) for p in batch])
        first = offsets[0] if first is None else first
    assert first is not None
    published = Published(layout.FORMAT, offset, first, len(data), checksum)
    log.append([Message(SNAPSHOTS, msgspec.msgpack.encode(_Record(published)))])
    log.truncate(SNAPSHOTS, previous.first if previous else first)


def _fetch(log: Log, cache: GraphCache, published: Published) -> mmap:
    if found := cache.open(published.size, published.checksum):
        return found
    with cache.filling():
        if found := cache.open(published.size, published.checksum):
            return found
        data, checksum = cache.store(_download(log, published))
    if checksum != published.checksum:
        raise FormatError("the graph's snapshot does not match its checksum")
    return data


def _download(log: Log, published: Published) -> Iterator[bytes]:
    decompressor, size = zstandard.ZstdDecompressor(), 0
    for record in read_until(log, {SNAPSHOTS: published.first}, log.ends([SNAPSHOTS])):
        piece = _decode(record)
        if (piece.checksum, piece.start) == (published.checksum, size):
            try:
                yield (data := decompressor.decompress(piece.data))
            except zstandard.ZstdError as error:
                raise FormatError(f"the graph's snapshot is damaged: {error}") from None
            if (size := size + len(data)) == published.size:
                return
    raise FormatError("a piece of the graph's snapshot is missing")


def _decode(record: Record) -> _Record:
    try:
        return msgspec.msgpack.decode(record.value, type=_Record)
    except msgspec.DecodeError:
        raise FormatError(f"{record.partition}/{record.offset} is no part of a snapshot") from None
