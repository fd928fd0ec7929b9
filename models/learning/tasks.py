"""A task's recent examples, and whether they call for a new row."""

from collections.abc import Iterator, Mapping
from itertools import chain
from operator import attrgetter
from typing import Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import Relation
from pliant.models.instants import Instant
from pliant.models.learning.users import allowance, surplus
from pliant.models.nlu.labels import ParserLabel
from pliant.models.policy.actions import ActionKind
from pliant.models.policy.manifest import Digest
from pliant.models.release.drift import Watch
from pliant.models.replies.transcripts import Transcript

_MIN_FRESH = 4
_MAX_ACTIONS = 30
_MAX_DEPARTED = 1000
_LEAST_OVERALL = 8
_LESSON = attrgetter("question", "entity", "transcript", "parse")
_OF_ONE_USER = 4  # a sample stores a quarter at most


class ShiftSettings(Struct, frozen=True, forbid_unknown_fields=True):
    sample: Annotated[int, Meta(ge=1, le=10_000)] = 128
    fresh_examples: Annotated[int, Meta(ge=1)] = 128
    example_days: Annotated[float, Meta(ge=0, le=100_000)] = 0
    """0 keeps an example until newer ones push it out."""
    user_share: Annotated[float, Meta(ge=0, le=1)] = 0.1
    """1 lets one user teach alone, and without limit."""
    trust_anonymous: bool = True
    """Whether each dialogue that names no user is another user's."""


class Example(Struct, frozen=True, array_like=True):
    number: int
    question: str
    mention: str | None
    entity: str | None
    time: Instant = 0
    utterances: int = 0
    actions: tuple[ActionKind, ...] = ()
    """Those that are worth imitating."""
    user: str | None = None
    serial: int = 0
    """Its dialogue's place among all dialogues."""
    proposed: str | None = None
    is_taught: bool = False
    transcript: Transcript = ()
    """In place of a question, if the task is a domain of stock replies."""
    parse: ParserLabel | None = None
    """The label, if the task is the query parser."""

    @classmethod
    def of(cls, episode: Episode, now: Instant, user: str | None, serial: int) -> "Example":
        """A dialogue of one utterance teaches rows, but not how to lead a dialogue."""
        is_model = episode.success and episode.utterances > 1
        return cls(
            0,
            episode.question or "",
            episode.mention,
            episode.entity,
            now if episode.time is None else episode.time,
            episode.utterances,
            episode.actions[:_MAX_ACTIONS] if is_model else (),
            user,
            serial,
            episode.proposed,
        )

    @property
    def supplier(self) -> str | None:
        """Whose allowance it uses up."""
        return None if self.is_taught else self.user


class Release(Struct, array_like=True):
    """A row that went live lately, and the way back."""

    version: int
    replaced: Digest | None
    first_served: int | None = None
    """The serial number of the first dialogue that met it."""


class Task(Struct):
    relation: Relation | None = None
    """None until the graph has announced it."""
    revision: int = -1
    examples: dict[str, Example] = {}
    """By dialogue, oldest first."""
    supplied: dict[str, int] = {}
    """How many of those each named user gave."""
    changes: int = 0
    """How many examples ever came or were withdrawn."""
    tried: int = 0
    """`changes` as the last job saw it."""
    learned: int = 0
    """`changes` as the live row saw it."""
    taught: int = 0
    """`changes` after the last example that was taught by hand."""
    purges: int = 0
    """How often a user's examples were taken out."""
    is_tainted: bool = False
    """Whether the live row holds any of those."""
    clean_from: int = 0
    """The versions before this one do."""
    lone: tuple[str, int] | None = None
    """While all fresh examples are one user's: who that is, and `changes` before the first."""
    departed: dict[str, int] = {}
    """Users whose examples have left the sample but not yet the live row, with `changes` then."""
    success: Watch = field(default_factory=Watch)
    meaning: Watch = field(default_factory=Watch)
    """Whether the questions that the bot first read as this task did mean it."""
    drifted_at: int = 0
    releases: list[Release] = []
    rollbacks: int = 0
    undone: tuple[int, int] = (0, 0)
    """From and up to which version the row was served that was last rolled back."""
    resting: int = 0
    """After a rollback, how many outcomes to wait for before fresh examples bring a new row."""
    idle_fits: int = 0
    """How many refits in a row, each after `fresh_examples` or more, have gained nothing."""

    @property
    def seconded(self) -> int:
        """`changes`, short of what one user alone has said."""
        return self.lone[1] if self.lone else self.changes

    def counted(self, settings: ShiftSettings) -> list[Example]:
        """The examples that are seconded, and within their users' allowance for this task."""
        heard = [each for each in self.examples.values() if each.number < self.seconded]
        beyond = surplus([each.supplier for each in heard], settings.user_share)
        return [each for place, each in enumerate(heard) if place not in beyond]

    def add_example(
        self, dialogue: str, example: Example, is_vouched: bool, settings: ShiftSettings
    ) -> bool:
        """Return whether it is news. `is_vouched` says that staff gave its label."""
        kept = self.examples.get(dialogue)
        if kept and _LESSON(kept) == _LESSON(example):
            is_taught = kept.is_taught or example.is_taught
            self._put(dialogue, replace(kept, actions=example.actions, is_taught=is_taught))
            self.lone = None if is_vouched else self.lone
            return False
        user = None if is_vouched or settings.user_share >= 1 else example.user
        if user is None or (self.lone and self.lone[0] != user):
            self.lone = None
        elif not self.lone and self.changes <= self.tried:
            self.lone = (user, self.changes)
        self._put(dialogue, replace(example, number=self.changes))
        is_flood = self._is_too_many(self.supplied.get(example.supplier or "", 0), settings)
        self.changes += not is_flood  # or else it only takes the place of that user's oldest
        return not is_flood

    def withdraw_example(self, dialogue: str) -> bool:
        """Return whether a job has seen it."""
        example = self._pop(dialogue)
        self.changes += 1
        self._note_departure(example)
        return example.number < self.tried

    def trim(self, settings: ShiftSettings) -> list[str]:
        """Keep the sample to its size, and return the dialogues dropped. A flood drowns itself."""
        dropped: list[str] = []
        most = max(1, settings.sample // _OF_ONE_USER)
        while True:
            top = max(self.supplied.values(), default=0) if settings.user_share < 1 else 0
            if top <= most and len(self.examples) <= settings.sample:
                return dropped
            oldest_first: Iterator[str] = iter(self.examples)
            if top > most or self._is_too_many(top, settings):
                user = max(self.supplied, key=self.supplied.__getitem__)
                oldest_first = (n for n, each in self.examples.items() if each.supplier == user)
            dropped.append(next(oldest_first))
            self.drop(dropped[-1])

    def drop(self, dialogue: str) -> None:
        """The live row keeps what it learned."""
        self._note_departure(self._pop(dialogue))

    def expire(self, oldest: Instant) -> list[str]:
        dialogues = [name for name, each in self.examples.items() if each.time < oldest]
        for dialogue in dialogues:
            self.drop(dialogue)
        return dialogues

    def purge(self, user: str) -> list[str] | None:
        """Take a user's examples out. Return their dialogues, or None if no row can know of any."""
        dialogues = [name for name, each in self.examples.items() if each.user == user]
        if not dialogues and user not in self.departed:
            return None
        numbers = [self._pop(dialogue).number for dialogue in dialogues]
        if self.departed.pop(user, None) is not None or min(numbers) < self.learned:
            self.is_tainted, self.releases = True, []
        self.lone = None if self.lone and self.lone[0] == user else self.lone
        self.purges += 1
        return dialogues

    def note_fit(self, changes: int, has_gained: bool, settings: ShiftSettings) -> None:
        """A row was fitted as of `changes`, whether or not it goes live."""
        is_paced = changes - self.tried >= settings.fresh_examples
        self.tried, self.idle_fits = changes, 0 if has_gained else self.idle_fits + is_paced

    def learn(self, changes: int) -> None:
        """A row that was fitted as of `changes` is live."""
        self.tried = self.learned = changes
        self.departed = {user: left for user, left in self.departed.items() if left > changes}

    def go_back(self, version: int, next_serial: int) -> None:
        """That version's row is live again."""
        self.start_over(next_serial)
        self.is_tainted |= version < self.clean_from

    def start_over(self, next_serial: int) -> None:
        """The live row was replaced from outside. How it did says nothing of the next one."""
        self.releases, self.resting = [], 0
        for watch in (self.success, self.meaning):
            watch.restart(next_serial)

    def has_enough_fresh(self, settings: ShiftSettings) -> bool:
        """Refit when the examples double, later for each quarter more, and then at a fixed pace.

        The pace halves with each refit that gains nothing. So a task that is learned costs a number
        of versions that grows with the logarithm of its traffic.
        """
        pace = settings.fresh_examples << self.idle_fits
        needed = min(max(self.tried, 1), max(self.tried // 4, _MIN_FRESH), pace)
        return self.seconded - self.tried >= needed and not self.resting

    def _is_too_many(self, count: int, settings: ShiftSettings) -> bool:
        if count < 2 or settings.user_share >= 1:
            return False
        named = self.supplied.values()
        return count > allowance(named, len(self.examples) - sum(named), settings.user_share)

    def _put(self, dialogue: str, example: Example) -> None:
        if dialogue in self.examples:
            self._tally(self.examples[dialogue], -1)
        self.examples[dialogue] = self._tally(example, 1)

    def _pop(self, dialogue: str) -> Example:
        return self._tally(self.examples.pop(dialogue), -1)

    def _tally(self, example: Example, change: int) -> Example:
        if (user := example.supplier) and (count := self.supplied.pop(user, 0) + change) > 0:
            self.supplied[user] = count
        return example

    def _note_departure(self, example: Example) -> None:
        if example.user and self.relation:
            self.departed[example.user] = self.changes
            if len(self.departed) > _MAX_DEPARTED:
                del self.departed[next(iter(self.departed))]


def counted_examples(
    tasks: Mapping[str, Task], settings: ShiftSettings
) -> dict[str, list[Example]]:
    """What rows are fitted to. A little poison in every task would add up, so the sum is capped.

    Here a user's earliest count, or each refit would meet other ones.
    """
    counted = {name: task.counted(settings) for name, task in tasks.items()}
    if settings.user_share >= 1:
        return counted
    pooled = sorted(chain.from_iterable(counted.values()), key=lambda each: -each.serial)
    suppliers = [each.supplier for each in pooled]
    beyond = {id(pooled[n]) for n in surplus(suppliers, settings.user_share / 10, _LEAST_OVERALL)}
    return {name: [e for e in own if id(e) not in beyond] for name, own in counted.items()}
