"""An index of facts by object, for following a relation backwards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pliant.models.graph.vectors import spans

_SHIFT = 32
_LOW_BITS = (1 << _SHIFT) - 1

Numbers = NDArray[np.int64]


class Triples(NamedTuple):
    """Three columns of term numbers."""

    subjects: Numbers
    relations: Numbers
    objects: Numbers


class Run(NamedTuple):
    """Triples that are sorted by object and then by relation."""

    keys: Numbers  # the object in the high bits and the relation in the low ones, sorted
    subjects: NDArray[np.int32]

    def triples(self, rows: slice | NDArray[np.bool] | Numbers = slice(None)) -> Triples:
        keys = self.keys[rows]
        return Triples(self.subjects[rows].astype(np.int64), keys & _LOW_BITS, keys >> _SHIFT)


class ObjectIndex:
    """Every (subject, relation, object) that was ever asserted, in 12 bytes each.

    The triples lie in sorted runs that at least halve in size, as in a log-structured merge tree,
    so an update does not sort the whole graph. Validity is left to the index by subject.
    """

    def __init__(self, stored: Run | None = None) -> None:
        self._stored = [stored] if stored else []
        self._runs: list[Run] = []

    def add(self, triples: Triples) -> None:
        keys = triples.objects << _SHIFT | triples.relations
        run = _sorted(keys, triples.subjects.astype(np.int32))
        while self._runs and len(self._runs[-1].keys) < 2 * len(run.keys):
            older = self._runs.pop()
            run = _sorted(np.append(older.keys, run.keys), np.append(older.subjects, run.subjects))
        self._runs.append(run)

    def subjects(self, object_: int, relation: int) -> NDArray[np.int32]:
        """Return the subjects that have had this object under this relation, some repeated."""
        key = object_ << _SHIFT | relation
        runs = (*self._stored, *self._runs)
        found = [run.subjects[slice(*run.keys.searchsorted([key, key + 1]))] for run in runs]
        return np.concatenate(found) if found else np.zeros(0, np.int32)

    def leading_to(self, objects: Sequence[int]) -> list[Triples]:
        """Return the triples that have one of these objects."""
        keys = np.array(objects, np.int64) << _SHIFT
        return [
            run.triples(spans(*run.keys.searchsorted([keys, keys + (1 << _SHIFT)])))
            for run in (*self._stored, *self._runs)
        ]


def _sorted(keys: Numbers, subjects: NDArray[np.int32]) -> Run:
    order = np.argsort(keys, kind="stable")
    return Run(keys[order], subjects[order])
