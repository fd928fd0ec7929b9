"""Ingest turns each invalid event into one dead letter, and passes on all others."""

import json

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pliant.streams.events.envelopes import to_messages
from pliant.streams.events.validation import decode_typed
from pliant.streams.log.records import MAX_RECORD_BYTES
from pliant.streams.log.topics import INPUTS, Topic
from tests.harness.processor_driver import START, add, ingest, of_topic
from tests.harness.traffic import make_traffic

GOOD = add("a", "r", "x")
TURN = {"dialogue": "d", "turn": 0, "action": "answer"}


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize("encode", [msgpack.packb, lambda value: json.dumps(value).encode()])
@pytest.mark.parametrize(
    ("topic", "good", "bad", "reason"),
    [
        (Topic.GRAPH_DELTAS, GOOD, bad, reason)
        for bad, reason in [
            (None, "Expected `object`"),
            ({"subject": "a"}, "Missing required field `op`"),
            (GOOD | {"op": "upsert"}, "add, set or remove"),
            (GOOD | {"object": None}, "`object` or `value`"),
            (GOOD | {"value": 1}, "both"),
            (GOOD | {"subject": ""}, "subject"),
            (GOOD | {"subject": True}, "subject"),
            (GOOD | {"object": None, "value": float("nan")}, "finite"),
            (GOOD | {"time": 1_700_000_000_000}, "milliseconds"),
            (GOOD | {"time": float("nan")}, "`time`"),
            (GOOD | {"valid_from": "01/02/2024"}, "ISO 8601"),
            (GOOD | {"valid_from": "0001-01-01T00:00+08:00"}, "years 1 to 9999"),
            (GOOD | {"valid_from": "2026-02-01", "valid_to": "2026-01-01"}, "before it starts"),
            (GOOD | {"extra": nested(40)}, "nested deeper"),
            (GOOD | {"object": None, "value": "x" * 300_000}, "larger than"),
        ]
    ]
    + [
        (Topic.DIALOGUE_TURNS, TURN, TURN | {"action": "dance"}, "action"),
        (Topic.DIALOGUE_TURNS, TURN, TURN | {"turn": -1}, "turn"),
        (Topic.DIALOGUE_TURNS, TURN, TURN | {"text": "x" * 2001}, "2000"),
        (Topic.FEEDBACK, {"dialogue": 1}, {"success": True}, "dialogue"),
        (Topic.FEEDBACK, {"dialogue": 1}, {"dialogue": 1, "success": "yes"}, "success"),
    ],
)
def test_a_bad_event_gets_a_reason_and_its_neighbours_go_on(encode, topic, good, bad, reason):
    outputs = ingest(topic, encode([good, bad, good]), offset=7)
    (letter,) = of_topic(outputs, Topic.DEAD_LETTERS)
    assert reason in letter.reason
    assert (letter.topic, letter.offset, letter.data) == (topic, 7, encode(bad))
    assert len(outputs) == 3


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (b"", "empty"),
        (b"{broken", "not valid JSON"),
        (b"\xc1", "not valid msgpack"),
        (b'{"op": "\xff"}', "not valid"),
        (b"[" * 100_000, "nested deeper"),
        (b"\x91" * 100_000, "nested deeper"),
        (b"\xdd\xff\xff\xff\xff", "not valid"),
        (b" " * (MAX_RECORD_BYTES + 1), "larger than"),
        (json.dumps([0] * 10_001).encode(), "more than 10,000 events"),
        (json.dumps(add("\ud800", "r", "x")).encode(), "Unicode"),
        (json.dumps(add(10**30, "r", "x")).encode(), "64 bits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_undecodable_record_is_one_dead_letter(record, reason):
    (output,) = ingest(Topic.GRAPH_DELTAS, record)
    assert reason in output.event.reason


def test_what_is_missing_is_stamped_from_the_record():
    first, second = (
        each.event.stamp for each in ingest(Topic.GRAPH_DELTAS, [GOOD, GOOD | {"x": 1}])
    )
    assert first.time == second.time == START
    assert first.seq < second.seq
    assert first.id != second.id


scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8)
)
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3), max_leaves=4)
FIELDS = """id time seq op subject relation object value unit valid_from valid_to entity name
    aliases parent examples
    dialogue turn action text results options chosen probability success answers"""


@settings(max_examples=500)
@given(
    st.sampled_from(INPUTS),
    st.binary(max_size=40)
    | st.dictionaries(st.sampled_from(FIELDS.split()), anything, max_size=2).map(
        lambda changes: json.dumps(GOOD | TURN | changes).encode()
    ),
)
def test_whatever_comes_in_can_be_written_out(topic, record):
    outputs = ingest(topic, record)
    for codec in ("json", "msgpack"):
        messages = to_messages(outputs, dict.fromkeys(Topic, 2), codec)
        assert bool(messages) == bool(outputs)
        assert all(len(message.value) <= MAX_RECORD_BYTES for message in messages)


@pytest.mark.parametrize("encode", [lambda each: json.dumps(each).encode(), msgpack.packb])
def test_the_typed_fast_path_gives_what_the_general_path_does(encode):
    for topic, _, encoded in make_traffic(300, seed=0):
        event = msgpack.unpackb(encoded) | {"time": 86_400}
        assert decode_typed(topic, encode(event))
        assert decode_typed(topic, encode(event | {"unknown": 1})) is None
        assert ingest(topic, encode(event)) == ingest(topic, encode(event | {"unknown": 1}))
