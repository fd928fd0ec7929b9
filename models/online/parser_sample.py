"""The sample of labelled questions from which the query parser is adapted."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from pliant.models.graph.elements import Relation
from pliant.models.nlu.labels import ParserLabel
from pliant.models.online.examples import Example, ShiftSettings
from pliant.models.online.task import Task
from pliant.models.text import ERASED
from pliant.models.time import Instant

PARSER = "parser"
"""The task's name in events and commands."""
MAX_SAMPLE_BYTES = 8_000_000

_SAMPLE_FACTOR = 8  # times a relation's sample, because this one task holds every kind of question
_LOOKUP_DIVISOR = 4  # lookups may fill a quarter of the sample


class ParserSample(Struct):
    """A `Task` with two more limits: on its bytes, and on its share of plain lookups.

    Most traffic is lookups, which would otherwise push out every other kind of question.
    """

    task: Task = field(default_factory=lambda: Task(Relation(PARSER)))
    lookups: dict[str, None] = {}
    """The dialogues whose questions are plain lookups, oldest first."""
    sizes: dict[str, int] = {}
    """The encoded size of each example, by dialogue."""
    size: int = 0

    def add(
        self, dialogue: str, example: Example, is_lookup: bool, settings: ShiftSettings
    ) -> None:
        """Add or replace a dialogue's example. `is_taught` on it says that the staff gave it."""
        task, scaled = self.task, _scaled(settings)
        task.add_example(dialogue, example, example.is_taught, scaled)
        self._untrack([dialogue])
        self.sizes[dialogue] = len(msgspec.msgpack.encode(example))
        self.size += self.sizes[dialogue]
        if is_lookup:
            self.lookups[dialogue] = None
        while len(self.lookups) > scaled.sample // _LOOKUP_DIVISOR:
            self._evict(next(iter(self.lookups)))
        self._untrack(task.trim(scaled))
        while self.size > MAX_SAMPLE_BYTES:
            self._evict(max(self.sizes, key=self.sizes.__getitem__))

    def mark_urgent(self, may_wait: bool, settings: ShiftSettings) -> None:
        """Make a fit due at once, for the label that staff have just given.

        Once lookups have filled their share, a label that `may_wait` waits for the usual pace.
        Otherwise every hand-off that staff resolve would cost a version.
        """
        if not may_wait or len(self.lookups) < _scaled(settings).sample // _LOOKUP_DIVISOR:
            self.task.progress.taught = self.task.buffer.changes

    def withdraw(self, dialogue: str) -> None:
        self.task.withdraw_example(dialogue)
        self._untrack([dialogue])

    def expire(self, oldest: Instant) -> None:
        self._untrack(self.task.expire(oldest))

    def purge(self, user: str) -> list[str] | None:
        """Take a user's examples out, as `Task.purge` does."""
        dialogues = self.task.purge(user)
        self._untrack(dialogues or ())
        return dialogues

    def _evict(self, dialogue: str) -> None:
        self.task.evict(dialogue)
        self._untrack([dialogue])

    def _untrack(self, dialogues: Iterable[str]) -> None:
        for dialogue in dialogues:
            self.lookups.pop(dialogue, None)
            self.size -= self.sizes.pop(dialogue, 0)


def erased_label(label: ParserLabel | None) -> ParserLabel | None:
    """Return the label without its content. Its shape stays, so that a replay counts it alike."""
    if label is None:
        return None
    rows = None if label.rows is None else ()
    return ParserLabel(label.query and ERASED, rows, (ERASED,) * len(label.refused))


def _scaled(settings: ShiftSettings) -> ShiftSettings:
    return replace(settings, sample=_SAMPLE_FACTOR * settings.sample)
