"""Stock replies, from their declaration to a running bot, through a real worker."""

import pytest

from pliant import InputError
from pliant.models.responses.selector import ResponseNetwork
from pliant.streams.client.admin import AdminClient
from pliant.streams.log.topics import Topic
from tests.harness.challenger import submit_base
from tests.harness.pages import blocks, run_script
from tests.harness.processes import wait_for
from tests.harness.serving import TOKEN, serving
from tests.models.responses import bikes

NO_STAFF = {"replies": {"hand_off_share": 0}}


@pytest.fixture
def rental(system):
    """A system that has learned the stock replies of a bike rental from ten dialogues."""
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
    dialogue = bot.start(domain="bikes")
    bikes.send(either, range(10))
    either.wait_until_idle()
    latest = either.versions()[-1]
    wait_for(lambda: bot.version == latest.live, "the bot to swap")
    assert (latest.stage, latest.tasks, latest.reason) == ("live", ("domain:bikes",), "examples")
    assert before < 0.6
    assert bikes.accuracy(bot) > 0.9
    assert dialogue.say("hello").version == first
    assert {each["task"] for each in either.tail(Topic.SHIFTS)} == {"domain:bikes"}
    assert either.tail(Topic.REWARDS) == either.tail(Topic.DEAD_LETTERS) == []


def test_status_names_misspelt_replies_and_domains_until_they_are_declared(rental):
    bikes.send(rental, [10], relabel={"ask_date": "ask_dat"})
    bikes.send(rental, [11], domain="bkies")
    rental.settle()
    assert rental.cli_json("status")[0]["undeclared_replies"] == {
        "domain:bikes": ["ask_dat"],
        "domain:bkies": sorted({reply for _, reply in bikes.dialogue(11)}),
    }
    bikes.declare(rental, "bkies")
    rental.settle()
    warnings = [line for line in rental.cli("status").stdout.splitlines() if "library" in line]
    assert warnings == ["Used in domain:bikes, but not in its library: ask_dat"]


def test_a_person_takes_one_turn_and_their_reply_is_learned(rental):
    rental.configure(replies={"hand_off_share": 1})
    bot = rental.bot()
    dialogue = bot.start("u1", domain="bikes")
    for _ in range(40):
        if (reply := dialogue.say("zebra quantum?")).action == "hand_off":
            break
    assert (reply.action, reply.reply, len(reply.suggestions)) == ("hand_off", None, 3)
    with pytest.raises(InputError, match="has no reply 'refund'"):
        dialogue.feedback(reply="refund")
    dialogue.feedback(reply="price", source="agent")
    dialogue.say("thanks")
    bot.flush()
    rental.settle()
    last = examples(rental)[dialogue.id].transcript[-1]
    assert (last.said, last.reply, last.right) == ("zebra quantum?", "price", "price")
    (explained,) = rental.cli_json("explain", dialogue.id)
    assert "zebra" in explained["turns"][0]["text"]
    assert (explained["outcome"], explained["success"], explained["scores"]) == (
        "stock replies",
        None,
        [],
    )


def test_a_reworded_or_withdrawn_reply_goes_live_and_the_rest_stays_learned(rental):
    rental.send_graph(bikes.declaration("bye", "Ride safely!"), bikes.declaration("price", None))
    rental.settle()
    dialogue = rental.bot(record=False).start(domain="bikes")
    replies = [dialogue.say(said) for said, reply in bikes.dialogue(0) if reply != "price"]
    assert (replies[0].reply, replies[-1].text) == ("ask_count", "Ride safely!")
    assert "price" not in dialogue.say("what does it cost?").suggestions
    rental.send_graph(*(bikes.declaration(each, None) for each in bikes.LIBRARY))
    rental.settle()
    with pytest.raises(InputError, match=r"has no domain 'bikes' \(it has none\)"):
        rental.bot().start(domain="bikes")


def test_a_domain_is_rolled_back_alone_and_held_until_resumed(rental):
    good = rental.manifest().domains
    bikes.send(rental, range(10, 40), relabel={"bye": "price"})
    rental.settle()
    spoiled = bikes.accuracy(rental.bot(record=False))
    rental.cli("rollback", "--task", "domain:bikes")
    rental.settle()
    assert rental.manifest().domains == good
    assert spoiled < 0.85 < bikes.accuracy(rental.bot(record=False))
    rental.cli("resume")
    rental.settle()
    assert rental.manifest().domains != good


def test_a_forgotten_user_leaves_no_words_and_the_domain_is_refitted(rental):
    turn = {"turn": 0, "action": "reply", "reply": "bye", "text": "my name is Xyzzy"}
    rental.send(Topic.DIALOGUE_TURNS, [turn | {"dialogue": "x", "domain": "bikes", "user": "u9"}])
    rental.send(Topic.FEEDBACK, [{"dialogue": "x", "success": True}])
    bikes.send(rental, range(10, 14))
    rental.settle()
    assert "x" in examples(rental)
    assert "Models to be refitted: 1" in rental.cli("forget", "--user", "u9").stdout
    rental.settle()
    assert rental.versions()[-1].reason == "user_removed"
    assert "x" not in examples(rental)
    files = [path for path in (rental.folder / "log").rglob("*") if path.is_file()]
    assert not any(b"Xyzzy" in path.read_bytes() for path in files)


def test_a_new_base_model_keeps_the_domains_that_came_during_its_rollout(rental):
    rental.configure(controller={"release": {"approval": True}})
    rental.open_shop()
    submit_base(rental, unknown=0.01)
    bikes.declare(rental, "scooters")
    rental.settle()
    rental.cli("approve", "--now")
    rental.settle()
    assert rental.versions()[-1].reason.startswith("new base")
    assert list(rental.manifest().domains) == ["domain:bikes", "domain:scooters"]


def test_a_failed_fit_holds_up_no_classifier_and_is_tried_again_after_a_restart(
    system, monkeypatch
):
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


def test_over_http_only_an_operator_names_the_right_reply(rental):
    with serving(rental, PLIANT_OPERATOR_TOKEN=TOKEN) as client:
        body = {"domain": "bikes", "text": "I want to hire a bike"}
        started = client.post("/v1/dialogues", json=body).json()
        assert (started["reply"]["action"], started["reply"]["reply"]) == ("reply", "ask_count")
        path, named = f"/v1/dialogues/{started['dialogue']}", {"reply": "ask_date", "turn": 0}
        assert client.post(f"{path}/say", json={"text": "two"}).json()["reply"] == "ask_date"
        assert client.post(f"{path}/feedback", json=named).status_code == 403
        operator = {"Authorization": f"Bearer {TOKEN}"}
        assert client.post(f"{path}/feedback", json=named, headers=operator).status_code == 204
        assert client.post("/v1/dialogues", json={"domain": "cars"}).status_code == 422
    assert rental.tail(Topic.FEEDBACK)[-1].items() >= named.items()


def test_a_network_trained_on_the_log_is_what_later_fits_start_from(rental, monkeypatch):
    from pliant.adapters.training import response_model

    file = rental.folder / "own.safetensors"
    assert "needs 2 domains" in rental.cli("train", "--replies", file, check=False).stderr
    bikes.declare(rental, "scooters")
    bikes.send(rental, range(10), "scooters")
    rental.settle()
    monkeypatch.setattr(response_model, "STEPS", 10)
    response_model.train_network(AdminClient(rental.log).controller.state, rental.settings, file)
    rental.configure(replies={"network": str(file)})
    bikes.send(rental, range(10, 16))
    rental.settle()
    domains = rental.bot().subscription.bundle.domains
    own = ResponseNetwork.from_bytes(file.read_bytes()).weights["switch_skip"].tolist()
    assert [each.fit.weights["switch_skip"].tolist() == own for each in domains.values()] == [
        True,
        False,
    ]


def test_the_guide_runs_as_it_is_written(tmp_path, english):
    printed = run_script(blocks("docs/how-to/stock-replies.md", "sh")[0], tmp_path)
    assert "Which day do you need the bike?" in printed
