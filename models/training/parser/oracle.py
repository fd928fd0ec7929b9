"""Finding the actions that make a given query, so that the query can be a training label."""

import itertools
from collections.abc import Iterator, Sequence

from pliant.models.graph.schema import EntityType, Hop, text_of
from pliant.models.nlu.actions import AGGREGATES, KEYWORDS, OPERATORS, VALIDITIES
from pliant.models.nlu.actions import Keyword as K
from pliant.models.nlu.annotation import Annotated, Constant, Operand
from pliant.models.nlu.choices import route
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.operands import Target, comparison, days_of, fit_of, nodes_of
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
    Steps,
    columns_of,
    conjuncts,
    with_subqueries,
)
from pliant.models.query.values import TEXT_OPERATORS, cell_of, holds

_OPERATOR_KEYWORDS = {operator: keyword for keyword, operator in OPERATORS.items()}
_MODIFIERS: dict[object, K] = {meaning: K(keyword) for keyword, meaning in AGGREGATES.items()}
_MODIFIERS |= {meaning: K(keyword) for keyword, meaning in VALIDITIES.items()}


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

    def query(self, query: Query) -> list[int]:
        root = self._root(query)
        actions = [self._items[root], *([K.ASK] if query.ask else [])]
        for n, column in enumerate(() if query.ask else query.select):
            if n:
                actions.append(K.COLUMN)
            actions += self._column(self._target(root, column))
        terms = [*conjuncts(query.where), *conjuncts(query.having)]
        terms += [Compare(Column(), "=", query.entities)] if query.entities else []
        for written in sorted((self._term(root, term) for term in terms), key=self._position):
            actions += written
        for path in query.group_by:
            actions += [K.GROUP, *self._column(self._target(root, Column(path)))]
        if query.order:
            actions += self._order(root, query.order)
        has_validity = any(c.validity for part in with_subqueries(query) for c in columns_of(part))
        if query.during and not (has_validity and query.during == During()):
            return actions + self._during(query.during)
        return [*actions, K.END]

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
        return next((type_ for type_ in types if self._hops(type_, path) is not None), types[0])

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
            return [*actions, K.SUBQUERY, *self.query(atom.query)]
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
                texts = {text_of(node).casefold() for node in nodes}
                return entity in nodes if entity else str(compare.value).casefold() in texts
            made = comparison(operand, target, compare.operator)
            if compare.value is None or not isinstance(made, Compare) or made.value is None:
                return False
            is_same_number = made.value == compare.value
            return is_same_number or holds(cell_of(compare.value), "=", cell_of(made.value))

        def preference(action: int) -> tuple[bool, float, int]:
            operand = self._operands[action]
            is_named = isinstance(operand, Mention) and operand.match != "topic"
            similarity = operand.similarity if isinstance(operand, Mention) else 1.0
            weight = similarity if is_named or isinstance(operand, Constant) else 0.85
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
        if (hops := self._hops(root, column.path)) is None:
            raise InexpressibleError("a path")
        return Target(column, root, hops)

    def _hops(self, start: EntityType | None, path: Steps) -> tuple[Hop, ...] | None:
        if not path:
            return ()
        step = path[0]
        if step.inverse:
            fields = [f for f in self._schema.fields if start and f.target == start]
        else:
            fields = [*filter(None, [self._schema.field(start, step.relation)])]
        for hop in (
            Hop(field, step.inverse) for field in fields if field.relation == step.relation
        ):
            if (rest := self._hops(hop.end, path[1:])) is not None:
                return (hop, *rest)
        return None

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
