"""Tests that stay valid however often they are checked.

A gambler bets on each new result. If the mean gain is not above zero, the chance that a stake of 1
ever grows to 1/risk is at most that risk (Ville's inequality). Nothing is assumed of the variance.
"""

from msgspec import Struct, field

_RETURNS = (0.05, 0.1, 0.2, 0.4)  # the best depends on the effect's size, so the money is split
_BOUNDS = (1e-100, 1e100)
_MAX_WAITING = 2000


class EProcess(Struct, array_like=True):
    """
    >>> wager = EProcess()
    >>> for gain in [1, 0, 1, -1] * 20:
    ...     wager.bet(gain)
    >>> round(wager.odds)
    13
    """

    purses: list[float] = field(default_factory=lambda: [1.0] * len(_RETURNS))

    def bet(self, gain: float) -> None:
        """`gain` is at least -2."""
        self.purses = [
            min(max(purse * (1 + stake * gain), _BOUNDS[0]), _BOUNDS[1])
            for purse, stake in zip(self.purses, _RETURNS, strict=True)
        ]

    @property
    def odds(self) -> float:
        return sum(self.purses) / len(self.purses)


class MatchedPairs(Struct, array_like=True):
    """Sets each of the challenger's results against the live version's most recent ones.

    Whatever changes for both over time, such as a bad day, cancels out.
    """

    challenger: list[float] = []
    live: list[float] = []
    pairs: int = 0
    challenger_total: float = 0.0
    live_total: float = 0.0

    def add(self, result: float, is_challenger: bool, live_a_pair: int) -> float | None:
        """The challenger's lead in the pair that this result completes, if it completes one."""
        waiting = self.challenger if is_challenger else self.live
        waiting.append(result)
        del waiting[:-_MAX_WAITING]
        if not (self.challenger and self.live):
            return None
        own, rivals = self.challenger.pop(), self.live[-live_a_pair:]
        del self.live[-live_a_pair:]
        rival = sum(rivals) / len(rivals)
        self.pairs += 1
        self.challenger_total += own
        self.live_total += rival
        return own - rival

    def means(self) -> tuple[float, float]:
        """The live version's, then the challenger's."""
        return self.live_total / max(1, self.pairs), self.challenger_total / max(1, self.pairs)
