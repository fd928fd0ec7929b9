"""Storing a processor's state in the log, so that any worker can take over with a short replay."""

import zlib
from contextlib import suppress
from math import inf
from typing import NamedTuple

import msgspec
import structlog
from msgspec import Struct

from pliant.models.errors import InputError, require_format
from pliant.streams.events.chunks import Assembly, split
from pliant.streams.events.envelopes import pack, unpack
from pliant.streams.log.interface import Log, read_all
from pliant.streams.log.topics import Partition, snapshots_of

FORMAT = 3
"""Format 2 added the query parser's examples, and format 3 the regression set, aliases and ended
relations. An older worker would silently drop them."""

_logger = structlog.get_logger()


class _Stored(Struct):
    format: int
    offset: int
    state: bytes


class Snapshot(NamedTuple):
    offset: int = 0
    """The first record that the state has not seen."""
    size: int = 0
    """The state's size in bytes, before compression."""
    stored_at: int = 0
    """The offset of its first chunk in the snapshot partition."""


def save(
    log: Log, partition: Partition, offset: int, state: bytes, spare: Snapshot | None
) -> Snapshot:
    """Store a snapshot, and delete those before `spare`. With no spare, delete all earlier ones.

    Every chunk carries the hash of the whole, so a snapshot that was cut short never loads.
    """
    snapshot_partition = snapshots_of(partition)
    blob = msgspec.msgpack.encode(_Stored(FORMAT, offset, zlib.compress(state, 1)))
    offsets = log.append(list(pack(snapshot_partition, split(blob))))
    if first_kept := spare.stored_at if spare else offsets[0]:
        log.truncate(snapshot_partition, first_kept)
    return Snapshot(offset, len(state), offsets[0])


def load(log: Log, partition: Partition, up_to: float = inf) -> tuple[Snapshot, bytes] | None:
    """Return the complete snapshot with the highest offset `up_to` some limit, and its state.

    That need not be the last one, since a worker that was frozen may write a stale snapshot late.
    """
    best: tuple[_Stored, int] | None = None
    assembly, first_seen = Assembly(), dict[str, int]()
    for record in read_all(log, [snapshots_of(partition)]):
        with suppress(InputError):
            for chunk in unpack(record):
                stored_at = first_seen.setdefault(chunk.digest, record.offset)
                if blob := assembly.add(chunk):
                    stored = msgspec.msgpack.decode(blob, type=_Stored)
                    require_format(f"a snapshot of {partition}", stored.format, FORMAT)
                    if (best[0].offset if best else -1) < stored.offset <= up_to:
                        best = stored, stored_at
    if assembly.unfinished:
        _logger.warning("skipped an incomplete snapshot", partition=str(partition))
    if best is None:
        return None
    state = zlib.decompress(best[0].state)
    return Snapshot(best[0].offset, len(state), best[1]), state
