"""The settings under `controller.release`, which govern the rollout of a new base model."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=100_000)]
CanaryShare = Annotated[float, Meta(ge=0.001, le=0.5)]
CanaryShares = Annotated[tuple[CanaryShare, ...], Meta(min_length=1, max_length=10)]


class ReleaseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    agreement: Annotated[float, Meta(ge=0, le=1)] = 0.7
    """The share of first replies on which a challenger must agree with the live version."""
    shadow_lead: Annotated[float, Meta(ge=-100, le=100)] = 1.645
    """By how many standard errors a challenger must lead in shadow."""
    shares: CanaryShares = (0.05, 0.25, 0.5)
    """The share of users who meet the challenger, at each step of the canary."""
    step_users: Count = 100
    """The least number of the challenger's rated users at each step."""
    max_users: Count = 4000
    """After this many rated users, a challenger that has not won is rolled back."""
    risk: Annotated[float, Meta(ge=1e-6, le=0.5)] = 0.025
    """The accepted probability of promoting a challenger that is no better."""
    probation_users: Count = 2000
    approval: bool = False
    """Whether a challenger that has won waits for an operator's approval."""
    trusted_questions: str | None = None
    """The path of the table that holds the golden set."""

    def __post_init__(self) -> None:
        if any(later <= earlier for earlier, later in pairwise(self.shares)):
            raise ValueError("each of `shares` must be larger than the one before")
