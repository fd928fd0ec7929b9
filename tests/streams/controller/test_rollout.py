"""A base model's rollout through shadow, canary and probation, on the real processors."""

import random
from typing import get_args

import pytest
from msgspec.structs import replace

from benchmarks.release.canaries import play, start_canary
from pliant.models.graph.elements import Relation
from pliant.models.release.offline_gate import HeadEvidence
from pliant.models.release.sequential_tests import EProcess
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.shadow_gate import ShadowEvidence, judge_shadow
from pliant.models.release.state_machine import FINAL, TRANSITIONS, Phase
from pliant.models.release.traffic_split import is_in_canary
from pliant.models.time import DAY
from pliant.streams.controller.controller import Controller
from pliant.streams.events import internal
from pliant.streams.log.topics import Topic
from tests.harness.controller_rig import BETTER_IN_SHADOW, BETTER_OFFLINE, ControllerRig, thumb
from tests.harness.processor_driver import of_topic


def settings(**release):
    return internal.ControllerSettings(release=ReleaseSettings(step_users=20, **release))


def command(rig, name, **fields):
    control = internal.Control(f"{name}-{random.random()}", name, **fields)
    return of_topic(rig.deliver(control), Topic.CONTROLS)[0]


def play_until(rig, gain, is_done, most=6000):
    rng = random.Random(rig.dialogues)
    for _ in range(most // 50):
        if is_done(rig.versions[-1]):
            break
        play(rig, rng, gain, 50)
    return rig.versions[-1]


def is_decided(event):
    return not event.challenger or "awaits approval" in event.reason


def stages(rig):
    return [(each.stage, each.canary_share) for each in rig.versions[1:]]


def test_a_rollback_wins_in_every_phase_and_nothing_leaves_a_final_one():
    for phase in get_args(Phase):
        exits = {signal: to for (at, signal), to in TRANSITIONS.items() if at == phase}
        assert exits == {} if phase in FINAL else exits["rollback"] == "rolled_back"


def test_an_e_process_checked_after_every_result_keeps_its_error_rate():
    def is_fooled(seed):
        rng, process = random.Random(seed), EProcess()
        for _ in range(600):
            process.bet(rng.choice((-1, 1)))
            if process.e_value >= 10:
                return True
        return False

    assert 0 < sum(map(is_fooled, range(200))) <= 20


def test_users_stay_in_a_canary_as_it_ramps_and_another_canary_takes_others():
    def chosen(salt, share):
        return {n for n in range(2000) if is_in_canary(str(n), salt, share)}

    assert chosen("a", 0.05) < chosen("a", 0.25)
    assert len(chosen("a", 0.05) & chosen("b", 0.05)) < 15


def test_a_better_base_model_ramps_up_and_goes_live_with_its_evidence():
    rig = start_canary(0, settings())
    last = play_until(rig, 0.15, is_decided)
    ramp = [("canary", 0.05), ("canary", 0.25), ("canary", 0.5)]
    assert stages(rig) == [("shadow", 0), *ramp, ("live", 0)]
    assert {each.version for each in rig.versions[1:]} == {last.live} == {2}
    canary = last.evidence["canary"]
    assert canary["success_after"] - canary["success_before"] > 0.05
    assert canary["odds_better"] >= 40


@pytest.mark.parametrize(("gain", "reason"), [(-0.3, "it is worse"), (0, "showed no gain")])
def test_a_base_model_that_is_worse_or_no_better_is_rolled_back(gain, reason):
    last = play_until(start_canary(0, settings(max_users=400)), gain, is_decided)
    assert (last.stage, last.version, last.live, last.canary_share) == ("rolled_back", 2, 1, 0)
    assert reason in last.reason


def test_a_base_model_that_hands_off_more_is_rolled_back_though_nobody_rates():
    rig = start_canary(0, settings())
    users = [f"u{n}" for n in range(1500)]
    rig.feed_joiner([rig.final_turn(user, "price", rig.version_for(user) == 2) for user in users])
    assert "hand-offs 1.00 against 0.00" in rig.versions[-1].reason


@pytest.mark.fault
def test_a_canary_that_fails_while_awaiting_approval_stays_rolled_back():
    rig = start_canary(0, settings(approval=True))
    assert "awaits approval" in play_until(rig, 0.15, is_decided).reason
    unrated = [rig.final_turn(f"late-{n}", "price") for n in range(2000)]
    rig.feed_joiner(unrated)
    assert play_until(rig, -0.6, lambda event: not event.challenger).stage == "rolled_back"
    published = list(rig.versions)
    rig.feed_joiner([thumb(each, each.turn.version == 2) for each in unrated])
    assert command(rig, "approve").is_refused
    assert (rig.versions, rig.versions[-1].live) == (published, 1)


@pytest.mark.fault
def test_a_canary_with_no_traffic_holds():
    rig = start_canary(0, settings())
    for _ in range(90):
        rig.now += DAY
        rig.feed_controller([internal.Tick()])
    assert stages(rig) == [("shadow", 0), ("canary", 0.05)]
    assert "yet to pass" in command(rig, "approve").outcome


def test_approval_comes_after_the_canary_and_not_during_a_pause():
    rig = start_canary(0, settings(approval=True))
    assert play_until(rig, 0.15, is_decided).live == 1
    command(rig, "pause")
    assert command(rig, "approve").is_refused
    command(rig, "resume")
    assert command(rig, "approve", version=7).is_refused
    assert command(rig, "approve", version=2).outcome == "Version 2 is live."


@pytest.mark.parametrize(("gain", "stage"), [(0.15, "canary"), (-0.5, "rolled_back")])
def test_a_pause_holds_a_canary_but_not_its_rollback(gain, stage):
    rig = start_canary(0, settings())
    command(rig, "pause")
    last = play_until(rig, gain, is_decided, most=2000)
    assert (last.stage, len(rig.versions)) == (stage, 3 if stage == "canary" else 4)


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_base_model_that_fails_once_live_gives_way_to_the_one_before(is_cut_short):
    rig = start_canary(0, settings())
    play_until(rig, 0.15, is_decided, most=150 if is_cut_short else 6000)
    assert command(rig, "promote").is_refused != is_cut_short
    turns = [rig.final_turn(f"next-{n}", "price") for n in range(150)]
    rig.feed_joiner([*turns, *(thumb(each, n % 3 == 0) for n, each in enumerate(turns))])
    last = rig.versions[-1]
    assert (last.stage, last.version, last.live) == ("rolled_back", 2, 1)
    assert last.live_manifest == rig.versions[0].live_manifest


def test_one_user_cannot_sway_a_canary():
    rig = start_canary(0, settings())
    inside = next(f"u{n}" for n in range(999) if rig.version_for(f"u{n}") == 2)
    turns = [rig.final_turn(user, "price") for n in range(500) for user in (inside, f"other-{n}")]
    rig.feed_joiner([*turns, *(thumb(each, each.user != inside) for each in turns)])
    assert rig.versions[-1].challenger == 2


def test_a_restart_changes_nothing_of_a_canary():
    def run(restarts):
        rig, rng = start_canary(0, settings()), random.Random(0)
        for _ in range(12):
            play(rig, rng, 0.15, 100)
            if restarts:
                state, rig.controller = rig.controller.dump(), Controller()
                rig.controller.restore(state)
        return rig.versions

    assert run(True) == run(False)


def test_the_only_challenger_gets_each_new_classifier_under_a_new_number():
    rig = start_canary(0, settings())
    rig.feed_controller([internal.RelationEntry(1, Relation("gears"))])
    rig.fit_classifiers()
    work = rig.controller.job().work
    manifest = replace(
        work.manifest,
        classifiers=work.manifest.classifiers | {"gears": "its own"},
    )
    rig.deliver(internal.ChallengerUpdated(work.request_id, manifest, None, {"gears": 0}))
    before, after = rig.versions[-2:]
    assert (work.classifiers, before.challenger, after.challenger) == (("gears",), 2, 5)
    assert (after.canary_salt, rig.controller.has_job) == (before.canary_salt, False)
    rig.submit_base("another")
    assert rig.versions[-1].reason == "new base: version 5 is still in rollout"


@pytest.mark.parametrize(("second", "stage"), [(0.8, "canary"), (0.6, "rejected")])
def test_a_base_model_that_disagrees_is_aligned_once(second, stage):
    rig = ControllerRig(["price"], settings())
    rig.feed_joiner([rig.final_turn("u", "price")])
    rig.submit_base("new")
    rig.score_in_shadow(replace(BETTER_IN_SHADOW, agreement=0.5))
    assert rig.controller.job().work.step == "aligning"
    rig.score_in_shadow(replace(BETTER_IN_SHADOW, agreement=second))
    assert rig.versions[-1].stage == stage


@pytest.mark.parametrize(
    ("lead", "offline", "lost", "signal"),
    [
        (0.02, {"loss_error": 1}, (), "passes"),
        (0.01, {"loss_error": 1}, (), "fails"),
        (0.0, {}, (), "passes"),
        (-0.02, {}, (), "fails"),
        (0.0, {"loss_error": 1, "same_encoder": False}, (), "passes"),
        (0.0, {"loss_error": 1, "head": HeadEvidence(400, 0.7, 0.72, 0.01)}, (), "passes"),
        (0.0, {"loss_error": 1, "head": HeadEvidence(400, 0.7, 0.71, 0.01)}, (), "fails"),
        (-0.02, {"head": HeadEvidence(400, 0.7, 0.9, 0.01)}, (), "fails"),
        (0.02, {}, ("how much",), "fails"),
    ],
)
def test_shadow_wants_a_gain_beyond_chance(lead, offline, lost, signal):
    shadow = ShadowEvidence(0.9, HeadEvidence(400, 0.7, 0.7 + lead, 0.01), lost)
    base = replace(BETTER_OFFLINE, **offline)
    assert judge_shadow(base, shadow, ReleaseSettings(), is_served=True)[0] == signal
