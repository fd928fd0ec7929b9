"""Delivers events in the background and in batches, so that no reply waits for the log."""

import threading
from collections import deque
from collections.abc import Iterable
from itertools import islice

import structlog

from pliant.streams.log.interface import Log, LogError
from pliant.streams.log.producer import Checked, send

MAX_WAITING = 200_000

_EVENTS_A_WRITE = 5000
_GATHER_SECONDS = 0.02
_RETRY_SECONDS = 1.0

_logger = structlog.get_logger()


class BufferedProducer:
    def __init__(self, log: Log, retry: bool = True) -> None:
        """Retry only events that carry ids: part of a failed write may have got through."""
        self._log = log
        self._retry = retry
        self._waiting: deque[Checked] = deque()
        self._dropped = 0
        self._trouble: Exception | None = None
        self._changed = threading.Condition()
        self._stop = threading.Event()
        threading.Thread(target=self._deliver, name="pliant-recorder", daemon=True).start()

    def add(self, events: Iterable[Checked]) -> None:
        with self._changed:
            for event in events:
                if len(self._waiting) < MAX_WAITING:
                    self._waiting.append(event)
                else:
                    self._dropped += 1
                    if self._dropped % 10_000 == 1:
                        _logger.error("the log is not keeping up", events_dropped=self._dropped)
            self._changed.notify_all()

    def flush(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting or self._stop.is_set(), timeout)
            if self._waiting:
                cause = self._trouble or f"the log did not answer within {timeout:g} s"
                raise LogError(f"{len(self._waiting)} events were not delivered: {cause}")

    def stop(self) -> None:
        with self._changed:
            self._stop.set()
            self._changed.notify_all()

    def _deliver(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._stop.is_set())
            if self._stop.wait(_GATHER_SECONDS):
                return
            with self._changed:
                batch = list(islice(self._waiting, _EVENTS_A_WRITE))
            try:
                send(self._log, batch)
            except Exception as error:
                is_news, self._trouble = self._trouble is None, error
                if not self._retry:
                    self.stop()
                elif is_news:
                    _logger.warning("cannot record for now", reason=str(error))
                self._stop.wait(_RETRY_SECONDS)
                continue
            with self._changed:
                for _ in batch:
                    self._waiting.popleft()
                self._trouble = None
                self._changed.notify_all()
