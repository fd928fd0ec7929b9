"""How careful the release of a base is."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=100_000)]
CanaryShare = Annotated[float, Meta(ge=0.001, le=0.5)]


class ReleaseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    agreement: Annotated[float, Meta(ge=0, le=1)] = 0.7
    shadow_lead: Annotated[float, Meta(ge=-100, le=100)] = 1.645
    """In standard errors."""
    shares: Annotated[tuple[CanaryShare, ...], Meta(min_length=1, max_length=10)] = (
        0.05,
        0.25,
        0.5,
    )
    step_users: Count = 100
    max_users: Count = 4000
    risk: Annotated[float, Meta(ge=1e-6, le=0.5)] = 0.025
    """Of promoting a challenger that is no better."""
    probation_users: Count = 2000
    approval: bool = False
    trusted_questions: str | None = None

    def __post_init__(self) -> None:
        if any(later <= earlier for earlier, later in pairwise(self.shares)):
            raise ValueError("each of `shares` must be larger than the one before")
