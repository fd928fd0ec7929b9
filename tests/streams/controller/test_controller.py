"""The controller's requests and gates, with made-up results from the trainer."""

import random
from itertools import pairwise

import pytest

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import Relation
from pliant.models.registry.manifest import Manifest
from pliant.models.release.offline_gate import BaseEvidence, ClassifierEvidence, HeadEvidence, Tally
from pliant.models.time import DAY, MINUTE
from pliant.streams.controller.controller import Controller
from pliant.streams.controller.example_store import MAX_UNDECLARED_TASKS
from pliant.streams.controller.jobs import BaseModelJob, ClassifiersJob, HeadJob
from pliant.streams.events import internal
from pliant.streams.events.envelopes import result_outputs
from pliant.streams.log.topics import Topic
from tests.harness.processor_driver import ProcessorDriver, of_topic, replays

GOOD = ClassifierEvidence(16, Tally(4, 0, 0), Tally(14, 1, 5))
INTERFERING = ClassifierEvidence(16, Tally(14, 0, 0), Tally(16, 40, 220))


def declare(name, label=None, revision=1):
    return internal.RelationEntry(revision, Relation(name, label))


def labelled(dialogue, label, revision=0):
    episode = Episode("answer", f"question {dialogue}", label=label, success=True)
    return internal.EpisodeEntry(str(dialogue), revision, episode)


def deliver(driver, result):
    return of_topic(
        driver.feed(*(each.event for each in result_outputs(result))), Topic.POLICY_VERSIONS
    )


def fitted(job, **evidence):
    classifiers = {
        name: internal.FittedClassifier(
            request_id, job.samples[name].changes, f"fit-{request_id}", evidence.get(name)
        )
        for name, request_id in job.work.request_ids.items()
    }
    return internal.ClassifiersFitted(job.manifest.base, job.manifest.base or "base", classifiers)


def reasons(driver):
    return [shift.reason for shift in driver.published(Topic.SHIFTS)]


@pytest.fixture
def controller():
    driver = ProcessorDriver(Controller, Topic.LEARNING_LOG)
    driver.feed(declare("a"), declare("b"))
    return driver


def test_tasks_that_shift_together_share_a_version_and_the_first_result_wins(controller):
    result = fitted(controller.processor.job())
    (version,) = deliver(controller, result)
    assert (version.version, version.live, version.stage) == (1, 1, "live")
    assert version.tasks == ("relation:a", "relation:b")
    assert deliver(controller, result) == []
    assert not controller.processor.has_job


def test_a_task_that_is_learned_is_refitted_ever_more_rarely(controller):
    def refits(dialogues, evidence):
        found = []
        for dialogue in dialogues:
            controller.feed(labelled(dialogue, "a"))
            if controller.processor.has_job:
                deliver(controller, fitted(controller.processor.job(), a=evidence))
                found.append(dialogue)
        return [later - earlier for earlier, later in pairwise(found)]

    assert refits(range(1500), GOOD)[-3:] == [128] * 3
    no_gain = ClassifierEvidence(16, Tally(16, 0, 0), Tally(16, 0, 0))
    first, *later = refits(range(1500, 3500), no_gain)
    assert first == 256
    assert min(later) > 400
    assert refits(range(3500, 5000), GOOD)[-1] == 128


def test_a_job_is_requested_again_after_a_restart(controller):
    job = controller.processor.job()
    controller.restart()
    assert controller.processor.job() == job


def test_the_gate_refuses_an_interfering_classifier_and_lets_the_other_through(controller):
    rejected, live = deliver(controller, fitted(controller.processor.job(), a=INTERFERING, b=GOOD))
    assert (rejected.stage, rejected.tasks, rejected.live) == ("rejected", ("relation:a",), 0)
    assert "lose more questions than it gains" in rejected.reason
    assert (live.tasks, live.live, live.sequence) == (("relation:b",), 2, 2)
    assert list(controller.processor.job().manifest.classifiers) == ["b"]


def test_a_classifier_fitted_to_an_old_label_is_requested_again(controller):
    job = controller.processor.job()
    controller.feed(declare("a", "price", revision=2))
    (version,) = deliver(controller, fitted(job))
    assert version.tasks == ("relation:b",)
    assert list(controller.processor.job().work.request_ids) == ["a"]


def test_classifiers_fitted_on_a_base_model_that_has_since_changed_are_discarded(controller):
    deliver(controller, fitted(controller.processor.job()))
    controller.feed(internal.Train("t"))
    request_id = controller.processor.job().work.request_id
    controller.feed(declare("c"))
    stale = fitted(controller.processor.job())
    better = BaseEvidence(100, 5, 1, 0.6, 0.5, True)
    deliver(
        controller,
        internal.BaseTrained(request_id, Manifest("new", {"a": "1", "b": "2"}), {}, better),
    )
    assert deliver(controller, stale) == []
    assert (
        controller.processor.job().manifest.base,
        list(controller.processor.job().work.request_ids),
    ) == ("new", ["c"])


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
def test_a_base_model_goes_live_only_on_evidence(evidence, stage):
    driver = ProcessorDriver(Controller, Topic.LEARNING_LOG)
    driver.feed(internal.Train("t"), internal.Train("t"))
    request_id = driver.processor.job().work.request_id
    *_, version = deliver(driver, internal.BaseTrained(request_id, Manifest("new"), {}, evidence))
    assert version.stage == stage
    assert not driver.processor.has_job


def trained(job, **fields):
    better = BaseEvidence(100, 5, 1, 0.6, 0.5, True)
    manifest = Manifest("new", dict.fromkeys(job.samples, "fit"))
    changes = {name: sample.changes for name, sample in job.samples.items()}
    revisions = {name: sample.revision for name, sample in job.samples.items()}
    return internal.BaseTrained(
        job.work.request_id if job.work else 0,
        manifest,
        changes,
        better,
        job.manifest.base,
        revisions,
        **fields,
    )


def catch_up(driver):
    """Deliver results until no classifier is pending."""
    while isinstance(driver.processor.job().work, ClassifiersJob):
        deliver(driver, fitted(driver.processor.job()))


def test_a_base_model_trained_elsewhere_is_brought_up_to_date_and_accepted_only_once(controller):
    catch_up(controller)
    result = trained(controller.processor.training_data())
    controller.feed(declare("a", "price", revision=2), declare("c"))
    catch_up(controller)
    assert deliver(controller, result)[-1].stage == "live"
    assert list(controller.processor.job().work.request_ids) == ["a", "c"]
    assert "another base model went live" in deliver(controller, result)[0].reason


def test_a_task_gets_its_own_dialogue_policy_as_its_examples_double_if_that_is_better(controller):
    catch_up(controller)
    deliver(controller, trained(controller.processor.training_data(), has_head=True))
    stages = {}
    for count in range(1, 200):
        controller.feed(labelled(count, "a"))
        catch_up(controller)
        if isinstance(head := controller.processor.job().work, HeadJob):
            evidence = HeadEvidence(32, 0.5, 0.6 if count < 100 else 0.4, 0.01)
            (version,) = deliver(
                controller,
                internal.HeadFitted(head.task, head.request_id, f"head-{count}", evidence),
            )
            stages[count] = version.stage
    assert stages == {64: "live", 128: "rejected"}
    assert controller.processor.job().manifest.heads == {"type:one_hop/general": "head-64"}


def test_calibration_is_weekly_and_training_monthly_while_examples_come(controller):
    catch_up(controller)
    asked = {}
    for day in range(1, 60):
        controller.feed(*(labelled(f"{day}-{n}", "a") for n in range(40 if day <= 30 else 0)))
        catch_up(controller)
        controller.wait(DAY)
        if isinstance((job := controller.processor.job()).work, BaseModelJob):
            asked[day] = job.work.is_calibration
            deliver(controller, trained(job))
    assert asked == {7: True, 14: True, 21: True, 28: True, 30: False}


def test_a_tenth_of_the_failed_dialogues_is_kept_until_someone_labels_them(controller):
    failure = Episode("abandoned", "what", success=False)
    controller.feed(*(internal.EpisodeEntry(str(n), 0, failure) for n in range(500)))
    assert 35 < len(controller.processor.job().failed) < 65
    controller.feed(*(labelled(n, "a", revision=1) for n in range(500)))
    assert controller.processor.job().failed == ()


def test_a_failed_job_is_published_and_tried_again_later(controller):
    (version,) = deliver(
        controller,
        internal.JobFailed(controller.processor.job().work.request_ids, None, "no encoder"),
    )
    assert (version.stage, version.reason) == ("rejected", "training failed: no encoder")
    assert not controller.processor.has_job
    assert controller.processor.deadline() == controller.now + MINUTE
    controller.wait(MINUTE)
    assert controller.processor.has_job


def test_a_revised_episode_replaces_the_earlier_revision():
    scenario = [
        declare("a"),
        declare("b"),
        labelled(1, "a"),
        labelled(1, "b", 1),
        labelled(2, "b"),
    ]
    for driver in replays(Controller, Topic.LEARNING_LOG, scenario):
        samples = driver.processor.job().samples
        assert (len(samples["a"].examples), len(samples["b"].examples)) == (0, 2)


def test_examples_wait_for_their_relation_within_a_bound():
    driver = ProcessorDriver(Controller, Topic.LEARNING_LOG)
    driver.feed(*(labelled(n, f"r{n}") for n in range(MAX_UNDECLARED_TASKS + 5)))
    assert not driver.processor.has_job
    assert driver.processor.counts()["examples"] == MAX_UNDECLARED_TASKS
    driver.feed(declare("r7"))
    assert len(driver.processor.job().samples["r7"].examples) == 1


def test_refits_thin_out_as_examples_grow_and_the_sample_stays_bounded(controller):
    refitted_at = []
    for count in range(1, 301):
        controller.feed(labelled(count, "a"))
        if controller.processor.has_job:
            deliver(controller, fitted(controller.processor.job()))
            refitted_at.append(count)
    assert refitted_at[:8] == [1, 2, 4, 8, 12, 16, 20, 25]
    assert len(refitted_at) < 20
    assert len(controller.processor.job().samples["a"].examples) == 128


@pytest.mark.fault
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("later", "shifts"), [(0.4, 1), (0.8, 0)])
def test_one_fall_in_success_is_one_shift(controller, seed, later, shifts):
    rng = random.Random(seed)
    for number in range(1000):
        if controller.processor.has_job:
            deliver(controller, fitted(controller.processor.job()))
        success = rng.random() < (0.8 if number < 500 else later)
        controller.feed(
            internal.EpisodeEntry(str(number), 0, Episode("answer", answered="a", success=success))
        )
    assert reasons(controller).count("success_fell") == shifts
