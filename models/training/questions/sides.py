"""Decides which words may stand for each relation of a graph, in each direction."""

from collections import Counter

from pliant.models.graph.deltas import Object
from pliant.models.query.query import Step
from pliant.models.query.units import scale_of
from pliant.models.training.questions.lexicon import Entry, Words
from pliant.models.training.questions.world import GUARD, Kind, Side, World

_NAMING_SLOTS = ("noun", "verb", "by", "ask", "high", "low", "counts")


def forward_words(entry: Entry, target: Kind | None, label: str) -> Words:
    """Return the slots of a relation, as seen from its subject."""
    words = {slot: entry.words[slot] for slot in _NAMING_SLOTS if slot in entry.words}
    if label in words.get("noun", ()):
        words["noun"] += (label,)
    words |= {entry.kind: GUARD, "many" if "many" in entry.traits else "single": GUARD}
    for trait, slot in (("adj", "adjectival"), ("head", "nominal"), ("bare", "unitless")):
        if trait in entry.traits:
            words[slot] = GUARD
    if entry.family == "place" and target:
        words["place"] = GUARD
    if entry.kind in ("year", "date"):
        words["temporal"] = GUARD
    if target:
        words |= _target_words(target)
        words["kind"] = words.get("noun", ()) + target.words.get("type", ())[:1]
    return words


def _target_words(target: Kind) -> Words:
    return {
        "who" if "people" in target.words else "what": GUARD,
        "kind": target.words.get("type", ()),
        "kind_per": target.words.get("per", ("个",)),
    }


def add_derived_sides(world: World) -> None:
    """Add the inverse of each link, and give the owner of records the relations of those."""
    forward = list(world.sides)
    for side in forward:
        if side.target is None:
            continue
        if not side.source.is_record:
            rivals = [s for s in forward if {s.source, s.target} == {side.source, side.target}]
            side.target.sides.append(inverse := _inverse(side, side.target, len(rivals) == 1))
            world.sides.append(inverse)
        elif "owner" in side.entry.traits:
            for field in side.source.sides:
                if field is not side and field.entry.kind != "flag":
                    side.target.sides.append(through := _through(side, field, side.target))
                    world.sides.append(through)
    world.sides = [side for side in world.sides if not side.source.is_record]


def _inverse(side: Side, source: Kind, is_only_link: bool) -> Side:
    entry = side.entry
    words = _target_words(side.source) | {"many": GUARD, "inverse": GUARD}
    words |= {"verb": entry.words.get("by", ()), "by": entry.words.get("verb", ())}
    words |= {"noun": entry.words.get("back", ()), "role": entry.words.get("noun", ())}
    if is_only_link and side.source is not source:
        words["unrivalled"] = GUARD
        words["noun"] += () if source.is_category else side.source.words["type"]
    facts: dict[Object, list[Object]] = {}
    for subject, objects in side.facts.items():
        for node in objects:
            facts.setdefault(node, []).append(subject)
    path = (Step(side.path[0].relation, inverse=True),)
    return Side(path, entry, source, side.source, words, True, facts)


def _through(owner: Side, field: Side, source: Kind) -> Side:
    facts: dict[Object, list[Object]] = {}
    for row, objects in field.facts.items():
        for node in owner.facts.get(row, ()):
            facts.setdefault(node, []).extend(objects)
    path = (Step(owner.path[0].relation, inverse=True), *field.path)
    return Side(path, field.entry, source, field.target, {**field.words}, True, facts, record=owner)


def _clue(side: Side) -> object:
    """Return what a bare operand, such as "$5", "2004" or a name, tells about its relation."""
    if side.target:
        return side.target
    return "time" if "temporal" in side.words else scale_of(side.entry.unit).dimension


def settle(kind: Kind, sides: list[Side]) -> None:
    """Leave each wording to one relation of a type, so that no question has two readings."""
    clues = Counter(map(_clue, sides))
    labels = {side.path[-1].relation.replace("_", " "): side for side in sides[::-1]}
    claimed: set[tuple[bool, str]] = set()
    for side in sides:
        if _clue(side) and clues[_clue(side)] == 1 and side.target is not kind:
            side.words["implicit"] = GUARD
        for slot in _NAMING_SLOTS:
            side.words[slot] = tuple(
                text
                for text in side.words.get(slot, ())
                if (slot == "by", text) not in claimed and labels.get(text, side) is side
            )
        for slot in ("verb", "by"):  # only an operand at the end can be left out or be a clause
            side.words[f"open_{slot}"] = tuple(t for t in side.words[slot] if t.endswith("_"))
        side.words["tallied"] = side.words["verb"] if side.words["counts"] else ()
        claimed |= {(slot == "by", text) for slot in _NAMING_SLOTS for text in side.words[slot]}


def is_unlike(entry: Entry, world: World) -> bool:
    """Tell whether nothing in the graph could be taken for this relation."""
    nouns = " ".join(noun for kind in world.kinds for noun in kind.words["type"])
    taken = world.lexicon.content_words(nouns).union(*(s.entry.vocabulary for s in world.sides))
    families = {side.entry.family for side in world.sides} - {None, "generic"}
    if not world.lexicon.is_english:
        known = " ".join(taken)
        taken = {w for w in entry.vocabulary if w in known or any(t in w for t in taken if t[1:])}
    return entry.family not in families and taken.isdisjoint(entry.vocabulary)
