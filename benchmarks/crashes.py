"""Kills the embedded worker at random points, and compares its outputs with a clean run's."""

import random
import time
from contextlib import closing
from pathlib import Path

from pliant.streams.client.lag import is_idle
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.log.producer import Checked, send
from pliant.streams.log.topics import Partition, Topic
from tests.harness.processes import settle, start_worker, wait_for
from tests.harness.traffic import (
    Outcome,
    count_conflicting_versions,
    count_repeats,
    make_traffic,
    read_outcome,
)


def clean_outcome(events: list[Checked], scratch: Path) -> Outcome:
    """Return what a worker makes of the events when nothing disturbs it."""
    config = scratch / "clean.yaml"
    config.write_text("encoder: ngram")
    with closing(SqliteLog(scratch / "clean")) as log:
        send(log, events)
        settle(str(log.folder), config)
        return read_outcome(log)


def measure(scratch: Path, event_count: int, kills: int, seed: int = 0) -> dict[str, int]:
    events, rng = make_traffic(event_count, seed), random.Random(seed)
    config = scratch / "crashes.yaml"
    config.write_text("encoder: ngram")
    kills_with_work_left, before = 0, []
    with closing(SqliteLog(scratch / "crashed")) as log:

        def ingest_offset() -> int:
            committed = log.committed_offsets().get(Partition(Topic.GRAPH_DELTAS))
            return committed.offset if committed else 0

        for kill in range(kills):
            burst = events[kill * len(events) // kills : (kill + 1) * len(events) // kills]
            for first in range(0, len(burst), 200):
                send(log, burst[first : first + 200])
            before.append(ingest_offset())
            with start_worker(str(log.folder), config, scratch / "crashes.log") as worker:
                try:
                    wait_for(lambda: ingest_offset() > before[-1], "the worker", pause=0.002)
                    # Most kills hit the stream processors. The longest waits reach the trainer.
                    time.sleep(rng.uniform(0, rng.choice([0.05, 0.2, 0.5, 3])))
                finally:
                    worker.kill()
            kills_with_work_left += not is_idle(log)
        settle(str(log.folder), config)
        differences = read_outcome(log).differences(clean_outcome(events, scratch))
        return {
            "kills_with_work_left": kills_with_work_left,
            "differences": sum(differences.values()),
            "repeats": count_repeats(log) + count_conflicting_versions(log),
        }
