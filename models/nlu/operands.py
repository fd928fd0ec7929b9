"""Which operands of a question fit a column, and the condition that each then makes."""

from collections import Counter
from datetime import date
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from pliant.models.graph.deltas import Object, Value
from pliant.models.graph.schema import EntityType, Field, Hop, Schema, text_of
from pliant.models.nlu.actions import Fit
from pliant.models.nlu.annotation import Constant, Operand
from pliant.models.nlu.carried import Carried, hops_along
from pliant.models.nlu.extractors.literals import Dates, Literal
from pliant.models.nlu.mentions import Mention
from pliant.models.query.query import And, Column, Compare, Condition, Not, Operator, Or
from pliant.models.query.units import UNITS, scale_of

_DIMENSIONS = {dimension for dimension, _ in UNITS.values()}


class Target(NamedTuple):
    """A column, with what the schema says of its cells."""

    column: Column
    root: EntityType
    hops: tuple[Hop, ...]

    @property
    def field(self) -> Field | None:
        """The field whose objects the cells are, if they are."""
        is_forward = self.hops and not self.hops[-1].inverse
        is_derived = self.column.aggregate == "count" or self.column.validity
        return self.hops[-1].field if is_forward and not is_derived else None

    @property
    def type(self) -> EntityType | None:
        """The type of the cells, if they are entities."""
        if self.column.aggregate or self.column.validity:
            return None
        return self.hops[-1].end if self.hops else self.root

    @property
    def is_numeric(self) -> bool:
        return self.column.aggregate == "count" or bool(self.field and self.field.numbers)


def fit_of(operand: Operand, target: Target, operator: Operator) -> Fit:
    """Return how an operand fits a comparison with a column."""
    if isinstance(operand, Constant):
        return _fit_of_literal(operand.literal, target)
    if isinstance(operand, Carried) or operator not in ("=", "!=") or target.column.aggregate:
        return Fit.ILLEGAL
    if target.field in operand.by_field:
        return Fit.OBJECT_OF_FIELD
    return Fit.ENTITY_OF_TYPE if target.type in operand.by_type else Fit.ILLEGAL


def nodes_of(mention: Mention, target: Target) -> tuple[Object, ...]:
    """Return what a mention stands for in a column."""
    if target.field in mention.by_field:
        return mention.by_field[target.field]
    return mention.by_type.get(target.type, ()) if target.type else ()


def comparison(operand: Operand, target: Target, operator: Operator) -> Condition:
    """Return the condition that compares a column with an operand that fits it."""
    column = target.column
    if isinstance(operand, Mention):
        nodes = nodes_of(operand, target)
        if ids := tuple(node for node in nodes if isinstance(node, str)):
            return Compare(column, operator, ids)
        return Compare(column, operator, value=text_of(nodes[0]))
    assert isinstance(operand, Constant)
    literal = operand.literal
    if literal.number is not None and (target.is_numeric or literal.dates is None):
        return Compare(column, operator, value=literal.number, unit=_unit(literal, target))
    assert literal.dates
    first, last = (int(end) if target.is_numeric else end for end in literal.dates)
    if first == last or operator not in ("=", "!="):
        return Compare(column, operator, value=first if operator in ("<", ">=") else last)
    within = And((Compare(column, ">=", value=first), Compare(column, "<=", value=last)))
    return within if operator == "=" else Not(within)


def target_of(compare: Compare, root: EntityType, schema: Schema) -> Target | None:
    """Return the column that a comparison reads, or None if the schema has no such path."""
    hops = hops_along(schema, root, compare.column.path)
    return None if hops is None else Target(compare.column, root, hops)


def either(first: Condition, second: Condition, operator: Operator | None = None) -> Condition:
    """Join two alternatives. With `!=`, "not A or B" means neither."""
    if isinstance(first, Compare) and isinstance(second, Compare):
        is_alike = (first.column, first.operator) == (second.column, second.operator)
        if is_alike and first.entities and second.entities and operator:
            return Compare(first.column, first.operator, first.entities + second.entities)
    if operator == "!=":
        return And((first, second))
    return Or((*(first.conditions if isinstance(first, Or) else [first]), second))


def days_of(dates: Dates) -> tuple[str, str] | None:
    """Return the first day of some dates, and the day after their last, if they have a year.

    >>> days_of(Dates("2010-02", "2010-02"))
    ('2010-02-01', '2010-03-01')
    """
    try:
        first, last = (date.fromisoformat(f"{end[:10]}-01-01"[:10]) for end in dates)
        lengths = {4: relativedelta(years=1), 7: relativedelta(months=1)}
        after = last + lengths.get(len(dates.last), relativedelta(days=1))
    except (ValueError, OverflowError):
        return None
    return first.isoformat(), after.isoformat()


def _fit_of_literal(literal: Literal, target: Target) -> Fit:
    field = target.field
    if not target.is_numeric:
        if literal.dates and (target.column.validity or (field and field.has_dates)):
            return Fit.SAME_DIMENSION
        return Fit.LEGAL if field and literal.dates and not field.target else Fit.ILLEGAL
    if literal.number is None:
        is_years = literal.dates and all(end.isdigit() for end in literal.dates)
        return Fit.LEGAL if is_years and field else Fit.ILLEGAL
    if field is None:
        return Fit.OTHER_DIMENSION if literal.unit else Fit.LEGAL
    if literal.unit and field.units:
        is_same = scale_of(literal.unit).dimension in {scale_of(u).dimension for u in field.units}
        return Fit.SAME_DIMENSION if is_same else Fit.OTHER_DIMENSION
    low, high = min(field.numbers), max(field.numbers)
    margin = max(1, (high - low) / 2)
    return Fit.WITHIN_RANGE if low - margin <= literal.number <= high + margin else Fit.LEGAL


def _unit(literal: Literal, target: Target) -> str | None:
    """Keep the question's unit if the field's own can be converted, or known not to be.

    A bare number is in the field's commonest unit, if it has several.
    """
    field = target.field
    if not (field and any(scale_of(unit).dimension in _DIMENSIONS for unit in field.units)):
        return None
    units = Counter(o.unit for o in field.sample if isinstance(o, Value) and o.unit)
    commonest = units.most_common(1)[0][0] if len(units) > 1 else None
    return literal.unit or literal.implied_unit or commonest
