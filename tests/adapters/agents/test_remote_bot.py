"""A bot that reaches its log through `pliant serve`."""

import os

import pytest

from pliant import Bot, InputError, PliantError
from pliant.streams.log.topics import Topic
from tests.adapters.agents.library import COPIES, OPERATOR, READER, lookup
from tests.harness.marks import kafka_if_exhaustive
from tests.harness.processes import free_port, wait_for
from tests.harness.processor_driver import add
from tests.harness.serving import TOKEN, serving
from tests.models.nlu.library import DELTAS

AUTHOR = "who is the author of Salt Roads?"


@kafka_if_exhaustive
def test_it_follows_facts_and_versions_and_outlasts_the_server(either):
    either.send_graph(*DELTAS)
    either.start_worker()
    wait_for(either.versions, "a version")
    port, tokens = free_port(), {"PLIANT_OPERATOR_TOKEN": OPERATOR}
    with serving(either, port=port, **tokens) as client:
        bot = Bot(str(client.base_url), config=either.config, token=OPERATOR)
        wait_for(lambda: bot.start().say(AUTHOR).answers == ["Ines Okoro"], "the graph")
    dialogue = bot.start("u1")
    assert dialogue.say(COPIES).action != "answer"
    dialogue.feedback(source="agent", query=lookup("Salt Roads", "qz7"))
    either.send_graph(add("Salt Roads", "author", "Mei Arden"))
    with serving(either, port=port, **tokens), bot:
        wait_for(lambda: bot.start().say(COPIES).answers == [14], "the correction to come back")
        wait_for(lambda: "Mei Arden" in bot.start().say(AUTHOR).answers, "the new fact")
        own = [beat for beat in either.log.heartbeats() if beat.pid == os.getpid()]
        assert [beat.role for beat in own] == ["bot"]


def test_a_clients_token_records_turns_and_ratings_but_no_resolution(served, monkeypatch):
    monkeypatch.setenv("PLIANT_TOKEN", TOKEN)
    with Bot(served.url, config=served.config) as bot:
        dialogue = bot.start("u1")
        dialogue.say(AUTHOR)
        with pytest.raises(InputError, match="operator's token"):
            dialogue.feedback(source="agent", answers=["Mei Arden"])
        dialogue.feedback(success=True)
    for topic in (Topic.DIALOGUE_TURNS, Topic.FEEDBACK):
        assert dialogue.id in [event["dialogue"] for event in served.tail(topic)]


@pytest.mark.parametrize("token", [None, "wrong", READER])
def test_no_other_token_gets_the_graph(served, token):
    with pytest.raises(PliantError, match="PLIANT_TOKEN"):
        Bot(served.url, config=served.config, token=token)


def test_no_topic_with_users_words_can_be_read(served):
    response = served.client.get("/v1/log/records", params={Topic.DIALOGUE_TURNS.value: 0})
    assert response.content == b"\x82\xa7records\x90\xa9positions\x80"


def test_a_wrong_address_is_named(served):
    with pytest.raises(PliantError, match="cannot reach"):
        Bot(f"http://127.0.0.1:{free_port()}", config=served.config)
    with pytest.raises(PliantError, match="404"):
        Bot(f"{served.url}/elsewhere", config=served.config, token=TOKEN)
