"""Lists of byte strings and of names in a snapshot, which are searched without being loaded."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from pliant.models.graph.snapshot.layout import Array, Arrays

_TERMINATOR = b"\n"
_ITEMS_AT_ONCE = 100_000


class Blobs:
    """A list of byte strings. Each ends with a line break, which is not part of it."""

    def __init__(self, arrays: Mapping[str, Array], name: str) -> None:
        self._bounds = arrays[f"{name}.bounds"]
        self._bound, self._data = self._bounds.data, arrays[f"{name}.data"].data

    def __len__(self) -> int:
        return len(self._bound) - 1

    def get(self, index: int) -> memoryview:
        return self._data[self._bound[index] : self._bound[index + 1] - 1]

    def take(self, indexes: Array) -> list[memoryview]:
        firsts, lasts = self._bounds[indexes].tolist(), (self._bounds[indexes + 1] - 1).tolist()
        return list(map(self._data.__getitem__, map(slice, firsts, lasts)))

    @staticmethod
    def arrays(name: str, items: Iterable[bytes | memoryview]) -> Arrays:
        remaining, lengths = iter(items), [np.zeros(1, np.int64)]
        yield f"{name}.data", np.zeros(0, np.uint8)
        while batch := list(islice(remaining, _ITEMS_AT_ONCE)):
            lengths.append(np.fromiter(map(len, batch), np.int64, len(batch)) + 1)
            yield f"{name}.data", np.frombuffer(_TERMINATOR.join([*batch, b""]), np.uint8)
        yield f"{name}.bounds", np.cumsum(np.concatenate(lengths))


class HashedBlobs(Blobs):
    """A list of different byte strings, with a hash table from each to its index."""

    def __init__(self, arrays: Mapping[str, Array], name: str) -> None:
        super().__init__(arrays, name)
        self._buckets, self._members = (
            arrays[f"{name}.buckets"].data,
            arrays[f"{name}.members"].data,
        )

    def find(self, item: bytes) -> int | None:
        bucket = zlib.crc32(item) % (len(self._buckets) - 1)
        for index in self._members[self._buckets[bucket] : self._buckets[bucket + 1]]:
            if self._data[self._bound[index] : self._bound[index + 1] - 1] == item:
                return index
        return None

    @staticmethod
    def arrays(name: str, items: Iterable[bytes | memoryview]) -> Arrays:
        listed = list(items)
        yield from Blobs.arrays(name, listed)
        count = len(listed) + 1
        buckets = np.fromiter(map(zlib.crc32, listed), np.int64, len(listed)) % count
        sizes = np.bincount(buckets, minlength=count)
        yield f"{name}.buckets", np.append(0, np.cumsum(sizes)).astype(np.int32)
        yield f"{name}.members", np.argsort(buckets).astype(np.int32)


class Lines(Blobs, Sequence[str]):
    """Texts that have no line break, so that a range of them is decoded in one step."""

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return str(self.get(index), "utf-8")
        first, last, _ = index.indices(len(self))
        return str(self._data[self._bound[first] : self._bound[last]], "utf-8").split("\n")[:-1]

    def containing(self, text: str) -> Iterator[str]:
        for found in re.finditer(re.escape(text.encode()), self._data):
            yield self[bisect_right(self._bound, found.start()) - 1]


class StoredNames:
    """Maps each `name_key` to the numbers of the terms that have that name."""

    def __init__(self, arrays: Mapping[str, Array], name: str) -> None:
        self.by_start = Lines(arrays, f"{name}.keys")
        self.by_end = Lines(arrays, f"{name}.reversed")
        """The keys spelt backwards. Both lists are sorted."""
        self._keys = HashedBlobs(arrays, f"{name}.keys")
        self._bounds, self._terms = arrays[f"{name}.bounds"].data, arrays[f"{name}.terms"].data

    def terms_of(self, key: str) -> Sequence[int]:
        index = self._keys.find(key.encode(errors="replace"))
        return () if index is None else self._terms[self._bounds[index] : self._bounds[index + 1]]

    def items(self) -> Iterator[tuple[str, Sequence[int]]]:
        for index, key in enumerate(self.by_start[:]):
            yield key, self._terms[self._bounds[index] : self._bounds[index + 1]]

    @staticmethod
    def arrays(name: str, named: Iterable[tuple[str, Sequence[int]]], renumbered: Array) -> Arrays:
        """`named` must be sorted by key. `renumbered` gives each term's number in the snapshot."""
        keys: list[str] = []
        counts = [0]

        def noted(pair: tuple[str, Sequence[int]]) -> Sequence[int]:
            keys.append(pair[0])
            counts.append(len(pair[1]))
            return pair[1]

        yield f"{name}.terms", renumbered[np.fromiter(chain.from_iterable(map(noted, named)), int)]
        yield f"{name}.bounds", np.cumsum(counts)
        yield from HashedBlobs.arrays(f"{name}.keys", map(str.encode, keys))
        yield from Blobs.arrays(f"{name}.reversed", map(str.encode, sorted(k[::-1] for k in keys)))
