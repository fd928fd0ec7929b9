"""Noticing that a task's dialogues go worse than they did, and since when."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import neg
from typing import NamedTuple

from msgspec import Struct

_WINDOW = 400
_MAX_OLDER = 2000
_SPANS = (12, 24, 48, 96, 192, 384)  # tried at each failure. Only an alarm tries every split
_MIN_BEFORE = 30
_MIN_FALL = 0.1
_ALARM = 13.0  # a log-likelihood ratio. High, because the test is repeated after every failure
_RELEASE_BONUS = 2.0  # a fall is likelier to begin at a release than anywhere else
_RELEASE_DOUBT = 5.0  # in doubt, blame the release: if the fall goes on, it is then seen as drift
_WITNESSES = 16


class ChangePoint(NamedTuple):
    since: int
    """The first dialogue of the bad stretch."""
    is_at_release: bool
    before: float
    after: float
    dialogues: int


class DriftDetector(Struct, array_like=True):
    outcomes: dict[int, bool] = {}
    """By the dialogues' serial numbers, in the order in which they became known."""
    witnesses: list[str | None] = []
    """The users of the latest outcomes. None of them counts again yet."""
    since: int = 0
    """Late feedback on earlier dialogues is left out."""
    older: tuple[int, int] = (0, 0)
    """The good ones and all, of the outcomes before those. They steady the bar."""

    @property
    def rate(self) -> float:
        return sum(self.outcomes.values()) / len(self.outcomes)

    def add(self, serial: int, user: str | None, is_good: bool) -> bool:
        """Return whether it counts."""
        if serial not in self.outcomes:
            if serial < self.since or (user is not None and user in self.witnesses):
                return False
            self.witnesses.append(user)
            del self.witnesses[:-_WITNESSES]
        self.outcomes[serial] = is_good
        if len(self.outcomes) > _WINDOW:
            good, count = self.older
            good, count = good + self.outcomes.pop(next(iter(self.outcomes))), count + 1
            self.older = (good, count) if count < _MAX_OLDER else (good // 2, count // 2)
        return True

    def restart(self, next_serial: int, keep_before: int = 0) -> None:
        """So that one fall raises one alarm."""
        self.outcomes = {n: each for n, each in self.outcomes.items() if n < keep_before}
        self.since, self.older = next_serial, self.older if keep_before else (0, 0)

    def find_change_point(self, releases: Sequence[int] = ()) -> ChangePoint | None:
        """The split into a good stretch and a bad one that explains the outcomes best."""
        serials = sorted(self.outcomes, reverse=True)
        good = [0, *accumulate(map(self.outcomes.__getitem__, serials))]
        all_good, count = good[-1] + self.older[0], len(serials) + self.older[1]
        unsplit = _fit(all_good / count, count)

        def rates(span: int) -> tuple[float, float]:
            return (all_good - good[span]) / (count - span), good[span] / span

        def weigh(span: int) -> float:
            if not 0 < span <= min(len(serials), count - _MIN_BEFORE):
                return 0.0
            before, after = rates(span)
            ratio = _fit(before, count - span) + _fit(after, span) - unsplit
            return ratio if before - after > _MIN_FALL else 0.0

        spans = {first: bisect_right(serials, -first, key=neg) for first in releases}
        first = max(spans, key=lambda each: weigh(spans[each]), default=0)
        at_release = weigh(spans.get(first, 0))
        if max(at_release + _RELEASE_BONUS, *map(weigh, _SPANS)) <= _ALARM:
            return None
        span = max(range(len(serials) + 1), key=weigh)
        is_at_release = at_release >= weigh(span) - _RELEASE_DOUBT
        first, span = (first, spans[first]) if is_at_release else (serials[span - 1], span)
        return ChangePoint(first, is_at_release, *rates(span), span)


def _fit(rate: float, count: int) -> float:
    """The log-likelihood of so many outcomes at their own rate."""
    return count * sum(share * math.log(share) for share in (rate, 1 - rate) if share > 0)
