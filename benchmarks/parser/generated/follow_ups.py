"""Follow-up questions, each with the last answer that it refers to.

The network never sees whether an answer is true, so the last answer's items are drawn at random.
"""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from benchmarks.parser.generated import times
from pliant.models.graph.deltas import Object
from pliant.models.nlu.carried import comparison_in, with_comparison
from pliant.models.nlu.previous import MAX_ANSWERS, Previous
from pliant.models.query.query import (
    Aggregate,
    Column,
    Condition,
    Order,
    Query,
    Step,
    all_of,
    conjuncts,
)
from pliant.models.training.questions import conditions, listings, lookups
from pliant.models.training.questions.conditions import ANY, SIMPLE, towards
from pliant.models.training.questions.drafts import PRONOUN, Draft, equals, ids
from pliant.models.training.questions.groups import draw_group, follow, start_from
from pliant.models.training.questions.lookups import has_value, is_attribute
from pliant.models.training.questions.quantities import say_number
from pliant.models.training.questions.templates import UnsuitableError
from pliant.models.training.questions.world import Kind, Side

_COUNT = Column(aggregate="count")
_FUNCTIONS: tuple[Aggregate, ...] = ("avg", "avg", "sum", "max", "min")
_SHAPES = ("items",) * 9 + ("count",) * 3 + ("column", "column", "aggregate", "sorted", "exists")
_ABOUT_ONE: tuple[Callable[[Draft], lookups.Question], ...] = (
    *(lookups.lookup,) * 9, lookups.hops, lookups.yes_or_no, lookups.yes_or_no,
    lookups.several_columns, lookups.count_of_entity, times.at_time, times.at_time,
)  # fmt: skip
_CORRECTED_SHARE = 0.3


class FollowUp(NamedTuple):
    text: str
    query: Query
    previous: Previous
    is_correction: bool = False


class _Those(NamedTuple):
    """The last answer as a set of items, which are listed in `entities` or meet `where`."""

    kind: Kind
    previous: Previous
    where: Condition | None = None
    entities: tuple[str, ...] = ()

    def query(self, query: Query) -> Query:
        query = replace(query, where=all_of(self.where, query.where))
        if self.entities:
            return replace(query, entities=self.entities)
        return start_from(self.kind, query)


def _members(draft: Draft, kind: Kind, count: int) -> tuple[str, ...]:
    return ids(*draft.rng.sample(kind.members, min(count, len(kind.members))))


def _answered(draft: Draft, query: Query, kind: Kind | None, count: int | None = None) -> Previous:
    """Return a last answer of some items of a type, or of one value if there is no type."""
    if kind is None or kind.is_category:
        return Previous(query, (), count or 1)
    if count is None and draft.chance(0.12) and len(kind.members) >= MAX_ANSWERS:
        return Previous(query, _members(draft, kind, MAX_ANSWERS), MAX_ANSWERS + 5)
    answers = _members(draft, kind, count or draft.pick((1, 2, 2, 3, 3, 4, 6)))
    return Previous(query, answers, len(answers))


def _unspoken(draft: Draft) -> Draft:
    """Return a draft for the last question, which uses up relations and names of this one."""
    earlier = Draft(draft.world, draft.rng, None)
    earlier.used, earlier.named = draft.used, draft.named
    return earlier


def _ordered(draft: Draft, kind: Kind) -> Side:
    return draft.side(kind, lambda side: side.is_ordered and side.is_forward)


def _numeric(draft: Draft, kind: Kind) -> Side:
    return draft.side(kind, lambda side: side.entry.kind == "number" and side.is_forward)


def _shaped(draft: Draft, kind: Kind, where: Condition | None, shape: str) -> Previous:
    """Return a last answer about the items that meet a condition."""
    query, answers = Query(where=where), None
    if shape == "count":
        query = replace(query, select=(_COUNT,))
    elif shape == "exists":
        query = replace(query, ask=True)
    elif shape == "aggregate":
        query = replace(query, select=(Column(_numeric(draft, kind).path, draft.pick(_FUNCTIONS)),))
    elif shape == "column":
        side = draft.side(kind, lambda side: is_attribute(side) and not side.is_link)
        query = replace(query, select=(side.column,))
    elif shape in ("sorted", "top"):
        order = Order(
            _ordered(draft, kind).column, draft.chance(0.5), 1 if shape == "top" else None
        )
        query, answers = replace(query, order=order), kind
    else:
        answers = kind
    return _answered(draft, start_from(kind, query), answers, 1 if shape == "top" else None)


def _those(draft: Draft, shapes: tuple[str, ...] = _SHAPES) -> _Those:
    """Draw a last question whose answer is, or summarises, a set of items."""
    earlier = _unspoken(draft)
    if "items" in shapes and draft.chance(0.14):
        side = earlier.side(draft.kind(), lambda s: s.is_forward and s.is_many and s.is_link)
        assert side.target
        node, back = draft.subject(side), Column((Step(side.path[0].relation, True),))
        previous = _answered(draft, follow(node, [side], Column()), side.target, draft.pick((2, 4)))
        draft.used += [other for other in side.target.sides if other.entry is side.entry]
        return _Those(side.target, previous, equals(back, [node]))
    kind = draft.kind()
    size = draft.pick((0, 1, 1, 1, 1, 1, 2, 2, 3))
    where = draw_group(earlier, kind, size, ANY if draft.chance(0.4) else SIMPLE).where
    if "items" in shapes and draft.chance(0.08):
        answers = _members(draft, kind, draft.pick((2, 3, 5)))
        order = Order(_ordered(earlier, kind).column, draft.chance(0.5), len(answers))
        query = start_from(kind, Query(where=where, order=order))
        return _Those(kind, Previous(query, answers, len(answers)), entities=answers)
    return _Those(kind, _shaped(earlier, kind, where, draft.pick(shapes)), where)


def narrowed(draft: Draft) -> FollowUp:
    """One more condition: "which of those have NFC?", "how many of them are red?"."""
    those = _those(draft)
    makers = ANY if draft.chance(0.3) else SIMPLE
    part = conditions.draw_filter(draft, those.kind, draft.pick(those.kind.members), makers)
    key, last = draft.pick(("narrow", "narrow", "restrict", "narrow count")), those.previous.query
    query = Query(select=(_COUNT if key == "narrow count" else Column(),), where=part.condition)
    if key == "restrict" and not (last.entities or last.ask or those.entities):
        query = replace(query, select=last.select, order=last.order)
    text = draft.say(key, those.kind.words, pred=part.predicate(draft))
    return FollowUp(text, those.query(query), those.previous)


def counted(draft: Draft) -> FollowUp:
    those = _those(draft, ("items",) * 6 + ("exists", "sorted"))
    text = draft.say("count those", those.kind.words)
    return FollowUp(text, those.query(Query(select=(_COUNT,))), those.previous)


def listed(draft: Draft) -> FollowUp:
    those = _those(draft, ("count", "count", "exists"))
    return FollowUp(draft.say("list those", those.kind.words), those.query(Query()), those.previous)


def attribute(draft: Draft) -> FollowUp:
    """Another column, in place of the last ones or beside them."""
    if draft.chance(0.25):
        those = _those(draft, ("column", "sorted", "plain"))
        side, last = draft.side(those.kind, is_attribute), those.previous.query
        query = replace(last, select=(*last.select, side.column))
        return FollowUp(draft.say("also column", side.words), query, those.previous)
    those = _those(draft)
    side = draft.side(those.kind, is_attribute)
    text = draft.say("attribute of those", those.kind.words, side.words)
    return FollowUp(text, those.query(Query(select=(side.column,))), those.previous)


def ranked(draft: Draft) -> FollowUp:
    """The first, the first few or the second by some measure, or all in its order."""
    those, is_up = _those(draft, (*_SHAPES, "top", "top", "top")), draft.chance(0.5)
    last = those.previous.query.order
    if last and not those.entities and draft.chance(0.5):
        side = next(side for side in those.kind.sides if side.column == last.column)
        is_up = not last.descending
    else:
        side = _ordered(draft, those.kind)
    slots = {**those.kind.words, **towards(side, is_up)}
    mode = draft.pick(("top",) * 6 + ("few", "nth", "sort", "sort"))
    if mode == "sort" and not (last and last.top == 1):
        text = draft.say("sort those", slots, how=draft.say("in order", slots))
        order = Order(side.column, is_up)
    elif mode == "few":
        order = Order(side.column, is_up, draft.pick((2, 3, 5)))
        text = draft.say("top few of those", slots, n=say_number(draft, order.top or 1))
    elif mode == "nth":
        order = Order(side.column, is_up, 1, draft.pick((1, 1, 2)))
        text = draft.say("nth of those", slots, nth=draft.say(f"place {order.skip + 1}"))
    else:
        order = Order(side.column, is_up, 1)
        text = draft.say("top of those", slots, best=draft.say("most", slots))
    return FollowUp(text, those.query(Query(order=order)), those.previous)


def summarised(draft: Draft) -> FollowUp:
    """An aggregate of the items, another aggregate of the same column, or counts by group."""
    function, mode = draft.pick(_FUNCTIONS), draft.pick(("new", "new", "new", "other", "group"))
    those = _those(draft, ("aggregate",) if mode == "other" else _SHAPES)
    word, last = draft.say(f"{function} word"), those.previous.query.select[0]
    if mode == "group":
        side = draft.side(those.kind, lambda side: side.is_forward and side.target)
        text, select = draft.say("group those", those.kind.words, side.words), (side.column, _COUNT)
        return FollowUp(text, those.query(Query(select=select)), those.previous)
    if mode == "other":
        if last.aggregate == function:
            raise UnsuitableError
        text, path = draft.say("other aggregate", function=word), last.path
    else:
        side = _numeric(draft, those.kind)
        text = draft.say("aggregate of those", those.kind.words, side.words, function=word)
        path = side.path
    return FollowUp(text, those.query(Query(select=(Column(path, function),))), those.previous)


def _swapped(
    draft: Draft, what: str, query: Query, previous: Previous, key: str = "swap"
) -> FollowUp:
    """Word a replacement, as a new question or as a correction."""
    is_correction = draft.chance(_CORRECTED_SHARE)
    return FollowUp(
        draft.say("correct" if is_correction else key, what=what), query, previous, is_correction
    )


def other_operand(draft: Draft) -> FollowUp:
    """The last question with another name or bound in one of its conditions."""
    earlier, kind = _unspoken(draft), draft.kind()
    maker = draft.pick((conditions.equality,) * 3 + (conditions.comparison,) * 2)
    old = maker(earlier, kind, draft.pick(kind.members)).condition
    draft.used = [side for side in kind.sides if side not in earlier.used]
    new = maker(draft, kind, draft.pick(kind.members))
    if old is None or new.condition in (None, old):
        raise UnsuitableError
    others = draw_group(earlier, kind, draft.pick((0, 0, 1))).where
    where = all_of(*draft.rng.sample([others, old], 2))
    previous = _shaped(earlier, kind, where, draft.pick((*_SHAPES, "top", "top")))
    terms = (new.condition if term == old else term for term in conjuncts(where))
    query = replace(previous.query, where=all_of(*terms))
    if draft.chance(0.25):
        text = draft.say("swap predicate", kind.words, pred=new.predicate(draft))
        return FollowUp(text, query, previous)
    if maker is conditions.equality:
        return _swapped(draft, str(new.slots["v"]), query, previous)
    before, after = comparison_in(old), comparison_in(new.condition)
    if before and after and "n" in new.slots and draft.chance(0.3):
        bound = with_comparison(old, replace(after, operator=before.operator))
        terms = (bound if term == old else term for term in conjuncts(where))
        query = replace(query, where=all_of(*terms))
        return _swapped(draft, str(new.slots["n"]), query, previous, "swap bare")
    return _swapped(draft, str(new.slots["amount"]), query, previous, "swap bare")


def _about_one(draft: Draft) -> tuple[Query, Kind]:
    """Draw a last question that starts from one named entity, and return its type too."""
    _, query = draft.pick(_ABOUT_ONE)(_unspoken(draft))
    if len(query.entities) != 1:
        raise UnsuitableError
    return query, draft.pick([k for k in draft.world.kinds if query.entities[0] in k.members])


def _target_of(query: Query, kind: Kind) -> Kind | None:
    sides = (side for side in kind.sides if (side.column,) == query.select and not query.ask)
    return next((side.target for side in sides), None)


def other_entity(draft: Draft) -> FollowUp:
    """The last question about another entity: "and Wren?", "no, I meant Heron"."""
    last, kind = _about_one(draft)
    previous = _answered(draft, last, _target_of(last, kind), 1)
    node = draft.pick([member for member in kind.members if member not in draft.named])
    name, query = draft.name(node, kind), replace(last, entities=ids(node))
    if draft.chance(0.06):
        text = draft.say("correct name", what=name, old=draft.world.names[last.entities[0]])
        return FollowUp(text, query, previous, is_correction=True)
    return _swapped(draft, name, query, previous)


def other_relation(draft: Draft) -> FollowUp:
    """A correction of what was asked: "sorry, the weight", or the whole question again."""
    side = draft.side(draft.kind(), is_attribute)
    node = draft.subject(side)
    wrong = _unspoken(draft).side(side.source, is_attribute)
    previous = _answered(draft, follow(node, [wrong], Column()), wrong.target, 1)
    if draft.chance(0.35):
        name = draft.name(node, side.source)
        text = draft.say("correct question", what=lookups.ask_for(draft, side, name))
    else:
        text = draft.say("correct", what=draft.say("the noun", side.words))
    return FollowUp(text, follow(node, [side], Column()), previous, is_correction=True)


def other_time(draft: Draft) -> FollowUp:
    """The last question at another time: "and in 2020?"."""
    _, last = times.at_time(_unspoken(draft))
    last = replace(last, during=None) if draft.chance(0.3) else last
    during, when = times.any_period(draft)
    if during == last.during:
        raise UnsuitableError
    kinds = [kind for kind in draft.world.kinds if set(last.entities) & set(kind.members)]
    previous = _answered(draft, last, _target_of(last, kinds[0]) if kinds else None, 1)
    return _swapped(draft, when, replace(last, during=during), previous, "swap bare")


def item(draft: Draft) -> FollowUp:
    """A question about one item of the last answer: "how much is the second one?"."""
    those = _those(draft, ("items", "items", "sorted"))
    answers, place = those.previous.answers, draft.pick((1, 1, 2, 2, 2, 3, 3, 4, 5, 0, 0))
    if len(answers) < max(2, place) or (not place and len(answers) < those.previous.total):
        raise UnsuitableError
    nth = draft.say(f"place {place or 'last'}")
    draft.verbatim.append(nth)
    node, words = answers[place - 1], draft.say("item", those.kind.words, nth=nth)
    if draft.chance(0.2):
        return FollowUp(draft.say("item alone", x=words), Query(entities=(node,)), those.previous)
    side = draft.side(those.kind, has_value)
    text = lookups.ask_for(draft, side, words)
    return FollowUp(text, follow(node, [side], Column()), those.previous)


def further_hop(draft: Draft) -> FollowUp:
    """The same relation, of the last answer: "and who does he report to?"."""
    side = draft.pick([s for s in draft.world.sides if s.is_between_peers and s.facts])
    start, node = draft.rng.sample(side.source.members, 2)
    draft.topic = (str(node), side.source)
    text = draft.say(
        "lookup" if side.is_forward else "lookup back", side.source.words, side.words, x=PRONOUN
    )
    previous = Previous(follow(start, [side], Column()), ids(node), 1)
    return FollowUp(text, follow(node, [side], Column()), previous)


def introducing(draft: Draft, node: Object, kind: Kind) -> Previous:
    """Return a last answer after which a pronoun means this entity: its topic or its answer."""
    earlier, mode = _unspoken(draft), draft.pick(("topic",) * 5 + ("object", "object", "best"))
    if mode == "topic":
        side = earlier.side(kind, lambda side: has_value(side) and side.target is not kind)
        count = None if side.is_many else 1
        return _answered(draft, follow(node, [side], Column()), side.target, count)
    if mode == "object":
        side = draft.pick([s for s in draft.world.sides if s.target is kind and s.facts])
        start = draft.pick([other for other in side.facts if other != node])
        return Previous(follow(start, [side], Column()), ids(node), 1)
    where = draw_group(earlier, kind, draft.pick((0, 1))).where
    return Previous(_shaped(earlier, kind, where, "top").query, ids(node), 1)


def unrelated(draft: Draft) -> Previous:
    """Return a last answer that the question has nothing to do with."""
    draft = Draft(draft.world, draft.rng, None)
    if draft.chance(0.45):
        last, kind = _about_one(draft)
        return _answered(draft, last, _target_of(last, kind), 1)
    if draft.chance(0.15):
        form = draft.pick((listings.grouped, listings.attributes, listings.count_distinct))
        return Previous(form(draft)[1], (), 3)
    return _those(draft, (*_SHAPES, "top", "top")).previous


_WEIGHTS = {
    narrowed: 22, counted: 6, listed: 5, attribute: 11, ranked: 14, summarised: 6,
    other_operand: 14, other_entity: 16, other_relation: 6, other_time: 5, item: 9, further_hop: 4,
}  # fmt: skip
FORMS = [form for form, weight in _WEIGHTS.items() for _ in range(weight)]
