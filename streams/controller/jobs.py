"""The training jobs that the controller hands to the trainer.

Each request for work has an id, which acts as a fencing token: the controller discards a result
whose id is no longer the pending one.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import ClassVar, Literal, Self

from msgspec import Struct, structs

from pliant.models.graph.elements import Relation
from pliant.models.online.examples import Example
from pliant.models.online.task import Task
from pliant.models.registry.manifest import Digest, Manifest
from pliant.models.responses.transcripts import Library
from pliant.models.time import Instant
from pliant.streams.events.internal import DomainFitted, JobFailed, ParserFitted, Result


@dataclass(frozen=True)
class Sample:
    """A copy of one task's trainable examples, and of its counters at that moment."""

    examples: tuple[Example, ...]
    changes: int
    learned: int
    revision: int
    drifted_at: int = 0
    purges: int = 0

    @classmethod
    def of(cls, task: Task, examples: list[Example]) -> Self:
        counters = (task.buffer.corroborated, task.progress.learned, task.revision)
        return cls(tuple(examples), *counters, task.monitor.drifted_at, task.removed.purges)

    def fresh(self) -> list[Example]:
        """Return the examples that the live model was fitted without."""
        return [example for example in self.examples if example.number >= self.learned]

    def without(self, serials: Container[int]) -> Self:
        return replace(self, examples=_without(self.examples, serials))

    def as_learned(self) -> Self:
        """Return only the examples that have passed the gate, for a fit that will skip the gate."""
        passed = tuple(example for example in self.examples if example.number < self.learned)
        return replace(self, examples=passed, changes=self.learned)


class ClassifiersJob(Struct, frozen=True, tag=True):
    """Fit the classifiers of some relations and paths."""

    kind: ClassVar[str] = "rows"
    request_ids: dict[str, int]

    def failure(self, reason: str) -> Result:
        return JobFailed(self.request_ids, None, reason)


class ChallengerJob(Struct, frozen=True, tag=True):
    """Score the challenger in shadow, align its dialogue policy, or refit its stale classifiers."""

    kind: ClassVar[str] = "challenger"
    request_id: int
    manifest: Manifest
    step: Literal["shadow", "aligning", "classifiers"]
    classifiers: tuple[str, ...] = ()

    def failure(self, reason: str) -> Result:
        return JobFailed({}, None, reason, rollout_request_id=self.request_id)


class ParserJob(Struct, frozen=True, tag=True):
    """Adapt the query parser."""

    kind: ClassVar[str] = "parser"
    request_id: int
    sample: Sample
    has_removed_data: bool
    """Whether the live adaptation was trained on a user who has been removed."""
    sparred: Digest | None = None
    """A new result of `pliant spar`, which the fit is to start from."""

    def failure(self, reason: str) -> Result:
        return ParserFitted(self.request_id, 0, failure=reason)


class DomainJob(Struct, frozen=True, tag=True):
    """Fit the response selector of one domain of stock replies."""

    kind: ClassVar[str] = "domain"
    task: str
    request_id: int
    library: Library
    sample: Sample
    has_removed_data: bool

    def failure(self, reason: str) -> Result:
        return DomainFitted(self.task, self.request_id, 0, failure=reason)


class BaseModelJob(Struct, frozen=True, tag=True):
    """Meta-train a new base model. A calibration is a short run from the live one."""

    kind: ClassVar[str] = "base"
    request_id: int
    is_calibration: bool

    def failure(self, reason: str) -> Result:
        return JobFailed({}, self.request_id, reason)


class HeadJob(Struct, frozen=True, tag=True):
    """Fit the dialogue policy to one type of question."""

    kind: ClassVar[str] = "head"
    task: str
    request_id: int

    def failure(self, reason: str) -> Result:
        return JobFailed({}, None, reason, (self.task, self.request_id))


Work = ClassifiersJob | ChallengerJob | ParserJob | DomainJob | BaseModelJob | HeadJob
"""Each has a `kind`, which labels its metrics, and makes the result that reports its failure."""


@dataclass(frozen=True)
class Job:
    """Some work, with a copy of all that the trainer needs, so that the controller can go on."""

    time: Instant
    live: int
    manifest: Manifest
    relations: tuple[Relation, ...]
    """Every declared relation, with those that have ended."""
    samples: dict[str, Sample]
    """The sample of every declared relation and path."""
    failed: tuple[Example, ...]
    work: Work | None = None
    """With None, the trainer only warms its caches."""
    confirmed: dict[str, Example] = field(default_factory=dict)
    """The regression set, by dialogue."""
    corrections: tuple[Example, ...] = ()
    """The staff's corrections among the parser's examples."""
    dialogues: dict[int, str] = field(default_factory=dict)
    """The id of each example's dialogue, by the example's `serial`."""

    def serials(self) -> set[int]:
        """Return the `serial` of every example that the job holds."""
        samples = [*self.samples.values()]
        samples += [self.work.sample] if isinstance(self.work, ParserJob | DomainJob) else []
        others = (self.failed, self.confirmed.values(), self.corrections)
        return {example.serial for example in chain(*(s.examples for s in samples), *others)}

    def without(self, serials: Container[int]) -> Self:
        work = self.work
        if isinstance(work, ParserJob | DomainJob):
            work = structs.replace(work, sample=work.sample.without(serials))
        return replace(
            self,
            work=work,
            samples={task: sample.without(serials) for task, sample in self.samples.items()},
            failed=_without(self.failed, serials),
            confirmed={key: e for key, e in self.confirmed.items() if e.serial not in serials},
            corrections=_without(self.corrections, serials),
        )

    def as_learned(self, tasks: list[str]) -> Self:
        """Return the job with `Sample.as_learned` applied to these tasks."""
        return replace(
            self, samples=self.samples | {t: self.samples[t].as_learned() for t in tasks}
        )


def _without(examples: Iterable[Example], serials: Container[int]) -> tuple[Example, ...]:
    return tuple(example for example in examples if example.serial not in serials)
