"""Watching new versions for a fall in the share of dialogues that get an answer.

Hand-offs and abandoned dialogues have no label, and so belong to no task's drift detector. Here a
dialogue counts towards the version that served it, however late it ends.
"""

from typing import NamedTuple

from msgspec import Struct

from pliant.models.registry.manifest import Digest
from pliant.models.release.drift import ALARM, RECENT_USERS, log_likelihood
from pliant.models.time import HOUR, Instant

_MAX_WATCHED = 64
_MIN_TIME = 2 * HOUR  # long enough for abandoned dialogues to end
_MIN_DIALOGUES = 400
_MAX_BASELINE = 1000  # dialogues. The counts are then halved
_MIN_BEFORE = 30
_MIN_AFTER = 20  # fewer may be one run of questions on a subject that no version knew
_MIN_FALL = 0.25  # a smaller one is as likely to come from a change in what users ask


class WatchedVersion(Struct, array_like=True):
    version: int
    since: Instant
    replaced: dict[str, Digest | None]
    """The model that each changed task had before. It is empty for a new base model."""
    answered: int = 0
    dialogues: int = 0


class Fall(NamedTuple):
    versions: list[WatchedVersion]
    """The version with which the fall began, and all later ones."""
    before: float
    after: float
    dialogues: int


class VersionWatch(Struct):
    """Compares the dialogues since each recent version with those before it."""

    watched: list[WatchedVersion] = []
    baseline: tuple[int, int] = (0, 0)
    """The answered dialogues, and all dialogues, of versions that are not watched."""
    recent_users: list[str | None] = []
    rolled_back: tuple[int, int] = (0, 0)
    """The range of versions that was last rolled back. Their late dialogues are ignored."""

    def watch(self, version: int, now: Instant, replaced: dict[str, Digest | None]) -> None:
        self.watched.append(WatchedVersion(version, now, replaced))
        self._settle(len(self.watched) - _MAX_WATCHED)

    def settle_all(self) -> None:
        """Stop watching, because the models that a rollback would restore no longer fit."""
        self._settle(len(self.watched))

    def admit(self, user: str | None) -> bool:
        """Return whether a user's dialogue counts, so that no user alone causes a rollback."""
        if user is not None and user in self.recent_users:
            return False
        self.recent_users.append(user)
        del self.recent_users[:-RECENT_USERS]
        return True

    def count(self, version: int, is_answered: bool, weight: int = 1) -> None:
        """Count a dialogue. A weight of -1 takes it back."""
        if version in range(*self.rolled_back):
            return
        served = next((each for each in reversed(self.watched) if each.version <= version), None)
        if served:
            served.answered += weight * is_answered
            served.dialogues += weight
        else:
            self._add_to_baseline(weight * is_answered, weight)

    def expire(self, now: Instant) -> None:
        """Stop watching the oldest version once it has had enough time and dialogues."""
        is_old = self.watched and now - self.watched[0].since >= _MIN_TIME
        if is_old and sum(each.dialogues for each in self.watched) >= _MIN_DIALOGUES:
            self._settle(1)

    def find_fall(self) -> Fall | None:
        """Return the version at which the rate fell most clearly, by a likelihood ratio test."""
        good = self.baseline[0] + sum(each.answered for each in self.watched)
        count = self.baseline[1] + sum(each.dialogues for each in self.watched)
        best, best_ratio, good_after, after = None, ALARM, 0, 0
        for place in reversed(range(len(self.watched))):
            good_after += self.watched[place].answered
            after += self.watched[place].dialogues
            if after < _MIN_AFTER or count - after < _MIN_BEFORE:
                continue
            rates = (good - good_after) / (count - after), good_after / after
            ratio = log_likelihood(rates[0], count - after) + log_likelihood(rates[1], after)
            ratio -= log_likelihood(good / count, count)
            # Of versions with no dialogue between them, any may be at fault: the earliest counts.
            if rates[0] - rates[1] > _MIN_FALL and ratio >= best_ratio:
                best, best_ratio = Fall(self.watched[place:], *rates, after), ratio
        return best

    def record_rollback(self, fall: Fall, next_version: int) -> None:
        self.rolled_back = fall.versions[0].version, next_version
        del self.watched[-len(fall.versions) :]

    def _settle(self, count: int) -> None:
        for _ in range(count):
            oldest = self.watched.pop(0)
            self._add_to_baseline(oldest.answered, oldest.dialogues)

    def _add_to_baseline(self, answered: int, dialogues: int) -> None:
        good, count = self.baseline[0] + answered, max(0, self.baseline[1] + dialogues)
        while count > _MAX_BASELINE:
            good, count = good // 2, count // 2
        self.baseline = min(max(0, good), count), count
