"""Topics, partitions and leaders on a real Kafka cluster."""

import re
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, TopicPartition

from benchmarks.fault_injection import set_topic_config
from pliant.streams.log.topics import Partition, Topic
from tests.harness.processes import Broker, free_port, wait_for
from tests.harness.processor_driver import add
from tests.harness.system import SHOP, System

pytestmark = pytest.mark.kafka


@pytest.fixture
def admin(broker):
    with closing(KafkaAdminClient(bootstrap_servers=broker.server)) as client:
        yield client


def refusal(system, *words):
    done = system.cli(*words, check=False)
    assert done.returncode == 1
    return done.stderr.splitlines()[-1]


def test_two_deployments_share_a_cluster(broker, admin, tmp_path):
    settings = {
        "staging": {"prefix": "staging.", "partitions": 1},
        "live": {"prefix": "live.", "group": "team-a", "topics": {"graph-deltas": "catalogue"}},
    }
    for name, kafka in settings.items():
        with System(tmp_path / name, broker.url, kafka=kafka) as system:
            system.send_graph(add(name, "r", "x"))
            system.settle()
            assert [fact["subject"] for fact in system.cli_json("facts")] == [name]
    assert "catalogue" in admin.list_topics()
    assert "live.graph-deltas" not in admin.list_topics()
    assert {"staging.pliant", "team-a"} <= {group["group_id"] for group in admin.list_groups()}


def test_topics_are_listed_created_and_checked(on_kafka, broker):
    planned = {each["topic"]: each for each in on_kafka.cli_json("topics") if "topic" in each}
    name = on_kafka.settings.kafka.name_of(Topic.GRAPH_LOG)
    assert (len(planned), planned[name]["configs"]["retention.ms"]) == (len(Topic), "-1")
    assert len(on_kafka.cli_json("topics", "--check", check=False)) == len(Topic)
    assert on_kafka.cli_json("topics", "--create") == []

    set_topic_config(broker.server, name, "retention.ms", 604_800_000)
    wait_for(lambda: on_kafka.log.admin.problems(), "the change")
    (problem,) = on_kafka.cli_json("topics", "--check", check=False)
    assert problem == {
        "topic": name,
        "level": "error",
        "problem": "has retention.ms=604800000, and needs -1",
    }
    assert problem["problem"] in refusal(on_kafka, "run")


def test_a_changed_partition_count_is_refused(on_kafka, admin):
    on_kafka.settle()
    name_of = on_kafka.settings.kafka.name_of
    admin.create_partitions({name_of(Topic.GRAPH_LOG): 3, name_of(Topic.SNAPSHOTS): 8})
    assert "graph-log had 2 partitions and now has 3" in refusal(on_kafka, "run", "--until-idle")


def test_partitions_that_the_group_did_not_see_are_soon_assigned(on_kafka, admin):
    on_kafka.start_worker()
    wait_for(lambda: "feedback/1" in on_kafka.output.read_text(), "the first assignment")
    admin.create_partitions({on_kafka.settings.kafka.name_of(Topic.FEEDBACK): 3})
    wait_for(lambda: "feedback/2" in on_kafka.output.read_text(), "the new partition")
    on_kafka.wait_until_idle()


def test_a_worker_with_an_empty_disk_says_so_when_a_needed_offset_is_gone(on_kafka):
    on_kafka.settle()
    on_kafka.log.truncate(Partition(Topic.LEARNING_LOG), 1)
    assert "learning-log/0 no longer has offset 0" in refusal(on_kafka, "run", "--until-idle")


def test_an_unreachable_broker_is_one_line(tmp_path):
    with System(tmp_path, f"kafka://127.0.0.1:{free_port()}") as system:
        done = system.cli("run", check=False)
    (line,) = done.stderr.splitlines()
    assert f"cannot reach {system.address}" in line


@pytest.mark.fault
def test_a_bot_goes_on_updating_when_its_partitions_change_leader(kafka_jars, tmp_path):
    with Broker(tmp_path / "first") as first:
        properties = (tmp_path / "first" / "server.properties").read_text()
        port, voters = free_port(), re.search("controller.quorum.voters=.*", properties)[0]
        settings = (
            "process.roles=broker",
            "node.id=2",
            f"listeners=CLIENT://127.0.0.1:{port}",
            voters,
        )
        with (
            System(tmp_path, first.url, kafka={"partitions": 1}) as system,
            closing(KafkaAdminClient(bootstrap_servers=first.server)) as admin,
        ):
            system.start_worker()
            system.open_shop()
            bot = system.bot()
            before = bot.version
            with Broker(tmp_path / "second", *settings, port=port):
                wait_for(lambda: len(admin.describe_cluster()["brokers"]) == 2, "the second broker")
                moved = [Topic.POLICY_VERSIONS, Topic.POLICY_ARTIFACTS, Topic.GRAPH_VERSIONS]
                # A new client, since an old one may be sent to a broker that it has not heard of.
                with closing(KafkaAdminClient(bootstrap_servers=first.server)) as mover:
                    mover.alter_partition_reassignments(
                        {TopicPartition(str(each), 0): [2] for each in moved}
                    )

                def leaders():
                    described = admin.describe_topics(list(map(str, moved)))
                    return {each["partitions"][0]["leader_id"] for each in described}

                wait_for(lambda: leaders() == {2}, "the new leader")
                system.send_graph(*SHOP.deltas(SHOP.arriving))
                wait_for(lambda: bot.version > before, "the next version")
                assert bot.start().say("what is the LT_DAYS of the Birch 3").answers == ["2 days"]
                bot.close()
