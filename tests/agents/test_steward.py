import random
from itertools import pairwise

import pytest

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import Relation
from pliant.models.instants import DAY, MINUTE
from pliant.models.learning.gate import BaseEvidence, HeadEvidence, RowEvidence, Tally
from pliant.models.policy.manifest import Manifest
from pliant.streams import entries
from pliant.streams.agents.ledger import MAX_UNHEARD_TASKS
from pliant.streams.agents.steward import Steward
from pliant.streams.packing import result_outputs
from pliant.streams.topics import Topic
from tests.folding import Driver, of_topic, replays

GOOD = RowEvidence(16, Tally(4, 0, 0), Tally(14, 1, 5))
THIEVING = RowEvidence(16, Tally(14, 0, 0), Tally(16, 40, 220))


def announce(name, label=None, revision=1):
    return entries.RelationEntry(revision, Relation(name, label))


def labelled(dialogue, label, revision=0):
    episode = Episode("answer", f"question {dialogue}", label=label, success=True)
    return entries.EpisodeEntry(str(dialogue), revision, episode)


def deliver(driver, result):
    return of_topic(
        driver.feed(*(each.event for each in result_outputs(result))), Topic.POLICY_VERSIONS
    )


def fitted(job, **evidence):
    rows = {
        name: entries.FittedRow(
            ticket, job.samples[name].changes, f"row-{ticket}", evidence.get(name)
        )
        for name, ticket in job.tickets.items()
    }
    return entries.RowsFitted(job.manifest.base, job.manifest.base or "base", rows)


def reasons(driver):
    return [shift.reason for shift in driver.published(Topic.SHIFTS)]


@pytest.fixture
def steward():
    driver = Driver(Steward, Topic.LEARNING_LOG)
    driver.feed(announce("a"), announce("b"))
    return driver


def test_tasks_that_shift_together_share_a_version_and_the_first_result_wins(steward):
    result = fitted(steward.agent.job())
    (version,) = deliver(steward, result)
    assert (version.version, version.live, version.stage) == (1, 1, "live")
    assert version.tasks == ("relation:a", "relation:b")
    assert deliver(steward, result) == []
    assert not steward.agent.has_job


def test_a_task_that_is_learned_is_refitted_ever_more_rarely(steward):
    def refits(dialogues, evidence):
        found = []
        for dialogue in dialogues:
            steward.feed(labelled(dialogue, "a"))
            if steward.agent.has_job:
                deliver(steward, fitted(steward.agent.job(), a=evidence))
                found.append(dialogue)
        return [later - earlier for earlier, later in pairwise(found)]

    assert refits(range(1500), GOOD)[-3:] == [128] * 3
    no_gain = RowEvidence(16, Tally(16, 0, 0), Tally(16, 0, 0))
    first, *later = refits(range(1500, 3500), no_gain)
    assert first == 256
    assert min(later) > 400
    assert refits(range(3500, 5000), GOOD)[-1] == 128


def test_a_job_is_asked_again_after_a_restart(steward):
    job = steward.agent.job()
    steward.restart()
    assert steward.agent.job() == job


def test_the_gate_refuses_a_thieving_row_and_lets_the_other_through(steward):
    rejected, live = deliver(steward, fitted(steward.agent.job(), a=THIEVING, b=GOOD))
    assert (rejected.stage, rejected.tasks, rejected.live) == ("rejected", ("relation:a",), 0)
    assert "H would fall" in rejected.reason
    assert (live.tasks, live.live, live.sequence) == (("relation:b",), 2, 2)
    assert list(steward.agent.job().manifest.rows) == ["b"]


def test_a_row_fitted_to_an_old_label_is_asked_for_again(steward):
    job = steward.agent.job()
    steward.feed(announce("a", "price", revision=2))
    (version,) = deliver(steward, fitted(job))
    assert version.tasks == ("relation:b",)
    assert list(steward.agent.job().tickets) == ["a"]


def test_rows_fitted_on_a_base_that_has_since_changed_are_discarded(steward):
    deliver(steward, fitted(steward.agent.job()))
    steward.feed(entries.Train("t"))
    ticket = steward.agent.job().base_ticket
    steward.feed(announce("c"))
    stale = fitted(steward.agent.job())
    better = BaseEvidence(100, 5, 1, 0.6, 0.5, True)
    deliver(steward, entries.BaseTrained(ticket, Manifest("new", {"a": "1", "b": "2"}), {}, better))
    assert deliver(steward, stale) == []
    assert (steward.agent.job().manifest.base, list(steward.agent.job().tickets)) == ("new", ["c"])


@pytest.mark.parametrize(
    ("evidence", "stage"),
    [
        (BaseEvidence(100, 2, 12, 0.6, 0.5, True), "rejected"),
        (BaseEvidence(100, 2, 2, 0.5, 0.6, True), "rejected"),
        (BaseEvidence(100, 2, 2, 0.5, float("nan"), True), "rejected"),
        (BaseEvidence(0, 0, 0, 0, 0, True), "rejected"),
        (BaseEvidence(0, 0, 0, 0, 0, False), "live"),
        (BaseEvidence(100, 2, 2, 0.6, 0.5, True), "live"),
    ],
)
def test_a_base_goes_live_only_on_evidence(evidence, stage):
    driver = Driver(Steward, Topic.LEARNING_LOG)
    driver.feed(entries.Train("t"), entries.Train("t"))
    ticket = driver.agent.job().base_ticket
    *_, version = deliver(driver, entries.BaseTrained(ticket, Manifest("new"), {}, evidence))
    assert version.stage == stage
    assert not driver.agent.has_job


def trained(job, **fields):
    better = BaseEvidence(100, 5, 1, 0.6, 0.5, True)
    manifest = Manifest("new", dict.fromkeys(job.samples, "row"))
    changes = {name: sample.changes for name, sample in job.samples.items()}
    revisions = {name: sample.revision for name, sample in job.samples.items()}
    return entries.BaseTrained(
        job.base_ticket or 0, manifest, changes, better, job.manifest.base, revisions, **fields
    )


def catch_up(driver):
    while driver.agent.job().tickets:
        deliver(driver, fitted(driver.agent.job()))


def test_a_base_trained_elsewhere_is_caught_up_with_and_only_one_of_two_is_taken(steward):
    catch_up(steward)
    result = trained(steward.agent.material())
    steward.feed(announce("a", "price", revision=2), announce("c"))
    catch_up(steward)
    assert deliver(steward, result)[-1].stage == "live"
    assert list(steward.agent.job().tickets) == ["a", "c"]
    assert "another base went live" in deliver(steward, result)[0].reason


def test_a_task_gets_its_own_head_as_its_examples_double_and_only_if_that_is_better(steward):
    catch_up(steward)
    deliver(steward, trained(steward.agent.material(), has_head=True))
    stages = {}
    for count in range(1, 200):
        steward.feed(labelled(count, "a"))
        catch_up(steward)
        if head := steward.agent.job().head:
            evidence = HeadEvidence(32, 0.5, 0.6 if count < 100 else 0.4, 0.01)
            (version,) = deliver(steward, entries.HeadFitted(*head, f"head-{count}", evidence))
            stages[count] = version.stage
    assert stages == {64: "live", 128: "rejected"}
    assert steward.agent.job().manifest.heads == {"type:one_hop/general": "head-64"}


def test_calibration_is_weekly_and_training_monthly_while_examples_come(steward):
    catch_up(steward)
    asked = {}
    for day in range(1, 60):
        steward.feed(*(labelled(f"{day}-{n}", "a") for n in range(40 if day <= 30 else 0)))
        catch_up(steward)
        steward.wait(DAY)
        if (job := steward.agent.job()).base_ticket:
            asked[day] = job.is_calibration
            deliver(steward, trained(job))
    assert asked == {7: True, 14: True, 21: True, 28: True, 30: False}


def test_a_tenth_of_the_failed_dialogues_is_kept_until_someone_labels_them(steward):
    failure = Episode("abandoned", "what", success=False)
    steward.feed(*(entries.EpisodeEntry(str(n), 0, failure) for n in range(500)))
    assert 35 < len(steward.agent.job().failed) < 65
    steward.feed(*(labelled(n, "a", revision=1) for n in range(500)))
    assert steward.agent.job().failed == ()


def test_a_failed_job_is_published_and_tried_again_later(steward):
    (version,) = deliver(
        steward, entries.JobFailed(steward.agent.job().tickets, None, "no encoder")
    )
    assert (version.stage, version.reason) == ("rejected", "training failed: no encoder")
    assert not steward.agent.has_job
    assert steward.agent.deadline() == steward.now + MINUTE
    steward.wait(MINUTE)
    assert steward.agent.has_job


def test_a_revised_episode_replaces_its_earlier_self():
    scenario = [
        announce("a"),
        announce("b"),
        labelled(1, "a"),
        labelled(1, "b", 1),
        labelled(2, "b"),
    ]
    for driver in replays(Steward, Topic.LEARNING_LOG, scenario):
        samples = driver.agent.job().samples
        assert (len(samples["a"].examples), len(samples["b"].examples)) == (0, 2)


def test_examples_wait_for_their_relation_within_a_bound():
    driver = Driver(Steward, Topic.LEARNING_LOG)
    driver.feed(*(labelled(n, f"r{n}") for n in range(MAX_UNHEARD_TASKS + 5)))
    assert not driver.agent.has_job
    assert driver.agent.counts()["examples"] == MAX_UNHEARD_TASKS
    driver.feed(announce("r7"))
    assert len(driver.agent.job().samples["r7"].examples) == 1


def test_refits_thin_out_as_examples_grow_and_the_sample_stays_bounded(steward):
    refitted_at = []
    for count in range(1, 301):
        steward.feed(labelled(count, "a"))
        if steward.agent.has_job:
            deliver(steward, fitted(steward.agent.job()))
            refitted_at.append(count)
    assert refitted_at[:8] == [1, 2, 4, 8, 12, 16, 20, 25]
    assert len(refitted_at) < 20
    assert len(steward.agent.job().samples["a"].examples) == 128


@pytest.mark.fault
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("later", "shifts"), [(0.4, 1), (0.8, 0)])
def test_one_fall_in_success_is_one_shift(steward, seed, later, shifts):
    chance = random.Random(seed)
    for number in range(1000):
        if steward.agent.has_job:
            deliver(steward, fitted(steward.agent.job()))
        success = chance.random() < (0.8 if number < 500 else later)
        steward.feed(
            entries.EpisodeEntry(str(number), 0, Episode("answer", answered="a", success=success))
        )
    assert reasons(steward).count("success_fell") == shifts
