"""Storing a processor's state in the log, so that any worker can take over with a short replay."""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from typing import NamedTuple

import msgspec
import structlog
import zstandard
from msgspec import Struct

from pliant.models.errors import InputError, require_format
from pliant.models.registry.manifest import Digest
from pliant.streams.events.chunks import Assembly, split
from pliant.streams.events.envelopes import pack, unpack
from pliant.streams.log.interface import Log, LogError, read_until
from pliant.streams.log.topics import Partition, snapshots_of
from pliant.streams.processors.base import StatefulProcessor

FORMAT = 4
"""Format 2 added the query parser's examples, and format 3 the regression set, aliases and ended
relations. An older worker would silently drop them. Format 4 has parts, and uses Zstandard."""

_PART = -1  # in place of an offset

_logger = structlog.get_logger()


class _Stored(Struct):
    format: int
    offset: int
    state: bytes
    parts: tuple[Digest, ...] = ()
    """Each is stored before the snapshot, as a `_Stored` of its own."""
    size: int = 0


class Snapshot(NamedTuple):
    offset: int = 0
    """The first record that the state has not seen."""
    size: int = 0
    """The state's size in bytes, before compression."""
    stored_at: int = 0
    """The offset of its first chunk in the snapshot partition."""
    parts: tuple[Digest, ...] = ()


def save(
    log: Log,
    partition: Partition,
    offset: int,
    state: bytes,
    spare: Snapshot | None,
    parts: Iterable[bytes] = (),
) -> Snapshot:
    """Store a snapshot, and delete those before `spare`. With no spare, delete all earlier ones.

    Every chunk carries the hash of the whole, so a snapshot that was cut short never loads.
    """
    at, size = snapshots_of(partition), len(state)
    digests: list[Digest] = []
    offsets: list[int] = []

    def append(stored: _Stored) -> Digest:
        chunks = list(split(msgspec.msgpack.encode(stored)))
        offsets.append(log.append(list(pack(at, chunks)))[0])
        return chunks[0].digest

    for part in parts:
        digests.append(append(_Stored(FORMAT, _PART, zstandard.compress(part, 1))))
        size += len(part)
    append(_Stored(FORMAT, offset, zstandard.compress(state, 1), tuple(digests), size))
    if first_kept := spare.stored_at if spare else offsets[0]:
        log.truncate(at, first_kept)
    return Snapshot(offset, size, offsets[0], tuple(digests))


def load(log: Log, partition: Partition, up_to: float = inf) -> tuple[Snapshot, bytes] | None:
    """Return the complete snapshot with the highest offset `up_to` some limit, and its state.

    That need not be the last one, since a worker that was frozen may write a stale snapshot late.
    """
    best: tuple[_Stored, int] | None = None
    assembly, complete = Assembly(), dict[Digest, int]()
    for digest, stored_at, stored in _read(log, partition, assembly):
        complete[digest] = stored_at
        is_better = (best[0].offset if best else _PART) < stored.offset <= up_to
        if is_better and complete.keys() >= set(stored.parts):
            best = stored, min(complete[key] for key in (digest, *stored.parts))
    if assembly.unfinished:
        _logger.warning("skipped an incomplete snapshot", partition=str(partition))
    if best is None:
        return None
    state = _decompressed(stored := best[0])
    return Snapshot(stored.offset, stored.size or len(state), best[1], stored.parts), state


def store(
    log: Log,
    partition: Partition,
    offset: int,
    processor: StatefulProcessor,
    spare: Snapshot | None,
) -> Snapshot:
    """As `save`, for a processor's state."""
    state, parts = processor.dump_parts()
    return save(log, partition, offset, state, spare, parts)


def restore(
    log: Log, partition: Partition, processor: StatefulProcessor, up_to: float = inf
) -> Snapshot | None:
    """Give a processor the state that `load` finds, if there is one."""
    if (saved := load(log, partition, up_to)) is None:
        return None
    processor.restore_parts(saved[1], _parts(log, partition, saved[0]))
    return saved[0]


def _parts(log: Log, partition: Partition, snapshot: Snapshot) -> Iterator[bytes]:
    waiting = deque(snapshot.parts)
    for digest, _, stored in (
        _read(log, partition, Assembly(), snapshot.stored_at) if waiting else ()
    ):
        if waiting and digest == waiting[0]:
            waiting.popleft()
            yield _decompressed(stored)
    if waiting:
        raise LogError(f"the snapshot of {partition} was replaced while it was being read")


def _read(
    log: Log, partition: Partition, assembly: Assembly, start: int | None = None
) -> Iterator[tuple[Digest, int, _Stored]]:
    """Yield each complete blob, with its hash and the offset of its first chunk."""
    at, first_seen = snapshots_of(partition), dict[Digest, int]()
    for record in read_until(
        log, log.starts([at]) if start is None else {at: start}, log.ends([at])
    ):
        with suppress(InputError):
            for chunk in unpack(record):
                first_seen.setdefault(chunk.digest, record.offset)
                if blob := assembly.add(chunk):
                    stored = msgspec.msgpack.decode(blob, type=_Stored)
                    require_format(f"a snapshot of {partition}", stored.format, FORMAT)
                    yield chunk.digest, first_seen.pop(chunk.digest), stored


def _decompressed(stored: _Stored) -> bytes:
    return (zlib.decompress if stored.format < 4 else zstandard.decompress)(stored.state)
