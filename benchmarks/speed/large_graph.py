"""Measures a worker and bots on ten million facts: their start, their memory and its growth."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.speed.graphs import FACTS_PER_ENTITY, make_names
from benchmarks.speed.growth import MAX_GROWTH, run_worker, with_facts
from benchmarks.targets import Target, at_most, under
from pliant.streams.client import annotation
from pliant.streams.client.model_store import VERSIONS
from pliant.streams.embedded.log import SqliteLog
from tests.harness.processes import ROOT, free_port, running_worker, wait_for

_SMALL = 20_000  # facts, which stand for an empty graph wherever a job has to run
_STARTS = 3


class BotCosts(NamedTuple):
    start_seconds: float
    """From starting Python to the first answer."""
    private_mb: float
    candidates_p99_ms: float


def start_bot(folder: Path, names: list[str], is_quick: bool = False) -> BotCosts:
    asked = json.dumps(names[:1] if is_quick else names)
    command = [sys.executable, "-m", "benchmarks.speed.bot_process", str(folder), repr(time.time())]
    done = subprocess.run(
        command, input=asked, cwd=ROOT, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise RuntimeError(f"the bot failed: {done.stderr[-2000:]}")
    return BotCosts(*json.loads(done.stdout))


def first_job_seconds(folder: Path, name: str) -> tuple[float, float]:
    """Return the seconds until a worker is ready, and from then until a label's version."""
    port = free_port()

    def is_ready() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success
        return False

    config, output = folder / "pliant.yaml", folder / "worker.log"
    with (
        running_worker(str(folder), config, output, "--metrics-port", str(port)),
        closing(SqliteLog(folder)) as log,
    ):
        to_ready = wait_for(is_ready, "the worker", 900, 0.2)
        before = log.ends([VERSIONS])
        question = annotation.taught_episode(f"who looks after {name}", name, name)
        annotation.relabel(log, [(*question, "relation 7")])
        return to_ready, wait_for(lambda: log.ends([VERSIONS]) != before, "a version", 300, 0.01)


def costs_of(folder: Path, facts: int) -> dict[str, float]:
    with_facts(folder, facts)
    seconds, megabytes = run_worker(folder, encoder="english")
    names = make_names(facts // FACTS_PER_ENTITY)
    asked = [names[n // 10 % 10 if n % 10 == 9 else n * 7919 % len(names)] for n in range(10, 1010)]
    costs = {"worker, CPU s": seconds, "worker, private MB": megabytes}
    cache = folder / "graph-cache"
    costs["snapshot, MB"] = sum(file.stat().st_size for file in cache.glob("*.graph")) / 2**20
    shutil.rmtree(cache, ignore_errors=True)
    costs["bot's cold start, s"] = start_bot(folder, asked, is_quick=True).start_seconds
    starts = [start_bot(folder, asked, is_quick=n > 0) for n in range(_STARTS)]
    costs["bot's warm start, s"] = sorted(start.start_seconds for start in starts)[_STARTS // 2]
    costs["bot, private MB"] = starts[0].private_mb
    costs["candidates, p99 ms"] = starts[0].candidates_p99_ms
    costs["worker's restart, s"], costs["first job, s"] = first_job_seconds(folder, names[20])
    shutil.rmtree(folder)
    print(f"{facts:,} facts: {', '.join(f'{k} {v:,.2f}' for k, v in costs.items())}", flush=True)
    return costs


def measure(scratch: Path, facts: int) -> list[Target]:
    empty = start_bot(scratch / "empty", ["Nobody"] * 100)
    small, tenth, whole = (costs_of(scratch / "large", n) for n in (_SMALL, facts // 10, facts))
    print(f"A bot on an empty graph: {empty.start_seconds:.2f} s, {empty.private_mb:.0f} MB")
    added = whole["worker, private MB"] - small["worker, private MB"]
    growth = max(whole[cost] / tenth[cost] for cost in whole if tenth[cost])
    size = f"{facts:,} facts"
    return [
        at_most(f"{size}: a bot's first answer, warm cache, s", whole["bot's warm start, s"], 3),
        at_most(f"{size}: a bot's first answer, cold cache, s", whole["bot's cold start, s"], 15),
        at_most(
            f"{size}: a bot's private MB above an empty graph's",
            whole["bot, private MB"] - empty.private_mb,
            100,
        ),
        at_most("bytes a fact, with all indexes", 2**20 * whole["snapshot, MB"] / facts, 150),
        under(f"{size}: candidates, p99 ms", whole["candidates, p99 ms"], 50),
        at_most(f"{size}: private MB that they add to a worker", added, 1500),
        under(f"{size}: a worker's first job from ready, s", whole["first job, s"], 2),
        at_most("ten times the facts: the steepest cost, times", growth, MAX_GROWTH),
    ]
