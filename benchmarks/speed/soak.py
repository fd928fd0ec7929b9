"""A soak test: steady traffic on the embedded log, with retention of minutes in place of days."""

import statistics
import time
from pathlib import Path

from benchmarks.speed.growth import send
from benchmarks.speed.scoring import make_dialogues
from benchmarks.speed.usage import folder_bytes, resident_bytes
from benchmarks.targets import Target, at_most
from pliant.streams.log.topics import Topic
from tests.harness.processes import running_worker

_DIALOGUES_PER_SECOND = 400
_SETTINGS = """
encoder: ngram
retention_days: 0.002
joiner: {silence_minutes: 0.5, feedback_hours: 0.02}
"""


def measure(scratch: Path, minutes: float) -> list[Target]:
    """Compare memory and disk in the last third with the second. The first fills the windows."""
    folder, config = scratch / "soak", scratch / "soak.yaml"
    config.write_text(_SETTINGS)
    facts = (
        {"op": "add", "subject": f"item{item}", "relation": f"r{relation}", "object": "thing0"}
        for item in range(1000)
        for relation in range(20)
    )
    send(folder, Topic.GRAPH_DELTAS, facts)
    samples: dict[str, list[float]] = {"the worker's memory": [], "the folder": []}
    with running_worker(str(folder), config, scratch / "soak.log") as worker:
        started = time.monotonic()
        for second in range(int(60 * minutes)):
            first = second * _DIALOGUES_PER_SECOND
            turns, feedback = make_dialogues(range(first, first + _DIALOGUES_PER_SECOND))
            send(folder, Topic.DIALOGUE_TURNS, turns)
            send(folder, Topic.FEEDBACK, feedback)
            if worker.poll() is not None:
                raise RuntimeError((scratch / "soak.log").read_text()[-2000:])
            sizes = resident_bytes(worker.pid), folder_bytes(folder)
            for series, size in zip(samples.values(), sizes, strict=True):
                series.append(size / 2**20)
            time.sleep(max(0, started + second + 1 - time.monotonic()))
    targets = []
    for name, series in samples.items():
        third = len(series) // 3
        second_third, last = map(statistics.median, (series[third:-third], series[-third:]))
        print(f"{name}: {second_third:.0f} → {last:.0f} MB", flush=True)
        growth = 100 * (last / second_third - 1)
        targets.append(at_most(f"a soak of {minutes:g} min: % growth of {name}", growth, 5))
    return targets
