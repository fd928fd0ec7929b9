"""The grammar of queries: which actions may follow which, and the query that they make.

    query     = NO_RELATION | NO_ENTITY
              | type (ASK | column (COLUMN column)*) condition* [GROUP path] [order] (time | END)
    column    = [COUNT | ... | MAX | BEGAN | ENDED] path
    path      = (VIA item)* item
    condition = (WHERE | OR | NOT | ALSO | NOT_SAME | ALSO_SAME) column
                (HAS | operator (operand (ANOTHER operand)* | SUBQUERY query | token token))
    order     = (ASCENDING | DESCENDING) column (ALL | FIRST | TOP number | NTH number)
    time      = EVER | (IN | BEFORE | AFTER | SINCE | UNTIL) date | BETWEEN date date

A path names only the items that matter. The joins between them come from the schema graph.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pliant.models.graph.paths import MAX_PATH
from pliant.models.graph.schema import EntityType, Hop
from pliant.models.nlu.actions import AGGREGATES, KEYWORDS, OPERATORS, VALIDITIES, Fit, Slot
from pliant.models.nlu.actions import Keyword as K
from pliant.models.nlu.annotation import Annotated, Constant, Operand
from pliant.models.nlu.choices import Choices, Fits, route
from pliant.models.nlu.operands import Target, comparison, days_of, either
from pliant.models.query.query import (
    Column,
    Compare,
    Condition,
    During,
    Has,
    Not,
    Operator,
    Or,
    Order,
    Query,
    Some,
    Step,
    all_of,
    columns_of,
    with_subqueries,
)
from pliant.models.query.values import TEXT_OPERATORS

MAX_ACTIONS = 48

_MAX_COLUMNS = 8
_MAX_VIAS = 3
_CONNECTIVES = (K.WHERE, K.NOT, K.ALSO, K.NOT_SAME, K.ALSO_SAME)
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
        action = self._take(Slot.START, (K.NO_RELATION, K.NO_ENTITY), self._choices.types)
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
        first = self._column(Slot.SELECTED, root, () if is_nested else (K.ASK,))
        select = [first.column if first else Column()]
        closing = (K.GROUP, *_ORDERS, *(_TIMES if self._choices.has_dates else ()), K.EVER, K.END)
        while True:
            may_add = first and not is_nested and len(select) < _MAX_COLUMNS
            more = (K.COLUMN,) if may_add else ()
            if (clause := self._take(Slot.CLAUSE, (*more, *_CONNECTIVES, *closing))) != K.COLUMN:
                break
            select.append(self._required_column(Slot.SELECTED, root).column)

        terms: list[Condition] = []
        while clause in (*_CONNECTIVES, K.OR):
            connective = clause
            condition, clause = self._condition(root, connective, terms, closing, is_nested)
            if connective == K.OR:
                terms[-1] = either(terms[-1], condition)
            elif connective == K.WHERE:
                terms.append(condition)
            else:
                same = select[0].path if connective in (K.NOT_SAME, K.ALSO_SAME) else ()
                some = Some(condition, same)
                terms.append(Not(some) if connective in (K.NOT, K.NOT_SAME) else some)

        query = Query(root.name, select=tuple(select), ask=first is None)
        if clause == K.GROUP:
            query = replace(query, group_by=(_steps(self._path(Slot.GROUPED, root)),))
            clause = self._take(Slot.CLAUSE, closing[1:])
        if clause in _ORDERS:
            query = replace(query, order=self._order(root, clause == K.DESCENDING))
            clause = self._take(Slot.CLAUSE, closing[3:])
        if clause != K.END:
            query = replace(query, during=self._during(clause))
        return _assembled(query, root, terms)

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
        target = self._required_column(Slot.FILTERED, root, may_aggregate)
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
        column = self._required_column(Slot.ORDERED, root).column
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

    def _required_column(self, slot: Slot, root: EntityType, may_aggregate: bool = True) -> Target:
        target = self._column(slot, root, (), may_aggregate)
        assert target
        return target

    def _column(
        self, slot: Slot, root: EntityType, instead: tuple[K, ...], may_aggregate: bool = True
    ) -> Target | None:
        """Return a column, or None if one of the keywords in `instead` stands in its place."""
        modifiers = _MODIFIERS if may_aggregate else (K.BEGAN, K.ENDED)
        items = partial(self._choices.items, root, None)
        action = self._take(slot, (*instead, *modifiers, K.VIA), items)
        if action in instead:
            return None
        modifier = K(action) if action in modifiers else None
        hops = self._path(slot, root, modifier, None if modifier else action)
        aggregate, distinct = AGGREGATES.get(action, (None, False))
        return Target(Column(_steps(hops), aggregate, distinct, VALIDITIES.get(action)), root, hops)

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

    def _constant(self, slot: Slot, nodes: _Nodes) -> Constant:
        constant = self._operand(self._take(slot, (), nodes))
        assert isinstance(constant, Constant)
        return constant


def _steps(hops: Sequence[Hop]) -> tuple[Step, ...]:
    return tuple([Step(hop.field.relation, hop.inverse) for hop in hops])


def _operators_for(target: Target) -> tuple[K, ...]:
    operators = [K.EQUAL, K.UNEQUAL]
    if target.hops and not (target.column.aggregate or target.column.validity):
        operators.append(K.HAS)
    if target.type is None:
        operators += [K.LESS, K.AT_MOST, K.MORE, K.AT_LEAST]
    if not (target.column.aggregate or target.column.validity):
        operators += [K.CONTAINS, K.STARTS_WITH, K.ENDS_WITH]
    return tuple(operators)


def _assembled(query: Query, root: EntityType, terms: Sequence[Condition]) -> Query:
    """Put each condition where it belongs: among the items, in `where`, or in `having`."""
    entities: tuple[str, ...] = ()
    where, having = [], []
    for term in terms:
        is_naming = isinstance(term, Compare) and (term.column, term.operator) == (Column(), "=")
        if is_naming and isinstance(term, Compare) and term.entities and not entities:
            entities = term.entities
        elif any(column.aggregate for column in columns_of(Query(where=term))):
            having.append(term)
        else:
            where.append(term)
    if not (having or query.order or entities):
        where += _required_joins(query, where)
    query = replace(query, where=all_of(*where), having=all_of(*having))
    if any(column.validity for part in with_subqueries(query) for column in columns_of(part)):
        query = replace(query, during=query.during or During())
    if entities:
        return _without_alternatives(replace(query, type=None, entities=entities))
    return query if root.name else replace(query, subject_of=_relations_needed(query, root))


def _without_alternatives(query: Query) -> Query:
    """Turn "is X made by A or B?" into a lookup of X's maker, since "yes" would be no help."""
    tests = query.where.conditions if isinstance(query.where, Or) else (query.where,)
    equalities = [test for test in tests if isinstance(test, Compare) and test.operator == "="]
    columns = {test.column for test in equalities}
    is_about_one = query.ask and not (query.entities[1:] or query.having or query.order)
    is_on_one_path = len(equalities) == len(tests) and len(columns) == 1 and Column() not in columns
    if is_about_one and is_on_one_path and (tests[1:] or equalities[0].entities[1:]):
        return Query(entities=query.entities, select=tuple(columns), during=query.during)
    return query


def _required_joins(query: Query, where: Sequence[Condition]) -> list[Condition]:
    """Return conditions that leave out of a list of groups those with nothing to summarise."""
    if all(column.aggregate for column in query.select):
        return []
    tested = [column.path for column in columns_of(Query(where=all_of(*where)))]
    joins = (
        column.path if column.path[-1].inverse else column.path[:-1]
        for column in query.select
        if column.aggregate and any(step.inverse for step in column.path)
    )
    return [Has(j) for j in dict.fromkeys(joins) if all(path[: len(j)] != j for path in tested)]


def _relations_needed(query: Query, root: EntityType) -> tuple[str, ...]:
    """Return the relations whose subjects are the items of a type that was never declared."""
    required = (query.where,) if isinstance(query.where, Compare | Has) else ()
    for column in columns_of(Query(where=all_of(*required)))[1:]:
        if column.path and not column.path[0].inverse:
            return (column.path[0].relation,)
    return root.relations
