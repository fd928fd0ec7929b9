"""Sending tables of entities one after another."""

import pytest

from pliant import InputError
from tests.harness.sending import facts_of, graph_of, send_graph

PRODUCTS = "id,name,price\n1,Oat Tea,18\n2,Plum Syrup,10\n3,Chai,12\n"


@pytest.fixture
def send(system, tmp_path):
    def send_text(text, **options):
        (tmp_path / "t.csv").write_text(text)
        return send_graph(system, tmp_path / "t.csv", **{"id_": "id", "name": "name"} | options)

    return send_text


def test_two_tables_that_both_number_from_1_do_not_merge(system, send):
    send(PRODUCTS)
    categories = "id,name,description\n1,Drinks,Teas\n2,Sauces,Sweet\n"
    with pytest.raises(InputError, match=r"'1' is 'Oat Tea', not 'Drinks'.*--prefix"):
        send(categories)
    send(categories, prefix="c")
    assert (facts_of(system, "1"), facts_of(system, "c1")) == ({"price 18"}, {"description Teas"})


def test_renaming_every_row_is_no_mix_up(system, send):
    send(PRODUCTS)
    send(PRODUCTS.replace("Oat", "Rye").replace("Plum", "Fig"))
    assert graph_of(system).entity("1").name == "Rye Tea"


def test_a_second_table_without_names_keeps_the_names(system, send):
    send(PRODUCTS)
    send("id,stock\n1,5\n9,7\n", name=None)
    assert [graph_of(system).entity(id_).name for id_ in "19"] == ["Oat Tea", "9"]
    assert facts_of(system, "1") == {"price 18", "stock 5"}


def test_an_unchanged_table_changes_nothing(send):
    assert [send(PRODUCTS)["sent"] for _ in range(2)] == [6, 0]
    assert send(PRODUCTS.replace("18", "19"))["sent"] == 1


def test_a_snapshot_can_cover_one_table(system, send):
    send(PRODUCTS, table=["product"])
    send("id,name,price\nx,Delivery,4\n", type_="service")
    send("id,name,price\n1,Oat Tea,18\n2,Plum Syrup,\n", table=["product"], snapshot=True)
    assert list(graph_of(system).members("product")) == ["1", "2"]
    assert [facts_of(system, id_) for id_ in "123x"] == [{"price 18"}, set(), set(), {"price 4"}]


def test_a_cell_that_is_no_number_is_named_by_send_and_by_the_reply(system, send, capsys):
    send(PRODUCTS + "4,Gold Leaf,ask us\n", type_="product")
    assert "comparisons of price leave them out: 'ask us' (Gold Leaf)" in capsys.readouterr().err
    system.settle()
    bot = system.bot(record=False)
    for question in (
        "which product has the highest price?",
        "which products have a price over 11?",
        "what is the average price of the products?",
    ):
        assert bot.start().say(question).text.endswith("no number: Gold Leaf, price: ask us.")
    assert "no number" not in bot.start().say("how many products are there?").text
