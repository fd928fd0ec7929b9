"""Operators' commands, the golden set and a real challenger, on a real log."""

import threading

import pytest
from msgspec.structs import replace

from pliant.adapters.operations.worker import run_worker
from pliant.models.errors import InputError
from pliant.models.release.traffic_split import is_in_canary
from pliant.streams.client import annotation
from pliant.streams.client.admin import AdminClient
from pliant.streams.controller.commands import state_digest
from pliant.streams.events.envelopes import result_outputs
from pliant.streams.log.producer import publish
from pliant.streams.log.topics import Topic
from tests.harness.challenger import submit_base
from tests.harness.processes import wait_for
from tests.harness.processor_driver import add
from tests.harness.system import SHOP

POUNDS = "how many pounds is the Birch 3"


def teach(system, relation, question=POUNDS):
    annotation.relabel(
        system.log, [(*annotation.taught_episode(question, "Birch 3", "birch-3"), relation)]
    )
    system.settle()
    return system.manifest().classifiers


@pytest.fixture
def admin(system):
    system.open_shop()
    return AdminClient(system.log)


def test_the_controller_refuses_a_command_that_another_has_overtaken(system, admin):
    """Both pass their client's check, as they would on two servers at the same moment."""
    teach(system, "weight")
    prepared = [admin.prepare("rollback", version=version) for version in (1, 0)]
    seen = state_digest(admin.controller.state, prepared[0])
    for control in prepared:
        publish(system.log, result_outputs(replace(control, seen=seen)))
    system.settle()
    assert [record["is_refused"] for record in system.tail(Topic.CONTROLS)] == [False, True]
    assert system.versions()[-1].live == 1


def test_a_rollback_reaches_a_running_bot_and_holds_until_resumed(system, admin):
    bot = system.bot(record=False)
    teach(system, "weight")
    wait_for(lambda: bot.version == 2, "the swap")
    for version in (1, 0):
        admin.command("rollback", "worse")
        system.send_graph(add("birch-3", f"new-{version}", "x"))
        system.settle()
        wait_for(lambda wanted=version: bot.version == wanted, "the swap back")
        assert system.bot(record=False).version == version
    with pytest.raises(InputError, match="no earlier version"):
        admin.command("rollback")
    admin.command("resume")
    system.settle()
    assert system.manifest().classifiers.keys() == {
        "new-0",
        "new-1",
        *(each.id for each in SHOP.known),
    }
    records = system.tail(Topic.CONTROLS)
    assert [(each["command"], each["reason"]) for each in records] == [
        *[("rollback", "worse")] * 2,
        ("resume", ""),
    ]
    assert all(each["time"] for each in records)


def test_one_task_is_rolled_back_a_classifier_at_a_time_while_the_others_go_on(system, admin):
    first = system.manifest().classifiers
    second = teach(system, "weight")
    teach(system, "weight", "what is the heft of the Birch 3")
    price = teach(system, "price", "what is the damage for the Birch 3")["price"]
    for classifiers in (second, first):
        admin.command("rollback", task="relation:weight")
        system.settle()
        assert system.manifest().classifiers == first | {
            "weight": classifiers["weight"],
            "price": price,
        }
    assert teach(system, "weight", "how hefty is the Birch 3")["weight"] == first["weight"]
    assert teach(system, "price", "is the Birch 3 dear")["price"] != price
    admin.command("resume", task="weight")
    system.settle()
    assert system.manifest().classifiers["weight"] != first["weight"]


def test_the_default_rollback_follows_the_lineage_and_skips_what_was_rolled_back(system, admin):
    def roll_back(**fields):
        admin.command("rollback", **fields)
        return admin.controller.state.versions.live

    for relation in ("price", "weight", "colour"):
        teach(system, relation, f"say the {relation} of the Birch 3")
    assert [roll_back(version=1), roll_back(version=4), roll_back()] == [1, 4, 3]
    system.settle()
    roll_back(task="weight")
    system.settle()
    assert roll_back() == 2


def test_a_command_that_cannot_be_obeyed_says_why_and_changes_nothing(system, admin):
    for command, fields, reason in (
        ("rollback", {"version": 9}, "never been live"),
        ("rollback", {"task": "wieght"}, "no task"),
        ("resume", {"task": "weight"}, "not on hold"),
        ("rollback", {"task": "", "version": 0}, "no task"),
        ("rollback", {"version": 1}, "the live one"),
        ("pause", {"task": "weight"}, "takes no task"),
        ("approve", {"version": 10**30}, "no such version"),
        ("ignore", {"user": "\udcff"}, "not valid Unicode"),
        ("approve", {}, "no challenger"),
        ("heed", {"user": "u"}, "not ignored"),
        ("ignore", {"user": ""}, "name the user"),
    ):
        with pytest.raises(InputError, match=reason):
            admin.command(command, **fields)
    system.settle()
    assert (len(system.versions()), admin.controller.state.controls.is_frozen) == (1, False)


def test_ignoring_a_user_gives_the_classifiers_that_there_would_be_without_them(system, admin):
    system.configure(controller={"shifts": {"user_share": 1}, "gate": {"slack": 100}})
    price, weight = SHOP.known[0], SHOP.known[2]
    lies = [need._replace(relation="price") for need in SHOP.needs(weight, weight.asked)]
    system.send_dialogues(3 * lies, "lie-", user="pest")
    system.settle()

    def confidence_in_price():
        found = system.bot().suggest("how heavy is it", relations=["price", "weight"]).candidates
        return next(each.confidence for each in found if each.relation == "price")

    assert confidence_in_price() > 0.2
    system.configure(controller={})
    assert "Examples dropped: 18." in admin.command("ignore", user="pest").outcome
    system.send_dialogues(lies, "again-", user="pest")
    system.settle()
    assert len(admin.controller.training_data().samples["price"].examples) == len(price.asked)
    assert confidence_in_price() < 0.05
    assert system.bot().start().say("how heavy is the Birch 3").answers == [11.2]


def test_a_classifier_that_loses_a_golden_question_is_refused(system, admin):
    (trusted := system.folder / "trusted.csv").write_text(
        "question,relation\nhow heavy is the Birch 3,weight\nnot yet,gears\n"
    )
    release = {"trusted_questions": str(trusted)}
    system.configure(controller={"gate": {"slack": 100}, "release": release})
    system.send_graph(
        {"op": "relation", "relation": "price", "examples": ["how heavy is it"] * 20},
        {"op": "relation", "relation": "colour", "label": "paint"},
    )
    system.settle()
    rejected, live = system.versions()[-2:]
    assert rejected.reason == "price: it would lose the golden question 'how heavy is the Birch 3'"
    assert live.tasks == ("relation:colour",)
    submit_base(system, unknown=30)
    assert "new base: it would lose the golden" in system.versions()[-1].reason

    trusted.write_text("question,relation\nis it heavy,\n")
    with pytest.raises(InputError, match=r"trusted\.csv, line 2: has no relation"):
        run_worker(system.make_worker(), threading.Event())


def test_a_base_model_that_acts_differently_is_aligned_and_then_serves_its_share_of_users(
    system, admin
):
    release = {"shares": [0.3], "shadow_lead": -100}
    system.configure(controller={"release": release, "gate": {"regression_questions": 0}})
    for number in range(4):
        needs = [need for each in SHOP.known for need in SHOP.needs(each, each.asked)]
        said = [need._replace(question=f"{need.question} {'?' * number}") for need in needs]
        system.send_dialogues(said, f"{number}-", version=1)
    system.settle()
    bot = system.bot(record=False)
    submit_base(system, unknown=6)  # it doubts everything, and so asks back
    *_, doubted, aligned, canary = system.versions()
    assert (doubted.stage, canary.stage, canary.canary_share) == ("shadow", "canary", 0.3)
    assert doubted.evidence["shadow"]["agreement"] < 0.7 <= aligned.evidence["shadow"]["agreement"]

    def versions():
        return [bot.start(f"u{n}").say("how heavy is the Birch 3").version for n in range(40)]

    wait_for(lambda: canary.challenger in versions(), "the canary")
    chosen = [is_in_canary(f"u{n}", canary.canary_salt, 0.3) for n in range(40)]
    assert versions() == [canary.challenger if each else canary.live for each in chosen]
    system.send_graph(add("birch-3", "gears", "three"))
    system.settle()
    assert system.versions()[-1].reason == "new base: its classifiers caught up"
    assert "Withdrew" in admin.command("rollback").outcome
    system.settle()
    wait_for(lambda: set(versions()) == {system.versions()[-1].live}, "the withdrawal")
