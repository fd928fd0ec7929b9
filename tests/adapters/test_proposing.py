"""From a relation's arrival to a confirmed answer."""

import json
import shutil

import pytest

from pliant import InputError
from pliant.adapters.cli.proposals import propose as propose_command
from pliant.adapters.link_prediction import model_cache
from pliant.adapters.link_prediction.background_job import BackgroundPredictor
from pliant.adapters.link_prediction.factory import open_link_prediction
from pliant.models.training.optimizer import Checkpointer
from pliant.streams.client.proposals import by_urgency, decide, publish_proposals, read_proposals
from pliant.streams.log.topics import Topic
from tests.harness.processes import wait_for
from tests.harness.processor_driver import add
from tests.harness.system import System
from tests.models.link_prediction.people import ARRIVAL, CITIZEN, FACTS

pytestmark = pytest.mark.xdist_group("proposals")

QUESTION = "what is the citizenship of Person 70?"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A system whose background job has trained a model and proposed for the new relation."""
    settings = {"subjects": 20, "on_new_relation": True}
    with System(tmp_path_factory.mktemp("people"), proposals=settings) as system:
        system.send_graph(*(add(*fact) for fact in FACTS + ARRIVAL))
        system.settle()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                "pliant.adapters.link_prediction.background_job.COLD_START_FACTS", len(ARRIVAL)
            )
            BackgroundPredictor(system.address, system.settings).poll(system.log)
        yield system


@pytest.fixture
def people(trained, tmp_path, monkeypatch):
    shutil.copytree(trained.address, tmp_path / "log")
    monkeypatch.setattr(model_cache, "train", None)  # only the cached model may be used
    with System(tmp_path, proposals={"subjects": 20}) as system:
        yield system


def waiting(system):
    return by_urgency(read_proposals(system.log).values())


def propose(system, relation="citizenship"):
    subscription = system.bot(record=False).subscription
    with open_link_prediction(
        system.address, system.log, subscription, system.settings, Checkpointer()
    ) as service:
        return service.propose(relation)


def test_five_facts_bring_true_proposals_with_their_paths(trained):
    best = waiting(trained)[:10]
    assert [event.object for event in best] == [CITIZEN[event.subject] for event in best] != []
    assert all(any("→ birthplace →" in path for path in event.paths) for event in best)
    assert {event["relation"] for event in trained.tail(Topic.FACT_PROPOSALS)} == {"citizenship"}


def test_a_stored_model_gives_the_same_confidences_and_a_restarted_worker_proposes_nothing_twice(
    people, monkeypatch
):
    before, events = waiting(people), len(people.tail(Topic.FACT_PROPOSALS))
    monkeypatch.setattr("pliant.adapters.link_prediction.background_job.COLD_START_FACTS", 5)
    BackgroundPredictor(people.address, people.settings).poll(people.log)
    assert len(people.tail(Topic.FACT_PROPOSALS)) == events
    assert {n.proposal: n.belief for n in propose(people)} == {n.proposal: n.belief for n in before}


def test_what_was_asked_for_comes_first_and_reaches_an_answer_only_once_confirmed(people, capsys):
    bot = people.bot()
    dialogue = bot.start("u1")
    reply = dialogue.say(QUESTION)
    reply = dialogue.choose(reply.options[0]) if reply.options else reply
    assert reply.text == "I have no citizenship for Person 70."
    bot.flush()
    people.settle()
    capsys.readouterr()
    propose_command("citizenship", log=people.address, config=people.config, as_json=True)
    first = json.loads(capsys.readouterr().out.splitlines()[0])
    assert (first["subject"], first["asked"]) == ("Person 70", 1)
    assert first["object"] == CITIZEN["Person 70"]
    people.settle()
    assert CITIZEN["Person 70"] not in people.bot(record=False).start().say(QUESTION).answers
    for _ in range(2):
        people.cli("confirm", first["proposal"])
    people.settle()
    assert people.bot(record=False).start().say(QUESTION).answers == [CITIZEN["Person 70"]]
    assert people.tail(Topic.GRAPH_DELTAS)[-1]["source"] == f"proposal:{first['proposal']}"
    assert "citizenship" in people.manifest().classifiers
    assert first["proposal"] not in people.cli("proposals").stdout
    with pytest.raises(InputError, match="is in the graph by now"):
        decide(people.log, [first["proposal"]], "rejected")
    people.send_graph(add(first["subject"], "citizenship", first["object"]) | {"op": "remove"})
    people.settle()
    assert decide(people.log, [first["proposal"]], "rejected")[0].status == "rejected"
    decide(people.log, [first["proposal"]], "confirmed")
    people.settle()
    assert people.bot(record=False).start().say(QUESTION).answers == [CITIZEN["Person 70"]]


def test_a_rejected_fact_is_not_proposed_again_and_lowers_the_belief_in_the_others(people):
    before = propose(people)
    people.cli("reject", *(event.proposal for event in before[:8]), "--reason", "they emigrated")
    publish_proposals(people.log, before[:1])  # as from a run that was under way
    assert waiting(people)[0] == before[8]
    after = {event.proposal: event for event in propose(people)}
    assert not after.keys() & {event.proposal for event in before[:8]}
    kept = after[before[8].proposal]
    assert kept.belief_at_least < kept.belief < before[8].belief - 0.05


def test_the_reranker_is_trained_if_a_setting_asks_and_then_cached(trained, tmp_path, english):
    shutil.copytree(trained.address, tmp_path / "log")
    with System(tmp_path, proposals={"reranks": True, "layers": 1, "subjects": 10}) as system:
        best = propose(system)[:5]
        assert [event.object for event in best] == [CITIZEN[event.subject] for event in best] != []
        assert [event.log_odds for event in propose(system)[:5]] == [e.log_odds for e in best]
        assert best[0].log_odds != waiting(trained)[0].log_odds


def test_a_fact_that_was_removed_is_not_missing(people):
    gone = waiting(people)[0]
    people.send_graph(add(gone.subject, gone.relation, gone.object, valid_to="2001-01-01"))
    people.settle()
    propose(people)
    assert read_proposals(people.log)[gone.proposal].status == "withdrawn"


def test_an_unknown_proposal_stops_the_whole_decision(people):
    with pytest.raises(InputError, match="there is no proposal 'nope'"):
        decide(people.log, [waiting(people)[0].proposal, "nope"], "confirmed")
    assert len(people.tail(Topic.GRAPH_DELTAS)) == len(FACTS + ARRIVAL)


def test_too_few_facts_are_reported_and_does_not_stop_a_worker(system):
    system.configure(proposals={"on_new_relation": True})
    system.send_graph(*(add(*fact) for fact in ARRIVAL), add("a", "lone", "b"))
    worker = system.start_worker()
    wait_for(lambda: "link predictor needs 200 facts" in system.output.read_text(), "a warning")
    assert worker.poll() is None
    with pytest.raises(InputError, match="and lone has 1"):
        propose(system, "lone")
