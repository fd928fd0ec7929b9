import pytest

from pliant import Action, Candidate, Entity, InputError, Neighbour, Option, Settings
from pliant.adapters.model_provider import BundledModels
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.nlg.templates import Templates
from pliant.models.dialogue.option_matching import read_choice
from pliant.models.embeddings import NgramEncoder
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.featurizer import Featurizer
from tests.harness.processor_driver import START, add, entity, graph_of

GRAPH = graph_of(
    entity("m1", "Heat"),
    entity("m2", "Solaris", type="film"),
    entity("b2", "Solaris", type="novel"),
    entity("m3", "$entity {0} Rising"),
    entity("p7", "Goldenthal"),
    {"op": "relation", "relation": "composer", "examples": ["who scored it?"]},
    add("m1", "composer", "p7"),
    *(
        add("m1", relation, f"{relation}-1")
        for relation in ("director", "editor", "producer", "writer")
    ),
    {"op": "set", "subject": "m1", "relation": "budget", "value": 60, "unit": "million USD"},
    add("m1", "distributor", "gone", valid_from=1, valid_to=2),
    add("m2", "language", "Russian"),
    add("b2", "language", "Polish"),
    add("m3", "language", "$answers"),
)
PROVIDER = BundledModels("ngram")
BUNDLE = ModelBundle(
    7, Featurizer(PROVIDER.built_in_base(), NgramEncoder()), {}, parser=PROVIDER.parser()
)
VAGUE = "who worked on Heat"


def manager(topic=None, head=None, graph=GRAPH, templates=None):
    context = DialogueContext(
        graph, GRAPH.taxonomy, BUNDLE, head or Settings().rule, templates or Templates(), 6
    )
    return DialogueManager(context, topic)


def test_a_clear_question_is_answered_with_no_dialogue_ever_seen():
    dialogue = manager()
    reply = dialogue.say("who scored Heat?", START)
    assert (reply.action, reply.answers, reply.version) == ("answer", ["p7"], 7)
    assert reply.text == "Heat, composer: Goldenthal."
    assert [turn.action for turn in dialogue.turns] == [
        "retrieve_entity",
        "retrieve_relation",
        "answer",
    ]
    assert (dialogue.turns[0].text, dialogue.turns[0].mention) == ("who scored Heat?", "Heat")
    assert {turn.probability for turn in dialogue.turns} == {1.0}


def test_a_value_is_answered_as_itself():
    reply = manager("m1").say("what is the budget of it", START)
    assert (reply.answers, reply.text) == ([60], "Heat, budget: 60 million USD.")


def test_a_missing_entity_is_asked_for_once():
    dialogue = manager()
    assert dialogue.say("who scored it?", START).action == "ask_slot"
    assert dialogue.say("Heat", START).answers == ["p7"]
    lost = manager()
    assert [lost.say(text, START).action for text in ("who scored it?", "Zzyzx")] == [
        "ask_slot",
        "hand_off",
    ]


@pytest.mark.parametrize(
    "question", ["will it rain on Heat tomorrow", "what is the language of Heat"]
)
def test_what_the_entity_does_not_have_is_not_answered_with_something_else(question):
    assert manager().say(question, START).action in ("clarify", "hand_off")
    assert manager().say("what is the editor of Heat", START).answers == ["editor-1"]


def test_a_fact_that_has_ended_is_not_an_answer():
    reply = manager().say("what is the distributor of Heat", START)
    assert (reply.answers, reply.text) == ([], "I have no distributor for Heat.")
    assert manager().say("what is the distributor of Heat", 1_500_000).answers == ["gone"]


def test_namesakes_are_offered_with_what_tells_them_apart():
    dialogue = manager()
    reply = dialogue.say("what is the language of Solaris", START)
    assert sorted(reply.options, key=lambda option: option.entity) == [
        Option("language of Solaris (novel)", "b2", None),
        Option("language of Solaris (film)", "m2", None),
    ]
    assert dialogue.say("the film", START).answers == ["Russian"]


def test_a_choice_is_recorded_on_the_next_turn():
    dialogue = manager()
    options = dialogue.say(VAGUE, START).options
    assert [option.entity for option in options] == [None] * 3
    assert dialogue.say("the second one", START).answers == [f"{options[1].relation}-1"]
    assert [turn.chosen for turn in dialogue.turns] == [None, None, 1, None]


@pytest.mark.parametrize("reply", ["not the first", "No, not {}", "不是{}"])
def test_an_option_that_is_denied_by_name_is_ruled_out(reply):
    dialogue = manager()
    denied = dialogue.say(VAGUE, START).options[0].relation
    following = dialogue.say(reply.format(denied), START)
    remaining = {following.relation, *(option.relation for option in following.options)} - {None}
    assert remaining
    assert denied not in remaining


@pytest.mark.parametrize(
    ("topic", "question"),
    [
        ("m1", "who is the director of Casablanca?"),
        ("m1", "who is the director of casablanca"),
        ("m1", "华为的director"),
        (None, "who is the director of Heat 2"),
        (None, "who is the director of Heat Returns"),
    ],
)
def test_an_entity_that_the_graph_lacks_is_not_answered_as_one_that_it_has(topic, question):
    assert manager(topic).say(question, START).action == "ask_slot"
    assert manager("m1").say("and the director?", START).answers == ["director-1"]


def test_refused_options_never_come_back():
    dialogue, offered = manager(), []
    reply = dialogue.say(VAGUE, START)
    while reply.action == "clarify":
        offered += [option.relation for option in reply.options]
        reply = dialogue.choose(None, START)
    assert len(offered) == len(set(offered)) >= 3
    assert reply.relation not in offered


def test_misuse_is_named_and_leaves_the_dialogue_as_it_was():
    dialogue = manager()
    with pytest.raises(InputError, match="nothing to choose"):
        dialogue.choose(None, START)
    with pytest.raises(InputError, match="limit is 2000"):
        dialogue.say("x" * 2001, START)
    reply = dialogue.say(VAGUE, START)
    with pytest.raises(InputError, match="not one of"):
        dialogue.choose(Option("other", None, "other"), START)
    assert dialogue.choose(reply.options[0], START).action == "answer"
    with pytest.raises(InputError, match="has ended"):
        dialogue.say("and the editor?", START)


def test_no_head_can_retrieve_a_pair_a_third_time():
    class Stubborn:
        def choose(self, situation, allowed):
            again = Action("retrieve_relation", situation.belief.readings[:1])
            return (again if again in allowed else Action("hand_off")), 0.5

    class Cheating:
        def choose(self, situation, allowed):
            return Action("retrieve_relation", situation.belief.readings[:1]), 1.0

    dialogue = manager(head=Stubborn())
    dialogue.say("who scored Heat?", START)
    assert [turn.action for turn in dialogue.turns[1:]] == ["retrieve_relation"] * 2 + ["hand_off"]
    assert dialogue.turns[1].probability == 0.5
    with pytest.raises(ValueError, match="masked"):
        manager(head=Cheating()).say("who scored Heat?", START)


def test_any_database_can_stand_behind_a_graph_view():
    class Inventory:
        def candidates(self, question, constraints):
            return [Candidate(Entity("sku1", "Kettle"), ("price", "wattage"))]

        def neighbours(self, entity, relation, during):
            return [Neighbour(f"{entity}-{relation}", "2 kW")]

    assert manager(graph=Inventory()).say("what is the wattage", START).answers == ["sku1-wattage"]


def test_names_stay_text_inside_templates():
    reply = manager("m3", templates=Templates(answer="$answers / $entity")).say(
        "which language", START
    )
    assert reply.text == "$answers / $entity {0} Rising"


@pytest.mark.parametrize(
    ("reply", "choice"),
    [("1", 0), ("one", 0), ("Number 2.", 1), ("the last one", 2), ("editor please", 1),
     ("None of these", -1), ("no", -1), ("yes", None), ("not the first", None),
     ("4", None), ("Heat", None), ("", None)],
)  # fmt: skip
def test_reads_a_typed_choice(reply, choice):
    assert read_choice(reply, ["composer of Heat", "editor of Heat", "writer of Heat"]) == choice
