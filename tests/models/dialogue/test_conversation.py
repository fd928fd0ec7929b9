"""A conversation's context, and what a correction says about the answer before it."""

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pliant import InputError
from pliant.models.dialogue.conversation import (
    MAX_CONTEXT_LENGTH,
    Conversation,
    Correction,
    Origin,
    after_answer,
    correction_of,
    dump_context,
    load_context,
)
from pliant.models.nlu.previous import Previous
from pliant.models.query.query import Query, lookup

PRICE, WEIGHT = lookup("lark", ("price",)), lookup("lark", ("weight",))
AFTER_PRICE = Conversation(Previous(PRICE, (), 1), Origin("d1", ("price",), "云雀 lrak"))


def test_a_context_gives_the_conversation_back():
    assert load_context(dump_context(AFTER_PRICE)) == AFTER_PRICE
    assert load_context(dump_context(Conversation())) == Conversation()


def test_a_query_too_large_to_pass_on_leaves_no_context():
    huge = Query(entities=tuple(f"{n:0>200}" for n in range(400)))
    assert dump_context(Conversation(Previous(huge))) == ""


@pytest.mark.parametrize("context", [7, b"", "né", "AAAA", "x" * (MAX_CONTEXT_LENGTH + 1)])
def test_what_is_no_context_is_refused_by_name(context):
    with pytest.raises(InputError, match="`context`"):
        load_context(context)


@given(st.data())
def test_a_changed_context_is_read_or_refused(data):
    raw = bytearray(base64.urlsafe_b64decode(dump_context(AFTER_PRICE)))
    raw[data.draw(st.integers(0, len(raw) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert isinstance(
            load_context(base64.urlsafe_b64encode(raw).decode()).previous.query, Query
        )
    except InputError as error:
        assert "`context`" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("origin", "meant", "expected"),
    [
        (Origin("d1"), WEIGHT, Correction("d1", WEIGHT)),
        (Origin("d1", stated=("price",)), WEIGHT, None),
        (Origin("d1", guessed_name="Lurk"), lookup("heron", ("price",)), Correction("d1")),
        (Origin("d1"), lookup("heron", ("price",)), None),
        (Origin("d1"), PRICE, None),
        (Origin(), WEIGHT, None),
    ],
)
def test_a_correction_teaches_only_what_the_bot_had_to_guess(origin, meant, expected):
    assert correction_of(Conversation(Previous(PRICE), origin), meant) == expected


def test_a_second_correction_overrides_the_first():
    conversation, maker = Conversation(Previous(PRICE), Origin("d1")), lookup("lark", ("maker",))
    conversation, _ = after_answer(conversation, Previous(WEIGHT), Origin("d2", ("weight",)), True)
    _, second = after_answer(conversation, Previous(maker), Origin("d3", ("maker",)), True)
    assert second == Correction("d1", maker)
