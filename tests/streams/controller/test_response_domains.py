"""Stock replies through the whole loop."""

import pytest

from pliant import InputError
from pliant.models.responses.selector import Network
from pliant.streams.client.admin import AdminClient
from pliant.streams.log.topics import Topic
from tests.harness.challenger import submit_base
from tests.harness.pages import blocks, run_script
from tests.harness.processes import wait_for
from tests.harness.serving import TOKEN, serving
from tests.models.responses import bikes

NO_STAFF = {"replies": {"hand_off_share": 0}}


@pytest.fixture
def hire(system):
    system.configure(**NO_STAFF)
    bikes.declare(system)
    bikes.send(system, range(10))
    system.settle()
    return system


def examples(system):
    return AdminClient(system.log).controller.state.domains["domain:bikes"].task.examples


def test_ten_dialogues_bring_a_version_and_a_running_bot_picks_better_replies(either):
    either.configure(**NO_STAFF)
    bikes.declare(either)
    either.start_worker()
    wait_for(either.versions, "the library's version")
    bot = either.bot(record=False)
    first, before = bot.version, bikes.accuracy(bot)
    talk = bot.start(domain="bikes")
    bikes.send(either, range(10))
    either.wait_until_idle()
    latest = either.versions()[-1]
    wait_for(lambda: bot.version == latest.live, "the bot to swap")
    assert (latest.stage, latest.tasks, latest.reason) == ("live", ("domain:bikes",), "examples")
    assert before < 0.6
    assert bikes.accuracy(bot) > 0.9
    assert talk.say("hello").version == first
    assert {each["task"] for each in either.tail(Topic.SHIFTS)} == {"domain:bikes"}
    assert either.tail(Topic.REWARDS) == either.tail(Topic.DEAD_LETTERS) == []


def test_status_names_misspelt_replies_and_domains_until_they_are_declared(hire):
    bikes.send(hire, [10], relabel={"ask_date": "ask_dat"})
    bikes.send(hire, [11], domain="bkies")
    hire.settle()
    assert hire.cli_json("status")[0]["undeclared_replies"] == {
        "domain:bikes": ["ask_dat"],
        "domain:bkies": sorted({reply for _, reply in bikes.dialogue(11)}),
    }
    bikes.declare(hire, "bkies")
    hire.settle()
    warnings = [line for line in hire.cli("status").stdout.splitlines() if "library" in line]
    assert warnings == ["Used in domain:bikes, but not in its library: ask_dat"]


def test_a_person_takes_one_turn_and_their_reply_is_learned(hire):
    hire.configure(replies={"hand_off_share": 1})
    bot = hire.bot()
    talk = bot.start("u1", domain="bikes")
    for _ in range(40):
        if (reply := talk.say("zebra quantum?")).action == "hand_off":
            break
    assert (reply.action, reply.reply, len(reply.suggestions)) == ("hand_off", None, 3)
    with pytest.raises(InputError, match="has no reply 'refund'"):
        talk.feedback(reply="refund")
    talk.feedback(reply="price", source="agent")
    talk.say("thanks")
    bot.flush()
    hire.settle()
    last = examples(hire)[talk.id].transcript[-1]
    assert (last.said, last.reply, last.right) == ("zebra quantum?", "price", "price")
    (told,) = hire.cli_json("explain", talk.id)
    assert "zebra" in told["turns"][0]["text"]
    assert (told["outcome"], told["success"], told["scores"]) == ("stock replies", None, [])


def test_a_reworded_or_withdrawn_reply_goes_live_and_the_rest_stays_learned(hire):
    hire.send_graph(bikes.declaration("bye", "Ride safely!"), bikes.declaration("price", None))
    hire.settle()
    talk = hire.bot(record=False).start(domain="bikes")
    replies = [talk.say(said) for said, reply in bikes.dialogue(0) if reply != "price"]
    assert (replies[0].reply, replies[-1].text) == ("ask_count", "Ride safely!")
    assert "price" not in talk.say("what does it cost?").suggestions
    hire.send_graph(*(bikes.declaration(each, None) for each in bikes.LIBRARY))
    hire.settle()
    with pytest.raises(InputError, match=r"has no domain 'bikes' \(it has none\)"):
        hire.bot().start(domain="bikes")


def test_a_domain_is_rolled_back_alone_and_held_until_resumed(hire):
    good = hire.manifest().domains
    bikes.send(hire, range(10, 40), relabel={"bye": "price"})
    hire.settle()
    spoiled = bikes.accuracy(hire.bot(record=False))
    hire.cli("rollback", "--task", "domain:bikes")
    hire.settle()
    assert hire.manifest().domains == good
    assert spoiled < 0.85 < bikes.accuracy(hire.bot(record=False))
    hire.cli("resume")
    hire.settle()
    assert hire.manifest().domains != good


def test_a_forgotten_user_leaves_no_words_and_the_domain_is_refitted(hire):
    turn = {"turn": 0, "action": "reply", "reply": "bye", "text": "my name is Xyzzy"}
    hire.send(Topic.DIALOGUE_TURNS, [turn | {"dialogue": "x", "domain": "bikes", "user": "u9"}])
    hire.send(Topic.FEEDBACK, [{"dialogue": "x", "success": True}])
    bikes.send(hire, range(10, 14))
    hire.settle()
    assert "x" in examples(hire)
    assert "Rows to be refitted: 1" in hire.cli("forget", "--user", "u9").stdout
    hire.settle()
    assert hire.versions()[-1].reason == "user_removed"
    assert "x" not in examples(hire)
    assert not any(b"Xyzzy" in each.read_bytes() for each in (hire.folder / "log").iterdir())


def test_a_new_base_keeps_the_domains_that_came_during_its_rollout(hire):
    hire.configure(controller={"release": {"approval": True}})
    hire.open_shop()
    submit_base(hire, unknown=0.01)
    bikes.declare(hire, "scooters")
    hire.settle()
    hire.cli("approve", "--now")
    hire.settle()
    assert hire.versions()[-1].reason.startswith("new base")
    assert list(hire.manifest().domains) == ["domain:bikes", "domain:scooters"]


def test_a_failed_fit_holds_up_no_row_and_is_tried_again_after_a_restart(system, monkeypatch):
    def fail(*_):
        raise InputError("no memory")

    bikes.declare(system)
    with monkeypatch.context() as broken:
        broken.setattr("pliant.streams.trainer.trainer.fit_domain", fail)
        system.open_shop()
    assert system.versions()[-1].reason == "training failed: no memory"
    assert system.manifest().classifiers
    assert AdminClient(system.log).controller.counts()["failed_jobs"] == 1
    system.settle()
    assert AdminClient(system.log).controller.counts()["failed_jobs"] == 0
    assert list(system.manifest().domains) == ["domain:bikes"]


def test_over_http_only_an_operator_names_the_right_reply(hire):
    with serving(hire, PLIANT_OPERATOR_TOKEN=TOKEN) as client:
        body = {"domain": "bikes", "text": "I want to hire a bike"}
        started = client.post("/v1/dialogues", json=body).json()
        assert (started["reply"]["action"], started["reply"]["reply"]) == ("reply", "ask_count")
        path, named = f"/v1/dialogues/{started['dialogue']}", {"reply": "ask_date", "turn": 0}
        assert client.post(f"{path}/say", json={"text": "two"}).json()["reply"] == "ask_date"
        assert client.post(f"{path}/feedback", json=named).status_code == 403
        operator = {"Authorization": f"Bearer {TOKEN}"}
        assert client.post(f"{path}/feedback", json=named, headers=operator).status_code == 204
        assert client.post("/v1/dialogues", json={"domain": "cars"}).status_code == 422
    assert hire.tail(Topic.FEEDBACK)[-1].items() >= named.items()


def test_a_network_trained_on_the_log_is_what_later_fits_start_from(hire, monkeypatch):
    from pliant.adapters.training import response_model

    file = hire.folder / "own.safetensors"
    assert "needs 2 domains" in hire.cli("train", "--replies", file, check=False).stderr
    bikes.declare(hire, "scooters")
    bikes.send(hire, range(10), "scooters")
    hire.settle()
    monkeypatch.setattr(response_model, "STEPS", 10)
    response_model.train_network(AdminClient(hire.log).controller.state, hire.settings, file)
    hire.configure(replies={"network": str(file)})
    bikes.send(hire, range(10, 16))
    hire.settle()
    domains = hire.bot().subscription.bundle.domains
    own = Network.from_bytes(file.read_bytes()).weights["switch_skip"].tolist()
    assert [each.fit.weights["switch_skip"].tolist() == own for each in domains.values()] == [
        True,
        False,
    ]


def test_the_guide_runs_as_it_is_written(tmp_path, english):
    printed = run_script(blocks("docs/how-to/stock-replies.md", "sh")[0], tmp_path)
    assert "Which day do you need the bike?" in printed
