"""The grammar of queries: which actions may follow which, and the query that they make.

    utterance = refusal | small talk | [CORRECTION] query
    query     = type (ASK | (column | selection) (COLUMN column)*) kept* condition*
                [GROUP path] [order] (time | END)
    kept      = last order | last time | last condition [UNCHANGED | [operator] operand]
    column    = [COUNT | ... | MAX | BEGAN | ENDED] path
    path      = (VIA item)* item
    condition = (WHERE | OR | NOT | ALSO | NOT_SAME | ALSO_SAME) column
                (HAS | operator (operand (ANOTHER operand)* | SUBQUERY query | token token))
    order     = (ASCENDING | DESCENDING) column (ALL | FIRST | TOP number | NTH number)
    time      = EVER | (IN | BEFORE | AFTER | SINCE | UNTIL) date | BETWEEN date date

A path names only the items that matter. The joins between them come from the schema graph.
`selection` and the `last` parts point at what a follow-up keeps of the conversation's last query.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pliant.models.graph.paths import MAX_PATH
from pliant.models.graph.schema import EntityType, Hop
from pliant.models.nlu.actions import (
    AGGREGATES,
    KEYWORDS,
    OPERATORS,
    REFUSALS,
    SMALL_TALK,
    VALIDITIES,
    Fit,
    Slot,
)
from pliant.models.nlu.actions import Keyword as K
from pliant.models.nlu.annotation import Annotated, Constant, Operand
from pliant.models.nlu.assembly import assembled
from pliant.models.nlu.carried import Carried, comparison_in, seen_from, steps_of, with_comparison
from pliant.models.nlu.choices import Choices, Fits, route
from pliant.models.nlu.operands import Target, comparison, days_of, either, target_of
from pliant.models.query.query import (
    Column,
    Compare,
    Condition,
    During,
    Has,
    Not,
    Operator,
    Order,
    Query,
    Some,
)
from pliant.models.query.values import TEXT_OPERATORS

MAX_ACTIONS = 48

_MAX_COLUMNS = 8
_MAX_VIAS = 3
_CONNECTIVES = (K.WHERE, K.NOT, K.ALSO, K.NOT_SAME, K.ALSO_SAME)
_COMPARING = (K.EQUAL, K.UNEQUAL, K.LESS, K.AT_MOST, K.MORE, K.AT_LEAST)
_ORDERS = (K.ASCENDING, K.DESCENDING)
_TIMES = (K.IN, K.BEFORE, K.AFTER, K.SINCE, K.UNTIL, K.BETWEEN)
_MODIFIERS = tuple(map(K, (*AGGREGATES, *VALIDITIES)))

_Nodes = Callable[[], NDArray[np.uint8]]


class Decision(NamedTuple):
    """One choice among actions."""

    slot: Slot
    fits: Fits


class _IncompleteError(Exception):
    """The actions end before the query does."""


def follow(choices: Choices, actions: Sequence[int]) -> Query | K | Decision:
    """Return what some legal actions make: a query, a refusal, or else the next decision."""
    reader = _Reader(choices, actions, is_recording=False)
    try:
        return reader.read()
    except _IncompleteError:
        return reader.decisions[-1]


def decisions_of(choices: Choices, actions: Sequence[int]) -> list[Decision] | None:
    """Return the decision behind each action, or None if the actions are not a whole query."""
    reader = _Reader(choices, actions, is_recording=True)
    try:
        reader.read()
    except _IncompleteError:
        return None
    return reader.decisions if len(reader.decisions) == len(actions) <= MAX_ACTIONS else None


class _Reader:
    """A recursive-descent reader. A beam search replays it, since it cannot be copied halfway."""

    def __init__(self, choices: Choices, actions: Sequence[int], is_recording: bool) -> None:
        self.decisions: list[Decision] = []
        self._choices = choices
        self._question: Annotated = choices.question
        self._actions = actions
        self._is_recording = is_recording
        self._taken = 0

    def read(self) -> Query | K:
        correction = (K.CORRECTION,) if self._question.carried else ()
        action = self._take(Slot.START, (*REFUSALS, *SMALL_TALK, *correction), self._choices.types)
        if action == K.CORRECTION:
            action = self._take(Slot.START, (), self._choices.types)
        if action < KEYWORDS:
            return K(action)
        return self._query(action, is_nested=False)

    def _take(self, slot: Slot, keywords: tuple[K, ...], nodes: _Nodes | None = None) -> int:
        place = self._taken
        is_next = place == len(self._actions)
        if is_next or self._is_recording:
            fits = self._choices.fits(keywords, nodes() if nodes else None, self._actions[:place])
            self.decisions.append(Decision(slot, fits))
            if is_next or fits[self._actions[place]] == Fit.ILLEGAL:
                raise _IncompleteError
        self._taken += 1
        return self._actions[place]

    def _query(self, start: int, is_nested: bool) -> Query:
        root = self._question.nodes[start - KEYWORDS]
        assert isinstance(root, EntityType)
        query = self._selection(root, is_nested)
        closing = (K.GROUP, *_ORDERS, *(_TIMES if self._choices.has_dates else ()), K.EVER, K.END)
        terms: list[Condition] = []
        kept: list[int] = []
        while True:
            may_add = not (query.ask or is_nested or kept) and len(query.select) < _MAX_COLUMNS
            keywords = (*((K.COLUMN,) if may_add else ()), *_CONNECTIVES, *closing)
            may_keep = self._question.carried and not is_nested
            parts = partial(self._choices.carried, root, kept) if may_keep else None
            if (clause := self._take(Slot.CLAUSE, keywords, parts)) == K.COLUMN:
                column = self._column(Slot.SELECTED, root).column
                query = replace(query, select=(*query.select, column))
            elif clause >= KEYWORDS:
                kept.append(clause)
                query = self._with_part(query, terms, self._part(clause), root)
            else:
                break

        while clause in (*_CONNECTIVES, K.OR):
            connective = clause
            condition, clause = self._condition(root, connective, terms, closing, is_nested)
            if connective == K.OR:
                terms[-1] = either(terms[-1], condition)
            elif connective == K.WHERE:
                terms.append(condition)
            else:
                same = query.select[0].path if connective in (K.NOT_SAME, K.ALSO_SAME) else ()
                some = Some(condition, same)
                terms.append(Not(some) if connective in (K.NOT, K.NOT_SAME) else some)

        if clause == K.GROUP:
            query = replace(query, group_by=(steps_of(self._path(Slot.GROUPED, root)),))
            clause = self._take(Slot.CLAUSE, closing[1:])
        if clause in _ORDERS:
            query = replace(query, order=self._order(root, clause == K.DESCENDING))
            clause = self._take(Slot.CLAUSE, closing[3:])
        if clause != K.END:
            query = replace(query, during=self._during(clause))
        return assembled(query, root, terms)

    def _selection(self, root: EntityType, is_nested: bool) -> Query:
        """Return a query with its first column, or with all that the last query selected."""
        if is_nested:
            return Query(root.name, select=(self._column(Slot.SELECTED, root).column,))
        nodes = partial(self._choices.first_column, root)
        action = self._take(Slot.SELECTED, (K.ASK, *_MODIFIERS, K.VIA), nodes)
        if action == K.ASK:
            return Query(root.name, ask=True)
        if action >= KEYWORDS + self._question.first_operand:
            last = self._part(action).query
            return Query(root.name, select=last.select, group_by=last.group_by, ask=last.ask)
        return Query(root.name, select=(self._column_from(action, Slot.SELECTED, root).column,))

    def _with_part(
        self, query: Query, terms: list[Condition], carried: Carried, root: EntityType
    ) -> Query:
        """Keep a part of the last query. A condition is added to `terms`."""
        if carried.part == "order":
            return replace(query, order=carried.query.order)
        if carried.part == "time":
            return replace(query, during=carried.query.during)
        condition = seen_from(carried, root, self._question.lexicon.schema)
        assert condition
        terms.append(self._edited(condition, root))
        return query

    def _edited(self, condition: Condition, root: EntityType) -> Condition:
        """Return a kept condition, with another operand or operator if the question gives one."""
        compare = comparison_in(condition)
        target = compare and target_of(compare, root, self._question.lexicon.schema)
        if not (compare and target) or compare.operator in TEXT_OPERATORS:
            return condition
        operator = compare.operator
        others = tuple(
            k for k in _operators_for(target) if k in _COMPARING and OPERATORS[k] != operator
        )
        operands = partial(self._choices.operands, target, operator)
        action = self._take(Slot.EDIT, (K.UNCHANGED, *others), operands)
        if action == K.UNCHANGED:
            return condition
        if action < KEYWORDS:
            operator = OPERATORS[K(action)]
            action = self._take(Slot.OPERAND, (), partial(self._choices.operands, target, operator))
        return with_comparison(condition, comparison(self._operand(action), target, operator))

    def _condition(
        self,
        root: EntityType,
        connective: int,
        earlier: Sequence[Condition],
        closing: tuple[K, ...],
        is_nested: bool,
    ) -> tuple[Condition, int]:
        """Return a condition, and the keyword that follows it."""
        may_aggregate = connective == K.WHERE
        target = self._column(Slot.FILTERED, root, may_aggregate)
        keyword = K(self._take(Slot.OPERATOR, _operators_for(target)))
        may_join = connective in (K.WHERE, K.OR) and not target.column.aggregate
        onward = (*_CONNECTIVES, *((K.OR,) if may_join else ()), *closing)
        if keyword == K.HAS:
            return Has(target.column.path), self._take(Slot.CLAUSE, onward)
        operator = OPERATORS[keyword]
        if operator in TEXT_OPERATORS:
            condition: Condition = Compare(target.column, operator, value=self._words())
            return condition, self._take(Slot.CLAUSE, onward)
        operands = partial(self._choices.operands, target, operator)
        action = self._take(Slot.OPERAND, () if is_nested else (K.SUBQUERY,), operands)
        if action == K.SUBQUERY:
            inner = self._query(self._take(Slot.START, (), self._choices.types), is_nested=True)
            return Compare(target.column, operator, query=inner), self._take(Slot.CLAUSE, onward)
        return self._alternatives(action, target, operator, onward)

    def _alternatives(
        self, action: int, target: Target, operator: Operator, onward: tuple[K, ...]
    ) -> tuple[Condition, int]:
        condition, listed = comparison(self._operand(action), target, operator), [action]
        more = (K.ANOTHER,) if len(self._question.operands) > 1 else ()
        operands = partial(self._choices.operands, target, operator, listed)
        while (clause := self._take(Slot.CLAUSE, (*more, *onward))) == K.ANOTHER:
            listed.append(self._take(Slot.OPERAND, (), operands))
            other = comparison(self._operand(listed[-1]), target, operator)
            condition = either(condition, other, operator)
        return condition, clause

    def _words(self) -> str:
        first = self._take(Slot.FIRST_TOKEN, (), self._choices.tokens) - KEYWORDS
        last = self._take(Slot.LAST_TOKEN, (), partial(self._choices.tokens, first)) - KEYWORDS
        return self._question.text[slice(*self._question.span(first, last))]

    def _order(self, root: EntityType, descending: bool) -> Order:
        column = self._column(Slot.ORDERED, root).column
        numbered = (K.TOP, K.NTH) if self._choices.has_ranks else ()
        rank = self._take(Slot.RANK, (K.ALL, K.FIRST, *numbered))
        if rank in (K.ALL, K.FIRST):
            return Order(column, descending, 1 if rank == K.FIRST else None)
        count = int(self._constant(Slot.AMOUNT, self._choices.ranks).literal.number or 1)
        top, skip = (count, 0) if rank == K.TOP else (1, count - 1)
        return Order(column, descending, top, skip)

    def _during(self, keyword: int) -> During:
        if keyword == K.EVER:
            return During()
        start, end = self._days()
        if keyword == K.BETWEEN:
            other_start, other_end = self._days()
            return During(min(start, other_start), max(end, other_end))
        periods = {K.BEFORE: (None, start), K.AFTER: (end, None), K.SINCE: (start, None)}
        return During(*(periods | {K.UNTIL: (None, end), K.IN: (start, end)})[K(keyword)])

    def _days(self) -> tuple[str, str]:
        dates = self._constant(Slot.TIME, self._choices.dates).literal.dates
        days = dates and days_of(dates)
        assert days
        return days

    def _column(self, slot: Slot, root: EntityType, may_aggregate: bool = True) -> Target:
        modifiers = _MODIFIERS if may_aggregate else (K.BEGAN, K.ENDED)
        action = self._take(slot, (*modifiers, K.VIA), partial(self._choices.items, root, None))
        return self._column_from(action, slot, root)

    def _column_from(self, action: int, slot: Slot, root: EntityType) -> Target:
        """Return the column whose first action has been taken."""
        modifier = K(action) if action in _MODIFIERS else None
        hops = self._path(slot, root, modifier, None if modifier else action)
        aggregate, distinct = AGGREGATES.get(action, (None, False))
        return Target(
            Column(steps_of(hops), aggregate, distinct, VALIDITIES.get(action)), root, hops
        )

    def _path(
        self, slot: Slot, root: EntityType, modifier: K | None = None, action: int | None = None
    ) -> tuple[Hop, ...]:
        hops: tuple[Hop, ...] = ()
        at, vias = root, 0
        while True:
            if action is None:
                via = (K.VIA,) if vias < _MAX_VIAS and len(hops) < MAX_PATH // 2 - 1 else ()
                action = self._take(slot, via, partial(self._choices.items, at, modifier))
            if action != K.VIA:
                return (hops + route(self._question, at, action))[:MAX_PATH]
            waypoint = self._take(Slot.VIA, (), partial(self._choices.items, at, K.VIA))
            hops += route(self._question, at, waypoint)
            at, vias, action = hops[-1].end or root, vias + 1, None

    def _operand(self, action: int) -> Operand:
        return self._question.operands[action - KEYWORDS - self._question.first_operand]

    def _part(self, action: int) -> Carried:
        carried = self._operand(action)
        assert isinstance(carried, Carried)
        return carried

    def _constant(self, slot: Slot, nodes: _Nodes) -> Constant:
        constant = self._operand(self._take(slot, (), nodes))
        assert isinstance(constant, Constant)
        return constant


def _operators_for(target: Target) -> tuple[K, ...]:
    operators = [K.EQUAL, K.UNEQUAL]
    if target.hops and not (target.column.aggregate or target.column.validity):
        operators.append(K.HAS)
    if target.type is None:
        operators += [K.LESS, K.AT_MOST, K.MORE, K.AT_LEAST]
    if not (target.column.aggregate or target.column.validity):
        operators += [K.CONTAINS, K.STARTS_WITH, K.ENDS_WITH]
    return tuple(operators)
