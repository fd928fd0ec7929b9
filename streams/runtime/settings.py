"""The settings that a worker needs."""

from datetime import tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct

from pliant.models.policy.rule_policy import RuleHead, Share
from pliant.streams.events.codec import Codec
from pliant.streams.events.internal import ControllerSettings, JoinerSettings

MIN_KEPT_VERSIONS = 10


class TrainerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    meta_rounds: Annotated[int, Meta(ge=1)] = 200
    head_steps: Annotated[int, Meta(ge=1)] = 2000
    impatience: Share = 0.2
    """The probability that a simulated user leaves when the bot asks a question."""


class _KeywordOnly(Struct, frozen=True, kw_only=True):
    """Settings that were added later, and so may not move the released positional arguments."""

    kept_versions: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    """How many of the latest events of `policy-versions` are kept. With 0, all are."""


class WorkerSettings(_KeywordOnly, frozen=True, forbid_unknown_fields=True):
    timezone: str = "UTC"
    codec: Codec = "msgpack"
    retention_days: Annotated[float, Meta(ge=0.001, le=100_000)] = 30
    scorer: JoinerSettings = JoinerSettings()
    steward: ControllerSettings = ControllerSettings()
    trainer: TrainerSettings = TrainerSettings()
    rule: RuleHead = RuleHead()

    def __post_init__(self) -> None:
        if 0 < self.kept_versions < MIN_KEPT_VERSIONS:
            raise ValueError(f"kept_versions must be 0, or at least {MIN_KEPT_VERSIONS}")
        try:
            ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f"timezone {self.timezone!r} is not a name like Asia/Shanghai"
            ) from None

    @property
    def joiner(self) -> JoinerSettings:
        """The section `joiner`. Its field keeps the name that it was released under."""
        return self.scorer

    @property
    def controller(self) -> ControllerSettings:
        """The section `controller`. Its field keeps the name that it was released under."""
        return self.steward

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone)
