"""Statistics of recent dialogues: over time, by task, by cause of failure, and by user."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from math import ceil
from statistics import fmean
from typing import Any, NamedTuple

from cachetools import LRUCache

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.paths import shown
from pliant.models.online.user_quotas import user_key
from pliant.models.time import ALWAYS, DAY, HOUR, MINUTE, SECOND, Instant, format_instant
from pliant.streams.client.episodes import CONSOLE_USER, MAX_DIALOGUES, EpisodeReader
from pliant.streams.log.interface import Log

_Table = list[dict[str, Any]]

_STEPS = (SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY)
_TIME_BUCKETS = 72
_MAX_CURVE_POINTS = 12
_DIALOGUES_PER_POINT = 4
_MAX_EXAMPLES = 10
_FAILURES_A_PAGE = 20
_MAX_USERS = 20
_STAFF_QUESTIONS_KEPT = 1000


class _Dialogue(NamedTuple):
    id: str
    time: Instant
    episode: Episode


class DialogueStats:
    """Summarises the latest dialogues that `learning-log` still has. It is not thread-safe."""

    def __init__(self, log: Log) -> None:
        self._reader = EpisodeReader(log, skip_taught=True, sample=True)
        self._dialogues: OrderedDict[str, _Dialogue] = OrderedDict()
        self._asked_by_staff: LRUCache[str, str | None] = LRUCache(_STAFF_QUESTIONS_KEPT)

    def catch_up(self, forgotten: Container[str]) -> None:
        """Read the new episodes, and drop those of forgotten users."""
        dialogues = self._dialogues
        for entry, logged_at in self._reader.catch_up():
            before, episode = dialogues.get(entry.dialogue), entry.episode
            if episode.user == CONSOLE_USER:
                self._asked_by_staff[entry.dialogue] = episode.question
                continue
            time = before.time if before else min(episode.time or logged_at, logged_at)
            dialogues[entry.dialogue] = _Dialogue(entry.dialogue, time, episode)
            if len(dialogues) > MAX_DIALOGUES:
                dialogues.popitem(last=False)
        users = {episode.user for _, _, episode in dialogues.values()} if forgotten else set()
        gone = {user for user in users if user and user_key(user) in forgotten}
        for key in [key for key, _, episode in dialogues.values() if episode.user in gone]:
            del dialogues[key]

    def question(self, dialogue: str) -> str | None:
        found = self._dialogues.get(dialogue)
        return found.episode.question if found else self._asked_by_staff.get(dialogue)

    def totals(self, since: Instant = ALWAYS) -> dict[str, float | None]:
        episodes = [dialogue.episode for dialogue in self._since(since)]
        return _rates(episodes) | {"rated": sum(e.success is not None for e in episodes)}

    def over_time(self, since: Instant = ALWAYS) -> _Table:
        """Return the rates in time buckets, whose width is chosen to fit the span."""
        dialogues = self._since(since)
        times = [dialogue.time for dialogue in dialogues]
        span = max(times, default=0) - min(times, default=0)
        step = next(
            (step for step in _STEPS if span <= _TIME_BUCKETS * step), span // _TIME_BUCKETS
        )
        buckets: defaultdict[Instant, list[Episode]] = defaultdict(list)
        for _, time, episode in dialogues:
            buckets[time - time % step].append(episode)
        return [
            {"time": format_instant(start), "until": format_instant(start + step), **_rates(bucket)}
            for start, bucket in sorted(buckets.items())
        ]

    def curves(self) -> _Table:
        """Return each task's learning curve: rates by number of dialogues. The busiest is first."""
        by_task: defaultdict[str, list[Episode]] = defaultdict(list)
        for _, _, episode in self._dialogues.values():
            if episode.task:
                by_task[episode.task].append(episode)
        curves = []
        for task, episodes in sorted(by_task.items(), key=lambda pair: -len(pair[1])):
            count = min(_MAX_CURVE_POINTS, ceil(len(episodes) / _DIALOGUES_PER_POINT))
            cuts = pairwise(n * len(episodes) // count for n in range(count + 1))
            points = [{"after": end, **_rates(episodes[start:end])} for start, end in cuts]
            curves.append({"task": shown(task), "points": points, **_rates(episodes)})
        return curves

    def failures(self) -> _Table:
        """Return the causes of failure, commonest first, each with its latest dialogues."""
        by_cause: defaultdict[str, list[_Dialogue]] = defaultdict(list)
        for dialogue in reversed(self._dialogues.values()):
            if dialogue.episode.success is False:
                by_cause[dialogue.episode.cause].append(dialogue)
        return [
            {"cause": cause, "dialogues": len(failed), "latest": _summaries(failed[:_MAX_EXAMPLES])}
            for cause, failed in sorted(by_cause.items(), key=lambda pair: -len(pair[1]))
        ]

    def failure_page(self, cause: str | None, text: str, after: str | None) -> dict[str, Any]:
        """Return the failures with this cause and text that are older than the dialogue `after`.

        `next` is the value of `after` for the following page. New failures do not move that page.
        """
        causes, is_reached = Counter[str](), after is None
        page: list[_Dialogue] = []
        for dialogue in reversed(self._dialogues.values()):
            episode = dialogue.episode
            searched = (episode.question, episode.user) if text else ("",)
            if episode.success is False and any(_has_text(part, text) for part in searched):
                causes[episode.cause] += 1
                if is_reached and cause in (None, episode.cause) and len(page) <= _FAILURES_A_PAGE:
                    page.append(dialogue)
            is_reached = is_reached or dialogue.id == after
        return {
            "causes": dict(causes.most_common()),
            "failures": _summaries(page[:_FAILURES_A_PAGE]),
            "next": page[-2].id if len(page) > _FAILURES_A_PAGE else None,
        }

    def users(self, ignored: Container[str]) -> _Table:
        """Return the users who most often contradict the bot, by a thumb down or another label.

        Neither a correction by staff nor a picked option is counted against the user.
        """
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        latest = {}
        for dialogue, _, episode in self._dialogues.values():
            if episode.user:
                is_disputed = episode.is_disputed
                counts[episode.user].update(
                    dialogues=1, labels=bool(episode.label or episode.parse), disputed=is_disputed
                )
                if is_disputed:
                    latest[episode.user] = dialogue
        return [
            {"user": user}
            | {name: int(count) for name, count in counts[user].items()}
            | {"latest": latest[user], "ignored": user_key(user) in ignored}
            for user in sorted(latest, key=lambda user: -counts[user]["disputed"])[:_MAX_USERS]
        ]

    def _since(self, since: Instant) -> list[_Dialogue]:
        return [dialogue for dialogue in self._dialogues.values() if dialogue.time >= since]


def _has_text(searched: str | None, text: str) -> bool:
    return text.casefold() in (searched or "").casefold()


def _rates(episodes: Sequence[Episode]) -> dict[str, float | None]:
    rated = [episode for episode in episodes if episode.success is not None]
    return {
        "dialogues": len(episodes),
        "success": _mean(bool(episode.success) for episode in rated),
        "at_once": _mean(bool(episode.success) and episode.utterances <= 1 for episode in rated),
        "turns": _mean(episode.utterances for episode in episodes),
        "hand_offs": _mean(episode.outcome == "hand_off" for episode in episodes),
    }


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(listed), 3) if (listed := list(values)) else None


def _summaries(dialogues: Iterable[_Dialogue]) -> _Table:
    return [
        {
            "dialogue": dialogue,
            "time": format_instant(time),
            "user": episode.user,
            "question": episode.question,
            "version": episode.version,
            "cause": episode.cause,
        }
        for dialogue, time, episode in dialogues
    ]
