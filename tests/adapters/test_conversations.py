"""Conversations with a `Bot` and over HTTP, through the shipped parser."""

import re

import pytest

from pliant import InputError
from pliant.adapters.bot import context_of
from pliant.adapters.conversation_store import ConversationStore
from pliant.models.dialogue.conversation import Origin, dump_context, load_context
from pliant.models.dialogue.readings import Question, first_reply, likeliest_readings
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.previous import Previous, dump_previous
from pliant.models.online.examples import Example
from pliant.models.query.query import lookup
from pliant.models.query.validation import dump_query
from pliant.models.training.regression_replay import RegressionReplay
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now
from tests.harness.serving import serving
from tests.harness.system import System
from tests.models.nlu.library import BOOKS, DELTAS

QUARTO = ["Glass Orchard", "Nine Bridges", "Salt Roads", "Winter Post"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with System(tmp_path_factory.mktemp("library")) as system:
        system.send_graph(*DELTAS)
        system.settle()
        system.silent = system.bot(record=False)
        yield system


def ask(bot, text, **options):
    """Return the answer to a question, confirming the bot's first option if it offers some."""
    dialogue = bot.start("u", **options)
    reply = dialogue.say(text)
    return dialogue.choose(reply.options[0]) if reply.options else reply


@pytest.mark.parametrize(
    "turns",
    [
        [
            ("which books have the publisher Quarto?", QUARTO),
            ("which of those have over 300 pages?", ["Salt Roads", "Winter Post"]),
            ("how many?", [2]),
            ("and for Folio House?", [2]),
            ("which ones?", ["Iron Garden", "Paper Moons"]),
        ],
        [
            ("how many pages does Low Tide have?", [180]),
            ("and Winter Post?", [540]),
            ("thanks!", []),
            ("no, I meant Salt Roads", [320]),
            ("who is its author?", ["Ines Okoro"]),
            ("what is her country?", ["Ghana"]),
        ],
        [("who was the chief of Quarto in 2005?", ["Ada Moss"]), ("and in 2020?", ["Bo Lind"])],
        [
            ("which books have over 500 pages?", ["Iron Garden", "Winter Post"]),
            ("who is the author of the second one?", ["Piet Halvar"]),
        ],
        [
            ("which books have the publisher Quarto?", QUARTO),
            ("how many books are there?", [7]),
            ("which book has the most pages?", ["Iron Garden"]),
        ],
    ],
    ids=["narrowing", "replacing", "time", "ordinal", "change of topic"],
)
def test_a_follow_up_is_read_with_the_last_answer(library, turns, request):
    for question, expected in turns:
        reply = ask(library.silent, question, conversation=request.node.name)
        assert (reply.action, sorted(reply.answers)) == ("answer", expected), question


@pytest.mark.parametrize("question", ["and Moby Dick?", "who is the author of Moby Dick?"])
def test_an_unknown_name_never_falls_back_on_the_last_topic(library, question):
    first = ask(library.silent, "who is the author of Low Tide?")
    for text in (question, "and its publisher?"):
        first = library.silent.start(context=first.context).say(text)
        assert first.action != "answer"
        assert all("Low Tide" not in option.label for option in first.options)


def test_what_builds_on_an_option_that_nobody_picked_is_only_offered(library):
    answered = load_context(ask(library.silent, "which books have the publisher Quarto?").context)
    guessed = dump_context(answered._replace(origin=Origin(is_guess=True)))
    dialogue = library.silent.start(context=guessed)
    reply = dialogue.say("how many is that?")
    assert (reply.action, dialogue.choose(reply.options[0]).answers) == ("clarify", [4])
    assert library.silent.start(context=guessed).say("how many books are there?").answers == [7]
    assert load_context(reply.context).origin.is_guess


def test_an_unknown_name_clears_the_context_within_a_dialogue_too(library):
    context = ask(library.silent, "who is the author of Low Tide?").context

    def after_unknown_name(question, text):
        dialogue = library.silent.start(context=context)
        assert dialogue.say(question).action == "ask_slot"
        return dialogue.say(text)

    assert not after_unknown_name("who is the author of Moby Dick?", "and its publisher?").answers
    asked = "who is the publisher of Moby Dick?"
    assert after_unknown_name(asked, "ok then, Salt Roads").answers == ["Quarto"]


def test_a_count_after_a_question_back_is_a_new_question(library):
    dialogue = library.silent.start()
    assert dialogue.say("who is the author of Moby Dick?").action == "ask_slot"
    assert dialogue.say("how many books are there?").answers == [7]


def test_a_place_that_the_last_answer_lacks_is_not_answered(library):
    listed = ask(library.silent, "which books have over 500 pages?")
    second = ask(library.silent, "who is the publisher of the second one?", context=listed.context)
    assert second.answers == [BOOKS[listed.answers[1]][1]]
    for last, text in ((listed, "who is the author of the fifth one?"), (second, "and the first?")):
        assert library.silent.start(context=last.context).say(text).action != "answer"


def test_conversations_are_apart_and_an_empty_context_starts_a_new_topic(library):
    bot = library.silent
    ask(bot, "how many pages does Low Tide have?", conversation="a")
    ask(bot, "who is the author of Low Tide?", conversation="b")
    assert ask(bot, "and Winter Post?", conversation="a").answers == [540]
    assert ask(bot, "and Winter Post?", conversation="b").answers == ["Piet Halvar"]
    assert not bot.start(conversation="a", context="").say("and Salt Roads?").answers


def test_a_server_continues_a_conversation_that_it_has_never_seen(library):
    first = ask(library.silent, "how many pages does Low Tide have?")
    with serving(library) as client:
        body = {"text": "and Winter Post?", "context": first.context}
        reply = client.post("/v1/dialogues", json=body).json()["reply"]
        refused = client.post("/v1/dialogues", json=body | {"context": first.context[5:]})
    assert reply["answers"] == [540]
    assert reply["context"] not in ("", first.context)
    assert (refused.status_code, "`context`" in refused.json()["detail"]) == (422, True)
    with pytest.raises(InputError, match="`context`"):
        library.silent.start(context="nonsense")


def test_a_typed_query_can_be_followed_up(library):
    where = {"kind": "compare", "column": {"path": [{"relation": "pages"}]}, "operator": "<"}
    first = library.silent.query({"type": "book", "where": where | {"value": 200}})
    assert ask(library.silent, "how many is that?", context=first.context).answers == [2]


def test_the_examples_of_what_the_bot_can_do_are_answered(library):
    reply = library.silent.start().say("what can you do?")
    examples = re.findall(r"[A-Z][^?]*\?", reply.text.partition("For example: ")[2])
    assert (reply.action, reply.answers, len(examples) >= 3) == ("answer", [], True)
    assert all(library.silent.start().say(example).answers for example in examples)


def test_small_talk_is_not_recorded_and_a_correction_is_feedback(system):
    system.send_graph(*DELTAS)
    system.settle()
    bot = system.bot()
    for text in ("hello", "thank you", "bye"):
        dialogue = bot.start("u", conversation="c")
        assert dialogue.say(text).action == "answer"
        dialogue.feedback(success=True)
    bot.flush()
    assert system.tail(Topic.DIALOGUE_TURNS) == system.tail(Topic.FEEDBACK) == []

    ask(bot, "who is the author of Low Tide?", conversation="c")
    ask(bot, "sorry, I meant the publisher", conversation="c")  # the user's own slip
    guessed = bot.start("u", conversation="c")
    if guessed.say("who wrote Low Tide?").options:
        guessed.choose(guessed.options[0])
    meant = ask(bot, "no, I meant the publisher", conversation="c")
    bot.flush()
    (event,) = system.tail(Topic.FEEDBACK)
    assert meant.answers == ["Folio House"]
    assert (event["dialogue"], event["success"], event["source"]) == (guessed.id, False, "user")
    assert event["query"] == meant.query
    assert meant.correction == {"dialogue": guessed.id, "query": meant.query}
    assert "Low Tide" in system.tail(Topic.DIALOGUE_TURNS)[-3]["previous"]


def test_a_follow_up_is_read_with_its_context_for_staff_and_for_the_gate(library):
    before = dump_previous(Previous(lookup("Low Tide", ("pages",)), total=1))
    question, meant = Question("and Salt Roads?", previous=before), lookup("Salt Roads", ("pages",))
    context = context_of(library.silent.subscription, library.silent.settings)
    assert likeliest_readings(context, question, now())[0].query == meant
    assert first_reply(context, question, now()).answers == [320]
    label = ParserLabel(dump_query(meant), previous=before)
    replay = RegressionReplay(context, context.graph, {}, str, now())
    example = Example(0, question.text, None, None, parse=label)
    assert replay.play(context.bundle, example).result == "right"


def test_a_name_that_is_given_later_is_recorded_with_the_words_that_it_replaces(system):
    system.send_graph(*DELTAS)
    system.settle()
    dialogue = (bot := system.bot()).start("u")
    assert dialogue.say("who is the author of Moby Dick?").action == "ask_slot"
    assert dialogue.say("no, I meant Low Tide").answers == ["Ines Okoro"]
    bot.flush()
    (turn,) = [turn for turn in system.tail(Topic.DIALOGUE_TURNS) if turn.get("unknown_name")]
    assert (turn["unknown_name"], turn["entity"]) == ("Moby Dick", "Low Tide")


def test_the_least_recently_used_conversations_make_room():
    store = ConversationStore(seconds=600, max_characters=5000)
    for n in range(100):
        store.put(f"c{n}", "x" * 500)
        store.get("c0")
    assert [n for n in range(100) if store.get(f"c{n}")] == [0, 96, 97, 98, 99]
