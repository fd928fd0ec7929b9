"""The query parser's adaptation, from feedback to a running bot, on both logs."""

from dataclasses import replace

import pytest
from msgspec.structs import replace as replace_struct

from pliant.adapters.model_provider import BundledModels, subscribe
from pliant.models.registry.manifest import digest
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.model_store import BundleLoader
from pliant.streams.events.envelopes import artifact_outputs
from pliant.streams.log.producer import publish
from pliant.streams.log.topics import Topic
from tests.harness.processes import wait_for
from tests.harness.processor_driver import add, entity


def send_films(system):
    films = [entity(name, name.title(), type="film") for name in ("heat", "alien", "thief")]
    directed = [add(film, "director", "mann") for film in ("heat", "thief")]
    people = [entity(name, name.title(), type="person") for name in ("mann", "scott")]
    system.send_graph(*films, *people, *directed, add("alien", "director", "scott"))


def send_staff_answer(system):
    turn = {"turn": 0, "action": "hand_off", "text": "what did Mann direct?", "user": "ann"}
    system.send(Topic.DIALOGUE_TURNS, [{"dialogue": "d", **turn}])
    system.send(
        Topic.FEEDBACK, [{"dialogue": "d", "source": "agent", "answers": ["Heat", "Thief"]}]
    )


def served(system):
    return subscribe(system.log, "ngram").bundle


@pytest.fixture
def adapted(system):
    send_films(system)
    send_staff_answer(system)
    system.settle()
    assert served(system).adaptation is not None
    return system


def test_a_staff_answer_brings_a_version_that_a_running_bot_swaps_in(either):
    send_films(either)
    either.start_worker()
    wait_for(either.versions, "the relation's version")
    bot = either.bot(record=False)
    send_staff_answer(either)
    wait_for(lambda: either.versions()[-1].tasks == ("parser",), "the parser's version")
    latest = either.versions()[-1]
    assert (latest.stage, latest.reason) == ("live", "taught")
    wait_for(lambda: bot.version == latest.version, "the bot to swap")
    assert served(either).adaptation.network == served(either).parser.digest


def test_an_operator_rolls_the_parser_back_alone_and_resumes_it(adapted):
    before = adapted.manifest()
    adapted.cli("rollback", "--task", "parser")
    adapted.settle()
    assert adapted.manifest() == replace_struct(before, parser=None)
    (status,) = adapted.cli_json("status")
    assert (status["held"], status["agents"]["steward"]["parser_examples"]) == (["parser"], 1)
    AdminClient(adapted.log).command("resume", task="parser")
    adapted.settle()
    assert served(adapted).adaptation is not None


def test_the_adaptation_goes_with_the_only_user_who_taught_it(adapted):
    AdminClient(adapted.log).command("forget", user="ann")
    adapted.settle()
    assert (adapted.versions()[-1].reason, served(adapted).adaptation) == ("user_removed", None)


def test_an_adaptation_of_another_parser_is_ignored_and_the_rest_is_served(adapted):
    stored = replace(served(adapted).adaptation, network="another").to_bytes()
    publish(adapted.log, artifact_outputs(stored))
    manifest = replace_struct(adapted.manifest(), parser=digest(stored))
    bundle = BundleLoader(adapted.log, BundledModels("ngram")).load(9, manifest)
    assert (bundle.adaptation, list(bundle.classifiers)) == (None, ["director"])
