"""Keeping hand-offs to the share of turns that the staff can take."""

import threading
from collections import deque

_RECENT_TURNS = 500
_MIN_TO_RANK = 10
_MAX_CREDIT = 10


class HandOffBudget:
    """Hands off the turns whose deferral score is in the top `share` of recent turns.

    A token bucket sets the limit: each turn earns `share` of a credit, and a hand-off costs one. So
    staff get at most `share * n + 1` of the first n turns, and `share * n + 10` of any n in a row.
    The share is spent even if all scores are low, because unfamiliar input can score low too.

    >>> budget = HandOffBudget(0.25)
    >>> sum(budget.hands_off(score) for score in range(100))
    26
    """

    def __init__(self, share: float) -> None:
        self._share = share
        self._credit = float(share > 0)
        self._scores: deque[float] = deque(maxlen=_RECENT_TURNS)
        self._lock = threading.Lock()

    def allows(self, is_wanted: bool) -> bool:
        """Count a turn that has no deferral score, and hand it off if wanted and affordable."""
        with self._lock:
            self._credit = min(_MAX_CREDIT, self._credit + self._share)
            is_handed_off = is_wanted and self._credit >= 1
            self._credit -= is_handed_off
            return is_handed_off

    def hands_off(self, score: float) -> bool:
        with self._lock:
            self._scores.append(score)
            self._credit = min(_MAX_CREDIT, self._credit + self._share)
            rank = sum(other > score for other in self._scores) / len(self._scores)
            # Be stricter when credit is short, so that some is left for the riskiest turns.
            is_risky = rank < self._share * (0.7 + 0.6 * self._credit / _MAX_CREDIT)
            is_risky &= len(self._scores) >= _MIN_TO_RANK or score > 0  # while ranks mean little
            is_handed_off = is_risky and self._credit >= 1
            self._credit -= is_handed_off
            return is_handed_off
