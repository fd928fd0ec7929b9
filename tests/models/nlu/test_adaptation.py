from dataclasses import replace
from datetime import UTC

import numpy as np
import pytest
import torch

from pliant.models.nlu.adaptation import Adaptation
from pliant.models.nlu.labels import ParserLabel
from pliant.models.query.executor import Executor
from pliant.models.query.query import lookup
from pliant.models.query.validation import dump_query
from pliant.models.training.parser.descent import (
    gradient_of,
    log_likelihoods,
    problem_of,
    row_names,
)
from pliant.models.training.parser.evidence import evidence_of
from pliant.models.training.parser.fine_tuning import MIN_LABELS, code_of, is_due
from pliant.models.training.parser.inner_loop import AdaptationTrainer, LabelledExample
from tests.harness.processor_driver import add, entity, graph_of
from tests.models.nlu.library import BOOKS, GRAPH, NOW, PARSER, encoded


def parse(question, adaptation=None):
    return PARSER.parse(encoded(question), Executor(GRAPH, NOW), adaptation)


def first_guess(question, adaptation=None):
    return {row[0] for row in parse(question, adaptation).hypotheses[0].candidate.result.rows}


def fit(labels, live=None):
    examples = [
        LabelledExample(question, label, is_fresh=True) for question, label in labels.items()
    ]
    return AdaptationTrainer(GRAPH, UTC).fit(PARSER, examples, live, NOW)


def stocked(bound):
    """Only the answers can tell that "stocked, at 20" means "qz7 over 20"."""
    return {title for title, (*_, copies) in BOOKS.items() if copies > bound}


@pytest.fixture(scope="module")
def taught():
    asked = {
        "which books are stocked, at 20": 20,
        "stocked books at 15": 15,
        "list the books that are stocked at 30": 30,
        "show books stocked at 25": 25,
    }
    return fit({q: ParserLabel(rows=tuple((t,) for t in stocked(n))) for q, n in asked.items()})


def test_answers_alone_teach_a_wording_for_other_questions(taught):
    question = "what books are stocked at 16"
    assert first_guess(question) != stocked(16)
    assert first_guess(question, taught[0]) == stocked(16)


def test_the_gate_is_told_of_the_gain_on_held_out_questions(taught):
    assert (taught[1].questions, taught[1].lost) == (4, 0)
    assert taught[1].gained >= 2


def test_other_questions_keep_their_meaning(taught):
    assert first_guess("which books have more than 500 pages", taught[0]) == {
        "Winter Post",
        "Iron Garden",
    }
    foreign = parse("what is the average salary of the pilots", taught[0])
    assert all(hypothesis.probability < 0.5 for hypothesis in foreign.hypotheses)


def test_an_adaptation_survives_storage(taught):
    stored = Adaptation.from_bytes(taught[0].to_bytes())
    assert stored.network == PARSER.digest
    assert first_guess("what books are stocked at 16", stored) == stocked(16)


def test_a_refused_query_becomes_less_likely():
    question = "books with 300 pages"
    best = parse(question).hypotheses[0]
    adaptation, _ = fit({question: ParserLabel(refused=(dump_query(best.candidate.query),))})
    after = {h.candidate.query: h.probability for h in parse(question, adaptation).hypotheses}
    assert after.get(best.candidate.query, 0) < best.probability


@pytest.fixture(scope="module")
def tuned():
    wordings = ("books stocked at {}", "which books are stocked at {}", "list books stocked at {}")
    asked = {wording.format(n): n for n in range(10, 40, 3) for wording in wordings}
    labels = {
        q: ParserLabel(rows=tuple((t,) for t in sorted(stocked(n)))) for q, n in asked.items()
    }
    return labels, Adaptation.from_bytes(fit(labels)[0].to_bytes())


def test_a_few_dozen_labels_tune_the_network_and_other_kinds_of_question_survive(tuned):
    labels, adaptation = tuned
    assert len(adaptation.tuned_on) == 0.8 * len(labels)
    network_alone = replace(adaptation, rows={})
    assert first_guess("show books stocked at 18", network_alone) == stocked(18)
    assert first_guess("which book has the fewest pages", adaptation) == {"Glass Orchard"}
    assert first_guess("country of Mei Arden", adaptation) == {"Norway"}


def test_lookups_tune_no_network_even_if_their_entities_have_namesakes():
    ids = {f"Town {n}": (f"a{n}", f"b{n}") for n in range(2 * MIN_LABELS)}
    graph = graph_of(
        *(entity(id_, name) for name, pair in ids.items() for id_ in pair),
        *(add(id_, "mayor", f"mayor of {id_}") for pair in ids.values() for id_ in pair),
    )
    labels = {name: ParserLabel(dump_query(lookup(a, ("mayor",)))) for name, (a, _) in ids.items()}
    examples = [LabelledExample(f"who runs {name}", label, True) for name, label in labels.items()]
    adaptation, _ = AdaptationTrainer(graph, UTC).fit(PARSER, examples, None, NOW)
    assert (bool(adaptation.rows), adaptation.tuned_on) == (True, frozenset())


def test_one_more_label_keeps_the_tuned_network_and_a_correction_does_not(tuned):
    labels, live = tuned
    first = next(iter(labels))
    more = labels | {"books by Mei Arden": ParserLabel(rows=(("Paper Moons",), ("Glass Orchard",)))}
    assert Adaptation.from_bytes(fit(more, live)[0].to_bytes()).tuning == live.tuning
    corrected = labels | {first: ParserLabel(rows=(("Nine Bridges",),))}
    assert is_due(live.tuned_on, {code_of(*label): True for label in corrected.items()})


@pytest.mark.parametrize("has_query", [True, False])
def test_labels_that_give_no_query_never_bring_about_fine_tuning(has_query):
    labels = {n << 32: has_query or n < 40 for n in range(200)}
    assert is_due(frozenset(list(labels)[:40]), labels) == has_query


def test_lookups_alone_do_not_tune_the_network():
    wordings = ("{} of {}", "what is the {} of {}")
    labels = {
        wording.format(relation, title): ParserLabel(dump_query(lookup(title, (relation,))))
        for title in BOOKS
        for relation in ("author", "pages")
        for wording in wordings
    }
    assert len(labels) > MIN_LABELS
    assert not fit(labels)[0].changes


def test_the_written_gradient_is_that_of_the_likelihood():
    questions = []
    for question in map(encoded, ("books by Mei Arden", "longest book")):
        right = [derivation.actions for derivation in PARSER.derive(question)[1:3]]
        questions.append(evidence_of(question, right, []))
    names = row_names(questions)
    problem = problem_of(questions, names)
    rows = 0.1 * torch.randn(len(names) + 1, problem.inputs.shape[1], generator=torch.Generator())
    (expected,) = torch.autograd.grad(-log_likelihoods(problem, rows.requires_grad_()).sum(), rows)
    np.testing.assert_allclose(gradient_of(problem, rows.detach()), expected, atol=1e-4)
