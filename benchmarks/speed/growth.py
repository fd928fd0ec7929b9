"""Measures how the costs of a worker and a bot grow with ten times the relations or traffic."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import msgspec

from benchmarks.speed.graphs import FACTS_PER_ENTITY, make_facts, make_names
from benchmarks.speed.peers import Event
from benchmarks.speed.scoring import make_dialogues
from benchmarks.speed.usage import private_bytes
from benchmarks.targets import Target, at_most
from pliant import Bot, Settings
from pliant.models.time import SECOND
from pliant.streams.client.admin import AdminClient
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.log.records import Message
from pliant.streams.log.topics import Partition, Topic
from tests.harness.processes import PLIANT

Costs = dict[str, float]

MAX_GROWTH = 12  # ten times the cost, and a fifth for noise
_EVENTS_PER_RECORD = 2000


def send(folder: Path, topic: Topic, events: Iterable[Event]) -> None:
    remaining = iter(events)
    with closing(SqliteLog(folder)) as log:
        while batch := list(islice(remaining, _EVENTS_PER_RECORD)):
            log.append([Message(Partition(topic), msgspec.msgpack.encode(batch))])


def deltas(facts: int, relations: int = 200) -> Iterator[Event]:
    for fact in make_facts(facts, make_names(facts // FACTS_PER_ENTITY), relations, is_export=True):
        about = {"op": "add", "subject": fact.subject, "relation": fact.relation}
        yield about | {"object": fact.object, "valid_from": fact.start // SECOND}


def with_facts(folder: Path, count: int) -> None:
    send(folder, Topic.GRAPH_DELTAS, deltas(count))


def with_relations(folder: Path, count: int) -> None:
    send(folder, Topic.GRAPH_DELTAS, deltas(50_000, count))


def with_one_subject(folder: Path, count: int) -> None:
    about = {"op": "set", "subject": "hub", "relation": "price"}
    send(folder, Topic.GRAPH_DELTAS, (about | {"value": n, "valid_from": n} for n in range(count)))


def with_dialogues(folder: Path, count: int) -> None:
    turns, feedback = make_dialogues(range(count))
    send(folder, Topic.DIALOGUE_TURNS, turns)
    send(folder, Topic.FEEDBACK, feedback)


def with_versions(folder: Path, count: int) -> None:
    """Make versions by rolling back to and fro, which needs no training."""
    with_relations(folder, 200)
    run_worker(folder)
    with closing(SqliteLog(folder)) as log:
        admin = AdminClient(log)
        for number in range(count):
            admin.command("rollback", version=number % 2)


def run_worker(folder: Path, encoder: str = "ngram") -> tuple[float, float]:
    """Run a worker until it is idle. Return its CPU-seconds and its peak private megabytes."""
    (config := folder / "pliant.yaml").write_text(f"encoder: {encoder}")
    command = [*PLIANT, "run", "--until-idle", "--log", str(folder), "--config", str(config)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as worker:
        peak = 0  # sampled, since `ru_maxrss` would include this process from before the fork
        while not (ended := os.wait4(worker.pid, os.WNOHANG))[0]:
            peak = max(peak, private_bytes(worker.pid))
            time.sleep(0.05)
    _, status, usage = ended
    if status:
        raise RuntimeError(f"the worker on {folder} failed")
    return usage.ru_utime + usage.ru_stime, peak / 2**20


def open_bot(folder: Path) -> Costs:
    started = time.perf_counter()
    with Bot(folder, config=Settings(encoder="ngram"), record=False, timeout=900):
        return {"bot's start, s": time.perf_counter() - started, "bot, MB": private_bytes() / 2**20}


def costs_of(fill: Callable[[Path, int], None], count: int, folder: Path) -> Costs:
    fill(folder, count)
    costs = dict(zip(("worker, CPU s", "worker, MB"), run_worker(folder), strict=True))
    costs["restart, CPU s"] = run_worker(folder)[0]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        costs |= pool.submit(open_bot, folder).result()
    shutil.rmtree(folder)
    return costs


def measure(scratch: Path, scale: float) -> list[Target]:
    targets = []
    for name, fill, full_count in (
        ("relations", with_relations, 2000),
        ("deltas of one subject", with_one_subject, 100_000),
        ("dialogues", with_dialogues, 200_000),
        ("versions", with_versions, 1000),
    ):
        count = max(100, int(scale * full_count))
        small, large = (costs_of(fill, size, scratch / "growth") for size in (count // 10, count))
        cells = (f"{what} {small[what]:,.1f} → {large[what]:,.1f}" for what in large)
        print(f"| {count:,} {name} | {' | '.join(cells)} |", flush=True)
        worst = max(large[what] / small[what] for what in large)
        title = f"ten times the {name}: the steepest cost, times"
        targets.append(at_most(title, worst, MAX_GROWTH))
    return targets
