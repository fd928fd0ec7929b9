"""A worker that commits offsets before its outputs, to show that the fault benchmark notices."""

import time
from collections.abc import Sequence

from pliant.adapters.cli.main import main
from pliant.streams.log.records import Output
from pliant.streams.runtime.partition_task import PartitionTask
from pliant.streams.runtime.worker import Worker

_commit_in_order = Worker._commit


def commit_offsets_first(
    self: Worker, tasks: Sequence[PartitionTask], outputs: Sequence[Output]
) -> None:
    _commit_in_order(self, tasks, [])
    if outputs:
        time.sleep(0.3)  # so that a handful of kills is enough to land in between
        _commit_in_order(self, [], outputs)


if __name__ == "__main__":
    Worker._commit = commit_offsets_first  # type: ignore[method-assign]
    main()
