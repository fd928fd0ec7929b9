from pliant.models.graph.schema import EntityType
from pliant.models.time import Period, parse_instant
from tests.harness.processor_driver import add, graph_of
from tests.models.nlu.library import GRAPH


def test_types_are_joined_by_the_shortest_path_in_either_direction():
    hops = GRAPH.schema().joins(EntityType("author"))[EntityType("publisher")]
    steps = [(hop.field.relation, hop.inverse) for hop in hops]
    assert steps == [("author", True), ("publisher", False)]


def test_entities_without_a_type_are_grouped_by_the_relations_that_they_share():
    graph = graph_of(
        add("Heat", "director", "Mann"),
        add("Heat", "composer", "Goldenthal"),
        add("Alien", "director", "Scott"),
        add("Mann", "birthplace", "Chicago"),
    )
    schema = graph.schema()
    films, people = EntityType(None, ("composer", "director")), EntityType(None, ("birthplace",))
    assert set(schema.types) == {films, people}
    assert schema.field(films, "director").target == people


def test_facts_are_found_by_their_object_at_the_time_asked():
    def led(year):
        during = Period.at(parse_instant(year))
        return [far.object for far in GRAPH.inverse_neighbours("Ada Moss", "chief", during)]

    assert (led("2005"), led("2020")) == (["Quarto"], [])
