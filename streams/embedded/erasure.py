"""Erasing a forgotten user's words from an embedded log. It is safe while a worker runs."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout

from pliant.streams.client.user_data import UserDataScan
from pliant.streams.embedded.log import WORKER_LOCK, SqliteLog
from pliant.streams.log.topics import INPUTS, Partition, Topic
from pliant.streams.runtime import snapshots
from pliant.streams.runtime.partition_task import STATEFUL

_STATEFUL_WITH_USER_DATA = (Topic.CONVERSATION_LOG, Topic.DIALOGUE_LOG, Topic.LEARNING_LOG)


def erase(log: SqliteLog, user: str) -> UserDataScan:
    """Rewrite the records and snapshots. The `forget` command must be in the log already."""
    with _nothing_in_flight(log):
        scan = UserDataScan(log, user)
        for record in scan.rewritten():
            log.rewrite(record)
        for partition in log.partitions(*_STATEFUL_WITH_USER_DATA):
            with log.atomic():
                _rewrite_snapshot(log, partition, scan)
        log.compact()
    return scan


@contextmanager
def _nothing_in_flight(log: SqliteLog) -> Iterator[None]:
    """Ensure that no worker writes the user's words again after they have been erased.

    Either the worker's lock is held, or a running worker has read past the `forget` command.
    """
    with ExitStack() as held:
        for partition in log.partitions(*INPUTS, *_STATEFUL_WITH_USER_DATA):
            if _take_lock_or_await(log, partition, held):
                break
        yield


def _take_lock_or_await(log: SqliteLog, partition: Partition, held: ExitStack) -> bool:
    """Return True on taking the worker's lock, or False once a worker is at the partition's end."""
    end = log.ends([partition])[partition]
    while True:
        with suppress(Timeout):
            held.enter_context(FileLock(log.folder / WORKER_LOCK, timeout=0))
            return True
        if (committed := log.committed_offsets().get(partition)) and committed.offset >= end:
            return False
        time.sleep(0.05)


def _rewrite_snapshot(log: SqliteLog, partition: Partition, scan: UserDataScan) -> None:
    processor = STATEFUL[partition.topic]()
    if snapshot := snapshots.restore(log, partition, processor):
        processor.erase(scan.user, scan.dialogues)
        snapshots.store(log, partition, snapshot.offset, processor, spare=None)
