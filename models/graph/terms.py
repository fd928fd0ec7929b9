"""Numbering the terms of a graph, which are its ids and values."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from math import nan

import msgspec
import numpy as np

from pliant.models.graph.amounts import number_in
from pliant.models.graph.deltas import Object, Value
from pliant.models.graph.snapshot.layout import Array, Arrays, as_array
from pliant.models.graph.snapshot.tables import HashedBlobs

ENTITY, TEXT, INEXACT, NO_UNIT = range(4)
"""The kinds of terms. A float cannot hold an `INEXACT` number. Each unit is a further kind."""

_VALUE_MARK = b"\xff"  # no UTF-8 text has this byte
_VALUE = msgspec.msgpack.Decoder(Value)
_LOOKUPS_CACHED = 4096
_TERMS_AT_ONCE = 50_000


class Terms(dict[Object, int]):
    """`terms[term]` returns a term's number, and gives it the next one if it has none.

    A snapshot's terms come first, sorted by their text. It is a dict so that numbering a known term
    takes no Python code, but the dict holds only the terms that were numbered through it.
    """

    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self.added: list[Object] = []
        self.stored_count = 0
        self.units: list[str | None] = [None] * (NO_UNIT + 1)
        """The unit of each kind."""
        self._stored_kinds, self._stored_amounts = np.zeros(0, np.int32), np.zeros(0)
        self._kinds, self._amounts = array("i"), array("d")
        self._places: dict[int, int] = {}  # where added terms would be among the stored ones
        if arrays:
            stored = self._stored = HashedBlobs(arrays, "terms")
            self._find = lru_cache(_LOOKUPS_CACHED)(lambda term: stored.find(_encode(term)))
            self.stored_count = len(stored)
            self.units = msgspec.msgpack.decode(arrays["terms.units"].data)
            self._stored_kinds, self._stored_amounts = (
                arrays["terms.kinds"],
                arrays["terms.amounts"],
            )
        self._kind_of_unit = {unit: kind for kind, unit in enumerate(self.units)}

    def __missing__(self, term: Object) -> int:
        number = self.stored_number(term)
        if number is None:
            number = self.count
            self.added.append(term)
        return self.setdefault(term, number)

    @property
    def count(self) -> int:
        return self.stored_count + len(self.added)

    def number(self, term: Object) -> int | None:
        number = self.get(term)
        return self.stored_number(term) if number is None else number

    def stored_number(self, term: Object) -> int | None:
        return self._find(term) if self.stored_count else None

    def at(self, number: int) -> Object:
        if number >= self.stored_count:
            return self.added[number - self.stored_count]
        return _decode(self._stored.get(number))

    def take(self, numbers: Array) -> list[Object]:
        if len(numbers) and numbers.max() < self.stored_count:
            return list(map(_decode, self._stored.take(numbers)))
        return list(map(self.at, numbers.tolist()))

    def each(self, numbers: Array) -> Iterator[Object]:
        """As `take`, but a part at a time."""
        first, size = 0, 16
        while first < len(numbers):
            yield from self.take(numbers[first : first + size])
            first, size = first + size, min(8 * size, _TERMS_AT_ONCE)

    def kinds(self, numbers: Array) -> Array:
        self._classify_added()
        return _gather(self._stored_kinds, np.array(self._kinds, np.int32), numbers)

    def amounts(self, numbers: Array) -> Array:
        """Return each term's number in its own unit, or NaN."""
        self._classify_added()
        return _gather(self._stored_amounts, np.array(self._amounts), numbers)

    def ranks(self, numbers: Array) -> Array:
        """Return keys that sort these terms as their texts do."""
        is_added = numbers >= self.stored_count
        if not is_added.any():
            return numbers
        added = sorted(np.unique(numbers[is_added]).tolist(), key=self._text_at)
        fractions = np.arange(1, len(added) + 1) / (len(added) + 1)
        by_number = np.zeros(len(self.added))
        places = np.array(list(map(self._place, added)))
        by_number[np.array(added) - self.stored_count] = places - 1 + fractions
        ranks = numbers.astype(float)
        ranks[is_added] = by_number[numbers[is_added] - self.stored_count]
        return ranks

    def arrays(self, order: Array) -> Arrays:
        """Yield the arrays for a snapshot, which has the terms in this order."""
        yield from HashedBlobs.arrays("terms", map(_encode, self.each(order)))
        yield "terms.kinds", self.kinds(order)
        yield "terms.amounts", self.amounts(order)
        yield "terms.units", as_array(self.units)

    def _text_at(self, number: int) -> str:
        return str(self.at(number))

    def _place(self, number: int) -> int:
        if self.stored_count and number not in self._places:
            stored = range(self.stored_count)
            self._places[number] = bisect_left(stored, self._text_at(number), key=self._text_at)
        return self._places.get(number, 0)

    def _classify_added(self) -> None:
        for term in self.added[len(self._kinds) :]:
            amount = number_in(term)
            if isinstance(term, str):
                kind = ENTITY
            elif amount is None:
                kind = TEXT
            elif isinstance(amount, int) and abs(amount) >= 2**53:
                kind = INEXACT
            elif (kind := self._kind_of_unit.setdefault(term.unit, len(self.units))) == len(
                self.units
            ):
                self.units.append(term.unit)
            self._kinds.append(kind)
            self._amounts.append(nan if amount is None else amount)


class Ids(Collection[str]):
    """The ids of some entities, which are decoded only as they are read."""

    def __init__(self, terms: Terms, numbers: Array) -> None:
        self._terms, self._numbers = terms, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._terms.each(self._numbers))

    def __contains__(self, entity: object) -> bool:
        return isinstance(entity, str) and self._terms.number(entity) in self._numbers


def _gather(stored: Array, added: Array, numbers: Array) -> Array:
    if not len(stored):
        return added.take(numbers)
    found = stored.take(numbers, mode="clip")
    if len(added):
        places = np.flatnonzero(numbers >= len(stored))
        found[places] = added[numbers[places] - len(stored)]
    return found


def _encode(term: Object) -> bytes:
    if isinstance(term, str):
        return term.encode(errors="surrogatepass")
    value = term.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)  # since 2.0 and 2 are one term
    return _VALUE_MARK + msgspec.msgpack.encode((value, term.unit))


def _decode(encoded: memoryview) -> Object:
    if encoded[:1] == _VALUE_MARK:
        return _VALUE.decode(encoded[1:])
    return str(encoded, "utf-8", "surrogatepass")
