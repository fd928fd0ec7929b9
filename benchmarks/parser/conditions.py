"""Builds the conditions of a typed query from SQL's literals, in one form for one meaning."""

import re

from msgspec.structs import replace
from sqlglot import exp

from benchmarks.parser.databases import Field, as_object
from benchmarks.parser.joins import UntranslatableError, is_to_many
from pliant.models.graph.deltas import Value
from pliant.models.query.query import (
    Column,
    Compare,
    Condition,
    Has,
    Not,
    Operator,
    Or,
    Some,
    Steps,
    walk,
)

_YES_NO = (("yes", "no"), ("y", "n"), ("t", "f"), ("true", "false"), ("1", "0"))


def literal_text(node: exp.Expr) -> str:
    """Return the text of a literal. SQLite reads a quoted name that is no column as a string."""
    if isinstance(node, exp.Neg):
        return f"-{literal_text(node.this)}"
    if isinstance(node, exp.Literal) or (isinstance(node, exp.Column) and node.this.quoted):
        return node.name.strip()
    raise UntranslatableError("a comparison with a column or an expression")


def compare(column: Column, field: Field | None, operator: Operator, text: str) -> Compare:
    """Compare a column with a literal, which is spelt as the column's cells spell it."""
    written = as_object(text)
    if isinstance(written, Value):
        return Compare(column, operator, value=written.value)
    if operator not in ("=", "!="):
        return Compare(column, operator, value=text)
    cell = field.objects.get(text.lower()) if field else None
    if not isinstance(cell, str):
        raise UntranslatableError("a text that is in no cell")
    return Compare(column, operator, entities=(cell,))


def like(column: Column, field: Field | None, pattern: str) -> Compare:
    """Translate a LIKE whose only wildcards are at its ends."""
    text = pattern.strip("% ")
    if pattern.startswith("%"):
        return Compare(column, "contains" if pattern.endswith("%") else "ends_with", value=text)
    if pattern.endswith("%"):
        return Compare(column, "starts_with", value=text)
    return compare(column, field, "=", text)


def yes_or_no(field: Field, text: str, question: str) -> bool | None:
    """Return what a literal means in a yes/no column, unless the question quotes the literal."""
    if field.is_key or "id" in field.label.split():
        return None
    for yes, no in _YES_NO:
        if yes in field.objects and {*field.objects, text.lower()} <= {yes, no}:
            is_quoted = re.search(rf"(?<!\w)(?<!\w'){text}(?!\w)", question, re.IGNORECASE)
            return None if is_quoted and text.lower() != "no" else text.lower() == yes
    return None


def any_of(conditions: list[Condition]) -> Condition:
    """Join atoms with Or, merging those that compare one column with entities."""
    atoms: list[Condition] = []
    for condition in conditions:
        for atom in condition.conditions if isinstance(condition, Or) else (condition,):
            last = atoms[-1] if atoms else None
            if (
                isinstance(atom := only_atom([atom]), Compare)
                and isinstance(last, Compare)
                and atom.entities
                and last.entities
                and (atom.column, atom.operator) == (last.column, last.operator)
                and atom.operator == "="
            ):
                atoms[-1] = replace(last, entities=(*last.entities, *atom.entities))
            else:
                atoms.append(atom)
    return Or(tuple(atoms)) if len(atoms) > 1 else atoms[0]


def only_atom(conditions: list[Condition]) -> Compare | Has:
    """Return the one atom that Not, Some or a branch of Or may hold."""
    if len(conditions) == 1 and isinstance(conditions[0], Compare | Has):
        return conditions[0]
    raise UntranslatableError("a compound condition inside Not, Some or Or")


def without(conditions: list[Condition], same: Steps = ()) -> list[Condition]:
    """Return the terms that hold if no solution meets the conditions."""
    if len(conditions) == 1 and isinstance(conditions[0], Or):
        return [Not(Some(atom, same)) for atom in conditions[0].conditions]
    return [Not(Some(only_atom(conditions), same))]


def paths_in(conditions: list[Condition]) -> list[Steps]:
    """Return the path of every atom, apart from those that have hops of their own."""
    return [
        atom.path if isinstance(atom, Has) else atom.column.path
        for condition in conditions
        if not isinstance(condition, Not | Some)
        for atom in walk(condition)
        if isinstance(atom, Compare | Has)
    ]


def is_single_valued(condition: Condition) -> bool:
    """Tell whether a condition has the same truth in all solutions of one item."""
    return not any(map(is_to_many, paths_in([condition])))
