"""Questions about the owners of records, as a player owns the statistics of each season."""

from pliant.models.query.query import Column, Order, Query
from pliant.models.training.questions.conditions import towards
from pliant.models.training.questions.drafts import Draft
from pliant.models.training.questions.groups import draw_few, query_of
from pliant.models.training.questions.listings import threshold, with_predicate
from pliant.models.training.questions.lookups import Question
from pliant.models.training.questions.templates import Slots


def by_record_count(draft: Draft) -> Question:
    """Owners whose records have the most, the fewest or some number of different values."""
    side = draft.side(draft.kind(), lambda side: side.record and side.target)
    column, group = Column(side.path, "count", distinct=True), draw_few(draft, side.source, 0.1)
    if draft.chance(0.5):
        is_up = draft.chance(0.6)
        slots: Slots = {**group.slots, "best": draft.say("most links", towards(side, is_up))}
        text = draft.say("top", slots, phrase=draft.say("best phrase", slots))
        return text, query_of(group, Query(order=Order(column, is_up, top=1)))
    having, amount = threshold(draft, column)
    slots = with_predicate(draft, group, draft.say("so many links", side.words, amount=amount))
    return draft.say("list", slots), query_of(group, Query(having=having))


def with_period(draft: Draft, text: str) -> str:
    """Sometimes add the period that each record covers, as in "the most points in a season".

    It names a relation, but asks nothing of it.
    """
    records = [side.record.source for side in draft.used if side.record]
    used = {side.path[-1] for side in draft.used}
    periods = [
        side
        for kind in records[:1]
        for side in kind.sides
        if side.entry.kind == "year" and side.path[-1] not in used
    ]
    if not (periods and draft.chance(0.45)):
        return text
    words, phrase = text.split(), draft.say("each period", draft.pick(periods).words)
    named = {word for side in draft.used for word in side.entry.vocabulary}
    places = [n + 1 for n, word in enumerate(words) if word in named]
    place = draft.pick([*places, len(words), len(words), 0] if draft.chance(0.8) else [len(words)])
    return " ".join([*words[:place], phrase, *words[place:]])
