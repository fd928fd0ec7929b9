"""A task whose success falls is rolled back or refitted, and one user alone can cause neither."""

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
def rig():
    return ControllerRig(["a", "b"], internal.ControllerSettings())


def rate(rig, success, dialogues, user=None):
    rng = random.Random(rig.dialogues)
    for _ in range(dialogues):
        turn = rig.final_turn(user or f"u{rig.dialogues}", "a")
        rig.feed_joiner([turn, thumb(turn, rng.random() < success)])


def label(rig, users, task="a", **fields):
    for user in users:
        episode = Episode("answer", f"by {user} {next(NUMBERS)}", label=task, user=user, **fields)
        rig.feed_controller([internal.EpisodeEntry(f"d{next(NUMBERS)}", 0, episode)])


def contributors(rig, task="a"):
    return [
        example.question.split()[1]
        for example in rig.controller.training_data().samples[task].examples
    ]


def crowd(size):
    return [f"honest-{next(NUMBERS)}" for _ in range(size)]


@pytest.mark.parametrize(("afterwards", "falls"), [(0.9, 0), (0.3, 1)])
def test_a_fall_that_begins_with_a_new_classifier_rolls_back_that_task_alone(
    rig, afterwards, falls
):
    rate(rig, 0.9, 200)
    first = rig.controller.training_data().manifest.classifiers
    rig.feed_controller([internal.RelationEntry(2, Relation(name, "renamed")) for name in "ab"])
    rig.fit_classifiers()
    second = rig.controller.training_data().manifest.classifiers
    while rig.versions[-1].stage == "live" and rig.dialogues < 300:
        rate(rig, 0.3, 1)
    assert (rig.versions[-1].stage, rig.versions[-1].tasks) == ("rolled_back", ("relation:a",))
    assert rig.controller.training_data().manifest.classifiers == {
        "a": first["a"],
        "b": second["b"],
    }
    label(rig, crowd(8))
    assert not rig.controller.has_job
    rate(rig, afterwards, 300)
    assert [each.reason for each in rig.shifts].count("success_fell") == falls


def test_late_failures_do_not_undo_a_rollback_and_the_challenger_is_withdrawn_too(rig):
    rate(rig, 0.9, 200)
    rig.feed_controller([internal.RelationEntry(2, Relation("a", "renamed"))])
    rig.fit_classifiers()
    rig.submit_base("new")
    turns = [rig.final_turn(user, "a") for user in crowd(100)]
    rig.feed_joiner([*turns, *(thumb(each, False) for each in turns)])
    assert [each.stage for each in rig.versions[-2:]] == ["rolled_back"] * 2
    assert (rig.versions[-1].challenger, rig.controller.has_job) == (None, False)


def test_the_refit_without_a_user_takes_in_nothing_that_has_yet_to_pass_the_gate(rig):
    label(rig, ["innocent", *crowd(7)])
    rig.fit_classifiers()
    label(rig, [f"gang-{n}" for n in range(30)])
    rig.deliver(internal.Control("c", "forget", user="innocent"))
    assert len(rig.controller.job().samples["a"].examples) == 7
    rig.fit_classifiers()
    assert len(rig.controller.job().samples["a"].examples) == 37
    task = rig.controller.state.store.tasks["a"]
    rig.fit_classifiers()
    for version, has_removed_data in ((3, False), (2, True)):
        manifest = Manifest("base", {"a": f"as in {version}"})
        rig.deliver(
            internal.Control(f"to {version}", "rollback", version=version, manifest=manifest)
        )
        assert task.removed.needs_refit == has_removed_data


def test_a_flood_of_thumbs_down_is_no_fall(rig):
    rate(rig, 0.9, 200)
    rate(rig, 0, 1000, "pest")
    assert (len(rig.versions), rig.controller.has_job) == (1, False)


def test_one_user_alone_teaches_nothing_until_another_speaks(rig):
    label(rig, ["pest"] * 1000)
    assert (contributors(rig), rig.controller.has_job) == ([], False)
    label(rig, ["other"])
    assert (contributors(rig), rig.controller.has_job) == (["pest", "other"], True)


def test_a_flood_neither_brings_a_refit_nor_pushes_others_out(rig):
    label(rig, crowd(128))
    rig.fit_classifiers()
    label(rig, ["pest"] * 1000)
    assert ("pest" in contributors(rig), rig.controller.has_job) == (False, False)
    label(rig, crowd(1))
    assert 0 < contributors(rig).count("pest") <= 12
    assert len(contributors(rig)) >= 120


def test_a_user_is_capped_over_all_tasks_too():
    names = [f"r{n}" for n in range(50)]
    rig = ControllerRig(names, internal.ControllerSettings())
    for name in names:
        label(rig, ["pest", *crowd(4)], name)
    assert sum(contributors(rig, name).count("pest") for name in names) == 8


def test_a_small_team_that_labels_alike_counts_in_full(rig):
    label(rig, ["ann", "bo", "cy"] * 20)
    assert len(contributors(rig)) == 60


@pytest.mark.parametrize(
    ("shifts", "user", "is_staff_verified", "counted"),
    [
        ({}, "solo", True, 10),
        ({"user_share": 1}, "solo", False, 10),
        ({}, None, False, 10),
        ({"trust_anonymous": False}, None, False, 0),
    ],
)
def test_who_may_teach_alone(shifts, user, is_staff_verified, counted):
    rig = ControllerRig(["a"], internal.ControllerSettings(ShiftSettings(**shifts)))
    label(rig, [user] * 10, is_staff_verified=is_staff_verified)
    assert len(contributors(rig)) == counted


def test_ignoring_refits_a_classifier_that_outlived_the_users_examples(rig):
    label(rig, ["pest", *crowd(127)])
    rig.fit_classifiers()
    label(rig, crowd(1))
    assert ("pest" in contributors(rig), rig.controller.has_job) == (False, False)
    rig.deliver(internal.Control("c", "ignore", user="pest"))
    assert list(rig.controller.job().work.request_ids) == ["a"]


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
