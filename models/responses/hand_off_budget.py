"""Keeping hand-offs to the share of turns that the staff can take."""

import threading
from collections import deque

_REMEMBERED = 500
_ENOUGH = 10
_MAX_CREDIT = 10


class HandOffBudget:
    """Hands off the most doubtful turns of those that it has seen lately.

    It uses its share even when all look sure, since what the selector never met can look so too.

    Each turn earns `share` of a credit, and a hand-off costs one. So of the first n turns at most
    `share * n + 1` go to the staff, and of any n in a row at most `share * n + 10`.

    >>> hand_off_budget = HandOffBudget(0.25)
    >>> sum(hand_off_budget.hands_off(doubt) for doubt in range(100))
    26
    """

    def __init__(self, share: float) -> None:
        self._share = share
        self._credit = float(share > 0)
        self._doubts: deque[float] = deque(maxlen=_REMEMBERED)
        self._lock = threading.Lock()

    def hands_off(self, doubt: float) -> bool:
        with self._lock:
            self._doubts.append(doubt)
            self._credit = min(_MAX_CREDIT, self._credit + self._share)
            rank = sum(each > doubt for each in self._doubts) / len(self._doubts)
            # Choosier when credit is short, so that some is left for the turns that need it most.
            is_doubtful = rank < self._share * (0.7 + 0.6 * self._credit / _MAX_CREDIT)
            is_doubtful &= len(self._doubts) >= _ENOUGH or doubt > 0  # too few to rank among
            is_taken = is_doubtful and self._credit >= 1
            self._credit -= is_taken
            return is_taken
