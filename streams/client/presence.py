"""Sending a process's heartbeats, and reading which workers and bots are running."""

import os
import socket
import threading
import uuid
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

import structlog
from msgspec.structs import replace

from pliant.models.time import HOUR, Instant, format_instant
from pliant.streams.log.heartbeats import INTERVAL, Heartbeat, Role
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

_POLL_SECONDS = 0.2
_STOP_SECONDS = 2.0
_SILENCE_SHOWN = HOUR

_logger = structlog.get_logger()


class HeartbeatSender:
    """Sends heartbeats from a thread of its own. One that cannot be sent disturbs nothing else.

    Args:
        log: Where they go.
        role: What this process is.
        version: Returns the version that a bot serves. A change is sent at once.
        active_at: Returns when the process's main loop last ran. While that hangs, none is sent.
    """

    def __init__(
        self,
        log: Log,
        role: Role,
        version: Callable[[], int | None] = lambda: None,
        active_at: Callable[[], Instant] = now,
    ) -> None:
        self._log, self._version, self._active_at = log, version, active_at
        self._last = Heartbeat(uuid.uuid4().hex, role, socket.gethostname(), os.getpid(), 0)
        self._has_failed = False
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="pliant-heartbeats", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Send a last heartbeat, which says that the process has stopped."""
        self._stop.set()
        self._thread.join(_STOP_SECONDS)

    def _run(self) -> None:
        while not self._stop.is_set():
            is_due = abs(self._active_at() - self._last.time) >= INTERVAL
            if is_due or self._version() != self._last.version:
                self._send(has_stopped=False)
            self._stop.wait(_POLL_SECONDS)
        self._send(has_stopped=True)

    def _send(self, has_stopped: bool) -> None:
        self._last = replace(
            self._last, time=self._active_at(), version=self._version(), has_stopped=has_stopped
        )
        try:
            self._log.send_heartbeat(self._last)
        except Exception as error:
            if not (self._has_failed or has_stopped):
                _logger.info("cannot send heartbeats", reason=str(error))
            self._has_failed = True


def processes(heartbeats: Iterable[Heartbeat], role: Role, at: Instant) -> list[dict[str, Any]]:
    """Return a role's running and recently silent processes, or else the one heard from last."""
    own = sorted((h for h in heartbeats if h.role == role), key=attrgetter("time"), reverse=True)
    recent = [beat for beat in own if not beat.has_stopped and at - beat.time < _SILENCE_SHOWN]
    return [
        {
            "id": beat.id,
            "host": beat.host,
            "pid": beat.pid,
            "heard_at": format_instant(beat.time),
            "state": beat.state(at),
            "version": beat.version,
        }
        for beat in recent or own[:1]
    ]
