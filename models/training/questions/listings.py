"""Questions about the items of a type: lists, counts, aggregates and rankings."""

from pliant.models.query.query import (
    Aggregate,
    Column,
    Compare,
    Has,
    Not,
    Operator,
    Order,
    Query,
    Some,
    all_of,
)
from pliant.models.training.questions.conditions import ANY, comparison, equality, flag, towards
from pliant.models.training.questions.drafts import Draft
from pliant.models.training.questions.groups import (
    Group,
    draw_few,
    draw_group,
    query_of,
    start_from,
)
from pliant.models.training.questions.lookups import Question, columns, is_attribute, listed
from pliant.models.training.questions.quantities import OPERATOR_KEYS, say_number
from pliant.models.training.questions.templates import Slots, UnsuitableError
from pliant.models.training.questions.world import GUARD, Kind, Side

_COUNT = Column(aggregate="count")
_AGGREGATES: tuple[Aggregate, ...] = ("avg", "avg", "avg", "sum", "sum", "max", "min")


def _filtered(draft: Draft) -> Group:
    return draw_group(draft, draft.kind(), draft.pick((1,) * 13 + (2,) * 6 + (3,)), ANY)


def items(draft: Draft) -> Question:
    group = draw_group(draft, draft.kind(), 0) if draft.chance(0.04) else _filtered(draft)
    return draft.say("list", group.slots), query_of(group, Query())


def count(draft: Draft) -> Question:
    group = draw_group(draft, draft.kind(), 0) if draft.chance(0.15) else _filtered(draft)
    return draft.say("count", group.slots), query_of(group, Query(select=(_COUNT,)))


def exists(draft: Draft) -> Question:
    group = _filtered(draft)
    return draft.say("exists", group.slots), query_of(group, Query(ask=True))


def attributes(draft: Draft) -> Question:
    """One or more columns of each item."""
    kind = draft.kind()
    if draft.chance(0.55):
        side = draft.side(kind, is_attribute)
        group = draw_few(draft, kind, 0.85)
        text = draft.say("attribute of all", side.words, group.slots, x=group.slots["t"])
        return text, query_of(group, Query(select=(side.column,)))
    select, nouns = columns(draft, kind, draft.pick((1, 2, 2)))
    if len(select) == 1 or draft.chance(0.3):
        select, nouns = (Column(), *select), [draft.say("name noun"), *nouns]
    group = draw_few(draft, kind, 0.6)
    own = None if select[0].path else listed(draft, nouns[1:])
    text = draft.say("columns of all", group.slots, columns=listed(draft, nouns), others=own)
    return text, query_of(group, Query(select=select))


def count_distinct(draft: Draft) -> Question:
    side = draft.side(draft.kind(), lambda side: side.is_forward and side.target)
    group = draw_few(draft, side.source, 0.3)
    text = draft.say("count distinct", side.words, group.slots)
    query = Query(select=(Column(side.path, "count", distinct=True),), where=group.where)
    if side.source.label is None:
        return text, Query(
            subject_of=(side.path[0].relation,), select=query.select, where=query.where
        )
    return text, start_from(side.source, query)


def _is_number(side: Side) -> bool:
    return side.entry.kind == "number" and side.is_forward


def aggregate(draft: Draft) -> Question:
    function = draft.pick(_AGGREGATES)
    fits = _is_number if function in ("sum", "avg") else lambda s: s.is_ordered and s.is_forward
    side = draft.side(draft.kind(), fits)
    group = draw_few(draft, side.source, 0.55)
    if _is_number(side) and draft.chance(0.12):
        functions = draft.rng.sample(_AGGREGATES[2:], 2)
        if functions[0] == functions[1]:
            raise UnsuitableError
        words = listed(draft, [draft.say(f"{name} word") for name in functions])
        text = draft.say("aggregates", side.words, group.slots, functions=words)
        return text, query_of(group, Query(select=tuple(Column(side.path, f) for f in functions)))
    text = draft.say(function, towards(side, function == "max"), group.slots)
    return text, query_of(group, Query(select=(Column(side.path, function),)))


def _ranked(draft: Draft) -> tuple[Side, bool, Slots]:
    side, is_up = draft.side(draft.kind(), lambda side: side.is_ordered), draft.chance(0.55)
    return side, is_up, towards(side, is_up)


def superlative(draft: Draft) -> Question:
    """The first, the first few or the Nth by some measure, or an attribute of that item."""
    side, is_up, words = _ranked(draft)
    group = draw_few(draft, side.source, 0.45)
    top, skip, key, slots = 1, 0, "top", {**words, **group.slots}
    if draft.chance(0.17):
        top, key = draft.pick((2, 3, 3, 3, 4, 5, 5, 10)), "top few"
        slots["n"] = say_number(draft, top)
    elif draft.chance(0.15):
        skip, key = draft.pick((1, 1, 1, 2, 2, 3, 4)), "nth"
        slots["nth"] = draft.say(f"place {skip + 1}")
        draft.verbatim.append(str(slots["nth"]))
    order = Order(side.column, is_up, top, skip)
    if draft.chance(0.22):
        shown = draft.side(side.source, is_attribute)
        text = draft.say("lookup", shown.words, x=draft.say(f"{key} phrase", slots))
        return text, query_of(group, Query(select=(shown.column,), order=order))
    if key == "top":
        slots["best"] = draft.say("most", words)
    text = draft.say(key, slots, phrase=draft.say(f"{key} phrase", slots))
    return text, query_of(group, Query(order=order))


def sorting(draft: Draft) -> Question:
    if draft.chance(0.15):
        group, is_up = draw_few(draft, draft.kind()), draft.chance(0.2)
        how, order = draft.say("z to a" if is_up else "a to z"), Order(Column(), is_up)
    else:
        side, is_up, words = _ranked(draft)
        group = draw_few(draft, side.source)
        how, order = draft.say("in order", words), Order(side.column, is_up)
    if draft.chance(0.15):
        select, nouns = columns(draft, group.kind, 1)
        text = draft.say("sorted column", group.slots, how=how, columns=nouns[0])
        return text, query_of(group, Query(select=select, order=order))
    return draft.say("sorted", group.slots, how=how), query_of(group, Query(order=order))


def threshold(draft: Draft, column: Column) -> tuple[Compare, str]:
    operator: Operator = draft.pick((">", ">", ">", ">=", ">=", ">=", "=", "=", "<", "<="))
    number = draft.pick((2, 2, 3) if operator in (">=", "<") else (1, 2, 2, 3))
    amount = draft.say(f"tally {OPERATOR_KEYS[operator]}", n=say_number(draft, number))
    return Compare(column, operator, value=number), amount


def by_link_count(draft: Draft) -> Question:
    """Items with the most, the fewest or some number of neighbours."""
    side = draft.side(draft.kind(), lambda side: side.is_many and side.target and not side.record)
    kind, column = side.source, Column(side.path, "count")
    group = draw_few(draft, kind, 0.15)
    if draft.chance(0.5):
        is_up = draft.chance(0.65)
        order = Order(column, is_up, top=1)
        slots: Slots = {**group.slots, "best": draft.say("most links", towards(side, is_up))}
        phrase = draft.say("best phrase", slots)
        if draft.chance(0.15):
            shown = draft.side(kind, is_attribute)
            query = Query(select=(shown.column,), group_by=((),), order=order)
            return draft.say("lookup", shown.words, x=phrase), query_of(group, query)
        return draft.say("top", slots, phrase=phrase), query_of(group, Query(order=order))
    having, amount = threshold(draft, column)
    slots = with_predicate(draft, group, draft.say("so many links", side.words, amount=amount))
    query = query_of(group, Query(having=having))
    if draft.chance(0.2):
        outer = Query(
            query.type, (), query.subject_of, (_COUNT,), Compare(Column(), "=", query=query)
        )
        return draft.say("count", slots), outer
    return draft.say("list", slots), query


def with_predicate(draft: Draft, group: Group, predicate: str) -> Slots:
    slots = {**group.kind.words, "pred": predicate, "filtered": GUARD}
    for whole, head, number in (("t", "head", "one"), ("ts", "heads", "many")):
        clause = draft.say(f"clause {number}", group.kind.words, pred=predicate)
        slots[head] = str(group.slots[whole])
        slots[whole] = draft.say("qualified", a=slots[head], b=clause)
    return slots


def _grouping(draft: Draft, kind: Kind) -> Side:
    return draft.side(kind, lambda s: s.is_forward and (s.target or s.entry.kind == "year"))


def grouped(draft: Draft) -> Question:
    """Counts or aggregates for each value of a relation, or the values that stand out by those."""
    key = _grouping(draft, draft.kind())
    mode = draft.pick(("counts", "counts", "commonest", "commonest", "having", "each", "best"))
    slots: dict[str, str | None] = {}
    measure, is_up = _COUNT, draft.chance(0.75)
    if mode in ("each", "best"):
        side = draft.side(key.source, _is_number)
        function = draft.pick(_AGGREGATES if mode == "each" else _AGGREGATES[:5])
        measure = Column(side.path, function)
        slots["measure"] = draft.say("measure", side.words, function=draft.say(f"{function} word"))
    query = Query(select=(key.column, measure))
    if mode in ("commonest", "best"):
        query = Query(select=(key.column,), order=Order(measure, is_up, top=1))
    elif mode == "having":
        having, slots["amount"] = threshold(draft, _COUNT)
        query = Query(select=(key.column,), having=having)
    group = draw_few(draft, key.source, 0.2)
    text = draft.say(f"group {mode}", towards(key, is_up), group.slots, slots)
    return text, query_of(group, query)


def set_operation(draft: Draft) -> Question:
    """The values that items of one group have and, or but not, those of another."""
    key = _grouping(draft, draft.kind())
    maker, used = draft.pick((equality, comparison, flag)), draft.used[:]
    first = draw_group(draft, key.source, 1, (maker,))
    draft.used = used if maker is not flag else draft.used
    second = draw_group(draft, key.source, 1, (maker,))
    if not isinstance(second.where, Compare | Has) or first.where == second.where:
        raise UnsuitableError
    other, mode = Some(second.where, same=key.path), draft.pick(("both", "but", "none"))
    slots = {**key.words, "a": first.slots["ts"], "b": second.slots["ts"]}
    where = all_of(first.where if mode != "none" else None, other if mode == "both" else Not(other))
    text = draft.say(f"values {mode}", slots)
    return text, start_from(key.source, Query(select=(key.column,), where=where))
