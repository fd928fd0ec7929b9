"""Finding the actions that make a given query, so that the query can be a training label."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pliant.models.graph.schema import EntityType, Hop, text_of
from pliant.models.nlu.actions import AGGREGATES, KEYWORDS, OPERATORS, VALIDITIES
from pliant.models.nlu.actions import Keyword as K
from pliant.models.nlu.annotation import Annotated, Constant, Operand
from pliant.models.nlu.carried import Carried, comparison_in, hops_along, seen_from, with_comparison
from pliant.models.nlu.choices import route
from pliant.models.nlu.context_features import last_items
from pliant.models.nlu.lexicon import LEAD, SPELT_IN_FULL
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.operands import Target, comparison, days_of, fit_of, nodes_of, target_of
from pliant.models.nlu.tokens import tokenize
from pliant.models.query.query import (
    And,
    Column,
    Compare,
    Condition,
    During,
    Has,
    Not,
    Or,
    Order,
    Query,
    Some,
    columns_of,
    conjuncts,
    with_subqueries,
)
from pliant.models.query.values import TEXT_OPERATORS, cell_of, holds

_OPERATOR_KEYWORDS = {operator: keyword for keyword, operator in OPERATORS.items()}
_MODIFIERS: dict[object, K] = {meaning: K(keyword) for keyword, meaning in AGGREGATES.items()}
_MODIFIERS |= {meaning: K(keyword) for keyword, meaning in VALIDITIES.items()}
_SAID = 0.55  # from this match in spelling or meaning, the question names an item


class InexpressibleError(Exception):
    """The grammar cannot make this query from this question. The message says which part."""


def actions_of(query: Query, question: Annotated) -> list[int]:
    """Return the actions that make a query, with its conditions in the question's order."""
    return _Writer(question).query(query)


class _Writer:
    """Walks a query, and returns the actions for each of its parts."""

    def __init__(self, question: Annotated) -> None:
        self._question = question
        self._schema = question.lexicon.schema
        first_item = KEYWORDS + len(question.tokens)
        self._items = {item: first_item + n for n, item in enumerate(question.items)}
        self._operands = dict(enumerate(question.operands, KEYWORDS + question.first_operand))
        self._used: set[int] = set()

    def query(self, query: Query, is_nested: bool = False) -> list[int]:
        root = self._root(query)
        carried = [] if is_nested else self._question.carried
        actions = [self._items[root], *self._selection(query, root, carried)]
        terms = [*conjuncts(query.where), *conjuncts(query.having)]
        kept = set()
        for part in carried[1:]:
            if keeping := self._keeping(part, query, root, terms):
                actions += keeping
                kept.add(part.part)
        terms += [Compare(Column(), "=", query.entities)] if query.entities else []
        for written in sorted((self._term(root, term) for term in terms), key=self._position):
            actions += written
        is_grouped = actions[1] in self._operands and carried[0].query.group_by == query.group_by
        for path in () if is_grouped else query.group_by:
            actions += [K.GROUP, *self._column(self._target(root, Column(path)))]
        if query.order and "order" not in kept:
            actions += self._order(root, query.order)
        has_validity = any(c.validity for part in with_subqueries(query) for c in columns_of(part))
        if query.during and "time" not in kept and not (has_validity and query.during == During()):
            return actions + self._during(query.during)
        return [*actions, K.END]

    def _selection(self, query: Query, root: EntityType, carried: Sequence[Carried]) -> list[int]:
        """Return the actions for the columns. The last query's are kept, unless they are said."""
        actions, columns = [K.ASK] if query.ask else [], () if query.ask else query.select
        if carried and carried[0].root == root:
            last = carried[0].query
            added = tuple(column for column in columns if column not in last.select)
            is_within = last.ask == query.ask and set(last.select) <= set(query.select)
            is_plain = query.select == (Column(),)
            is_said = not query.ask and (is_plain or self._is_said(carried[0]))
            if is_within and last.group_by in ((), query.group_by) and not is_said:
                return self._with_columns([self._action_of(carried[0])], root, added)
        return self._with_columns([*actions], root, columns)

    def _with_columns(
        self, actions: list[int], root: EntityType, columns: Sequence[Column]
    ) -> list[int]:
        for column in columns:
            actions += [K.COLUMN] * bool(actions) + self._column(self._target(root, column))
        return actions

    def _keeping(
        self, part: Carried, query: Query, root: EntityType, terms: list[Condition]
    ) -> list[int]:
        """Return the actions that keep a part, if any. A term that they give leaves `terms`."""
        action, last = self._action_of(part), part.query
        if part.part == "order":
            is_kept = part.root == root and last.order == query.order
            return [action] if is_kept else []
        if part.part == "time":
            is_dated = any(constant.literal.dates for _, constant in self._constants())
            return [action] if last.during == query.during and not is_dated else []
        old = seen_from(part, root, self._schema)
        compare = comparison_in(old)
        target = compare and target_of(compare, root, self._schema)
        if not (old and compare and target) or compare.operator in TEXT_OPERATORS:
            if old not in terms or (isinstance(old, Has) and self._is_said(part)):
                return []
            terms.remove(old)
            return [action]
        if old in terms:
            if self._new_operand(compare, target) is not None:
                return []
            terms.remove(old)
            return [action, K.UNCHANGED]
        for term in terms:
            new = comparison_in(term)
            if new is None or new.column != compare.column or new.operator in TEXT_OPERATORS:
                continue
            if term == with_comparison(old, new) and (operand := self._new_operand(new, target)):
                terms.remove(term)
                self._used.add(operand)
                if new.operator == compare.operator:
                    return [action, operand]
                return [action, _OPERATOR_KEYWORDS[new.operator], operand]
        return []

    def _new_operand(self, compare: Compare, target: Target) -> int | None:
        """Return the one operand in the question's own words that gives a comparison, if any."""
        with suppress(InexpressibleError):
            found = {self._operand(compare, target, id_) for id_ in compare.entities or [None]}
            if len(found) == 1 and self._operands[action := found.pop()].first >= 0:
                return action
        return None

    def _is_said(self, part: Carried) -> bool:
        """Return whether the question has words for every column of a part."""
        question = self._question
        named = question.matches[..., [SPELT_IN_FULL, LEAD]].max(axis=(0, 2)) > _SAID
        said = {item for item, is_named in zip(question.items, named, strict=True) if is_named}
        return all(said.intersection(last_items(hops, part.root)) for hops in part.paths)

    def _action_of(self, part: Carried) -> int:
        return KEYWORDS + self._question.nodes.index(part)

    def _root(self, query: Query) -> EntityType:
        types = [item for item in self._items if isinstance(item, EntityType)]
        if query.entities:
            mentions = [m for m in self._operands.values() if isinstance(m, Mention)]
            named = {
                t for m in mentions for t, ids in m.by_type.items() if query.entities[0] in ids
            }
            types = [type_ for type_ in types if type_ in named]
        elif query.subject_of:
            types = [type_ for type_ in types if query.subject_of[0] in type_.relations]
        else:
            types = [type_ for type_ in types if type_.name == query.type]
        if not types:
            raise InexpressibleError("the named entity" if query.entities else "the type")
        path = query.select[0].path
        return next(
            (type_ for type_ in types if hops_along(self._schema, type_, path) is not None),
            types[0],
        )

    def _position(self, actions: Sequence[int]) -> int:
        """Return the first token that a condition's operands, or else its column, match."""
        firsts = [self._operands[action].first for action in actions if action in self._operands]
        first_item = KEYWORDS + len(self._question.tokens)
        nodes = [action for action in actions if action >= KEYWORDS]
        if firsts or nodes[-1] < first_item:
            return min(firsts or [nodes[-1] - KEYWORDS])
        return int(self._question.matches[:, nodes[-1] - first_item, 0].argmax())

    def _term(self, root: EntityType, term: Condition) -> list[int]:
        match term:
            case Not(Some(inner, same)):
                return [K.NOT_SAME if same else K.NOT, *self._atom(root, inner)]
            case Not(inner):
                return [K.NOT, *self._atom(root, inner)]
            case Some(inner, same):
                return [K.ALSO_SAME if same else K.ALSO, *self._atom(root, inner)]
        return [K.WHERE, *self._atom(root, term)]

    def _atom(self, root: EntityType, atom: Condition) -> list[int]:
        if isinstance(atom, Has):
            return [*self._column(self._target(root, Column(atom.path))), K.HAS]
        if isinstance(atom, Or):
            parts = sorted((self._atom(root, part) for part in atom.conditions), key=self._position)
            actions = parts[0]
            for previous, part in itertools.pairwise(parts):
                is_alike = previous[:-1] == part[:-1] and part[-1] in self._operands
                actions = actions + ([K.ANOTHER, part[-1]] if is_alike else [K.OR, *part])
            return actions
        if isinstance(atom, And | Not | Some):
            raise InexpressibleError("a nested condition")
        target = self._target(root, atom.column)
        actions = [*self._column(target), _OPERATOR_KEYWORDS[atom.operator]]
        if atom.query:
            return [*actions, K.SUBQUERY, *self.query(atom.query, is_nested=True)]
        if atom.operator in TEXT_OPERATORS:
            return actions + self._words(str(atom.value))
        chosen = [self._operand(atom, target, entity) for entity in atom.entities or [None]]
        chosen = sorted(set(chosen), key=lambda action: self._operands[action].first)
        self._used.update(chosen)
        return actions + [part for action in chosen for part in (K.ANOTHER, action)][1:]

    def _operand(self, compare: Compare, target: Target, entity: str | None) -> int:
        """Return the action of the question's operand that best gives a comparison's value."""

        def gives(operand: Operand) -> bool:
            if not fit_of(operand, target, compare.operator):
                return False
            if isinstance(operand, Mention):
                nodes = nodes_of(operand, target)
                if not (operand.is_named or set(nodes) <= set(compare.entities)):
                    return False
                texts = {text_of(node).casefold() for node in nodes}
                return entity in nodes if entity else str(compare.value).casefold() in texts
            made = comparison(operand, target, compare.operator)
            if compare.value is None or not isinstance(made, Compare) or made.value is None:
                return False
            is_same_number = made.value == compare.value
            return is_same_number or holds(cell_of(compare.value), "=", cell_of(made.value))

        def preference(action: int) -> tuple[bool, float, int]:
            operand = self._operands[action]
            weight = operand.similarity if isinstance(operand, Mention) else 1.0
            weight = weight if operand.first >= 0 else 0.85
            return action not in self._used, weight, operand.last - operand.first

        fitting = [action for action, operand in self._operands.items() if gives(operand)]
        if not fitting:
            raise InexpressibleError("a name" if entity else "a value")
        return max(fitting, key=preference)

    def _words(self, text: str) -> list[int]:
        wanted = [token.folded for token in tokenize(text)]
        said = [token.folded for token in self._question.tokens]
        starts = [n for n in range(len(said)) if wanted and said[n : n + len(wanted)] == wanted]
        if not starts:
            raise InexpressibleError("a part of a text")
        quoted = [n for n in starts if n and said[n - 1] in ("'", '"')]
        first = KEYWORDS + (quoted or starts)[-1]
        return [first, first + len(wanted) - 1]

    def _order(self, root: EntityType, order: Order) -> list[int]:
        direction = K.DESCENDING if order.descending else K.ASCENDING
        actions = [direction, *self._column(self._target(root, order.column))]
        if not order.skip and order.top in (None, 1):
            return [*actions, K.FIRST if order.top else K.ALL]
        number = order.skip + 1 if order.skip else order.top
        fitting = [action for action, c in self._constants() if c.literal.number == number]
        if not fitting or (order.skip and order.top != 1):
            raise InexpressibleError("a rank")
        return [*actions, K.NTH if order.skip else K.TOP, min(fitting, key=self._used.__contains__)]

    def _during(self, during: During) -> list[int]:
        if during == During():
            return [K.EVER]
        dated = [(a, days_of(c.literal.dates)) for a, c in self._constants() if c.literal.dates]
        periods = [(action, *days) for action, days in dated if days]
        for action, start, end in periods:
            keywords = {
                During(start, end): K.IN,
                During(None, start): K.BEFORE,
                During(end, None): K.AFTER,
                During(start, None): K.SINCE,
                During(None, end): K.UNTIL,
            }
            if during in keywords:
                return [keywords[during], action]
        starts = [action for action, start, _ in periods if start == during.start]
        ends = [action for action, _, end in periods if end == during.end]
        if not (starts and ends):
            raise InexpressibleError("a time")
        return [K.BETWEEN, starts[0], ends[0]]

    def _constants(self) -> Iterator[tuple[int, Constant]]:
        return ((a, o) for a, o in self._operands.items() if isinstance(o, Constant))

    def _target(self, root: EntityType, column: Column) -> Target:
        if (hops := hops_along(self._schema, root, column.path)) is None:
            raise InexpressibleError("a path")
        return Target(column, root, hops)

    def _column(self, target: Target) -> list[int]:
        column, at, hops = target.column, target.root, target.hops
        modifier = _MODIFIERS.get(column.validity or (column.aggregate, column.distinct))
        actions: list[int] = [modifier] if modifier else []
        if not hops:
            return [*actions, self._items[at]]
        while True:
            action, length = self._longest_stretch(at, hops)
            if length == len(hops):
                return [*actions, action]
            actions += [K.VIA, action]
            at, hops = hops[length - 1].end or at, hops[length:]

    def _longest_stretch(self, start: EntityType, hops: tuple[Hop, ...]) -> tuple[int, int]:
        """Return the action whose route is the longest beginning of these hops, and its length."""
        joins = self._schema.joins(start)
        for length in range(len(hops), 0, -1):
            last = hops[length - 1]
            for item in (last, last.end):
                origin = last.start if item is last else item
                if item in self._items and origin in joins:
                    action = self._items[item]
                    if route(self._question, start, action) == hops[:length]:
                        return action, length
        raise InexpressibleError("a field that was pruned")
