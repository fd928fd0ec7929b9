"""Entities by exact or approximate name."""

import zlib
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from pliant.models.graph.elements import Entity
from pliant.models.text import name_key

_BITS = 512
_MAX_NAMESAKES = 16
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("people", "person"))


class NameIndex:
    """Keyed by `name_key`. A name's sketch is one bit for each of its character pairs and triples.

    faiss finds the nearest sketches by Hamming distance, at 64 bytes a name.
    """

    def __init__(self) -> None:
        self._entities: dict[str, dict[str, None]] = {}
        self._keys: list[str] = []  # by position in the faiss index, which only grows
        import faiss  # slow to import, and most commands look up no name

        self._sketches = faiss.IndexBinaryFlat(_BITS)

    def add(self, entity: str, keys: Iterable[str]) -> None:
        for key in filter(None, keys):
            if key not in self._entities:
                self._keys.append(key)
            self._entities.setdefault(key, {})[entity] = None

    def remove(self, entity: str, keys: Iterable[str]) -> None:
        for key in keys:
            self._entities.get(key, {}).pop(entity, None)

    def exact(self, key: str) -> Collection[str]:
        return self._entities.get(key, ())

    def nearest(self, keys: Sequence[str], count: int) -> list[list[str]]:
        """For each key, up to `count` similar names that some entity still bears."""
        import faiss

        self.warm()
        # faiss's threads would spin on after so small a search, and slow the encoder that is next.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        _, positions = self._sketches.search(_sketch(keys), count)
        faiss.omp_set_num_threads(threads)
        # faiss pads with -1 when it has too few names.
        found = [[self._keys[n] for n in row if n >= 0] for row in positions.tolist()]
        return [[key for key in row if self._entities[key]] for row in found]

    def warm(self) -> None:
        """Sketch the names added since the last search."""
        while waiting := self._keys[self._sketches.ntotal : self._sketches.ntotal + 10_000]:
            self._sketches.add(_sketch(waiting))


class Directory:
    """Declared entities by exact name and by type, both keyed by `name_key`."""

    def __init__(self) -> None:
        self._by_name: dict[str, tuple[str, ...]] = {}
        self._by_type: dict[str, set[str]] = {}

    def replace(self, old: Entity, new: Entity) -> None:
        self._by_type.get(name_key(old.type or ""), set()).discard(old.id)
        if new.type:
            self._by_type.setdefault(name_key(new.type), set()).add(new.id)
        for key in map(name_key, old.names):
            if key in self._by_name:
                self._by_name[key] = tuple(each for each in self._by_name[key] if each != old.id)
        for key in set(map(name_key, new.names)):
            self._by_name[key] = (*self.named(key)[-_MAX_NAMESAKES:], new.id)

    def named(self, key: str) -> tuple[str, ...]:
        return self._by_name.get(key, ())

    def of_type(self, key: str) -> Collection[str]:
        """The key may be an English plural."""
        keys = [key, *(key.removesuffix(end) + new for end, new in _PLURALS if key.endswith(end))]
        return next((self._by_type[each] for each in keys if self._by_type.get(each)), ())


def _sketch(keys: Sequence[str]) -> NDArray[np.uint8]:
    bits = np.zeros((len(keys), _BITS), dtype=bool)
    for row, key in zip(bits, keys, strict=True):
        padded = f"<{key}>"
        grams = (padded[n : n + size] for size in (2, 3) for n in range(len(padded) - size + 1))
        row[[zlib.crc32(gram.encode()) % _BITS for gram in grams]] = True
    return np.packbits(bits, axis=1)
