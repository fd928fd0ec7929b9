"""The console's commands, and the state of the deployment as workers have published it."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import msgspec

from pliant.adapters.bot import Bot
from pliant.adapters.http import schemas
from pliant.adapters.http.console.history import (
    Entry,
    describe,
    history_rows,
    inverse_of,
    is_command,
)
from pliant.adapters.http.event_cache import EventCache
from pliant.adapters.operations.command_preview import preview
from pliant.adapters.operations.erasure import erase_or_list
from pliant.adapters.operations.task_titles import task_title
from pliant.models.errors import ConflictError, InputError, PliantError
from pliant.models.time import format_instant
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.lag import read_progress
from pliant.streams.client.presence import processes
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.outputs import ControlRecord, DecisionNote
from pliant.streams.log.interface import Log, LogError, LogUnreachableError
from pliant.streams.runtime.clock import now

_LOCK_SECONDS = 30
_LATEST_ENTRIES = 20
_TAKEN_KEPT = 200


class Controls:
    """Reads the log only on request, so an unused console costs the server nothing."""

    def __init__(self, bot: Bot, log: Log, event_cache: EventCache) -> None:
        self._bot, self._log, self._event_cache = bot, log, event_cache
        self._lock = threading.Lock()
        self._taken: deque[ControlRecord] = deque(maxlen=_TAKEN_KEPT)

    @contextmanager
    def controller(self) -> Iterator[ControllerState]:
        """Yield the controller's state as it will be once workers have read all that was sent."""
        with self._locked() as admin:
            yield admin.controller.state

    def ignored(self) -> set[str]:
        with self.controller() as state:
            return set(state.controls.ignored)

    def forgotten(self) -> set[str]:
        with self.controller() as state:
            return set(state.controls.forgotten)

    def releases(self) -> dict[str, Any]:
        """Return the `release_status` that workers have published, and their lag."""
        return self._releases(self._published()[0])

    def entries(self) -> list[Entry]:
        """Return the commands and decisions, newest first."""
        return self._published()[1]

    def status(self) -> dict[str, Any]:
        (published, entries), taxonomy = self._published(), self._bot.subscription.graph.taxonomy
        releases = self._releases(published)
        waiting = sum(entry.is_waiting for entry in entries)
        return releases | {
            **self._processes(),
            "time": format_instant(now()),
            "timezone": self._bot.settings.timezone,
            "live_since": self._event_cache.live_since,
            "held": [
                {"task": task, "title": task_title(task, taxonomy)} for task in releases["held"]
            ],
            "waiting": waiting,
            "latest": history_rows(entries, taxonomy, _LATEST_ENTRIES),
        }

    def preview(self, body: schemas.Control) -> dict[str, Any]:
        taxonomy = self._bot.subscription.graph.taxonomy
        undone = self.undoable(body.undoes) if body.undoes else None
        with self._locked() as admin:
            control = admin.prepare(**body.model_dump(exclude={"seen", "undoes"}), undoes=undone)
            found = preview(admin.controller.state, control, taxonomy)
        waiting = [entry.record for entry in self.entries() if entry.is_waiting]
        return {
            "title": f"Undo: {describe(undone, taxonomy)}"
            if undone
            else describe(found.record, taxonomy),
            "effects": found.effects,
            "after": [describe(r, taxonomy) for r in reversed(waiting) if is_command(r)],
            "can_be_undone": inverse_of(found.record) is not None,
            "version": control.version,
            "seen": found.seen,
        }

    def command(self, body: schemas.Control) -> dict[str, Any]:
        undone = self.undoable(body.undoes) if body.undoes else None
        with self._locked() as admin:
            record = admin.command(**body.model_dump(exclude={"undoes"}), undoes=undone)
        is_waiting = any(e.is_waiting and e.record.id == record.id for e in self.entries())
        found: dict[str, Any] = msgspec.to_builtins(record) | {"is_waiting": is_waiting}
        if body.command == "forget" and body.user:
            return found | erase_or_list(self._log, body.user)
        return found

    def note(
        self, decision: DecisionNote, reason: str = "", undoes: ControlRecord | None = None
    ) -> str:
        """Put a decision on record, and return the record's id."""
        with self._locked() as admin:
            return admin.command("note", reason, decision=decision, undoes=undoes).id

    def undoable(self, record_id: str) -> ControlRecord:
        """Return a command or a decision of the history, or raise if it can no longer be undone."""
        entries = self.entries()
        rows = history_rows(entries, self._bot.subscription.graph.taxonomy, len(entries))
        for (record, _), row in zip(entries, rows, strict=True):
            if record.id == record_id:
                if not row["undo"]:
                    raise ConflictError("it was undone already, or a later one has replaced it")
                return record
        raise InputError(f"the history has no entry {record_id!r:.40}")

    def note_access(self, dialogue: str, reason: str) -> None:
        with self._locked() as admin:
            admin.command("explain", reason, dialogue=dialogue)

    def _published(self) -> tuple[dict[str, Any], list[Entry]]:
        with self._locked() as admin:
            status, waiting, taken = admin.published()
            self._taken += taken
            recent = list(self._taken)
        # The cache may be a moment behind the committed offset, or a moment ahead of it.
        published = {record.id: record for record in self._event_cache.controls}
        published |= {record.id: record for record in recent if record.id not in published}
        entries = {key: Entry(record, is_waiting=False) for key, record in published.items()}
        entries |= {record.id: Entry(record, is_waiting=True) for record in waiting}
        return status, list(reversed(entries.values()))

    def _releases(self, status: dict[str, Any]) -> dict[str, Any]:
        progress, versions = read_progress(self._log), self._event_cache.versions
        return status | {
            "live": versions[-1].live if versions else 0,
            "lag": sum(part.lag for part in progress),
            "open_dialogues": sum(part.counts.get("open_dialogues", 0) for part in progress),
        }

    def _processes(self) -> dict[str, Any]:
        try:
            heartbeats, problem = self._log.heartbeats(), None
        except LogUnreachableError:
            raise
        except LogError as error:
            heartbeats, problem = [], str(error)
        return {
            "workers": processes(heartbeats, "worker", now()),
            "bots": processes(heartbeats, "bot", now()),
            "heartbeat_problem": problem,
        }

    @contextmanager
    def _locked(self) -> Iterator[AdminClient]:
        """Yield the client. While the log hangs, requests give up, to leave threads for others."""
        if not self._lock.acquire(timeout=_LOCK_SECONDS):
            raise PliantError("the server is still reading the log")
        try:
            yield self._admin
        finally:
            self._lock.release()

    @cached_property
    def _admin(self) -> AdminClient:
        return AdminClient(self._log)
