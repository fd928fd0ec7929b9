"""What the steward asks of the trainer."""

from dataclasses import dataclass, field, replace
from typing import Literal

from pliant.models.graph.elements import Relation
from pliant.models.instants import Instant
from pliant.models.learning.tasks import Example
from pliant.models.policy.manifest import Manifest
from pliant.models.replies.transcripts import Library


@dataclass(frozen=True)
class Sample:
    examples: tuple[Example, ...]
    changes: int
    learned: int
    revision: int
    drifted_at: int = 0
    purges: int = 0

    def as_learned(self) -> "Sample":
        """Without the fresh examples, for a row that will not meet the gate."""
        passed = tuple(each for each in self.examples if each.number < self.learned)
        return replace(self, examples=passed, changes=self.learned)


@dataclass(frozen=True)
class Tending:
    """What the challenger needs: its score in shadow, an alignment, or some rows."""

    ticket: int
    manifest: Manifest
    work: Literal["shadow", "aligning", "rows"]
    rows: tuple[str, ...] = ()


@dataclass(frozen=True)
class DomainJob:
    task: str
    ticket: int
    library: Library
    sample: Sample
    is_tainted: bool


@dataclass(frozen=True)
class ParserJob:
    ticket: int
    sample: Sample
    is_tainted: bool
    """Whether the live adaptation has learned from a user who was removed."""


@dataclass(frozen=True)
class Job:
    """A copy of all that the trainer needs, so that the steward can go on meanwhile.

    A ticket names one request. A result for a ticket that is no longer pending is discarded.
    """

    time: Instant
    live: int
    manifest: Manifest
    relations: tuple[Relation, ...]
    samples: dict[str, Sample]
    failed: tuple[Example, ...]
    tickets: dict[str, int] = field(default_factory=dict)
    """The relations and paths whose rows are wanted."""
    head: tuple[str, int] | None = None
    """A task that wants a head of its own, and its ticket."""
    base_ticket: int | None = None
    is_calibration: bool = False
    tending: Tending | None = None
    domain: DomainJob | None = None
    parser: ParserJob | None = None

    @property
    def kind(self) -> Literal["rows", "challenger", "parser", "domain", "head", "base"] | None:
        """None for a job that only warms the caches."""
        if self.tickets or self.tending:
            return "rows" if self.tickets else "challenger"
        if self.parser or self.domain:
            return "parser" if self.parser else "domain"
        return "head" if self.head else "base" if self.base_ticket else None
