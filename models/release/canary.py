"""The canary, an A/B test of a challenger against the live version, and the probation after it.

Both use the e-processes of `sequential_tests`, so they may be checked after every dialogue.
Snapshots store `Canary` and `Probation` by field name, and the other structs by position.
"""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct, field

from pliant.models.dialogue.episodes import Episode
from pliant.models.release.drift import DriftDetector
from pliant.models.release.sequential_tests import EProcess, MatchedPairs
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.state_machine import Signal

Verdict = tuple[Signal, str]
"""A signal for the rollout's state machine, and the reason to publish with it."""

SUCCESS = "success"

_ROLLBACK_E_VALUE = 40  # for each metric. It is low, because a needless rollback costs little
_HOLD_E_VALUE = 2  # with this much evidence of harm, the challenger's share is not raised
_MAX_TURNS = 5
_MAX_USERS = 200_000
_PROBATION_SLACK = 0.03


class Guardrail(NamedTuple):
    """A metric that the challenger may not raise by more than `tolerance`. It needs no rating."""

    cost: Callable[[Episode], float]  # between 0 and 1
    tolerance: float
    unit: float = 1.0  # converts a cost back to the metric's own unit, for reports


GUARDRAILS = {
    "hand_offs": Guardrail(lambda episode: episode.outcome == "hand_off", 0.03),
    "turns": Guardrail(lambda episode: min(episode.utterances / _MAX_TURNS, 1), 0.05, _MAX_TURNS),
    "clarifications": Guardrail(lambda episode: "clarify" in episode.actions, 0.15),
}


class MetricComparison(Struct, array_like=True):
    """One metric's paired results, and the evidence that the challenger is worse on it."""

    pairing: MatchedPairs = field(default_factory=MatchedPairs)
    worse: EProcess = field(default_factory=EProcess)


class SeenUsers(Struct, array_like=True):
    """Lets each user count once. The split randomises users, and not their dialogues."""

    users: dict[str, None] = {}

    def admit(self, user: str | None) -> bool:
        """Remember a user, and return whether they are new. An anonymous user always is."""
        if user is None:
            return True
        if user in self.users:
            return False
        if len(self.users) == _MAX_USERS:
            self.users.clear()
        self.users[user] = None
        return True


class Canary(Struct):
    """Compares the users who meet the challenger with the others, as its share of users grows."""

    share: float = 0.0
    since: int = 0
    """The serial number of the first dialogue at this share. Earlier dialogues no longer count:
    ratings arrive later than failures, so both sides must start together."""
    pairs_before: int = 0
    """The value of `pairs` when this share began."""
    margin: float = 0.0
    """The non-inferiority margin: how much lower a winning challenger's success rate may be."""
    better: EProcess = field(default_factory=EProcess)
    """The evidence that the challenger's success rate is higher."""
    comparisons: dict[str, MetricComparison] = field(
        default_factory=lambda: {metric: MetricComparison() for metric in (SUCCESS, *GUARDRAILS)},
        name="duels",
    )
    ended: SeenUsers = field(default_factory=SeenUsers)
    """The users who have counted towards the guardrails."""
    rated: SeenUsers = field(default_factory=SeenUsers)
    """The users who have counted towards the success rate."""

    @property
    def pairs(self) -> int:
        """The number of the challenger's rated users that have been compared with live ones."""
        return self.comparisons[SUCCESS].pairing.pairs

    def ramp(self, settings: ReleaseSettings, next_serial: int) -> None:
        """Move to the next larger share, and drop the results that are still unpaired."""
        self.share = next((share for share in settings.shares if share > self.share), self.share)
        self.since, self.pairs_before = next_serial, self.pairs
        for comparison in self.comparisons.values():
            comparison.pairing.challenger, comparison.pairing.live = [], []

    def count_ending(self, episode: Episode, user: str | None, is_challenger: bool) -> None:
        """Count a finished dialogue towards the guardrails."""
        if not self.ended.admit(user):
            return
        for metric, guardrail in GUARDRAILS.items():
            excess = self._add_result(metric, guardrail.cost(episode), is_challenger)
            if excess is not None:
                self.comparisons[metric].worse.bet(excess - guardrail.tolerance)

    def count_rating(self, success: bool, user: str | None, is_challenger: bool) -> None:
        """Count a dialogue whose outcome is known towards the success rate."""
        if not self.rated.admit(user):
            return
        if (lead := self._add_result(SUCCESS, success, is_challenger)) is not None:
            self.better.bet(lead + self.margin)
            self.comparisons[SUCCESS].worse.bet(-lead)

    def harm(self) -> Verdict | None:
        """Return a losing verdict if the challenger is significantly worse on any metric."""
        for metric, comparison in self.comparisons.items():
            if comparison.worse.e_value >= _ROLLBACK_E_VALUE:
                return "loses", f"it is worse on live traffic: {self._summary(metric)}"
        return None

    def verdict(self, settings: ReleaseSettings) -> Verdict | None:
        """Return whether to raise the share, promote or roll back. None means to wait."""
        if harm := self.harm():
            return harm
        if self.pairs - self.pairs_before < settings.step_users:
            return None
        seems_harmless = all(c.worse.e_value < _HOLD_E_VALUE for c in self.comparisons.values())
        if seems_harmless and self.share < settings.shares[-1]:
            return "passes", self._summary(SUCCESS)
        if seems_harmless and self.better.e_value * settings.risk >= 1:
            return "wins", self._summary(SUCCESS)
        if self.pairs >= settings.max_users:
            return "loses", f"it showed no gain: {self._summary(SUCCESS)}"
        return None

    def figures(self) -> dict[str, float]:
        figures = {"users": self.pairs, "odds_better": min(self.better.e_value, 1e6)}
        for metric in self.comparisons:
            figures[f"{metric}_before"], figures[f"{metric}_after"] = self._means(metric)
        return figures

    def _add_result(self, metric: str, result: float, is_challenger: bool) -> float | None:
        live_per_pair = round((1 - self.share) / self.share)
        return self.comparisons[metric].pairing.add(float(result), is_challenger, live_per_pair)

    def _means(self, metric: str) -> tuple[float, float]:
        unit = GUARDRAILS[metric].unit if metric in GUARDRAILS else 1.0
        live, challenger = self.comparisons[metric].pairing.means()
        return unit * live, unit * challenger

    def _summary(self, metric: str) -> str:
        live, challenger = self._means(metric)
        title, users = metric.replace("_", "-"), self.comparisons[metric].pairing.pairs
        return f"{title} {challenger:.2f} against {live:.2f}, over {users:,} users"


class Probation(Struct):
    """Watches a promoted base model. With no control group left, it tests against a fixed bar."""

    bar: float
    """The lowest acceptable success rate."""
    since: int
    """The serial number of the first dialogue after the promotion."""
    users: int = 0
    successes: int = 0
    worse: EProcess = field(default_factory=EProcess)
    rated: SeenUsers = field(default_factory=SeenUsers)

    @classmethod
    def after(cls, canary: Canary, recent: DriftDetector, next_serial: int) -> "Probation":
        """Set the bar to the old version's success rate, less two standard errors and some slack.

        The rate is the canary's, unless that was cut short and the recent dialogues are more.
        """
        count, rate = canary.pairs, canary.comparisons[SUCCESS].pairing.means()[0]
        if len(recent.outcomes) > count:
            count, rate = len(recent.outcomes), recent.rate
        return cls(max(0.0, rate - 1 / max(1, count) ** 0.5 - _PROBATION_SLACK), next_serial)

    def count_rating(self, success: bool, user: str | None) -> None:
        if self.rated.admit(user):
            self.users, self.successes = self.users + 1, self.successes + success
            self.worse.bet(self.bar - success)

    def verdict(self, settings: ReleaseSettings) -> Verdict | None:
        if self.worse.e_value >= _ROLLBACK_E_VALUE:
            return "loses", f"success fell to {self.successes / self.users:.2f} once it was live"
        return ("passes", "") if self.users >= settings.probation_users else None
