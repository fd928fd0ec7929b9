"""The executor and the printed SPARQL must agree, with Oxigraph as the SPARQL engine."""

import random

import pyoxigraph
import pytest
from msgspec.structs import replace

from pliant.models.errors import InputError
from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Fact
from pliant.models.graph.store import Graph
from pliant.models.query.executor import Executor
from pliant.models.query.query import Column, Compare, Has, Order, Query, Step
from pliant.models.query.rdf import XSD, literal, to_triples
from pliant.models.query.sparql import to_sparql
from pliant.models.query.validation import convert_query, dump_query, query_data
from pliant.models.time import ALWAYS, FOREVER
from tests.models.query.random_queries import NOW, ODD, RandomQueries, random_graph

GRAMS = {None: 1, "g": 1, "kg": 1000}


class Engines:
    def __init__(self, graph):
        self.executor = Executor(graph, NOW)
        self.store = pyoxigraph.Store()
        text = "".join(f"{' '.join(triple)} .\n" for triple in to_triples(graph))
        self.store.load(text, pyoxigraph.RdfFormat.N_TRIPLES)

    def own_rows(self, query):
        return [tuple(map(own_cell, row)) for row in self.executor.run(query).rows]

    def sparql_rows(self, query):
        found = self.store.query(to_sparql(query, self.executor.title, NOW))
        return [(bool(found),)] if query.ask else [tuple(map(rdf_cell, row)) for row in found]


def own_cell(cell):
    if not isinstance(cell, Value):
        return cell
    return cell.value if isinstance(cell.value, str) else round(cell.value * GRAMS[cell.unit], 6)


def rdf_cell(term):
    if term is None:
        return None
    return term.value if term.datatype.value == f"{XSD}string" else round(float(term.value), 6)


@pytest.mark.parametrize("seed", range(7))
def test_random_queries_give_the_same_rows(seed):
    rng = random.Random(seed)
    engines, queries, answered = Engines(random_graph(rng)), RandomQueries(rng), 0
    for _ in range(45):
        query = convert_query(query_data(queries.query()))
        if engines.executor.run(query).lacking:
            continue  # SPARQL cannot say that a question has no answer
        expected = engines.own_rows(query)
        assert set(engines.sparql_rows(query)) == set(expected), dump_query(query)
        answered += any(any(row) for row in expected)
    assert answered >= 18


@pytest.mark.parametrize(
    ("order", "page", "expected"),
    [
        (Order(Column()), {}, ["p3", "p2", "p0", "p4", "p5", "p1"]),
        (Order(Column(), descending=True, skip=4), {}, ["p2", "p3"]),
        (Order(Column(), top=4), {"offset": 1, "limit": 2}, ["p2", "p0"]),
    ],
)
def test_rows_come_in_the_same_order(order, page, expected):
    engines, query = Engines(random_graph(random.Random(0))), Query("phone", order=order, **page)
    assert engines.sparql_rows(query) == engines.own_rows(query) == [(id_,) for id_ in expected]


def test_an_item_takes_one_place_however_many_solutions_it_has():
    facts = [("a", "colour", "red"), ("a", "colour", "blue"), ("b", "colour", "red")]
    facts += [("a", "price", Value(1)), ("b", "price", Value(2))]
    graph = Graph()
    graph.update((1, Fact(*fact, ALWAYS, FOREVER)) for fact in facts)
    second_cheapest = Order(Column((Step("price"),)), top=1, skip=1)
    query = Query(subject_of=("price",), where=Has((Step("colour"),)), order=second_cheapest)
    assert Engines(graph).sparql_rows(query) == Engines(graph).own_rows(query) == [("b",)]


@pytest.mark.parametrize("text", [ODD, "\\", '\\"', "\\U0000005C", "\r\t\0\x9b\u202e", "' } #"])
def test_a_text_survives_as_a_literal(text):
    [row] = pyoxigraph.Store().query(f"SELECT ({literal(text)} AS ?text) {{}}")
    assert row["text"].value == text
    assert literal(text).isprintable()


def test_a_query_whose_sparql_would_be_huge_is_refused():
    query = Query("phone", order=Order(Column(aggregate="count"), top=1))
    for _ in range(8):
        query = replace(query, where=Compare(Column(), "=", query=query))
    with pytest.raises(InputError, match="characters"):
        to_sparql(query, str, NOW)
