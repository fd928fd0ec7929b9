"""Choosing the episodes that the controller learns from, when there are more than it needs.

There is one controller, so its work must not grow with traffic. Its tests need a uniform sample of
outcomes, and each task keeps only a few hundred examples. So each has its own token bucket.
"""

import zlib
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

from msgspec import Meta, Struct, field

from pliant.models.dialogue.episodes import Episode, answered_key
from pliant.models.dialogue.turns import RETRIEVALS, Feedback, Turn
from pliant.models.time import SECOND, Instant

LABEL_SHARE = 0.02
"""The rate and the burst of one kind of label, as a share of those of dialogues."""

_LEAST_SHARE = 0.01  # of dialogues, so that a long history is sampled to its end
_LABEL_BUCKETS = 4096  # kinds of label share buckets, which bounds the state


class SampleSettings(Struct, frozen=True, forbid_unknown_fields=True):
    per_second: Annotated[float, Meta(ge=0)] = 10
    """With 0, nothing is sampled."""
    burst: Annotated[int, Meta(ge=100)] = 100_000


class Use(IntEnum):
    """What the controller takes from an episode."""

    ALL = 0
    LABELS = 1
    """Its labels but not its outcome, which would bias the success rates."""
    NOTHING = 2
    """It is published only so that staff can review it."""


class _Bucket(Struct, array_like=True):
    spent: float = 0
    refilled_at: Instant = 0

    def take(self, now: Instant, per_second: float, burst: float) -> bool:
        if now != self.refilled_at:
            refill = max(0, now - self.refilled_at) * per_second / SECOND
            self.spent, self.refilled_at = max(0, self.spent - refill), now
        if self.spent + 1 > burst:
            return not per_second
        self.spent += 1
        return True


class EpisodeSampler(Struct):
    """The token buckets of one partition."""

    dialogues: _Bucket = field(default_factory=_Bucket)
    labels: dict[int, _Bucket] = {}

    def draws(self, now: Instant, settings: SampleSettings) -> bool:
        """Return whether the next dialogue is in the uniform sample, whatever its outcome."""
        if self.dialogues.take(now, settings.per_second, settings.burst):
            return True
        self.dialogues.spent -= _LEAST_SHARE
        return False

    def wants_label(self, episode: Episode, now: Instant, settings: SampleSettings) -> bool:
        """Return whether the controller gets the label of an episode that was not drawn."""
        if episode.is_staff_verified or episode.is_parse_staff_verified:
            return True
        kind = _kind_of_label(episode)
        return kind is not None and self._take(kind, now, settings)

    def wants_thumb(self, turns: Sequence[Turn], now: Instant, settings: SampleSettings) -> bool:
        """As `wants_label`, for a routine dialogue with a thumb up, without making its episode."""
        return self._take(f"confirmed {answered_key(turns)}", now, settings)

    def _take(self, kind: str, now: Instant, settings: SampleSettings) -> bool:
        key = zlib.crc32(kind.encode()) % _LABEL_BUCKETS
        bucket = self.labels.get(key) or self.labels.setdefault(key, _Bucket())
        return bucket.take(now, LABEL_SHARE * settings.per_second, LABEL_SHARE * settings.burst)


def is_routine(turns: Sequence[Turn], feedback: Sequence[Feedback]) -> bool:
    """Return whether the bot answered at once, and any feedback is a user's bare thumb up."""
    for event in feedback:
        bare = Feedback(stamp=event.stamp, success=True, source=event.source, turn=event.turn)
        if event != bare or event.source == "agent":
            return False
    for turn in turns:
        if turn.options or turn.unknown_name or turn.labelled_by:
            return False
        if turn.action not in RETRIEVALS:
            return turn.action == "answer" and turn is turns[-1]
    return False


def _kind_of_label(episode: Episode) -> str | None:
    """Name an episode's stratum, so that thumbs up on a common relation crowd out nothing else."""
    if episode.unknown_name:
        return "name"
    if episode.model_label:
        return f"model {episode.model_label.relation}"
    if episode.label or episode.parse:
        is_confirmation = episode.success and "clarify" not in episode.actions
        return f"{'confirmed' if is_confirmation else 'corrected'} {episode.label}"
    return "failure" if episode.success is False else None
