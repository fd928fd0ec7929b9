"""A task that falls is rolled back or adapted again, and one user can bring neither about."""

import random
from itertools import count

import pytest

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import Relation
from pliant.models.online.examples import ShiftSettings
from pliant.models.registry.manifest import Manifest
from pliant.streams.events import internal
from pliant.streams.log.topics import Topic
from tests.harness.controller_rig import ControllerRig, thumb
from tests.harness.system import SHOP

NUMBERS = count()


@pytest.fixture
def floor():
    return ControllerRig(["a", "b"], internal.ControllerSettings())


def rate(floor, success, dialogues, user=None):
    chance = random.Random(floor.dialogues)
    for _ in range(dialogues):
        turn = floor.ending(user or f"u{floor.dialogues}", "a")
        floor.hear([turn, thumb(turn, chance.random() < success)])


def label(floor, users, task="a", **fields):
    for user in users:
        episode = Episode("answer", f"by {user} {next(NUMBERS)}", label=task, user=user, **fields)
        floor.tell([internal.EpisodeEntry(f"d{next(NUMBERS)}", 0, episode)])


def suppliers(floor, task="a"):
    return [
        each.question.split()[1] for each in floor.controller.training_data().samples[task].examples
    ]


def crowd(size):
    return [f"honest-{next(NUMBERS)}" for _ in range(size)]


@pytest.mark.parametrize(("afterwards", "falls"), [(0.9, 0), (0.3, 1)])
def test_a_fall_that_begins_with_a_row_rolls_back_that_task_alone(floor, afterwards, falls):
    rate(floor, 0.9, 200)
    first = floor.controller.training_data().manifest.classifiers
    floor.tell([internal.RelationEntry(2, Relation(name, "renamed")) for name in "ab"])
    floor.fit_classifiers()
    second = floor.controller.training_data().manifest.classifiers
    while floor.versions[-1].stage == "live" and floor.dialogues < 300:
        rate(floor, 0.3, 1)
    assert (floor.versions[-1].stage, floor.versions[-1].tasks) == ("rolled_back", ("relation:a",))
    assert floor.controller.training_data().manifest.classifiers == {
        "a": first["a"],
        "b": second["b"],
    }
    label(floor, crowd(8))
    assert not floor.controller.has_job
    rate(floor, afterwards, 300)
    assert [each.reason for each in floor.shifts].count("success_fell") == falls


def test_a_row_s_own_late_failures_do_not_undo_its_rollback_and_a_challenger_goes_too(floor):
    rate(floor, 0.9, 200)
    floor.tell([internal.RelationEntry(2, Relation("a", "renamed"))])
    floor.fit_classifiers()
    floor.submit_base("new")
    turns = [floor.ending(user, "a") for user in crowd(100)]
    floor.hear([*turns, *(thumb(each, False) for each in turns)])
    assert [each.stage for each in floor.versions[-2:]] == ["rolled_back"] * 2
    assert (floor.versions[-1].challenger, floor.controller.has_job) == (None, False)


def test_the_refit_without_a_user_takes_in_nothing_that_has_yet_to_pass_the_gate(floor):
    label(floor, ["innocent", *crowd(7)])
    floor.fit_classifiers()
    label(floor, [f"gang-{n}" for n in range(30)])
    floor.deliver(internal.Control("c", "forget", user="innocent"))
    assert len(floor.controller.job().samples["a"].examples) == 7
    floor.fit_classifiers()
    assert len(floor.controller.job().samples["a"].examples) == 37
    task = floor.controller.state.store.tasks["a"]
    floor.fit_classifiers()
    for version, is_tainted in ((3, False), (2, True)):
        manifest = Manifest("base", {"a": f"as in {version}"})
        floor.deliver(
            internal.Control(f"to {version}", "rollback", version=version, manifest=manifest)
        )
        assert task.removed.is_live == is_tainted


def test_a_flood_of_thumbs_down_is_no_fall(floor):
    rate(floor, 0.9, 200)
    rate(floor, 0, 1000, "pest")
    assert (len(floor.versions), floor.controller.has_job) == (1, False)


def test_one_user_alone_teaches_nothing_until_another_speaks(floor):
    label(floor, ["pest"] * 1000)
    assert (suppliers(floor), floor.controller.has_job) == ([], False)
    label(floor, ["other"])
    assert (suppliers(floor), floor.controller.has_job) == (["pest", "other"], True)


def test_a_flood_neither_brings_a_refit_nor_pushes_others_out(floor):
    label(floor, crowd(128))
    floor.fit_classifiers()
    label(floor, ["pest"] * 1000)
    assert ("pest" in suppliers(floor), floor.controller.has_job) == (False, False)
    label(floor, crowd(1))
    assert 0 < suppliers(floor).count("pest") <= 12
    assert len(suppliers(floor)) >= 120


def test_a_user_is_capped_over_all_tasks_too():
    names = [f"r{n}" for n in range(50)]
    floor = ControllerRig(names, internal.ControllerSettings())
    for name in names:
        label(floor, ["pest", *crowd(4)], name)
    assert sum(suppliers(floor, name).count("pest") for name in names) == 8


def test_a_small_team_that_labels_alike_counts_in_full(floor):
    label(floor, ["ann", "bo", "cy"] * 20)
    assert len(suppliers(floor)) == 60


@pytest.mark.parametrize(
    ("shifts", "user", "is_vouched", "counted"),
    [
        ({}, "solo", True, 10),
        ({"user_share": 1}, "solo", False, 10),
        ({}, None, False, 10),
        ({"trust_anonymous": False}, None, False, 0),
    ],
)
def test_who_may_teach_alone(shifts, user, is_vouched, counted):
    floor = ControllerRig(["a"], internal.ControllerSettings(ShiftSettings(**shifts)))
    label(floor, [user] * 10, is_vouched=is_vouched)
    assert len(suppliers(floor)) == counted


def test_ignoring_refits_a_row_that_outlived_the_user_s_examples(floor):
    label(floor, ["pest", *crowd(127)])
    floor.fit_classifiers()
    label(floor, crowd(1))
    assert ("pest" in suppliers(floor), floor.controller.has_job) == (False, False)
    floor.deliver(internal.Control("c", "ignore", user="pest"))
    assert list(floor.controller.job().work.request_ids) == ["a"]


def test_old_examples_give_way_when_the_same_words_come_to_mean_something_else(system):
    def ask(wording, proposed, meant, times):
        turns, feedback = [], []
        for bike in (SHOP.bikes * 10)[:times]:
            about = {"dialogue": f"d{next(NUMBERS)}", "user": f"u{next(NUMBERS)}"}
            said = {"text": wording.format(bike), "mention": bike, "relation": proposed}
            turns.append(about | said | {"turn": 0, "action": "answer"})
            feedback.append(about | {"relation": meant})
        system.send(Topic.DIALOGUE_TURNS, turns)
        system.send(Topic.FEEDBACK, feedback)
        system.settle()

    def read_as(question):
        found = system.bot(record=False).suggest(question)
        return found.action, found.candidates[0].relation

    system.send_shop()
    ask("how many pounds is the {}", "weight", "weight", 80)
    assert read_as("how many pounds is the Birch 3") == ("answer", "weight")
    ask("how many pounds is the {}", "weight", "price", 30)
    reasons = [(each["task"], each["reason"]) for each in system.tail(Topic.SHIFTS)]
    assert reasons.count(("relation:weight", "meaning_changed")) == 1
    assert read_as("how many pounds is the Birch 3") == ("answer", "price")
    assert read_as("how heavy is the Birch 3") == ("answer", "weight")
