"""The regression set, the gate that replays it, and the watch on versions that have gone live."""

import pytest

from pliant.adapters.cli.learned import confirmed
from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import Relation
from pliant.models.nlu.labels import ParserLabel
from pliant.models.query.query import Column, Query, Step, lookup
from pliant.models.query.validation import dump_query
from pliant.models.release.offline_gate import GateSettings, HeadEvidence
from pliant.models.release.regression_gate import RegressionEvidence, refuse_regression
from pliant.models.release.shadow_gate import ShadowEvidence
from pliant.models.time import HOUR
from pliant.streams.events import internal
from pliant.streams.log.topics import Topic
from tests.harness.challenger import submit_base
from tests.harness.commands import call
from tests.harness.controller_rig import ControllerRig
from tests.harness.processor_driver import add
from tests.streams.controller.test_drift import NUMBERS, crowd, label


@pytest.fixture
def rig():
    settings = internal.ControllerSettings(gate=GateSettings(regression_questions=32))
    return ControllerRig(["a", "b"], settings)


def kept(rig):
    return list(rig.controller.training_data().confirmed.values())


def test_a_common_kind_of_question_pushes_out_no_rare_one(rig):
    label(rig, crowd(3), "b")
    label(rig, crowd(2), None, parse=ParserLabel(dump_query(Query(type="bike"))))
    label(rig, crowd(200), "a")
    relations = [example.relation for example in kept(rig)]
    assert [relations.count(name) for name in ("a", "b", None)] == [27, 3, 2]


def test_one_user_cannot_fill_the_set_and_leaves_it_when_ignored(rig):
    label(rig, [*crowd(5), *["pest"] * 100])
    assert len(kept(rig)) == 7
    rig.deliver(internal.Control("c", "ignore", user="pest"))
    assert len(kept(rig)) == 5


def test_a_question_is_kept_once_and_only_while_it_is_confirmed(rig):
    def send(dialogue, revision, **fields):
        episode = Episode("answer", "who made it?", **fields)
        rig.feed_controller([internal.EpisodeEntry(dialogue, revision, episode)])
        return [example.relation for example in kept(rig)]

    assert send("d1", 0, label="a") == send("d2", 0, label="a") == ["a"]
    assert send("d1", 1, label="b") == ["b"]
    assert send("d1", 2, success=False, parse=ParserLabel(refused=('{"type":"x"}',))) == []


@pytest.mark.parametrize(
    ("gained", "unanswered", "wrong", "is_refused"),
    [(0, 1, 0, False), (3, 5, 0, False), (2, 0, 1, False), (1, 0, 1, True), (0, 3, 0, True)],
)
def test_net_harm_is_refused_and_close_calls_are_not(gained, unanswered, wrong, is_refused):
    evidence = RegressionEvidence(100, gained, unanswered, wrong, ("d7",))
    assert ("d7" in (refuse_regression(evidence, GateSettings()) or "")) is is_refused


def test_a_base_model_or_a_dialogue_policy_that_loses_confirmed_questions_is_refused(rig):
    lost, better = RegressionEvidence(30, 0, 0, 4, ("d7",)), HeadEvidence(400, 0.7, 0.75, 0.01)
    label(rig, crowd(2))
    rig.fit_classifiers()
    rig.controller.state.parser.shipped = "a worker that replays questions"
    rig.submit_base("new")
    rig.score_in_shadow(ShadowEvidence(0.9, better, (), lost))
    rig.controller.state.queue.heads["type:one_hop/general"] = 99
    rig.deliver(internal.HeadFitted("type:one_hop/general", 99, "head", better, (), lost))
    assert [(v.stage, v.reason[-2:]) for v in rig.versions[-2:]] == [("rejected", "d7")] * 2


PEOPLE = ["Ada Fenn", "Bram Hoyt", "Cleo Marsh", "Dev Rao", "Eli Sorn", "Fay Tull", "Gus Wynn"]
BOSS_OF = "who does {} report to?"


def teach(system, question, query, user=None, **feedback):
    """Send a dialogue with a user's thumb up for a query, or with staff's correction to it."""
    about = {"dialogue": f"d{next(NUMBERS)}", "user": user}
    ending = {"action": "answer", "query": dump_query(query)} if user else {"action": "hand_off"}
    system.send(Topic.DIALOGUE_TURNS, [about | {"turn": 0, "text": question} | ending])
    verdict = {"success": True} if user else {"source": "agent", "query": dump_query(query)}
    system.send(Topic.FEEDBACK, [about | verdict | feedback])
    return about["dialogue"]


def answers(system, question):
    return system.bot(record=False).start().say(question).answers


@pytest.fixture
def office(system):
    """Each person reports to the next. Users have confirmed who four of them report to."""
    for n, person in enumerate(PEOPLE):
        system.send_graph(
            add(person, "reports_to", PEOPLE[(n + 1) % 7]), add(person, "desk", f"D{n}")
        )
    for n, person in enumerate(PEOPLE[:4]):
        teach(system, BOSS_OF.format(person), lookup(person, ("reports_to",)), f"u{n}")
    system.settle()
    assert answers(system, BOSS_OF.format("Eli Sorn")) == ["Fay Tull"]
    return system


def test_a_correction_holds_at_once_and_the_confirmed_direction_stays(office):
    question = "which people report to {}?", "whom is {} in charge of?"
    team = Query(entities=("Dev Rao",), select=(Column((Step("reports_to", True),)),))
    for wording in question:
        teach(office, wording.format("Dev Rao"), team)
        office.settle()
        assert answers(office, wording.format("Dev Rao")) == ["Cleo Marsh"]
        assert office.versions()[-1].evidence["parser"]["confirmed"] >= 4
    assert answers(office, BOSS_OF.format("Ada Fenn")) == ["Bram Hoyt"]


def test_staff_overrule_what_users_confirmed_for_the_same_wording(office):
    teach(office, BOSS_OF.format("Gus Wynn"), lookup("Gus Wynn", ("desk",)))
    office.settle()
    assert {version.stage for version in office.versions()} == {"live"}
    assert answers(office, BOSS_OF.format("Ada Fenn")) == ["D0"]


def test_a_version_that_loses_confirmed_questions_is_held_back_until_their_facts_go(office):
    submit_base(office, unknown=30)
    reason = office.versions()[-1].reason
    assert "would lose 4 and gain 0 of 4 confirmed questions" in reason
    shown = call(office, confirmed, reason.rpartition(": ")[2].split(", "))
    assert [row["question"] for row in shown] == [BOSS_OF.format(name) for name in PEOPLE[:4]]

    office.send_graph(*({"op": "remove", "subject": person} for person in PEOPLE[:4]))
    office.settle()
    submit_base(office, unknown=31)
    assert office.versions()[-1].stage == "live"


def serve(rig, outcome, count, version=None, user=None):
    version = version or rig.versions[-1].live
    episodes = (Episode(outcome, user=user or name, version=version) for name in crowd(count))
    rig.feed_controller(internal.EpisodeEntry(f"d{next(NUMBERS)}", 0, each) for each in episodes)


@pytest.fixture
def released(rig):
    """Version 2 has just changed the classifier of `a`, after 40 unrated answers."""
    serve(rig, "answer", 40)
    label(rig, crowd(8))
    rig.fit_classifiers()
    return rig


@pytest.mark.parametrize("outcome", ["hand_off", "abandoned"])
def test_a_version_whose_dialogues_get_no_answer_is_rolled_back_once(released, outcome):
    serve(released, outcome, 1000)
    first, _, undone = released.versions
    assert (undone.stage, undone.tasks) == ("rolled_back", ("relation:a",))
    assert "from 100% to 0% with version 2" in undone.reason
    assert undone.live_manifest == first.live_manifest
    label(released, crowd(8))
    assert not released.controller.has_job


def test_a_short_run_of_hand_offs_rolls_nothing_back_and_a_rollback_delays_no_correction(released):
    serve(released, "hand_off", 12)
    assert released.versions[-1].stage == "live"
    label(released, ["staff"], is_staff_correction=True)
    serve(released, "hand_off", 12)
    assert (released.versions[-1].stage, released.controller.has_job) == ("rolled_back", True)


def test_later_versions_are_rolled_back_with_the_one_at_fault(released):
    released.feed_controller([internal.RelationEntry(2, Relation("b", "renamed"))])
    released.fit_classifiers()
    serve(released, "abandoned", 30, version=2)
    assert set(released.versions[-1].tasks) == {"relation:a", "relation:b"}


def test_hand_offs_by_one_user_or_of_an_older_version_or_long_after_roll_nothing_back(released):
    serve(released, "hand_off", 500, user="pest")
    serve(released, "answer", 40)
    serve(released, "abandoned", 40, version=1)
    serve(released, "answer", 400)
    released.now += 3 * HOUR
    serve(released, "hand_off", 500)
    assert [version.stage for version in released.versions] == ["live", "live"]


def test_a_rollback_restores_no_model_that_knew_a_removed_user(rig):
    label(rig, ["gone", *crowd(7)])
    rig.fit_classifiers()
    serve(rig, "answer", 40)
    rig.deliver(internal.Control("c", "forget", user="gone"))
    rig.fit_classifiers()
    serve(rig, "hand_off", 100)
    assert rig.versions[-1].reason == "user_removed"


def test_a_base_model_whose_dialogues_are_handed_off_is_rolled_back_without_ratings(rig):
    serve(rig, "answer", 40)
    rig.submit_base("new")
    rig.score_in_shadow()
    rig.deliver(internal.Control("c", "promote"))
    serve(rig, "hand_off", 100)
    assert (rig.versions[-1].stage, rig.versions[-1].live) == ("rolled_back", 1)
