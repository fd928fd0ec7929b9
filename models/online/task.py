"""The state of one task: one relation, one domain of stock replies, or the query parser."""

from msgspec import Struct, field

from pliant.models.graph.elements import Relation
from pliant.models.online.example_buffer import ExampleBuffer
from pliant.models.online.examples import Example, ShiftSettings
from pliant.models.registry.manifest import Digest
from pliant.models.release.drift import DriftDetector
from pliant.models.sections import Section
from pliant.models.time import Instant

_MIN_NEW_EXAMPLES = 4
_MAX_EVICTED_USERS = 1000
_RELEASES_MONITORED = 4


class FitProgress(Section):
    """How far training has got. `tried`, `learned` and `taught` are values of `buffer.changes`."""

    tried: int = 0
    """The value when the last fit began, whether or not that fit went live."""
    learned: int = 0
    """The value when the live model was fitted. It is never above `tried`."""
    taught: int = 0
    """The value after staff's last label. While it is above `tried`, a fit is due at once."""
    idle_fits: int = 0
    """The number of successive refits, each after `fresh_examples` or more, that gained nothing."""


class Release(Struct, array_like=True):
    """A model that went live lately, and the one that a rollback would restore."""

    version: int
    replaced: Digest | None
    first_served: int | None = None
    """The serial number of the first dialogue that it served."""


class TaskMonitor(Section):
    """The outcomes of a task's dialogues, for detecting drift and bad releases."""

    success: DriftDetector = field(default_factory=DriftDetector)
    meaning: DriftDetector = field(default_factory=DriftDetector)
    """Tracks whether the questions that the bot first took for this task did mean it."""
    drifted_at: int = 0
    """The serial number of the dialogue at which the last drift began."""
    releases: list[Release] = []
    rollbacks: int = 0
    rolled_back_versions: tuple[int, int] = field(default=(0, 0), name="undone")
    """The range of versions that held the classifier that was last rolled back."""
    cooldown: int = field(default=0, name="resting")
    """After a rollback, the number of outcomes to wait for before the next refit."""

    def add_release(self, release: Release) -> None:
        self.releases = [*self.releases, release][-_RELEASES_MONITORED:]

    def restart(self, next_serial: int) -> None:
        """Forget past outcomes, because the live model was replaced by another."""
        self.releases, self.cooldown = [], 0
        self.success.restart(next_serial)
        self.meaning.restart(next_serial)


class RemovedData(Section):
    """Tracks whether the live model was trained on a user who has since been removed."""

    purges: int = 0
    """How many times a user's examples were removed."""
    needs_refit: bool = field(default=False, name="is_tainted")
    """Whether the live model was trained on removed examples, and so must be refitted."""
    clean_from: int = 0
    """The first version that was trained without any removed example."""
    evicted_users: dict[str, int] = field(default_factory=dict, name="departed")
    """Users whose examples left the buffer after the live model saw them, with `changes` then."""


class Task:
    """Keeps a task's examples, fit progress, outcomes and removals consistent with one another."""

    relation: Relation | None
    """None until the graph has declared it."""
    revision: int
    buffer: ExampleBuffer
    progress: FitProgress
    monitor: TaskMonitor
    removed: RemovedData

    def __init__(self, relation: Relation | None = None) -> None:
        self.relation, self.revision = relation, -1
        self.buffer, self.progress = ExampleBuffer(), FitProgress()
        self.monitor, self.removed = TaskMonitor(), RemovedData()

    @property
    def examples(self) -> dict[str, Example]:
        return self.buffer.examples

    @property
    def has_untried_staff_labels(self) -> bool:
        """Whether a fit would see a label by staff. One that waits for a second user is unseen."""
        return min(self.progress.taught, self.buffer.corroborated) > self.progress.tried

    def add_example(
        self, dialogue: str, example: Example, is_verified: bool, settings: ShiftSettings
    ) -> bool:
        """Add or replace a dialogue's example, as `ExampleBuffer.add` does."""
        return self.buffer.add(dialogue, example, is_verified, self.progress.tried, settings)

    def absorb(self, other: "Task", settings: ShiftSettings) -> None:
        """Add another task's examples as new ones, in order of age. Call `trim` afterwards."""
        for dialogue, example in other.examples.items():
            is_corroborated = example.number < other.buffer.corroborated
            self.add_example(dialogue, example, is_corroborated, settings)
        self.buffer.examples = dict(sorted(self.examples.items(), key=lambda item: item[1].serial))

    def withdraw_example(self, dialogue: str) -> bool:
        """Remove an example whose label was taken back. Return whether a fit has seen it."""
        example = self.buffer.pop(dialogue)
        self.buffer.changes += 1
        self._note_eviction(example)
        return example.number < self.progress.tried

    def evict(self, dialogue: str) -> None:
        """Remove an example to make room. The live model keeps what it learned from it."""
        self._note_eviction(self.buffer.pop(dialogue))

    def trim(self, settings: ShiftSettings) -> list[str]:
        """Evict examples until the buffer is within its limits. Return their dialogues."""
        evicted = []
        while (dialogue := self.buffer.next_to_evict(settings)) is not None:
            self.evict(dialogue)
            evicted.append(dialogue)
        return evicted

    def expire(self, oldest: Instant) -> list[str]:
        """Evict the examples from before a time. Return their dialogues."""
        dialogues = [key for key, example in self.examples.items() if example.time < oldest]
        for dialogue in dialogues:
            self.evict(dialogue)
        return dialogues

    def purge(self, user: str) -> list[str] | None:
        """Remove a user's or a model's examples. Return their dialogues, or None if it had none."""
        buffer, removed = self.buffer, self.removed
        dialogues = [key for key, e in self.examples.items() if user in (e.user, e.model)]
        if not dialogues and user not in removed.evicted_users:
            return None
        numbers = [buffer.pop(dialogue).number for dialogue in dialogues]
        was_evicted = removed.evicted_users.pop(user, None) is not None
        if was_evicted or min(numbers) < self.progress.learned:
            removed.needs_refit, self.monitor.releases = True, []
        if buffer.uncorroborated and buffer.uncorroborated[0] == user:
            buffer.uncorroborated = None
        removed.purges += 1
        return dialogues

    def is_due_for_refit(self, settings: ShiftSettings) -> bool:
        """Return whether enough new examples have come since the last fit.

        A task is refitted when its examples double, later for each quarter more, and then at a
        fixed interval. The interval doubles with each refit that gains nothing, so the number of
        versions grows only with the logarithm of a well-trained task's traffic.
        """
        tried, interval = self.progress.tried, settings.fresh_examples << self.progress.idle_fits
        needed = min(max(tried, 1), max(tried // 4, _MIN_NEW_EXAMPLES), interval)
        return self.buffer.corroborated - tried >= needed and not self.monitor.cooldown

    def record_fit(self, changes: int, has_gained: bool, settings: ShiftSettings) -> None:
        """Record that a model was fitted as of `changes`, whether or not it goes live."""
        progress = self.progress
        if has_gained:
            progress.idle_fits = 0
        elif changes - progress.tried >= settings.fresh_examples:
            progress.idle_fits += 1
        progress.tried = changes

    def record_live(self, changes: int) -> None:
        """Record that a model that was fitted as of `changes` is now live."""
        self.progress.tried = self.progress.learned = changes
        evicted = self.removed.evicted_users.items()
        self.removed.evicted_users = {user: left for user, left in evicted if left > changes}

    def record_rollback(self, version: int, next_serial: int) -> None:
        """Record that this task's model is again the one of an earlier version."""
        self.monitor.restart(next_serial)
        self.removed.needs_refit |= version < self.removed.clean_from

    def _note_eviction(self, example: Example) -> None:
        evicted = self.removed.evicted_users
        for contributor in filter(None, (example.user, example.model) if self.relation else ()):
            evicted[contributor] = self.buffer.changes
            if len(evicted) > _MAX_EVICTED_USERS:
                del evicted[next(iter(evicted))]
