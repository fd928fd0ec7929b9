import gzip
import re

import pytest
import yaml

from pliant import InputError, Period
from pliant.adapters.databases.default_mapping import default_mapping
from pliant.adapters.databases.mapping import dump_mapping
from pliant.adapters.databases.sql_source import opened_sql
from tests.harness.sending import facts_of, graph_of, run_sqlite, send_graph

SHOP = """
create table Customers (
  customerID integer primary key, firstName text, lastName text, zip text, passwordHash text,
  note text, photo blob, vip boolean, joined datetime
);
create table Products (id integer primary key, title text, unitPrice decimal(8, 2), weight_kg real);
create table Orders (id integer primary key, customerID int references customers, shipName text);
create table "Order Details" (
  orderID int references Orders, productID int references Products, quantity int,
  primary key (orderID, productID)
);
create table likes (
  id integer primary key, customer_id int references Customers, product_id int references Products
);
insert into Customers values
  (1, 'Mei', 'Arden', '02134', 'x', '$2b$12$abcdefgh', x'00ff', 1, '2020-05-01 00:00:00'),
  (2, 'Piet', 'Halvar', '90210', 'y', null, null, 0, '2021-06-02 09:30:00');
insert into Products values (1, 'Kettle', 39.9, 1.2), (2, 'Toaster', 24, 1.8), (3, 'Fan', 9, 2);
insert into Orders values (10248, 1, 'Mei'), (10249, 2, 'Piet'), (1, 1, null);
insert into "Order Details" values (10248, 1, 1), (10248, 2, 2), (10249, 2, 2);
insert into likes values (1, 1, 1), (2, 1, 2), (3, 2, 2);
"""


@pytest.fixture
def shop(tmp_path):
    return run_sqlite(tmp_path / "shop.sqlite", SHOP)


def test_tables_become_types_and_keys_become_links(system, shop, capsys):
    before = shop.read_bytes()
    assert send_graph(system, shop)["rows"] == 14
    graph = graph_of(system)
    names = {entity.id: (entity.type, entity.name) for entity in graph.entities()}
    assert len(names) == 11
    assert names["customers/1"] == ("customer", "Mei Arden")
    assert names["products/1"] == ("product", "Kettle")
    assert names["orders/10248"] == ("order", "order 10248")
    assert names["order_details/10248/2"] == ("order detail", "order detail 10248-2")
    assert facts_of(system, "customers/1") == {
        "customers/customer_id 1",
        "customers/first_name Mei",
        "customers/last_name Arden",
        "customers/zip 02134",
        "customers/vip true",
        "customers/joined 2020-05-01",
        "likes/likes products/1",
        "likes/likes products/2",
    }
    assert {"products/unit_price 39.9", "products/weight 1.2 kg"} < facts_of(system, "products/1")
    assert "orders/customer customers/2" in facts_of(system, "orders/10249")
    assert graph.taxonomy["products/unit_price"].title == "unit price"
    assert capsys.readouterr().err.strip().splitlines() == [
        "Left out, as likely secrets: Customers.passwordHash, Customers.note.",
        "Left out, as binary or of no plain type: Customers.photo.",
    ]
    assert shop.read_bytes() == before


def test_a_bot_answers_about_a_database(system, shop):
    packed = shop.with_suffix(".sqlite.gz")
    packed.write_bytes(gzip.compress(shop.read_bytes()))
    system.cli("send", "graph", packed)
    system.settle()
    bot = system.bot(record=False)
    for question, answers in {
        "what is the unit price of the Kettle?": [39.9],
        "how many orders are there?": [3],
        "who likes the Toaster?": ["customers/1", "customers/2"],
        "list the customers": ["customers/1", "customers/2"],
        "what is the last name of the customer of order 10249?": ["Halvar"],
    }.items():
        assert bot.start().say(question).answers == answers, question


def test_sending_again_sends_only_what_changed(system, shop, capsys):
    send_graph(system, shop)
    assert send_graph(system, shop)["sent"] == 0
    system.settle()
    run_sqlite(shop, "update Products set unitPrice = 35, weight_kg = null where id = 1")
    run_sqlite(shop, "delete from Products where id = 3; delete from likes where id = 1")
    assert send_graph(system, shop)["sent"] == 2
    assert "Products no longer has, but the graph does: 1. Add" in capsys.readouterr().err
    assert len(graph_of(system).members("product")) == 3

    send_graph(system, shop, snapshot=True, table=["Products"])
    assert (len(graph_of(system).members("product")), facts_of(system, "products/3")) == (2, set())
    assert "likes/likes products/1" in facts_of(system, "customers/1")
    assert send_graph(system, shop, snapshot=True)["sent"] == 1
    assert "likes/likes products/1" not in facts_of(system, "customers/1")


def test_a_snapshot_of_an_emptied_table_sends_nothing(system, shop):
    send_graph(system, shop)
    run_sqlite(shop, 'delete from "Order Details"; update Products set unitPrice = 1')
    with pytest.raises(InputError, match="would end 3 of 3 rows of Order Details"):
        send_graph(system, shop, snapshot=True)
    assert "products/unit_price 39.9" in facts_of(system, "products/1")
    send_graph(system, shop, snapshot=True, force=True)
    assert not graph_of(system).members("order detail")


def test_the_printed_mapping_can_be_edited_and_passed_back(system, shop, tmp_path, capsys):
    path = tmp_path / "shop.yaml"
    path.write_text(system.cli("send", "graph", shop, "--dry-run").stdout)
    send_graph(system, shop)
    assert send_graph(system, shop, mapping=path, snapshot=True)["sent"] == 0

    mapping = yaml.safe_load(path.read_text())
    products, customers = (mapping["tables"][name] for name in ("Products", "Customers"))
    products["columns"]["unitPrice"] |= {"label": "price", "unit": "EUR", "parent": "money"}
    products["name"] = "{title} #{id}"
    del products["columns"]["weight_kg"], mapping["tables"]["likes"]
    customers["leave_out"].append("zip")
    path.write_text(yaml.safe_dump(mapping), encoding="utf-16")
    run_sqlite(shop, "alter table Products add colour text default 'red'")
    run_sqlite(shop, "alter table Products add api_key text default 'k'")
    send_graph(system, shop, mapping=path, snapshot=True)
    graph = graph_of(system)
    assert facts_of(system, "products/1") == {
        "products/id 1",
        "products/title Kettle",
        "products/unit_price 39.9 EUR",
        "products/colour red",
    }
    price = graph.taxonomy["products/unit_price"]
    assert (price.label, price.parent, graph.entity("products/1").name) == (
        "price",
        "money",
        "Kettle #1",
    )
    assert "customers/zip 02134" not in facts_of(system, "customers/1")
    assert "New in Products: colour." in capsys.readouterr().err


def test_a_column_that_a_mapping_drops_stays_out_until_a_mapping_lists_it(system, shop, tmp_path):
    with opened_sql(str(shop)) as source:
        whole = dump_mapping(default_mapping(source, "", is_loose=False))
    path = tmp_path / "m.yaml"

    def zips_after(mapping):
        path.write_text(mapping or "")
        send_graph(system, shop, mapping=mapping and path)
        return [
            far.title
            for far in graph_of(system).neighbours("customers/1", "customers/zip", Period())
        ]

    without = re.sub(r" +zip: .*\n", "", whole)
    assert [bool(zips_after(m)) for m in (None, without, None, whole)] == [True, False, False, True]


def test_amounts_and_dates_that_are_stored_as_text_are_compared_as_such(system, tmp_path):
    script = """
    create table shops (id integer primary key, budget text, opened text, aisles text, rev text);
    insert into shops values
      (1, '$1,200.00', '12/25/2001', '1,2', '1.10'), (2, '$90.00', '01/02/2003', '3,4', '1.1');
    create table authtoken_token (key text primary key, prefs text);
    insert into authtoken_token values ('9944b091', '{"api_key": "k"}');
    """
    send_graph(system, run_sqlite(tmp_path / "old.db", script))
    assert facts_of(system, "shops/1") == {
        f"shops/{fact}"
        for fact in ("id 1", "budget 1200 $", "opened 2001-12-25", "aisles 1,2", "rev 1.10")
    }
    (token,) = graph_of(system).members("authtoken token")
    assert ("9944" in token, facts_of(system, token)) == (False, set())


def test_a_negating_prefix_on_a_flag_is_not_read_as_the_flag(system, tmp_path):
    script = "create table visits (id integer primary key, paid boolean, cost real);"
    script += "insert into visits values (1, 1, 30), (2, 0, 50), (3, 0, 70)"
    send_graph(system, run_sqlite(tmp_path / "vet.db", script))
    system.settle()
    bot = system.bot(record=False)
    assert bot.start().say("which visits are unpaid?").answers == ["visits/2", "visits/3"]
    assert bot.start().say("which visits are paid?").answers == ["visits/1"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("label: title", "lable: title", "table Products: .*unknown field `lable`"),
        ("table: Products", "table: Goods", "links to `Goods`, which is no table"),
        ("prefix: products/", "prefix: orders/", "begins with that of"),
        ("'{title}'", "'{titel}'", "column titel, which Products lacks"),
        ("'{title}'", "title", "column in braces"),
        ("  Products:", "\tProducts:", "not valid YAML"),
    ],
)
def test_a_faulty_mapping_says_why(system, shop, tmp_path, old, new, cause):
    with opened_sql(str(shop)) as source:
        text = dump_mapping(default_mapping(source, "", is_loose=False))
    (tmp_path / "m.yaml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=cause):
        send_graph(system, shop, mapping=tmp_path / "m.yaml")


def test_no_row_is_lost_or_merged_whatever_its_key(system, tmp_path, capsys):
    script = """
    create table grapes (id integer primary key, grape text unique);
    create table wines (grape text references grapes(GRAPE), year, maker int references makers);
    create table makers (id integer primary key, name text);
    create table pairs (a text, b text, primary key (a, b));
    create table sessions (token text primary key, maker int references makers);
    insert into grapes values (7, 'Merlot');
    insert into makers values (1, 'Orlo');
    insert into wines values ('Merlot', 2001, 1), ('Merlot', 2001, 1), ('Rare', 'inf', 99);
    insert into pairs values ('a/b', 'c'), ('a', 'b/c'), (null, 'x'), (null, 'x'), ('', 'x~2');
    insert into sessions values ('s3cret', 1);
    """
    database = run_sqlite(tmp_path / "odd.db", script)
    send_graph(system, database)
    graph, told = graph_of(system), capsys.readouterr().err
    assert [len(graph.members(type_)) for type_ in ("wine", "pair", "session")] == [3, 5, 1]
    assert sorted(sorted(facts_of(system, wine)) for wine in graph.members("wine"))[::2] == [
        ["wines/grape Rare", "wines/maker makers/99", "wines/year inf"],
        ["wines/grape grapes/7", "wines/maker makers/1", "wines/year 2001"],
    ]
    assert (graph.entity("makers/99").name, len(graph.members("maker"))) == ("99", 1)
    assert "s3cret" not in str(graph.entities())
    assert "wines.maker refers to a row that does not exist in 1 of its rows." in told
    assert "comparisons of wines.year leave them out: 'inf'" in told
    assert send_graph(system, database, snapshot=True)["sent"] == 0


def test_a_second_database_with_the_same_tables_is_refused_or_kept_apart(system, tmp_path):
    script = "create table users (id integer primary key, name, email); insert into users values "
    send_graph(system, run_sqlite(tmp_path / "a.db", script + "(1, 'Ann', 'a'), (2, 'Bo', 'b')"))
    other = run_sqlite(tmp_path / "b.db", script + "(1, 'Cy', 'c'), (2, 'Di', 'd')")
    with pytest.raises(
        InputError, match=r"'users/1' is the user 'Ann', not the user 'Cy'.*--prefix"
    ):
        send_graph(system, other)
    send_graph(system, other, prefix="hr/")
    assert list(graph_of(system).members("user")) == [
        "users/1",
        "users/2",
        "hr/users/1",
        "hr/users/2",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"text, and no database" * 9, "not a database"), (b"", "no table")],
)
def test_a_file_that_is_no_database_says_why(system, tmp_path, content, cause):
    path = tmp_path / "shop.db"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        send_graph(system, path)
    assert path.exists() == (content is not None)
