"""An index of facts by object, for following a relation backwards."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_SHIFT = 32
_LOW_BITS = (1 << _SHIFT) - 1

Numbers = NDArray[np.int64]


class Triples(NamedTuple):
    """Three columns of term numbers."""

    subjects: Numbers
    relations: Numbers
    objects: Numbers


class _Run(NamedTuple):
    """Triples that are sorted by object and then by relation."""

    keys: Numbers  # the object in the high bits and the relation in the low ones, sorted
    subjects: NDArray[np.int32]

    def triples(self, rows: slice | NDArray[np.bool] = slice(None)) -> Triples:
        keys = self.keys[rows]
        return Triples(self.subjects[rows].astype(np.int64), keys & _LOW_BITS, keys >> _SHIFT)


class ObjectIndex:
    """Every (subject, relation, object) that was ever asserted, in 12 bytes each.

    The triples lie in sorted runs that at least halve in size, as in a log-structured merge tree,
    so an update does not sort the whole graph. Validity is left to the index by subject.
    """

    def __init__(self) -> None:
        self._unsorted = (array("i"), array("i"), array("i"))
        self._runs: list[_Run] = []

    def add(
        self, subjects: Sequence[int], relations: Sequence[int], objects: Sequence[int]
    ) -> None:
        """Append triples, which can be found after the next `flush`."""
        for column, numbers in zip(self._unsorted, (subjects, relations, objects), strict=True):
            column.extend(numbers)

    def flush(self) -> Triples | None:
        """Index the triples that were added since the last call, and return them."""
        if not self._unsorted[0]:
            return None
        subjects, relations, objects = (np.array(column, np.int32) for column in self._unsorted)
        self._unsorted = (array("i"), array("i"), array("i"))
        added = run = _sorted(objects.astype(np.int64) << _SHIFT | relations, subjects)
        while self._runs and len(self._runs[-1].keys) < 2 * len(run.keys):
            older = self._runs.pop()
            run = _sorted(np.append(older.keys, run.keys), np.append(older.subjects, run.subjects))
        self._runs.append(run)
        return added.triples()

    def subjects(self, object_: int, relation: int) -> list[int]:
        """Return the subjects that have had this object under this relation."""
        key = object_ << _SHIFT | relation
        found: set[int] = set()
        for run in self._runs:
            first, last = run.keys.searchsorted([key, key + 1])
            found.update(run.subjects[first:last].tolist())
        return list(found)

    def leading_to(self, object_: int) -> list[Triples]:
        """Return the triples that have this object."""
        bounds = [object_ << _SHIFT, (object_ + 1) << _SHIFT]
        return [run.triples(slice(*run.keys.searchsorted(bounds))) for run in self._runs]

    def subjects_of(self, relation: int) -> list[int]:
        """Return the subjects that have had this relation. This scans the index."""
        found = [run.subjects[(run.keys & _LOW_BITS) == relation] for run in self._runs]
        subjects: list[int] = np.unique(np.concatenate(found)).tolist() if found else []
        return subjects

    def touching(self, terms: Sequence[int]) -> list[Triples]:
        """Return the triples whose subject or object is one of these. This scans the index."""
        return [
            run.triples(np.isin(run.subjects, terms) | np.isin(run.keys >> _SHIFT, terms))
            for run in self._runs
        ]


def _sorted(keys: Numbers, subjects: NDArray[np.int32]) -> _Run:
    order = np.argsort(keys, kind="stable")
    return _Run(keys[order], subjects[order])
