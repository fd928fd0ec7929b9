"""A clock that was wrong, and a byte that changed on the disk."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pliant.models.time import DAY
from pliant.streams.client.inspection import read_facts
from pliant.streams.embedded.log import FILE_NAME
from pliant.streams.log.topics import Topic
from pliant.streams.runtime import clock
from tests.harness.processes import wait_for
from tests.harness.processor_driver import add, entity


def price(amount):
    return {"op": "set", "subject": "Lark", "relation": "price", "value": amount}


def asked(dialogue):
    return [{"dialogue": dialogue, "turn": 0, "action": "ask_slot", "text": "how much?"}]


def test_after_a_clock_was_a_year_ahead_updates_apply_and_silent_dialogues_end(system):
    system.configure(joiner={"silence_minutes": 0.002})
    ahead = 1000 * (clock.now() + 365 * DAY)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock.time, "time_ns", lambda: ahead)
        system.send_graph(price(1))
        system.send(Topic.DIALOGUE_TURNS, asked("ahead"))
        system.settle()
    system.send_graph(price(2))
    system.send(Topic.DIALOGUE_TURNS, asked("later"))
    with system.running():
        wait_for(lambda: len(system.tail(Topic.REWARDS)) == 2, "both dialogues to end")
    assert [fact.object.value for fact in read_facts(system.log, "Lark", clock.now())] == [2]
    assert "A clock was wrong" in system.cli("status").stdout


def test_a_changed_byte_is_never_served_and_status_names_its_record(system):
    system.send_graph(entity("b1", "Lark"), add("b1", "maker", "Acme"))
    system.settle()
    (status,) = system.cli_json("status")
    assert (status["damaged_records"], status["dated_ahead"]) == ([], None)
    system.log.compact()
    file = Path(system.address, FILE_NAME)
    with closing(sqlite3.connect(file)) as db:
        (value,) = db.execute(
            "SELECT value FROM records WHERE name = 'graph-versions/0'"
        ).fetchone()
    file.write_bytes(file.read_bytes().replace(value, value.replace(b"Lark", b"Lurk")))

    assert system.bot(record=False).subscription.graph.entity("b1").name is None
    assert system.cli_json("status")[0]["damaged_records"] == ["graph-versions/0/0"]
