"""Closing idle and slow connections, for which uvicorn has no timeout."""

import asyncio
from contextlib import suppress
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 10_000

_OTHER_FILES = 200


def timed_protocol(seconds: float) -> type[H11Protocol]:
    """Return a protocol that gives a client so long to send a request, or to read on in a reply.

    At the limit of connections, a new one replaces the one that has kept the server waiting
    longest, so that idle connections can lock nobody out.
    """
    limit = min(MAX_CONNECTIONS, raise_file_limit(MAX_CONNECTIONS + _OTHER_FILES) - _OTHER_FILES)
    deadlines: dict[Any, asyncio.TimerHandle] = {}  # the oldest first

    class TimedProtocol(H11Protocol):
        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self._start_deadline()
            if len(self.connections) > limit:
                next(each for each in deadlines if each._awaits_client())._end_deadline()

        def on_response_complete(self) -> None:
            self._start_deadline()
            super().on_response_complete()

        def pause_writing(self) -> None:
            super().pause_writing()
            self._start_deadline()

        def connection_lost(self, exc: Exception | None) -> None:
            self._cancel_deadline()
            super().connection_lost(exc)

        def _awaits_client(self) -> bool:
            return self.conn.their_state in (h11.IDLE, h11.SEND_BODY) or self.flow.write_paused

        def _start_deadline(self) -> None:
            self._cancel_deadline()
            deadlines[self] = self.loop.call_later(seconds, self._end_deadline)

        def _cancel_deadline(self) -> None:
            if timer := deadlines.pop(self, None):
                timer.cancel()

        def _end_deadline(self) -> None:
            self._cancel_deadline()
            if self._awaits_client():
                self.transport.abort()

    return TimedProtocol


def raise_file_limit(wanted: int) -> int:
    """Raise the limit of open files as far as is allowed, and return it. Windows has none."""
    with suppress(ImportError):
        import resource

        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        soft, hard = (wanted if n == resource.RLIM_INFINITY else min(n, wanted) for n in limits)
        if soft < hard:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, limits[1]))
        return hard
    return wanted
