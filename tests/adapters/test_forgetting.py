"""After `forget`, a user's words are nowhere that Pliant can reach."""

import subprocess
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import pytest

from pliant.adapters.operations.erasure import erase_or_list
from pliant.models.errors import InputError
from pliant.models.online.user_quotas import user_key
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.lag import read_progress
from pliant.streams.events.internal import ConversationEvent
from pliant.streams.log.interface import read_all
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Message, Output
from pliant.streams.log.topics import LOGS, Partition, Topic, snapshots_of
from pliant.streams.runtime import partition_task, snapshots
from tests.harness.processes import wait_for
from tests.harness.system import SHOP

SECRET, USER = "zanzibarquux", "someone@example.org"


def send_secret(system, prefix):
    """Put the secret in labelled, open and failed dialogues, refused events and a feed's events."""
    weight = SHOP.known[2]
    needs = SHOP.needs(weight, [f"{SECRET} {question}" for question in weight.asked])
    system.send_dialogues(needs, prefix, user=USER)
    system.send_dialogues(SHOP.needs(weight, weight.unseen), f"{prefix}other-", user="other")
    turn = {"turn": 0, "action": "ask_slot", "user": USER, "text": SECRET, "entity": SECRET}
    system.send(
        Topic.DIALOGUE_TURNS,
        [
            {"dialogue": f"{prefix}open", "turn": 1, "action": "ask_slot", "text": SECRET},
            turn | {"dialogue": f"{prefix}open"},
            turn | {"dialogue": f"{prefix}open", "text": f"{SECRET} again"},
            *(turn | {"dialogue": f"{prefix}{n}", "action": "hand_off"} for n in range(30)),
        ],
    )
    staff = {"source": "agent", "rows": [[SECRET]]}
    system.send(
        Topic.FEEDBACK,
        [
            {"dialogue": f"{prefix}open", "answers": [SECRET]},
            {"dialogue": f"{prefix}0", "query": {"type": SECRET}},
            {"dialogue": f"{prefix}1", **staff},
        ],
    )
    refused = f'{{"user": "{USER}", "text": "{SECRET}"}}'.encode()
    inputs = Partition(Topic.DIALOGUE_TURNS)
    system.log.append([Message(inputs, refused), Message(inputs, refused[:-1])])
    conversation_event = ConversationEvent(USER, 0, "question", 10**12, SECRET)
    publish(system.log, [Output(Topic.CONVERSATION_LOG, USER, conversation_event)])


def in_snapshots(log):
    loaded = (snapshots.load(log, partition) for partition in log.partitions(*LOGS))
    return b"".join(state for _, state in filter(None, loaded))


def in_folder(system):
    files = [path for path in (system.folder / "log").rglob("*") if path.is_file()]
    # By another process: closing a database's file here would drop SQLite's locks on it.
    return subprocess.check_output(["cat", *files]) + in_snapshots(system.log)


def forget(system):
    AdminClient(system.log).command("forget", user=USER)
    return erase_or_list(system.log, USER)


def questions(system):
    examples = AdminClient(system.log).controller.training_data().samples["weight"].examples
    return [example.question for example in examples]


@pytest.fixture
def shop(system, monkeypatch):
    monkeypatch.setattr(partition_task, "MIN_BYTES_BETWEEN_SNAPSHOTS", 1)
    system.configure(controller={"shifts": {"user_share": 1}})
    system.send_shop()
    send_secret(system, "saved-")
    system.settle()
    monkeypatch.undo()
    send_secret(system, "logged-")
    system.settle()
    assert SECRET.encode() in in_snapshots(system.log)
    return system


@pytest.mark.parametrize("has_worker", [False, True])
def test_the_words_are_in_no_file_and_the_classifiers_are_refitted(shop, has_worker):
    (checkpoints := shop.folder / "log/training/pliant-checkpoints").mkdir(parents=True)
    (checkpoints / "cut-off.job").write_text(SECRET)
    (sparring := shop.folder / "log/sparring").mkdir()
    (sparring / "report.html").write_text(SECRET)
    before = shop.manifest().classifiers
    with shop.running() if has_worker else nullcontext():
        wait_for(lambda: shop.log.has_worker() == has_worker, "the worker")
        send_secret(shop, "unread-")
        assert forget(shop)["remains"] == []
        assert [word for word in (SECRET, USER) if word.encode() in in_folder(shop)] == []
    shop.settle()
    assert [word for word in (SECRET, USER) if word.encode() in in_folder(shop)] == []
    after = shop.manifest().classifiers
    assert [relation for relation in after if after[relation] != before[relation]] == ["weight"]
    assert len(questions(shop)) == 6 + 3 * 2
    assert len([t for t in shop.tail(Topic.DIALOGUE_TURNS) if t.get("user") == "other"]) == 12


def test_erasure_survives_a_replay_and_the_same_turns_sent_again(shop):
    forget(shop)
    shop.settle()
    kept, published = questions(shop), shop.versions()
    for partition in shop.log.partitions(*LOGS):
        shop.log.truncate(snapshots_of(partition), 2**40)
    shop.settle()
    assert (questions(shop), shop.versions()) == (kept, published)

    send_secret(shop, "again-")
    shop.settle()
    learned = b"".join(rec.value for rec in read_all(shop.log, [Partition(Topic.LEARNING_LOG)]))
    assert SECRET.encode() not in learned + in_snapshots(shop.log)
    with pytest.raises(InputError, match="cannot be undone"):
        AdminClient(shop.log).command("heed", user=USER)


@pytest.mark.kafka
def test_on_kafka_erasure_lists_what_remains_and_until_when(on_kafka):
    send_secret(on_kafka, "")
    remains = {row["topic"].partition(".")[2]: row for row in forget(on_kafka)["remains"]}
    assert remains.keys() == {"dialogue-turns", "feedback", "conversation-log", "snapshots"}
    left = datetime.fromisoformat(remains["dialogue-turns"]["until"]) - datetime.now(UTC)
    assert timedelta(days=30.9) < left < timedelta(days=31)

    worker = on_kafka.make_worker()
    on_kafka.callback(worker.close)
    partitions = on_kafka.log.partitions(Topic.DIALOGUE_TURNS, *LOGS)
    worker.own(partitions)
    while any(part.lag for part in read_progress(on_kafka.log) if part.partition in partitions):
        worker.catch_up(partitions, 0.1)
    assert user_key(USER).encode() in in_snapshots(on_kafka.log)
    assert SECRET.encode() not in in_snapshots(on_kafka.log)
