"""An index of entities by exact or approximate name."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, islice
from operator import itemgetter
from typing import Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from pliant.models.graph.deltas import Object
from pliant.models.graph.snapshot.tables import StoredNames
from pliant.models.graph.terms import Terms

_BITS = 512
_MIXER = np.uint32(0x9E3779B1)  # multiplying by it spreads any change to the top bits
_MAX_SKETCHED = 50_000
_AROUND = 400

Named = TypeVar("Named", bound=Object)


class NameIndex(Generic[Named]):
    """Maps a `name_key` to the entities that have that name, and finds similar keys.

    A key's sketch is a bit vector of its hashed character pairs and triples. faiss finds the
    nearest sketches by Hamming distance, but it scans them all. So beyond `_MAX_SKETCHED`, keys
    move to two sorted lists, where a search compares only those that begin or end alike. A snapshot
    has such lists too, which are read in place.
    """

    def __init__(self, terms: Terms, stored: StoredNames | None = None) -> None:
        import faiss  # slow to import, and most commands look up no name

        self._entities: dict[str, Named | dict[Named, None]] = {}  # most names have one entity
        self._keys: list[str] = []  # by position in the faiss index
        self._sketches = faiss.IndexBinaryFlat(_BITS)
        self._by_start: list[str] = []
        self._by_end: list[str] = []  # of keys spelt backwards
        self._sketched_by_start: list[str] = []
        self._sketched_by_end: list[str] = []
        self._terms, self._stored = terms, None
        if stored and len(stored.by_start) > _MAX_SKETCHED:
            self._stored = stored
        elif stored:
            for key, numbers in stored.items():
                for number in numbers:
                    self.add(cast(Named, terms.at(number)), [key])

    def add(self, entity: Named, keys: Iterable[str]) -> None:
        for key in filter(None, keys):
            named = self._own(key)
            if named is None:
                self._keys.append(key)
                self._entities[key] = entity
            elif isinstance(named, dict):
                named[entity] = None
            elif named != entity:
                self._entities[key] = dict.fromkeys((named, entity))

    def remove(self, entity: Named, keys: Iterable[str]) -> None:
        for key in keys:
            if isinstance(named := self._own(key), dict):
                named.pop(entity, None)
            elif named == entity:
                self._entities[key] = {}

    def exact(self, key: str) -> Collection[Named]:
        if (named := self._entities.get(key)) is None:
            return self._stored_named(key)
        return named if isinstance(named, dict) else (named,)

    def nearest(self, keys: Sequence[str], count: int) -> list[list[str]]:
        """Return, for each key, similar keys that are still in use: `count` from each index."""
        import faiss

        if not keys:
            return []
        self.warm()
        # After so small a search, faiss's idle threads would spin and slow down the encoder.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        _, positions = self._sketches.search(_sketch(keys), count)
        faiss.omp_set_num_threads(threads)
        # faiss pads with -1 when it has too few names.
        found = [[self._keys[n] for n in row if n >= 0] for row in positions.tolist()]
        for by_start, by_end in self._long_lists():
            for key, row in zip(keys, found, strict=True):
                row += _most_similar_nearby(key, by_start, count)
                row += (name[::-1] for name in _most_similar_nearby(key[::-1], by_end, count))
        return [list(filter(self._is_used, dict.fromkeys(row))) for row in found]

    def extending(self, key: str, count: int) -> list[str]:
        """Return up to `count` longer names that begin with a key, and as many that end with it."""
        self.warm()
        lists = [*self._long_lists(), (self._sketched_by_start, self._sketched_by_end)]
        found = [name for by_start, _ in lists for name in _beginning_with(key, by_start, count)]
        for _, by_end in lists:
            found += (name[::-1] for name in _beginning_with(key[::-1], by_end, count))
        return list(filter(self._is_used, found))

    def containing(self, key: str, count: int) -> list[str]:
        """Return up to `count` names that have a key anywhere in them. It scans all names."""
        own = (name for name in self._entities if key in name)
        found = chain(own, self._stored.by_start.containing(key) if self._stored else ())
        return list(dict.fromkeys(islice(filter(self._is_used, found), count)))

    def numbered(self) -> Iterator[tuple[str, Sequence[int]]]:
        """Yield the keys in sorted order, each with the numbers of its entities."""
        own = (
            (key, [self._terms[named] for named in self.exact(key)])
            for key in sorted(self._entities)
        )
        stored = self._stored.items() if self._stored else ()
        kept = (pair for pair in stored if pair[0] not in self._entities)
        return (pair for pair in merge(kept, own, key=itemgetter(0)) if pair[1])

    def warm(self) -> None:
        """Index the names added since the last search."""
        if len(self._keys) > _MAX_SKETCHED:
            self._by_start += self._keys
            self._by_end += [key[::-1] for key in self._keys]
            self._by_start.sort()
            self._by_end.sort()
            self._keys, self._sketched_by_start, self._sketched_by_end = [], [], []
            self._sketches.reset()
        while waiting := self._keys[self._sketches.ntotal : self._sketches.ntotal + 10_000]:
            self._sketches.add(_sketch(waiting))
            self._sketched_by_start = sorted(self._sketched_by_start + waiting)
            self._sketched_by_end = sorted(self._sketched_by_end + [key[::-1] for key in waiting])

    def _own(self, key: str) -> Named | dict[Named, None] | None:
        """Return a key's entry to change. What the snapshot has for it is first copied."""
        if self._stored and key not in self._entities and (stored := self._stored_named(key)):
            self._entities[key] = dict.fromkeys(stored)
        return self._entities.get(key)

    def _stored_named(self, key: str) -> Sequence[Named]:
        if self._stored and (numbers := self._stored.terms_of(key)):
            return cast(list[Named], list(map(self._terms.at, numbers)))
        return ()

    def _is_used(self, key: str) -> bool:
        return self._entities.get(key) != {}

    def _long_lists(self) -> list[tuple[Sequence[str], Sequence[str]]]:
        lists: list[tuple[Sequence[str], Sequence[str]]] = [(self._by_start, self._by_end)]
        lists += [(self._stored.by_start, self._stored.by_end)] if self._stored else []
        return [pair for pair in lists if len(pair[0])]


def _beginning_with(key: str, ordered: Sequence[str], count: int) -> list[str]:
    place = bisect_right(ordered, key)
    return [name for name in ordered[place : place + count] if name.startswith(key)]


def _most_similar_nearby(key: str, ordered: Sequence[str], count: int) -> list[str]:
    place = bisect_left(ordered, key)
    around = ordered[max(0, place - _AROUND) : place + _AROUND]
    return [name for name, *_ in process.extract(key, around, scorer=fuzz.ratio, limit=count)]


def _sketch(keys: Sequence[str]) -> NDArray[np.uint8]:
    """Return shape (keys, _BITS / 8). The keys are joined, so that NumPy hashes all at once."""
    text = "".join(f"<{key}>" for key in keys) + "<<"
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(keys) + 1), [*(len(key) + 2 for key in keys), 2])
    pairs = (codes[:-2] * _MIXER ^ codes[1:-1]) * _MIXER
    triples = (pairs ^ codes[2:]) * _MIXER
    bits = np.zeros((len(keys), _BITS), dtype=bool)
    for grams, last_owners in ((pairs, owners[1:-1]), (triples, owners[2:])):
        is_whole = owners[:-2] == last_owners
        bits[last_owners[is_whole], grams[is_whole] // (2**32 // _BITS)] = True
    return np.packbits(bits, axis=1)
