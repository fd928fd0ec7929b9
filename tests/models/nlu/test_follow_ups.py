"""The grammar of follow-ups, apart from what the network has learned."""

import random
from datetime import UTC

import pytest
from msgspec.structs import replace

from pliant.models.dialogue.nlg.descriptions import Names, describe
from pliant.models.nlu.actions import KEYWORDS
from pliant.models.nlu.carried import MAX_CONDITIONS, Carried
from pliant.models.nlu.grammar import follow
from pliant.models.nlu.parser import run_candidate
from pliant.models.nlu.previous import Previous
from pliant.models.query.executor import Executor
from pliant.models.query.query import (
    Column,
    Compare,
    During,
    Not,
    Order,
    Query,
    Some,
    Step,
    all_of,
    lookup,
)
from pliant.models.query.validation import parse_query, query_data
from pliant.models.training.parser.evidence import derivation_of
from tests.models.nlu.library import GRAPH, NOW, PARSER
from tests.models.nlu.test_grammar import random_derivation

PAGES, PUBLISHER = Column((Step("pages"),)), Column((Step("publisher"),))
COUNT = (Column(aggregate="count"),)
LONG, BY_QUARTO = Compare(PAGES, ">", value=200), Compare(PUBLISHER, "=", ("Quarto",))
BOOKS = Query("book", where=all_of(LONG, BY_QUARTO), order=Order(PAGES))
LISTED = Previous(BOOKS, ("Nine Bridges", "Salt Roads", "Winter Post"), 3)
CHIEF = replace(lookup("Quarto", ("chief",)), during=During("2010-01-01", "2011-01-01"))


def after(previous, question):
    return PARSER.encode(question, None, GRAPH, NOW, UTC, previous=previous)


def with_condition(condition):
    return replace(BOOKS, where=condition)


@pytest.mark.parametrize(
    ("previous", "question", "meant"),
    [
        (LISTED, "how many?", Query("book", select=COUNT, where=BOOKS.where)),
        (
            LISTED,
            "and Folio House?",
            with_condition(all_of(LONG, replace(BY_QUARTO, entities=("Folio House",)))),
        ),
        (
            LISTED,
            "and under 100?",
            with_condition(all_of(Compare(PAGES, "<", value=100), BY_QUARTO)),
        ),
        (LISTED, "who wrote the second one?", lookup("Salt Roads", ("author",))),
        (LISTED, "who wrote the last?", lookup("Winter Post", ("author",))),
        (
            Previous(with_condition(all_of(LONG, Not(Some(BY_QUARTO))))),
            "and Folio House?",
            with_condition(all_of(LONG, Not(Some(replace(BY_QUARTO, entities=("Folio House",)))))),
        ),
        (
            Previous(Query("book", select=(Column((Step("author"),)),), where=LONG)),
            "how many is that?",
            Query(
                "author",
                select=COUNT,
                where=Compare(Column((Step("author", True), Step("pages"))), ">", value=200),
            ),
        ),
        (
            Previous(CHIEF),
            "and in 2020?",
            replace(CHIEF, during=During("2020-01-01", "2021-01-01")),
        ),
        (Previous(CHIEF), "and Folio House?", replace(CHIEF, entities=("Folio House",))),
        (
            Previous(lookup("Low Tide", ("author",)), ("Ines Okoro",), 1),
            "where is she from?",
            lookup("Ines Okoro", ("country",)),
        ),
    ],
)
def test_a_follow_up_can_be_made_of_the_last_query_and_not_without_it(previous, question, meant):
    encoded = after(previous, question)
    assert follow(encoded.choices, derivation_of(meant, encoded)) == meant
    assert derivation_of(meant, after(None, question)) is None


def test_every_follow_up_that_the_grammar_makes_is_valid_runs_and_can_be_said():
    encoded, rng, kept = after(LISTED, "the second by Mei Arden in 2010"), random.Random(0), 0
    for _ in range(1200):
        actions, query = random_derivation(encoded.choices, rng)
        if isinstance(query, Query):
            nodes = [encoded.question.nodes[a - KEYWORDS] for a in actions if a >= KEYWORDS]
            kept += any(isinstance(node, Carried) for node in nodes)
            assert parse_query(query_data(query), GRAPH) == query
            run_candidate(query, Executor(GRAPH, NOW))
            assert describe(query, Names(GRAPH.taxonomy, str))
    assert kept > 30


@pytest.mark.parametrize(
    "query",
    [
        Query("magazine"),
        Query(entities=("No Such Book",), select=(PAGES,)),
        with_condition(all_of(LONG, Compare(Column((Step("retired"),)), ">", value=1))),
        with_condition(all_of(*(replace(LONG, value=n) for n in range(MAX_CONDITIONS + 1)))),
    ],
)
def test_nothing_is_kept_of_a_query_that_cannot_be_kept_whole(query):
    assert after(Previous(query), "how many?").question.carried == []
