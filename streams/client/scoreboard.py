"""Scores of the bot's first replies in recent dialogues: over time, by task and by version."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import isqrt
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import msgspec

from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.prequential import (
    Mark,
    RatingModel,
    direction,
    fit_ratings,
    mark_of,
    score,
)
from pliant.models.dialogue.wordings import wording_of
from pliant.models.graph.paths import path_of
from pliant.models.nlu.labels import ParserLabel
from pliant.models.online.parser_sample import PARSER
from pliant.models.online.user_quotas import user_key
from pliant.models.query.query import relations_in
from pliant.models.query.validation import load_query
from pliant.models.responses.transcripts import domain_task
from pliant.models.time import ALWAYS, Instant, format_instant
from pliant.streams.client.annotation import checked_dialogue
from pliant.streams.client.episodes import CONSOLE_USER, MAX_DIALOGUES, EpisodeReader
from pliant.streams.controller.publishing import task_name
from pliant.streams.events.internal import EpisodeEntry, TranscriptEntry
from pliant.streams.log.interface import Log

_RECORDS_READ_BACK = 2 * MAX_DIALOGUES  # most dialogues take one record, and one for their rating
_REMEMBERED_WORDINGS = 2 * MAX_DIALOGUES
_MAX_PERIODS = 12
_FEW_PERIODS = 3
_MIN_PERIOD = 10  # dialogues
_MAX_ROWS = 200
_MAX_STOCK_DIALOGUES = 20_000

_Key = TypeVar("_Key")


class Scored(NamedTuple):
    """One dialogue, without its words."""

    time: Instant
    user: str | None
    """A `user_key`."""
    version: int | None
    task: str | None
    """None if the bot had no reading of the question, and nobody said what was meant."""
    is_new_wording: bool
    mark: Mark
    relations: frozenset[str]
    """Those in the label, or else in the bot's reading, as far as the episode holds that."""


class Scoreboard:
    """Follows `learning-log`, and scores its latest dialogues. It is not thread-safe.

    Attributes:
        dialogues: The dialogues that name the version that replied, by id, oldest first.
        unversioned: The number of other dialogues. They may be another bot's, and are not scored.
    """

    def __init__(self, log: Log) -> None:
        self.dialogues: dict[str, Scored] = {}
        self.unversioned = 0
        self._reader = EpisodeReader(
            log, records_back=_RECORDS_READ_BACK, sample=True, on_transcript=self._add_transcript
        )
        self._stock: OrderedDict[str, tuple[int, list[Scored]]] = OrderedDict()  # with revisions
        self._stock_turns: list[Scored] = []
        self._read: OrderedDict[str, Scored] = OrderedDict()
        self._wordings: OrderedDict[int, None] = OrderedDict()  # hashes, least recently seen first
        self._model = RatingModel()

    @property
    def is_sampled(self) -> bool:
        return self._reader.has_left_out

    def catch_up(self, ignored: Container[str]) -> None:
        """Read the new episodes. The dialogues of ignored and forgotten users are left out."""
        for entry, logged_at in self._reader.catch_up():
            self._add(entry, logged_at)
        heeded = [pair for pair in self._read.items() if (pair[1].user or "") not in ignored]
        heeded.sort(key=lambda pair: pair[1].time)
        self.dialogues = {key: scored for key, scored in heeded if scored.version is not None}
        turns = (turn for _, turns in self._stock.values() for turn in turns)
        self._stock_turns = [turn for turn in turns if (turn.user or "") not in ignored]
        self.unversioned = len(heeded) - len(self.dialogues)
        self._model = fit_ratings(_tally(self.dialogues.values()))

    def report(self, periods: int = _MAX_PERIODS, since: Instant = ALWAYS) -> dict[str, Any]:
        """Return the scores as JSON data. The busiest task is first, and the newest version."""
        dialogues = [scored for scored in self.dialogues.values() if scored.time >= since]
        return self.scores(dialogues) | {
            "unversioned": self.unversioned,
            "ratings": {name: round(value, 3) for name, value in self._model._asdict().items()},
            "over_time": self._over_time(dialogues, periods),
            "trend": self._trend(dialogues),
            "by_task": [
                {"task": task, **self.learning_curve(own)}
                for task, own in self.by_task()[:_MAX_ROWS]
            ],
            "by_version": [
                {"version": version, **self.scores(own)}
                for version, own in self.by_version()[:_MAX_ROWS]
            ],
        }

    def by_task(self) -> list[tuple[str | None, list[Scored]]]:
        """Return each task's dialogues, the busiest task first. A domain has one for each turn."""
        groups = defaultdict(list, self._grouped(attrgetter("task")))
        for turn in self._stock_turns:
            groups[turn.task].append(turn)
        return sorted(groups.items(), key=lambda pair: -len(pair[1]))

    def by_version(self) -> list[tuple[int, list[Scored]]]:
        """Return each version's dialogues, the highest version first."""
        return sorted(self._grouped(attrgetter("version")).items(), key=lambda pair: -pair[0])

    def by_relation(self) -> dict[str, list[Scored]]:
        """Return the dialogues that involve each relation."""
        groups = defaultdict(list)
        for scored in self.dialogues.values():
            for relation in scored.relations:
                groups[relation].append(scored)
        return groups

    def learning_curve(self, dialogues: Sequence[Scored]) -> dict[str, Any]:
        return self.scores(dialogues) | {"over_time": self._over_time(dialogues, _MAX_PERIODS)}

    def scores(self, dialogues: Sequence[Scored]) -> dict[str, Any]:
        """Return a `Score` as JSON data, and under `new_wordings` that of first-seen wordings."""
        new = _tally(scored for scored in dialogues if scored.is_new_wording)
        figures: dict[str, Any] = msgspec.to_builtins(score(_tally(dialogues), self._model))
        return figures | {"new_wordings": msgspec.to_builtins(score(new, self._model))}

    def _trend(self, dialogues: Sequence[Scored]) -> dict[str, Any]:
        """Compare the first third of the dialogues with the last, and so for new wordings."""

        def compared(some: Sequence[Scored]) -> dict[str, Any] | None:
            if (third := len(some) // 3) < _MIN_PERIOD:
                return None
            first, last = (
                score(_tally(part), self._model) for part in (some[:third], some[-third:])
            )
            found = {"first": first, "last": last, "direction": direction(first, last)}
            return dict(msgspec.to_builtins(found))

        new = [scored for scored in dialogues if scored.is_new_wording]
        return {"all": compared(dialogues), "new_wordings": compared(new)}

    def _over_time(self, dialogues: Sequence[Scored], most: int) -> list[dict[str, Any]]:
        """Score successive periods of equally many dialogues. More traffic makes longer ones."""
        if not dialogues:
            return []
        preferred = max(_FEW_PERIODS, isqrt(len(dialogues)) // 2)
        count = max(1, min(most, preferred, len(dialogues) // _MIN_PERIOD))
        periods = []
        for start, end in pairwise(n * len(dialogues) // count for n in range(count + 1)):
            period = dialogues[start:end]
            versions = [scored.version or 0 for scored in period]
            about = {
                "time": format_instant(period[0].time),
                "until": format_instant(period[-1].time),
                "after": end,
                "versions": [min(versions), max(versions)],
            }
            periods.append(about | self.scores(period))
        return periods

    def _grouped(self, key: Callable[[Scored], _Key]) -> dict[_Key, list[Scored]]:
        groups: defaultdict[_Key, list[Scored]] = defaultdict(list)
        for scored in self.dialogues.values():
            groups[key(scored)].append(scored)
        return groups

    def _add(self, entry: EpisodeEntry, logged_at: Instant) -> None:
        episode, read = entry.episode, self._read
        if checked := checked_dialogue(entry):
            if (before := read.get(checked)) and before.mark.reply == "answer":
                read[checked] = before._replace(mark=before.mark._replace(check=episode.success))
            return
        is_new, before = self._see_wording(episode), read.get(entry.dialogue)
        if before and entry.taught:  # review shows only failures, so its labels are no verdicts
            read[entry.dialogue] = before._replace(
                task=_labelled_task(episode) or before.task,
                relations=_relations(episode) or before.relations,
            )
        elif before:
            mark = mark_of(episode)._replace(check=before.mark.check)
            read[entry.dialogue] = before._replace(
                task=_task(episode), mark=mark, relations=_relations(episode)
            )
        elif not entry.taught and episode.user != CONSOLE_USER:
            time = min(episode.time or logged_at, logged_at)
            user = episode.user and user_key(episode.user)
            about = (time, user, episode.version, _task(episode), is_new)
            read[entry.dialogue] = Scored(*about, mark_of(episode), _relations(episode))
            if len(read) > MAX_DIALOGUES:
                read.popitem(last=False)

    def _add_transcript(self, entry: TranscriptEntry, logged_at: Instant) -> None:
        revision, before = self._stock.get(entry.dialogue, (-1, []))
        if entry.revision <= revision or entry.user == CONSOLE_USER:
            return
        time, task = before[0].time if before else logged_at, domain_task(entry.domain)
        user, turns = entry.user and user_key(entry.user), []
        for served in entry.served:
            mark = Mark("hand_off" if served.is_handed_off else "answer", served.is_right)
            turns.append(Scored(time, user, served.version, task, False, mark, frozenset()))
        self._stock[entry.dialogue] = entry.revision, turns
        if len(self._stock) > _MAX_STOCK_DIALOGUES:
            self._stock.popitem(last=False)

    def _see_wording(self, episode: Episode) -> bool:
        """Remember an episode's wording, and return whether it is new."""
        if not episode.question:
            return False
        key = hash(wording_of(episode.question, episode.mention))
        is_new = key not in self._wordings
        self._wordings[key] = None
        self._wordings.move_to_end(key)
        if len(self._wordings) > _REMEMBERED_WORDINGS:
            self._wordings.popitem(last=False)
        return is_new


def _tally(dialogues: Iterable[Scored]) -> Counter[Mark]:
    return Counter(map(attrgetter("mark"), dialogues))


def _relations(episode: Episode) -> frozenset[str]:
    parse = episode.parse or ParserLabel()
    if key := episode.label or (None if parse.query else episode.answered or episode.proposed):
        return _shared(frozenset(path_of(key)))
    queries = [parse.query] if parse.query else parse.refused[:1]
    return _shared(frozenset(r for text in queries for r in relations_in(load_query(text))))


@lru_cache(maxsize=10_000)
def _shared(relations: frozenset[str]) -> frozenset[str]:
    """Return one object for equal sets, since each of many dialogues keeps one."""
    return relations


def _labelled_task(episode: Episode) -> str | None:
    if episode.label:
        return task_name(episode.label)
    is_labelled = episode.parse and (episode.parse.query or episode.parse.rows is not None)
    return PARSER if is_labelled else None


def _task(episode: Episode) -> str | None:
    """Return the task that the label names, or else the one that the bot's reading names."""
    if task := _labelled_task(episode):
        return task
    if episode.outcome == "answer":
        return task_name(episode.answered) if episode.answered else PARSER
    return task_name(episode.proposed) if episode.proposed else None
