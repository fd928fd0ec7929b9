"""Every later release must open what a release stored. Never rewrite a fixture: add another."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from pliant.models import serialization
from pliant.models.errors import FormatError
from pliant.models.registry import manifest
from pliant.streams.embedded.log import FILE_NAME, SqliteLog
from pliant.streams.events import envelopes
from pliant.streams.log.records import CommittedOffset
from pliant.streams.log.topics import LOGS, Partition, Topic
from pliant.streams.runtime import partition_task, snapshots
from tests.harness.system import SHOP, System

FIXTURES = Path(__file__).parent.parent / "fixtures"


def write_fixture(folder):
    """Write a log with snapshots, later records that need a replay, and input not yet read."""
    with System(folder) as system, pytest.MonkeyPatch.context() as patch:
        patch.setattr(partition_task, "MIN_BYTES_BETWEEN_SNAPSHOTS", 1)
        system.send(Topic.DIALOGUE_TURNS, [{"dialogue": "open", "turn": 0, "action": "ask_slot"}])
        system.send_conversation_event()
        system.open_shop()
        patch.undo()
        system.send_graph(*SHOP.deltas(SHOP.arriving))
        system.send_dialogues(SHOP.needs(SHOP.arriving, SHOP.arriving.asked))
        system.settle()
        system.send_graph({"op": "set", "subject": "birch-3", "relation": "price", "value": 599})


@pytest.fixture(params=["format-1", "written now"])
def stored(request, tmp_path):
    if request.param == "written now":
        write_fixture(tmp_path)
    else:
        shutil.copytree(FIXTURES / request.param, tmp_path / "log")
    with System(tmp_path) as system:
        yield system


def test_a_stored_folder_opens_whole_and_goes_on(stored):
    published, classifiers = stored.versions(), stored.manifest().classifiers
    assert ([version.live for version in published], len(classifiers)) == ([1, 2], 8)
    assert all(snapshots.load(stored.log, Partition(topic)) for topic in LOGS)
    reply = stored.bot(record=False).start().say("how soon can you ship the Birch 3")
    assert (reply.answers, reply.version) == (["2 days"], 2)

    stored.send_graph({"op": "add", "subject": "birch-3", "relation": "gears", "value": 3})
    stored.settle()
    assert stored.versions()[:-1] == published
    assert classifiers.items() < stored.manifest().classifiers.items()
    assert [fact["value"] for fact in stored.cli_json("facts", "birch-3", "price")] == [599]
    processors = stored.cli_json("status")[0]["agents"]
    assert (processors["steward"]["examples"], processors["versioner"]["deltas"]) == (54, 118)
    assert processors["scorer"]["episodes"] + processors["scorer"]["open_dialogues"] == 55


def test_a_newer_folder_is_refused_and_left_alone(tmp_path):
    SqliteLog(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 2")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(FormatError, match="has format 2, but this release reads up to 1"):
        SqliteLog(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


@pytest.mark.parametrize(
    ("module", "what"), [(envelopes, "the record at"), (snapshots, "a snapshot of")]
)
def test_a_worker_refuses_newer_records_and_snapshots(system, monkeypatch, module, what):
    with monkeypatch.context() as newer:
        newer.setattr(module, "FORMAT", 9)
        if module is snapshots:
            newer.setattr(partition_task, "MIN_BYTES_BETWEEN_SNAPSHOTS", 1)
        system.settle()
    with pytest.raises(FormatError, match=f"{what} .* has format 9.*upgrade Pliant"):
        system.settle()


def test_newer_artifacts_and_committed_offsets_are_refused(monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(serialization, "FORMAT", 2)
        classifier = serialization.dump_tensors({})
    for read in (
        lambda: serialization.load_tensors(classifier, "a classifier"),
        lambda: manifest.Manifest.from_bytes(b'{"format": 2, "rows": "anything"}'),
        lambda: msgspec.json.decode(
            b'{"offset": 0, "partitions": 1, "format": 2}', type=CommittedOffset
        ),
    ):
        with pytest.raises(FormatError, match="has format 2"):
            read()


def test_a_file_that_is_no_log_is_refused(tmp_path):
    (tmp_path / FILE_NAME).write_text("these are someone's notes" * 100)
    with pytest.raises(FormatError, match="not a database"):
        SqliteLog(tmp_path)
