"""Every delta that the graph versioner has seen: compressed, and indexed by what it can affect."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

import msgspec
import numpy as np
import zstandard
from msgspec import Struct
from numpy.typing import NDArray

from pliant.models.graph.deltas import Declaration, Delta

_BLOCK = 128  # deltas
_BLOCKS_A_PART = 512
_KEYS_A_PART = 500_000
_BLOCKS_CACHED = 256
_SUBJECT_BITS, _OBJECT_BITS, _BELOW_SUBJECT = 0xFFFF_FFF0, 24, (1 << 36) - 1
_RELATIONS, _OBJECTS = (1 << 12) - 1, (1 << _OBJECT_BITS) - 1

_DELTA = msgspec.msgpack.Decoder(Delta)
_ENCODED = msgspec.msgpack.Decoder(list[bytes])

Keys = NDArray[np.uint64]


KeyRange = tuple[int, int]
"""The first and the last of some keys. Hashes may collide, so it can cover other deltas too."""


def relation_key(subject: str, relation: str | None) -> int:
    """Return the first key of a subject's relation, which is that of its sets and removes.

    A key is the hashes of a subject, a relation and an object. None stands for no relation.
    """
    code = 0 if relation is None else 1 + zlib.crc32(relation.encode()) % _RELATIONS
    return (zlib.crc32(subject.encode()) & _SUBJECT_BITS) << 32 | code << _OBJECT_BITS


def delta_key(first: int, delta: Delta) -> int:
    """Return a delta's key, given its `relation_key`."""
    if isinstance(delta, Declaration):
        return first + _OBJECTS
    return (
        first + 1 + zlib.crc32(str(delta.object).encode()) % _OBJECTS
        if delta.op == "add"
        else first
    )


def subject_range(key: int) -> KeyRange:
    """Return the keys of the same subject. The first is that of removes that name no relation."""
    return key & ~_BELOW_SUBJECT, key | _BELOW_SUBJECT


def relation_range(first: int) -> KeyRange:
    return first, first + _OBJECTS


class _Part(Struct, array_like=True):
    """A piece of the store, for a snapshot."""

    name: str
    data: list[bytes]


class SortedKeys:
    """A set of (key, number) pairs in sorted runs, as in a log-structured merge tree."""

    def __init__(self, has_numbers: bool) -> None:
        self._runs: list[tuple[Keys, NDArray[np.uint32]]] = []
        self._has_numbers = has_numbers

    def __len__(self) -> int:
        return sum(len(keys) for keys, _ in self._runs)

    def add(self, keys: Keys, first_number: int = 0) -> None:
        """Add keys, with successive numbers."""
        count = len(keys) if self._has_numbers else 0
        numbers = np.arange(first_number, first_number + count, dtype=np.uint32)
        parts = [(keys, numbers)]
        while self._runs and len(self._runs[-1][0]) < 2 * sum(len(own) for own, _ in parts):
            parts.insert(0, self._runs.pop())
        keys, numbers = (np.concatenate(columns) for columns in zip(*parts, strict=True))
        del parts
        if self._has_numbers:
            numbers = numbers[np.argsort(keys, kind="stable")]
        keys.sort(kind="stable")
        self._runs.append((keys, numbers))

    def has(self, keys: Keys, width: int = 0) -> NDArray[np.bool]:
        """Return for each key whether it, or one of the next `width` keys, is in the set."""
        found, order = np.zeros(len(keys), bool), np.argsort(keys)  # sorted keys are found sooner
        wanted = keys[order]
        for run, _ in self._runs:
            next_keys = run.take(run.searchsorted(wanted), mode="clip")
            found[order] |= (next_keys >= wanted) & (next_keys - wanted <= width)
        return found

    def numbers(self, keys: KeyRange) -> list[int]:
        first, last = map(np.uint64, keys)
        found: list[int] = []
        for run, numbers in self._runs:
            found += numbers[run.searchsorted(first) : run.searchsorted(last, "right")].tolist()
        return found

    def parts(self, name: str) -> Iterator[_Part]:
        for keys, numbers in self._runs:
            for start in range(0, len(keys), _KEYS_A_PART):
                columns = (column[start : start + _KEYS_A_PART] for column in (keys, numbers))
                yield _Part(name, [column.tobytes() for column in columns])

    def restore(self, parts: Sequence[_Part]) -> None:
        if parts:
            keys = np.frombuffer(bytearray().join(part.data[0] for part in parts), np.uint64)
            numbers = np.frombuffer(b"".join(part.data[1] for part in parts), np.uint32)
            numbers = numbers[np.argsort(keys, kind="stable")] if self._has_numbers else numbers
            keys.sort(kind="stable")
            self._runs = [(keys, numbers)]


class DeltaStore:
    """Takes some 60 bytes for a delta. Its number is its place in order of arrival."""

    def __init__(self) -> None:
        self._ids = SortedKeys(has_numbers=False)  # a 64-bit hash of each delta's id
        self._index = SortedKeys(has_numbers=True)
        self._blocks: list[bytes] = []
        self._unsealed: list[bytes] = []
        self._compressor = zstandard.ZstdCompressor(level=1)
        blocks, decompressor = self._blocks, zstandard.ZstdDecompressor()
        self._block = lru_cache(_BLOCKS_CACHED)(
            lambda number: _ENCODED.decode(decompressor.decompress(blocks[number]))
        )

    @property
    def seen(self) -> int:
        return len(self._ids)

    def unseen(self, deltas: Iterable[Delta]) -> list[Delta]:
        """Record the deltas' ids, and return the first delta with each id that is new."""
        by_hash: dict[bytes, Delta] = {}
        for delta in deltas:
            by_hash.setdefault(
                hashlib.blake2b(delta.stamp.id.encode(), digest_size=8).digest(), delta
            )
        hashes = np.frombuffer(b"".join(by_hash), ">u8").astype(np.uint64)
        is_new = ~self._ids.has(hashes)
        self.add_ids(hashes[is_new])
        return [delta for delta, new in zip(by_hash.values(), is_new.tolist(), strict=True) if new]

    def add_ids(self, hashes: Keys) -> None:
        if len(hashes):
            self._ids.add(hashes)

    def add(self, deltas: Sequence[Delta], keys: Sequence[int]) -> None:
        if not deltas:
            return
        self._index.add(np.array(keys, np.uint64), _BLOCK * len(self._blocks) + len(self._unsealed))
        encoded = [*self._unsealed, *map(msgspec.msgpack.encode, deltas)]
        whole = len(encoded) - len(encoded) % _BLOCK
        for start in range(0, whole, _BLOCK):
            block = msgspec.msgpack.encode(encoded[start : start + _BLOCK])
            # The compressor's result keeps the room that it had reserved, and a copy does not.
            self._blocks.append(bytes(memoryview(self._compressor.compress(block))))
        self._unsealed = encoded[whole:]

    def known(self, keys: Iterable[int]) -> set[int]:
        """Return those of the keys that some delta has."""
        wanted = np.fromiter(keys, np.uint64)
        return set(wanted[self._index.has(wanted)].tolist())

    def used(self, relation_keys: Iterable[int]) -> set[int]:
        """Return those of the `relation_key`s under which there is some delta."""
        wanted = np.fromiter(relation_keys, np.uint64)
        return set(wanted[self._index.has(wanted, _OBJECTS)].tolist())

    def read(self, subject: str, ranges: Iterable[KeyRange]) -> list[Delta]:
        """Return a subject's deltas in these ranges, in order of arrival."""
        numbers = sorted({number for keys in ranges for number in self._index.numbers(keys)})
        places = (divmod(number, _BLOCK) for number in numbers)
        sealed = len(self._blocks)
        encoded = ((self._block(b) if b < sealed else self._unsealed)[n] for b, n in places)
        return [delta for delta in map(_DELTA.decode, encoded) if delta.subject == subject]

    def dump(self) -> Iterator[bytes]:
        """Yield the store in parts, so that it is never held twice."""
        starts = range(0, len(self._blocks), _BLOCKS_A_PART)
        blocks = (_Part("blocks", self._blocks[start : start + _BLOCKS_A_PART]) for start in starts)
        for parts in (self._ids.parts("ids"), self._index.parts("index"), blocks):
            yield from map(msgspec.msgpack.encode, parts)
        yield msgspec.msgpack.encode(_Part("unsealed", self._unsealed))

    def restore(self, dumped: Iterable[bytes]) -> None:
        parts = (msgspec.msgpack.decode(part, type=_Part) for part in dumped)
        for name, own in groupby(parts, attrgetter("name")):
            if name in ("ids", "index"):
                (self._ids if name == "ids" else self._index).restore(list(own))
            else:
                held = self._blocks if name == "blocks" else self._unsealed
                held += (encoded for part in own for encoded in part.data)
