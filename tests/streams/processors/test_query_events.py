"""Typed queries and right answers in turns and feedback."""

import json

import msgpack
import msgspec
import pytest

from pliant.models.dialogue.turns import Offer, Turn
from pliant.models.query.query import Query
from pliant.models.query.validation import dump_query
from pliant.streams.log.topics import Topic
from tests.harness.processor_driver import entries, ingest, of_topic

PHONES = dump_query(Query(type="phone"))


def nested(depth):
    condition = {"kind": "has", "path": [{"relation": "nfc"}]}
    for _ in range(depth):
        condition = {"kind": "not", "condition": condition}
    return {"type": "phone", "where": condition}


@pytest.mark.parametrize("given", [{"ask": False, "type": "phone"}, ' {"type": "phone"}'])
def test_a_query_is_stored_as_one_text_however_it_was_spelled(given):
    (entry,) = entries(Topic.FEEDBACK, [{"dialogue": "d", "query": given}])
    assert entry.feedback.query == PHONES


def test_a_bots_turn_is_ingested_as_it_was_recorded():
    fields = {"query": PHONES, "topic": "p1", "parsed": "phones by Lark"}
    turn = Turn(turn=0, action="clarify", options=(Offer(query=PHONES),), **fields)
    (entry,) = entries(Topic.DIALOGUE_TURNS, [{"dialogue": "d", **msgspec.to_builtins(turn)}])
    assert entry.turn == turn


def test_the_cells_of_a_long_answer_become_text():
    rows = [[f"Phone {number}", 199.0, 0.5, True, None] for number in range(200)]
    (entry,) = entries(Topic.FEEDBACK, [{"dialogue": "d", "rows": rows, "answers": [False, 3]}])
    assert entry.feedback.answers == ("false", "3")
    assert len(entry.feedback.rows) == 200
    assert entry.feedback.rows[7] == ("Phone 7", "199", "0.5", "true", "")


@pytest.mark.parametrize("encode", [msgpack.packb, lambda events: json.dumps(events).encode()])
@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"query": {}}, "exactly one of `type`"),
        ({"query": {"type": "phone", "sort": 1}}, "unknown field `sort`"),
        ({"query": "SELECT 1"}, "must be a typed query"),
        ({"query": "[" * 5000}, "must be a typed query"),
        ({"query": nested(40)}, "nested"),
        ({"query": {"entities": ["p"] * 3000}}, "more than 2,000 parts"),
        ({"rows": [[["p1"]]]}, "rows[0][0]"),
        ({"answers": [False] * 120_000}, "written as text"),
    ],
)
def test_a_bad_query_or_answer_costs_only_its_own_event(encode, fields, reason):
    outputs = ingest(Topic.FEEDBACK, encode([{"dialogue": "bad", **fields}, {"dialogue": "good"}]))
    (letter,) = of_topic(outputs, Topic.DEAD_LETTERS)
    assert reason in letter.reason
    assert [entry.dialogue for entry in of_topic(outputs, Topic.DIALOGUE_LOG)] == ["good"]
