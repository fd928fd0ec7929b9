"""What the steward remembers. Snapshots hold it, so fields are only ever added."""

import zlib
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from operator import attrgetter

from msgspec import Struct, field

from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import is_path, path_of, shown
from pliant.models.instants import DAY, HOUR, Instant
from pliant.models.learning.parser_task import PARSER, ParserSample
from pliant.models.learning.schedule import Schedule
from pliant.models.learning.tasks import Example, Task, counted_examples
from pliant.models.policy.manifest import PARSER_KEY, Digest, Manifest
from pliant.models.release.canary import Canary, Probation
from pliant.models.release.drift import Watch
from pliant.models.release.phases import Phase
from pliant.models.release.shadow import ShadowEvidence
from pliant.models.replies.transcripts import Library
from pliant.streams.agents.jobs import DomainJob, Job, ParserJob, Sample, Tending
from pliant.streams.chunks import Assembly
from pliant.streams.entries import BaseTrained, StewardSettings
from pliant.streams.outgoing import PolicyVersion

MAX_TASKS_A_JOB = 256
MAX_UNHEARD_TASKS = 1000
MAX_PATHS = 2000

_MAX_FAILED = 1000
_FAILED_SHARE = 10  # one in ten


class Request(Struct, array_like=True):
    ticket: int
    reason: str


class Seen(Struct, array_like=True):
    revision: int
    task: str | None
    """Whose success it counts towards."""
    serial: int = 0
    is_rated: bool = False


class Trial(Struct):
    """A base on its way through the release gate."""

    title: str
    version: int
    trained: BaseTrained
    """With the challenger's manifest, and what its rows have seen, as they are now."""
    ticket: int
    phase: Phase = "shadow"
    salt: str = ""
    numbers: dict[int, None] = {}
    """Every version that it has been: it gets a new number with each new row."""
    stale: dict[str, None] = {}
    """The tasks whose rows the live base is ahead with."""
    shadow: ShadowEvidence | None = None
    canary: Canary = field(default_factory=Canary)
    probation: Probation | None = None
    predecessor: tuple[int, Manifest] | None = None


class Domain(Struct):
    """Of stock replies. Its task's examples are whole dialogues."""

    task: Task = field(default_factory=Task)
    library: Library = {}
    declared: dict[str, int] = {}
    """The revision of each reply, also of those that were withdrawn."""
    heard: dict[str, int] = {}
    """The revision of each recent dialogue."""
    request: Request | None = None
    has_failed: bool = False

    def undeclared_labels(self) -> list[str]:
        """They cannot be refused, since a library may follow its dialogues."""
        transcripts = (example.transcript or () for example in self.task.examples.values())
        labels = {each.right for transcript in transcripts for each in transcript if each.right}
        return sorted(labels - self.declared.keys())


class ParserState(Struct):
    """Of the one task that adapts the query parser."""

    sample: ParserSample = field(default_factory=ParserSample)
    request: Request | None = None
    has_failed: bool = False
    shipped: Digest | None = None
    """The parser of the worker that started last. Until one is named, no fit is requested."""
    fitted_for: Digest | None = None
    """The parser that the live adaptation was fitted for."""


class Ledger(Struct):
    settings: StewardSettings = StewardSettings()
    now: Instant = 0
    tasks: dict[str, Task] = {}
    unheard: dict[str, None] = {}
    """The tasks whose relations the graph has not announced, oldest first."""
    paths: int = 0
    sampled: dict[str, str] = {}
    """For each dialogue in a sample, the task that holds it."""
    failed: dict[str, Example] = {}
    """A sample of the dialogues that went badly and that nobody labelled."""
    swept_at: Instant = 0
    episodes: dict[str, Seen] = {}
    """Of recent dialogues."""
    head_examples: dict[str, int] | None = None
    """By the head's tasks, since the base went live. None while the base has no head."""
    schedule: Schedule = field(default_factory=Schedule)
    tickets: int = 0
    pending: dict[str, Request] = {}
    pending_heads: dict[str, int] = {}
    pending_base: int | None = None
    is_calibration: bool = False
    commands: list[str] = []
    failures: int = 0
    retry_at: Instant | None = None
    """After a failed job, nothing is asked of the trainer until then."""
    chunks: Assembly = field(default_factory=Assembly)
    manifest: Manifest = Manifest()
    latest: PolicyVersion | None = None
    next_serial: int = 1
    is_served: bool = False
    """Whether any dialogue has named the version that led it."""
    success: Watch = field(default_factory=Watch)
    """Of the live version, over all tasks."""
    trial: Trial | None = None
    bases_with_heads: list[Digest] = []
    is_paused: bool = False
    held: dict[str, None] = {}
    """The tasks that an operator rolled back."""
    ignored: dict[str, None] = {}
    forgotten: dict[str, None] = {}
    domains: dict[str, Domain] = {}
    """By task."""
    parser: ParserState = field(default_factory=ParserState)

    @property
    def live(self) -> int:
        return self.latest.live if self.latest else 0

    @property
    def challenger(self) -> Trial | None:
        return self.trial if self.trial and self.trial.phase != "probation" else None

    @property
    def is_frozen(self) -> bool:
        """A new base replaces every row, so one task on hold holds it too."""
        return self.is_paused or bool(self.held)

    def all_tasks(self) -> list[Task]:
        domains = (domain.task for domain in self.domains.values())
        return [*self.tasks.values(), *domains, self.parser.sample.task]

    def is_held(self, task: str) -> bool:
        return self.is_paused or task in self.held

    def change_base(self, base: Digest | None) -> None:
        self.pending_heads = {}
        self.head_examples = {} if base in self.bases_with_heads else None
        self.pending_base = self.pending_base and self.ticket()  # a running job has the old one

    def is_new_command(self, name: str) -> bool:
        is_new = name not in self.commands
        self.commands = [*self.commands[-99:], name] if is_new else self.commands
        return is_new

    def ticket(self) -> int:
        self.tickets += 1
        return self.tickets

    def is_pending(self, name: str, ticket: int) -> bool:
        return name in self.pending and self.pending[name].ticket == ticket

    def declared(self, name: str) -> Relation | None:
        return self.tasks[name].relation if name in self.tasks else None

    def task(self, name: str) -> Task:
        """Dialogues may run ahead of the graph, so a task can precede its relation."""
        if name not in self.tasks:
            self.tasks[name], self.unheard[name] = Task(), None
            if len(self.unheard) > MAX_UNHEARD_TASKS:
                oldest = next(iter(self.unheard))
                del self.unheard[oldest]
                for dialogue in self.tasks.pop(oldest).examples:
                    del self.sampled[dialogue]
        return self.tasks[name]

    def hear_paths(self, names: Iterable[str]) -> list[str]:
        """A path becomes a task once an example counts and the graph has all its hops."""
        waiting = [name for name in names if is_path(name) and name in self.unheard]
        ready = [name for name in waiting if all(map(self.declared, path_of(name)))]
        heard = [name for name in ready if self.tasks[name].seconded][: MAX_PATHS - self.paths]
        for name in heard:
            self.tasks[name].relation = Relation(name)
            del self.unheard[name]
        self.paths += len(heard)
        return heard

    def sample_failure(self, dialogue: str, example: Example) -> None:
        if zlib.crc32(dialogue.encode()) % _FAILED_SHARE:
            return
        if not example.user or example.user not in map(attrgetter("user"), self.failed.values()):
            self.failed[dialogue] = example
            if len(self.failed) > _MAX_FAILED:
                del self.failed[next(iter(self.failed))]

    def expire_examples(self) -> None:
        """Rows keep what they learned from them."""
        days = self.settings.shifts.example_days
        if days and self.now - self.swept_at >= HOUR:
            self.swept_at, oldest = self.now, self.now - int(days * DAY)
            self.failed = {name: each for name, each in self.failed.items() if each.time >= oldest}
            for task in self.tasks.values():
                for dialogue in task.expire(oldest):
                    del self.sampled[dialogue]
            for domain in self.domains.values():
                domain.task.expire(oldest)
            self.parser.sample.expire(oldest)

    def material(self) -> Job:
        """A job that asks for nothing."""
        known = {name: task for name, task in self.tasks.items() if task.relation}
        counted = counted_examples(known, self.settings.shifts)
        return Job(
            time=self.now,
            live=self.live,
            manifest=self.manifest,
            relations=tuple(
                task.relation for name, task in known.items() if task.relation and not is_path(name)
            ),
            samples={name: _sample(known[name], counted[name]) for name in sorted(known)},
            failed=tuple(self.failed.values()),
        )

    def count_jobs(self) -> int:
        """Those that are not on hold."""
        if self.is_paused:
            return 0
        on_hold = sum(task in self.pending or task in self.pending_heads for task in self.held)
        others = bool(self._tending()) + bool(self._base_ticket()) + len(self._due_domains())
        others += bool(self._parser_ticket())
        return len(self.pending) + len(self.pending_heads) - on_hold + others

    def job(self) -> Job:
        """Rows first, which are quick and which users wait for. A base would outdate any head."""
        job = self.material()
        rows = (
            (name, each.ticket) for name, each in self.pending.items() if not self.is_held(name)
        )
        if due := sorted(islice(rows, MAX_TASKS_A_JOB)):
            tainted = [name for name, _ in due if self.tasks[name].is_tainted]
            return replace(_as_learned(job, tainted), tickets=dict(due))
        if tending := self._tending():
            return replace(_as_learned(job, tending.rows), tending=tending)
        if ticket := self._parser_ticket():
            task = self.parser.sample.task
            sample = _sample(task, task.counted(self.settings.shifts))
            return replace(job, parser=ParserJob(ticket, sample, task.is_tainted))
        if domains := self._due_domains():
            return replace(job, domain=self.domain_job(min(domains, key=domains.__getitem__)))
        if ticket := self._base_ticket():
            return replace(job, base_ticket=ticket, is_calibration=self.is_calibration)
        heads = (each for each in self.pending_heads.items() if not self.is_held(each[0]))
        return replace(job, head=next(heads, None))

    def domain_job(self, name: str) -> DomainJob:
        domain = self.domains[name]
        task, ticket = domain.task, domain.request.ticket if domain.request else 0
        sample = _sample(task, task.counted(self.settings.shifts))
        return DomainJob(
            name, ticket, dict(sorted(domain.library.items())), sample, task.is_tainted
        )

    def _parser_ticket(self) -> int | None:
        request = self.parser.request
        return request.ticket if request and not self.is_held(PARSER_KEY) else None

    def _due_domains(self) -> dict[str, int]:
        asked = {name: each.request.ticket for name, each in self.domains.items() if each.request}
        return {name: ticket for name, ticket in asked.items() if not self.is_held(name)}

    def _base_ticket(self) -> int | None:
        return None if self.is_frozen or self.challenger else self.pending_base

    def _tending(self) -> Tending | None:
        trial = self.challenger
        if trial is None or self.is_frozen:
            return None
        if trial.shadow is None and (trial.phase == "shadow" or trial.phase == "aligning"):
            return Tending(trial.ticket, trial.trained.manifest, trial.phase)
        rows = tuple(islice(trial.stale, MAX_TASKS_A_JOB))
        return Tending(trial.ticket, trial.trained.manifest, "rows", rows) if rows else None


def shown_task(key: str) -> str:
    """Return a task as operators name it."""
    return PARSER if key == PARSER_KEY else shown(key)


def _as_learned(job: Job, tasks: Iterable[str]) -> Job:
    return replace(job, samples=job.samples | {n: job.samples[n].as_learned() for n in tasks})


def _sample(task: Task, counted: Iterable[Example]) -> Sample:
    return Sample(
        tuple(counted), task.seconded, task.learned, task.revision, task.drifted_at, task.purges
    )
