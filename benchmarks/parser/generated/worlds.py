"""Builds a small random graph of a domain."""

from datetime import date, timedelta
from random import Random

from benchmarks.parser.samples import THIS_YEAR
from pliant.models.graph.deltas import Object, Value
from pliant.models.graph.elements import Element, Entity, Fact, Relation
from pliant.models.query.query import Step
from pliant.models.time import ALWAYS, FOREVER, parse_instant
from pliant.models.training.questions.inflection import plural
from pliant.models.training.questions.lexicon import Entry, Lexicon, TypeEntry, Words
from pliant.models.training.questions.names import invent_name
from pliant.models.training.questions.quantities import round_off
from pliant.models.training.questions.sides import (
    add_derived_sides,
    forward_words,
    is_unlike,
    settle,
)
from pliant.models.training.questions.world import GUARD, Kind, Side, Spell, World

_YES_AND_NO: list[tuple[Object, Object | None]] = [
    ("yes", "no"),
    ("yes", None),
    (Value("yes"), Value("no")),
    (Value("true"), Value("false")),
    (Value("true"), None),
    (Value(1), Value(0)),
]


class WorldBuilder:
    """Draws the labels, names and facts of one graph. `elements` then holds them."""

    def __init__(self, lexicon: Lexicon, domain: list[TypeEntry], rng: Random) -> None:
        self.world = World(lexicon, is_typed=rng.random() < 0.7, this_year=THIS_YEAR)
        self.elements: list[Element] = []
        self._lexicon, self._rng = lexicon, rng
        self._taken: set[str] = set()
        self._relations: dict[str, tuple[Entry, Kind]] = {}
        self._categories: dict[tuple[str, ...], Kind] = {}
        self._category_form = rng.choice(("entity", "entity", "text", "text", "text", "value"))
        self._is_lower_case = rng.random() < 0.2
        self._yes, self._no = rng.choice(_YES_AND_NO)
        self._has_units = rng.random() < 0.7
        kept = [domain[0], *(t for t in domain[1:] if rng.random() < 0.85)]
        self._kinds = {entry.key: self._make_kind(entry) for entry in kept}
        dropped = {entry.key: self._add_relations(entry) for entry in kept}
        self.world.kinds = [kind for kind in self._kinds.values() if not kind.is_record]
        add_derived_sides(self.world)
        for category in dict.fromkeys(s.source for s in self.world.sides if s.source.is_category):
            settle(category, category.sides)
        for key, kind in self._kinds.items():
            settle(kind, kind.sides)
            strangers = [e for e in rng.sample(lexicon.common, 2) if e.kind != "link"]
            entries = [e for e in dropped[key] * 2 + strangers if is_unlike(e, self.world)]
            absent = {entry: self._draw_side(entry, kind, "") for entry in dict.fromkeys(entries)}
            settle(kind, list(absent.values()))
            kind.absent = [absent[entry] for entry in entries]
            links = [e for e in rng.sample(lexicon.links, 12) if is_unlike(e, self.world)]
            kind.absent_links = [
                Side((Step(""),), e, kind, kind, forward_words(e, kind, ""), False) for e in links
            ]
        self.world.all_names = "\n".join(self.world.names.values()).lower()

    def _make_kind(self, entry: TypeEntry) -> Kind:
        rng, style = self._rng, self._rng.choice(entry.name_styles)
        noun = label = rng.choice((entry.nouns[0], *entry.nouns))
        if self._lexicon.is_english:
            label = rng.choice((noun, noun, noun, plural(noun), noun.title()))
        is_people = entry.name_styles[0] == "person"
        words = {"type": (noun, *entry.nouns), "per": (entry.measure, entry.measure, "个")}
        words["people" if is_people else "things"] = GUARD
        kind = Kind(label if self.world.is_typed else None, words, style)
        for index in range(rng.randint(15 if kind.is_record else 5, 25)):
            name = invent_name(self._lexicon, style, rng, noun, index)
            name = name.lower() if self._is_lower_case else name
            if name.lower() not in self._taken:
                self._taken.add(name.lower())
                kind.members.append(node := f"{entry.key}:{index}")
                self.world.names[node] = name
                self.elements.append(Entity(node, name, type=kind.label))
        return kind

    def _add_relations(self, type_: TypeEntry) -> list[Entry]:
        """Add some of a type's relations with their facts, and return the others."""
        rng, kind = self._rng, self._kinds[type_.key]
        entries, dropped = list(type_.relations), []
        if rng.random() < 0.25 and not kind.is_record:
            entries += [e for e in rng.sample(self._lexicon.distractors, 2) if e not in entries]
        if rng.random() < 0.3 and not kind.is_record:
            entries.append(self._lexicon.draw_peer(kind.words["type"][0], rng))
        share = rng.uniform(0.6, 0.95)
        for entry in entries:
            label = rng.choice(entry.labels)
            relation = label.replace(" ", "_")
            earlier, owner = self._relations.get(relation, (entry, None))
            can_share = self.world.is_typed and earlier is entry and not entry.traits
            is_free = owner is None or (can_share and owner is not kind and entry.kind != "link")
            if not is_free or (rng.random() > share and "owner" not in entry.traits):
                dropped.append(entry)
                continue
            self._relations[relation] = (entry, kind)
            self.elements.append(Relation(relation, label))
            side = self._draw_side(entry, kind, relation)
            kind.sides.append(side)
            self.world.sides.append(side)
            self._state_facts(side)
        return dropped

    def _draw_side(self, entry: Entry, source: Kind, relation: str) -> Side:
        """Without a relation's id, the side is absent from the graph and nothing is declared."""
        rng, target = self._rng, None
        if entry.family == "peer":
            target = source
        elif entry.kind == "link" and entry.arguments[0] in self._kinds:
            target = self._kinds[entry.arguments[0]]
        elif entry.kind in ("link", "category"):
            target = self._category(entry, relation)
        words = forward_words(entry, target, relation.replace("_", " "))
        side = Side((Step(relation),), entry, source, target, words, "many" in entry.traits)
        is_dated = "dated" in entry.traits and rng.random() < 0.7
        gaps = 0.0 if "owner" in entry.traits else rng.choice((0, 0, 0.1, 0.2))
        for member in source.members:
            if rng.random() < gaps:
                continue
            count = rng.randint(1, 4) if side.is_many or is_dated else 1
            drawn = dict.fromkeys(self._draw_object(side) for _ in range(count))
            objects = [node for node in drawn if node is not None and node != member]
            if objects and is_dated:
                days = sorted(rng.sample(range(0, 9000, 30), len(objects)))
                starts = [date(2001, 1, 1) + timedelta(day) for day in days]
                side.history[member] = list(map(Spell, objects, starts))
            if objects:
                side.facts[member] = objects if side.is_many else objects[-1:]
        return side

    def _category(self, entry: Entry, relation: str) -> Kind:
        rng, pool = self._rng, entry.words.get("values", entry.arguments)
        if relation and pool in self._categories and rng.random() < 0.9:
            return self._categories[pool]
        style = entry.arguments[0] if entry.kind == "link" else ""
        if style and f"name {style}" not in self._lexicon.phrases:
            style = "word"
        if style:
            names = [invent_name(self._lexicon, style, rng) for _ in range(rng.randint(3, 8))]
        else:
            names = rng.sample(pool, min(len(pool), rng.randint(3, 7)))
        words: Words = {"people" if style == "person" else "things": GUARD}
        if "head" in entry.traits:
            words["countable"] = GUARD
        kind = Kind(None, words, style, is_category=True)
        is_place = style in ("city", "country") and self._lexicon.is_english
        label = style if is_place else entry.words["noun"][0]
        for name in dict.fromkeys(n.lower() if self._is_lower_case else n for n in names):
            node: Object = Value(name) if self._category_form == "value" else name
            if name.lower() in self._taken:
                continue
            if self._category_form == "entity" and node not in self.world.names and relation:
                self.elements.append(Entity(name, name, (), label if self.world.is_typed else None))
            kind.members.append(node)
            if relation:
                self.world.names[node] = name
        if relation:
            self._categories[pool] = kind
        return kind

    def _draw_object(self, side: Side) -> Object | None:
        rng, entry = self._rng, side.entry
        if side.target:
            members = side.target.members
            return members[int(len(members) * rng.random() ** 1.5)] if members else None
        if entry.kind == "flag":
            return self._yes if rng.random() < 0.5 else None
        if entry.kind == "text":
            if self._categories and rng.random() < 0.05:  # as when an address gives only the city
                category = rng.choice(list(self._categories.values()))
                return Value(str(rng.choice(category.members))) if category.members else None
            return Value(invent_name(self._lexicon, entry.arguments[0], rng))
        low, high = map(float, entry.arguments or (1990, 2025))
        if entry.kind == "year":
            return Value(rng.randint(int(low), int(high)))
        if entry.kind == "date":
            day = date(int(low), 1, 1) + timedelta(rng.randrange(int(high - low + 1) * 365))
            return Value(day.isoformat())
        if "free" in entry.traits and rng.random() < 0.15:
            return Value(0, entry.unit if self._has_units else None)
        number = low + (high - low) * rng.random() ** 1.5
        number = round(number, 1) if "." in entry.arguments[0] else round(number)
        return Value(round_off(number, 3), entry.unit if self._has_units else None)

    def _state_facts(self, side: Side) -> None:
        relation = side.path[0].relation
        for member in side.source.members:
            if spells := side.history.get(member):
                starts = [parse_instant(spell.start.isoformat()) for spell in spells]
                for spell, start, end in zip(spells, starts, [*starts[1:], FOREVER], strict=True):
                    until = FOREVER if side.is_many else end
                    self.elements.append(Fact(str(member), relation, spell.object, start, until))
                continue
            default = [self._no] if side.entry.kind == "flag" and self._no else []
            for node in side.facts.get(member, default):
                self.elements.append(Fact(str(member), relation, node, ALWAYS, FOREVER))
