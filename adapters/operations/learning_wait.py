"""Waiting until a label from staff is learned, and saying in a sentence what happened."""

import threading
from collections.abc import Iterable

from pliant.adapters.operations.worker import make_worker, run_worker
from pliant.adapters.settings import Settings
from pliant.models.online.parser_sample import PARSER
from pliant.streams.client.label_outcome import LabelWatch, Outcome
from pliant.streams.controller.publishing import task_name
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.log.interface import Log
from pliant.streams.runtime.worker import Mode

WAIT_SECONDS = 60.0

_SENTENCES = {
    "live": "Version {version} was trained with it, and is live.",
    "held_back": "The label is kept, but the refitted model was held back: {reason}.",
    "unchanged": "The label is kept, and brought no new version. The next refit will use it.",
    "paused": "The label is kept, but releases are paused or on hold until `pliant resume`.",
    "pending": "The label is sent, and not learned yet. `pliant versions` will show the result.",
    "no_worker": "The label is sent, but no worker is reading it. Start one with `pliant run`.",
}


def say_outcome(outcome: Outcome) -> str:
    sentence = _SENTENCES[outcome.status].format(**outcome._asdict())
    if outcome.status == "live" and outcome.reason:
        return f"{sentence} One of its models was held back: {outcome.reason}."
    return sentence


def watch_for(log: Log, relations: Iterable[str | None]) -> LabelWatch:
    """Return a watch on the tasks that labels with these `path_key`s can refit."""
    return LabelWatch(log, [PARSER, *map(task_name, filter(None, relations))])


class LearningWait:
    """Waits for a worker. With `may_work`, it runs one itself on a folder that has none."""

    def __init__(self, log: Log, settings: Settings, may_work: bool) -> None:
        self._log = log
        self._settings = settings
        self._may_work = may_work
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._error: Exception | None = None

    def outcome(self, watch: LabelWatch, seconds: float = WAIT_SECONDS) -> Outcome:
        log = self._log
        if not isinstance(log, SqliteLog):
            return watch.wait(seconds)
        if self._may_work and not self._is_working() and not log.has_worker():
            self._thread = threading.Thread(target=self._work, args=(log,), daemon=True)
            self._thread.start()
        outcome = watch.wait(seconds, lambda: self._is_working() or log.has_worker())
        if self._thread and outcome.status != "pending":
            self._thread.join(seconds)  # so that the next label does not meet a worker that leaves
        error, self._error = self._error, None
        if error:
            raise error
        return outcome

    def close(self) -> None:
        """Stop this process's worker. The next worker goes on from where it was."""
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _is_working(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def _work(self, log: SqliteLog) -> None:
        try:
            run_worker(make_worker(log.folder, self._settings, Mode(until_idle=True)), self._stop)
        except Exception as error:
            self._error = error
