"""Questions about entities that they name."""

from pliant.models.graph.deltas import Object
from pliant.models.query.query import Aggregate, Column, Order, Query, all_of
from pliant.models.training.questions import conditions
from pliant.models.training.questions.drafts import PRONOUN, Draft, equals, ids
from pliant.models.training.questions.groups import about, follow, start_from
from pliant.models.training.questions.templates import UnsuitableError
from pliant.models.training.questions.world import GUARD, Kind, Side

Question = tuple[str, Query]


def has_value(side: Side) -> bool:
    return side.entry.kind != "flag"


def is_attribute(side: Side) -> bool:
    return side.is_forward and has_value(side)


def _source(draft: Draft) -> Kind:
    return draft.any_side().source


def ask_for(draft: Draft, side: Side, subject: str) -> str:
    key = "lookup" if side.is_forward or side.record else "lookup back"
    if subject == PRONOUN and draft.chance(0.4):
        key = "lookup elliptic"
    return draft.say(key, side.source.words, side.words, x=subject)


def _peer_link(draft: Draft) -> Side:
    return draft.pick([side for side in draft.world.sides if side.is_between_peers and side.facts])


def lookup(draft: Draft, side: Side | None = None) -> Question:
    side = side or draft.side(_source(draft), has_value)
    node = draft.subject(side)
    return ask_for(draft, side, draft.name(node, side.source)), follow(node, [side], Column())


def peer_lookup(draft: Draft) -> Question:
    """A lookup between entities of one type, where only the wording tells the direction."""
    return lookup(draft, _peer_link(draft))


def hops(draft: Draft, first: Side | None = None) -> Question:
    """A lookup of two or three hops."""
    sides = [first or draft.side(draft.kind(), lambda side: side.is_link)]
    node = draft.subject(sides[0])
    text = draft.name(node, sides[0].source)
    length = draft.pick((2, 2, 2, 2, 3))
    while True:
        last = sides[-1]
        assert last.target
        text = draft.say(
            "the attribute", last.words, x=text, short=GUARD if not sides[1:] else None
        )
        draft.used = [side for side in last.target.sides if side.entry is last.entry]
        draft.used = [side for side in draft.used if side is not last]
        is_last = len(sides) == length - 1
        sides.append(draft.side(last.target, has_value if is_last else lambda side: side.is_link))
        if is_last:
            return ask_for(draft, sides[-1], text), follow(node, sides, Column())


def peer_hops(draft: Draft) -> Question:
    """Hops of which the first stays within one type, so that leaving it out gives an answer too."""
    return hops(draft, _peer_link(draft))


def absent_hop(draft: Draft) -> Question:
    """Two hops, of which the graph lacks the first. The query is the half that must not be run."""
    side = draft.side(_source(draft), is_attribute)
    node, draft.absent = draft.subject(side), draft.pick(side.source.absent_links)
    name = draft.name(node, side.source)
    text = draft.say("the attribute", draft.absent.words, x=name, short=GUARD)
    return ask_for(draft, side, text), follow(node, [side], Column())


def lookup_besides(draft: Draft) -> Question:
    side = draft.side(_source(draft), lambda s: s.is_forward and s.is_many and s.target)
    assert side.target
    node = draft.subject(side)
    known = draft.object(side, node)
    question = ask_for(draft, side, draft.name(node, side.source))
    text = draft.say("lookup besides", question=question, y=draft.name(known, side.target))
    where = equals(side.column, [known], "!=")
    return text, Query(entities=ids(node), select=(side.column,), where=where)


def count_of_entity(draft: Draft) -> Question:
    side = draft.side(_source(draft), lambda side: side.is_many and side.target)
    node = draft.subject(side)
    text = draft.say("count of", side.words, x=draft.name(node, side.source))
    return text, follow(node, [side], Column(aggregate="count", distinct=bool(side.record)))


def record_lookup(draft: Draft) -> Question:
    """A field of someone's records: in one season, in total, or where another field is highest."""
    side = draft.side(draft.kind(), lambda side: side.record)
    assert side.record
    node, records = draft.subject(side), side.record.source
    name = draft.name(node, side.source)
    if side.entry.kind == "number" and draft.chance(0.2):
        aggregate: Aggregate = draft.pick(("sum", "avg", "max", "min"))
        text = draft.say(aggregate, side.words, ts=name, named=GUARD)
        return text, follow(node, [side], Column(aggregate=aggregate))
    draft.used += [s for s in records.sides if s is side.record or s.path == side.path[1:]]
    row = draft.pick([row for row, owners in side.record.facts.items() if node in owners])
    part = draft.pick((conditions.equality, conditions.comparison))(draft, records, row)
    question = draft.say("record lookup", side.words, x=name)
    slots = {"question": question, "x": name, "pred": part.predicate(draft)}
    text = draft.say("in record", part.slots, slots)
    where = all_of(equals(side.record.column, [node]), part.condition)
    return text, start_from(records, Query(select=(Column(side.path[1:]),), where=where))


def columns(draft: Draft, kind: Kind, count: int) -> tuple[tuple[Column, ...], list[str]]:
    """Draw so many attributes, and return them with their nouns."""
    sides = [draft.side(kind, is_attribute) for _ in range(count)]
    return tuple(side.column for side in sides), [draft.say("attribute", s.words) for s in sides]


def listed(draft: Draft, texts: list[str], key: str = "and") -> str:
    """Join texts as in "a, b and c"."""
    if len(texts) == 1:
        return texts[0]
    first = draft.say("comma", a=texts[0], b=texts[1]) if len(texts) > 2 else texts[0]
    return draft.say(key, a=first, b=texts[-1])


def several_columns(draft: Draft) -> Question:
    kind = draft.kind()
    node = draft.pick(kind.members)
    select, nouns = columns(draft, kind, draft.pick((2, 2, 2, 3)))
    text = draft.say("columns of entity", columns=listed(draft, nouns), x=draft.name(node, kind))
    return text, Query(entities=ids(node), select=select)


def two_questions(draft: Draft) -> Question:
    """Two lookups of one entity in one sentence: "where is X, and what does it cost"."""
    kind = draft.kind()
    first, second = draft.side(kind, is_attribute), draft.side(kind, is_attribute)
    node = draft.subject(first)
    again = "he" if "people" in kind.words else "it"
    a = ask_for(draft, first, draft.name(node, kind))
    text = draft.say("two questions", a=a, b=draft.say("second question", second.words, x=again))
    return text, Query(entities=ids(node), select=(first.column, second.column))


def _several(draft: Draft, kind: Kind, key: str) -> tuple[tuple[str, ...], list[str], str]:
    nodes: list[Object] = draft.rng.sample(kind.members, min(len(kind.members), 3))
    nodes = nodes[: draft.pick((2, 2, 2, 2, 3))]
    if len(nodes) < 2:
        raise UnsuitableError
    names = [draft.name(node, kind) for node in nodes]
    return ids(*nodes), names, listed(draft, names, key)


def several_entities(draft: Draft) -> Question:
    """Two or three entities: by themselves, with an attribute, or those that meet a condition."""
    kind, mode = draft.kind(), draft.pick(("bare", "attribute", "attribute", "filter"))
    entities, _, names = _several(draft, kind, "and" if mode == "attribute" else "either")
    if mode == "bare":
        return draft.say("bare list", kind.words, xs=names), Query(entities=entities)
    if mode == "filter":
        part = conditions.draw_filter(draft, kind, entities[0], conditions.SIMPLE)
        text = draft.say("which of", kind.words, xs=names, pred=part.predicate(draft))
        return text, Query(entities=entities, where=part.condition)
    side = draft.side(kind, is_attribute)
    if side.entry.kind == "number" and draft.chance(0.4):
        aggregate: Aggregate = draft.pick(("sum", "sum", "avg"))
        text = draft.say(f"{aggregate} of named", side.words, x=names)
        return text, Query(entities=entities, select=(Column(side.path, aggregate),))
    text = draft.say("lookup several", side.words, x=names)
    return text, Query(entities=entities, select=(side.column,))


def choice(draft: Draft) -> Question:
    """A superlative among named entities."""
    kind, is_up = draft.kind(), draft.chance(0.55)
    side = draft.side(kind, lambda s: s.is_ordered or (s.is_many and s.target and not s.record))
    entities, names, either = _several(draft, kind, "or list")
    slots = conditions.towards(side, is_up)
    pred = draft.say("more" if side.is_ordered else "more links", slots)
    if len(names) > 2 or draft.chance(0.2):
        pred = draft.say("most" if side.is_ordered else "most links", slots)
    text = draft.say("choice", kind.words, pred=pred, xs=either, both=listed(draft, names))
    column = side.column if side.is_ordered else Column(side.path, "count")
    return text, Query(entities=entities, order=Order(column, is_up, top=1))


def yes_or_no(draft: Draft) -> Question:
    kind = draft.kind()
    node = draft.pick(kind.members)
    name = draft.name(node, kind)
    witness = node if draft.chance(0.6) else draft.pick(kind.members)
    makers = conditions.ANY + (conditions.flag, conditions.against_entity, conditions.equality) * 25
    part = conditions.draw_filter(draft, kind, witness, makers)
    is_negative = part.key in ("flag not", "is not", "neither", "has none", "linked not")
    if is_negative and draft.chance(0.85):
        raise UnsuitableError
    if part.key in ("is", "flag") and draft.chance(0.25):
        return draft.say(f"ask {part.key}", part.slots, x=name), about(ids(node), part.condition)
    text, where = draft.say("ask", x=name, pred=part.predicate(draft)), part.condition
    if draft.chance(0.08) and part.key not in ("or", "linked"):
        extra = conditions.draw_filter(draft, kind, witness, conditions.SIMPLE)
        text = draft.say("ask both", x=name, a=part.predicate(draft), b=extra.predicate(draft))
        where = all_of(where, extra.condition)
    return text, about(ids(node), where)
