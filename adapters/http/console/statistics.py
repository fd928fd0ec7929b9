"""The console's figures on recent dialogues: overall, by task, and of those that failed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pliant.adapters.bot import Bot, context_of
from pliant.adapters.http.console.controls import Controls
from pliant.adapters.operations.explain import explain
from pliant.adapters.operations.spot_checks import draw_sample
from pliant.adapters.operations.task_titles import task_title
from pliant.models.registry.manifest import PARSER_KEY
from pliant.models.time import ALWAYS, HOUR
from pliant.streams.client.dialogue_stats import DialogueStats
from pliant.streams.client.scoreboard import Scoreboard
from pliant.streams.controller.publishing import published_name, shown_task
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

_PERIODS = 36
_TASKS_A_PAGE = 12


class Statistics:
    """It has a lock of its own: its first read is long, and must not hold up a rollback."""

    def __init__(self, bot: Bot, log: Log, controls: Controls) -> None:
        self._bot, self._log, self._controls = bot, log, controls
        self._stats, self._scoreboard = DialogueStats(log), Scoreboard(log)
        self._lock = threading.Lock()

    @contextmanager
    def dialogues(self) -> Iterator[DialogueStats]:
        forgotten = self._controls.forgotten()
        with self._lock:
            self._stats.catch_up(forgotten)
            yield self._stats

    @contextmanager
    def scoreboard(self) -> Iterator[Scoreboard]:
        ignored = self._controls.ignored()
        with self._lock:
            self._scoreboard.catch_up(ignored)
            yield self._scoreboard

    def overview(self, hours: float | None) -> dict[str, Any]:
        since = ALWAYS if hours is None else now() - int(hours * HOUR)
        ignored = self._controls.ignored()
        with self.scoreboard() as scoreboard:
            learning = scoreboard.report(_PERIODS, since)
        with self.dialogues() as stats:
            return {
                "learning": learning,
                "totals": stats.totals(since),
                "over_time": stats.over_time(since),
                "curves": stats.curves(),
                "failures": stats.failures(),
                "users": stats.users(ignored),
            }

    def failures(self, cause: str | None, text: str, after: str | None) -> dict[str, Any]:
        ignored = self._controls.ignored()
        with self.dialogues() as stats:
            return stats.failure_page(cause, text, after) | {"users": stats.users(ignored)}

    def tasks(self, text: str, page: int) -> dict[str, Any]:
        """Return a page of all tasks whose name has this text, the busiest first."""
        tasks, held = self._known_tasks(), self._controls.releases()["held"]
        taxonomy = self._bot.subscription.graph.taxonomy
        with self.scoreboard() as scoreboard:
            dialogues = dict(scoreboard.by_task())
            titles = {
                name: task_title(name, taxonomy) if name else "no task"
                for name in (*dialogues, *tasks)
            }
            found = [n for n in titles if text.casefold() in f"{n}\n{titles[n]}".casefold()]
            rows = [
                {"task": name, "title": titles[name]}
                | {"scores": scoreboard.learning_curve(dialogues.get(name, []))}
                | tasks.get(name or "", {})
                for name in found[page * _TASKS_A_PAGE :][:_TASKS_A_PAGE]
            ]
        for row in rows:
            row["is_held"] = row.pop("shown", None) in held
        return {"tasks": rows, "total": len(found), "page_size": _TASKS_A_PAGE}

    def spot_checks(self) -> list[dict[str, Any]]:
        context = context_of(self._bot.subscription, self._bot.settings)
        with self.scoreboard() as scoreboard:
            return draw_sample(self._log, scoreboard, context)

    def explain(self, dialogue: str, reason: str) -> dict[str, Any]:
        bot, forgotten = self._bot, self._controls.forgotten()
        found = explain(self._log, bot.subscription, bot.settings, forgotten, dialogue)
        self._controls.note_access(dialogue, reason)
        return found

    def _known_tasks(self) -> dict[str, dict[str, Any]]:
        with self._controls.controller() as state:
            manifest = state.versions.manifest
            tasks = {key: task for key, task in state.store.tasks.items() if task.relation}
            tasks |= {key: domain.task for key, domain in state.domains.items()}
            tasks[PARSER_KEY] = state.parser.task
            return {
                published_name(state, key): {
                    "shown": shown_task(key),
                    "examples": len(tasks[key].examples) if key in tasks else None,
                    "has_model": manifest.part_for(key) is not None,
                }
                for key in (*tasks, *manifest.heads, *state.controls.held)
            }
