"""Describing a real graph to the question writers, from its schema and a sample of its facts."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from random import Random

from pliant.models.graph.amounts import number_in
from pliant.models.graph.deltas import Object, Value
from pliant.models.graph.schema import MEANS_NO, EntityType, Field, is_date, text_of
from pliant.models.graph.store import Graph
from pliant.models.query.query import Step
from pliant.models.text import name_key, spell_out, words
from pliant.models.time import Instant, Period, format_instant
from pliant.models.training.questions.label_words import Label, LabelReader
from pliant.models.training.questions.lexicon import Words
from pliant.models.training.questions.sides import add_derived_sides, forward_words, settle
from pliant.models.training.questions.world import GUARD, Kind, Side, World

_MEMBERS = 60
_MEMBERS_SCANNED = 5000
_MAX_NAME_LENGTH = 60
_MAX_CATEGORY_LENGTH = 30
_MAX_ADJECTIVAL = 30  # a target with no more members, and no relations, is a set of categories
_YEARS = range(1000, 2200)
_MANY_FROM = 1.2  # objects per subject
_SHARED_SLOTS = ("noun", "verb", "ask", "high", "low", "counts")


def world_of(graph: Graph, reader: LabelReader, at: Instant, rng: Random) -> World:
    return _WorldReader(graph, reader, at, rng).world


class _WorldReader:
    def __init__(self, graph: Graph, reader: LabelReader, at: Instant, rng: Random) -> None:
        self._graph, self._reader, self._now, self._rng = graph, reader, Period.at(at), rng
        schema = graph.schema()
        is_typed = any(type_.name for type_ in schema.types)
        self.world = world = World(reader.lexicon, is_typed, int(str(format_instant(at))[:4]))
        world.is_real = True
        self._sources = {field.source for field in schema.fields}
        self._kinds = {type_: self._kind(type_) for type_ in schema.types}
        for type_, kind in self._kinds.items():
            fields = [field for field in schema.fields if field.source == type_]
            is_target = any(field.target == type_ for field in schema.fields)
            owner = None if is_target else self._owner(kind, fields)
            kind.name_style = "record" if owner else kind.name_style
            described = [self._side(kind, field, field is owner) for field in fields]
            kind.sides = _without_shared_words([pair for pair in described if pair[0].facts])
            world.sides += kind.sides
        world.kinds = [k for k in self._kinds.values() if k.members and not k.is_record]
        add_derived_sides(world)
        for kind in dict.fromkeys([*self._kinds.values(), *(side.source for side in world.sides)]):
            settle(kind, kind.sides)
        world.all_names = "\n".join(world.names.values()).lower()

    def _kind(self, type_: EntityType) -> Kind:
        graph, label = self._graph, spell_out(type_.name or "").lower()
        groups = (
            [graph.members(type_.name)] if type_.name else map(graph.subjects_of, type_.relations)
        )
        found = sorted({id_ for group in groups for id_ in islice(group, _MEMBERS_SCANNED)})
        self._rng.shuffle(found)
        known = self._reader.type_entry(label) if label else None
        is_people = bool(known and known.name_styles[0] == "person")
        nouns = self._nouns(label) if label else self._reader.lexicon.any_nouns
        said = {"type": nouns, "per": ("个",), "people" if is_people else "things": GUARD}
        kind = Kind(type_.name, said, "person" if is_people else "word")
        kind.members = [id_ for id_ in found[:_MEMBERS] if self._is_nameable(id_)]
        if label and any(label in self.world.names[id_].lower() for id_ in kind.members):
            kind.name_style = "numbered"  # so that nobody says "the block block 7"
        return kind

    def _nouns(self, label: str) -> tuple[str, ...]:
        """Return the nouns for a type, without the synonyms that are other types' labels."""
        others = (spell_out(type_.name or "").lower() for type_ in self._graph.schema().types)
        taken = set(map(self._reader.singular, others)) - {self._reader.singular(label)}
        nouns = self._reader.type_nouns(label)
        return tuple(noun for noun in nouns if noun not in taken or noun in label.split())

    def _is_nameable(self, node: Object) -> bool:
        """Note a node's name, and return whether a person might type it."""
        name = self._graph.entity(node).title if isinstance(node, str) else str(node)
        self.world.names[node] = name = " ".join(name.split())
        return 0 < len(name) <= _MAX_NAME_LENGTH and not re.search("[_§]", name[:1] + name[-1:])

    def _owner(self, kind: Kind, fields: Collection[Field]) -> Field | None:
        """If a type's members are records with no names of their own, return whose they are."""
        own_words = {
            word for noun in (*kind.words["type"], kind.label or "") for word in words(noun)
        }
        names = (set(words(self.world.names[member])) - own_words for member in kind.members)
        if any(word.isalpha() for name in names for word in name):
            return None
        links = [field for field in fields if field.target]
        return max(links, key=lambda field: len(field.sample), default=None)

    def _side(self, source: Kind, field: Field, is_owner: bool) -> tuple[Side, Words]:
        """Return a relation of a type, and those of its words that come from its label."""
        kind_of_fact = _kind_of(field)
        facts = {
            member: objects
            for member in source.members
            if (objects := self._objects(str(member), field, kind_of_fact))
        }
        is_many = sum(map(len, facts.values())) >= _MANY_FROM * len(facts)
        text = spell_out(self._graph.taxonomy[field.relation].title).lower()
        text = " ".join(re.sub(r"[|_()\[\]{}<>^!]", " ", text).split()) or "value"
        label = Label(
            text, kind_of_fact, field.units[0] if len(field.units) == 1 else None, is_many
        )
        known = self._reader.type_entry(spell_out(source.label or "").lower())
        entry, own = self._reader.entry(label, known)
        target = self._kinds.get(field.target) if field.target else None
        if kind_of_fact == "category":
            values = list(dict.fromkeys(node for nodes in facts.values() for node in nodes))
            target = Kind(None, {"things": GUARD}, "", values, is_category=True)
        said = forward_words(entry, target, text)
        if target and field.target not in self._sources and "things" in target.words:
            said |= (
                {"category": GUARD, "adjectival": GUARD}
                if len(target.members) <= _MAX_ADJECTIVAL
                else {}
            )
        if target and target.label and "noun" not in own and field.target != field.source:
            said["noun"] = (*said.get("noun", ()), *target.words["type"][:3])
        entry = entry.with_trait("owner") if is_owner else entry
        return Side((Step(field.relation),), entry, source, target, said, is_many, facts), own

    def _objects(self, subject: str, field: Field, kind_of_fact: str) -> list[Object]:
        """Return some objects of the field that are of its kind, in the form that writers take."""
        found = islice(self._graph.neighbours(subject, field.relation, self._now), _MEMBERS)
        objects = [neighbour.object for neighbour in found]
        if kind_of_fact == "flag":
            return [node for node in objects if name_key(text_of(node)) not in MEANS_NO]
        if kind_of_fact in ("number", "year"):
            return [Value(n) for n in map(number_in, objects) if n is not None]
        if kind_of_fact == "date":
            texts = map(text_of, objects)
            return [Value(text[:10]) for text in texts if _is_day(text)]
        return [node for node in objects if self._is_nameable(node)]


def _is_day(text: str) -> bool:
    return is_date(text) and len(text) >= 10 and text[5:7] <= "12" and "01" <= text[8:10] <= "28"


def _kind_of(field: Field) -> str:
    """Return the `Entry.kind` of a field's objects."""
    if field.target:
        return "link"
    if field.is_yes_or_no:
        return "flag"
    if field.has_dates:
        return "date"
    if 2 * len(field.numbers) > len(field.sample):
        is_year = not field.units and all(number in _YEARS for number in field.numbers)
        return "year" if is_year else "number"
    is_short = all(len(text_of(node)) <= _MAX_CATEGORY_LENGTH for node in field.sample)
    return "category" if is_short else "text"


def _without_shared_words(described: list[tuple[Side, Words]]) -> list[Side]:
    """Drop each borrowed word that two relations of one type share, since it tells neither."""
    for slot in _SHARED_SLOTS:
        counts = Counter(text for side, _ in described for text in set(side.words.get(slot, ())))
        for side, own in described:
            kept = (t for t in side.words.get(slot, ()) if counts[t] == 1 or t in own.get(slot, ()))
            side.words[slot] = tuple(kept)
    return [side for side, _ in described]
