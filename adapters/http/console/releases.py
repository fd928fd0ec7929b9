"""The published versions in plain words, and what each changed for users."""

import re
import threading
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from cachetools import TTLCache

from pliant.adapters.bot import Bot
from pliant.adapters.http.console.controls import Controls
from pliant.adapters.http.console.statistics import Statistics
from pliant.adapters.http.event_cache import EventCache
from pliant.adapters.operations.changed_answers import changed_answers
from pliant.adapters.operations.task_titles import list_tasks, task_title
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.time import parse_instant
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

_CAUSES = {
    "new": "a relation is new",
    "changed": "a declaration changed",
    "examples": "enough new examples came",
    "taught": "staff gave a label",
    "corrected": "a label was revised",
    "replaced": "one relation replaced another",
    "retired": "a relation was retired",
    "success_fell": "a success rate fell",
    "meaning_changed": "some questions came to mean something else",
    "rolled_back": "a model had been rolled back",
    "user_removed": "a user who had given labels was ignored",
    "retried": "the last training had failed",
    "replayed": "a replay under newer code gave another model",
}
_BY_OPERATOR = re.compile(r"by an operator \(control (\w+)\)")
_TESTS = {"base": "Offline", "shadow": "In shadow", "canary": "In canary", "version": "Live"}
_COUNTS = {
    "questions": "held-out questions",
    "turns": "held-out turns",
    "dialogues": "dialogues",
    "users": "pairs of users",
}
_COMPARED = {
    "right": "right",
    "wrong": "confidently wrong",
    "theft": "questions taken from other relations, per 100 of its own",
    "return": "mean reward",
    "log_loss": "log loss (lower is better)",
    "answered": "share answered",
    "success": "success rate",
    "hand_offs": "hand-off rate",
    "turns": "turns",
    "clarifications": "questions back",
}
_SINGLE = {
    "gained": "newly right",
    "lost": "no longer right",
    "agreement": "share of replies that agree",
    "odds_better": "odds that it is better",
    "confirmed": "confirmed questions asked again",
    "confirmed_lost": "of those, lost",
}
_EVIDENCE_SHOWN = 20
_COMPARISONS_KEPT = 50
_COMPARISON_SECONDS = 300


class Releases:
    def __init__(
        self, bot: Bot, log: Log, cache: EventCache, controls: Controls, statistics: Statistics
    ) -> None:
        self._bot, self._log, self._cache = bot, log, cache
        self._controls, self._statistics = controls, statistics
        self._comparing = threading.Lock()  # one at a time, since each parses many questions
        self._compared: TTLCache[object, dict[str, Any]] = TTLCache(
            _COMPARISONS_KEPT, _COMPARISON_SECONDS
        )

    def events(self, limit: int) -> dict[str, Any]:
        """Describe the latest events of `policy-versions`, newest first."""
        events, taxonomy = self._cache.versions, self._bot.subscription.graph.taxonomy
        reasons = {record.id[:8]: record.reason for record in self._cache.controls}
        pairs = list(pairwise([None, *events]))[::-1]
        made_live = (e for before, e in pairs if e and e.live != (before.live if before else 0))
        current = next(made_live, None)
        rows = [
            describe_event(event, before.live if before else 0, taxonomy, reasons)
            | {"is_live": event is current}
            for before, event in pairs[:limit]
            if event
        ]
        with self._statistics.scoreboard() as scoreboard:
            served = dict(scoreboard.by_version())
            for row in rows:
                row["scores"] = scoreboard.scores(served.get(row["after"], []))
        return {"events": rows, "total": len(events)}

    def changes(self, before: int, after: int) -> dict[str, Any]:
        ignored, bot = self._controls.ignored(), self._bot
        events = (e for e in self._cache.versions if after in (e.live, e.challenger))
        released_at = next((parse_instant(event.time) for event in events if event.time), now())
        key = (before, after, frozenset(ignored))
        with self._comparing:
            if (found := self._compared.get(key)) is None:
                found = changed_answers(
                    self._log, bot.subscription, bot.settings, (before, after), released_at, ignored
                )
                if found["all"]["questions"]:
                    self._compared[key] = found
            return found


def describe_event(
    event: PolicyVersion, live_before: int, taxonomy: Taxonomy, reasons: Mapping[str, str]
) -> dict[str, Any]:
    """Put an event into words. `after` is the version that it sends users to, if it does.

    Args:
        event: The event.
        live_before: The version that was live until then.
        taxonomy: Gives the tasks' titles.
        reasons: Operators' own reasons, by the start of their command's id.
    """
    after = event.live if event.live != live_before else None
    if event.stage in ("shadow", "canary"):
        after = event.challenger
    return {
        "sequence": event.sequence,
        "version": event.version,
        "time": event.time,
        "stage": event.stage,
        "title": _title(event, live_before, list_tasks(event.tasks, taxonomy)),
        "reason": _reason(event.reason, reasons),
        "evidence": list(_evidence(event, taxonomy)),
        "before": live_before,
        "after": after,
    }


def _title(event: PolicyVersion, live_before: int, tasks: str) -> str:
    version = f"Version {event.version}"
    match event.stage:
        case "live":
            return f"{version} updated {tasks}" if tasks else f"{version} brought a new base model"
        case "rejected":
            return (
                f"Not released: an update of {tasks}" if tasks else "Not released: a new base model"
            )
        case "shadow":
            return f"{version}, a new base model, is tested on past dialogues"
        case "canary":
            return f"{version}, a new base model, is tested on {event.canary_share:.0%} of users"
        case "rolled_back" if tasks:
            return f"{version} rolled back {tasks}"
        case "rolled_back" if event.live != live_before:
            return f"Rolled back from version {live_before} to version {event.live}"
    return f"{version}, a new base model, was withdrawn"


def _reason(reason: str, reasons: Mapping[str, str]) -> str:
    def by_operator(found: re.Match[str]) -> str:
        own = reasons.get(found[1])
        return f"by an operator (“{own}”)" if own else "by an operator"

    if set(causes := reason.split(", ")) <= _CAUSES.keys():
        return f"Because {', and '.join(_CAUSES[cause] for cause in causes)}."
    said = _BY_OPERATOR.sub(by_operator, reason.partition("; `pliant")[0])
    return f"{said[:1].upper()}{said[1:]}."


def _evidence(event: PolicyVersion, taxonomy: Taxonomy) -> Iterator[dict[str, Any]]:
    for key, figures in list(event.evidence.items())[:_EVIDENCE_SHOWN]:
        counts = [
            f"{figures[name]:,.0f} {words}" for name, words in _COUNTS.items() if name in figures
        ]
        yield {
            "about": _TESTS.get(key) or task_title(key, taxonomy),
            "lines": [*counts, *say_figures(figures)],
        }


def say_figures(figures: Mapping[str, float]) -> Iterator[str]:
    """Put the gate's figures into words.

    >>> list(say_figures({"right_before": 3, "right_after": 4, "lost": 0}))
    ['right: 3 → 4', 'no longer right: 0']
    """
    for name, words in _COMPARED.items():
        before, after = figures.get(f"{name}_before"), figures.get(f"{name}_after")
        if before is not None and after is not None:
            yield f"{words}: {round(before, 2):g} → {round(after, 2):g}"
    for name, words in _SINGLE.items():
        if name in figures:
            yield f"{words}: {round(figures[name], 2):g}"
