"""Following a label through the workers, to tell staff what became of it."""

import time
from collections.abc import Callable, Collection, Iterator
from typing import Literal, NamedTuple

from pliant.streams.client.model_store import VERSIONS, versions_in
from pliant.streams.log.interface import Log, read_until
from pliant.streams.log.topics import LEARNING, Topic

_STAGES = ((Topic.DIALOGUE_TURNS, Topic.FEEDBACK), (Topic.DIALOGUE_LOG,), (Topic.LEARNING_LOG,))
_POLL_SECONDS = 0.05
_SILENT_SECONDS = 8.0


class Outcome(NamedTuple):
    status: Literal["live", "held_back", "unchanged", "paused", "pending", "no_worker"]
    version: int | None = None
    """The live version that has learned the label."""
    reason: str = ""
    """Why the gate held back a model that was fitted on the label."""


class LabelWatch:
    """Create one before sending a label, so that it knows which versions came earlier.

    Args:
        log: The log that the label goes to.
        tasks: The tasks that can learn the label, as events name them.
    """

    def __init__(self, log: Log, tasks: Collection[str]) -> None:
        self._log = log
        self._tasks = set(tasks)
        self._before = log.ends([VERSIONS])

    def wait(self, seconds: float, has_worker: Callable[[], bool] | None = None) -> Outcome:
        """Wait until the label has been processed, and no job is pending.

        Without `has_worker`, a worker is taken to be missing if no offset moves for some seconds.
        """
        started, offsets = time.monotonic(), self._log.committed_offsets()
        for is_done in self._steps():
            while not is_done():
                waited = time.monotonic() - started
                if has_worker:
                    is_missing = not has_worker()
                else:
                    is_silent = waited > _SILENT_SECONDS and not self._count("pending_jobs")
                    is_missing = is_silent and offsets == self._log.committed_offsets()
                if is_missing and not is_done():
                    return Outcome("no_worker")
                if waited > seconds:
                    return self._published() or Outcome("pending")
                time.sleep(_POLL_SECONDS)
        is_paused = self._count("paused") or self._count("held_tasks")
        return self._published() or Outcome("paused" if is_paused else "unchanged")

    def _steps(self) -> Iterator[Callable[[], bool]]:
        """Yield each condition to wait for. A topic's end is read once the step before is done.

        Waiting for the log to be idle would be simpler, but under live traffic it never is.
        """
        for topics in _STAGES:
            yield self._reaches_end(topics)
        yield lambda: not self._count("pending_jobs")

    def _reaches_end(self, topics: Collection[Topic]) -> Callable[[], bool]:
        ends = self._log.ends(self._log.partitions(*topics))
        starts = self._log.starts(ends)

        def is_reached() -> bool:
            committed = self._log.committed_offsets()
            offsets = starts | {partition: done.offset for partition, done in committed.items()}
            return all(offsets[partition] >= end for partition, end in ends.items())

        return is_reached

    def _count(self, name: str) -> int:
        committed = self._log.committed_offsets().get(LEARNING)
        return committed.counts.get(name, 0) if committed else 0

    def _published(self) -> Outcome | None:
        """Return the gate's latest decisions on the label's tasks, if it has made any."""
        records = read_until(self._log, dict(self._before), self._log.ends([VERSIONS]))
        latest = {
            task: event
            for event in versions_in(records)
            if event.stage in ("live", "rejected")
            for task in event.tasks
            if task in self._tasks
        }
        live = [event.live for event in latest.values() if event.stage == "live"]
        refusals = (event.reason for event in latest.values() if event.stage == "rejected")
        reason = "; ".join(dict.fromkeys(refusals))
        if live:
            return Outcome("live", max(live), reason)
        return Outcome("held_back", None, reason) if latest else None
