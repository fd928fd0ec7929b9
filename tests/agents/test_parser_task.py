"""The steward's task for the query parser, with made-up results from the trainer."""

import pytest
from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import StockReply
from pliant.models.graph.paths import path_key
from pliant.models.instants import DAY
from pliant.models.learning import parser_task
from pliant.models.learning.gate import ParserEvidence
from pliant.models.learning.tasks import ShiftSettings
from pliant.models.learning.users import user_key
from pliant.models.nlu.labels import ParserLabel
from pliant.models.policy.manifest import PARSER_KEY, Manifest
from pliant.streams import entries
from pliant.streams.agents.steward import Steward
from pliant.streams.topics import Topic
from tests.agents.test_steward import announce, catch_up, deliver, fitted, reasons, trained
from tests.folding import Driver

LABEL = ParserLabel('{"type":"phone"}')


def start_worker(steward, shipped="shipped", **shifts):
    settings = entries.StewardSettings(ShiftSettings(**shifts))
    steward.feed(entries.ConfigureSteward(settings, shipped))


def asked(dialogue, label=LABEL, revision=0, **fields):
    episode = Episode("answer", f"question {dialogue}", parse=label, **fields)
    return entries.EpisodeEntry(str(dialogue), revision, episode)


def result(steward, **fields):
    job = steward.agent.job().parser
    made = entries.ParserFitted(job.ticket, job.sample.changes, f"fit-{job.ticket}", "shipped")
    return replace(made, **fields)


def fit(steward, **fields):
    return deliver(steward, result(steward, **fields))


def command(steward, name, **fields):
    deliver(steward, entries.Control(f"c{len(steward.outputs)}", name, **fields))
    return steward.published(Topic.CONTROLS)[-1]


def kept(steward):
    return list(steward.agent.ledger.parser.sample.task.examples)


@pytest.fixture
def steward():
    driver = Driver(Steward, Topic.LEARNING_LOG)
    start_worker(driver)
    return driver


@pytest.fixture
def adapted(steward):
    steward.feed(asked("a", user="ann"), asked("b", user="bob"))
    fit(steward)
    return steward


def test_a_label_brings_a_version_without_a_base_and_the_first_result_wins(steward):
    steward.feed(asked(1))
    job = steward.agent.job()
    steward.restart()
    assert steward.agent.job() == job
    assert [(e.question, e.parse) for e in job.parser.sample.examples] == [("question 1", LABEL)]
    made = result(steward, evidence=ParserEvidence(8, 3, 1, 2, 0))
    (version,) = deliver(steward, made)
    assert (version.stage, version.tasks, version.reason) == ("live", ("parser",), "examples")
    assert version.evidence["parser"]["gained"] == 3
    assert steward.agent.ledger.manifest == Manifest(parser=made.adaptation)
    assert [shift.task for shift in steward.published(Topic.SHIFTS)] == ["parser"]
    assert deliver(steward, made) == []
    assert (steward.agent.has_job, steward.agent.counts()["parser_examples"]) == (False, 1)


def test_its_job_comes_after_rows_and_before_domains(steward):
    reply = entries.ReplyEntry(1, StockReply(path_key(["bikes", "bye"]), "Bye!"))
    steward.feed(reply, asked(1), announce("a"))
    assert steward.agent.job().kind == "rows"
    deliver(steward, fitted(steward.agent.job()))
    assert steward.agent.job().kind == "parser"
    fit(steward)
    assert steward.agent.job().kind == "domain"


@pytest.mark.parametrize(
    ("fields", "stage"),
    [
        ({"evidence": ParserEvidence(40, 2, 4, 0, 0)}, "live"),
        ({"evidence": ParserEvidence(40, 1, 6, 0, 0)}, "rejected"),
        ({"trusted_lost": ("who made it?",)}, "rejected"),
        ({"failure": "no memory"}, "rejected"),
    ],
)
def test_only_a_clear_loss_is_refused(steward, fields, stage):
    steward.feed(asked(1))
    assert [version.stage for version in fit(steward, **fields)] == [stage]
    assert (steward.agent.ledger.manifest.parser is None) == (stage == "rejected")
    assert not steward.agent.has_job


@pytest.mark.parametrize(
    ("fields", "fitted_at"),
    [
        ({}, [1, 2, 4, 8, 12, 16, 20]),
        ({"is_parse_vouched": True, "user": "ann"}, list(range(1, 21))),
        ({"is_parse_vouched": True, "is_lookup": True}, [1, 2, 3, 4, 5, 9, 13, 17]),
        ({"user": "ann"}, []),
    ],
)
def test_fits_are_paced_unless_the_staff_teach_and_one_user_cannot(steward, fields, fitted_at):
    start_worker(steward, sample=3)
    found = []
    for count in range(1, 21):
        steward.feed(asked(count, **fields))
        if steward.agent.has_job and fit(steward):
            found.append(count)
    assert found == fitted_at


def test_a_label_that_restates_a_relation_waits_for_the_next_fit(steward):
    steward.feed(*(asked(n, is_parse_inferred=True, is_parse_vouched=True) for n in range(9)))
    start_worker(steward)
    assert not steward.agent.has_job
    steward.feed(asked(9))
    assert len(steward.agent.job().parser.sample.examples) == 10


def test_a_whole_log_of_relation_labels_is_fitted(steward):
    steward.feed(*(asked(n, is_parse_inferred=True) for n in range(255)))
    assert not steward.agent.has_job
    steward.feed(asked(255, is_parse_inferred=True))
    assert len(steward.agent.job().parser.sample.examples) == 256


def test_a_staff_label_that_comes_during_a_job_gets_the_next(steward):
    steward.feed(*map(asked, range(40)))
    running = result(steward)
    steward.feed(asked("late", is_parse_vouched=True))
    deliver(steward, running)
    assert len(steward.agent.job().parser.sample.examples) == 41


def test_lookups_hold_a_quarter_of_the_sample_and_push_out_nothing_else(steward):
    start_worker(steward, sample=2)
    steward.feed(*map(asked, range(12)), *(asked(n, is_lookup=True) for n in range(100, 200)))
    assert kept(steward) == [*map(str, range(12)), "196", "197", "198", "199"]
    steward.feed(*map(asked, range(200, 216)))
    assert kept(steward) == list(map(str, range(200, 216)))


def test_the_largest_examples_go_when_the_sample_has_too_many_bytes(steward, monkeypatch):
    monkeypatch.setattr(parser_task, "MAX_SAMPLE_BYTES", 2600)
    labels = [ParserLabel(rows=(("x" * length,),)) for length in (10, 1200, 900, 1000)]
    steward.feed(*(asked(number, label) for number, label in enumerate(labels)))
    assert kept(steward) == ["0", "2", "3"]


def test_examples_expire(steward):
    start_worker(steward, example_days=2)
    steward.feed(asked(1))
    steward.feed(asked(2), after=DAY)
    steward.wait(DAY + 1)
    assert kept(steward) == list(steward.agent.ledger.parser.sample.sizes) == ["2"]


@pytest.mark.parametrize("label", [None, ParserLabel(refused=(LABEL.query,))])
def test_a_corrected_label_is_unlearned_and_its_user_still_needs_a_second(adapted, label):
    adapted.feed(asked("a", label, revision=1, user="ann"))
    assert reasons(adapted)[-1] == "corrected"
    assert [e.question for e in adapted.agent.job().parser.sample.examples] == ["question b"]


def test_a_removed_users_labels_leave_the_live_version_whatever_the_gate_says(adapted):
    outcome = command(adapted, "ignore", user="ann").outcome
    assert outcome == "Examples dropped: 1. Rows to be refitted: 1."
    adapted.feed(asked("c", user="ann", is_parse_vouched=True))
    assert (kept(adapted), adapted.agent.job().parser.is_tainted) == (["b"], True)
    (version,) = fit(adapted, evidence=ParserEvidence(40, 0, 20, 0, 0))
    assert (version.stage, version.reason) == ("live", "user_removed")


def test_erasure_leaves_nothing_of_a_label_in_the_state(steward):
    secret = ParserLabel("secret query", (("secret cell",),), ("secret refusal",), "secret topic")
    steward.feed(asked(1, secret, user="ann"))
    assert b"secret" in steward.agent.dump()
    steward.agent.erase(user_key("ann"), ())
    assert b"secret" not in steward.agent.dump()


def test_a_pause_keeps_the_request(steward):
    steward.feed(asked(1))
    running = result(steward)
    command(steward, "pause")
    assert (deliver(steward, running), steward.agent.has_job) == ([], False)
    command(steward, "resume")
    assert fit(steward)[0].stage == "live"


def test_a_rollback_of_the_parser_holds_it_and_not_a_relation_of_that_name(adapted):
    record = command(adapted, "rollback", task=PARSER_KEY, version=0, manifest=Manifest())
    assert (record.task, adapted.agent.latest.tasks) == ("parser", ("parser",))
    assert (adapted.agent.ledger.manifest.parser, adapted.agent.has_job) == (None, False)
    adapted.feed(announce("parser"))
    assert list(adapted.agent.job().tickets) == ["parser"]
    catch_up(adapted)
    command(adapted, "resume", task=PARSER_KEY)
    assert fit(adapted)[0].reason == "rolled_back"


def test_it_survives_a_new_base(adapted):
    before = adapted.agent.ledger.manifest.parser
    deliver(adapted, trained(adapted.agent.material()))
    assert adapted.agent.ledger.manifest == Manifest("new", parser=before)


def test_a_challenger_gets_each_new_adaptation(steward):
    steward.feed(asked(1, version=0))
    deliver(steward, trained(steward.agent.material()))
    ledger = steward.agent.ledger
    deliver(steward, entries.ParserFitted(ledger.parser.request.ticket, 1, "fit", "shipped"))
    assert ledger.challenger.trained.manifest == Manifest("new", parser="fit")
    assert steward.agent.latest.reason == "new base: its parser caught up"


def test_a_worker_refits_after_a_failure_and_for_another_shipped_parser(adapted):
    start_worker(adapted)
    assert not adapted.agent.has_job
    start_worker(adapted, "upgraded")
    fit(adapted, failure="no memory")
    assert adapted.agent.counts()["failed_jobs"] == 1
    start_worker(adapted, "upgraded")
    fit(adapted, network="upgraded")
    start_worker(adapted, "upgraded")
    assert (reasons(adapted)[1:], adapted.agent.has_job) == (["changed", "retried"], False)


def test_its_success_rate_is_that_of_the_questions_that_are_no_lookups(steward):
    steward.feed(*(asked(n, success=n > 0) for n in range(4)), asked(9, label=None, success=False))
    steward.feed(asked(10, answered="price", success=False))
    assert steward.agent.success_rates() == {"parser": 0.75}
