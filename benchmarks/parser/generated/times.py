"""Questions about when facts held."""

from datetime import date, timedelta

from msgspec.structs import replace

from benchmarks.parser.samples import THIS_YEAR
from pliant.models.graph.deltas import Object
from pliant.models.query.query import Column, Compare, During, Order, Query
from pliant.models.training.questions.drafts import Draft, equals, ids
from pliant.models.training.questions.groups import start_from
from pliant.models.training.questions.lookups import Question, is_attribute
from pliant.models.training.questions.quantities import say_day
from pliant.models.training.questions.templates import UnsuitableError
from pliant.models.training.questions.world import GUARD, Side

_PERIODS: tuple[str, ...] = ("year",) * 6 + ("month", "month", "day", "day", "before", "after")
_PERIODS += ("since", "between", "last year", "this year", "ever", "ever", "now")


def _new_year(year: int) -> str:
    return f"{year}-01-01"


def _period(draft: Draft, day: date) -> tuple[During | None, str, str]:
    """Draw a period around a day, and return it with its kind and its words."""
    mode, year = draft.pick(_PERIODS), day.year
    until = year + draft.rng.randint(1, 6)
    month = day.replace(day=1)
    periods = {
        "year": During(_new_year(year), _new_year(year + 1)),
        "month": During(month.isoformat(), (month + timedelta(31)).replace(day=1).isoformat()),
        "day": During(day.isoformat(), (day + timedelta(1)).isoformat()),
        "before": During(end=_new_year(year)),
        "after": During(_new_year(year + 1)),
        "since": During(_new_year(year)),
        "between": During(_new_year(year), _new_year(until + 1)),
        "last year": During(_new_year(THIS_YEAR - 1), _new_year(THIS_YEAR)),
        "this year": During(_new_year(THIS_YEAR), _new_year(THIS_YEAR + 1)),
        "ever": During(),
        "now": None,
    }
    said = say_day(draft, day, {"month": 7, "day": 10}.get(mode, 4))
    words = draft.say(f"during {mode}", n=said, until=say_day(draft, date(until, 1, 1), 4))
    return periods[mode], mode, words


def any_period(draft: Draft) -> tuple[During | None, str]:
    """Draw a period, and return it with its words."""
    during, _, words = _period(draft, date(2002, 1, 1) + timedelta(draft.rng.randrange(8000)))
    return during, words


def _dated(draft: Draft) -> Side:
    side = draft.pick([side for side in draft.world.sides if side.history])
    draft.used.append(side)
    return side


def at_time(draft: Draft) -> Question:
    """A lookup, a list, a count or a yes-or-no question about some period."""
    if draft.chance(0.85):
        side = _dated(draft)
    else:
        side = draft.side(draft.kind(), is_attribute)
        if any("temporal" in other.words for other in side.source.sides):
            raise UnsuitableError
    node = draft.pick(list(side.facts))
    held: Object = side.facts[node][0]
    day = date(draft.rng.randint(2002, 2024), 1, 1)
    if side.history:
        held, day = draft.pick(side.history[node])
    day = min(day + timedelta(draft.rng.randrange(400)), date(2025, 12, 1))
    during, mode, when = _period(draft, day)
    slots = {**side.source.words, **side.words, "when": when}
    slots[mode if mode in ("ever", "now") else "period"] = GUARD
    form = (
        draft.pick(("lookup",) * 5 + ("list", "list", "ask", "count")) if side.target else "lookup"
    )
    if form != "list" and form != "count":
        slots["x"] = draft.name(node, side.source)
    if form == "lookup":
        query = Query(entities=ids(node), select=(side.column,), during=during)
        return draft.say("lookup then", slots), query
    assert side.target
    slots["v"], where = draft.name(held, side.target), equals(side.column, [held])
    query = Query(entities=ids(node), where=where, ask=True, during=during)
    if form != "ask":
        select = (Column(aggregate="count" if form == "count" else None),)
        query = start_from(side.source, Query(select=select, where=where, during=during))
    return draft.say(f"{form} then", slots), query


def succession(draft: Draft) -> Question:
    """The first or last object, the one before or after another, or when one began or ended."""
    side = _dated(draft)
    node = draft.pick(list(side.history))
    slots = {**side.words, "x": draft.name(node, side.source)}
    start = Column(side.path, validity="start")
    query = Query(entities=ids(node), select=(side.column,), during=During())
    mode = draft.pick(
        ("first", "first", "last", "before", "before", "after", "start", "start", "end")
    )
    if mode in ("first", "last"):
        order = Order(start, mode == "last", top=1)
        return draft.say(f"held {mode}", slots), replace(query, order=order)
    if side.target is None:
        raise UnsuitableError
    spells = side.history[node]
    spells = spells[1:] if mode == "before" else spells if mode == "start" else spells[:-1]
    held = draft.pick(spells).object
    text = draft.say(f"held {mode}", slots, v=draft.name(held, side.target))
    began = replace(query, select=(start,), where=equals(side.column, [held]))
    if mode == "start":
        return text, began
    if mode == "end":
        return text, replace(began, select=(Column(side.path, validity="end"),))
    where = Compare(start, "<" if mode == "before" else ">", query=began)
    return text, replace(query, where=where, order=Order(start, mode == "before", top=1))
