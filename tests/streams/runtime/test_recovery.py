"""A worker loses nothing through crashes, expired records, or a replay under newer code."""

import threading

import pytest

from benchmarks import crashes
from pliant.adapters.operations.worker import run_worker
from pliant.models.time import DAY
from pliant.streams.client.lag import is_idle
from pliant.streams.controller.learners import classifiers
from pliant.streams.log.interface import LogError, OffsetGoneError, read_all
from pliant.streams.log.producer import send
from pliant.streams.log.records import Message
from pliant.streams.log.topics import CONSUMED, LOGS, Partition, Topic
from pliant.streams.runtime import partition_task, snapshots
from tests.harness.processes import wait_for
from tests.harness.processor_driver import add
from tests.harness.traffic import (
    count_conflicting_versions,
    count_repeats,
    make_traffic,
    read_outcome,
)

TRAFFIC = make_traffic(1500, seed=1)


class CrashError(Exception):
    pass


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    outcome = crashes.clean_outcome(TRAFFIC, tmp_path_factory.mktemp("clean"))
    assert all(outcome)
    return outcome


@pytest.fixture
def eager_snapshots(monkeypatch):
    monkeypatch.setattr(partition_task, "MIN_BYTES_BETWEEN_SNAPSHOTS", 1)


def drive(worker):
    """Run a worker until idle without a consumer group, so that a crash can be placed exactly."""
    partitions = worker.log.partitions(*CONSUMED)
    try:
        worker.own(partitions)
        while worker.catch_up(partitions, wait=0.1) or not is_idle(worker.log):
            worker.on_timer()
    finally:
        worker.close()


@pytest.mark.parametrize("step", ["outputs", "snapshot", "offsets"])
def test_a_crash_at_each_step_of_a_commit_loses_nothing(
    either, clean, step, eager_snapshots, monkeypatch
):
    for first in range(0, len(TRAFFIC), 500):
        send(either.log, TRAFFIC[first : first + 500])
        worker = either.make_worker()
        owner, name, is_due = {
            "outputs": (
                worker.log,
                "append",
                lambda m: any(e.partition.topic == Topic.REWARDS for e in m),
            ),
            "snapshot": (
                snapshots,
                "save",
                lambda _, partition, *__: partition.topic == Topic.GRAPH_LOG,
            ),
            "offsets": (
                worker.log,
                "commit_offsets",
                lambda c: any(e.counts.get("episodes") for e in c.values()),
            ),
        }[step]

        def crashing(*arguments, real=getattr(owner, name), is_due=is_due):  # noqa: B008
            if not is_due(*arguments):
                return real(*arguments)
            if step == "outputs":
                real(arguments[0][::2])  # some got through
            raise CrashError

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, crashing)
            with pytest.raises(CrashError):
                drive(worker)
    drive(either.make_worker())
    assert read_outcome(either.log) == clean
    assert count_conflicting_versions(either.log) == 0
    assert either.address.startswith("kafka://") or count_repeats(either.log) == 0


def test_kill_9_of_the_embedded_worker_loses_and_repeats_nothing(tmp_path):
    result = crashes.measure(tmp_path, event_count=12_000, kills=4)
    assert result["kills_with_work_left"] > 0
    assert (result["differences"], result["repeats"]) == (0, 0)


def test_snapshots_make_the_log_before_them_unnecessary(either, clean, eager_snapshots):
    send(either.log, TRAFFIC[:800])
    either.send_conversation_event()
    drive(either.make_worker())
    for partition in either.log.partitions(*LOGS):
        either.log.truncate(partition, snapshots.load(either.log, partition)[0].offset)
    send(either.log, TRAFFIC[800:])
    drive(either.make_worker())
    assert read_outcome(either.log) == clean


def test_a_needed_offset_that_is_gone_stops_the_worker_unless_accepted(system):
    system.open_shop()
    system.log.truncate(Partition(Topic.DIALOGUE_LOG), 2)
    with pytest.raises(OffsetGoneError, match="dialogue-log/0"):
        system.settle()
    run_worker(system.make_worker(accept_loss=True), threading.Event())
    system.settle()
    assert is_idle(system.log)


@pytest.mark.parametrize(
    "newer_gate", [lambda *_: "stricter", lambda evidence, _: evidence.after.right < 6 and "picky"]
)
def test_a_replay_that_disagrees_adopts_what_was_published(either, monkeypatch, newer_gate):
    either.send_shop()
    drive(either.make_worker())
    published, manifest = either.versions(), either.manifest()
    monkeypatch.setattr(classifiers, "refuse_classifier", newer_gate)
    for _ in range(2):
        drive(either.make_worker())
    later = either.versions()[len(published) :]
    assert either.versions()[: len(published)] == published
    assert [version.reason for version in later].count("adopted what was published") == 1
    assert either.manifest() == manifest
    assert count_conflicting_versions(either.log) == 0


def test_a_foreign_record_in_an_internal_topic_stops_nothing(system):
    topics = (
        *LOGS,
        Topic.GRAPH_VERSIONS,
        Topic.POLICY_VERSIONS,
        Topic.POLICY_ARTIFACTS,
        Topic.SNAPSHOTS,
    )
    system.log.append([Message(Partition(topic), b"\x93\x01\x02\x03") for topic in topics])
    system.open_shop()
    assert {letter["topic"] for letter in system.tail(Topic.DEAD_LETTERS)} == set(LOGS)
    assert system.bot().start().say("how heavy is the Birch 3").answers == [11.2]


def test_the_runtime_ticks_when_a_deadline_is_due(system):
    system.configure(joiner={"silence_minutes": 0.002})
    system.send(Topic.DIALOGUE_TURNS, [{"dialogue": "d", "turn": 0, "action": "ask_slot"}])
    with system.running():
        wait_for(lambda: system.tail(Topic.REWARDS), "the abandonment")
    assert system.tail(Topic.REWARDS)[0]["reward"] == -0.25


def test_a_folder_has_one_worker_and_until_idle_waits_for_it(system):
    with system.running():
        wait_for(system.log.committed_offsets, "the first worker")
        with pytest.raises(LogError, match="another worker"):
            run_worker(system.make_worker(until_idle=False), threading.Event())
        system.send_graph(add("a", "r", "x"))
        system.settle()
        assert system.versions()


def test_users_words_expire_and_the_models_do_not(system, monkeypatch):
    system.open_shop()
    later = system.log.read({Partition(Topic.FEEDBACK): 0}, 0)[0].time + 31 * DAY
    monkeypatch.setattr("time.time_ns", lambda: later * 1000)
    system.settle()
    for topic in (Topic.DIALOGUE_TURNS, Topic.DIALOGUE_LOG, Topic.LEARNING_LOG):
        assert not any(
            b"how heavy" in each.value for each in read_all(system.log, [Partition(topic)])
        )
    system.settle()
    assert system.bot().start().say("how heavy is the Birch 3").answers == [11.2]
    assert system.cli_json("status")[0]["agents"]["steward"]["examples"] == 42
