"""The labels for the query parser that the dialogue joiner takes from a dialogue."""

import pytest

from pliant.models.nlu.labels import ParserLabel
from pliant.models.query.query import Column, Query, Step, lookup
from pliant.models.query.validation import dump_query
from tests.streams.processors.test_dialogue_joiner import (
    ANSWER,
    CLARIFY,
    RETRIEVE,
    episode,
    feedback,
    joined,
    turns,
)

DIRECTED = dump_query(Query(entities=("p1",), select=(Column((Step("director", True),)),)))
FILMS, PEOPLE = dump_query(Query(type="film")), dump_query(Query(type="person"))
COMPOSER, EDITOR = (dump_query(lookup("m1", (relation,))) for relation in ("composer", "editor"))

SHOWN = {"entity": "p1", "relation": "director"}
ANSWERED = {"action": "answer", "query": DIRECTED, "results": ["m1"], **SHOWN}
AT_ONCE = [ANSWERED | {"text": "what did Mann direct?"}]
OFFERED = {
    "action": "clarify",
    "text": "what did Mann direct?",
    "options": [{"query": DIRECTED, **SHOWN}, {"query": FILMS}],
}
PICKED = [OFFERED, ANSWERED | {"chosen": 0}]
DECLINED = [OFFERED, {"action": "hand_off", "chosen": -1}]
UP, DOWN, STAFF = {"success": True}, {"success": False}, {"source": "agent"}


def episode_of(actions, events=()):
    """Return the episode, and check that it is the same in any order of arrival."""
    (only,) = {episode(driver) for driver in joined(turns(*actions) + feedback(*events))}
    return only


@pytest.mark.parametrize(
    ("actions", "events", "label", "is_by_staff"),
    [
        (AT_ONCE, [], None, False),
        (AT_ONCE, [UP], ParserLabel(DIRECTED), False),
        (AT_ONCE, [DOWN], ParserLabel(refused=(DIRECTED,)), False),
        (AT_ONCE, [{"answers": ["m1"]}], None, False),
        (AT_ONCE, [UP, STAFF | {"answers": ["a", 2]}], ParserLabel(rows=(("a",), ("2",))), True),
        (AT_ONCE, [STAFF | {"answers": []}], ParserLabel(rows=()), True),
        (AT_ONCE, [STAFF | {"answers": [3], "rows": []}], ParserLabel(rows=(("3",),)), True),
        (AT_ONCE, [STAFF | {"rows": [["a", 1]]}], ParserLabel(rows=(("a", "1"),)), True),
        (
            AT_ONCE,
            [STAFF | {"answers": ["m1"]}, {"query": FILMS}],
            ParserLabel(rows=(("m1",),)),
            True,
        ),
        (AT_ONCE, [STAFF | UP, DOWN | {"query": FILMS}], ParserLabel(DIRECTED), True),
        (AT_ONCE, [UP, STAFF | DOWN], ParserLabel(refused=(DIRECTED,)), True),
        (AT_ONCE, [DOWN | {"query": FILMS}], ParserLabel(FILMS, refused=(DIRECTED,)), False),
        (AT_ONCE, [STAFF | {"query": FILMS}, {"query": PEOPLE}], ParserLabel(FILMS), True),
        (PICKED, [], ParserLabel(DIRECTED), False),
        (PICKED, [DOWN], ParserLabel(refused=(DIRECTED,)), False),
        (DECLINED, [], ParserLabel(refused=(DIRECTED, FILMS)), False),
        (DECLINED, [STAFF | {"query": FILMS}], ParserLabel(FILMS, refused=(DIRECTED,)), True),
    ],
)
def test_other_queries_than_lookups_teach_the_parser_and_no_relation(
    actions, events, label, is_by_staff
):
    found = episode_of(actions, events)
    assert (found.parse, found.is_parse_staff_verified, found.is_lookup) == (
        label,
        is_by_staff,
        False,
    )
    assert (found.label, found.task, found.proposed) == (None, None, None)


@pytest.mark.parametrize(
    ("actions", "events", "query", "relation"),
    [
        ([RETRIEVE, ANSWER], [UP], COMPOSER, "composer"),
        ([RETRIEVE, ANSWER | {"query": COMPOSER}], [UP], COMPOSER, "composer"),
        ([RETRIEVE, ANSWER], [{"query": EDITOR}], EDITOR, "editor"),
        ([RETRIEVE, ANSWER], [STAFF | {"relation": "editor"}], EDITOR, "editor"),
        ([CLARIFY, RETRIEVE | {"chosen": 1, "text": None}, ANSWER], [], COMPOSER, "composer"),
        (PICKED, [STAFF | {"entity": "m1", "relation": "editor"}], EDITOR, "editor"),
    ],
)
def test_a_lookup_teaches_both_whether_or_not_its_bot_records_queries(
    actions, events, query, relation
):
    found = episode_of(actions, events)
    assert (found.parse, found.is_lookup) == (ParserLabel(query), True)
    assert (found.entity, found.label) == ("m1", relation)
    assert found.is_parse_inferred == all("query" not in event for event in [*actions, *events])


@pytest.mark.parametrize(("given", "success"), [(DIRECTED, True), (FILMS, False)])
def test_a_given_query_rates_the_answer(given, success):
    assert episode_of(AT_ONCE, [{"query": given}]).success is success


@pytest.mark.parametrize(("result", "gold"), [("3", "3.0"), ("True", True), ("Lark", "lark")])
def test_an_answer_is_right_however_its_value_is_spelled(result, gold):
    assert episode_of([AT_ONCE[0] | {"results": [result]}], [{"answers": [gold]}]).success


def test_the_label_is_about_the_text_that_was_parsed_last():
    anew = {"chosen": -1, "text": "no, who joined it?", "parsed": "who joined it?", "topic": "m1"}
    actions = [OFFERED | {"mention": "Mann"}, RETRIEVE | anew, ANSWER | {"query": COMPOSER}]
    found = episode_of(actions, [UP])
    assert (found.question, found.mention, found.label) == ("who joined it?", None, "composer")
    assert found.parse == ParserLabel(COMPOSER, topic="m1")


def test_a_label_keeps_only_the_latest_refusals():
    options = [{"query": {"type": f"type {number}"}} for number in range(100)]
    refused = episode_of([OFFERED | {"options": options}, DECLINED[1]]).parse.refused
    assert (len(refused), refused[-1]) == (12, '{"type":"type 99"}')
