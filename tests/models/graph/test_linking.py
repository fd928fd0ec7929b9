import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.speed.graphs import make_names
from pliant import Constraints
from pliant.models.graph.elements import Entity, Fact, Relation
from pliant.models.graph.entity_linking import shortlist
from pliant.models.graph.fact_index import FactIndex
from pliant.models.graph.name_index import NameIndex
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.terms import Terms
from pliant.models.text import name_key, words
from pliant.models.time import Period
from tests.harness.processor_driver import START, add, entity, graph_of

NAMES = {
    "heat": "Heat",
    "amelie": "Amélie",
    "hobbit": "The Hobbit",
    "who": "Who",
    "acme": "Acme Holdings",
    "york": "York",
    "new-york": "New York",
    "phone": "小米 14",
    "mini": "iPad mini",
    "mini-2": "iPad mini 2",
}


@pytest.fixture
def graph():
    declared = [entity(name, title) for name, title in NAMES.items()]
    return graph_of(*declared, *(add(name, "r", "x") for name in (*NAMES, "Plain_Id")))


def best(graph, question, topic=None):
    found = shortlist(graph.candidates(question, Constraints(Period.at(START), topic)))
    return found[0].entity.id if found else None


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("who scored HEAT?", "heat"),
        ("who directed amelie", "amelie"),
        ("who wrote the Hobit", "hobbit"),
        ("who runs Acme", "acme"),
        ("how big is New York", "new-york"),
        ("what is Heat's budget", "heat"),
        ("tell me about plain id", "Plain_Id"),
        ("小米１４多少钱", "phone"),
        ("ipad mini大概有多重", "mini"),
        ("how heavy is the ipad mini 2", "mini-2"),
        ("小米140多少钱", None),
        ("what about Zzyzx", None),
        ("", None),
    ],
)
def test_finds_the_entity_as_people_write_it(graph, question, wanted):
    assert best(graph, question) == wanted


def test_a_carried_topic_beats_a_common_word_and_yields_to_a_name(graph):
    assert best(graph, "who wrote it", topic="hobbit") == "hobbit"
    assert best(graph, "who scored Heat", topic="hobbit") == "heat"


def test_a_renamed_entity_answers_to_its_new_names_only(graph):
    graph.update([(9, Entity("heat", "Inferno", ("Blaze",)))])
    assert [best(graph, name) for name in ("Heat", "Inferno", "Blaze")] == [None, "heat", "heat"]


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Springfield in Illinois", "s1"),
        ("Springfield, Canada", "s2"),
        ("the band Springfield", "s3"),
    ],
)
def test_namesakes_are_told_apart_by_a_path_or_a_type(question, wanted):
    graph = graph_of(
        entity("s1", "Springfield"),
        entity("s2", "Springfield"),
        entity("s3", "Springfield", type="band"),
        add("s1", "in", "Illinois"),
        add("s2", "in", "Manitoba"),
        add("Manitoba", "in", "Canada"),
        add("s3", "plays", "rock"),
    )
    assert best(graph, question) == wanted


@pytest.mark.fault
def test_removing_a_name_does_not_shift_the_others_and_no_hit_is_padding():
    index = NameIndex(Terms())
    for name in ("alpha", "bravo", "charlie", "delta"):
        index.add(name.upper(), [name])
    index.warm()
    index.remove("ALPHA", ["alpha"])
    (hits,) = index.nearest(["charly"], count=10)
    assert hits[0] == "charlie"
    assert sorted(hits) == ["bravo", "charlie", "delta"]
    assert list(index.exact("charlie")) == ["CHARLIE"]


def test_parents_may_form_a_cycle():
    taxonomy = Taxonomy(
        [Relation("a", parent="b"), Relation("b", parent="a"), Relation("c", parent="c")]
    )
    assert (taxonomy.siblings("a"), taxonomy.siblings("c")) == ([["b"]], [])


def test_among_very_many_names_a_typo_at_either_end_is_still_found(monkeypatch):
    monkeypatch.setattr("pliant.models.graph.name_index._MAX_SKETCHED", 100)
    monkeypatch.setattr("pliant.models.graph.name_index._AROUND", 10)
    index, keys = NameIndex(Terms()), [name_key(name) for name in make_names(1000)]
    for key in keys:
        index.add(key, [key])
    index.warm()
    index.add("late", ["latecomer"])
    index.remove(keys[1], keys[1:2])
    typos = [keys[0][1:], keys[0][:-1] + "x", "latcomer", keys[1]]
    first, second, late, removed = index.nearest(typos, 3)
    assert (keys[0] in first, keys[0] in second, "latecomer" in late) == (True, True, True)
    assert keys[1] not in removed


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_key_of_an_ascii_name_is_that_of_its_words(name):
    assert name_key(name) == "".join(words(name))


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 5), max_size=120), st.integers(0, 4))
def test_a_hub_reads_as_a_small_subject_does_however_reads_and_writes_alternate(rows, at):
    index, latest = FactIndex(), {}
    for relation, object_, start, revision, end in rows * 2:
        fact = Fact("s", f"r{relation}", f"o{object_}", start, end)
        index.put([(revision, fact)])
        key = fact.relation, fact.object, start
        latest[key] = max(latest.get(key, ()), (revision, end))
        if end == 0:
            index.relations("s", Period())
    holding = sorted((*key, end) for key, (_, end) in latest.items() if key[2] <= at < end)
    assert index.relations("s", Period.at(at)) == sorted({row[0] for row in holding})
    assert index.objects("s", Period.at(at), 9) == sorted({row[1] for row in holding})
    assert index.intervals("s", "r1", Period.at(at)) == [n[1:] for n in holding if n[0] == "r1"]


def test_the_last_of_many_namesakes_is_found_by_its_neighbour():
    graph = graph_of(
        *(entity(f"e{n:03}", "Li Wei") for n in range(300)),
        *(add(f"e{n:03}", "employer", "Borea" if n == 299 else "Acme") for n in range(300)),
    )
    assert best(graph, "what is the desk of Li Wei at Borea?") == "e299"
