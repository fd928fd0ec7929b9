"""A query on whole columns must give what following its facts one by one gives."""

import random

import pytest
from msgspec.structs import replace

from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Entity, Fact, Relation
from pliant.models.graph.store import Graph
from pliant.models.query.executor import Executor
from pliant.models.query.query import Column, Compare, Order, Query, Step, lookup
from pliant.models.query.results import BudgetError
from pliant.models.query.validation import convert_query, dump_query, query_data
from pliant.models.query.vectorised import cells
from pliant.models.query.vectorised.scan import Scan
from pliant.models.time import ALWAYS, DAY, FOREVER
from tests.harness.snapshots import from_snapshot, in_stages
from tests.models.query.random_queries import NOW, RandomQueries, random_elements

PRICE = Column((Step("price"),))


@pytest.fixture
def scans(monkeypatch):
    """The queries that were answered from columns."""
    done, rows = [], Scan.rows
    monkeypatch.setattr(Scan, "rows", lambda scan, page: done.append(scan) or rows(scan, page))
    return done


def renamed(elements, rng):
    """Move some prices to relations that `price` has replaced or merged."""
    names = ("price", "cost", "fee")
    moved = [
        replace(e, relation=rng.choice(names)) if getattr(e, "relation", "") == "price" else e
        for e in elements
    ]
    return [*moved, Relation("price", replaces=("cost",)), Relation("cost", merges=("fee",))]


@pytest.mark.parametrize("seed", range(24))
def test_random_queries_give_the_same_rows_in_the_same_order_with_the_same_facts(
    seed, scans, monkeypatch
):
    rng = random.Random(seed)
    monkeypatch.setattr(cells, "_FEW_CELLS", rng.choice([0, 100]))
    elements = random_elements(rng)
    if seed % 3 == 0:  # one fact for each subject and relation, as a table gives
        elements = list(
            {(e.subject, e.relation) if isinstance(e, Fact) else e: e for e in elements}.values()
        )
    if is_renamed := seed % 4 == 1:
        elements = renamed(elements, rng)
    rng.shuffle(elements)
    graph, queries = in_stages(list(enumerate(elements)), rng, seed % 3), RandomQueries(rng)
    for _ in range(100):
        query = convert_query(query_data(queries.query()))
        query = replace(query, offset=rng.choice([0, 0, 1]), limit=rng.choice([None, None, 2]))
        if rng.random() < 0.1:
            path = rng.choice([("price",), ("rival", "rival", "colour"), ("made by", "staff")])
            query = lookup(f"p{rng.randrange(7)}", path)
        expected = Executor(graph, NOW, row_steps=10**9).run(query)
        found = Executor(graph, NOW, row_steps=0).run(query)
        assert (found.rows, found.total, found.lacking, set(found.left_out)) == (
            (expected.rows, expected.total, expected.lacking, set(expected.left_out))
        ), dump_query(query)
        assert Executor(graph, NOW).run(query, cite=False).rows == expected.rows, dump_query(query)
        assert is_renamed or set(found.facts) == set(expected.facts), dump_query(query)
    assert len(scans) > 40


@pytest.fixture
def shop():
    graph = Graph()
    graph.update((1, Entity(f"p{n}", type="phone")) for n in range(5000))
    graph.update((1, Fact(f"p{n}", "price", Value(n), ALWAYS, NOW + DAY)) for n in range(5000))
    return from_snapshot(graph)


def test_cached_columns_follow_new_facts_new_entities_and_the_passing_of_time(shop, scans):
    dearest = Query("phone", order=Order(PRICE, descending=True, top=1))

    def answer(at=NOW):
        return Executor(shop, at).run(dearest).answers

    assert answer() == ["p4999"]
    shop.update([(2, Fact("p4999", "price", Value(4999), ALWAYS, NOW))])
    assert (answer(), answer(NOW - 1)) == (["p4998"], ["p4999"])
    shop.update([(2, Fact("new", "price", Value(9000), NOW, FOREVER))])
    assert answer() == ["p4998"]
    shop.update([(2, Entity("new", type="phone"))])
    assert (answer(), answer(NOW - 1), answer(NOW + DAY)) == (["new"], ["p4999"], ["new"])
    assert len(scans) == 7


def test_a_scan_and_the_rows_that_it_returns_count_against_the_budget(shop):
    cheap = Query("phone", where=Compare(PRICE, "<", value=3000))
    assert Executor(shop, NOW, budget=2000).run(replace(cheap, limit=10)).total == 3000
    with pytest.raises(BudgetError):
        Executor(shop, NOW, budget=2000).run(cheap)
    with pytest.raises(BudgetError):
        Executor(shop, NOW, budget=300, row_steps=10).run(replace(cheap, limit=10))
