"""A graph that was read from a snapshot, and then updated, is the graph of all its elements."""

import random

import pytest

from pliant.models.errors import FormatError
from pliant.models.graph import name_index
from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Entity, Fact, Relation
from pliant.models.graph.snapshot.layout import read_arrays, write_arrays
from pliant.models.graph.store import Graph
from pliant.models.graph.view import Constraints
from pliant.models.text import name_key
from pliant.models.time import ALWAYS, FOREVER, Period
from tests.harness.snapshots import from_snapshot, in_stages

IDS = ["lark", "Wren 2", "星河", "a\nb", "5", "hub"]
NAMES = ["Lark", "Lark Pro", "青松", "Old Wren"]
VALUES = [Value(5), Value(2.5, "kg"), Value("Lark Blue"), Value(2**60), Value("")]
RELATIONS = ["price", "rival", "lark"]
PERIODS = [Period(), Period.at(15), Period(25, 40)]


def random_versions(rng):
    def element():
        if (draw := rng.random()) < 0.05:
            return Relation(rng.choice(RELATIONS), rng.choice(NAMES))
        if draw < 0.25:
            former = tuple(rng.sample(NAMES, rng.randrange(2)))
            type_ = rng.choice(["phone", "maker", None])
            return Entity(rng.choice(IDS), rng.choice([*NAMES, None]), (), type_, former)
        about = (rng.choice(IDS), rng.choice(RELATIONS), rng.choice([*IDS, *VALUES, "only object"]))
        return Fact(*about, start := rng.choice([ALWAYS, 10, 20]), rng.choice([start, 30, FOREVER]))

    versions = list(enumerate(element() for _ in range(150)))
    versions += ((0, Fact("hub", "rival", f"n{n}", ALWAYS, FOREVER)) for n in range(70))
    versions += rng.sample(versions, 30)  # delivery is at least once, and in any order
    rng.shuffle(versions)
    return versions


def everything_in(graph):
    keys = list(map(name_key, [*IDS, *NAMES, "Lark Blue", "only object", "none"]))
    pairs = [(r, period) for r in RELATIONS for period in PERIODS]
    asked = graph.candidates("the price of Lark Pro or 青松", Constraints(Period()))
    return {
        "relations": graph.taxonomy.relations,
        "entities": set(graph.entities()),
        "subjects": graph.subjects(),
        "history": [set(graph.history(id_)) for id_ in IDS],
        "facts": [set(graph.facts(id_, 15)) for id_ in IDS],
        "own": [graph.relations_of(id_, period) for id_ in IDS for period in PERIODS],
        "forward": [set(graph.neighbours(id_, *pair)) for id_ in IDS for pair in pairs],
        "back": [set(graph.inverse_neighbours(o, *pair)) for o in IDS + VALUES for pair in pairs],
        "referrers": list(map(graph.referrers, IDS)),
        "members": [set(graph.members(type_)) for type_ in ("phone", "maker", "none")],
        "having": [set(graph.subjects_of(relation)) for relation in RELATIONS],
        "named": list(map(set, graph.named(keys))),
        "longer": set(graph.longer_names("lark", 10)),
        "containing": set(graph.names_containing("ar", 20)),
        "linked": {candidate.entity for candidate in asked},
    }


@pytest.mark.parametrize("seed", range(20))
def test_every_read_gives_what_it_gives_without_a_snapshot(seed, monkeypatch):
    rng, whole = random.Random(seed), Graph()
    if seed % 2:  # names are then searched in place, as in a large graph
        monkeypatch.setattr(name_index, "_MAX_SKETCHED", 0)
    whole.update(versions := random_versions(rng))
    assert everything_in(in_stages(versions, rng)) == everything_in(whole)


def test_a_snapshot_keeps_the_schema_and_finds_misspelt_names(monkeypatch):
    monkeypatch.setattr(name_index, "_MAX_SKETCHED", 0)
    graph = Graph()
    graph.update(random_versions(random.Random(0)))
    stored = from_snapshot(graph)

    def fields(graph):
        return [
            (f.source, f.relation, f.target, f.sample, f.is_dated) for f in graph.schema().fields
        ]

    assert fields(stored) == fields(graph) != []
    assert "larkblue" in stored.similar_names(["larkbleu"], 3)[0]


def test_an_empty_graph_has_a_snapshot_and_a_truncated_one_is_refused():
    assert not from_snapshot(Graph()).has_facts
    with pytest.raises(FormatError, match="damaged"):
        read_arrays(b"".join(write_arrays(Graph().arrays()))[:-3])
