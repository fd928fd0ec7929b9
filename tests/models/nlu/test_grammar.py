import random

import numpy as np
import pytest

from pliant.models.dialogue.nlg.descriptions import Names, describe
from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.annotation import MAX_TOKENS
from pliant.models.nlu.grammar import MAX_ACTIONS, Decision, decisions_of, follow
from pliant.models.nlu.parser import run_candidate
from pliant.models.query.executor import Executor
from pliant.models.query.query import Column, Compare, Order, Query, Step, lookup
from pliant.models.query.validation import dump_query, load_query, parse_query, query_data
from pliant.models.training.parser.evidence import derivation_of
from tests.models.nlu.library import GRAPH, NOW, encoded

QUESTION = "which 2 books by Ines Okoro or from Norway had over 200 pages in 2010 at Quarto"
PAGES = Column((Step("pages"),))


def random_derivation(choices, rng):
    """Take legal actions at random, with a leaning to end."""
    actions, outcome = [], follow(choices, ())
    while isinstance(outcome, Decision) and outcome.fits.any() and len(actions) < MAX_ACTIONS:
        legal = np.flatnonzero(outcome.fits).tolist()
        may_end = Keyword.END in legal and rng.random() < 0.3
        actions.append(Keyword.END if may_end else rng.choice(legal))
        outcome = follow(choices, actions)
    return actions, outcome


def test_every_query_that_the_grammar_makes_is_valid_runs_and_can_be_said():
    choices, rng, made = encoded(QUESTION).choices, random.Random(0), 0
    for _ in range(1500):
        actions, query = random_derivation(choices, rng)
        if isinstance(query, Query):
            made += 1
            assert len(decisions_of(choices, actions)) == len(actions)
            assert parse_query(query_data(query), GRAPH) == load_query(dump_query(query)) == query
            run_candidate(query, Executor(GRAPH, NOW))
            assert all(describe(query, Names(GRAPH.taxonomy, str), code) for code in ("en", "zh"))
    assert made > 400


@pytest.mark.parametrize(
    "query",
    [
        lookup("Ines Okoro", ("country",)),
        Query("book", where=Compare(PAGES, ">", value=200)),
        Query("book", order=Order(PAGES, True, 2)),
        Query("book", where=Compare(Column((Step("author"), Step("country"))), "=", ("Norway",))),
    ],
)
def test_a_given_query_becomes_the_actions_that_make_it(query):
    question = encoded(QUESTION)
    assert follow(question.choices, derivation_of(query, question)) == query


@pytest.mark.parametrize(
    "query",
    [lookup("Mei Arden", ("country",)), Query("book", where=Compare(PAGES, ">", value=7))],
)
def test_a_query_with_a_name_or_number_that_was_not_said_has_no_actions(query):
    assert derivation_of(query, encoded(QUESTION)) is None


@pytest.mark.parametrize("question", ["", "books " * (MAX_TOKENS + 1)])
def test_an_empty_or_overlong_question_is_not_parsed(question):
    assert encoded(question) is None
