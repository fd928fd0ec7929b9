"""Choosing the episodes that the controller learns from, when there are more than it needs.

There is one controller, so its work must not grow with traffic. Its tests need a uniform sample of
outcomes, and each task keeps only a few hundred examples. So each has its own token bucket.
"""

import zlib
from enum import IntEnum

from msgspec import Struct, field

from pliant.models.dialogue.episodes import Episode
from pliant.models.time import SECOND, Instant

DIALOGUE_BURST = 20_000
LABEL_BURST = 2_000
LEAST_SHARE = 0.01
"""The share of dialogues that always passes, so that a long history is sampled to its end."""

_LABEL_RATE = 0.02  # of one kind of label, as a share of the rate of dialogues
_LABEL_BUCKETS = 4096  # kinds of label share buckets, which bounds the state


class Use(IntEnum):
    """What the controller takes from an episode."""

    ALL = 0
    LABELS = 1
    """Its labels but not its outcome, which would bias the success rates."""
    NOTHING = 2


class _Bucket(Struct, array_like=True):
    spent: float = 0
    refilled_at: Instant = 0

    def take(self, now: Instant, per_second: float, burst: int) -> bool:
        if now != self.refilled_at:
            refill = max(0, now - self.refilled_at) * per_second / SECOND
            self.spent, self.refilled_at = max(0, self.spent - refill), now
        if self.spent + 1 > burst:
            return False
        self.spent += 1
        return True


class EpisodeSampler(Struct):
    """The token buckets of one partition. A rate of 0 turns sampling off."""

    dialogues: _Bucket = field(default_factory=_Bucket)
    labels: dict[int, _Bucket] = {}

    def use_of(self, episode: Episode, before: Use | None, now: Instant, per_second: float) -> Use:
        """Return an episode's use, given that of its last revision, if it has one.

        The uniform sample is drawn at the first revision, whatever its outcome. A dialogue that has
        passed once always does, since a later revision may withdraw its label.
        """
        if before is None:
            if not per_second or self.dialogues.take(now, per_second, DIALOGUE_BURST):
                return Use.ALL
            self.dialogues.spent -= LEAST_SHARE
        elif before is not Use.NOTHING:
            return before
        if not per_second or episode.is_staff_verified or episode.is_parse_staff_verified:
            return Use.LABELS
        if (kind := _kind_of_label(episode)) is None:
            return Use.NOTHING
        key = zlib.crc32(kind.encode()) % _LABEL_BUCKETS
        bucket = self.labels.get(key) or self.labels.setdefault(key, _Bucket())
        is_taken = bucket.take(now, per_second * _LABEL_RATE, LABEL_BURST)
        return Use.LABELS if is_taken else Use.NOTHING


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
