"""The delivery guarantee on a real Kafka broker, under faults."""

import json
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, KafkaProducer

from benchmarks.crashes import clean_outcome
from benchmarks.fault_injection import FaultInjector, all_faults, set_topic_config
from benchmarks.faults import BROKEN_WORKER
from pliant.streams.log.producer import send
from pliant.streams.log.records import Message
from pliant.streams.log.topics import INPUTS, Topic
from tests.harness.processes import Broker, wait_for
from tests.harness.processor_driver import add
from tests.harness.traffic import make_traffic, read_outcome

pytestmark = pytest.mark.kafka

RAISES_ONCE = """
from pliant.adapters.cli.main import main
from pliant.streams.processors.graph_versioner import GraphVersioner

def raising(self, entries, record, process=GraphVersioner.process):
    process(self, entries, record)
    raise OSError("a broken disk")

GraphVersioner.process = raising
main()
"""


def last_log_line(system):
    return json.loads(system.output.read_text().splitlines()[-1])


def test_a_storm_of_faults_ends_as_a_clean_run_does(kafka_jars, tmp_path):
    """kill -9, 1 → 3 → 1 workers, a frozen one, a broker restart, a rejected write, and garbage."""
    with (
        Broker(tmp_path / "kafka", "group.min.session.timeout.ms=1000") as broker,
        FaultInjector(broker, tmp_path, 8000, session_seconds=4) as storm,
    ):
        found = storm.run(all_faults(kills=3))
    assert found.differences == {"facts": 0, "rewards": 0, "limits": 0}
    assert found.conflicting_versions == found.garbage_unaccounted == 0
    assert found.failed_bot_turns == found.unrecorded_bot_turns == 0
    assert min(found.versions, found.bot_turns) >= 2


@pytest.mark.exhaustive
def test_the_comparison_catches_a_broken_commit_order(on_kafka, tmp_path):
    traffic = make_traffic(1000, seed=0)
    send(on_kafka.log, traffic)
    set_topic_config(
        on_kafka.address[8:], on_kafka.settings.kafka.prefix + "rewards", "max.message.bytes", 100
    )
    assert on_kafka.start_worker(program=BROKEN_WORKER).wait(60) == 1
    set_topic_config(
        on_kafka.address[8:], on_kafka.settings.kafka.prefix + "rewards", "max.message.bytes", 10**6
    )
    on_kafka.settle()
    assert read_outcome(on_kafka.log).differences(clean_outcome(traffic, tmp_path))["rewards"] > 0


def test_a_fault_of_the_machine_stops_the_worker_and_the_event_is_applied_once(on_kafka):
    on_kafka.send_graph(add("a", "r", "x"))
    assert on_kafka.start_worker(program=(BROKEN_WORKER[0], "-c", RAISES_ONCE)).wait(60) == 70
    assert "a broken disk" in last_log_line(on_kafka)["exception"]
    on_kafka.settle()
    assert [fact["object"] for fact in on_kafka.cli_json("facts")] == ["x"]
    assert on_kafka.cli_json("status")[0]["agents"]["versioner"] == {"lag": 0, "deltas": 1}


def test_a_rejected_write_stops_the_worker_and_the_event_is_applied_once(on_kafka, broker):
    on_kafka.send(Topic.DIALOGUE_TURNS, [{"dialogue": "d", "turn": 0, "action": "hand_off"}])
    limit = (broker.server, on_kafka.settings.kafka.name_of(Topic.REWARDS), "max.message.bytes")
    set_topic_config(*limit, 100)
    assert on_kafka.start_worker().wait(60) == 1
    assert "did not take a write to " + limit[1] in last_log_line(on_kafka)["event"]
    set_topic_config(*limit, 10**6)
    on_kafka.settle()
    assert [each["id"] for each in on_kafka.tail(Topic.REWARDS)] == ["d/all/0"]
    assert on_kafka.cli_json("status")[0]["agents"]["scorer"]["episodes"] == 1


def test_null_garbage_and_aborted_records_hold_nothing_up(on_kafka, broker):
    worker = on_kafka.start_worker()
    wait_for(on_kafka.log.committed_offsets, "the worker")
    partitions = on_kafka.log.partitions(*INPUTS)
    on_kafka.log.append(
        [Message(each, value, b"k") for each in partitions for value in (None, b"\xc1")]
    )
    topic = on_kafka.settings.kafka.name_of(Topic.GRAPH_DELTAS)
    with closing(
        KafkaProducer(bootstrap_servers=broker.server, transactional_id=topic)
    ) as producer:
        producer.init_transactions()
        for name, end in (
            ("aborted", producer.abort_transaction),
            ("kept", producer.commit_transaction),
        ):
            producer.begin_transaction()
            producer.send(topic, json.dumps(add("a", "r", name)).encode(), partition=0).get(30)
            end()
    wait_for(lambda: on_kafka.cli_json("facts"), "the committed delta")
    on_kafka.wait_until_idle()
    assert [fact["object"] for fact in on_kafka.cli_json("facts")] == ["kept"]
    assert len(on_kafka.tail(Topic.DEAD_LETTERS)) == 2 * len(partitions)
    assert worker.poll() is None


def test_a_worker_commits_the_groups_offsets_and_on_sigterm_leaves_it(on_kafka, broker):
    on_kafka.configure(kafka={"prefix": on_kafka.settings.kafka.prefix, "session_seconds": 200})
    worker, group = on_kafka.start_worker(), on_kafka.settings.kafka.group_id
    wait_for(on_kafka.log.committed_offsets, "the worker")
    with closing(KafkaAdminClient(bootstrap_servers=broker.server)) as admin:
        assert len(admin.describe_groups([group])[group]["members"]) == 1
        on_kafka.send(Topic.FEEDBACK, [{"dialogue": "d"}])
        topic = on_kafka.settings.kafka.name_of(Topic.FEEDBACK)

        def committed():
            offsets = admin.list_group_offsets(group)[group]
            return sum(each.offset for at, each in offsets.items() if at.topic == topic)

        wait_for(lambda: committed() == 1, "the group's offsets", 30)
        worker.terminate()
        assert worker.wait(60) == 0
        assert admin.describe_groups([group])[group]["members"] == []
    assert last_log_line(on_kafka)["event"] == "worker stopped"
