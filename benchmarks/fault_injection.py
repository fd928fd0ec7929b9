"""Fault injection on Kafka, with the outputs compared with those of a clean embedded run."""

import random
import signal
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC
from pathlib import Path
from typing import NamedTuple, cast

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource, ConfigResourceType

from benchmarks.crashes import clean_outcome
from pliant import Bot
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import load_settings
from pliant.streams.client.inspection import read_dead_letters, tail
from pliant.streams.client.lag import is_idle
from pliant.streams.kafka.settings import KafkaSettings
from pliant.streams.log.interface import LogUnreachableError
from pliant.streams.log.producer import check, send
from pliant.streams.log.records import Message
from pliant.streams.log.topics import CONSUMED, INPUTS, Topic
from tests.harness.processes import PLIANT, Broker, start_worker, wait_for
from tests.harness.traffic import (
    QUESTION,
    count_conflicting_versions,
    count_repeats,
    make_traffic,
    read_outcome,
)

_FACT = {"op": "add", "id": "anchor", "subject": "anchor", "relation": "price", "object": "gold"}
_DEFAULT_SESSION = KafkaSettings().session_seconds
_GARBAGE = (cast(bytes, None), b"", b"\xc1\xff\x00", b"{not json", b"[" * 5000, b'{"op": 7}')


class Findings(NamedTuple):
    events: int
    kills: int
    differences: dict[str, int]
    conflicting_versions: int
    versions: int
    repeats: int
    bot_turns: int
    failed_bot_turns: int
    unrecorded_bot_turns: int
    garbage_unaccounted: int
    slowest_recovery: float
    slowest_handover: float


def set_topic_config(server: str, topic: str, key: str, value: object) -> None:
    with closing(KafkaAdminClient(bootstrap_servers=server)) as admin:
        admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, {key: str(value)})])


class FaultInjector(ExitStack):
    """Runs workers and a bot on a real broker, and injects faults during bursts of traffic.

    The faults are the public methods. A worker that has died is replaced, as a supervisor would.
    """

    def __init__(
        self,
        broker: Broker,
        scratch: Path,
        event_count: int,
        session_seconds: float = _DEFAULT_SESSION,
        program: Sequence[str] = PLIANT,
    ) -> None:
        super().__init__()
        self._broker, self._scratch, self._program = broker, scratch, program
        self._session_seconds = session_seconds
        self._config, self._prefix = scratch / "storm.yaml", f"{uuid.uuid4().hex[:8]}."
        scratch.mkdir(exist_ok=True)
        self._config.write_text(
            f"encoder: ngram\nkafka: {{prefix: {self._prefix}, session_seconds: {session_seconds}}}"
        )
        self._log = self.enter_context(closing(open_log(broker.url, load_settings(self._config))))
        self._events = [check(Topic.GRAPH_DELTAS, _FACT, UTC), *make_traffic(event_count, seed=0)]
        self._rng = random.Random(0)
        self._workers: list[subprocess.Popen[bytes]] = []
        self._sent = self._burst_size = self._garbage = 0
        self._recoveries: list[float] = []
        self._handovers: list[float] = []

    def run(self, faults: Sequence[Callable[["FaultInjector"], None]]) -> Findings:
        self._burst_size = len(self._events) // (2 * len(faults) + 3) + 1
        self._workers.append(self._start_worker())
        self._burst()
        self._await(lambda: is_idle(self._log), "the first burst")
        with _BotClient(Bot(self._broker.url, config=self._config)) as client:
            for fault in faults:
                self._burst()
                time.sleep(self._rng.uniform(0, 0.3))
                fault(self)
            self._burst(len(self._events))
        self._await(lambda: is_idle(self._log), "the lag to drain")
        rewarded = {r["dialogue"] for r in tail(self._log, Topic.REWARDS) if r["turn"] is None}
        clean = clean_outcome(self._events, self._scratch)
        return Findings(
            events=len(self._events),
            kills=len(self._recoveries),
            differences=read_outcome(self._log).differences(clean),
            conflicting_versions=count_conflicting_versions(self._log),
            versions=len(list(tail(self._log, Topic.POLICY_VERSIONS))),
            repeats=count_repeats(self._log),
            bot_turns=len(client.dialogues),
            failed_bot_turns=client.failures,
            unrecorded_bot_turns=len(set(client.dialogues) - rewarded),
            garbage_unaccounted=abs(self._garbage - len(list(read_dead_letters(self._log)))),
            slowest_recovery=max(self._recoveries, default=0.0),
            slowest_handover=max(self._handovers, default=0.0),
        )

    def kill_worker(self) -> None:
        """Kill a random worker. Its replacement starts with an empty disk."""
        victim, started = self._rng.choice(self._workers), time.monotonic()
        victim.kill()
        victim.wait()
        self._await_all_partitions()
        self._recoveries.append(time.monotonic() - started)

    def add_worker(self) -> None:
        self._workers.append(self._start_worker())
        self._await_all_partitions()

    def retire_worker(self) -> None:
        leaving, started = self._workers.pop(0), time.monotonic()
        leaving.terminate()
        if leaving.wait(60) not in (0, -signal.SIGTERM):  # it may not have begun to listen
            raise RuntimeError(f"a worker ended with status {leaving.returncode} on SIGTERM")
        self._await_all_partitions()
        self._handovers.append(time.monotonic() - started)

    def freeze_worker(self) -> None:
        """Stop a worker until the others have taken over its partitions, and then wake it."""
        frozen = self._workers[0]
        frozen.send_signal(signal.SIGSTOP)
        time.sleep(self._session_seconds + 2)
        self._await_all_partitions()
        frozen.send_signal(signal.SIGCONT)

    def restart_broker(self) -> None:
        self._broker.kill()
        time.sleep(2)
        self._broker.start()
        wait_for(self._broker_answers, "the broker")
        self._await_all_partitions()

    def reject_writes(self) -> None:
        """Make the broker reject writes to a topic, until a worker has exited because of that."""
        limit = (self._broker.server, f"{self._prefix}rewards", "max.message.bytes")
        set_topic_config(*limit, 100)
        self._burst()
        wait_for(lambda: any(worker.poll() == 1 for worker in self._workers), "a rejected write")
        set_topic_config(*limit, 1_048_588)
        self._await_all_partitions()

    def send_garbage(self) -> None:
        partitions = self._log.partitions(*INPUTS)
        messages = [Message(p, value, b"key") for p in partitions for value in _GARBAGE]
        self._garbage += len(self._log.append(messages))

    def _broker_answers(self) -> bool:
        with suppress(LogUnreachableError):
            return bool(self._log.ends(self._log.partitions(*CONSUMED)))
        return False

    def _burst(self, size: int | None = None) -> None:
        burst = self._events[self._sent :][: self._burst_size if size is None else size]
        self._sent += len(burst)
        for first in range(0, len(burst), 1000):
            send(self._log, burst[first : first + 1000])

    def _await_all_partitions(self) -> None:
        """Wait until each partition's committed offset is past a record written from now on."""
        ends = self._log.ends(self._log.partitions(*CONSUMED))
        self._burst()
        send(self._log, self._events[:200])  # again, so that every partition is sure to get some

        def all_moved() -> bool:
            committed, new_ends = self._log.committed_offsets(), self._log.ends(ends)
            grown = [partition for partition in ends if new_ends[partition] > ends[partition]]
            return all(p in committed and committed[p].offset > ends[p] for p in grown)

        self._await(all_moved, "all partitions to work again")

    def _await(self, condition: Callable[[], bool], what: str) -> None:
        def supervised() -> bool:
            self._workers = [w if w.poll() is None else self._start_worker() for w in self._workers]
            return condition()

        wait_for(supervised, what, seconds=240, pause=0.1)

    def _start_worker(self) -> subprocess.Popen[bytes]:
        output = self._scratch / "storm.log"
        worker = start_worker(self._broker.url, self._config, output, program=self._program)
        self.callback(worker.wait)
        self.callback(worker.kill)
        return worker


class _BotClient(threading.Thread):
    """Asks a bot the same question five times a second, and counts the failures."""

    def __init__(self, bot: Bot) -> None:
        super().__init__()
        self.dialogues: list[str] = []
        self.failures = 0
        self._bot = bot
        self._done = threading.Event()

    def __enter__(self) -> "_BotClient":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self.join()
        self._bot.close()

    def run(self) -> None:
        while not self._done.wait(0.2):
            try:
                dialogue = self._bot.start()
                self.dialogues.append(dialogue.id)
                reply = dialogue.say(QUESTION.format(relation="price", entity="anchor"))
                self.failures += reply.answers != ["gold"]
            except Exception:
                self.failures += 1


def all_faults(kills: int) -> list[Callable[[FaultInjector], None]]:
    """Return faults that go from one worker to three and back, with kills in each phase."""
    third = [FaultInjector.kill_worker] * (kills // 3)
    return [
        *third,
        FaultInjector.add_worker,
        FaultInjector.add_worker,
        FaultInjector.send_garbage,
        FaultInjector.freeze_worker,
        *[FaultInjector.kill_worker] * (kills - 2 * len(third)),
        FaultInjector.restart_broker,
        FaultInjector.retire_worker,
        FaultInjector.retire_worker,
        FaultInjector.reject_writes,
        *third,
    ]
