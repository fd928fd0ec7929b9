"""A label is about the text that was scored and the query that ran, and the last verdict counts."""

import pytest

from pliant.models.dialogue.episodes import to_episode
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.deltas import Stamp
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.previous import Previous, dump_previous
from pliant.models.query.query import Query, lookup
from pliant.models.query.validation import dump_query
from tests.streams.processors.test_parser_labels import DOWN, STAFF, UP, episode_of


def query(entity, *path):
    return dump_query(lookup(entity, path))


def answer(entity, *path, **fields):
    return {"action": "answer", "query": query(entity, *path), "results": ["x"], **fields}


def clarify(*relations, **fields):
    options = [{"relation": name, "query": query("lark", name)} for name in relations]
    return {"action": "clarify", "options": options, **fields}


def search(text, **fields):
    return {"action": "retrieve_entity", "text": text, **fields}


ASKED = search("who built Lark?", entity="lark", mention="Lark")
PICKED = [ASKED, clarify("maker", "warranty"), answer("lark", "warranty", chosen=1)]
WEIGHT = "sorry, what is the weight of Wren?"


@pytest.mark.parametrize("recorded", [{"parsed": WEIGHT}, {}], ids=["pliant", "another bot"])
def test_a_changed_question_is_learned_with_its_own_answer(recorded):
    anew = search(WEIGHT, entity="wren", mention="Wren", **recorded)
    found = episode_of([ASKED, clarify("maker", "warranty"), anew, answer("wren", "weight")], [UP])
    assert (found.question, found.mention) == (WEIGHT, "Wren")
    assert (found.label, found.proposed) == ("weight", "weight")
    assert found.parse == ParserLabel(query("wren", "weight"))


@pytest.mark.parametrize("name", ["Wren", "I mean the Wren", "Who Is Wren"])
def test_a_name_that_another_bot_asked_for_is_no_new_question(name):
    named = search(name, entity="wren", mention=name.removeprefix("I mean the "))
    actions = [search("who built it?"), {"action": "ask_slot"}, named, answer("wren", "maker")]
    assert episode_of(actions, [UP]).question == "who built it?"


def test_a_pick_and_a_topic_from_before_the_change_of_question_teach_nothing():
    first = [ASKED | {"topic": "swift"}, clarify("maker", "warranty"), clarify("maker", chosen=0)]
    found = episode_of([*first, search(WEIGHT, parsed=WEIGHT), answer("wren", "weight")])
    assert (found.label, found.parse) == (None, None)


@pytest.mark.parametrize("verdict", [[DOWN], [UP, STAFF | DOWN], [UP | {"time": 1}, DOWN]])
def test_a_picked_option_that_is_rated_wrong_is_no_label_and_awaits_review(verdict):
    found = episode_of(PICKED, verdict)
    assert (found.label, found.is_unresolved_failure) == (None, True)
    assert found.parse == ParserLabel(refused=(query("lark", "warranty"),))


def test_another_answer_from_staff_cancels_a_picked_option():
    found = episode_of(PICKED, [STAFF | {"answers": ["Acme"]}])
    assert (found.label, found.parse.rows, found.is_staff_correction) == (None, (("Acme",),), True)


def test_refusing_an_option_takes_back_an_earlier_pick_of_it():
    again = [clarify("maker", chosen=0), {"action": "hand_off", "chosen": -1}]
    found = episode_of([ASKED, clarify("maker", "warranty"), *again])
    assert (found.label, found.parse.query) == (None, None)


def test_a_thumb_up_confirms_the_query_that_ran_and_not_the_option_that_led_to_it():
    found = episode_of([*PICKED[:2], answer("wren", "warranty", chosen=1)], [UP])
    assert (found.entity, found.parse.query) == ("wren", query("wren", "warranty"))


@pytest.mark.parametrize(
    ("before", "path", "label"),
    [
        (lookup("lark", ("maker",)), ["maker"], None),
        (lookup("lark", ("maker",)), ["maker", "country"], None),
        (lookup("lark", ("maker",)), ["weight"], "weight"),
        (Query(type="bike"), ["maker"], "maker"),
    ],
)
def test_a_follow_up_teaches_the_parser_but_no_classifier_a_carried_relation(before, path, label):
    previous = dump_previous(Previous(before))
    turn = Turn(turn=0, text="and Wren?", previous=previous, **answer("wren", *path))
    found = to_episode([turn], [Feedback(stamp=Stamp(0, 0, ""), **UP)], RewardWeights())
    assert found.label == label
    assert found.parse == ParserLabel(query("wren", *path), previous=previous)


def test_a_users_correction_is_their_label_and_the_wrong_answer_a_negative():
    meant = query("heron", "maker")
    found = episode_of([ASKED, answer("lark", "maker")], [DOWN | {"query": meant}])
    assert found.parse == ParserLabel(meant, refused=(query("lark", "maker"),))
    assert (found.label, found.entity, found.mention) == ("maker", "heron", "Lark")
    assert (found.is_staff_verified, found.is_parse_staff_verified) == (False, False)


def test_a_relation_from_staff_overrules_a_users_thumb_up():
    found = episode_of(PICKED, [UP, STAFF | {"relation": "maker"}])
    assert (found.label, found.success, found.is_staff_correction) == ("maker", False, True)


@pytest.mark.parametrize(
    ("actions", "events", "is_disputed"),
    [
        (PICKED, [], False),
        (PICKED, [UP], False),
        (PICKED, [DOWN], True),
        ([ASKED, answer("lark", "maker")], [{"relation": "weight"}], True),
        ([ASKED, answer("lark", "maker")], [STAFF | {"relation": "weight"}], False),
    ],
)
def test_picking_an_option_is_no_dispute(actions, events, is_disputed):
    assert episode_of(actions, events).is_disputed is is_disputed


@pytest.mark.parametrize(
    ("ending", "events", "name"),
    [
        (answer("lark", "maker"), [], "the birdie"),
        (answer("lark", "maker"), [DOWN], None),
        (answer("wren", "maker"), [UP], None),
        ({"action": "hand_off"}, [], None),
    ],
)
def test_a_corrected_name_counts_only_if_it_led_to_the_answer(ending, events, name):
    named = search("Lark", parsed="who built Lark?", entity="lark", unknown_name="the birdie")
    actions = [search("who built the birdie?"), {"action": "ask_slot"}, named, ending]
    assert episode_of(actions, events).unknown_name == name
