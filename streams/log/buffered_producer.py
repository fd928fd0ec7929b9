"""A producer that sends events in batches on a background thread, so that no reply waits.

The thread runs only while events wait, and it is no daemon. So a process delivers them as it exits.
"""

import threading
from collections import deque
from collections.abc import Iterable
from itertools import islice

import structlog

from pliant.streams.log.interface import Log, LogError
from pliant.streams.log.producer import Checked, send

_MAX_WAITING = 200_000

_MAX_BATCH_EVENTS = 5000
_LINGER_SECONDS = 0.02
_RETRY_SECONDS = 1.0

_logger = structlog.get_logger()


class BufferedProducer:
    def __init__(self, log: Log, retry: bool = True) -> None:
        """Use `retry` only for events with ids, as part of a failed write may be in the log."""
        self._log = log
        self._retry = retry
        self._waiting: deque[Checked] = deque()
        self._dropped = 0
        self._last_error: Exception | None = None
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._is_delivering = False

    def add(self, events: Iterable[Checked]) -> None:
        """Queue events without blocking. If the buffer is full, they are dropped."""
        with self._changed:
            for event in events:
                if len(self._waiting) < _MAX_WAITING:
                    self._waiting.append(event)
                else:
                    self._dropped += 1
                    if self._dropped % 10_000 == 1:
                        _logger.error("the log is not keeping up", events_dropped=self._dropped)
            if not self._is_delivering:
                threading.Thread(target=self._deliver, name="pliant-producer", daemon=False).start()
                self._is_delivering = True

    def flush(self, timeout: float) -> None:
        """Wait until all queued events are delivered, or raise `LogError`."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting or self._stop.is_set(), timeout)
            if self._waiting:
                cause = self._last_error or f"the log did not answer within {timeout:g} s"
                raise LogError(f"{len(self._waiting)} events were not delivered: {cause}")

    def stop(self) -> None:
        with self._changed:
            self._stop.set()
            self._changed.notify_all()

    def _deliver(self) -> None:
        while not self._stop.wait(_LINGER_SECONDS):
            with self._changed:
                batch = list(islice(self._waiting, _MAX_BATCH_EVENTS))
                if not batch:
                    self._is_delivering = False
                    return
            try:
                send(self._log, batch)
            except Exception as error:
                is_first_failure, self._last_error = self._last_error is None, error
                if not self._retry:
                    self.stop()
                elif not (is_first_failure or threading.main_thread().is_alive()):
                    lost = len(self._waiting)
                    _logger.error("events are lost at exit", events=lost, reason=str(error))
                    self.stop()
                elif is_first_failure:
                    _logger.warning("cannot write to the log; retrying", reason=str(error))
                self._stop.wait(_RETRY_SECONDS)
                continue
            with self._changed:
                for _ in batch:
                    self._waiting.popleft()
                self._last_error = None
                self._changed.notify_all()
