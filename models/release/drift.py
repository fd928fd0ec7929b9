"""Detecting a fall in a success rate, by a generalised likelihood ratio (GLR) change-point test.

Outcomes are Bernoulli trials. The test compares the likelihood of one rate throughout with that of
a higher rate followed by a lower one, at the split that fits best.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import neg
from typing import NamedTuple

from msgspec import Struct

ALARM = 13.0
"""A log-likelihood ratio. It is high, because the test is repeated at every failure."""
RECENT_USERS = 16

_WINDOW = 400  # outcomes that are kept one by one
_MAX_OLDER = 2000  # outcomes that are kept as counts. The counts are then halved
_SPANS = (12, 24, 48, 96, 192, 384)  # the splits tried at each failure. An alarm then tries all
_MIN_BEFORE = 30
_MIN_FALL = 0.1
_RELEASE_BONUS = 2.0  # a fall is likelier to begin at a release than anywhere else
_RELEASE_MARGIN = 5.0  # in doubt, blame the release: if the fall goes on, it then counts as drift


class ChangePoint(NamedTuple):
    """A fall in the rate from `before` to `after`, which has lasted for `dialogues` outcomes."""

    since: int
    """The serial number of the first dialogue after the change."""
    is_at_release: bool
    before: float
    after: float
    dialogues: int


class DriftDetector(Struct, array_like=True):
    """A sliding window of good and bad outcomes. It is stored by position."""

    outcomes: dict[int, bool] = {}
    """By the dialogues' serial numbers, in the order in which they became known."""
    recent_users: list[str | None] = []
    """The users of the latest outcomes. They are ignored, so that no user alone causes an alarm."""
    since: int = 0
    """Late feedback on dialogues before this serial number is ignored."""
    older: tuple[int, int] = (0, 0)
    """The number of good outcomes that left the window, and of all. They steady the baseline."""

    @property
    def rate(self) -> float:
        return sum(self.outcomes.values()) / len(self.outcomes)

    def add(self, serial: int, user: str | None, is_good: bool) -> bool:
        """Add or revise a dialogue's outcome, and return whether it was counted."""
        if serial not in self.outcomes:
            if serial < self.since or (user is not None and user in self.recent_users):
                return False
            self.recent_users.append(user)
            del self.recent_users[:-RECENT_USERS]
        self.outcomes[serial] = is_good
        if len(self.outcomes) > _WINDOW:
            good, count = self.older
            good, count = good + self.outcomes.pop(next(iter(self.outcomes))), count + 1
            self.older = (good, count) if count < _MAX_OLDER else (good // 2, count // 2)
        return True

    def restart(self, next_serial: int, keep_before: int = 0) -> None:
        """Forget the outcomes from `keep_before` on, so that one fall raises only one alarm."""
        self.outcomes = {n: is_good for n, is_good in self.outcomes.items() if n < keep_before}
        self.since = next_serial
        if not keep_before:
            self.older = (0, 0)

    def find_change_point(self, releases: Sequence[int] = ()) -> ChangePoint | None:
        """Return where the rate fell, if it fell significantly.

        `releases` holds the serial number of the first dialogue that each recent release served.
        Below, a span is the number of outcomes after a split.
        """
        serials = sorted(self.outcomes, reverse=True)
        good_in = [0, *accumulate(map(self.outcomes.__getitem__, serials))]  # by span
        good, count = good_in[-1] + self.older[0], len(serials) + self.older[1]
        unsplit = log_likelihood(good / count, count)

        def rates(span: int) -> tuple[float, float]:
            return (good - good_in[span]) / (count - span), good_in[span] / span

        def log_ratio(span: int) -> float:
            if not 0 < span <= min(len(serials), count - _MIN_BEFORE):
                return 0.0
            before, after = rates(span)
            split = log_likelihood(before, count - span) + log_likelihood(after, span)
            return split - unsplit if before - after > _MIN_FALL else 0.0

        spans = {release: bisect_right(serials, -release, key=neg) for release in releases}
        suspect = max(spans, key=lambda release: log_ratio(spans[release]), default=0)
        at_release = log_ratio(spans.get(suspect, 0))
        if max(at_release + _RELEASE_BONUS, *map(log_ratio, _SPANS)) <= ALARM:
            return None
        span = max(range(len(serials) + 1), key=log_ratio)
        if at_release >= log_ratio(span) - _RELEASE_MARGIN:
            return ChangePoint(suspect, True, *rates(spans[suspect]), spans[suspect])
        return ChangePoint(serials[span - 1], False, *rates(span), span)


def log_likelihood(rate: float, count: int) -> float:
    """Return the Bernoulli log-likelihood of `count` outcomes at their own observed rate."""
    return count * sum(share * math.log(share) for share in (rate, 1 - rate) if share > 0)
