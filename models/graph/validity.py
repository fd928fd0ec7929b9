"""The graph rules: how the deltas of one subject and relation become intervals.

The result depends on the set of deltas, never on their order of arrival. docs/reference/events.md states
the rules; tests/graph/test_rules.py checks this file against a literal reading of them.
"""

from collections.abc import Iterable
from operator import attrgetter

from pliant.models.graph.deltas import FactDelta, Object, Stamp
from pliant.models.time import ALWAYS, FOREVER, Instant

Ends = dict[tuple[Object, Instant], Instant]
"""The end of each interval, by its object and start."""

_recorded = attrgetter("stamp")


class Timeline:
    """Takes a delta that comes in order in constant time, and starts over for a late one."""

    def __init__(self) -> None:
        self._deltas: list[FactDelta] = []
        self._past = _Past()
        self._sweep = _Sweep()

    def extend(self, deltas: Iterable[FactDelta]) -> Ends:
        """Take more deltas, and return the intervals that changed."""
        arrived = sorted(deltas, key=_recorded)
        self._deltas += arrived
        changed: Ends = {}
        for delta in arrived:
            start = self._past.start_of(delta)
            if not self._comes_last(delta, start):
                return changed | self._start_over()
            self._past.record(delta)
            changed |= self._sweep.apply(delta, start)
        return changed

    def _comes_last(self, delta: FactDelta, start: Instant) -> bool:
        if self._past.latest is not None and delta.stamp < self._past.latest:
            return False
        nothing_can_end_it = delta.op == "add" and not self._past.may_have_ended(delta.object)
        return nothing_can_end_it or start >= self._sweep.last_cut

    def _start_over(self) -> Ends:
        before = self._sweep.ends
        self._past, self._sweep = _Past(), _Sweep()
        self._deltas.sort(key=_recorded)
        started = []
        for delta in self._deltas:
            started.append((self._past.start_of(delta), delta))
            self._past.record(delta)
        for start, delta in sorted(started, key=lambda pair: pair[0]):
            self._sweep.apply(delta, start)
        after = self._sweep.ends
        withdrawn = {key: key[1] for key in before if key not in after}
        return withdrawn | {key: end for key, end in after.items() if before.get(key) != end}


class _Past:
    """What was recorded so far, which decides when an undated delta starts."""

    def __init__(self) -> None:
        self.latest: Stamp | None = None
        self._ended: set[Object | None] = set()  # None stands for any object

    def start_of(self, delta: FactDelta) -> Instant:
        if delta.valid_from is not None:
            return delta.valid_from
        if delta.op == "set" and self.latest is None:
            return ALWAYS
        if delta.op == "add" and not self.may_have_ended(delta.object):
            return ALWAYS
        return delta.stamp.time

    def may_have_ended(self, object_: Object | None) -> bool:
        return None in self._ended or object_ in self._ended

    def record(self, delta: FactDelta) -> None:
        self.latest = delta.stamp
        if delta.op != "add":
            self._ended.add(delta.object if delta.op == "remove" else None)


class _Sweep:
    """Applies deltas in the order of their starts."""

    def __init__(self) -> None:
        self.ends: Ends = {}
        self.last_cut = ALWAYS
        self._uncut: dict[Object, list[Instant]] = {}

    def apply(self, delta: FactDelta, start: Instant) -> Ends:
        changed: Ends = {}
        if delta.op != "add":
            self.last_cut = start
            for object_ in self._covered_by(delta):
                changed |= self._cut(object_, start)
        if delta.op != "remove" and delta.object is not None:
            key = (delta.object, start)
            end = FOREVER if delta.valid_to is None else max(start, delta.valid_to)
            self._uncut.setdefault(delta.object, []).append(start)
            if self.ends.get(key) != end:
                changed[key] = self.ends[key] = end
        return changed

    def _covered_by(self, delta: FactDelta) -> list[Object]:
        if delta.op == "set":
            return [other for other in self._uncut if other != delta.object]
        return list(self._uncut) if delta.object is None else [delta.object]

    def _cut(self, object_: Object, at: Instant) -> Ends:
        starts = self._uncut.pop(object_, [])
        if later := [start for start in starts if start > at]:
            self._uncut[object_] = later
        cut = {(object_, start): at for start in starts if start <= at < self.ends[object_, start]}
        self.ends |= cut
        return cut
