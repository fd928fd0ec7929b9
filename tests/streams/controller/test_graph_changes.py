"""What was learned passes to a relation's successor, and corrected names become aliases."""

import pytest
from msgspec.structs import replace

from pliant.adapters.cli.controls import forget
from pliant.adapters.cli.learned import aliases
from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import path_key
from pliant.models.graph.succession import Succession
from pliant.models.nlu.labels import ParserLabel
from pliant.models.online.examples import Example
from pliant.models.online.label_migration import migrated
from pliant.models.online.user_quotas import user_key
from pliant.models.query.query import Has, Query, Step, lookup
from pliant.models.query.validation import dump_query
from pliant.streams.client.admin import AdminClient
from pliant.streams.controller.controller import Controller
from pliant.streams.events import internal
from pliant.streams.log.topics import Topic
from tests.harness.commands import call
from tests.harness.processes import wait_for
from tests.harness.processor_driver import ProcessorDriver, add, entity
from tests.streams.controller.test_controller import catch_up, declare, labelled
from tests.streams.controller.test_parser_task import asked, command, fit, start_worker


def redeclare(name, revision=2, **fields):
    return internal.RelationEntry(revision, Relation(name, **fields))


def weights(controller):
    return controller.processor.state.versions.manifest.classifiers


def sample_sizes(controller):
    samples = controller.processor.training_data().samples
    return {task: len(sample.examples) for task, sample in samples.items()}


@pytest.fixture
def controller():
    driver = ProcessorDriver(Controller, Topic.LEARNING_LOG)
    driver.feed(declare("a"), declare("b"), *(labelled(n, "a") for n in range(6)))
    catch_up(driver)
    return driver


@pytest.mark.parametrize("has_facts_first", [False, True])
def test_a_replacement_takes_the_weights_and_examples_with_no_refit(controller, has_facts_first):
    if has_facts_first:
        controller.feed(declare("a2", revision=0))
        catch_up(controller)
    before = weights(controller)
    controller.feed(redeclare("a2", replaces=("a",)))
    controller.restart()
    assert weights(controller) == {"a2": before["a"], "b": before["b"]}
    assert (controller.processor.latest.reason, controller.processor.has_job) == ("replaced", False)
    controller.feed(labelled("late", "a"), labelled(0, None, revision=1), declare("a", "x", 3))
    assert sample_sizes(controller) == {"a2": 6, "b": 0}


def test_a_merge_keeps_the_better_trained_weights_and_refits_on_all_examples(controller):
    controller.feed(labelled("b1", "b"), labelled("b2", "b"))
    catch_up(controller)
    before = weights(controller)
    controller.feed(redeclare("b", merges=("a",)))
    assert weights(controller) == {"b": before["a"]}
    sample = controller.processor.job().samples["b"]
    assert (len(sample.examples), len(sample.fresh())) == (8, 2)
    assert list(controller.processor.job().work.request_ids) == ["b"]


def test_a_path_follows_its_hops(controller):
    controller.feed(*(labelled(f"p{n}", path_key(["a", "b"])) for n in range(2)))
    catch_up(controller)
    controller.feed(redeclare("b2", replaces=("b",)))
    assert sample_sizes(controller)[path_key(["a", "b2"])] == 2
    assert sorted(weights(controller)) == ["a", path_key(["a", "b2"])]


def test_a_retired_relation_loses_its_weights_and_starts_anew_if_it_is_back(controller):
    controller.feed(redeclare("a", retired=True), labelled("late", "a"))
    assert (list(weights(controller)), sample_sizes(controller)) == (["b"], {"b": 0})
    assert controller.processor.counts()["examples"] == 0
    controller.feed(redeclare("a", 3))
    assert list(controller.processor.job().work.request_ids) == ["a"]


def test_during_a_pause_a_replacement_publishes_nothing(controller):
    command(controller, "pause")
    before = weights(controller)
    controller.feed(redeclare("a2", replaces=("a",)), redeclare("b", retired=True))
    assert weights(controller) == before
    command(controller, "resume")
    catch_up(controller)
    assert list(weights(controller)) == ["a2"]


def test_the_parser_is_refitted_with_the_successor_in_its_labels(controller):
    start_worker(controller)
    controller.feed(asked("q"))
    fit(controller)
    controller.feed(redeclare("a2", replaces=("a",)))
    assert controller.processor.job().work.kind == "parser"

    def example(name, *refused):
        query = Query(subject_of=(name,), where=Has((Step(name, True),)))
        texts = tuple(dump_query(lookup("a", (each,))) for each in refused)
        return Example(0, "q", None, None, parse=ParserLabel(dump_query(query), refused=texts))

    succession = Succession.of([Relation("a2", replaces=("a",)), Relation("b", retired=True)])
    assert migrated(example("a", "a", "b"), succession) == example("a2", "a2")
    assert migrated(example("b"), succession) is None


WORDINGS = ["what is the damage for {}", "how dear is {}", "what would {} set me back"]


def test_taught_wordings_survive_a_replacement_and_a_rollback_to_before_it(system):
    bikes = {"Lark": 900, "Wren": 1100, "Swift": 700}
    facts = [{"op": "add", "subject": b, "relation": "price", "value": v} for b, v in bikes.items()]
    system.send_graph(*facts, *(add(bike, "maker", "Acme") for bike in bikes))
    for n, text in enumerate(wording.format(b) for wording in WORDINGS for b in ("Lark", "Wren")):
        turn = {"dialogue": n, "turn": 0, "action": "hand_off", "text": text}
        system.send(Topic.DIALOGUE_TURNS, [turn])
        meant = dump_query(lookup(("Lark", "Wren")[n % 2], ("price",)))
        system.send(Topic.FEEDBACK, [{"dialogue": n, "source": "agent", "query": meant}])
    system.settle()
    taught = system.versions()[-1].live

    def answers():
        bot = system.bot(record=False)
        return [bot.start().say(wording.format("Swift")).answers for wording in WORDINGS]

    assert answers() == [[700]] * 3
    system.send_graph(
        *({"op": "remove", "subject": bike, "relation": "price"} for bike in bikes),
        *(fact | {"relation": "p2", "value": fact["value"] + 1} for fact in facts),
        {"op": "relation", "relation": "p2", "replaces": ["price"]},
    )
    system.settle()
    assert (answers(), sorted(system.manifest().classifiers)) == ([[701]] * 3, ["maker", "p2"])
    rows = system.bot(record=False).subscription.bundle.adaptation.rows
    assert ("relation p2" in rows, "relation price" in rows) == (True, False)
    AdminClient(system.log).command("rollback", version=taught)
    system.settle()
    assert answers() == [[701]] * 3


def named(dialogue, user, words="the birdie", entity="lark", revision=0, **fields):
    episode = Episode("answer", "q", user=user, unknown_name=words, named_entity=entity, **fields)
    return internal.EpisodeEntry(f"name-{dialogue}", revision, episode)


def sent(controller):
    """Return each entity's learned aliases, as the graph was last told."""
    told = {d.subject: d.fields["learned_aliases"] for d in controller.published(Topic.GRAPH_LOG)}
    return {entity: names for entity, names in told.items() if names}


def test_three_users_or_staff_teach_an_alias_and_one_user_cannot(controller):
    controller.feed(*(named(n, "pest") for n in range(50)), named("b", "bob", "The Birdie"))
    assert sent(controller) == {}
    controller.restart()
    controller.feed(named("c", "cy"), named("d", "dee", "tiny", "wren", is_staff_verified=True))
    assert sent(controller) == {"lark": ["the birdie"], "wren": ["tiny"]}


@pytest.mark.parametrize("words", ["it", "the one", "17", "x" * 101])
def test_words_that_are_no_name_are_not_learned(controller, words):
    controller.feed(named(1, "ann", words, is_staff_verified=True))
    assert sent(controller) == {}


def test_a_name_that_users_disagree_on_is_no_alias(controller):
    controller.feed(*(named(n, f"u{n}", entity=("lark", "wren")[n % 2]) for n in range(9)))
    assert sent(controller) == {}


def test_an_alias_goes_with_a_withdrawn_vote(controller):
    controller.feed(*(named(n, f"u{n}") for n in range(3)))
    assert sent(controller)
    controller.feed(named(0, "u0", None, revision=1, success=False))
    assert sent(controller) == {}


def test_one_users_flood_of_names_keeps_few_and_pushes_out_no_others(controller):
    controller.feed(named("a", "ann"), named("b", "bob"))
    controller.feed(*(named(n, "pest", f"name {n}x") for n in range(3000)), named("c", "cy"))
    assert sent(controller) == {"lark": ["the birdie"]}
    assert len(controller.processor.state.aliases.names) == 21


def test_a_removed_alias_stays_removed_until_staff_teach_it(controller):
    controller.feed(*(named(n, f"u{n}") for n in range(3)))
    assert command(controller, "remove_alias", alias="nestling").is_refused
    command(controller, "remove_alias", alias="The birdie")
    controller.feed(*(named(n, f"u{n}") for n in range(3, 9)))
    assert sent(controller) == {}
    controller.feed(named("s", "ann", is_staff_verified=True))
    assert sent(controller) == {"lark": ["the birdie"]}


def test_erasure_leaves_no_vote_or_confirmed_question_in_the_state(controller):
    vote = named("v", "ann", "secret name", label="a")
    controller.feed(replace(vote, episode=replace(vote.episode, question="secret question")))
    controller.processor.erase(user_key("ann"), ())
    assert b"secret" not in controller.processor.dump()


def test_a_running_bot_learns_an_alias_and_loses_it_with_a_forgotten_user(system):
    def correct_name(user, words):
        about = {"dialogue": f"{user} {words}", "user": user, "entity": "b1"}
        search = {"turn": 0, "action": "retrieve_entity", "text": "Lark", "unknown_name": words}
        system.send(Topic.DIALOGUE_TURNS, [about | search, about | {"turn": 1, "action": "answer"}])

    def finds(words):
        return bot.start().say(f"who is the maker of {words}?").text.startswith("Lark, maker: Acme")

    system.send_graph(
        entity("b1", "Lark"), add("b1", "maker", "Acme"), add("Wren", "maker", "Bolt")
    )
    system.settle()
    bot = system.bot(record=False)
    assert not finds("Zippy")
    for user, words in zip(
        ("ann", "bo", "cy", "dee", "bo", "cy"), ["Zippy"] * 3 + ["Dash"] * 3, strict=True
    ):
        correct_name(user, words)
    system.settle()
    wait_for(lambda: finds("Zippy") and finds("Dash"), "the aliases")
    assert call(system, aliases)[0] == {"alias": "Zippy", "entity": "b1", "users": 3, "by": "users"}

    call(system, aliases, remove="dash")
    call(system, forget, user="ann")
    system.settle()
    wait_for(lambda: not (finds("Zippy") or finds("Dash")), "the aliases to go")
    assert call(system, aliases) == []
