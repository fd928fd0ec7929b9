"""Relations that replace, merge or retire others, and entities that are renamed."""

import pytest

from pliant.models.errors import InputError
from pliant.models.graph.elements import Entity
from pliant.models.graph.view import Constraints
from pliant.models.time import Period, parse_instant
from pliant.streams.log.topics import Topic
from pliant.streams.processors.graph_versioner import GraphVersioner
from tests.harness.processor_driver import (
    START,
    add,
    entity,
    entries,
    graph_from,
    graph_of,
    ingest,
    of_topic,
    replays,
)

NOW = Period.at(START + 1)
BIKES = [add("lark", "maker", "acme"), add("wren", "maker", "acme"), add("lark", "fax", "f1")]


def relation(name, **fields):
    return {"op": "relation", "relation": name, **fields}


def in_any_order(*deltas):
    drivers = replays(GraphVersioner, Topic.GRAPH_LOG, entries(Topic.GRAPH_DELTAS, deltas))
    return map(graph_from, drivers)


def objects(graph, subject, name, during=NOW):
    return [found.object for found in graph.neighbours(subject, name, during)]


def fields(graph):
    return [field.relation for field in graph.schema().fields]


def test_a_replaced_relations_facts_count_until_each_subject_has_new_ones():
    moved = add("lark", "built_by", "borea", valid_from="2020-01-01")
    for graph in in_any_order(*BIKES, moved, relation("built_by", replaces=["maker"])):
        assert objects(graph, "lark", "built_by") == objects(graph, "lark", "maker") == ["borea"]
        assert objects(graph, "lark", "built_by", Period.at(parse_instant("2019-06-01"))) == [
            "acme"
        ]
        assert objects(graph, "wren", "built_by") == ["acme"]
        assert [n.object for n in graph.inverse_neighbours("acme", "built_by", NOW)] == ["wren"]
        assert sorted(graph.subjects_of("built_by")) == ["lark", "wren"]
        assert graph.relations_of("wren", NOW) == ("built_by",)
        assert fields(graph) == sorted(graph.taxonomy.relations) == ["built_by", "fax"]
        assert [field.relation for field in graph.places("acme")[1]] == ["built_by"]


def test_a_merged_relations_facts_count_beside_the_others():
    graph = graph_of(*BIKES, add("lark", "brand", "borea"), relation("brand", merges=["maker"]))
    assert objects(graph, "lark", "brand") == ["acme", "borea"]


def test_a_retired_relation_is_no_longer_read_until_it_is_back():
    retired = relation("fax", retired=True)
    graph = graph_of(*BIKES, retired)
    assert (graph.relations_of("lark", NOW), fields(graph)) == (("maker",), ["maker"])
    assert objects(graph, "lark", "fax") == []
    with pytest.raises(InputError, match="'fax' is retired"):
        graph.taxonomy.find("fax")
    assert objects(graph_of(*BIKES, retired, relation("fax", retired=False)), "lark", "fax") == [
        "f1"
    ]


def test_a_successor_has_its_predecessors_description_along_a_chain():
    first = relation("maker", label="made by", parent="origin", examples=["who built it?"])
    later = relation("m2", replaces=["maker"]), relation("m3", replaces=["m2"], examples=["whose?"])
    taxonomy = graph_of(*BIKES, first, *later).taxonomy
    found = taxonomy[taxonomy.find("maker")]
    assert (found.id, found.title, found.parent) == ("m3", "made by", "origin")
    assert found.examples == ("whose?", "who built it?")


def test_relations_that_replace_each_other_both_stay():
    graph = graph_of(*BIKES, relation("maker", replaces=["fax"]), relation("fax", merges=["maker"]))
    assert graph.relations_of("lark", NOW) == ("fax", "maker")


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"replaces": ["a"]}, "cannot replace or merge itself"),
        ({"merges": ["b\x1fc"]}, "U+001F"),
        ({"replaces": "b"}, "`replaces`"),
        ({"retired": "yes"}, "`retired`"),
    ],
)
def test_a_bad_succession_is_a_dead_letter(given, reason):
    (letter,) = of_topic(ingest(Topic.GRAPH_DELTAS, relation("a", **given)), Topic.DEAD_LETTERS)
    assert reason in letter.reason


def linked(graph, question):
    return [found.entity.title for found in graph.candidates(question, Constraints(NOW))]


def test_a_renamed_entity_is_found_by_its_old_names_and_shown_by_the_new_one():
    names = [entity("b1", name) for name in ("Lark", "Heron", "Egret")]
    for graph in in_any_order(add("b1", "maker", "acme"), *names):
        assert graph.entity("b1").names == ("Egret", "Heron", "Lark")
        assert linked(graph, "who made the Lark?") == ["Egret"]


@pytest.mark.parametrize(
    ("id_", "former"),
    [("Acme", ("Acme",)), ("青叶", ("青叶",)), ("m1", ()), ("17", ()), ("US", ())],
)
def test_an_id_that_served_as_a_name_is_an_old_name(id_, former):
    assert graph_of(entity(id_, "Borea")).entity(id_).former_names == former


def test_old_names_can_be_dropped():
    names = entity("b1", "Lark"), entity("b1", "Heron", former_names=[]), entity("b1", "Egret")
    for graph in in_any_order(*names):
        assert graph.entity("b1").names == ("Egret", "Heron")


def test_an_old_or_learned_name_never_shadows_a_present_one():
    graph = graph_of(add("b1", "maker", "acme"), add("b2", "maker", "acme"), entity("b2", "Lark"))
    graph.update([(9, Entity("b1", "Heron", (), None, ("Lark",), ("acme", "maker", "birdie")))])
    assert graph.named(["lark", "acme", "birdie"]) == [["b2"], ["acme"], ["b1"]]
    assert "b1" not in graph.named(["maker"])[0]
    assert linked(graph, "who made the Lark?") == ["Lark"]
    graph.update([(9, Entity("b2", "Swift"))])
    assert linked(graph, "who made the Lark?") == ["Heron"]
