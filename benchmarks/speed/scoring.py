"""Measures the turns and feedback that a worker joins into rewards per CPU-second, on Kafka."""

import random
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from benchmarks.speed.peers import PARTITIONS, Event, step
from benchmarks.speed.usage import cpu_seconds
from benchmarks.targets import Target, at_least
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import load_settings
from pliant.streams.client.inspection import tail
from pliant.streams.client.lag import is_drained, read_progress
from pliant.streams.kafka.batch_producer import BatchProducer
from pliant.streams.kafka.log import KafkaLog
from pliant.streams.log.interface import Log
from pliant.streams.log.records import Message
from pliant.streams.log.topics import Partition, Topic, partition_for
from tests.harness.processes import PLIANT, ROOT, Broker, wait_for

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


def rate(broker: Broker, scratch: Path, system: str, dialogues: int, per_record: int = 1) -> float:
    """Return events per CPU-second, after a warm-up. Raise if the system's outputs are wrong."""
    prefix, config = f"{uuid.uuid4().hex[:8]}.", scratch / "scoring.yaml"
    config.write_text(f"{{encoder: ngram, kafka: {{prefix: {prefix}, partitions: {PARTITIONS}}}}}")
    command = [sys.executable, "-m", "benchmarks.speed.peers", system, broker.server, prefix]
    if system == "pliant":
        command = [*PLIANT, "run", "--log", broker.url, "--config", str(config)]
    states: defaultdict[str, Event] = defaultdict(dict)
    expected: list[Event] = []

    def work_through(numbers: range) -> int:
        batches = make_dialogues(numbers)
        for topic, events in zip((Topic.DIALOGUE_TURNS, Topic.FEEDBACK), batches, strict=True):
            expected.extend(out for e in events for out in step(states[e["dialogue"]], e))
            _write(log, topic, events, per_record)
            wait_for(lambda: sum(log.ends(outputs).values()) >= len(expected), system, 900, 0.2)
        if system == "pliant":
            wait_for(lambda: is_drained(read_progress(log)), "the controller", 900, 0.2)
        return sum(map(len, batches))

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
                work_through(range(-200, 0))
                wait_for(lambda: _is_quiet(worker.pid), f"{system} to finish starting", 300)
                before = cpu_seconds(worker.pid)
                events = work_through(range(dialogues))
                seconds = cpu_seconds(worker.pid) - before
            finally:
                worker.kill()
        actual = (event for topic in _OUTPUTS for event in tail(log, topic))
        if _comparable(actual) != _comparable(expected):
            raise RuntimeError(f"{system} did not give the expected rewards and limits")
    return events / seconds


def measure(scratch: Path, dialogues: int) -> list[Target]:
    with Broker(scratch / "kafka") as broker:
        rates = {
            "Pliant": rate(broker, scratch, "pliant", dialogues),
            "Pliant, 100 events a record": rate(broker, scratch, "pliant", dialogues, 100),
            "Quix Streams": rate(broker, scratch, "quix", dialogues),
            "plain Faust": rate(broker, scratch, "faust", dialogues // 5),
        }
    for name, events in rates.items():
        print(f"{name}: {events:,.0f} events a CPU-second", flush=True)
    own, packed, quix, faust = rates.values()
    return [
        at_least("scoring, times Quix Streams' rate", own / quix, 2),
        at_least("scoring, times plain Faust's rate", own / faust, 8),
        at_least("scoring with 100 events a record, times Quix Streams' rate", packed / quix, 3),
    ]


def _is_quiet(pid: int) -> bool:
    before = cpu_seconds(pid)
    time.sleep(2)
    return cpu_seconds(pid) - before < 0.3


def _write(log: Log, topic: Topic, events: Sequence[Event], per_record: int) -> None:
    by_partition: defaultdict[Partition, list[Event]] = defaultdict(list)
    for event in events:
        by_partition[partition_for(topic, event["dialogue"], PARTITIONS)].append(event)
    log.append(
        [
            Message(
                partition,
                msgspec.json.encode(own[n] if per_record == 1 else own[n : n + per_record]),
                own[n]["dialogue"].encode(),
            )
            for partition, own in by_partition.items()
            for n in range(0, len(own), per_record)
        ]
    )


def _comparable(events: Iterable[Event]) -> set[tuple[object, ...]]:
    fields = ("dialogue", "turn", "reward", "revision", "entity", "relation")
    return {tuple(map(event.get, fields)) for event in events}
