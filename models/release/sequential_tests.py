"""Anytime-valid sequential tests, which may be checked after every observation.

An e-process tests by betting. Its capital starts at 1, and each observed gain multiplies it by
`1 + fraction * gain`. If the mean gain is at most zero, the capital is a non-negative
supermartingale, so by Ville's inequality it ever reaches 1/risk with a probability of at most
`risk`. Nothing is assumed of the variance.
"""

from msgspec import Struct, field

_BET_FRACTIONS = (0.05, 0.1, 0.2, 0.4)  # mixed, because the best depends on the size of the effect
_MIN_CAPITAL, _MAX_CAPITAL = 1e-100, 1e100
_MAX_UNPAIRED = 2000


class EProcess(Struct, array_like=True):
    """Accumulates evidence that the mean gain is above zero.

    >>> test = EProcess()
    >>> for gain in [1, 0, 1, -1] * 20:
    ...     test.bet(gain)
    >>> round(test.e_value)
    13
    """

    capitals: list[float] = field(default_factory=lambda: [1.0] * len(_BET_FRACTIONS))

    def bet(self, gain: float) -> None:
        """Add an observation. It must be at least -2, so that the capital stays positive."""
        self.capitals = [
            min(max(capital * (1 + fraction * gain), _MIN_CAPITAL), _MAX_CAPITAL)
            for capital, fraction in zip(self.capitals, _BET_FRACTIONS, strict=True)
        ]

    @property
    def e_value(self) -> float:
        """The e-value. At 1/risk or above, the mean gain is significantly above zero."""
        return sum(self.capitals) / len(self.capitals)


class MatchedPairs(Struct, array_like=True):
    """Pairs each of the challenger's results with the mean of the live version's latest results.

    Whatever changes for both over time, such as a bad day, cancels out. The two lists hold the
    results that are still unpaired.
    """

    challenger: list[float] = []
    live: list[float] = []
    pairs: int = 0
    challenger_total: float = 0.0
    live_total: float = 0.0

    def add(self, result: float, is_challenger: bool, live_per_pair: int) -> float | None:
        """Add a result. If it completes a pair, return the challenger's value less the live one."""
        unpaired = self.challenger if is_challenger else self.live
        unpaired.append(result)
        del unpaired[:-_MAX_UNPAIRED]
        if not (self.challenger and self.live):
            return None
        own, controls = self.challenger.pop(), self.live[-live_per_pair:]
        del self.live[-live_per_pair:]
        control = sum(controls) / len(controls)
        self.pairs += 1
        self.challenger_total += own
        self.live_total += control
        return own - control

    def means(self) -> tuple[float, float]:
        """Return the live version's mean over all pairs, and then the challenger's."""
        return self.live_total / max(1, self.pairs), self.challenger_total / max(1, self.pairs)
