"""Turns and feedback to rewards and limits on the real broker, for each CPU-second of a worker."""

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
    """Turns and feedback. One dialogue in five retrieves its pair twice."""
    turns, feedback = [], []
    for number in numbers:
        chance = random.Random(number)
        about = {"dialogue": f"dialogue-{number}", "user": f"user-{chance.randrange(10**5)}"}
        pair = {"entity": f"item{chance.randrange(1000)}", "relation": f"r{chance.randrange(20)}"}
        retrievals = 1 + (chance.random() < 0.2)
        for turn in range(retrievals):
            said = {} if turn else {"text": "what is the {relation} of {entity}".format(**pair)}
            found = {"results": [f"thing{n}" for n in chance.sample(range(4), 2)]}
            turns.append(
                about | pair | said | found | {"turn": turn, "action": "retrieve_relation"}
            )
        turns.append(about | {"turn": retrievals, "action": "answer"})
        feedback.append({"dialogue": about["dialogue"], "success": chance.random() < 0.85})
    return turns, feedback


def rate(broker: Broker, scratch: Path, who: str, dialogues: int, a_record: int = 1) -> float:
    """Its start and a first few dialogues are left out. Raises if its results are not the job's."""
    prefix, config = f"{uuid.uuid4().hex[:8]}.", scratch / "scoring.yaml"
    config.write_text(f"{{encoder: ngram, kafka: {{prefix: {prefix}, partitions: {PARTITIONS}}}}}")
    command = [sys.executable, "-m", "benchmarks.speed.peers", who, broker.server, prefix]
    if who == "pliant":
        command = [*PLIANT, "run", "--log", broker.url, "--config", str(config)]
    states: defaultdict[str, Event] = defaultdict(dict)
    expected: list[Event] = []

    def work_through(numbers: range) -> int:
        batches = make_dialogues(numbers)
        for topic, events in zip((Topic.DIALOGUE_TURNS, Topic.FEEDBACK), batches, strict=True):
            expected.extend(out for each in events for out in step(states[each["dialogue"]], each))
            _write(log, topic, events, a_record)
            wait_for(lambda: sum(log.ends(outputs).values()) >= len(expected), who, 900, 0.2)
        wait_for(lambda: who != "pliant" or is_drained(read_progress(log)), "the steward", 900, 0.2)
        return sum(map(len, batches))

    with closing(open_log(broker.url, load_settings(config))) as log:
        assert isinstance(log, KafkaLog)
        outputs = log.partitions(*_OUTPUTS)
        with (
            closing(BatchProducer(log.connection)) as writer,
            (scratch / f"{who}.log").open("w") as output,
            subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output) as worker,
        ):
            log.write = writer.write  # so fast that every worker meets a backlog
            try:
                work_through(range(-200, 0))
                wait_for(lambda: _is_quiet(worker.pid), f"{who} to finish starting", 300)
                before = cpu_seconds(worker.pid)
                events = work_through(range(dialogues))
                seconds = cpu_seconds(worker.pid) - before
            finally:
                worker.kill()
        if _gist(each for topic in _OUTPUTS for each in tail(log, topic)) != _gist(expected):
            raise RuntimeError(f"{who} did not give the job's results")
    return events / seconds


def measure(scratch: Path, dialogues: int) -> list[Target]:
    with Broker(scratch / "kafka") as broker:
        rates = {
            "Pliant": rate(broker, scratch, "pliant", dialogues),
            "Pliant, 100 events a record": rate(broker, scratch, "pliant", dialogues, 100),
            "Quix Streams": rate(broker, scratch, "quix", dialogues),
            "plain Faust": rate(broker, scratch, "faust", dialogues // 5),
        }
    for name, each in rates.items():
        print(f"{name}: {each:,.0f} events a CPU-second", flush=True)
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


def _write(log: Log, topic: Topic, events: Sequence[Event], a_record: int) -> None:
    by_partition: defaultdict[Partition, list[Event]] = defaultdict(list)
    for event in events:
        by_partition[partition_for(topic, event["dialogue"], PARTITIONS)].append(event)
    log.append(
        [
            Message(
                partition,
                msgspec.json.encode(own[n] if a_record == 1 else own[n : n + a_record]),
                own[n]["dialogue"].encode(),
            )
            for partition, own in by_partition.items()
            for n in range(0, len(own), a_record)
        ]
    )


def _gist(events: Iterable[Event]) -> set[tuple[object, ...]]:
    fields = ("dialogue", "turn", "reward", "revision", "entity", "relation")
    return {tuple(map(each.get, fields)) for each in events}
