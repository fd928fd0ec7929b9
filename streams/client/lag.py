"""The lag of each processor, which any process can read from the log."""

from typing import NamedTuple

from pliant.streams.log.interface import Log, consumed_partitions
from pliant.streams.log.topics import Partition, Topic

_NAMES_BY_TOPIC: dict[str, str] = {
    Topic.GRAPH_LOG: "versioner",
    Topic.DIALOGUE_LOG: "scorer",
    Topic.CONVERSATION_LOG: "transcriber",
    Topic.LEARNING_LOG: "steward",
}
PROCESSOR_NAMES = ("intake", *_NAMES_BY_TOPIC.values())
"""The labels in metrics and `pliant status`. They are public, so they differ from class names."""


class Progress(NamedTuple):
    partition: Partition
    lag: int
    """In records, each of which may hold many events."""
    counts: dict[str, int]

    @property
    def processor(self) -> str:
        return processor_name(self.partition)


def processor_name(partition: Partition) -> str:
    return _NAMES_BY_TOPIC.get(partition.topic, "intake")


def read_progress(log: Log) -> list[Progress]:
    # Offsets are read first. Outputs are written before them, so nothing in flight is missed.
    committed_offsets = log.committed_offsets()
    ends = log.ends(consumed_partitions(log))
    starts = log.starts([partition for partition in ends if partition not in committed_offsets])
    return [
        Progress(partition, end - committed.offset, committed.counts)
        if (committed := committed_offsets.get(partition))
        else Progress(partition, end - starts[partition], {})
        for partition, end in ends.items()
    ]


def is_drained(progress: list[Progress]) -> bool:
    return not any(partition.lag for partition in progress)


def is_idle(log: Log) -> bool:
    """Return whether no processor has lag and no job is pending, in two successive checks."""

    def check() -> bool:
        progress = read_progress(log)
        has_job = any(partition.counts.get("pending_jobs") for partition in progress)
        return is_drained(progress) and not has_job

    return check() and check()
