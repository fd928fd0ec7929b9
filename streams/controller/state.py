"""The controller's state, in one section for each of its jobs.

Snapshots store these fields by name, so a field is never removed, and a renamed one keeps its
stored name through `field(name=...)`.
"""

from collections import OrderedDict
from collections.abc import Iterable
from typing import Self

import msgspec
from msgspec import Struct, field

from pliant.models.online.aliases import AliasVotes
from pliant.models.online.example_buffer import within_global_quota
from pliant.models.online.parser_sample import ParserSample
from pliant.models.online.regression_set import RegressionSet
from pliant.models.online.schedule import Schedule
from pliant.models.online.task import Task
from pliant.models.registry.manifest import PARSER_KEY, Digest, Manifest
from pliant.models.release.canary import Canary, Probation
from pliant.models.release.drift import DriftDetector
from pliant.models.release.shadow_gate import ShadowEvidence
from pliant.models.release.state_machine import Phase
from pliant.models.release.version_watch import VersionWatch
from pliant.models.responses.transcripts import Library
from pliant.models.sections import Section, flatten, unflatten
from pliant.models.time import DAY, HOUR, Instant
from pliant.streams.controller.example_store import ExampleStore
from pliant.streams.controller.jobs import Job, Sample
from pliant.streams.events.chunks import Assembly
from pliant.streams.events.internal import BaseTrained, ControllerSettings
from pliant.streams.events.outputs import PolicyVersion

_COMMANDS_REMEMBERED = 100


class SeenEpisode(Struct, array_like=True):
    """What is remembered of a dialogue, so that a later revision of it is counted only once."""

    revision: int
    task: str | None
    """The task whose success rate it counts towards."""
    serial: int = 0
    """The dialogue's number in order of arrival."""
    is_rated: bool = False
    is_answered: bool | None = None
    """How the version watch counted it, if it did."""


class EpisodeIndex(Section):
    """The recent dialogues, and how the live version does on them."""

    seen: dict[str, SeenEpisode] = field(default_factory=dict, name="episodes")
    next_serial: int = 1
    is_served: bool = False
    """Whether any dialogue has named the version that served it. If none has, no canary can run."""
    success: DriftDetector = field(default_factory=DriftDetector)
    """The outcomes of the live version, over all tasks."""


class FitRequest(Struct, array_like=True):
    request_id: int
    reason: str


class JobQueue(Section):
    """The pending requests for classifiers, dialogue policies and the base model."""

    last_request_id: int = field(default=0, name="tickets")
    classifiers: dict[str, FitRequest] = field(default_factory=dict, name="pending")
    heads: dict[str, int] = field(default_factory=dict, name="pending_heads")
    head_examples: dict[str, int] | None = None
    """The examples for each task of a dialogue policy, counted since the base model went live.

    None if the base model has no learned dialogue policy.
    """
    base: int | None = field(default=None, name="pending_base")
    is_calibration: bool = False
    schedule: Schedule = field(default_factory=Schedule)
    failures: int = 0
    """The number of successive failed jobs, which sets the back-off."""
    retry_at: Instant | None = None
    """After a failed job, the trainer gets no work until this time."""
    chunks: Assembly = field(default_factory=Assembly)
    """The parts of results that have not arrived in full."""

    def new_request_id(self) -> int:
        self.last_request_id += 1
        return self.last_request_id


class Rollout(Struct):
    """A new base model on its way through shadow, canary and probation."""

    title: str
    version: int
    trained: BaseTrained
    """The training's result, updated with the challenger's current manifest and counters."""
    request_id: int = field(name="ticket")
    phase: Phase = "shadow"
    salt: str = ""
    """Seeds the split of users between the challenger and the live version."""
    numbers: dict[int, None] = {}
    """Every version number that the challenger has had. Each change to it takes a new one."""
    stale: dict[str, None] = {}
    """The tasks whose live classifiers have learned more than the challenger's."""
    shadow: ShadowEvidence | None = None
    canary: Canary = field(default_factory=Canary)
    probation: Probation | None = None
    predecessor: tuple[int, Manifest] | None = None
    """The version to restore if probation fails."""


class VersionRegistry(Section):
    """What bots serve now, and what may replace it."""

    manifest: Manifest = Manifest()
    latest: PolicyVersion | None = None
    """The last event published on `policy-versions`."""
    rollout: Rollout | None = field(default=None, name="trial")
    bases_with_heads: list[Digest] = []
    watch: VersionWatch = field(default_factory=VersionWatch)
    stored_pages: dict[Digest, None] | None = None
    """The pages of the manifest that was stored last. None if manifests are stored whole."""

    @property
    def live(self) -> int:
        return self.latest.live if self.latest else 0

    @property
    def next_number(self) -> int:
        """The next event's sequence number, which is also the number of a version that it adds."""
        return self.latest.sequence + 1 if self.latest else 1

    @property
    def challenger(self) -> Rollout | None:
        """The rollout, if its version has not gone live yet."""
        return self.rollout if self.rollout and self.rollout.phase != "probation" else None


class OperatorControls(Section):
    """What operators have paused, held and excluded."""

    commands: list[str] = []
    """The ids of the latest commands, so that a repeated one is ignored."""
    is_paused: bool = False
    held: dict[str, None] = {}
    """The tasks that an operator rolled back. They are not refitted until resumed."""
    ignored: dict[str, None] = {}
    """The keys of the users whose dialogues are not learned from. It includes the forgotten."""
    forgotten: dict[str, None] = {}

    @property
    def is_frozen(self) -> bool:
        """Whether rollouts are on hold. A new base model would replace a held task's classifier."""
        return self.is_paused or bool(self.held)

    def is_held(self, task_id: str) -> bool:
        return self.is_paused or task_id in self.held

    def record_command(self, command_id: str) -> bool:
        """Remember a command, and return whether it is new."""
        if command_id in self.commands:
            return False
        self.commands = [*self.commands, command_id][-_COMMANDS_REMEMBERED:]
        return True


class SeparateFit(Struct, kw_only=True):
    """The request state of a model that does not depend on the base model."""

    request: FitRequest | None = None
    has_failed: bool = False


class DomainState(SeparateFit):
    """One domain of stock replies. Its task's examples are whole dialogues."""

    task: Task = field(default_factory=Task)
    library: Library = {}
    declared: dict[str, int] = {}
    """The revision of each reply, including withdrawn ones."""
    seen: dict[str, int] = field(default_factory=dict, name="heard")
    """The revision of each recent dialogue."""
    serials: dict[str, int] = {}
    """The number of each recent dialogue that has a rated reply, for the drift detector."""
    reworded: dict[str, None] = {}
    """The replies whose text has ever changed."""
    current: Digest | None = None
    """The last selector that was fitted, unless the library has changed since."""

    def revised_replies(self) -> dict[str, str | None]:
        """Return the present text of each reply that an older selector may give otherwise."""
        withdrawn = (reply for reply in self.declared if reply not in self.library)
        return {reply: self.library.get(reply) for reply in (*withdrawn, *self.reworded)}

    def undeclared_labels(self) -> list[str]:
        """Return the replies that labels name but the library lacks. It may yet declare them."""
        transcripts = (example.transcript or () for example in self.task.examples.values())
        labels = {turn.right for transcript in transcripts for turn in transcript if turn.right}
        return sorted(labels - self.declared.keys())


class ParserState(SeparateFit):
    """The one task that adapts the query parser."""

    sample: ParserSample = field(default_factory=ParserSample)
    shipped: Digest | None = None
    """The parser of the worker that started last. No fit is requested until one is known."""
    fitted_for: Digest | None = None
    """The shipped parser that the live adaptation was fitted for."""
    sparred: Digest | None = None
    """The result of `pliant spar`, until a fit that starts from it has met the gate."""

    @property
    def task(self) -> Task:
        return self.sample.task


class ControllerState:
    """All that the controller remembers between records."""

    settings: ControllerSettings
    now: Instant
    store: ExampleStore
    episodes: EpisodeIndex
    queue: JobQueue
    versions: VersionRegistry
    controls: OperatorControls
    domains: dict[str, DomainState]
    parser: ParserState
    confirmed: RegressionSet
    aliases: AliasVotes

    def __init__(self) -> None:
        self.settings, self.now = ControllerSettings(), 0
        self.store, self.episodes = ExampleStore(), EpisodeIndex(OrderedDict())
        self.queue, self.versions, self.controls = JobQueue(), VersionRegistry(), OperatorControls()
        self.domains, self.parser = {}, ParserState()
        self.confirmed, self.aliases = RegressionSet(), AliasVotes()

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self, enc_hook=flatten)

    @classmethod
    def from_bytes(cls, snapshot: bytes) -> Self:
        state = msgspec.msgpack.decode(snapshot, type=cls, dec_hook=unflatten)
        state.episodes.seen = OrderedDict(state.episodes.seen)  # finds its oldest key in O(1)
        return state

    def task(self, task_id: str) -> Task | None:
        """Return the task of a relation, a path or `PARSER_KEY`."""
        return self.parser.task if task_id == PARSER_KEY else self.store.tasks.get(task_id)

    def watch_next_version(self, task_ids: Iterable[str]) -> None:
        """Watch the version that is about to change these tasks' models."""
        versions = self.versions
        replaced = {task_id: versions.manifest.part_for(task_id) for task_id in task_ids}
        versions.watch.watch(versions.next_number, self.now, replaced)

    def artifacts(self) -> set[Digest]:
        """Return the stored models and pages that a later version may name without a new fit."""
        versions, rollout = self.versions, self.versions.rollout
        manifests = [versions.manifest]
        if rollout:
            manifests += [rollout.trained.manifest, *(rollout.predecessor or ())[1:]]
        replaced = [
            *(release.replaced for task in self.all_tasks() for release in task.monitor.releases),
            *(model for watched in versions.watch.watched for model in watched.replaced.values()),
        ]
        named = (digest for manifest in manifests for digest in manifest.artifacts())
        return {
            *named,
            *filter(None, (*replaced, self.parser.sparred)),
            *(versions.stored_pages or ()),
        }

    def all_tasks(self) -> list[Task]:
        domains = (domain.task for domain in self.domains.values())
        return [*self.store.tasks.values(), *domains, self.parser.task]

    def expire_examples(self) -> None:
        """Evict the examples that are older than `example_days`, at most once an hour."""
        days = self.settings.shifts.example_days
        if days and self.now - self.store.swept_at >= HOUR:
            self.store.swept_at, oldest = self.now, self.now - int(days * DAY)
            self.store.expire(oldest)
            for domain in self.domains.values():
                domain.task.expire(oldest)
            self.parser.sample.expire(oldest)
            self.confirmed.withdraw_all(lambda _, example: example.time < oldest)
            self.aliases.expire(oldest)

    def training_data(self) -> Job:
        """Return a job with every declared task's examples, and no work."""
        tasks = {key: task for key, task in self.store.tasks.items() if task.relation}
        buffers = {key: task.buffer for key, task in tasks.items()}
        examples = within_global_quota(buffers, self.settings.shifts)
        held = (
            self.store.failed,
            self.confirmed.questions,
            *(t.examples for t in self.all_tasks()),
        )
        return Job(
            dialogues={e.serial: key for by_dialogue in held for key, e in by_dialogue.items()},
            time=self.now,
            live=self.versions.live,
            manifest=self.versions.manifest,
            relations=tuple(self.store.relations()),
            samples={key: Sample.of(tasks[key], examples[key]) for key in sorted(tasks)},
            failed=tuple(self.store.failed.values()),
            confirmed=dict(self.confirmed.questions),
            corrections=tuple(e for e in self.parser.task.examples.values() if e.is_correction),
        )

    def sample_of(self, task: Task) -> Sample:
        """Return the sample of a task that the global quota does not cover."""
        return Sample.of(task, task.buffer.trainable(self.settings.shifts))
