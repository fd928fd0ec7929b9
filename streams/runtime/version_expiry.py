"""Deleting old versions, with the models that only they name."""

from collections.abc import Mapping, Set
from typing import NamedTuple

import structlog

from pliant.models.registry.manifest import Digest, Manifest
from pliant.models.time import SECOND
from pliant.streams.client.model_store import (
    ARTIFACTS,
    VERSIONS,
    entries_of,
    fetch_artifacts,
    versions_in,
)
from pliant.streams.events.chunks import Chunk, Pages
from pliant.streams.events.envelopes import pack
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log, read_all
from pliant.streams.log.topics import Partition, Topic
from pliant.streams.runtime.clock import now

_SHIFTS = Partition(Topic.SHIFTS)
_MIN_AGE = 20 * SECOND  # `pliant train` stores its artifacts a moment before its result
_COPIED_BYTES = 4_000_000

_logger = structlog.get_logger()


class InUse(NamedTuple):
    """What the controller may yet publish, at a moment when all its outputs were delivered."""

    artifacts: Set[Digest]
    end: int
    """The end of `policy-artifacts` at that moment."""


def expire_versions(log: Log, kept: int, in_use: InUse) -> None:
    """Keep the latest `kept` version events, and the artifacts that are in use or that they name.

    A log can delete only its oldest records, so the artifacts that stay are first copied to its
    end. Those of the events that expire now stay until the next time, since a rollback to one of
    them may be on its way to the controller.
    """
    records = list(read_all(log, [VERSIONS]))
    if len(records) <= kept:
        return
    cut, paged, young = in_use.end, dict[Digest, tuple[Digest, ...]](), now() - _MIN_AGE
    for record in read_all(log, [ARTIFACTS]):
        paged |= {e.digest: e.pages for e in entries_of(record) if isinstance(e, Pages)}
        cut = min(cut, record.offset) if record.time > young else cut
    _copy_to_end(log, in_use.artifacts | _named_by(log, versions_in(records), paged), cut)
    log.truncate(ARTIFACTS, cut)
    log.truncate(VERSIONS, records[-kept].offset)
    later = (r.offset for r in read_all(log, [_SHIFTS]) if r.time >= records[-kept].time)
    log.truncate(_SHIFTS, next(later, log.ends([_SHIFTS])[_SHIFTS]))
    _logger.info("versions expired", count=len(records) - kept)


def _named_by(
    log: Log, events: list[PolicyVersion], paged: Mapping[Digest, tuple[Digest, ...]]
) -> set[Digest]:
    """Return the events' manifests, with their pages and their models."""
    manifests = {key for e in events for key in (e.live_manifest, e.challenger_manifest) if key}
    parts = {key: paged.get(key, (key,)) for key in manifests}
    blobs = fetch_artifacts(log, {part for own in parts.values() for part in own})
    named = manifests | blobs.keys()
    for own in parts.values():
        named |= Manifest.from_bytes(b"".join(map(blobs.__getitem__, own))).artifacts()
    return named


def _copy_to_end(log: Log, wanted: Set[Digest], end: int) -> None:
    copied: set[tuple[Digest, int]] = set()
    waiting: list[Chunk | Pages] = []
    for record in read_all(log, [ARTIFACTS]):
        for entry in entries_of(record) if record.offset < end else ():
            identity = (entry.digest, hash(entry))
            if entry.digest in wanted and identity not in copied:
                copied.add(identity)
                waiting.append(entry)
        if sum(len(e.data) for e in waiting if isinstance(e, Chunk)) > _COPIED_BYTES:
            log.append(list(pack(ARTIFACTS, waiting)))
            waiting = []
    log.append(list(pack(ARTIFACTS, waiting)))
