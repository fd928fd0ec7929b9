"""One bot for graph questions and stock replies, through a real worker."""

import shutil

import pytest

from pliant import InputError
from pliant.models.graph.elements import StockReply
from pliant.models.graph.paths import path_key
from pliant.models.registry.manifest import Manifest
from pliant.models.responses.transcripts import Exchange, ServedTurn
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.scoreboard import Scoreboard
from pliant.streams.controller.shifts import request_domain
from pliant.streams.events import internal
from pliant.streams.log.topics import Topic
from tests.harness.controller_rig import ControllerRig
from tests.harness.system import System
from tests.models.nlu.library import DELTAS
from tests.models.responses import bikes

pytestmark = pytest.mark.xdist_group("mixed")

SETTINGS = {"encoder": "english", "replies": {"hand_off_share": 0}}
HELP = {
    "returns": "You can return any item within 30 days.",
    "hours": "We are open from nine to six, Monday to Saturday.",
}
TAUGHT = {"what is your returns policy?": "returns", "when are you open?": "hours"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, english):
    with System(tmp_path_factory.mktemp("mixed"), **SETTINGS) as system:
        system.send_graph(*DELTAS, *(bikes.declaration(*pair, "help") for pair in HELP.items()))
        bikes.declare(system)
        bikes.send(system, range(10))
        for text, reply in TAUGHT.items():
            turn = {"turn": 0, "action": "reply", "domain": "help", "text": text, "reply": reply}
            system.send(Topic.DIALOGUE_TURNS, [turn | {"dialogue": reply}])
            system.send(Topic.FEEDBACK, [{"dialogue": reply, "success": True, "source": "agent"}])
        system.settle()
        yield system


@pytest.fixture
def shop(trained, tmp_path):
    shutil.copytree(trained.address, tmp_path / "log")
    with System(tmp_path, **SETTINGS) as system:
        yield system


def examples(system, task):
    state = AdminClient(system.log).controller.state
    return (state.domains[task].task if task in state.domains else state.parser.task).examples


def test_each_side_keeps_its_context_while_the_other_replies(trained):
    bot, context, said = trained.bot(record=False), "", []
    for text in (
        "what is the capital of Peru?",
        "who is the author of Low Tide?",
        "can I return something that I bought?",
        "and of Paper Moons?",
        "I want to hire a bike",
        "how many pages does Salt Roads have?",
        "three of them",
    ):
        reply = bot.start(context=context).say(text)
        context = reply.context
        said.append(reply.reply or reply.answers)
    assert said == [[], ["Ines Okoro"], "returns", ["Mei Arden"], "ask_count", [320], "ask_date"]


def test_a_stock_reply_is_an_answer_that_ends_the_dialogue_unless_its_domain_is_kept_out(shop):
    dialogue = shop.bot().start()
    reply = dialogue.say("what is your returns policy?")
    assert (reply.action, reply.text, reply.domain) == ("answer", HELP["returns"], "help")
    with pytest.raises(InputError, match="has ended"):
        dialogue.say("thanks")
    shop.configure(replies={"domains": []})
    assert shop.bot().start().say("what is your returns policy?").reply is None


def test_feedback_teaches_the_side_that_should_have_replied(shop):
    bot = shop.bot()
    bot.start("u1", conversation="c").say("I want to hire a bike")
    second = bot.start("u1", conversation="c")
    second.say("just one please")
    second.feedback(success=True, source="agent")
    lost = bot.start("u2")
    assert lost.say("does the author of Low Tide give refunds?").reply is None
    with pytest.raises(InputError, match="no domain has a reply 'refund'"):
        lost.feedback(reply="refund")
    lost.feedback(reply="returns", source="agent")
    taken = bot.start("u3")
    assert taken.say("when are you open?").reply == "hours"
    taken.feedback(answers=["Quarto"], source="agent")
    bot.flush()
    shop.settle()
    assert examples(shop, "domain:bikes")[second.id].transcript == (
        Exchange("I want to hire a bike", "ask_count"),
        Exchange("just one please", "ask_date", "ask_date"),
    )
    assert examples(shop, "domain:help")[lost.id].transcript[-1].right == "returns"
    assert examples(shop, "parser")[taken.id].question == "when are you open?"
    assert shop.tail(Topic.DEAD_LETTERS) == []

    (scoreboard := Scoreboard(shop.log)).catch_up(ignored=())
    scores = {row["task"]: row for row in scoreboard.report()["by_task"]}
    assert [scores["domain:bikes"][key] for key in ("dialogues", "labelled")] == [2, 1]
    assert scores["domain:help"]["wrong_at_once"] == 1


def test_staff_correct_a_list_of_faqs_in_a_chat_and_the_next_version_has_it(shop):
    asked = "when are you open to taking back a gift?"
    assert shop.bot(record=False).start().say(asked).reply == "hours"
    lines = f"what is your returns policy?\n/good\n{asked}\n/bad\n/reply refund\n/reply returns\n"
    notes = shop.cli("chat", "--no-wait", stdin=lines).stderr.splitlines()[1:]
    assert notes[:2] == ["Noted."] * 2
    assert "'refund'" in notes[2]
    assert notes[3].startswith("The label is sent")
    shop.settle()
    assert shop.bot(record=False).start().say(asked).reply == "returns"


@pytest.mark.parametrize("flags", [(), ("--task", "domain:help")])
def test_a_rollback_brings_back_neither_a_withdrawn_reply_nor_an_old_wording(shop, flags):
    def replies():
        shop.settle()
        bot = shop.bot(record=False)
        return [bot.start(domain="help").say(text) for text in TAUGHT]

    before = shop.manifest().domains
    shop.send_graph(bikes.declaration("returns", "No returns after 14 days.", "help"))
    assert replies()[0].text == "No returns after 14 days."
    assert shop.versions()[-1].revised_replies == {}
    shop.cli("rollback", *flags)
    assert [reply.text for reply in replies()] == ["No returns after 14 days.", HELP["hours"]]
    assert shop.manifest().domains == before
    shop.send_graph(bikes.declaration("hours", None, "help"))
    withdrawn = replies()[1]
    assert (withdrawn.action, list(withdrawn.suggestions)) == ("hand_off", ["returns"])


class DomainRig(ControllerRig):
    """Makes up a domain's selectors, and how well they do."""

    def __init__(self):
        super().__init__([], internal.ControllerSettings())
        self.state = self.controller.state
        self.feed_controller([internal.ReplyEntry(1, StockReply(path_key(["help", "a"]), "A"))])

    def fit(self, selector):
        request = self.state.domains["domain:help"].request
        fitted = internal.DomainFitted("domain:help", request.request_id, 0, selector)
        self.deliver(fitted)

    def serve(self, count, wrong_one_in):
        for n in range(count):
            self.dialogues += 1
            served = (ServedTurn(self.state.versions.live, False, n % wrong_one_in != 0),)
            about = (f"d{self.dialogues}", 1, "help", (), f"u{self.dialogues}", False, served)
            self.feed_controller([internal.TranscriptEntry(*about)])


@pytest.mark.parametrize("is_released", [True, False])
def test_a_fall_rolls_back_the_selector_that_it_began_with_or_else_brings_a_refit(is_released):
    rig = DomainRig()
    rig.fit("good")
    rig.serve(200, wrong_one_in=10)
    assert rig.state.domains["domain:help"].request is None
    if is_released:
        list(request_domain(rig.state, "domain:help", "examples"))
        rig.fit("bad")
    rig.serve(60, wrong_one_in=2 if is_released else 1)
    assert rig.state.versions.manifest == Manifest(domains={"domain:help": "good"})
    if is_released:
        assert (rig.versions[-1].stage, rig.versions[-1].tasks) == ("rolled_back", ("domain:help",))
    else:
        assert rig.shifts[-1].reason == "success_fell"
