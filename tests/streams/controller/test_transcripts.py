"""What the dialogue joiner and the controller make of turns in a domain of stock replies."""

import pytest

from pliant.models.graph.elements import StockReply
from pliant.models.graph.paths import path_key
from pliant.models.release.offline_gate import DomainEvidence
from pliant.models.responses.transcripts import MAX_REPLIES, Exchange
from pliant.models.time import HOUR
from pliant.streams.controller.controller import Controller
from pliant.streams.controller.learners.response_domains import MAX_UNDECLARED_DOMAINS
from pliant.streams.events import internal
from pliant.streams.events.envelopes import result_outputs
from pliant.streams.log.topics import Topic
from pliant.streams.processors.dialogue_joiner import DialogueJoiner
from tests.harness.processor_driver import ProcessorDriver, entries, ingest, of_topic, replays

TURNS = [
    {"turn": 0, "action": "reply", "text": "hi", "reply": "hello"},
    {"turn": 1, "action": "hand_off", "text": "a tandem?"},
    {"turn": 2, "action": "reply", "text": "ok", "reply": "bye"},
]


def scenario(feedback, turns=TURNS):
    about = {"dialogue": "d"}
    return entries(
        Topic.DIALOGUE_TURNS, [about | {"domain": "x"} | each for each in turns]
    ) + entries(Topic.FEEDBACK, [about | each for each in feedback])


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [
        ([{"success": True}], [("hello", "hello"), (None, None), ("bye", "bye")]),
        ([{"success": True, "turn": 0}], [("hello", "hello")]),
        ([{"success": True}, {"success": False, "turn": 2}], [("hello", "hello")]),
        ([{"reply": "no", "turn": 1}], [("hello", None), ("no", "no")]),
        ([{"reply": "more"}], [("hello", None), (None, None), ("bye", "more")]),
        (
            [{"reply": "a", "turn": 0, "source": "agent"}, {"reply": "b", "turn": 0}],
            [("hello", "a")],
        ),
        ([{"success": True}, {"success": False}], []),
    ],
)
def test_only_what_a_person_confirmed_is_a_label_in_any_order_of_arrival(feedback, expected):
    for driver in replays(DialogueJoiner, Topic.DIALOGUE_LOG, scenario(feedback)):
        driver.wait(HOUR)
        published = driver.published(Topic.LEARNING_LOG)
        transcript = published[-1].transcript if published else ()
        assert [(each.reply, each.right) for each in transcript] == expected
        assert {each.topic for each in driver.outputs} <= {Topic.LEARNING_LOG}


def test_a_dialogue_keeps_to_one_domain_and_a_reply_needs_one():
    driver = ProcessorDriver(DialogueJoiner, Topic.DIALOGUE_LOG)
    driver.feed(*scenario([], [TURNS[0], TURNS[2] | {"domain": "y"}]))
    assert driver.published(Topic.DEAD_LETTERS)[0].reason == "its dialogue is in the domain x"
    refused = of_topic(
        ingest(Topic.DIALOGUE_TURNS, TURNS[0] | {"dialogue": "d"}), Topic.DEAD_LETTERS
    )
    assert refused[0].reason == "a stock reply needs its `domain`"


def declared(reply, revision=1):
    return internal.ReplyEntry(revision, StockReply(path_key(["x", reply]), f"text {revision}"))


def labelled(dialogue, user=None, domain="x"):
    return internal.TranscriptEntry(dialogue, 1, domain, (Exchange("hi", "a", "a"),), user, False)


def fit(driver, job, evidence=None):
    result = internal.DomainFitted(
        job.task, job.request_id, job.sample.changes, f"#{job.request_id}", evidence
    )
    outputs = driver.feed(*(each.event for each in result_outputs(result)))
    return [each.stage for each in of_topic(outputs, Topic.POLICY_VERSIONS)]


@pytest.fixture
def controller():
    driver = ProcessorDriver(Controller, Topic.LEARNING_LOG)
    driver.feed(declared("a"))
    fit(driver, driver.processor.job().work)
    return driver


def test_the_gate_refuses_a_selector_that_loses_held_out_turns(controller):
    controller.feed(labelled("1"))
    assert fit(controller, controller.processor.job().work, DomainEvidence(50, 40, 2, 9)) == [
        "rejected"
    ]
    controller.feed(labelled("2"))
    controller.restart()
    assert fit(controller, controller.processor.job().work, DomainEvidence(50, 40, 3, 4)) == [
        "live"
    ]


def test_a_fit_to_an_older_library_is_asked_for_again(controller):
    controller.feed(labelled("1"))
    running = controller.processor.job().work
    controller.feed(declared("a", 3), declared("a", 2))
    assert fit(controller, running) == []
    assert controller.processor.job().work.library == {"a": "text 3"}


def test_one_user_alone_teaches_a_domain_nothing(controller):
    controller.feed(*(labelled(str(n), "u1") for n in range(20)))
    assert not controller.processor.has_job
    controller.feed(labelled("other", "u2"))
    assert controller.processor.has_job


def test_libraries_and_undeclared_domains_are_bounded(controller):
    controller.feed(*(declared(str(n)) for n in range(MAX_REPLIES)))
    controller.feed(*(labelled(str(n), domain=f"typo{n}") for n in range(100)))
    (letter,) = controller.published(Topic.DEAD_LETTERS)
    assert (letter.topic, letter.reason) == ("graph-deltas", "its domain already has 300 replies")
    assert len(controller.processor.state.domains) == 1 + MAX_UNDECLARED_DOMAINS
