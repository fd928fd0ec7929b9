from itertools import permutations
from zoneinfo import ZoneInfo

import pytest

from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Entity, Relation
from pliant.models.time import DAY, parse_instant
from pliant.streams.log.topics import Topic
from pliant.streams.processors.graph_versioner import GraphVersioner
from tests.harness.processor_driver import (
    START,
    ProcessorDriver,
    add,
    entity,
    entries,
    graph_from,
    graph_of,
    ingest,
    replays,
)


def graphs(*deltas):
    stamped = entries(Topic.GRAPH_DELTAS, deltas)
    return [graph_from(driver) for driver in replays(GraphVersioner, Topic.GRAPH_LOG, stamped)]


def objects(graph, subject, at=START):
    return [fact.object for fact in graph.facts(subject, at)]


@pytest.mark.fault
def test_a_set_ends_only_the_other_objects_of_its_own_subject_and_relation():
    for graph in graphs(
        add("a", "likes", "x"),
        add("a", "likes", "y"),
        add("b", "ceo", "p", op="set", time=10),
        add("b", "ceo", "q", op="set", time=20),
    ):
        assert objects(graph, "a") == ["x", "y"]
        assert (objects(graph, "b", at=0), objects(graph, "b")) == (["p"], ["q"])


@pytest.mark.fault
@pytest.mark.parametrize("order", list(permutations([("tea", 10), ("water", 30), ("coffee", 20)])))
def test_a_late_set_slots_in_between_the_others(order):
    graph = graph_of(
        *(add("a", "drinks", o, op="set", valid_from=day * 86_400) for o, day in order)
    )
    drinks = [objects(graph, "a", day * DAY) for day in (5, 15, 25, 35)]
    assert drinks == [[], ["tea"], ["coffee"], ["water"]]


@pytest.mark.fault
def test_one_instant_in_three_spellings_is_equal_across_restarts():
    spellings = ["2026-03-01T08:00+08:00", "2026-03-01T00:00Z", "2026-03-01T00:00"]
    for graph in graphs(*(add("a", "r", n, valid_from=time) for n, time in enumerate(spellings))):
        assert [fact.start for fact in graph.facts("a", 2**60)] == [1772323200 * 10**6] * 3


@pytest.mark.fault
def test_a_fact_added_twice_across_a_restart_is_gone_after_one_remove(system):
    for delta in (add("a", "r", "x"), add("a", "r", "x")):
        system.send_graph(delta)
        system.settle()
    assert len(system.cli_json("facts")) == 1
    system.send_graph(add("a", "r", "x", op="remove"))
    system.settle()
    assert system.cli_json("facts") == []


def test_a_time_without_a_zone_is_in_the_configured_one():
    delta = add("a", "r", "x", valid_from="2026-03-01T08:00")
    (output,) = ingest(Topic.GRAPH_DELTAS, delta, zone=ZoneInfo("Asia/Shanghai"))
    assert output.event.valid_from == parse_instant("2026-03-01")


@pytest.mark.parametrize(
    ("own", "holds"), [({"id": "first"}, "q"), ({"time": START // 10**6}, "q"), ({}, "p")]
)
def test_sending_again_changes_nothing_only_with_an_own_id_or_time(own, holds):
    first, second = add("b", "ceo", "p", op="set", **own), add("b", "ceo", "q", op="set")
    assert objects(graph_of(first, second, first), "b") == [holds]


def test_declarations_merge_by_field_and_null_clears():
    for graph in graphs(
        entity("m1", "Heat", aliases=["Heat (1995)"], type="movie", time=1),
        {"op": "entity", "entity": "m1", "type": "film", "time": 3},
        {"op": "entity", "entity": "m1", "type": "stale", "aliases": None, "time": 2},
    ):
        assert graph.entity("m1") == Entity("m1", "Heat", (), "film")


def test_integers_are_ids_and_a_value_is_not_an_entity():
    price = {"op": "add", "subject": 7, "relation": 8, "unit": "CNY"}
    graph = graph_of(price | {"value": 1999}, price | {"value": 1999.0}, add(7, 8, 1999))
    assert objects(graph, "7") == ["1999", Value(1999, "CNY")]


def test_a_relation_is_announced_when_first_seen_and_when_it_changes():
    declare = {"op": "relation", "relation": "r", "label": "composer"}
    deltas = [
        add("a", "r", "x"),
        add("b", "r", "x"),
        declare,
        declare,
        declare | {"parent": "crew"},
    ]
    driver = ProcessorDriver(GraphVersioner, Topic.GRAPH_LOG)
    for delta in entries(Topic.GRAPH_DELTAS, deltas):
        driver.feed(delta)
    assert [event.relation for event in driver.published(Topic.LEARNING_LOG)] == [
        Relation("r"),
        Relation("r", "composer"),
        Relation("r", "composer", "crew"),
    ]


def test_a_delta_to_a_long_history_publishes_only_what_it_changed():
    flips = [add("a", "state", n % 2, op="set", time=n) for n in range(500)]
    *earlier, last = entries(Topic.GRAPH_DELTAS, flips)
    driver = ProcessorDriver(GraphVersioner, Topic.GRAPH_LOG)
    driver.feed(*earlier)
    assert len(driver.feed(last)) == 2
