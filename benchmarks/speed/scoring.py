"""Measures the turns and feedback that a worker joins into rewards per CPU-second, on Kafka."""

import random
import re
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import httpx
import msgspec

from benchmarks.speed.peers import PARTITIONS, Event, step
from benchmarks.speed.usage import cpu_seconds
from benchmarks.targets import Target, at_least, at_most
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import load_settings
from pliant.streams.client.inspection import tail
from pliant.streams.client.lag import is_drained, read_progress
from pliant.streams.kafka.batch_producer import BatchProducer
from pliant.streams.kafka.log import KafkaLog
from pliant.streams.log.records import Message
from pliant.streams.log.topics import Topic, partition_for
from tests.harness.processes import PLIANT, ROOT, Broker, free_port, wait_for

_DIALOGUES = 50_000
_WARM_UP = 10_000
_ROUNDS = 3
_INPUTS = (Topic.DIALOGUE_TURNS, Topic.FEEDBACK)
_OUTPUTS = (Topic.REWARDS, Topic.RETRIEVAL_LIMITS)


def make_dialogues(numbers: Iterable[int]) -> tuple[list[Event], list[Event]]:
    """Return turns and feedback. One dialogue in five makes the same retrieval twice."""
    turns, feedback = [], []
    for number in numbers:
        rng = random.Random(number)
        about = {"dialogue": f"dialogue-{number}", "user": f"user-{rng.randrange(10**5)}"}
        pair = {"entity": f"item{rng.randrange(1000)}", "relation": f"r{rng.randrange(20)}"}
        retrievals = 1 + (rng.random() < 0.2)
        for turn in range(retrievals):
            said = {} if turn else {"text": "what is the {relation} of {entity}".format(**pair)}
            found = {"results": [f"thing{n}" for n in rng.sample(range(4), 2)]}
            turns.append(
                about | pair | said | found | {"turn": turn, "action": "retrieve_relation"}
            )
        turns.append(about | {"turn": retrievals, "action": "answer"})
        feedback.append({"dialogue": about["dialogue"], "success": rng.random() < 0.85})
    return turns, feedback


class Run(NamedTuple):
    events: int
    seconds: float
    """Of CPU, in the whole process."""
    controller_seconds: float

    @property
    def rate(self) -> float:
        return self.events / self.seconds


def run_system(
    broker: Broker,
    scratch: Path,
    system: str,
    stages: Sequence[int],
    python: str = sys.executable,
    sample: str = "",
) -> list[Run]:
    """Measure each stage of so many dialogues. Raise if the system's outputs are wrong."""
    prefix, config, port = f"{uuid.uuid4().hex[:8]}.", scratch / "scoring.yaml", free_port()
    kafka = f"prefix: {prefix}, partitions: {PARTITIONS}"
    config.write_text(f"encoder: ngram\nkafka: {{{kafka}}}\njoiner: {{sample: {{{sample}}}}}")
    command = [python, "-m", "benchmarks.speed.peers", system, broker.server, prefix]
    if system == "pliant":
        flags = ("--log", broker.url, "--config", str(config), "--metrics-port", str(port))
        command = [*PLIANT, "run", *flags]
    expected: list[Event] = []

    def prepare(numbers: range) -> list[tuple[list[Message], int]]:
        """Return the turns and the feedback, each with the number of outputs once it is read."""
        states, batches = defaultdict[str, Event](dict), []
        for topic, events in zip(_INPUTS, make_dialogues(numbers), strict=True):
            expected.extend(out for e in events for out in step(states[e["dialogue"]], e))
            batches.append(([_message(topic, event) for event in events], len(expected)))
        return batches

    def work_through(batches: list[tuple[list[Message], int]]) -> None:
        def has_written(count: int) -> bool:
            return sum(log.ends(outputs).values()) >= count

        for messages, count in batches:
            log.append(messages)
            wait_for(partial(has_written, count), system, 900, 0.2)
        if system == "pliant":
            wait_for(lambda: is_drained(read_progress(log)), "the controller", 900, 0.2)

    def measured(numbers: range) -> Run:
        batches, controller = prepare(numbers), controller_seconds()
        wait_for(lambda: _is_quiet(worker.pid), f"{system} to come to rest", 300)
        before = cpu_seconds(worker.pid)
        work_through(batches)
        seconds, events = cpu_seconds(worker.pid) - before, sum(len(b[0]) for b in batches)
        return Run(events, seconds, controller_seconds() - controller)

    def controller_seconds() -> float:
        return _controller_seconds(port) if system == "pliant" else 0

    with closing(open_log(broker.url, load_settings(config))) as log:
        assert isinstance(log, KafkaLog)
        outputs = log.partitions(*_OUTPUTS)
        with (
            closing(BatchProducer(log.connection)) as writer,
            (scratch / f"{system}.log").open("w") as output,
            subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output) as worker,
        ):
            log.write = writer.write  # so fast that every worker meets a backlog
            try:
                work_through(prepare(range(-200, 0)))
                runs = [measured(range(*ends)) for ends in pairwise(accumulate([0, *stages]))]
            finally:
                worker.kill()
        actual = (event for topic in _OUTPUTS for event in tail(log, topic))
        if _comparable(actual) != _comparable(expected):
            raise RuntimeError(f"{system} did not give the expected rewards and limits")
    return runs


def measure(scratch: Path, quix_python: str, is_quick: bool) -> list[Target]:
    """Compare sustained rates. A small burst lets Pliant's first stage use it up."""
    stages = [_DIALOGUES] * (1 if is_quick else _ROUNDS)
    with Broker(scratch / "kafka") as broker:
        run = partial(run_system, broker, scratch)
        _, *own_runs = run("pliant", [_WARM_UP, *stages], sample="burst: 1000")
        _, *quix_runs = run("quix", [_WARM_UP, *stages], quix_python)
        [unsampled] = run("pliant", [_DIALOGUES], sample="per_second: 0")
        faust_runs = run("faust", [_DIALOGUES // 10])
    own, quix, faust = (
        Run(*map(sum, zip(*r, strict=True))) for r in (own_runs, quix_runs, faust_runs)
    )
    for name, runs in (("Pliant", own_runs), ("Quix Streams", quix_runs)):
        print(f"{name}, by round: {', '.join(f'{result.rate:,.0f}' for result in runs)}")
    share = own.controller_seconds / own.seconds
    for name, result in (
        ("Pliant, sustained", own),
        ("Pliant, without sampling", unsampled),
        ("Quix Streams", quix),
        ("plain Faust", faust),
    ):
        part = result.controller_seconds / result.seconds
        note = f", {part:.1%} of it in the controller" if part else ""
        print(f"{name}: {result.rate:,.0f} events a CPU-second{note}")
    print(f"The controller fills a core at {own.rate / share:,.0f} events a second", flush=True)
    return [
        at_least("scoring, times Quix Streams' rate", own.rate / quix.rate, 1.5),
        at_most("scoring, % of the CPU in the controller", 100 * share, 3),
        at_least("scoring, times plain Faust's rate", own.rate / faust.rate, 8),
    ]


def _controller_seconds(port: int) -> float:
    time.sleep(2)  # the worker samples its metrics about once a second
    text = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False, timeout=120).text
    found = re.search(r'pliant_agent_cpu_seconds_total{agent="steward"} (\S+)', text)
    assert found
    return float(found[1])


def _is_quiet(pid: int) -> bool:
    before = cpu_seconds(pid)
    time.sleep(2)
    return cpu_seconds(pid) - before < 0.3


def _message(topic: Topic, event: Event) -> Message:
    partition = partition_for(topic, event["dialogue"], PARTITIONS)
    return Message(partition, msgspec.json.encode(event), event["dialogue"].encode())


def _comparable(events: Iterable[Event]) -> set[tuple[object, ...]]:
    fields = ("dialogue", "turn", "reward", "revision", "entity", "relation")
    return {tuple(map(event.get, fields)) for event in events}
