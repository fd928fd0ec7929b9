"""Adversarial training of the parser, from the questions that it writes to a running bot."""

import json
from collections import Counter
from random import Random

import numpy as np
import pytest

from pliant import InputError
from pliant.adapters.cli.spar import spar
from pliant.adapters.wordings import lexicon_of
from pliant.models.nlu.adaptation import Adaptation, Sparring
from pliant.models.nlu.parser import run_candidate
from pliant.models.query.executor import Executor
from pliant.models.query.query import relations_in
from pliant.models.training.adversarial.parser.user import (
    RANDOM,
    AdversarialUser,
    Attempts,
    Temperament,
)
from pliant.models.training.parser.example_maker import ExampleMaker
from pliant.models.training.questions.graph_world import world_of
from pliant.models.training.questions.label_words import Label, LabelReader
from tests.harness.processor_driver import add, entity, graph_of
from tests.models.nlu.library import DELTAS, GRAPH, NOW, PARSER

READER = LabelReader(lexicon_of("en"), PARSER.vectors)


def value(subject, relation, amount):
    return {"op": "add", "subject": subject, "relation": relation, "value": amount}


def user_of(graph, temperament=RANDOM, language="en"):
    world = world_of(graph, LabelReader(lexicon_of(language), PARSER.vectors), NOW, Random(0))
    maker = ExampleMaker(graph, NOW, PARSER.vectors, PARSER.vocabulary, Random(0))
    return AdversarialUser(world, maker, lambda texts: [200.0] * len(texts), temperament, 0)


@pytest.mark.parametrize(
    ("label", "slot", "expected"),
    [
        (Label("num assists", "number"), "counts", "assist"),
        (Label("allows cats", "flag"), "verb", "allow cats"),
        (Label("shipping date", "date"), "verb", "was shipped _"),
        (Label("baking time", "number", "min"), "verb", "take _ to bake"),
        (Label("owns", "link"), "by", "is owned by _"),
        (Label("height", "number"), "high", "tall"),
        (Label("deposit", "number", "$"), "low", "cheap"),
    ],
)
def test_a_label_gives_the_words_that_people_use(label, slot, expected):
    assert expected in READER.entry(label, None)[0].words[slot]


ODD = graph_of(
    *(value(f"thing {n}", "a|b (c) {d}", f"x{n % 3}") for n in range(6)),
    *(value(f"thing {n}", "_", n - 3 if n else "n/a") for n in range(6)),
    *(value(f"thing {n}", "made", f"2020-02-{26 + n}") for n in range(6)),
    *(value(f"thing {n}", "notes", "long " * 20 * n) for n in range(1, 6)),
)
RECORDS = graph_of(
    *(entity(name, name, type="rider") for name in ("Ann Roe", "Bo Tam", "Cy Orr")),
    *(entity(f"result {n}", f"result {n}", type="result") for n in range(9)),
    *(add(f"result {n}", "rider", ("Ann Roe", "Bo Tam", "Cy Orr")[n % 3]) for n in range(9)),
    *(value(f"result {n}", "season", 2001 + n // 3) for n in range(9)),
    *(value(f"result {n}", "num_wins", n) for n in range(9)),
)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("graph", [GRAPH, ODD, RECORDS], ids=["library", "odd", "records"])
def test_every_question_has_a_query_that_runs_and_most_have_an_answer(graph, language):
    samples = [question.sample for question in user_of(graph, language=language).draft(80)]
    outcomes = [run_candidate(s.query, Executor(graph, NOW)) for s in samples if s.query]
    assert len(samples) == 80
    assert [failure for _, failure in outcomes if failure] == []
    assert np.mean([bool(result.rows) for result, _ in outcomes]) > 0.6


def test_a_record_is_asked_about_through_its_owner():
    texts = [question.sample.question.lower() for question in user_of(RECORDS).draft(80)]
    assert sum("ann roe" in text and "wins" in text for text in texts) > 2
    assert not any("result" in text for text in texts)


def test_the_user_turns_to_what_the_parser_gets_wrong():
    user, drafted = user_of(GRAPH, Temperament(drafts=2)), []
    draft = user.draft
    user.draft = lambda count: drafted.append(draft(count)) or drafted[-1]

    def is_hard(question):
        return bool(question.sample.query) and "qz7" in relations_in(question.sample.query)

    def attempt(_):
        is_wrong = np.array([is_hard(question) for question in drafted[-1]])
        return Attempts(1.0 - is_wrong, is_wrong)

    asked = [user.ask(60, attempt)[0] for _ in range(4)]
    first, last = (Counter(map(is_hard, drafts))[True] / 120 for drafts in drafted[::3])
    assert last > first + 0.1
    assert np.mean([is_hard(question) for question in asked[0]]) > first + 0.1


@pytest.mark.parametrize("tuned_on", [frozenset(), frozenset({7})])
def test_what_sparring_taught_is_stored_beside_later_fine_tuning(tuned_on):
    sparred = Sparring({"w": np.float32([0.5, -0.25])}, np.float32([1]), np.float32([2, 3]))
    changes = {"w": np.float32([1, 1])} if tuned_on else sparred.changes
    stored = Adaptation("n", {}, np.float32([0]), changes, tuned_on, sparred).to_bytes()
    loaded = Adaptation.from_bytes(stored)
    assert loaded.changes["w"].tolist() == changes["w"].tolist()
    assert loaded.sparred.changes["w"].tolist() == [0.5, -0.25]
    assert loaded.sparred.query_policy.tolist() == [2, 3]


@pytest.mark.xdist_group("sparring")
def test_the_command_prepares_a_new_graph_and_outlasts_labels_and_their_removal(system, capsys):
    system.configure(sparring={"rounds": 2, "questions": 96, "trains_policy": True})
    system.settle()
    with pytest.raises(InputError, match="needs a graph with facts"):
        spar(None, system.address, system.config)
    system.send_graph(*DELTAS)
    system.settle()
    system.cli("pause")
    capsys.readouterr()
    spar(None, system.address, system.config, as_json=True)
    summary = json.loads(capsys.readouterr().out)
    assert (summary["submitted"], len(summary["rounds"])) == (True, 2)
    assert "still gets wrong" in (system.folder / "log" / "sparring" / "report.html").read_text()

    def adaptation():
        system.settle()
        return system.bot(record=False).subscription.bundle.adaptation

    assert adaptation() is None
    system.cli("resume")
    sparred = adaptation()
    assert (system.versions()[-1].reason, sparred.rows) == ("sparred", {})
    assert not np.array_equal(
        sparred.sparred.query_policy, system.bot().subscription.bundle.query_policy
    )

    bot = system.bot()
    dialogue = bot.start("u1")
    dialogue.say("which books sold over 30?")
    dialogue.feedback(answers=["Low Tide", "Glass Orchard"], source="agent")
    bot.flush()
    taught = adaptation()
    assert taught.rows
    system.cli("forget", "--user", "u1")
    forgotten = adaptation()
    assert not forgotten.rows
    assert sparred.tuning == taught.tuning == forgotten.tuning != 0
