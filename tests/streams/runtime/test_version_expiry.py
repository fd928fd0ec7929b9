import pytest

from benchmarks.speed.versions import publish_version
from pliant.adapters.model_provider import subscribe
from pliant.models.errors import FormatError, InputError
from pliant.streams.client import annotation
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.model_store import (
    ARTIFACTS,
    entries_of,
    fetch_artifacts,
    fetch_manifest,
)
from pliant.streams.events.chunks import Pages
from pliant.streams.log.interface import read_all
from pliant.streams.log.topics import LEARNING
from pliant.streams.runtime import version_expiry
from pliant.streams.runtime.version_expiry import InUse, expire_versions
from tests.harness.system import SHOP


@pytest.fixture(autouse=True)
def nothing_is_young(monkeypatch):
    monkeypatch.setattr(version_expiry, "_MIN_AGE", -(10**7))


def teach(system, times):
    for number in range(times):
        question = annotation.taught_episode(f"what is number {number} of Ana", "Ana", "Ana")
        annotation.relabel(system.log, [(*question, "price")])
        system.settle()


def artifact_bytes(system):
    return sum(len(record.value) for record in read_all(system.log, [ARTIFACTS]))


@pytest.fixture
def many_relations(system):
    add = {"op": "add", "subject": "Ana", "object": "Bo"}
    system.send_graph(*(add | {"relation": f"relation {n}"} for n in range(300)))
    system.settle()
    return system


def make_up_versions(system, numbers):
    worker = system.make_worker()
    worker.own([LEARNING])
    for number in numbers:
        publish_version(worker, number, 1000)
    worker.finish()
    worker.close()


def test_a_version_stores_only_the_pages_of_its_manifest_that_changed(many_relations):
    system = many_relations
    make_up_versions(system, range(1))
    before, whole = artifact_bytes(system), len(system.manifest().to_bytes())
    make_up_versions(system, range(1, 11))
    assert (artifact_bytes(system) - before) / 10 < whole / 3
    entries = [e for record in read_all(system.log, [ARTIFACTS]) for e in entries_of(record)]
    assert system.versions()[-1].live_manifest in {
        entry.digest for entry in entries if isinstance(entry, Pages)
    }
    assert len(system.manifest().classifiers) == 300


def test_expired_versions_artifacts_are_deleted_and_every_kept_version_is_whole(many_relations):
    system = many_relations
    system.configure(kept_versions=10)
    make_up_versions(system, range(20))
    early = system.versions()[0].live_manifest
    for start in (20, 40):
        make_up_versions(system, range(start, start + 20))
    with pytest.raises(FormatError, match="missing"):
        fetch_manifest(system.log, early)
    assert len(system.versions()) == 10
    for event in system.versions():
        wanted = fetch_manifest(system.log, event.live_manifest).artifacts()
        assert fetch_artifacts(system.log, wanted).keys() == set(wanted)


def test_a_kept_version_can_be_restored_and_an_expired_one_is_refused(system):
    system.configure(kept_versions=10)
    system.open_shop()
    slow_bot = subscribe(system.log, "ngram")
    teach(system, 22)
    oldest = system.versions()[0].live
    assert oldest > 10
    slow_bot.move_to(system.log)
    assert slow_bot.bundle.version == system.versions()[-1].live

    with pytest.raises(InputError, match="version 2 has expired"):
        AdminClient(system.log).command("rollback", version=2)
    wanted = fetch_manifest(system.log, system.versions()[0].live_manifest)
    AdminClient(system.log).command("rollback", version=oldest)
    system.settle()
    assert system.manifest() == wanted
    assert system.bot(record=False).subscription.bundle.version == system.versions()[-1].live


def test_a_rollback_does_not_take_version_0_for_the_one_before_the_oldest(system):
    system.open_shop()
    teach(system, 2)
    state = AdminClient(system.log).controller.state
    expire_versions(system.log, 1, InUse(state.artifacts(), 0))
    with pytest.raises(InputError, match="no earlier version"):
        AdminClient(system.log).command("rollback")


def test_a_rollback_never_goes_forward_from_a_version_whose_event_has_expired(system):
    system.open_shop()
    teach(system, 3)
    admin, older = AdminClient(system.log), system.versions()[-3].live
    admin.command("rollback", version=older)
    system.settle()
    expire_versions(system.log, 2, InUse(admin.controller.state.artifacts(), 0))
    for task in (None, "price"):
        with pytest.raises(InputError, match="no earlier version"):
            AdminClient(system.log).command("rollback", task=task)


def test_rollbacks_of_a_task_that_wait_for_a_worker_go_ever_further_back(system):
    system.open_shop()
    teach(system, 4)
    targets = [AdminClient(system.log).command("rollback", task="price").outcome for _ in range(3)]
    assert len(set(targets)) == 3


@pytest.mark.kafka
def test_versions_expire_on_kafka(on_kafka):
    on_kafka.open_shop()
    for number in range(4):
        AdminClient(on_kafka.log).command("rollback", version=number % 2)
    on_kafka.settle()
    in_use = AdminClient(on_kafka.log).controller.state.artifacts()
    end = on_kafka.log.ends([ARTIFACTS])[ARTIFACTS]
    expire_versions(on_kafka.log, 2, InUse(in_use, end))
    assert len(on_kafka.versions()) == 2
    assert on_kafka.log.starts([ARTIFACTS])[ARTIFACTS] == end
    bundle = on_kafka.bot(record=False).subscription.bundle
    assert bundle.version == on_kafka.versions()[-1].live
    assert len(on_kafka.manifest().classifiers) == len(SHOP.known)


def test_too_few_kept_versions_are_refused(system):
    with pytest.raises(InputError, match="at least 10"):
        system.configure(kept_versions=3)
