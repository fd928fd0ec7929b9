import json
from itertools import product

import pytest

from pliant.models.dialogue.nlg.answers import write_answer
from pliant.models.dialogue.nlg.descriptions import Names, describe
from pliant.models.dialogue.nlg.labels import option_labels
from pliant.models.dialogue.nlg.templates import CHINESE, Templates, in_language
from pliant.models.dialogue.reply import Citation, Option
from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Relation
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.traversal import Edge
from pliant.models.graph.view import Neighbour
from pliant.models.query.query import (
    And,
    Column,
    Compare,
    During,
    Has,
    Not,
    Or,
    Order,
    Query,
    Some,
    Step,
    lookup,
)
from pliant.models.query.question_types import question_type
from pliant.models.query.results import Result

TITLES = {"p1": "Lark", "p2": "Wren", "p3": "Wren", "e1": "Oren Tace"}
NAMES = Names(
    Taxonomy([Relation("nfc", "NFC"), Relation("cost", "price", "purchasing")]),
    lambda entity: TITLES.get(entity, entity),
)
PRICE, MAKER, BOSS = (Column((Step(name),)) for name in ("price", "maker", "reports_to"))
OWNS = Column((Step("owns"),))
STAFF = Column((Step("reports_to", inverse=True),))
MADE = Column((Step("maker", inverse=True),))
COUNT = Column(aggregate="count")
BEGAN = Column((Step("chief"),), validity="start")
NFC = Has((Step("nfc"),))
ACME = Compare(MAKER, "=", ("Acme",))
DEARER = Query(
    entities=("p1",), where=Compare(PRICE, ">", query=lookup("p2", ("price",))), ask=True
)


def phones(**parts):
    return Query(type="phone", **parts)


def reply(query, rows, facts=(), lacking=None, templates=None, limit=None):
    result = Result(rows, len(rows), list(facts), lacking)
    return write_answer(query, result, NAMES, templates or Templates(), 7, limit)


@pytest.mark.parametrize(
    ("query", "english"),
    [
        (phones(where=NFC, order=Order(PRICE)), "phones with NFC, lowest price first"),
        (phones(select=(COUNT,), where=ACME), "number of phones whose maker is Acme"),
        (phones(where=Not(Some(NFC))), "phones without NFC"),
        (phones(order=Order(PRICE, top=1)), "phones with the lowest price"),
        (phones(order=Order(PRICE, True, 1, 1)), "phones, number 2 by highest price"),
        (phones(select=(MAKER, COUNT)), "maker and number of phones"),
        (
            phones(select=(Column(MAKER.path, "count", True),)),
            "number of different makers of phones",
        ),
        (lookup("Heat", ("director",)), "director of Heat"),
        (Query(entities=("e1",), select=(BOSS,)), "what Oren Tace reports to"),
        (Query(entities=("e1",), select=(STAFF,)), "things that report to Oren Tace"),
        (Query("person", where=Compare(BOSS, "=", ("e1",))), "people that report to Oren Tace"),
        (Query(entities=("Acme",), select=(MADE,)), "things whose maker is Acme"),
        (Query(subject_of=("maker",), where=ACME), "things whose maker is Acme"),
        (
            Query(subject_of=("price",), where=ACME),
            "things that have any price whose maker is Acme",
        ),
        (Query(subject_of=("owns",), where=Compare(OWNS, "=", ("Acme",))), "things that own Acme"),
        (Query(entities=("e1",), select=(OWNS,)), "what Oren Tace owns"),
        (phones(during=During("2010-01-01", "2011-01-01")), "phones, in 2010"),
        (DEARER, "whether the price of Lark is over the price of Wren"),
    ],
)
def test_a_query_is_described_in_plain_words(query, english):
    assert describe(query, NAMES, "en") == english


def test_a_query_is_described_in_chinese():
    where = And((NFC, Compare(Column((Step("价格"),)), "<", value=2000, unit="元")))
    query = Query("手机", select=(COUNT,), where=where)
    assert describe(query, NAMES, "zh") == "有NFC且价格低于2000 元的手机的数量"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_different_queries_read_differently(language):
    cheap = [Compare(PRICE, operator, value=5) for operator in ("=", "!=", "<", "<=", ">", ">=")]
    wheres = [None, NFC, ACME, *cheap, Some(ACME), Not(ACME), Not(Some(ACME)), Not(NFC)]
    wheres += [Not(Some(NFC)), Some(NFC, MAKER.path), Not(Some(NFC, MAKER.path))]
    wheres += [And((NFC, Or((ACME, cheap[0])))), Or((And((NFC, ACME)), cheap[0]))]
    wheres += [Compare(column, "=", ("Acme",)) for column in (MADE, BOSS, STAFF, Column())]
    selects = [(column,) for column in (Column(), COUNT, MAKER, MADE, BOSS, STAFF, BEGAN)]
    selects += [(Column(PRICE.path, kind),) for kind in ("count", "sum", "avg", "min", "max")]
    selects += [(MAKER, COUNT), (COUNT, MAKER), (Column(), MAKER)]
    extras = [{}, {"ask": True}, {"group_by": (MAKER.path,)}, {"during": During()}]
    extras += [{"having": Compare(COUNT, ">", value=2)}, {"during": During(end="2010-01-01")}]
    extras += [
        {"order": Order(PRICE, *rest)} for rest in product([True, False], [None, 1, 2], [0, 1])
    ]
    starts = [{"type": "phone"}, {"entities": ("p1",)}, {"entities": ("p1", "p2")}]
    described = {}
    for start, select, where, extra in product(starts, selects, wheres, extras):
        query = Query(select=select, where=where, **start, **extra)
        assert described.setdefault(describe(query, NAMES, language), query) == query


def test_options_tell_namesakes_apart_and_lookups_use_the_template():
    queries = [lookup("p1", ("price",)), lookup("p1", ("cost",))]
    queries += [lookup("p2", ("maker",)), lookup("p3", ("maker",)), phones()]
    assert option_labels(queries, NAMES, Templates(option="$entity: $relation")) == [
        "Lark: price (price)",
        "Lark: price (purchasing)",
        "Wren (p2): maker",
        "Wren (p3): maker",
        "phones",
    ]


def test_a_lookup_is_answered_as_its_template_says():
    fact = Edge("p1", "price", Neighbour(Value(300, "USD"), "300 USD"))
    answer = reply(lookup("p1", ("price",)), [(Value(300, "USD"),)], [fact])
    assert answer.text == "Lark, price: 300 USD."
    assert (answer.answers, answer.names, answer.rows, answer.total) == ([300], [300], [], 1)
    assert (answer.entity, answer.relation, answer.path) == ("p1", "price", ["price"])
    assert answer.facts == [Citation("p1", "price", 300, "USD")]
    assert answer.query == json.loads(json.dumps(answer.query))


def test_a_small_answer_says_what_was_understood_and_cites_its_facts():
    answer = reply(phones(where=ACME), [("p1",)], [Edge("p1", "maker", Neighbour("Acme", "Acme"))])
    assert answer.text == "Phones whose maker is Acme: Lark. From the facts: Lark, maker: Acme."
    assert (answer.answers, answer.names, answer.entity) == (["p1"], ["Lark"], "p1")


def test_a_no_is_one_bool():
    answer = reply(DEARER, [(False,)])
    assert answer.text == "No. I checked whether the price of Lark is over the price of Wren."
    assert answer.answers[0] is False


def test_several_columns_make_a_table():
    rows = [("p1", Value(300)), ("手机", None), ("p2", Value(5))]
    answer = reply(phones(select=(Column(), PRICE)), rows, limit=2)
    assert answer.text.splitlines() == [
        "Phones, each with its price:",
        "phone | price",
        "Lark  | 300",
        "手机  | –",
        "… and 1 more; 3 in all.",
    ]
    assert (answer.rows, answer.total) == ([("p1", 300), ("手机", None)], 3)
    assert (answer.answers, answer.entity) == (["p1", "手机"], None)


def test_a_long_answer_gives_the_first_few_and_the_total():
    rows = [(f"x{number}",) for number in range(30)]
    whole, cut = reply(phones(), rows), reply(phones(), rows, limit=1)
    assert whole.text.endswith("x11, and 18 more. 30 in all.")
    assert (len(whole.answers), cut.answers, cut.total, cut.entity) == (30, ["x0"], 30, None)
    assert reply(phones(), rows, limit=0).text == "Phones: 30 in all."


def test_an_empty_answer_says_what_is_missing():
    assert reply(lookup("p1", ("fax",)), []).text == "I have no fax for Lark."
    assert reply(DEARER, [], lacking=("p2", "price")).text == "I have no price for Wren."
    assert reply(phones(where=NFC), []).text == "Phones with NFC: None that I know of."
    chinese = in_language("zh", Templates())
    assert (
        reply(Query("手机", where=NFC), [], templates=chinese).text == "有NFC的手机：据我所知没有。"
    )


def test_what_the_graph_lacks_is_named_as_text():
    assert Templates().say_unknown_name("$name") == "I know no $name."
    assert Templates().say_unknown_relation("fax") == "I know nothing about “fax”."
    assert CHINESE.say_lacking("云雀", "传真") == "我没有云雀的传真信息。"


def test_an_option_equals_one_without_its_query():
    assert {Option("a", "p1", None, query={"type": "phone"})} == {Option("a", "p1", None)}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (phones(where=ACME), "one_hop"),
        (lookup("p1", ("maker", "chief")), "several_hops"),
        (DEARER, "comparison"),
        (Query(entities=("Acme",), order=Order(BEGAN, top=1), during=During()), "at_a_time"),
        (phones(where=Not(Some(NFC)), order=Order(PRICE)), "negation"),
    ],
)
def test_the_type_of_a_question_follows_from_its_query(query, expected):
    assert question_type(query) == expected
