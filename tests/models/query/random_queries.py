"""Seeded random graphs, and random queries about them that use every part of the language."""

from msgspec.structs import replace

from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Entity, Fact
from pliant.models.graph.store import Graph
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
)
from pliant.models.time import ALWAYS, FOREVER, parse_instant

NOW = parse_instant("2020-06-15")
ODD = 'a "b" \\u0022 \\ } ?x\n# 星\x1b'
MEMBERS = {"phone": [f"p{n}" for n in range(6)], "maker": ["m0", "m 1>", ODD]}
NAMES = {"p0": "Lark", "p1": "wren", "p2": "Kite", "p3": "Auk", "m0": "Acme", "m 1>": "Bolt"}
CELLS = {
    **MEMBERS,
    "number": [Value(0), Value(2), Value(2.5), Value(-7), Value(2004), Value("≈3"), "n/a"],
    "mass": [Value(0.25, "kg"), Value(500, "g"), Value(2, "kg"), Value("100–150", "g")],
    "date": [Value("2004-03-05"), Value("2004-11-05T09:30:00"), Value("2010-03-01")],
    "text": ["Red", "dark red", Value("Blue"), Value("acme"), Value(ODD)],
    "flag": [Value("yes"), "No", Value(0), Value(1)],
}
OPERANDS = {
    "number": [(2, None), (2.5, None), (0, None), ("2004", None), (2, "kg")],
    "mass": [(250, "g"), (0.5, "kg"), (1, "lb"), (125, None), (2, "m")],
    "date": [("2004", None), (2010, None), ("2004-03", None), ("--03", None), ("T09:30", None)],
    "text": [("RED", None), ("b", None), ("e", None), (ODD, None), ('" \\u', None)],
}
RELATIONS = [
    ("phone", "made by", "maker"),
    ("phone", "rival", "phone"),
    ("phone", "price", "number"),
    ("phone", "weight", "mass"),
    ("phone", "released", "date"),
    ("phone", "colour", "text"),
    ("phone", "nfc", "flag"),
    ("maker", "staff", "number"),
    ("maker", ODD, "text"),
]
YEARS = [parse_instant(f"{year}-01-01") for year in (2005, 2010, 2015, 2025)]
PERIODS = [During(), During("2010-01-01", "2011-01-01"), During(end="2010"), During("2015")]
ORDERING = ["=", "=", "!=", "<", "<=", ">", ">="]


def random_graph(rng):
    graph = Graph()
    graph.update(enumerate(random_elements(rng)))
    return graph


def random_elements(rng):
    elements = [
        Entity(id_, NAMES.get(id_), type=type_) for type_, ids in MEMBERS.items() for id_ in ids
    ]
    for type_, relation, kind in RELATIONS:
        for subject in MEMBERS[type_]:
            for _ in range(rng.choice([0, 1, 1, 1, 2, 2])):
                start, end = ALWAYS, FOREVER
                if rng.random() < 0.4:
                    start, end = sorted(rng.sample([ALWAYS, *YEARS, FOREVER], 2))
                elements.append(Fact(subject, relation, rng.choice(CELLS[kind]), start, end))
    return elements


class RandomQueries:
    def __init__(self, rng):
        self.rng = rng

    def chance(self, probability):
        return self.rng.random() < probability

    def query(self):
        query = self.body(depth=1)
        return replace(query, ask=True) if self.chance(0.1) else query

    def body(self, depth, kind=None):
        """A query whose only column is of that kind, if a kind is given."""
        rng, type_ = self.rng, self.rng.choice(["phone", "phone", "maker"])
        own = [relation for owner, relation, _ in RELATIONS if owner == type_]
        query = rng.choice(
            [
                Query(type_),
                Query(type_),
                Query(entities=tuple(rng.sample(MEMBERS[type_], rng.randint(1, 3)))),
                Query(subject_of=tuple(rng.sample(own, 2))),
            ]
        )
        grouped = self.chance(0.4)

        def column(wanted=None):
            if grouped and self.chance(0.6):
                return self.aggregate(type_, wanted)[0]
            return self.column(type_, wanted)[0]

        select = tuple(column(kind) for _ in range(1 if kind else rng.choice([1, 1, 2, 3])))
        query = replace(query, select=select)
        top = rng.choice([None, 1, 1, 2, 3]) if (ordered := self.chance(0.35)) else None
        if self.chance(0.7 if depth else 0.3):
            # Oxigraph runs an EXISTS again for each row, and a ranking repeats its patterns.
            where = self.condition(type_, 2 * depth, 0 if top else depth)
            query = replace(query, where=where)
        if grouped and self.chance(0.3):
            query = replace(query, group_by=(self.path(type_)[0],))
        if grouped and self.chance(0.3):
            having = self.compare(*self.aggregate(type_), depth)
            query = replace(query, having=Not(having) if self.chance(0.2) else having)
        if ordered:
            order = Order(column(), self.chance(0.5), top, rng.choice([0, 0, 1]) if top else 0)
            query = replace(query, order=order)
        return replace(query, during=rng.choice(PERIODS)) if self.chance(0.35) else query

    def path(self, type_, wanted=None):
        while True:
            steps, kind = (), type_
            for _ in range(self.rng.choice([0, 1, 1, 1, 1, 2, 2, 3])):
                hops = [(Step(name), end) for start, name, end in RELATIONS if start == kind]
                hops += [(Step(name, True), start) for start, name, end in RELATIONS if end == kind]
                step, kind = self.rng.choice(hops)
                steps += (step,)
            if wanted in (None, kind):
                return steps, kind

    def column(self, type_, wanted=None):
        path, kind = self.path(type_, wanted)
        if path and wanted in (None, "date") and self.chance(0.12):
            return Column(path, validity=self.rng.choice(["start", "end"])), "date"
        return Column(path), kind

    def aggregate(self, type_, wanted=None):
        distinct = self.chance(0.3)
        if wanted in (None, "number") and self.chance(0.4):
            return replace(self.column(type_)[0], aggregate="count", distinct=distinct), "number"
        column, kind = self.column(type_, wanted or self.rng.choice(["number", "mass", None]))
        aggregates = ["min", "max", *(["sum", "avg"] if kind in ("number", "mass") else [])]
        return replace(column, aggregate=self.rng.choice(aggregates), distinct=distinct), kind

    def condition(self, type_, nesting, depth):
        forms = ["compare"] * 5 + ["has"] + (["and", "or", "not", "some", "some"] * nesting)[:5]
        match self.rng.choice(forms):
            case "compare":
                return self.compare(*self.column(type_), depth)
            case "has":
                return Has(self.path(type_, self.rng.choice([None, "flag"]))[0])
            case "not":
                return Not(self.condition(type_, nesting - 1, depth))
            case "some":
                same = self.path(type_)[0] if self.chance(0.4) else ()
                return Some(self.condition(type_, nesting - 1, 0), same)
            case form:
                parts = tuple(self.condition(type_, nesting - 1, depth) for _ in range(2))
                return And(parts) if form == "and" else Or(parts)

    def compare(self, column, kind, depth):
        rng, operator = self.rng, self.rng.choice(ORDERING)
        if depth and self.chance(0.25):
            return Compare(column, operator, query=self.body(depth - 1, kind))
        if kind in MEMBERS:
            if self.chance(0.8):
                named = tuple(rng.sample(MEMBERS[kind], rng.randint(1, 2)))
                return Compare(column, rng.choice(["=", "=", "!=", ">"]), named)
        elif kind == "text" and self.chance(0.3):
            return Compare(column, rng.choice(["=", "!="]), (rng.choice(["Red", "m0"]),))
        if kind not in ("number", "mass", "date") and self.chance(0.7):
            operator = rng.choice(["contains", "starts_with", "ends_with"])
        value, unit = rng.choice(OPERANDS.get(kind, OPERANDS["text"]))
        return Compare(column, operator, value=value, unit=unit)
