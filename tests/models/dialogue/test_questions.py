"""The five question types, on a graph that no dialogue was ever about."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pliant import Citation, Settings
from pliant.adapters.model_provider import BundledModels
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.direct_queries import answer_query
from pliant.models.dialogue.episodes import to_episode
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.dialogue.turns import Feedback
from pliant.models.embeddings import NgramEncoder
from pliant.models.graph.deltas import Stamp, Value
from pliant.models.graph.paths import path_key
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.featurizer import Featurizer
from pliant.models.time import parse_instant
from tests.harness.processor_driver import add, entity, graph_of

NOW = parse_instant("2030-06-01")


def value(subject, relation, amount, unit=None):
    return {"op": "add", "subject": subject, "relation": relation, "value": amount, "unit": unit}


GRAPH = graph_of(
    *(entity(name, name, type="phone") for name in ("Lark", "Wren", "Swift")),
    *(
        value(name, "price", price, "CNY")
        for name, price in (("Lark", 1999), ("Wren", 2999), ("Swift", 899))
    ),
    value("Lark", "weight", 190, "g"),
    value("Wren", "weight", 0.17, "kg"),
    value("Swift", "weight", 210, "g"),
    add("Lark", "maker", "Acme"),
    add("Wren", "maker", "Acme"),
    add("Swift", "maker", "Borealis"),
    add("Lark", "NFC", "yes"),
    add("Wren", "NFC", "no"),
    add("Acme", "chief", "Ada Moss", valid_from="2001-01-01", valid_to="2008-01-01"),
    add("Acme", "chief", "Bo Lind", valid_from="2008-01-01", valid_to="2015-01-01"),
    add("Acme", "chief", "Cy Dorn", valid_from="2015-01-01"),
    add("Acme", "country", "Sweden"),
    add("Alien", "sequel", "Aliens"),
    add("Alien", "director", "Scott"),
    add("Aliens", "director", "Cameron"),
    add("Heat", "director", "Mann"),
    add("Before Sunrise", "director", "Linklater"),
    *(add("Alien", "actor", name) for name in ("Weaver", "Hurt", "Holm")),
    add("Aliens", "actor", "Weaver"),
    add("Cameron", "birthplace", "Kapuskasing"),
    add("Scott", "birthplace", "South Shields"),
    {
        "op": "set",
        "subject": "Scott",
        "relation": "first name",
        "object": "Rid",
        "valid_from": "1937",
    },
    {
        "op": "set",
        "subject": "Scott",
        "relation": "first name",
        "object": "Ridley",
        "valid_from": "1950",
    },
    *(entity(name, name, type="手机") for name in ("云雀", "飞燕")),
    value("云雀", "价格", 1999, "元"),
    value("飞燕", "价格", 2999, "元"),
    add("东湖", "周边景点", "西山"),
    add("西山", "周边景点", "南岛"),
    add("西山", "周边景点", "北塔"),
    add("云雀", "厂商", "星河公司"),
    add("星河公司", "总裁", "张三", valid_from="2005", valid_to="2012"),
    add("星河公司", "总裁", "李四", valid_from="2012"),
)
PROVIDER = BundledModels("ngram")
BUNDLE = ModelBundle(
    0, Featurizer(PROVIDER.built_in_base(), NgramEncoder()), {}, parser=PROVIDER.parser()
)


@pytest.fixture
def context():
    return DialogueContext(GRAPH, GRAPH.taxonomy, BUNDLE, Settings().rule)


NEEDS_CONFIRMATION = {
    "who directed the sequel of Alien?",
    "who is Alien's sequel's director",
    "birthplace of the director of the sequel of Alien",
    "who is the sequel of Alien's director",
    "东湖的周边景点的周边景点是什么",
    "what is the first name of Scott",
    "who was the chief of Acme in 1990?",
    "东湖周边有什么景点",
    # These follow the bot's request for a missing name.
    "Acme",
    "Alien",
    "I mean Alien",
    "who directed the sequel of Alien",
    "东湖的周边景点是什么",
}
"""The utterances for which the bot offers the right reading first, but is too unsure to answer."""


def answered(dialogue, text):
    """Return the answer, which must come at once unless the text is listed above."""
    reply = dialogue.say(text, NOW)
    assert reply.action == ("clarify" if text in NEEDS_CONFIRMATION else "answer"), text
    if text in NEEDS_CONFIRMATION:
        reply = dialogue.choose(reply.options[0], NOW)
    return reply


@pytest.mark.parametrize(
    ("question", "type_", "answers"),
    [
        ("who is the director of Before Sunrise", "one_hop", ["Linklater"]),
        ("who is the chief of Acme", "one_hop", ["Cy Dorn"]),
        ("what is the first name of Scott", "one_hop", ["Ridley"]),
        ("who directed the sequel of Alien?", "several_hops", ["Cameron"]),
        ("who is Alien's sequel's director", "several_hops", ["Cameron"]),
        ("birthplace of the director of the sequel of Alien", "several_hops", ["Kapuskasing"]),
        ("who is the sequel of Alien's director", "several_hops", ["Cameron"]),
        ("what is the person who directed Aliens's birthplace", "several_hops", ["Kapuskasing"]),
        ("which is cheaper, Lark or Wren?", "comparison", ["Lark"]),
        ('which is cheaper, "Lark" or "Wren"?', "comparison", ["Lark"]),
        ("is Lark heavier than Wren", "comparison", [True]),
        ("is the maker of Lark Acme or Borealis", "one_hop", ["Acme"]),
        ("phones under 2,000", "comparison", ["Lark", "Swift"]),
        ("phones with a price under 100", "comparison", []),
        ("which phones have a weight between 180 g and 0.2 kg", "comparison", ["Lark"]),
        ("which phones weigh between 0.18 and 0.2 kg", "comparison", ["Lark"]),
        ("phones with a weight under 180", "comparison", ["Wren"]),
        ("phones with a weight under 100", "comparison", []),
        ("what is the cheapest Acme phone", "comparison", ["Lark"]),
        ("which phones are lighter than Swift", "comparison", ["Lark", "Wren"]),
        ("who was the chief of Acme in 2010?", "at_a_time", ["Bo Lind"]),
        ("who was the chief of Acme in 1990?", "at_a_time", []),
        ("who was the chief of Acme before Bo Lind?", "at_a_time", ["Ada Moss"]),
        ("who was the first chief of Acme", "at_a_time", ["Ada Moss"]),
        ("who was the chief of the maker of Lark in March 2003", "at_a_time", ["Ada Moss"]),
        ("which phones have no NFC", "negation", ["Swift", "Wren"]),
        ("which phones' maker is not Acme", "negation", ["Swift"]),
        ("who is an actor in Alien besides Weaver", "negation", ["Holm", "Hurt"]),
        ("云雀和飞燕哪个更便宜", "comparison", ["云雀"]),
        ("《云雀》和《飞燕》哪个更便宜", "comparison", ["云雀"]),
        ("西山有哪些周边景点，南岛除外", "negation", ["北塔"]),
        ("东湖周边有什么景点", "one_hop", ["西山"]),
        ("东湖的周边景点的周边景点是什么", "several_hops", ["北塔", "南岛"]),
        ("价格两千五以上的手机", "comparison", ["飞燕"]),
        ("2010年星河公司的总裁是谁", "at_a_time", ["张三"]),
        ("云雀的厂商的总裁是谁", "several_hops", ["李四"]),
    ],
)  # fmt: skip
def test_each_type_is_answered_from_the_graph(context, question, type_, answers):
    reply = answered(DialogueManager(context), question)
    assert (reply.action, reply.type, sorted(reply.answers)) == ("answer", type_, answers)
    assert bool(reply.facts) == bool(answers)


def test_the_facts_used_are_shown(context):
    reply = answered(DialogueManager(context), "who directed the sequel of Alien?")
    assert reply.facts == [
        Citation("Alien", "sequel", "Aliens"),
        Citation("Aliens", "director", "Cameron"),
    ]
    assert reply.text == (
        "Alien, director of sequel: Cameron. "
        "From the facts: Alien, sequel: Aliens; Aliens, director: Cameron."
    )
    dated = answered(DialogueManager(context), "who was the chief of Acme in 2010?")
    assert dated.text.endswith("Bo Lind (2008-01-01 – 2015-01-01).")


@pytest.mark.parametrize(
    ("question", "lacking", "text", "present", "answers"),
    [
        ("who is the director of {}", "the sequel of Heat", "I have no director of sequel for Heat",
         "Heat", ["Mann"]),
        ("which is cheaper, Lark or {}?", "Albatross", "I know no Albatross", "Wren", ["Lark"]),
        ("which is cheaper, Lark or {}?", "Heat", "I can't answer that", "Swift", ["Swift"]),
    ],
)  # fmt: skip
def test_half_of_a_question_is_not_answered_as_if_it_were_all(
    context, question, lacking, text, present, answers
):
    reply = DialogueManager(context).say(question.format(lacking), NOW)
    assert (reply.answers, reply.text[: len(text)]) == ([], text)
    assert answered(DialogueManager(context), question.format(present)).answers == answers


def test_a_missing_slot_is_asked_for_in_any_type(context):
    for question, addition, answers in [
        ("who was its chief in 2010?", "Acme", ["Bo Lind"]),
        ("who directed the sequel of it?", "Alien", ["Cameron"]),
    ]:
        dialogue = DialogueManager(context)
        assert dialogue.say(question, NOW).action == "ask_slot"
        assert answered(dialogue, addition).answers == answers


def test_a_follow_up_carries_the_entity_over(context):
    winner = answered(DialogueManager(context), "which is cheaper, Lark or Wren?").entity
    assert answered(DialogueManager(context, winner), "and its weight?").answers == [190]
    assert answered(DialogueManager(context, winner), "is it lighter than Swift?").answers == [True]
    assert answered(
        DialogueManager(context, winner), "what is the country of its maker"
    ).answers == ["Sweden"]


@pytest.mark.parametrize(
    ("question", "added", "answers"),
    [
        ("what is the sequel of it", "what is the sequel of Alien", ["Aliens"]),
        ("what is the sequel of it", "I mean the sequel of Alien", ["Aliens"]),
        ("who is the director of it", "who directed Alien", ["Scott"]),
        ("what is the maker of it", "Lark's maker", ["Acme"]),
        ("what is the maker of it", "what about Lark", ["Acme"]),
        ("what is the maker of it", "sorry, who is the chief of Acme?", ["Cy Dorn"]),
        ("who directed the sequel of it", "I mean Alien", ["Cameron"]),
        ("who directed it", "who directed the sequel of Alien", ["Cameron"]),
        ("它的周边景点是什么", "东湖的周边景点是什么", ["西山"]),
    ],
)
def test_more_than_the_missing_name_adds_no_hop(context, question, added, answers):
    dialogue = DialogueManager(context)
    assert dialogue.say(question, NOW).action == "ask_slot"
    assert answered(dialogue, added).answers == answers


def test_several_hops_are_recorded_in_order_and_label_their_path(context):
    dialogue = DialogueManager(context)
    answered(dialogue, "who directed the sequel of Alien?")
    retrieved = [(t.entity, t.relation) for t in dialogue.turns if t.action == "retrieve_relation"]
    assert retrieved == [("Alien", "sequel"), ("Aliens", "director")]
    episode = to_episode(
        dialogue.turns, [Feedback(stamp=Stamp(0, 0, ""), success=True)], RewardWeights()
    )
    assert (episode.entity, episode.label) == ("Alien", path_key(["sequel", "director"]))


_PIECES = """who which the of 's , or and than not no besides before after first in 2010 1999-02-31
under between 1e9 2,000 kg cheaper oldest most when did phones Lark Wren Acme Alien Scott sequel
director chief it 它 的 和 比 哪个 最贵 两千 以上 2010年 没有 除了 云雀 手机 9999 ago years"""


def assert_is_grounded(context, reply):
    """Check that an answer follows from its query, and that the graph has each fact it cites."""
    direct = answer_query(context, reply.query, NOW)
    assert (direct.answers, direct.rows, direct.total) == (reply.answers, reply.rows, reply.total)
    for cited in reply.facts:
        at = parse_instant(cited.valid_from or "1900")
        facts = [fact for fact in GRAPH.facts(cited.subject, at) if fact.relation == cited.relation]
        assert {cited.object, Value(cited.object, cited.unit)} & {fact.object for fact in facts}


def test_any_jumble_of_words_gets_a_grounded_answer_or_none(context):
    seen = Counter()

    @given(
        st.lists(st.sampled_from(_PIECES.split()), max_size=12),
        st.sampled_from([None, "Lark", "nobody"]),
        st.booleans(),
    )
    def converse(pieces, topic, picks_option):
        dialogue = DialogueManager(context, topic)
        reply = dialogue.say(" ".join(pieces), NOW)
        if reply.action == "clarify" and picks_option:
            option = reply.options[-1]
            reply = dialogue.choose(option, NOW)
            assert (reply.action, reply.query) in (("answer", option.query), ("hand_off", None))
        elif reply.action in ("clarify", "ask_slot"):
            reply = dialogue.say(" ".join(pieces[::-1]), NOW)
        if reply.action == "answer" and not reply.query:  # small talk
            assert (reply.answers, reply.facts) == ([], [])
            return
        if reply.action == "answer":
            assert_is_grounded(context, reply)
        else:
            assert (reply.answers, reply.facts, reply.query) == ([], [], None)
        assert bool(reply.options) == (reply.action == "clarify")
        assert [turn.turn for turn in dialogue.turns] == list(range(len(dialogue.turns)))
        assert dialogue.turns[-1].action == reply.action
        seen.update({reply.action: 1, "facts": len(reply.facts)})

    converse()
    assert min(seen["answer"], seen["facts"], seen["hand_off"]) >= 5  # so the checks above did run


def test_a_choice_is_not_answered_with_yes_or_no(context):
    chosen = answered(DialogueManager(context), "was Heat directed by Scott or by Mann?")
    with_unknown_name = DialogueManager(context).say("is Acme from Sweden or Norway?", NOW)
    assert (chosen.answers, with_unknown_name.answers) == (["Mann"], [])


def test_a_policy_that_needs_paths_sees_no_reading_without_one(context):
    question = "how many phones are there?"
    assert DialogueManager(context).say(question, NOW).answers == [3]
    assert DialogueManager(replace(context, needs_paths=True)).say(question, NOW).answers == []


def test_a_relation_of_an_unknown_name_brings_a_question_and_no_list(context):
    reply = DialogueManager(context).say("what is the birthplace of betimol", NOW)
    assert reply.action == "ask_slot"


def test_a_question_about_something_else_gets_no_yes_for_naming_the_topic(context):
    reply = DialogueManager(context, "Heat").say("will it rain on Heat tomorrow", NOW)
    assert reply.answers not in ([True], [False])
