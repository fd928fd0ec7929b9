"""Splitting a blob that may not fit in one record into chunks, and reassembling it."""

from collections.abc import Iterator

from msgspec import Struct

from pliant.models.registry.manifest import Digest, digest

CHUNK_BYTES = 500_000


class Chunk(Struct, frozen=True, array_like=True, tag="chunk"):
    digest: Digest
    """The hash of the whole blob, which both identifies and verifies it."""
    index: int
    count: int
    data: bytes


def split(blob: bytes) -> Iterator[Chunk]:
    blob_digest, starts = digest(blob), range(0, max(1, len(blob)), CHUNK_BYTES)
    for index, start in enumerate(starts):
        yield Chunk(blob_digest, index, len(starts), blob[start : start + CHUNK_BYTES])


class Assembly(Struct):
    """Reassembles blobs from chunks that arrive in any order."""

    unfinished: dict[Digest, dict[int, bytes]] = {}

    def add(self, chunk: Chunk) -> bytes | None:
        """Add a chunk. Return the blob if it is now complete and matches its hash."""
        parts = self.unfinished.setdefault(chunk.digest, {})
        parts[chunk.index] = chunk.data
        if len(parts) < chunk.count:
            return None
        blob = b"".join(parts[index] for index in sorted(parts))
        if digest(blob) != chunk.digest:
            return None  # a good copy of the damaged chunk may yet come
        del self.unfinished[chunk.digest]
        return blob

    def keep_latest(self, count: int) -> None:
        for blob_digest in list(self.unfinished)[:-count]:
            del self.unfinished[blob_digest]
