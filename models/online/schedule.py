"""The schedule on which the worker trains a new base model by itself."""

from typing import Annotated

from msgspec import Meta, Struct

from pliant.models.time import DAY, Instant

MIN_NEW_EXAMPLES = 200

Days = Annotated[float, Meta(ge=0, le=100_000)]


class ScheduleSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The days between full trainings, and between short calibrations. 0 means never."""

    train_days: Days = 30
    calibrate_days: Days = 7


class Schedule(Struct):
    """When each kind of run last happened, and how many examples have come since.

    The clocks start with the first example. A full training counts as a calibration too.
    """

    trained_at: Instant = 0
    calibrated_at: Instant = 0
    since_training: int = 0
    since_calibration: int = 0

    def count_example(self, now: Instant) -> None:
        if not self.trained_at:
            self.trained_at = self.calibrated_at = now
        self.since_training += 1
        self.since_calibration += 1

    def restart(self, now: Instant, is_calibration: bool) -> None:
        self.calibrated_at, self.since_calibration = now, 0
        if not is_calibration:
            self.trained_at, self.since_training = now, 0

    def next_training(self, settings: ScheduleSettings) -> Instant | None:
        return _due_at(self.trained_at, settings.train_days, self.since_training)

    def next_calibration(self, settings: ScheduleSettings) -> Instant | None:
        return _due_at(self.calibrated_at, settings.calibrate_days, self.since_calibration)


def _due_at(last: Instant, days: float, examples: int) -> Instant | None:
    """Return when the next run is due, or None if it is off or has too few new examples."""
    return last + int(days * DAY) if days and examples >= MIN_NEW_EXAMPLES else None
