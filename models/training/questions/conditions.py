"""Conditions on an item, each with its wording.

A wording is a predicate ("is made by Acme"), or with a leading "+" goes before the noun ("red"),
or with "=" can only qualify the noun ("that Mann directed"), or with "*" replaces it ("comedy").
"""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from pliant.models.graph.deltas import Object
from pliant.models.query.query import (
    Column,
    Compare,
    Condition,
    Has,
    Not,
    Operator,
    Or,
    Query,
    Some,
    all_of,
)
from pliant.models.training.questions.drafts import Draft, equals, ids
from pliant.models.training.questions.quantities import OPERATOR_KEYS, operand_near
from pliant.models.training.questions.templates import Slots, UnsuitableError
from pliant.models.training.questions.world import GUARD, Kind, Side

OPERATORS: tuple[Operator, ...] = (*("<", ">") * 5, *("<=", ">=", "=") * 3, "!=")


class Filter(NamedTuple):
    """A condition, and the key and slots of the templates that say it."""

    condition: Condition | None
    key: str
    slots: Slots

    def wording(self, draft: Draft) -> str:
        return draft.say(self.key, self.slots)

    def predicate(self, draft: Draft) -> str:
        for _ in range(8):
            if (text := self.wording(draft))[0] not in "+=*":
                return text
        raise UnsuitableError


Maker = Callable[[Draft, Kind, Object], Filter]
"""Draws a condition on a type that mostly holds for a given member, the witness."""


def towards(side: Side, is_up: bool) -> Slots:
    """Return the slots of a relation, with the adjectives of one direction and of the other."""
    near, far = ("high", "low") if is_up else ("low", "high")
    direction = {"adj": side.words.get(near), "opposite": side.words.get(far)}
    return {**side.words, **direction, "up" if is_up else "down": GUARD}


def _named(draft: Draft, side: Side, witness: Object | None) -> tuple[Object, str]:
    assert side.target
    node = draft.object(side, witness)
    return node, draft.name(node, side.target)


def equality(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda side: side.target)
    node, name = _named(draft, side, witness)
    return Filter(equals(side.column, [node]), "is", {**side.words, "v": name})


def _inequality(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda side: side.target)
    node, name = _named(draft, side, None)
    condition: Condition = equals(side.column, [node], "!=")
    if side.is_many:
        condition = Not(Some(equals(side.column, [node])))
    return Filter(condition, "is not", {**side.words, "v": name})


def _two_values(draft: Draft, kind: Kind, witness: Object) -> Filter:
    """Either of two, neither, both, or one but not the other."""
    side = draft.side(kind, lambda side: side.target)
    first, one = _named(draft, side, witness)
    mode = draft.pick(("or", "both", "both", "but") if side.is_many else ("or",) * 5 + ("nor",))
    second, other = _named(draft, side, witness if mode == "both" else None)
    slots = {**side.words, "a": one, "b": other}
    if mode in ("or", "nor"):
        condition = equals(side.column, [first, second], "=" if mode == "or" else "!=")
        value = draft.say("either", slots)
        if mode == "or":
            return Filter(condition, "is", slots | {"v": value})
        return Filter(condition, "neither", slots | {"v": value})
    again = Some(equals(side.column, [second]))
    joined = all_of(equals(side.column, [first]), again if mode == "both" else Not(again))
    return Filter(joined, mode, slots)


def _bounds(draft: Draft, key: str, name: str, slots: Slots) -> dict[str, str]:
    """Say "under 5" as an operand and, since Chinese words that differently, as a predicate."""
    bounds = {"amount": draft.say(f"{key} {name}", slots)}
    if key == "amount" and not draft.is_english:
        bounds["versus"] = draft.say(f"versus {name}", slots)
    return bounds


def comparison(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda side: side.is_ordered)
    is_time = "temporal" in side.words
    operator = "=" if is_time and draft.chance(0.3) else draft.pick(OPERATORS)
    operand = operand_near(draft, side, draft.object(side, witness), operator)
    name, key = OPERATOR_KEYS[operator], "time" if is_time else "amount"
    slots = {**towards(side, ">" in operator), **operand.slots, name: GUARD}
    slots["strict" if operator in ("<", ">") else "loose"] = GUARD
    slots |= _bounds(draft, key, name, slots)
    return Filter(Compare(side.column, operator, (), operand.value, operand.unit), key, slots)


def _two_bounds(draft: Draft, kind: Kind, witness: Object) -> Filter:
    """Between two operands, or equal to either."""
    side = draft.side(kind, lambda side: side.is_ordered)
    fact, is_range = draft.object(side, witness), draft.chance(0.75)
    low = operand_near(draft, side, fact, ">=" if is_range else "=")
    high = operand_near(draft, side, fact if is_range else draft.object(side), "<=")
    if low.unit != high.unit or low.value == high.value or "n" not in low.slots:
        raise UnsuitableError
    key = "time" if "temporal" in side.words else "amount"
    slots = {**side.words, **high.slots, "a": low.slots["n"], "b": high.slots["n"]}
    slots |= _bounds(draft, key, "between" if is_range else "either", slots)
    first = Compare(side.column, ">=" if is_range else "=", (), low.value, low.unit)
    second = Compare(side.column, "<=" if is_range else "=", (), high.value, high.unit)
    return Filter(all_of(first, second) if is_range else Or((first, second)), key, slots)


def flag(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda side: side.entry.kind == "flag")
    if witness in side.facts or draft.chance(0.4):
        return Filter(Has(side.path), "flag", side.words)
    return Filter(Not(Some(Has(side.path))), "flag not", side.words)


def _free(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda side: "free" in side.entry.traits and "implicit" in side.words)
    return Filter(Compare(side.column, "=", value=0), "free", side.words)


def _existence(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(
        kind, lambda s: (s.is_link or s.is_many or "text" in s.words) and not s.record
    )
    if witness in side.facts and draft.chance(0.5):
        return Filter(Has(side.path), "has any", side.words)
    return Filter(Not(Some(Has(side.path))), "has none", side.words)


def _subquery(draft: Draft, side: Side) -> tuple[Query, str]:
    other = draft.subject(side)
    return Query(entities=ids(other), select=(side.column,)), draft.name(other, side.source)


def against_entity(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda side: side.is_ordered and side.is_forward)
    operator: Operator = draft.pick(("<", ">", "<", ">", "<", ">", "<=", ">="))
    query, name = _subquery(draft, side)
    slots = {**towards(side, ">" in operator), "y": name}
    key = "than" if operator in ("<", ">") else "as much as"
    return Filter(Compare(side.column, operator, query=query), key, slots)


def _same(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda s: s.is_forward and s.entry.kind not in ("flag", "text"))
    query, name = _subquery(draft, side)
    is_same = side.is_many or draft.chance(0.8)
    condition = Compare(side.column, "=" if is_same else "!=", query=query)
    return Filter(condition, "same" if is_same else "different", {**side.words, "y": name})


def _measure(side: Side) -> tuple[object, ...]:
    entry = side.entry
    return entry.kind, entry.unit, side.target or entry.family or "counts" in entry.words


def _against_other_relation(draft: Draft, kind: Kind, witness: Object) -> Filter:
    """Such as "whose start year is after the end year of X"."""
    side = draft.side(kind, lambda s: s.is_forward and (s.is_ordered or s.is_link))
    other = side
    if draft.chance(0.7):
        other = draft.side(kind, lambda candidate: _measure(candidate) == _measure(side))
    if not other.is_forward:
        raise UnsuitableError
    query, name = _subquery(draft, other)
    operand = draft.say("the attribute", other.words, x=name)
    operator: Operator = draft.pick(OPERATORS[:-1]) if side.is_ordered else "="
    test = draft.say(f"test {OPERATOR_KEYS[operator]}", side.words)
    slots = {**side.words, "v": operand, "test": (test,)}
    return Filter(Compare(side.column, operator, query=query), "tested", slots)


def _against_average(draft: Draft, kind: Kind, witness: Object) -> Filter:
    side = draft.side(kind, lambda side: side.entry.kind == "number" and side.is_forward)
    is_up = draft.chance(0.6)
    average = over(kind, Query(select=(Column(side.path, "avg"),)), side)
    condition = Compare(side.column, ">" if is_up else "<", query=average)
    return Filter(condition, "than average", {**kind.words, **towards(side, is_up)})


def _besides(draft: Draft, kind: Kind, witness: Object) -> Filter:
    other = draft.pick(kind.members)
    return Filter(equals(Column(), [other], "!="), "besides", {"y": draft.name(other, kind)})


def _text(draft: Draft, kind: Kind, witness: Object) -> Filter:
    """A part of the item's name, or of a text."""
    words: Slots = {"noun": draft.say("name noun")}
    column, text = Column(), draft.world.names[witness]
    if draft.chance(0.35):
        side = draft.side(kind, lambda side: side.entry.kind == "text")
        column, words, text = side.column, side.words, str(draft.object(side, witness))
    operator: Operator = draft.pick(("contains", "contains", "starts_with", "ends_with"))
    pieces = text.split()
    if len(pieces) == 1 or draft.chance(0.3):
        size = draft.pick((1, 2, 3) if draft.is_english else (1, 2, 2, 2, 3))
        pieces = [text[:size].strip(), text[-size:].strip()]
    part = {"starts_with": pieces[0], "ends_with": pieces[-1]}.get(operator, draft.pick(pieces))
    if not part.isalnum():
        raise UnsuitableError
    draft.verbatim.append(part)
    slots = {**words, "part": part, "own": None if column.path else GUARD}
    slots["letter" if len(part) == 1 else "letters"] = GUARD
    return Filter(Compare(column, operator, value=part), operator, slots)


def _either(draft: Draft, kind: Kind, witness: Object) -> Filter:
    parts = [draft.pick((equality, comparison, flag))(draft, kind, witness) for _ in range(2)]
    atoms = tuple(part.condition for part in parts if isinstance(part.condition, Compare | Has))
    if len(atoms) < 2:
        raise UnsuitableError
    return Filter(Or(atoms), "or", {"a": parts[0].predicate(draft), "b": parts[1].predicate(draft)})


def through_link(draft: Draft, kind: Kind, witness: Object) -> Filter:
    """A condition on a neighbour: "whose director was born in Paris"."""
    side = draft.side(kind, lambda side: side.is_link)
    assert side.target
    draft.used += [s for s in side.target.sides if s.entry is side.entry]
    maker = draft.pick((equality, equality, equality, comparison, comparison, flag))
    inner = maker(draft, side.target, draft.object(side, witness))
    if isinstance(inner.condition, Compare):
        path = side.path + inner.condition.column.path
        atom: Condition = replace(inner.condition, column=Column(path))
    elif isinstance(inner.condition, Has):
        atom = Has(side.path + inner.condition.path)
    else:
        raise UnsuitableError
    slots = {**side.words, "pred": inner.predicate(draft)}
    if side.is_many and draft.chance(0.2):
        return Filter(Not(Some(atom)), "linked not", slots)
    return Filter(atom, "linked", slots)


def over(kind: Kind, query: Query, relation: Side | None) -> Query:
    """Start a query from a type or, in a graph without types, from the subjects of a relation."""
    if kind.label:
        return replace(query, type=kind.label)
    if relation is None:
        raise UnsuitableError
    return replace(query, subject_of=(relation.path[0].relation,))


_WEIGHTS: dict[Maker, int] = {
    equality: 26, comparison: 24, flag: 12, through_link: 12, _inequality: 5, _two_values: 7,
    _two_bounds: 6, _existence: 6, against_entity: 6, _same: 4, _against_other_relation: 4,
    _against_average: 2, _besides: 1, _text: 5, _either: 4, _free: 6,
}  # fmt: skip
ANY = tuple(maker for maker, weight in _WEIGHTS.items() for _ in range(weight))
SIMPLE = (equality,) * 6 + (comparison,) * 3 + (flag,) * 3 + (_free,) + ANY[::12]


def draw_filter(draft: Draft, kind: Kind, witness: Object, makers: tuple[Maker, ...]) -> Filter:
    """Draw from the makers until one suits the type."""
    for _ in range(6):
        before = (draft.topic, draft.unknown_name, draft.absent, draft.used[:], draft.named[:])
        try:
            return draft.pick(makers)(draft, kind, witness)
        except UnsuitableError:
            draft.topic, draft.unknown_name, draft.absent, draft.used[:], draft.named[:] = before
    raise UnsuitableError
