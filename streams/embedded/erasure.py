"""Erasing a forgotten user's words from the folder. Safe beside a worker, and safe to repeat."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout

from pliant.streams.client.user_data import UserDataScan
from pliant.streams.embedded.log import WORKER_LOCK, SqliteLog
from pliant.streams.log.topics import INPUTS, Partition, Topic
from pliant.streams.runtime import snapshots
from pliant.streams.runtime.partition_task import STATEFUL

_DOWNSTREAM = (Topic.CONVERSATION_LOG, Topic.DIALOGUE_LOG, Topic.LEARNING_LOG)


def erase(log: SqliteLog, user: str) -> UserDataScan:
    """The command to forget the user must be in the log already."""
    with _no_words_in_flight(log):
        traces = UserDataScan(log, user)
        for record in traces.rewritten():
            log.rewrite(record)
        for partition in log.partitions(*_DOWNSTREAM):
            with log.atomic():
                _rewrite_snapshot(log, partition, traces)
        log.compact()
    return traces


@contextmanager
def _no_words_in_flight(log: SqliteLog) -> Iterator[None]:
    """Keep workers out. A running one must first pass the command, or it would write again."""
    with ExitStack() as held:
        for partition in log.partitions(*INPUTS, *_DOWNSTREAM):
            if _take_lock_or_await(log, partition, held):
                break
        yield


def _take_lock_or_await(log: SqliteLog, partition: Partition, held: ExitStack) -> bool:
    end = log.ends([partition])[partition]
    while True:
        with suppress(Timeout):
            held.enter_context(FileLock(log.folder / WORKER_LOCK, timeout=0))
            return True
        if (cursor := log.committed_offsets().get(partition)) and cursor.offset >= end:
            return False
        time.sleep(0.05)


def _rewrite_snapshot(log: SqliteLog, partition: Partition, traces: UserDataScan) -> None:
    if saved := snapshots.load(log, partition):
        processor = STATEFUL[partition.topic]()
        processor.restore(saved[1])
        processor.erase(traces.user, traces.dialogues)
        snapshots.save(log, partition, saved[0].offset, processor.dump(), spare=None)
