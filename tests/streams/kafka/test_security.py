"""A company's cluster: SASL_SSL, client certificates, ACLs, and no creating of topics."""

import json
import os
from contextlib import closing
from types import SimpleNamespace

import pytest
import trustme
from cryptography.hazmat.primitives import serialization as forms
from kafka import KafkaAdminClient, errors
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ResourcePattern,
    ResourceType,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from pliant import InputError, PliantError
from pliant.streams.kafka.connection import Connection
from tests.harness.processes import Broker, free_port, wait_for
from tests.harness.processor_driver import add
from tests.harness.system import System

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("secure")]

SECRET = "correct-horse-battery"
MECHANISMS = {"worker": "SCRAM-SHA-512", "bot": "SCRAM-SHA-256", "operator": "PLAIN"}


@pytest.fixture(scope="module")
def cluster(kafka_jars, tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("secure"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    for name, subject in (("broker", "127.0.0.1"), ("client", "client.test")):
        issued = authority.issue_cert(subject)
        (folder / f"{name}.pem").write_bytes(
            pkcs8(issued.private_key_pem) + issued.cert_chain_pems[0].bytes()
        )
    secure, internal, controller = (f"127.0.0.1:{free_port()}" for _ in range(3))
    listeners = f"CLIENT://{internal},SECURE://{secure}"
    module = "org.apache.kafka.common.security"
    with Broker(
        folder / "kafka",
        f"listeners={listeners},CONTROLLER://{controller}",
        f"advertised.listeners={listeners}",
        f"controller.quorum.voters=1@{controller}",
        "listener.security.protocol.map=CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL",
        "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        f'listener.name.secure.plain.sasl.jaas.config={module}.plain.PlainLoginModule required user_operator="{SECRET}";',  # noqa: E501
        *(
            f"listener.name.secure.scram-sha-{bits}.sasl.jaas.config={module}.scram.ScramLoginModule required;"  # noqa: E501
            for bits in (256, 512)
        ),
        "listener.name.secure.ssl.client.auth=required",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={folder}/broker.pem",
        "ssl.truststore.type=PEM",
        f"ssl.truststore.location={folder}/ca.pem",
        "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users=User:ANONYMOUS",
        port=int(internal.split(":")[1]),
    ) as broker:
        with (
            System(folder / "administrator", broker.url, kafka={"partitions": 1}) as administrator,
            closing(KafkaAdminClient(bootstrap_servers=internal)) as admin,
        ):
            administrator.cli("topics", "--create")
            grant(admin, [each for each in administrator.cli_json("topics") if "role" in each])
        tls = {"tls": True, "ca_file": f"{folder}/ca.pem", "cert_file": f"{folder}/client.pem"}
        yield SimpleNamespace(url=f"kafka://{secure}", tls=tls)


def pkcs8(blob):
    """Convert a key to PKCS #8, the only form of PEM key that Kafka reads."""
    key = forms.load_pem_private_key(blob.bytes(), None)
    return key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption())


def grant(admin, needed):
    """Grant exactly the ACLs that `pliant topics` prints."""
    for role in ("worker", "bot"):
        mechanism = ScramMechanism[MECHANISMS[role].replace("-", "_")]
        admin.alter_user_scram_credentials([UserScramCredentialUpsertion(role, mechanism, SECRET)])
    admin.create_acls(
        [
            ACL(
                f"User:{each['role']}",
                "*",
                ACLOperation[operation.replace("Configs", "_Configs").upper()],
                ACLPermissionType.ALLOW,
                ResourcePattern(ResourceType[each["resource"].upper()], each["name"]),
            )
            for each in needed
            for operation in each["operations"]
        ]
    )


@pytest.fixture
def log_in(cluster, tmp_path, monkeypatch):
    systems = []

    def as_role(role, password=SECRET, **changes):
        monkeypatch.setenv("PLIANT_KAFKA_USERNAME", role)
        monkeypatch.setenv("PLIANT_KAFKA_PASSWORD", password)
        kafka = {**cluster.tls, "sasl": MECHANISMS[role], "create_topics": False, **changes}
        systems.append(System(tmp_path / role, cluster.url, kafka=kafka))
        return systems[-1]

    yield as_role
    for system in systems:
        system.close()


def test_the_whole_loop_runs_on_the_printed_acls_alone(log_in):
    worker_system = log_in("worker")
    worker = worker_system.start_worker("--verbose", environment=dict(os.environ))
    with log_in("bot").bot() as bot:
        operator = log_in("operator")
        operator.cli("send", "graph", "-", stdin=json.dumps(add("Heat", "composer", "p7")))
        wait_for(lambda: bot.version == 1, "the first version")
        dialogue = bot.start()
        assert dialogue.say("who is the composer of Heat").answers == ["p7"]
        dialogue.feedback(success=True)
        wait_for(lambda: bot.version == 2, "the version that learned from it")
        assert {beat.role for beat in operator.log.heartbeats()} == {"worker", "bot"}
    assert operator.cli_json("status")[0]["agents"]["steward"]["examples"] == 1
    assert operator.cli_json("topics", "--check") == []
    worker.terminate()
    assert worker.wait(60) == 0
    output = worker_system.output.read_text()
    assert all("event" in json.loads(line) for line in output.splitlines())
    assert SECRET not in output


@pytest.mark.parametrize(
    ("role", "changes", "cause"),
    [
        ("worker", {"password": "wrong-password"}, "refused the login"),
        ("operator", {"ca_file": None}, "certificate verify failed"),
        (
            "worker",
            {"prefix": "other.", "create_topics": True},
            "other.graph-deltas is not open to this user",
        ),
        ("operator", {"password": ""}, "needs PLIANT_KAFKA_USERNAME and PLIANT_KAFKA_PASSWORD"),
    ],
)
def test_a_mistake_in_logging_in_is_one_line(log_in, role, changes, cause):
    done = log_in(role, **changes).cli(
        "send", "graph", "-", stdin=json.dumps(add("a", "r", "x")), check=False
    )
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert "wrong-password" not in line


@pytest.mark.parametrize(("password", "is_refused"), [(SECRET, False), ("wrong-password", True)])
def test_a_refusal_is_told_from_a_mere_hang_up(log_in, password, is_refused):
    system = log_in("worker", password)
    connection = Connection.parse(system.address, system.settings.kafka, os.environ)
    error = connection._cannot_connect(errors.KafkaConnectionError("socket disconnected"))
    assert ("refused the login" in str(error)) == is_refused


def test_a_bot_may_not_write_the_graph(log_in):
    with pytest.raises(PliantError, match="graph-deltas is not open to this user"):
        log_in("bot").send_graph(add("a", "r", "x"))


def test_credentials_in_the_address_are_refused_without_an_echo(tmp_path):
    with pytest.raises(InputError, match="PLIANT_KAFKA_PASSWORD") as raised:
        System(tmp_path, f"kafka://me:{SECRET}@127.0.0.1:{free_port()}").bot()
    assert SECRET not in str(raised.value)
