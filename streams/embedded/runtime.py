"""Running a worker on the embedded log. It owns every partition, so a lock admits only one."""

import threading
import time

from filelock import FileLock, Timeout

from pliant.models.time import DAY, SECOND
from pliant.streams.client.lag import is_idle
from pliant.streams.embedded.log import WORKER_LOCK, SqliteLog
from pliant.streams.log.interface import LogError
from pliant.streams.log.topics import CONSUMED, EXPIRING, LOGS
from pliant.streams.runtime.clock import now
from pliant.streams.runtime.worker import Worker

_WAIT_SECONDS = 0.02
_SECONDS_BETWEEN_EXPIRIES = 3600


def run(worker: Worker, log: SqliteLog, stop: threading.Event) -> None:
    """Work until stopped. With `until_idle`, wait for a worker that is already running."""
    lock = FileLock(log.folder / WORKER_LOCK)
    while not stop.is_set():
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            if not worker.mode.until_idle:
                raise LogError(
                    f"another worker is already running on {log.folder}, or `pliant forget` is"
                ) from None
            if is_idle(log):  # the other worker has done it all
                return None
        else:
            try:
                return _work(worker, log, stop)
            finally:
                lock.release()
    return None


def _work(worker: Worker, log: SqliteLog, stop: threading.Event) -> None:
    partitions = log.partitions(*CONSUMED)
    worker.own(partitions)
    next_expiry, retention = 0.0, worker.settings.retention_days * DAY / SECOND
    while not stop.is_set():
        busy = worker.catch_up(partitions, _WAIT_SECONDS)
        worker.on_timer()
        if time.monotonic() >= next_expiry:
            expire_records(worker, log)
            next_expiry = time.monotonic() + min(_SECONDS_BETWEEN_EXPIRIES, retention / 10)
        if not busy and worker.mode.until_idle and is_idle(log):
            return


def expire_records(worker: Worker, log: SqliteLog) -> None:
    """Delete the records past retention, unless a processor or a replay still needs them."""
    oldest_kept = now() - int(worker.settings.retention_days * DAY)
    for partition in log.partitions(*EXPIRING):
        before = log.first_since(partition, oldest_kept)
        if task := worker.partition_tasks.get(partition):
            before = min(before, task.snapshot.offset if partition.topic in LOGS else task.offset)
        log.truncate(partition, before)
