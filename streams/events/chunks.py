"""Splitting a blob that may not fit in one record into chunks, and reassembling it."""

import hashlib
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from pliant.models.registry.manifest import Digest, digest

CHUNK_BYTES = 500_000

_KEY = re.compile(rb',"[^"]*":')
_KEYS_A_PAGE = 32


class Chunk(Struct, frozen=True, array_like=True, tag="chunk"):
    digest: Digest
    """The hash of the whole blob, which both identifies and verifies it."""
    index: int
    count: int
    data: bytes


class Pages(Struct, frozen=True, array_like=True, tag="pages"):
    """Lists the pages that make up a blob, in order. Similar blobs share most of their pages."""

    digest: Digest
    pages: tuple[Digest, ...]


def paginate(blob: bytes) -> list[bytes]:
    """Cut a JSON text into pages, at places that depend only on the keys that follow them.

    Changing one value then changes one page (content-defined chunking).

    >>> text = b"{" + b",".join(b'"key %d":0' % n for n in range(500)) + b"}"
    >>> pages, changed = paginate(text), paginate(text.replace(b'"key 250":0', b'"key 250":1'))
    >>> b"".join(pages) == text, len(pages) > 5, len(set(changed) - set(pages))
    (True, True, 1)
    """
    cuts = [key.start() for key in _KEY.finditer(blob) if _starts_page(key[0])]
    return [blob[start:end] for start, end in pairwise([0, *cuts, len(blob)])]


def _starts_page(key: bytes) -> bool:
    return hashlib.blake2s(key, digest_size=1).digest()[0] % _KEYS_A_PAGE == 0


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
