"""The controller's task for the query parser, with made-up results from the trainer."""

import pytest
from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import StockReply
from pliant.models.graph.paths import path_key
from pliant.models.nlu.labels import ParserLabel
from pliant.models.online import parser_sample
from pliant.models.online.examples import ShiftSettings
from pliant.models.online.user_quotas import user_key
from pliant.models.registry.manifest import PARSER_KEY, Manifest
from pliant.models.release.offline_gate import ParserEvidence
from pliant.models.time import DAY
from pliant.streams.controller.controller import Controller
from pliant.streams.events import internal
from pliant.streams.log.topics import Topic
from tests.harness.controller_rig import BETTER_IN_SHADOW
from tests.harness.processor_driver import ProcessorDriver
from tests.streams.controller.test_controller import (
    catch_up,
    declare,
    deliver,
    fitted,
    reasons,
    trained,
)

LABEL = ParserLabel('{"type":"phone"}')


def start_worker(controller, shipped="shipped", **shifts):
    settings = internal.ControllerSettings(ShiftSettings(**shifts))
    controller.feed(internal.ConfigureController(settings, shipped))


def asked(dialogue, label=LABEL, revision=0, **fields):
    episode = Episode("answer", f"question {dialogue}", parse=label, **fields)
    return internal.EpisodeEntry(str(dialogue), revision, episode)


def result(controller, **fields):
    job = controller.processor.job().work
    made = internal.ParserFitted(
        job.request_id, job.sample.changes, f"fit-{job.request_id}", "shipped"
    )
    return replace(made, **fields)


def fit(controller, **fields):
    return deliver(controller, result(controller, **fields))


def command(controller, name, **fields):
    deliver(controller, internal.Control(f"c{len(controller.outputs)}", name, **fields))
    return controller.published(Topic.CONTROLS)[-1]


def kept(controller):
    return list(controller.processor.state.parser.sample.task.examples)


@pytest.fixture
def controller():
    driver = ProcessorDriver(Controller, Topic.LEARNING_LOG)
    start_worker(driver)
    return driver


@pytest.fixture
def adapted(controller):
    controller.feed(asked("a", user="ann"), asked("b", user="bob"))
    fit(controller)
    return controller


def test_a_label_brings_a_version_without_a_base_model_and_the_first_result_wins(controller):
    controller.feed(asked(1))
    job = controller.processor.job()
    controller.restart()
    assert controller.processor.job() == job
    assert [(e.question, e.parse) for e in job.work.sample.examples] == [("question 1", LABEL)]
    made = result(controller, evidence=ParserEvidence(8, 3, 1, 2, 0))
    (version,) = deliver(controller, made)
    assert (version.stage, version.tasks, version.reason) == ("live", ("parser",), "examples")
    assert version.evidence["parser"]["gained"] == 3
    assert controller.processor.state.versions.manifest == Manifest(parser=made.adaptation)
    assert [shift.task for shift in controller.published(Topic.SHIFTS)] == ["parser"]
    assert deliver(controller, made) == []
    assert (controller.processor.has_job, controller.processor.counts()["parser_examples"]) == (
        False,
        1,
    )


def test_the_parsers_job_comes_after_classifiers_and_before_domains(controller):
    reply = internal.ReplyEntry(1, StockReply(path_key(["bikes", "bye"]), "Bye!"))
    controller.feed(reply, asked(1), declare("a"))
    assert controller.processor.job().work.kind == "rows"
    deliver(controller, fitted(controller.processor.job()))
    assert controller.processor.job().work.kind == "parser"
    fit(controller)
    assert controller.processor.job().work.kind == "domain"


@pytest.mark.parametrize(
    ("fields", "stage"),
    [
        ({"evidence": ParserEvidence(40, 2, 4, 0, 0)}, "live"),
        ({"evidence": ParserEvidence(40, 1, 6, 0, 0)}, "rejected"),
        ({"golden_lost": ("who made it?",)}, "rejected"),
        ({"failure": "no memory"}, "rejected"),
    ],
)
def test_only_a_clear_loss_is_refused(controller, fields, stage):
    controller.feed(asked(1))
    assert [version.stage for version in fit(controller, **fields)] == [stage]
    assert (controller.processor.state.versions.manifest.parser is None) == (stage == "rejected")
    assert not controller.processor.has_job


@pytest.mark.parametrize(
    ("fields", "fitted_at"),
    [
        ({}, [1, 2, 4, 8, 12, 16, 20]),
        ({"is_parse_staff_verified": True, "user": "ann"}, list(range(1, 21))),
        ({"is_parse_staff_verified": True, "is_lookup": True}, [1, 2, 3, 4, 5, 9, 13, 17]),
        ({"user": "ann"}, []),
    ],
)
def test_fits_are_paced_unless_the_staff_teach_and_one_user_cannot(controller, fields, fitted_at):
    start_worker(controller, sample=3)
    found = []
    for count in range(1, 21):
        controller.feed(asked(count, **fields))
        if controller.processor.has_job and fit(controller):
            found.append(count)
    assert found == fitted_at


def test_a_label_that_restates_a_relation_waits_for_the_next_fit(controller):
    controller.feed(
        *(asked(n, is_parse_inferred=True, is_parse_staff_verified=True) for n in range(9))
    )
    start_worker(controller)
    assert not controller.processor.has_job
    controller.feed(asked(9))
    assert len(controller.processor.job().work.sample.examples) == 10


def test_a_whole_log_of_relation_labels_is_fitted(controller):
    controller.feed(*(asked(n, is_parse_inferred=True) for n in range(255)))
    assert not controller.processor.has_job
    controller.feed(asked(255, is_parse_inferred=True))
    assert len(controller.processor.job().work.sample.examples) == 256


def test_a_staff_label_that_comes_during_a_job_gets_the_next(controller):
    controller.feed(*map(asked, range(40)))
    running = result(controller)
    controller.feed(asked("late", is_parse_staff_verified=True))
    deliver(controller, running)
    assert len(controller.processor.job().work.sample.examples) == 41


def test_lookups_hold_a_quarter_of_the_sample_and_push_out_nothing_else(controller):
    start_worker(controller, sample=2)
    controller.feed(*map(asked, range(12)), *(asked(n, is_lookup=True) for n in range(100, 200)))
    assert kept(controller) == [*map(str, range(12)), "196", "197", "198", "199"]
    controller.feed(*map(asked, range(200, 216)))
    assert kept(controller) == list(map(str, range(200, 216)))


def test_the_largest_examples_go_when_the_sample_has_too_many_bytes(controller, monkeypatch):
    monkeypatch.setattr(parser_sample, "MAX_SAMPLE_BYTES", 2600)
    labels = [ParserLabel(rows=(("x" * length,),)) for length in (10, 1200, 900, 1000)]
    controller.feed(*(asked(number, label) for number, label in enumerate(labels)))
    assert kept(controller) == ["0", "2", "3"]


def test_examples_expire(controller):
    start_worker(controller, example_days=2)
    controller.feed(asked(1))
    controller.feed(asked(2), after=DAY)
    controller.wait(DAY + 1)
    assert kept(controller) == list(controller.processor.state.parser.sample.sizes) == ["2"]


@pytest.mark.parametrize("label", [None, ParserLabel(refused=(LABEL.query,))])
def test_a_corrected_label_is_unlearned_and_its_user_still_needs_a_second(adapted, label):
    adapted.feed(asked("a", label, revision=1, user="ann"))
    assert reasons(adapted)[-1] == "corrected"
    assert [e.question for e in adapted.processor.job().work.sample.examples] == ["question b"]


def test_a_removed_users_labels_leave_the_live_version_whatever_the_gate_says(adapted):
    outcome = command(adapted, "ignore", user="ann").outcome
    assert outcome == "Examples dropped: 1. Models to be refitted: 1."
    adapted.feed(asked("c", user="ann", is_parse_staff_verified=True))
    assert (kept(adapted), adapted.processor.job().work.has_removed_data) == (["b"], True)
    (version,) = fit(adapted, evidence=ParserEvidence(40, 0, 20, 0, 0))
    assert (version.stage, version.reason) == ("live", "user_removed")


def test_erasure_leaves_nothing_of_a_label_in_the_state(controller):
    secret = ParserLabel("secret query", (("secret cell",),), ("secret refusal",), "secret topic")
    controller.feed(asked(1, secret, user="ann"))
    assert b"secret" in controller.processor.dump()
    controller.processor.erase(user_key("ann"), ())
    assert b"secret" not in controller.processor.dump()


def test_a_pause_keeps_the_request(controller):
    controller.feed(asked(1))
    running = result(controller)
    command(controller, "pause")
    assert (deliver(controller, running), controller.processor.has_job) == ([], False)
    command(controller, "resume")
    assert fit(controller)[0].stage == "live"


def test_a_rollback_of_the_parser_holds_it_and_not_a_relation_of_that_name(adapted):
    record = command(adapted, "rollback", task=PARSER_KEY, version=0, manifest=Manifest())
    assert (record.task, adapted.processor.latest.tasks) == ("parser", ("parser",))
    assert (adapted.processor.state.versions.manifest.parser, adapted.processor.has_job) == (
        None,
        False,
    )
    adapted.feed(declare("parser"))
    assert list(adapted.processor.job().work.request_ids) == ["parser"]
    catch_up(adapted)
    command(adapted, "resume", task=PARSER_KEY)
    assert fit(adapted)[0].reason == "rolled_back"


def test_the_adaptation_survives_a_new_base_model(adapted):
    before = adapted.processor.state.versions.manifest.parser
    deliver(adapted, trained(adapted.processor.training_data()))
    work, shadow = adapted.processor.job().work, BETTER_IN_SHADOW
    deliver(adapted, internal.ChallengerUpdated(work.request_id, work.manifest, shadow))
    assert adapted.processor.state.versions.manifest == Manifest("new", parser=before)


def test_a_challenger_gets_each_new_adaptation(controller):
    controller.feed(asked(1, version=0))
    deliver(controller, trained(controller.processor.training_data()))
    state = controller.processor.state
    deliver(controller, internal.ParserFitted(state.parser.request.request_id, 1, "fit", "shipped"))
    assert state.versions.challenger.trained.manifest == Manifest("new", parser="fit")
    assert controller.processor.latest.reason == "new base: its parser caught up"


def test_a_worker_refits_after_a_failure_and_for_another_shipped_parser(adapted):
    start_worker(adapted)
    assert not adapted.processor.has_job
    start_worker(adapted, "upgraded")
    fit(adapted, failure="no memory")
    assert adapted.processor.counts()["failed_jobs"] == 1
    start_worker(adapted, "upgraded")
    fit(adapted, network="upgraded")
    start_worker(adapted, "upgraded")
    assert (reasons(adapted)[1:], adapted.processor.has_job) == (["changed", "retried"], False)


def test_the_parsers_success_rate_counts_only_questions_that_are_not_lookups(controller):
    controller.feed(
        *(asked(n, success=n > 0) for n in range(4)), asked(9, label=None, success=False)
    )
    controller.feed(asked(10, answered="price", success=False))
    assert controller.processor.success_rates() == {"parser": 0.75}
