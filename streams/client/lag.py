"""How far the agents are, as any process can read it from the log."""

from typing import NamedTuple

from pliant.streams.log.interface import Log, consumed_partitions
from pliant.streams.log.topics import Partition, Topic

_PROCESSOR_NAMES: dict[str, str] = {
    Topic.GRAPH_LOG: "versioner",
    Topic.DIALOGUE_LOG: "scorer",
    Topic.CONVERSATION_LOG: "transcriber",
    Topic.LEARNING_LOG: "steward",
}


class Progress(NamedTuple):
    partition: Partition
    lag: int
    """In records, each of which may hold many events."""
    counts: dict[str, int]

    @property
    def processor(self) -> str:
        return processor_name(self.partition)


def processor_name(partition: Partition) -> str:
    return _PROCESSOR_NAMES.get(partition.topic, "intake")


def read_progress(log: Log) -> list[Progress]:
    # Cursors first: outputs precede their cursor, so nothing in flight can be missed.
    committed_offsets = log.committed_offsets()
    ends = log.ends(consumed_partitions(log))
    starts = log.starts([partition for partition in ends if partition not in committed_offsets])
    return [
        Progress(partition, end - cursor.offset, cursor.counts)
        if (cursor := committed_offsets.get(partition))
        else Progress(partition, end - starts[partition], {})
        for partition, end in ends.items()
    ]


def is_drained(progress: list[Progress]) -> bool:
    return not any(each.lag for each in progress)


def is_idle(log: Log) -> bool:
    """Whether every agent is at the end of its log and no job is pending, on two looks."""

    def look() -> bool:
        progress = read_progress(log)
        return is_drained(progress) and not any(
            each.counts.get("pending_jobs") for each in progress
        )

    return look() and look()
