"""Every field that a release stored is still read. Never rewrite a fixture: add another."""

import tarfile
from pathlib import Path

import msgspec
import pytest

from pliant.adapters.model_provider import subscribe
from pliant.models.online.user_quotas import user_key
from pliant.models.sections import flatten, unflatten
from pliant.streams.client.admin import AdminClient, release_status
from pliant.streams.log.topics import LOGS, Partition, Topic
from pliant.streams.runtime import snapshots
from tests.compatibility.fixture_writer import HEAD_TASK, LISTING, SETTINGS
from tests.compatibility.samples import STORED, by_name, write_samples
from tests.harness.system import SHOP, System
from tests.models.responses import bikes

FULL = sorted((Path(__file__).parent.parent / "fixtures").glob("format-*-full"))


def assert_kept(stored, now, place):
    """Assert that all stored data is written again. Fields may have been added since."""
    if isinstance(stored, dict):
        assert stored.keys() <= now.keys(), place
        for key, inner in stored.items():
            assert_kept(inner, now[key], f"{place}.{key}")
    elif isinstance(stored, list):
        assert len(stored) <= len(now), place
        for index, inner in enumerate(stored):
            assert_kept(inner, now[index], f"{place}[{index}]")
    else:
        assert stored == now, place


def assert_same_by_name(stored, now, place):
    """Assert that each attribute that kept its name has its value, so that no two were swapped."""
    if isinstance(stored, dict):
        for key in stored.keys() & now.keys():
            assert_same_by_name(stored[key], now[key], f"{place}.{key}")
    elif isinstance(stored, list):
        for index, (old, new) in enumerate(zip(stored, now, strict=True)):
            assert_same_by_name(old, new, f"{place}[{index}]")
    else:
        assert stored == now, place


@pytest.fixture(scope="module", params=[*FULL, None], ids=lambda path: path.name if path else "now")
def samples(request):
    """Each release's samples, and those that the fixture writer would store now."""
    stored = (request.param / "samples.msgpack").read_bytes() if request.param else write_samples()
    return msgspec.msgpack.decode(stored)


@pytest.mark.parametrize("name", STORED)
def test_every_stored_field_is_read_and_written_again(samples, name):
    sample = samples[name]
    decoded = msgspec.msgpack.decode(sample["bytes"], type=STORED[name], dec_hook=unflatten)
    written = msgspec.msgpack.encode(decoded, enc_hook=flatten)
    assert_kept(msgspec.msgpack.decode(sample["bytes"]), msgspec.msgpack.decode(written), name)
    assert_same_by_name(sample["values"], by_name(decoded), name)


@pytest.fixture(params=FULL, ids=lambda path: path.name)
def busy(request, tmp_path):
    with tarfile.open(request.param / "log.tar.xz") as archive:
        archive.extractall(tmp_path / "log", filter="data")
    with System(tmp_path, **SETTINGS) as system:
        yield system


def test_the_operators_commands_and_the_canary_survive(busy):
    published = busy.versions()
    assert all(snapshots.load(busy.log, Partition(topic)) for topic in LOGS)
    busy.settle()
    assert busy.versions() == published
    state = AdminClient(busy.log).controller.state
    rollout = {"version": published[-1].challenger, "phase": "canary", "share": 0.05, "figures": {}}
    assert release_status(state) == {
        "live": published[-1].live,
        "is_paused": True,
        "held": ["price"],
        "trial": rollout,
    }
    assert list(state.controls.ignored) == [user_key("ignored"), user_key("forgotten")]
    assert list(state.controls.forgotten) == [user_key("forgotten")]
    assert len(state.domains["domain:bikes"].task.examples) == 10

    weight, examples = SHOP.known[2], len(state.store.task_by_dialogue)
    for user in ("ignored", "forgotten", "another"):
        busy.send_dialogues(SHOP.needs(weight, weight.unseen[1:2]), f"later-{user}", user=user)
    busy.send(Topic.DIALOGUE_TURNS, [{"dialogue": "open", "turn": 1, "action": "hand_off"}])
    busy.settle()
    assert len(AdminClient(busy.log).controller.state.store.task_by_dialogue) == examples + 1
    ended = [entry for entry in busy.tail(Topic.LEARNING_LOG) if "open" in entry]
    assert [entry[3]["question"] for entry in ended] == ["how heavy is it?"]


def test_the_learned_dialogue_policy_the_reply_domain_and_the_challenger_are_served(busy):
    subscription, latest = subscribe(busy.log, "ngram"), busy.versions()[-1]
    served = [subscription.bundle_for(f"u{number}").version for number in range(200)]
    assert set(served) == {latest.live, latest.challenger}
    bundle = subscription.bundle
    assert bundle.base.head["output_bias"].tolist() == [0, 1, 2, 3, 4, 5]
    assert bundle.heads[HEAD_TASK]["output_bias"].tolist() == [0, 2, 4, 6, 8, 10]
    assert bikes.accuracy(busy.bot(record=False)) > 0.9


@pytest.mark.parametrize("busy", FULL[1:], ids=lambda path: path.name, indirect=True)
def test_the_parsers_labels_survive(busy):
    example = AdminClient(busy.log).controller.state.parser.sample.task.examples["listing"]
    assert (example.question, example.parse.query) == ("list the bikes", LISTING)
