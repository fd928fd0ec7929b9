"""Clusters and producers that others have set up: compression, strict brokers, and OAuth."""

import base64
import json
import socket
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from confluent_kafka import Producer
from kafka import KafkaAdminClient

from benchmarks.fault_injection import set_topic_config
from pliant import InputError, PliantError
from pliant.streams.log.topics import Topic
from tests.adapters.test_feeds import PRODUCTS, ROW, change
from tests.harness.processes import Broker, free_port, wait_for
from tests.harness.processor_driver import add
from tests.harness.system import System

pytestmark = pytest.mark.kafka

CODECS = ("gzip", "snappy", "lz4", "zstd")


def produce(broker, topic, events, timestamp=0, **options):
    producer = Producer({"bootstrap.servers": broker.server, "linger.ms": 100} | options)
    for event in events:
        producer.produce(topic, json.dumps(event), partition=0, timestamp=timestamp)
    assert producer.flush(30) == 0


def test_every_codec_is_read_by_workers_commands_and_bots(on_kafka, broker):
    on_kafka.cli("topics", "--create")
    name_of = on_kafka.settings.kafka.name_of
    followed = (Topic.GRAPH_LOG, Topic.GRAPH_VERSIONS, Topic.POLICY_ARTIFACTS, Topic.LEARNING_LOG)
    on_kafka.start_worker()
    for topic, codec in zip(followed, CODECS, strict=True):
        set_topic_config(broker.server, name_of(topic), "compression.type", codec)
    bot = on_kafka.bot(record=False)
    wait_for(lambda: "partitions assigned" in on_kafka.output.read_text(), "the worker")
    for codec in CODECS:
        deltas = [add(f"{codec} {n}", "packed_with", codec * 50) for n in range(20)]
        produce(broker, name_of(Topic.GRAPH_DELTAS), deltas, **{"compression.type": codec})
    graph = bot.subscription.graph
    wait_for(lambda: len(graph.subjects_of("packed_with")) == 80 and bot.version, "the facts")
    assert len(on_kafka.cli_json("tail", "graph-deltas")) == 80


def test_a_feed_s_topic_is_read_once_it_exists_and_a_wrong_clock_is_named(on_kafka, broker):
    name = on_kafka.settings.kafka.prefix + "products"
    on_kafka.configure(feeds={"products": PRODUCTS | {"topic": name}})
    worker, bot = on_kafka.start_worker(), on_kafka.bot(record=False)
    on_kafka.send_graph(add("a", "r", "x"))
    wait_for(lambda: bot.subscription.graph.has_entity("a"), "the worker")
    with closing(KafkaAdminClient(bootstrap_servers=broker.server)) as admin:
        admin.create_topics({name: {"num_partitions": 1}}, wait_for_metadata=True)
    produce(broker, name, [change("c", 1, after=ROW)])
    wait_for(lambda: bot.subscription.graph.has_entity("p1"), "the feed")
    worker.terminate()
    assert (worker.wait(60), "does not exist yet" in on_kafka.output.read_text()) == (0, True)

    soon = int(1000 * (time.time() + 1800))  # the broker refuses more than an hour
    produce(broker, on_kafka.settings.kafka.name_of(Topic.FEEDBACK), [{}], timestamp=soon)
    assert on_kafka.cli_json("status")[0]["dated_ahead"]


def test_topic_settings_can_be_changed_and_a_compacted_input_is_refused(on_kafka, broker):
    kafka = {"prefix": on_kafka.settings.kafka.prefix, "partitions": 1}
    on_kafka.configure(kafka=kafka | {"topic_configs": {"segment.bytes": None, "flush.ms": 9}})
    planned = [each["configs"] for each in on_kafka.cli_json("topics") if "configs" in each]
    assert all("segment.bytes" not in each and each["flush.ms"] == "9" for each in planned)
    assert on_kafka.cli_json("topics", "--create") == []
    name = on_kafka.settings.kafka.name_of(Topic.GRAPH_DELTAS)
    set_topic_config(broker.server, name, "cleanup.policy", "compact")
    wait_for(on_kafka.log.admin.problems, "the change")
    assert [problem.is_fatal for problem in on_kafka.log.admin.problems()] == [True]
    with pytest.raises(InputError, match=r"cannot change retention\.ms"):
        on_kafka.configure(kafka={"topic_configs": {"retention.ms": 1}})


class TokenEndpoint(BaseHTTPRequestHandler):
    """Grants the unsigned tokens that Kafka's default validator takes."""

    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"]))
        is_known = self.headers["Authorization"] == "Basic " + encoded("pliant:secret")
        if not is_known or form != b"grant_type=client_credentials&scope=kafka":
            return self.send_error(401)
        parts = ({"alg": "none"}, {"sub": "pliant", "exp": time.time() + 600})
        token = "".join(encoded(json.dumps(part)).rstrip("=") + "." for part in parts)
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(json.dumps({"access_token": token, "expires_in": 600}).encode())


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode()


@pytest.fixture
def logged_in(monkeypatch):
    monkeypatch.setenv("PLIANT_KAFKA_USERNAME", "pliant")
    monkeypatch.setenv("PLIANT_KAFKA_PASSWORD", "secret")


def test_a_managed_cluster_with_oauth_and_its_own_session_limits(
    kafka_jars, tmp_path, logged_in, monkeypatch
):
    secure, internal, controller = (f"127.0.0.1:{free_port()}" for _ in range(3))
    listeners = f"CLIENT://{internal},SECURE://{secure}"
    module = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
    broker = Broker(
        tmp_path / "kafka",
        f"listeners={listeners},CONTROLLER://{controller}",
        f"advertised.listeners={listeners}",
        f"controller.quorum.voters=1@{controller}",
        "listener.security.protocol.map=CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_PLAINTEXT",
        "sasl.enabled.mechanisms=OAUTHBEARER",
        f"listener.name.secure.oauthbearer.sasl.jaas.config={module} required "
        'unsecuredLoginStringClaim_sub="broker";',
        port=int(internal.split(":")[1]),
    )
    with broker, ThreadingHTTPServer(("127.0.0.1", 0), TokenEndpoint) as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        oauth = {"token_url": f"http://127.0.0.1:{endpoint.server_port}/", "scope": "kafka"}
        kafka = {"sasl": "OAUTHBEARER", "oauth": oauth, "partitions": 1}
        with System(tmp_path, f"kafka://{secure}", kafka=kafka) as system:
            system.send_graph(add("Heat", "composer", "p7"))
            system.settle()
            assert system.bot().start().say("who is the composer of Heat?").answers == ["p7"]

            system.configure(kafka=kafka | {"session_seconds": 3})
            assert "refuses kafka.session_seconds: 3" in system.cli("run", check=False).stderr
            monkeypatch.setenv("PLIANT_KAFKA_PASSWORD", "wrong")
            assert "no access token: HTTP Error 401" in system.cli("status", check=False).stderr
        endpoint.shutdown()


def test_a_server_that_merely_hangs_up_has_not_refused_the_login(tmp_path, logged_in):
    def hang_up():
        while True:
            try:
                server.accept()[0].close()
            except OSError:
                return

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=hang_up, daemon=True).start()
        address = f"kafka://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(PliantError, match="cannot reach") as raised:
            System(tmp_path, address, kafka={"sasl": "PLAIN"}).bot()
    assert "login" not in str(raised.value)
