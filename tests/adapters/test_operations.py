import json
import re
import threading
import urllib.error
import urllib.request
from contextlib import closing, suppress

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from pliant.adapters.settings import Settings, load_settings
from pliant.streams.log.records import Message
from pliant.streams.log.topics import LEARNING, Partition, Topic
from pliant.streams.runtime.graph_replica import GraphReplica
from tests.harness.processes import ROOT, free_port, wait_for
from tests.harness.processor_driver import add

INFRA = ROOT / "infra"


def fetch(port, path):
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}{path}") as response:
        return response.read().decode()
    return ""


def test_a_worker_serves_health_and_every_metric_that_the_dashboard_uses(either):
    port = free_port()
    either.send_shop()
    either.send(Topic.DIALOGUE_TURNS, [{"dialogue": "open", "turn": 0, "action": "clarify"}])
    either.log.append([Message(Partition(Topic.FEEDBACK), b"garbage")])
    either.start_worker("--metrics-port", str(port))
    either.wait_until_idle()
    live = either.versions()[-1].live
    wait_for(lambda: f"pliant_live_version {live}.0" in fetch(port, "/metrics"), "the metrics")

    samples = [
        sample
        for family in text_string_to_metric_families(fetch(port, "/metrics"))
        for sample in family.samples
    ]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["pliant_dead_letters_total",] == 1
    assert values["pliant_task_success_ratio", "relation:price"] == 1
    assert values["pliant_scored_dialogues", "all", "dialogues", "all", "all"] == 0
    assert values["pliant_adaptation_seconds_count", "rows"] >= 1
    assert values["pliant_events_written_total", "dialogue-log"] == 42 * 3 + 1
    used = set(re.findall(r"pliant_\w+", (INFRA / "grafana" / "dashboard.json").read_text()))
    assert len(used) > 5
    assert used <= {sample.name for sample in samples}
    assert values["pliant_agent_cpu_seconds_total", "steward"] > 0
    assert fetch(port, "/healthz") == fetch(port, "/readyz") == "200 OK\n"
    assert Settings().metrics.host == "127.0.0.1"


def test_the_controllers_worker_is_ready_only_when_its_trainer_is_warm(system, monkeypatch):
    may_load = threading.Event()
    monkeypatch.setattr(GraphReplica, "catch_up", lambda _: may_load.wait())
    with closing(system.make_worker(until_idle=False)) as worker:
        assert worker.is_warm
        worker.own([LEARNING])
        assert not worker.is_warm
        may_load.set()
        wait_for(lambda: worker.is_warm, "the trainer")


def test_a_dead_letter_is_listed_fixed_and_sent(system):
    bad = add("a", "r", "x", valid_from="31/12/2025")
    system.log.append([Message(Partition(Topic.GRAPH_DELTAS), json.dumps(bad).encode())])
    system.settle()
    (letter,) = system.cli_json("dead-letters")
    assert (letter["id"], letter["topic"]) == ("graph-deltas/0/0/0", "graph-deltas")
    again = system.cli("dead-letters", "--resend", check=False)
    assert (again.returncode, "refused again" in again.stderr) == (1, True)

    fixed = system.cli("dead-letters", letter["id"], "--events").stdout.replace(
        "31/12/2025", "2025-12-31"
    )
    system.cli("send", "graph", "-", stdin=fixed)
    system.settle()
    assert [fact["valid_from"] for fact in system.cli_json("facts")] == ["2025-12-31T00:00:00Z"]


@pytest.mark.parametrize("codec", ["msgpack", "json"])
def test_feedback_whose_turns_came_too_late_can_be_sent_again(system, codec):
    system.configure(codec=codec, joiner={"feedback_hours": 1e-5})
    system.send(Topic.FEEDBACK, [{"dialogue": "d", "success": True}])
    with system.running():
        wait_for(lambda: system.tail(Topic.DEAD_LETTERS), "the window to close")
    system.configure(joiner={})
    system.send(Topic.DIALOGUE_TURNS, [{"dialogue": "d", "turn": 0, "action": "answer"}])
    for _ in range(2):
        system.settle()
        assert system.cli_json("dead-letters", "--resend") == [{"sent": 1, "refused": 0}]
    system.settle()
    assert [event["reward"] for event in system.tail(Topic.REWARDS)] == [None, 0.85]


def test_the_container_files_agree_with_the_code():
    compose = yaml.safe_load((INFRA / "compose.yaml").read_text())
    port = load_settings(INFRA / "pliant.yaml").metrics.port
    assert f":{port}/healthz" in compose["services"]["worker"]["healthcheck"]["test"][-1]
    assert f"port: {port}" in (INFRA / "prometheus.yaml").read_text()
    for service in compose["services"].values():
        assert all(ports.startswith("127.0.0.1:") for ports in service.get("ports", ()))
        mounted = [mount.split(":")[0] for mount in service["volumes"] if mount.startswith(".")]
        assert all((INFRA / path).exists() for path in mounted)
    dockerfile = (INFRA / "Dockerfile").read_text()
    assert re.findall(r"^USER (.*)", dockerfile, re.MULTILINE) == ["10001"]
    copied = " ".join(re.findall(r"^COPY ([^-].*) \S+$", dockerfile, re.MULTILINE)).split()
    assert all((ROOT / path).exists() for path in copied)
