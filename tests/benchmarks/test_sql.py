import sqlite3
from contextlib import closing

import pytest

from benchmarks.parser.databases import read_database, to_graph
from benchmarks.parser.spider import Gold, label
from pliant.models.query.query import And, Column, Compare, Has, Not, Order, Query, Some, Step

SCRIPT = """
create table maker (id integer primary key, name text, country text);
create table phone (
    id integer primary key, name text, price real, nfc text, maker_id references maker(id)
);
create table shop (town text, country text);
insert into maker values (1, 'Acme', 'Peru'), (2, 'Bolt', 'Peru'), (3, 'Cog', 'Chad');
insert into phone values
    (1, 'Lark', 100, 'yes', 1), (2, 'Wren', 300, 'no', 1), (3, 'Kite', 300, 'no', 2);
insert into shop values ('Lima', 'Peru'), ('Oslo', 'Norway');
"""
JOIN = "from maker m join phone p on m.id = p.maker_id"
PHONES = (Step("phone.maker_id", inverse=True),)


def path(*relations):
    return tuple(map(Step, relations))


NAME, COUNTRY = Column(path("maker.name")), Column(path("maker.country"))
PRICE = Column(path("phone.price"))
PRICES = Column(PHONES + PRICE.path)
MODEL = Column(path("phone.name"))


def translate(sql, rows=None):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(SCRIPT)
        gold = Gold("a question", sql, rows or connection.execute(sql).fetchall())
        database = read_database(connection)
    [(_, outcome)] = label([gold], database, to_graph(database))
    return outcome


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            f'select count(*) {JOIN} where m.name = "Acme"',
            Query(
                "phone",
                select=(Column(aggregate="count"),),
                where=Compare(Column(path("phone.maker_id", "maker.name")), "=", ("Acme",)),
            ),
        ),
        (
            "select maker_id from phone where nfc = 'yes'",
            Query(
                "phone",
                select=(Column(path("phone.maker_id", "maker.id")),),
                where=Has(path("phone.nfc")),
            ),
        ),
        (f"select m.name {JOIN}", Query("maker", select=(NAME,), where=Has(PHONES))),
        (
            f"select m.name, count(*) {JOIN} group by m.id",  # Cog's zero is no reason to drop it
            Query("maker", select=(NAME, Column(PHONES, "count"))),
        ),
        (
            "select name from phone order by price desc limit 1",  # nor is a tie
            Query("phone", select=(MODEL,), order=Order(PRICE, descending=True, top=1)),
        ),
        (
            "select name from phone where price = (select max(price) from phone)",
            Query("phone", select=(MODEL,), order=Order(PRICE, descending=True, top=1)),
        ),
        (
            "select name from maker where id not in (select maker_id from phone)",
            Query("maker", select=(NAME,), where=Not(Some(Has(PHONES)))),
        ),
        (
            f"select m.name {JOIN} where price < 200 "
            f"intersect select m.name {JOIN} where price > 200",
            Query(
                "maker",
                select=(NAME,),
                where=And((Compare(PRICES, "<", value=200), Some(Compare(PRICES, ">", value=200)))),
            ),
        ),
        (
            "select country from maker except select country from maker where name = 'Bolt'",
            Query(
                "maker",
                select=(COUNTRY,),
                where=Not(Some(Compare(NAME, "=", ("Bolt",)), same=COUNTRY.path)),
            ),
        ),
        (
            "select name from maker where name = 'Acme' or name = 'Cog'",
            Query("maker", select=(NAME,), where=Compare(NAME, "=", ("Acme", "Cog"))),
        ),
        (
            "select name from maker m join shop s on m.country = s.country",
            Query(
                "maker",
                select=(NAME,),
                where=Compare(
                    COUNTRY, "=", query=Query("shop", select=(Column(path("shop.country")),))
                ),
            ),
        ),
    ],
)
def test_sql_gets_its_usual_form(sql, expected):
    assert translate(sql) == expected


def test_a_translation_that_gives_other_rows_is_no_label():
    assert translate("select name from maker", rows=[["Acme"]]) == "other rows"


def test_arithmetic_is_reported():
    assert translate("select price * 2 from phone") == "an expression where a column is needed"
