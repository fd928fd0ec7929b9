"""Measures how long a running bot waits for a new version, on the embedded log."""

import statistics
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.arrivals import load_history, publish
from benchmarks.questions import Shape, World
from pliant import Bot, Settings
from pliant.adapters.demo.simulated_user import as_past_dialogues
from pliant.adapters.log_factory import open_log
from pliant.streams.client.lag import is_idle
from pliant.streams.client.model_store import published_versions
from pliant.streams.log.topics import Topic
from tests.harness.processes import running_worker, wait_for


def measure(questions: Path, scratch: Path) -> dict[str, float]:
    """Twenty relations arrive one at a time, and then each gets eight labelled dialogues."""
    world = World(questions, 0, Shape())
    address, config = str(scratch / "latency"), scratch / "latency.yaml"
    config.write_text("{}")
    load_history(address, config, world)
    after_delta, after_feedback = [], []
    with (
        running_worker(address, config, scratch / "latency.log"),
        Bot(address, record=False) as bot,
        closing(open_log(address, Settings())) as log,
    ):

        def time_to_version(trigger: Callable[[], None]) -> list[float]:
            """Return the seconds from the trigger to the swap, or [] if the gate refuses it."""
            wait_for(lambda: is_idle(log), "the worker")
            before, started = published_versions(log)[-1], time.monotonic()
            trigger()
            wait_for(lambda: published_versions(log)[-1] != before, "a version", pause=0.01)
            if published_versions(log)[-1].live == before.live:
                return []
            wait_for(lambda: bot.version > before.live, "the swap", pause=0.005)
            return [time.monotonic() - started]

        send = partial(publish, address, config)
        for relation in world.new:
            deltas = world.deltas([relation])
            after_delta += time_to_version(partial(send, Topic.GRAPH_DELTAS, deltas))
        for relation in world.new:
            turns, feedback = as_past_dialogues(map(world.need, world.live[relation][:8]))
            send(Topic.DIALOGUE_TURNS, turns)
            after_feedback += time_to_version(partial(send, Topic.FEEDBACK, feedback))
        replies = []
        for asked in world.new_probes + world.old_probes:
            started = time.perf_counter()
            bot.start().say(asked.text)
            replies.append(1000 * (time.perf_counter() - started))
    for name, seconds in (("delta", after_delta), ("feedback", after_feedback)):
        print(f"{name} to version: {len(seconds)} swaps, the slowest {max(seconds):.2f} s")
    print(f"reply: 99th percentile {statistics.quantiles(replies, n=100)[-1]:.1f} ms")
    return {
        "delta_s": statistics.median(after_delta),
        "feedback_s": statistics.median(after_feedback),
        "reply_ms": statistics.median(replies),
    }
