"""Saying in plain words what a query asks, for the labels of options and for answers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo

from pliant.models.dialogue.nlg.phrases import PHRASES, conjugate, is_verbal, plural
from pliant.models.graph.deltas import Value
from pliant.models.graph.taxonomy import Taxonomy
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
    Step,
    conditions_of,
    conjuncts,
)
from pliant.models.text import spell_out

_DATE = re.compile(r"\d{4}(-\d\d.*)?|--\d\d(-\d\d)?|T\d\d:\d\d")


@dataclass(frozen=True)
class Names:
    """What the relations and entities of a query are called."""

    taxonomy: Taxonomy
    title: Callable[[str], str]
    """Gives an entity's name from its id."""
    zone: tzinfo = UTC
    subject_type: Callable[[str], str | None] | None = None
    """Gives the type of a relation's subjects, so that a hop back says "films" for "things"."""


def describe(query: Query, names: Names, language: str = "en") -> str:
    """Return a noun phrase for what the query asks, or "whether ..." for a yes or no.

    >>> describe(Query(type="phone", where=Has((Step("NFC"),))), Names(Taxonomy(), str))
    'phones with NFC'
    """
    return _Describer(query, names, language).describe()


def describe_columns(query: Query, names: Names, language: str = "en") -> list[str]:
    """Return a heading for each column that the query selects."""
    describer = _Describer(query, names, language)
    return [describer.heading(column) for column in query.select]


class _Describer:
    """Puts one query into words. An `owner` of None stands for the item that a clause is about."""

    def __init__(self, query: Query, names: Names, language: str) -> None:
        self._query, self._names, self._language = query, names, language

    def describe(self) -> str:
        query = self._query
        answer = self._yes_or_no_about_entity()
        if answer is None:
            answer = self._ordered(self._grouped(self._selected()))
            answer = self._say("ask", answer=answer) if query.ask else answer
        if query.during:
            answer = self._dated(answer, query.during)
        if query.offset:
            answer = self._say("offset", answer=answer, count=query.offset)
        if query.limit is not None:
            answer = self._say("limit", answer=answer, count=query.limit)
        return answer

    def heading(self, column: Column) -> str:
        if column == Column() and self._query.type:
            return spell_out(self._query.type)
        return self._column(column)

    def _say(self, phrase: str, **parts: object) -> str:
        return PHRASES[self._language][phrase].format(**parts)

    def _list(self, parts: Sequence[str], last_joint: str) -> str:
        most = self._say("comma").join(parts[:-1])
        return most + self._say(last_joint) + parts[-1] if most else parts[-1]

    def _plural(self, noun: str) -> str:
        return plural(noun) if self._language == "en" else noun

    def _label(self, step: Step) -> str:
        return self._names.taxonomy[step.relation].title

    def _is_verb(self, step: Step) -> bool:
        return self._language == "en" and is_verbal(self._label(step))

    def _kind(self, type_: str | None) -> str:
        return self._plural(spell_out(type_)) if type_ else self._say("things")

    def _items(self) -> str:
        query = self._query
        clause = query.where and self._clause(query.where)
        if query.entities:
            entities = self._list([*map(self._names.title, query.entities)], "and")
            if clause and len(query.entities) > 1:
                return self._say("filtered_among", entities=entities, clause=clause)
            is_ranked = query.order and len(query.entities) > 1 and query.select == (Column(),)
            items = self._say("among", entities=entities) if is_ranked else entities
        elif query.subject_of and not self._implies_subjects():
            labels = [self._label(Step(relation)) for relation in query.subject_of]
            items = self._say("subjects", labels=self._list(labels, "any"))
        else:
            items = self._kind(query.type)
        return self._say("filtered", items=items, clause=clause) if clause else items

    def _implies_subjects(self) -> bool:
        """Whether the rest of the query only holds of the subjects that it starts from."""
        query = self._query
        tests = [c for c in conjuncts(query.where) if isinstance(c, Has | Compare)]
        paths = [test.path if isinstance(test, Has) else test.column.path for test in tests]
        paths += [query.order.column.path] if query.order and query.order.top else []
        paths += [column.path for column in query.select if len(query.select) == 1]
        return any(path[:1] == (Step(r),) for path in paths for r in query.subject_of)

    def _selected(self) -> str:
        (first, *others), items = self._query.select, self._items()
        if not others:
            return self._column(first, items)
        if first == Column():
            columns = self._list([*map(self._column, others)], "and")
            return self._say("each_with", items=items, columns=columns)
        headings = [
            self._say("bare_count") if column == Column(aggregate="count") else self._column(column)
            for column in self._query.select
        ]
        return self._say("forward", label=self._list(headings, "and"), owner=items)

    def _grouped(self, answer: str) -> str:
        query = self._query
        for path in query.group_by:
            answer = self._say("per", answer=answer, key=self.heading(Column(path)))
        if query.having is None:
            return answer
        clause = self._clause(query.having)
        if query.select == (Column(),) and not (query.where or query.group_by):
            return self._say("filtered", items=answer, clause=clause)
        return self._say("having", answer=answer, clause=clause)

    def _ordered(self, answer: str) -> str:
        query = self._query
        if (order := query.order) is None:
            return answer
        extremes = ("earliest", "latest") if order.column.validity else ("lowest", "highest")
        extreme = self._say(extremes[order.descending], column=self._column(order.column))
        phrase = _phrase_for(order)
        if phrase == "best" and query.select == (Column(),) and not conditions_of(query):
            phrase = "best_item"
        first, last = order.skip + 1, order.skip + (order.top or 0)
        return self._say(phrase, answer=answer, extreme=extreme, first=first, last=last)

    def _dated(self, answer: str, during: During) -> str:
        start, end = ((day or "").removesuffix("-01-01") for day in (during.start, during.end))
        if not (start and end):
            phrase = "since" if start else "before" if end else "ever"
        elif len(start) == len(end) == 4 and start.isdecimal() and end == str(int(start) + 1):
            phrase = "in"
        else:
            phrase = "between"
        return self._say(phrase, answer=answer, start=start, end=end)

    def _yes_or_no_about_entity(self) -> str | None:
        query, where = self._query, self._query.where
        bare = Query(entities=query.entities[:1], where=where, ask=True, during=query.during)
        if not (query == bare and query.entities and where):
            return None
        entity = self._names.title(query.entities[0])
        if isinstance(where, Has):
            return self._say("ask_has", entity=entity, column=self._column(Column(where.path)))
        if isinstance(where, Compare) and where.column.path:
            column = self._column(where.column, entity)
            if not self._is_verb(where.column.path[-1]):
                return self._say("ask_compare", column=column, test=self._test(where))
        return self._say("ask_entity", entity=entity, clause=self._clause(where))

    def _column(self, column: Column, owner: str | None = None) -> str:
        text, is_counted = owner, column.aggregate == "count"
        for hop, step in enumerate(column.path, 1):
            is_owner_plural = hop == 1 and len(self._query.entities) != 1
            text = self._hop(step, text, is_owner_plural, is_counted and hop == len(column.path))
        if text is None:
            text = self._kind(self._query.type) if is_counted else self._say("identity")
        for phrase in (column.validity, column.distinct and "distinct", column.aggregate):
            if phrase:
                text = self._say(phrase, column=text)
        return text

    def _hop(self, step: Step, owner: str | None, is_owner_plural: bool, is_counted: bool) -> str:
        label, type_of = self._label(step), self._names.subject_type
        if step.inverse:
            things = self._kind(type_of(step.relation) if type_of else None)
            if self._is_verb(step):
                verb = conjugate(label, is_plural=True)
                return self._say("inverse_verb", things=things, verb=verb, owner=owner or "it")
            phrase = "inverse_of_item" if owner is None else "inverse"
            return self._say(phrase, things=things, label=label, owner=owner)
        if self._is_verb(step):
            verb = conjugate(label, is_owner_plural)
            return self._say("forward_verb", owner=owner, verb=verb) if owner else f"“{label}”"
        label = self._plural(label) if is_counted else label
        return label if owner is None else self._say("forward", label=label, owner=owner)

    def _clause(self, condition: Condition) -> str:
        match condition:
            case And(conditions) | Or(conditions):
                joint = self._say("all" if isinstance(condition, And) else "any")
                return joint.join(map(self._nested, conditions))
            case Has(path):
                return self._say("has", column=self._column(Column(path)))
            case Not(Some() as some):
                return self._quantified(some, is_negated=True)
            case Some():
                return self._quantified(condition, is_negated=False)
            case Not(inner):
                return self._say("not", clause=self._bracketed(self._clause(inner)))
        return self._comparison(condition)

    def _nested(self, condition: Condition) -> str:
        clause = self._clause(condition)
        return self._bracketed(clause) if isinstance(condition, And | Or) else clause

    def _bracketed(self, text: str) -> str:
        return self._say("brackets", text=text)

    def _quantified(self, some: Some, is_negated: bool) -> str:
        inner, prefix = some.condition, "no" if is_negated else "some"
        if some.same:
            column = self._column(Column(some.same))
            return self._say(f"{prefix}_same", column=column, clause=self._nested(inner))
        if isinstance(inner, Compare) and inner.column != Column():
            column = self._column(inner.column)
            return self._say(f"{prefix}_compare", column=column, test=self._test(inner))
        if isinstance(inner, Has) and is_negated:
            return self._say("no_has", column=self._column(Column(inner.path)))
        clause = self._say("some", clause=self._nested(inner))
        return self._say("not", clause=self._bracketed(clause)) if is_negated else clause

    def _comparison(self, compare: Compare) -> str:
        column = compare.column
        if column == Column():
            return self._say("compare_item", test=self._test(compare))
        if compare.operator == "=" and compare.entities and column == Column(column.path[:1]):
            step, operand = column.path[0], self._operand(compare)
            if step.inverse and not self._is_verb(step):
                return self._say("compare_inverse", label=self._label(step), operand=operand)
            if self._is_verb(step) and not step.inverse:
                verb = conjugate(self._label(step), is_plural=True)
                return self._say("compare_verb", verb=verb, operand=operand)
        return self._say("compare", column=self._column(column), test=self._test(compare))

    def _test(self, compare: Compare) -> str:
        """Word the operator with its operand, as in "under 200 g"."""
        is_date = isinstance(compare.value, str) and _DATE.fullmatch(compare.value)
        if compare.operator[0] in "<>" and (is_date or compare.column.validity):
            operand = compare.value if is_date else self._operand(compare)
            return self._say(f"date{compare.operator}", operand=operand)
        return self._say(compare.operator, operand=self._operand(compare))

    def _operand(self, compare: Compare) -> str:
        if inner := compare.query:
            text = describe(inner, self._names, self._language)
            is_simple = inner == Query(inner.type, inner.entities, select=inner.select)
            return self._say("subquery", query=text) if is_simple else self._bracketed(text)
        if isinstance(compare.value, str):
            return f"“{compare.value}”"
        if compare.value is not None:
            return str(Value(compare.value, compare.unit))
        return self._list([*map(self._names.title, compare.entities)], "any")


def _phrase_for(order: Order) -> str:
    if order.top is None:
        return "from_place" if order.skip else "sorted"
    if order.top == 1:
        return "place" if order.skip else "best"
    return "places" if order.skip else "top"
