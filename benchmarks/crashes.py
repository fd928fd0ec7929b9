"""kill -9 of the embedded worker at random points, against a run that nobody disturbed."""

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
    config = scratch / "clean.yaml"
    config.write_text("encoder: ngram")
    with closing(SqliteLog(scratch / "clean")) as log:
        send(log, events)
        settle(str(log.folder), config)
        return read_outcome(log)


def measure(scratch: Path, event_count: int, kills: int, seed: int = 0) -> dict[str, int]:
    events, chance = make_traffic(event_count, seed), random.Random(seed)
    config = scratch / "crashes.yaml"
    config.write_text("encoder: ngram")
    busy, before = 0, []
    with closing(SqliteLog(scratch / "crashed")) as log:

        def ingest_offset() -> int:
            cursor = log.committed_offsets().get(Partition(Topic.GRAPH_DELTAS))
            return cursor.offset if cursor else 0

        for kill in range(kills):
            share = events[kill * len(events) // kills : (kill + 1) * len(events) // kills]
            for first in range(0, len(share), 200):
                send(log, share[first : first + 200])
            before.append(ingest_offset())
            with start_worker(str(log.folder), config, scratch / "crashes.log") as worker:
                try:
                    wait_for(lambda: ingest_offset() > before[-1], "the worker", pause=0.002)
                    # Mostly among the folds, and sometimes as late as the trainer.
                    time.sleep(chance.uniform(0, chance.choice([0.05, 0.2, 0.5, 3])))
                finally:
                    worker.kill()
            busy += not is_idle(log)
        settle(str(log.folder), config)
        differences = read_outcome(log).differences(clean_outcome(events, scratch))
        return {
            "kills_with_work_left": busy,
            "differences": sum(differences.values()),
            "repeats": count_repeats(log) + count_conflicting_versions(log),
        }
