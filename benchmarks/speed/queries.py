"""Compares queries on a million entities with DuckDB and pyoxigraph, and times whole replies.

DuckDB gets its best layout: one typed table for each type, with primary keys and no history. It
may use every core. Every answer is checked against DuckDB's.
"""

import gc
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

import duckdb
import numpy as np
import pyoxigraph

from benchmarks.speed.graphs import make_names
from benchmarks.targets import Target, at_most, under
from pliant import Bot
from pliant.adapters.cache_folder import graph_cache
from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Element, Entity, Fact, Relation
from pliant.models.graph.store import Graph
from pliant.models.query.executor import Executor
from pliant.models.query.query import And, Column, Compare, Order, Query, Step, lookup
from pliant.models.time import ALWAYS, FOREVER, Period
from pliant.streams.client.model_store import GRAPH
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.events.envelopes import pack
from pliant.streams.events.internal import Versioned
from pliant.streams.runtime.clock import now
from pliant.streams.runtime.graph_replica import GraphReplica

_COUNTRIES = [
    "Portugal",
    "Taiwan",
    "Poland",
    "Kenya",
    "Chile",
    "Norway",
    "Canada",
    "Vietnam",
    "Egypt",
    "Peru",
]
_CATEGORIES = [
    "kettle",
    "lamp",
    "chair",
    "radio",
    "boot",
    "tent",
    "drill",
    "scarf",
    "clock",
    "kayak",
]
_PRICE, _WEIGHT, _MAKER, _CATEGORY = (
    Column((Step(relation),)) for relation in ("price", "weight", "maker", "category")
)
_COUNT = Column(aggregate="count")
_AVERAGE_PRICE = Column(_PRICE.path, "avg")
_LOOKUPS, _SCANS, _REPLIES_A_KIND = 2000, 21, 30


class Shop:
    """Products with a price, a weight, a category and a maker. One entity in 100 is a maker."""

    def __init__(self, entities: int) -> None:
        rng, names = np.random.default_rng(0), make_names(entities)
        self.makers, self.products = names[: entities // 100], names[entities // 100 :]
        count = len(self.products)
        self.price, self.weight = rng.integers(1, 100_000, count), rng.integers(1, 5000, count)
        self.maker = rng.integers(len(self.makers), size=count)
        self.category = rng.integers(len(_CATEGORIES), size=count)

    def rows(self) -> Iterator[tuple[str, int, int, str, str]]:
        makers = map(self.makers.__getitem__, self.maker.tolist())
        categories = map(_CATEGORIES.__getitem__, self.category.tolist())
        numbers = self.price.tolist(), self.weight.tolist()
        return zip(self.products, *numbers, makers, categories, strict=True)

    def countries(self) -> list[tuple[str, str]]:
        return [(maker, _COUNTRIES[n % len(_COUNTRIES)]) for n, maker in enumerate(self.makers)]

    def elements(self) -> Iterator[Element]:
        yield from map(Relation, ("price", "weight", "maker", "category", "country"))
        for maker, country in self.countries():
            yield Entity(maker, type="maker")
            yield Fact(maker, "country", country, ALWAYS, FOREVER)
        for product, price, weight, maker, category in self.rows():
            yield Entity(product, type="product")
            yield Fact(product, "price", Value(price, "EUR"), ALWAYS, FOREVER)
            yield Fact(product, "weight", Value(weight, "g"), ALWAYS, FOREVER)
            yield Fact(product, "maker", maker, ALWAYS, FOREVER)
            yield Fact(product, "category", category, ALWAYS, FOREVER)


class Work(NamedTuple):
    """One kind of query. Each form takes the same argument, which is a name or a number."""

    query: Callable[[Any], Query]
    sql: str
    sparql: str | None = None


_WORK = {
    "lookup": Work(
        lambda name: lookup(name, ("maker",)),
        "select maker from products where id = $1",
        "select ?o {{ <{}> <x:maker> ?o }}",
    ),
    "two hops": Work(
        lambda name: lookup(name, ("maker", "country")),
        "select country from makers where id = (select maker from products where id = $1)",
        "select ?o {{ <{}> <x:maker>/<x:country> ?o }}",
    ),
    "filter, count": Work(
        lambda n: Query("product", select=(_COUNT,), where=Compare(_PRICE, ">", value=1000 * n)),
        "select count(*) from products where price > 1000 * $1",
    ),
    "two filters, list": Work(
        lambda n: Query(
            "product",
            where=And((Compare(_PRICE, "<", value=50 * n), Compare(_WEIGHT, ">", value=4900))),
        ),
        "select id from products where price < 50 * $1 and weight > 4900",
    ),
    "top N": Work(
        lambda n: Query("product", order=Order(_PRICE, descending=True, top=n)),
        "select id from products where price >= "
        "(select min(price) from (select price from products order by price desc limit $1))",
    ),
    "average": Work(
        lambda n: Query(
            "product", select=(_AVERAGE_PRICE,), where=Compare(_WEIGHT, "<", value=50 * n)
        ),
        "select avg(price) from products where weight < 50 * $1",
    ),
    "average by group": Work(
        lambda _: Query("product", select=(_CATEGORY, _AVERAGE_PRICE)),
        "select category, avg(price) from products where $1 > 0 group by category",
    ),
    "count through a join": Work(
        lambda n: Query(
            "product",
            select=(_COUNT,),
            where=Compare(Column((*_MAKER.path, Step("country"))), "=", (_COUNTRIES[n % 10],)),
        ),
        "select count(*) from products join makers on maker = makers.id "
        f"where country = {_COUNTRIES}[1 + $1 % 10]",
    ),
}
_QUESTIONS = (
    "what is the price of {product}?",
    "what is the country of the maker of {product}?",
    "how many products have a price over {number} EUR?",
    "which products have a price under {small} EUR?",
    "which are the {small} products with the highest price?",
    "what is the average price of products with a weight under {number} g?",
    "what is the average weight of products for each category?",
    "how many products have the maker {maker}?",
    "how many products have the category {category}?",
    "which maker has the most products?",
)


def publish(shop: Shop, folder: Path) -> None:
    """Write what a worker would publish for the shop: its elements, and their snapshot."""
    entries = (Versioned(1, element) for element in shop.elements())
    with closing(SqliteLog(folder)) as log:
        while batch := list(islice(entries, 100_000)):
            log.append(list(pack(GRAPH, batch)))
        GraphReplica(log, graph_cache(log)).publish_if_due(is_last_chance=True)


def load_duckdb(shop: Shop, scratch: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    tables = {
        "products": (
            "id text primary key, price int, weight int, maker text, category text",
            shop.rows(),
        ),
        "makers": ("id text primary key, country text", iter(shop.countries())),
    }
    for name, (columns, rows) in tables.items():
        (file := scratch / f"{name}.csv").write_text(
            "".join(f"{','.join(map(str, row))}\n" for row in rows)
        )
        database.execute(
            f"create table {name} ({columns}); copy {name} from '{file}' (header false)"
        )
    return database


def load_oxigraph(shop: Shop) -> pyoxigraph.Store:
    """Load only the two relations that its queries use."""
    links = [("maker", ((row[0], row[3]) for row in shop.rows())), ("country", shop.countries())]
    lines = (f"<{_iri(s)}> <x:{name}> <{_iri(o)}> .\n" for name, pairs in links for s, o in pairs)
    store = pyoxigraph.Store()
    store.bulk_load("".join(lines), pyoxigraph.RdfFormat.N_TRIPLES)
    return store


def compare_engines(shop: Shop, graph: Graph, scratch: Path) -> list[Target]:
    database, store, rng = load_duckdb(shop, scratch), load_oxigraph(shop), random.Random(0)

    def ask_pliant(query: Callable[[Any], Query], argument: Any) -> object:
        return Executor(graph, now()).run(query(argument), False).rows

    def ask_duckdb(sql: str, argument: Any) -> object:
        return database.execute(sql, [argument]).fetchall()

    def ask_oxigraph(sparql: str, argument: str) -> object:
        return list(cast(Iterable[object], store.query(sparql.format(_iri(argument)))))

    targets = []
    print("| Query | Pliant, median ms | DuckDB | pyoxigraph |")
    for name, (query, sql, sparql) in _WORK.items():
        arguments: list[Any] = [rng.randrange(5, 95) for _ in range(_SCANS)]
        if sparql:
            arguments = rng.sample(shop.products, min(_LOOKUPS, len(shop.products)))
        own, rows = _timed(partial(ask_pliant, query), arguments)
        duck, expected = _timed(partial(ask_duckdb, sql), arguments)
        if list(map(_comparable, rows)) != list(map(_comparable, expected)):
            raise RuntimeError(f"Pliant and DuckDB disagree on: {name}")
        if sparql:
            oxi, _ = _timed(partial(ask_oxigraph, sparql), arguments)
            targets.append(under(f"{name}: times the quicker peer's time", own / min(duck, oxi), 1))
        else:
            targets.append(at_most(f"{name}: times DuckDB's time", own / duck, 2))
        print(f"| {name} | {own:.3f} | {duck:.3f} | {f'{oxi:.3f}' if sparql else ''} |", flush=True)
    return targets


def set_price(graph: Graph, product: str, euros: int) -> None:
    at = now()
    ended = [
        Fact(product, "price", old.object, old.start, at)
        for old in graph.neighbours(product, "price", Period.at(at))
    ]
    graph.update(
        (at, fact) for fact in (*ended, Fact(product, "price", Value(euros, "EUR"), at, FOREVER))
    )


def time_replies(shop: Shop, bot: Bot) -> Target:
    """Ask made-up questions, and take any first option. A price changes before each question."""
    gc.freeze()  # the shop's lists of names are no part of a bot
    rng, millis, answered = random.Random(0), [], 0
    for number in range(_REPLIES_A_KIND * len(_QUESTIONS)):
        question = _QUESTIONS[number % len(_QUESTIONS)].format(
            product=rng.choice(shop.products),
            maker=rng.choice(shop.makers),
            category=rng.choice(_CATEGORIES),
            number=rng.randrange(100, 5000),
            small=rng.randrange(2, 20),
        )
        set_price(bot.subscription.graph, rng.choice(shop.products), rng.randrange(1, 100_000))
        dialogue, started = bot.start(), time.perf_counter()
        reply = dialogue.say(question)
        millis.append(1000 * (time.perf_counter() - started))
        if reply.options:
            started = time.perf_counter()
            reply = dialogue.choose(reply.options[0])
            millis.append(1000 * (time.perf_counter() - started))
        answered += reply.action == "answer"
    median, p99 = np.percentile(millis, [50, 99])
    print(f"Replies: median {median:.0f} ms, p99 {p99:.0f} ms; {answered} of {number + 1} answered")
    return under("a whole reply, p99 ms", float(p99), 250)


def measure(scratch: Path, entities: int) -> list[Target]:
    publish(shop := Shop(entities), scratch / "shop")
    with Bot(scratch / "shop", record=False, timeout=900) as bot:
        return [*compare_engines(shop, bot.subscription.graph, scratch), time_replies(shop, bot)]


def _timed(run: Callable[[Any], Any], arguments: list[Any]) -> tuple[float, list[Any]]:
    millis, results = [], []
    for argument in arguments:
        started = time.perf_counter()
        results.append(run(argument))
        millis.append(1000 * (time.perf_counter() - started))
    return statistics.median(millis), results


def _comparable(rows: list[tuple[Any, ...]]) -> set[tuple[Any, ...]]:
    plain = ((cell.value if isinstance(cell, Value) else cell for cell in row) for row in rows)
    return {tuple(round(c, 3) if isinstance(c, float) else c for c in row) for row in plain}


def _iri(name: str) -> str:
    return "x:" + name.replace(" ", "_")
