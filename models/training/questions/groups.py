"""Noun phrases for sets of items, and the one form of query that each meaning is labelled with."""

from typing import NamedTuple

from msgspec.structs import replace

from pliant.models.graph.deltas import Object
from pliant.models.query.query import (
    Column,
    Compare,
    Condition,
    Has,
    Query,
    Step,
    Steps,
    all_of,
    conjuncts,
)
from pliant.models.training.questions.conditions import ANY, SIMPLE, Maker, draw_filter, over
from pliant.models.training.questions.drafts import Draft, equals
from pliant.models.training.questions.templates import Slots, UnsuitableError
from pliant.models.training.questions.world import GUARD, Kind, Side


class Group(NamedTuple):
    """Items of a type that meet some conditions.

    The slots `t` and `ts` say all of it, in the singular and the plural. If the last condition is
    a predicate, `pred` is that, and `head` and `heads` say the rest.
    """

    kind: Kind
    where: Condition | None
    slots: Slots


def draw_group(draft: Draft, kind: Kind, size: int, makers: tuple[Maker, ...] = SIMPLE) -> Group:
    """Draw so many conditions that mostly hold for one member of the type."""
    witness = draft.pick(kind.members)
    filters = [
        draw_filter(draft, kind, witness, makers if index == size - 1 else SIMPLE)
        for index in range(size)
    ]
    worded = [(part, part.wording(draft)) for part in filters]
    # A condition on a neighbour comes last, or the next would seem to be about the neighbour too.
    worded.sort(key=lambda pair: (pair[1][0] != "+", pair[0].key.startswith(("linked", "or"))))
    texts, noun = [text for _, text in worded], draft.pick(kind.words["type"])
    if heads := [text for text in texts if text[0] == "*"]:
        if heads[1:] or draft.absent:
            raise UnsuitableError
        noun = heads[0][1:]
        texts.remove(heads[0])
    slots: dict[str, str | tuple[str, ...]] = {**kind.words, "type": noun}
    slots["t"], slots["ts"] = _phrases(draft, kind, noun, texts)
    if texts and texts[-1][0] not in "+=*":
        slots["pred"] = texts[-1]
        slots["head"], slots["heads"] = _phrases(draft, kind, noun, texts[:-1])
    slots["several" if heads or size > 1 else "lone" if size else "all"] = GUARD
    if size:
        slots["filtered"] = GUARD
    return Group(kind, all_of(*(part.condition for part, _ in worded)), slots)


def draw_few(draft: Draft, kind: Kind, share: float = 0.4) -> Group:
    """Draw a group for a question that has other parts, so mostly without conditions."""
    size = draft.pick((1, 1, 1, 1, 2)) if draft.chance(share) else 0
    return draw_group(draft, kind, size, ANY if draft.chance(0.2) else SIMPLE)


def _phrases(draft: Draft, kind: Kind, noun: str, texts: list[str]) -> tuple[str, str]:
    phrases = []
    for number in ("one", "many") if draft.is_english else ("one",):
        phrase, tail = draft.say(f"noun {number}", type=noun), ""
        for text in texts:
            if text[0] == "+":
                phrase = draft.say("before noun", a=text[1:], b=phrase)
                continue
            clause = (
                text[1:] if text[0] == "=" else draft.say(f"clause {number}", kind.words, pred=text)
            )
            tail = draft.say("clauses", a=tail, b=clause) if tail else clause
        phrases.append(draft.say("qualified", a=phrase, b=tail) if tail else phrase)
    return phrases[0], phrases[-1]


def query_of(group: Group, query: Query) -> Query:
    """Complete a query with the group's start and conditions."""
    query = replace(query, where=all_of(group.where, query.where))
    return _from_named_subject(query) or start_from(group.kind, query)


def start_from(kind: Kind, query: Query) -> Query:
    """Without types, start from the first relation that every answer must have."""
    paths = [query.order.column.path] if query.order and query.order.top else []
    paths += [column.path for column in query.select if column.aggregate != "count"]
    for term in conjuncts(query.where):
        if isinstance(term, Compare | Has):
            paths.append(term.path if isinstance(term, Has) else term.column.path)
    paths += [query.order.column.path] if query.order else []
    paths += [t.column.path for t in conjuncts(query.having) if isinstance(t, Compare)]
    forward = [side for side in kind.sides if side.is_forward]
    needed = [side for path in paths for side in forward + kind.absent if side.path == path[:1]]
    if query.where and not needed and not any(path[0].inverse for path in paths if path):
        needed = [side for side in forward if len(side.facts) == len(kind.members)]
    return over(kind, query, next(iter(needed), None))


def _forward(term: Condition | None) -> tuple[tuple[str, ...], Steps] | None:
    """If the term says "is an object of this entity", return the entity and the relation."""
    if isinstance(term, Compare) and term.operator == "=" and len(term.entities) == 1:
        path = term.column.path
        if len(path) == 1 and path[0].inverse:
            return term.entities, (Step(path[0].relation),)
    return None


def _from_named_subject(query: Query) -> Query | None:
    """Label "actors in Heat" as the lookup that it is."""
    found, column = _forward(query.where), query.select[0]
    if not found or query != Query(select=(column,), where=query.where):
        return None
    if column.path and (column.aggregate or column.path[0].inverse):
        return None
    return Query(entities=found[0], select=(replace(column, path=found[1] + column.path),))


def about(entities: tuple[str, ...], where: Condition | None) -> Query:
    """Return the yes-or-no query. One about a single fact starts from that fact's subject."""
    if found := _forward(where):
        return Query(entities=found[0], where=equals(Column(found[1]), entities), ask=True)
    return Query(entities=entities, where=where, ask=True)


def follow(node: Object, sides: list[Side], column: Column) -> Query:
    """Return the query for what these hops reach from a node. `column` gives the aggregate.

    Forward hops start from the node. Otherwise the query starts from the type that the last
    inverse hop reaches, and the hops up to there become a condition.
    """
    path = tuple(step for side in sides for step in side.path)
    kinds = [
        kind
        for side in sides
        for kind in ([side.record.source, side.target] if side.record else [side.target])
    ]
    cut = max((index + 1 for index, step in enumerate(path) if step.inverse), default=0)
    select = (replace(column, path=path[cut:]),)
    if not cut:
        return Query(entities=(str(node),), select=select)
    back = tuple(Step(step.relation, not step.inverse) for step in reversed(path[:cut]))
    kind = kinds[cut - 1]
    assert kind
    return start_from(kind, Query(select=select, where=equals(Column(back), [node])))
