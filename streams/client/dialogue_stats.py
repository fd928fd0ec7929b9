"""How the dialogues went: over time, by task, by cause of failure, and by user."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.paths import shown
from pliant.models.online.user_quotas import user_key
from pliant.models.time import DAY, HOUR, MINUTE, SECOND, Instant, format_instant
from pliant.streams.client.annotation import LEARNING, episodes_in
from pliant.streams.log.interface import Log, read_until

MAX_DIALOGUES = 100_000

Rows = list[dict[str, Any]]

_STEPS = (SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY)
_POINTS = 72
_POINTS_A_CURVE = 12
_DIALOGUES_A_POINT = 4
_EXAMPLES = 10
_SHOWN = 20


class _Told(NamedTuple):
    dialogue: str
    revision: int
    time: Instant
    episode: Episode


class DialogueStats:
    """The latest dialogues that `learning-log` still has. Not safe between threads."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._positions = {LEARNING: 0}
        self._told: OrderedDict[str, _Told] = OrderedDict()

    def catch_up(self, forgotten: Container[str]) -> None:
        first = self._log.starts([LEARNING])[LEARNING]
        self._positions[LEARNING] = max(first, self._positions[LEARNING])
        for record in read_until(self._log, self._positions, self._log.ends([LEARNING])):
            for entry in episodes_in([record]):
                before, episode = self._told.get(entry.dialogue), entry.episode
                if not entry.taught and (before is None or entry.revision > before.revision):
                    time = before.time if before else min(episode.time or record.time, record.time)
                    self._told[entry.dialogue] = _Told(
                        entry.dialogue, entry.revision, time, episode
                    )
                if len(self._told) > MAX_DIALOGUES:
                    self._told.popitem(last=False)
        users = {each.episode.user for each in self._told.values()} if forgotten else set()
        gone = {user for user in users if user and user_key(user) in forgotten}
        for name in [name for name, each in self._told.items() if each.episode.user in gone]:
            del self._told[name]

    def over_time(self) -> Rows:
        times = [each.time for each in self._told.values()]
        span = max(times, default=0) - min(times, default=0)
        step = next((each for each in _STEPS if span <= _POINTS * each), span // _POINTS)
        stretches: defaultdict[Instant, list[Episode]] = defaultdict(list)
        for each in self._told.values():
            stretches[each.time - each.time % step].append(each.episode)
        return [
            {"time": format_instant(start), "until": format_instant(start + step), **_rates(own)}
            for start, own in sorted(stretches.items())
        ]

    def curves(self) -> Rows:
        """Each task's rates against the number of its dialogues so far, the busiest task first."""
        by_task: defaultdict[str, list[Episode]] = defaultdict(list)
        for each in self._told.values():
            if each.episode.task:
                by_task[each.episode.task].append(each.episode)
        curves = []
        for task, own in sorted(by_task.items(), key=lambda pair: -len(pair[1])):
            count = min(_POINTS_A_CURVE, -(-len(own) // _DIALOGUES_A_POINT))
            cuts = pairwise(n * len(own) // count for n in range(count + 1))
            points = [{"after": end, **_rates(own[start:end])} for start, end in cuts]
            curves.append({"task": shown(task), "points": points, **_rates(own)})
        return curves

    def failures(self) -> Rows:
        by_cause: defaultdict[str, list[_Told]] = defaultdict(list)
        for each in reversed(self._told.values()):
            if each.episode.success is False:
                by_cause[each.episode.cause].append(each)
        return [
            {"cause": cause, "dialogues": len(own), "latest": list(map(_summary, own[:_EXAMPLES]))}
            for cause, own in sorted(by_cause.items(), key=lambda pair: -len(pair[1]))
        ]

    def users(self, ignored: Container[str]) -> Rows:
        """Those who contradict the bot the most, by a thumb down or by another label.

        What the staff resolved is not held against the user.
        """
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        latest = {}
        for dialogue, _, _, episode in self._told.values():
            if episode.user:
                is_relabelled = episode.label not in (None, episode.proposed)
                is_rated_down = episode.outcome == "answer" and episode.success is False
                is_vouched = episode.is_vouched or episode.is_parse_vouched
                is_disputed = (is_relabelled or is_rated_down) and not is_vouched
                counts[episode.user].update(
                    dialogues=1, labels=bool(episode.label or episode.parse), disputed=is_disputed
                )
                if is_disputed:
                    latest[episode.user] = dialogue
        return [
            {"user": user}
            | {name: int(count) for name, count in counts[user].items()}
            | {"latest": latest[user], "ignored": user_key(user) in ignored}
            for user in sorted(latest, key=lambda user: -counts[user]["disputed"])[:_SHOWN]
        ]


def _rates(episodes: Sequence[Episode]) -> dict[str, float | None]:
    rated = [each for each in episodes if each.success is not None]
    return {
        "dialogues": len(episodes),
        "success": _mean(bool(each.success) for each in rated),
        "at_once": _mean(bool(each.success) and each.utterances <= 1 for each in rated),
        "turns": _mean(each.utterances for each in episodes),
        "hand_offs": _mean(each.outcome == "hand_off" for each in episodes),
    }


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(listed), 3) if (listed := list(values)) else None


def _summary(told: _Told) -> dict[str, Any]:
    episode = told.episode
    return {
        "dialogue": told.dialogue,
        "time": format_instant(told.time),
        "user": episode.user,
        "question": episode.question,
        "version": episode.version,
    }
