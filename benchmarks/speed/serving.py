"""Measures a bot's reply time, and how soon it gets a new version, on Kafka under load."""

import statistics
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.arrivals import load_history, publish
from benchmarks.questions import Shape, World
from benchmarks.speed.scoring import make_dialogues
from benchmarks.targets import Target, at_most, under
from pliant import Bot, Settings
from pliant.adapters.demo.simulated_user import as_past_dialogues
from pliant.adapters.log_factory import open_log
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.lag import is_idle
from pliant.streams.client.model_store import published_versions
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import check, send
from pliant.streams.log.topics import Topic
from tests.harness.processes import Broker, running_worker, wait_for

_DIALOGUES_PER_SECOND = 300
_TOPICS = (Topic.DIALOGUE_TURNS, Topic.FEEDBACK)


@contextmanager
def repeating(step: Callable[[int], object], seconds: float) -> Iterator[None]:
    """Call `step` in a background thread, with pauses, while the block runs."""
    stop = threading.Event()

    def repeat() -> None:
        for number in count():
            step(number)
            if stop.wait(seconds):
                return

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def delays(log: Log, bot: Bot, world: World) -> list[float]:
    """Return the seconds from feedback to the bot's swap, over three refits of each relation."""

    def add_traffic(number: int) -> None:
        size = _DIALOGUES_PER_SECOND // 10
        batches = make_dialogues(range(number * size, (number + 1) * size))
        for topic, events in zip(_TOPICS, batches, strict=True):
            send(log, [check(topic, event, UTC) for event in events])

    times = []
    with repeating(add_traffic, 0.1):
        for first, last in ((0, 8), (8, 16), (16, 32)):
            for relation in world.new:
                before = bot.version
                events = as_past_dialogues(map(world.need, world.live[relation][:last]))
                for topic, some, per_dialogue in zip(_TOPICS, events, (2, 1), strict=True):
                    started = time.monotonic()
                    unsent = some[per_dialogue * first :]
                    send(log, [check(topic, event, UTC) for event in unsent])
                while bot.version == before and time.monotonic() - started < 5:
                    time.sleep(0.005)
                if bot.version == before and published_versions(log)[-1].stage == "rejected":
                    continue
                wait_for(lambda old=before: bot.version != old, "a version", pause=0.005)  # type: ignore[misc]
                times.append(time.monotonic() - started)
                time.sleep(0.3)
    return times


def milliseconds(call: Callable[[str], object], questions: Iterable[str]) -> list[float]:
    times = []
    for question in questions:
        started = time.perf_counter()
        call(question)
        times.append(1000 * (time.perf_counter() - started))
    return times


def measure(questions: Path, scratch: Path) -> list[Target]:
    world, config = World(questions, 0, Shape()), scratch / "serving.yaml"
    config.write_text("{}")
    asked = [q.text for q in world.old_probes + world.new_probes]
    with Broker(scratch / "serving") as broker:
        publish(broker.url, config, Topic.GRAPH_DELTAS, world.deltas(world.new))
        load_history(broker.url, config, world)
        with (
            running_worker(broker.url, config, scratch / "serving.log"),
            Bot(broker.url, record=False) as bot,
            closing(open_log(broker.url, Settings())) as log,
        ):
            first, warm_up = bot.version, as_past_dialogues(map(world.need, world.old_live))
            for topic, events in zip(_TOPICS, warm_up, strict=True):
                renamed = (e | {"dialogue": f"warm-{e['dialogue']}"} for e in events)
                send(log, [check(topic, event, UTC) for event in renamed])
            wait_for(lambda: bot.version != first and is_idle(log), "the worker to warm up", 300)
            waits = delays(log, bot, world)

            encoder, admin = bot.subscription.bundle.featurize.encoder, AdminClient(log)
            alone = milliseconds(lambda text: encoder.encode([text]), asked[::2])
            usual = milliseconds(lambda text: bot.start().say(text), asked[::2])
            both = (first, bot.version)
            with repeating(lambda n: admin.command("rollback", version=both[n % 2]), 0.5):
                swapping = milliseconds(lambda text: bot.start().say(text), asked[1::2])
    for name, series in (("encoder", alone), ("reply", usual), ("reply during swaps", swapping)):
        print(f"{name}: median and p99 {np.percentile(series, [50, 99]).round(1)} ms")
    slowest = float(np.percentile(swapping, 99) / np.percentile(usual, 99))
    print(f"{len(waits)} versions were awaited", flush=True)
    return [
        at_most(
            "a reply, times its encoder", statistics.median(usual) / statistics.median(alone), 1.3
        ),
        at_most("a reply's p99 during swaps, times the usual", slowest, 2),
        under("feedback to a running Bot on Kafka, p50 s", statistics.median(waits), 1),
        under("feedback to a running Bot on Kafka, p99 s", float(np.percentile(waits, 99)), 3),
    ]
