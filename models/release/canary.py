"""A challenger against the live version on real traffic, and its probation afterwards."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct, field

from pliant.models.dialogue.episodes import Episode
from pliant.models.release.drift import DriftDetector
from pliant.models.release.sequential_tests import EProcess, MatchedPairs
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.state_machine import Signal

Verdict = tuple[Signal, str]

SUCCESS = "success"

_ALARM_ODDS = 40  # for each measure. A needless rollback costs little
_DOUBT_ODDS = 2  # beyond this, the share stays where it is
_MAX_TURNS = 5
_MAX_USERS = 200_000
_PROBATION_SLACK = 0.03


class Guardrail(NamedTuple):
    """A cost that every dialogue has, rated or not, between 0 and 1."""

    of: Callable[[Episode], float]
    tolerance: float
    unit: float = 1.0


GUARDS = {
    "hand_offs": Guardrail(lambda episode: episode.outcome == "hand_off", 0.03),
    "turns": Guardrail(
        lambda each: min(each.utterances, _MAX_TURNS) / _MAX_TURNS, 0.05, _MAX_TURNS
    ),
    "clarifications": Guardrail(lambda episode: "clarify" in episode.actions, 0.15),
}


class MetricComparison(Struct, array_like=True):
    pairing: MatchedPairs = field(default_factory=MatchedPairs)
    worse: EProcess = field(default_factory=EProcess)


class SeenUsers(Struct, array_like=True):
    """Users are drawn by chance, and their dialogues are not. So each user counts once."""

    users: dict[str, None] = {}

    def admit(self, user: str | None) -> bool:
        if user is None:
            return True
        if user in self.users:
            return False
        if len(self.users) == _MAX_USERS:
            self.users.clear()
        self.users[user] = None
        return True


class Canary(Struct):
    share: float = 0.0
    since: int = 0
    """The first dialogue of this share. Thumbs come later than failures, so both sides start
    together."""
    pairs_before: int = 0
    margin: float = 0.0
    """How much worse the challenger may be and still win."""
    better: EProcess = field(default_factory=EProcess)
    duels: dict[str, MetricComparison] = field(
        default_factory=lambda: {name: MetricComparison() for name in (SUCCESS, *GUARDS)}
    )
    ended: SeenUsers = field(default_factory=SeenUsers)
    rated: SeenUsers = field(default_factory=SeenUsers)

    @property
    def pairs(self) -> int:
        return self.duels[SUCCESS].pairing.pairs

    def ramp(self, settings: ReleaseSettings, next_dialogue: int) -> None:
        self.share = next((each for each in settings.shares if each > self.share), self.share)
        self.since, self.pairs_before = next_dialogue, self.pairs
        for duel in self.duels.values():
            duel.pairing.challenger, duel.pairing.live = [], []

    def count_ending(self, episode: Episode, user: str | None, is_challenger: bool) -> None:
        if self.ended.admit(user):
            for name, guard in GUARDS.items():
                if (excess := self._pair(name, guard.of(episode), is_challenger)) is not None:
                    self.duels[name].worse.bet(excess - guard.tolerance)

    def count_rating(self, success: bool, user: str | None, is_challenger: bool) -> None:
        if not self.rated.admit(user):
            return
        if (lead := self._pair(SUCCESS, success, is_challenger)) is not None:
            self.better.bet(lead + self.margin)
            self.duels[SUCCESS].worse.bet(-lead)

    def harm(self) -> Verdict | None:
        for name, duel in self.duels.items():
            if duel.worse.odds >= _ALARM_ODDS:
                return "loses", f"it is worse on live traffic: {self._compared(name)}"
        return None

    def verdict(self, settings: ReleaseSettings) -> Verdict | None:
        if harm := self.harm():
            return harm
        if self.pairs - self.pairs_before < settings.step_users:
            return None
        is_clear = all(duel.worse.odds < _DOUBT_ODDS for duel in self.duels.values())
        if is_clear and self.share < settings.shares[-1]:
            return "passes", self._compared(SUCCESS)
        if is_clear and self.better.odds * settings.risk >= 1:
            return "wins", self._compared(SUCCESS)
        if self.pairs >= settings.max_users:
            return "loses", f"it showed no gain: {self._compared(SUCCESS)}"
        return None

    def figures(self) -> dict[str, float]:
        figures = {"users": self.pairs, "odds_better": min(self.better.odds, 1e6)}
        for name in self.duels:
            figures[f"{name}_before"], figures[f"{name}_after"] = self._means(name)
        return figures

    def _pair(self, name: str, result: float, is_challenger: bool) -> float | None:
        live_a_pair = round((1 - self.share) / self.share)
        return self.duels[name].pairing.add(float(result), is_challenger, live_a_pair)

    def _means(self, name: str) -> tuple[float, float]:
        unit = GUARDS[name].unit if name in GUARDS else 1.0
        live, challenger = self.duels[name].pairing.means()
        return unit * live, unit * challenger

    def _compared(self, name: str) -> str:
        (live, challenger), users = self._means(name), self.duels[name].pairing.pairs
        return f"{name.replace('_', '-')} {challenger:.2f} against {live:.2f}, over {users:,} users"


class Probation(Struct):
    """Nobody meets the old base any more, so the new one is held to what that achieved."""

    bar: float
    since: int
    users: int = 0
    successes: int = 0
    worse: EProcess = field(default_factory=EProcess)
    rated: SeenUsers = field(default_factory=SeenUsers)

    @classmethod
    def after(cls, canary: Canary, recent: DriftDetector, next_dialogue: int) -> "Probation":
        """The bar is the old base's success, less two standard errors and some slack.

        A canary that was cut short knows less of that than the recent dialogues do.
        """
        count, rate = canary.pairs, canary.duels[SUCCESS].pairing.means()[0]
        if len(recent.outcomes) > count:
            count, rate = len(recent.outcomes), recent.rate
        return cls(max(0.0, rate - 1 / max(1, count) ** 0.5 - _PROBATION_SLACK), next_dialogue)

    def count_rating(self, success: bool, user: str | None) -> None:
        if self.rated.admit(user):
            self.users, self.successes = self.users + 1, self.successes + success
            self.worse.bet(self.bar - success)

    def verdict(self, settings: ReleaseSettings) -> Verdict | None:
        if self.worse.odds >= _ALARM_ODDS:
            return "loses", f"success fell to {self.successes / self.users:.2f} once it was live"
        return ("passes", "") if self.users >= settings.probation_users else None
