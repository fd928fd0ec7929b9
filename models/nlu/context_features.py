"""The features that tell the network about the conversation. Without one, all are zero."""

from collections.abc import Iterator
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.graph.schema import EntityType, Hop
from pliant.models.nlu.annotation import Annotated, Operand
from pliant.models.nlu.carried import Carried, Part, comparison_in
from pliant.models.nlu.lexicon import Item
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.operands import fit_of, target_of
from pliant.models.query.query import Column, Has, Not, Query, columns_of, walk

_PARTS = get_args(Part)
_SHAPE_FLAGS, _ITEM_FLAGS, _OPERAND_FLAGS, _PART_FLAGS = 8, 6, 5, len(_PARTS) + 8
CONTEXT_FLAGS = _SHAPE_FLAGS + _ITEM_FLAGS + _OPERAND_FLAGS + _PART_FLAGS


def last_items(hops: tuple[Hop, ...], root: EntityType) -> Iterator[Item]:
    """Yield the items by which a question would name a column."""
    if not hops:
        yield root
    else:
        yield hops[-1]
        if hops[-1].inverse:
            yield hops[-1].field.source


def replacements(question: Annotated) -> NDArray[np.bool]:
    """Return whether each operand could replace each other, or the operand of a last condition."""
    operands = question.operands
    replaces = np.zeros((len(operands), len(operands)), bool)
    said = [(n, operand) for n, operand in enumerate(operands) if operand.first >= 0]
    for column, old in enumerate(operands if question.carried else ()):
        if isinstance(old, Mention) and old.match == "topic":
            for row, new in said:
                replaces[row, column] = isinstance(new, Mention) and bool(
                    new.by_type.keys() & old.by_type.keys()
                )
        elif isinstance(old, Carried) and (compare := comparison_in(old.condition)):
            target = target_of(compare, old.root, question.lexicon.schema)
            for row, new in said:
                replaces[row, column] = bool(target and fit_of(new, target, compare.operator))
    return replaces


def context_flags(question: Annotated, replaces: NDArray[np.bool]) -> Vectors:
    """Return the flags of every node, with shape (nodes, CONTEXT_FLAGS)."""
    flags = np.zeros((len(question.nodes), CONTEXT_FLAGS), np.float32)
    ends = np.cumsum([_SHAPE_FLAGS, _ITEM_FLAGS, _OPERAND_FLAGS])
    shape, of_items, of_operands, of_parts = np.split(flags, ends, axis=1)
    tokens, first_operand = len(question.tokens), question.first_operand
    for n, operand in enumerate(question.operands):
        of_operands[first_operand + n] = [
            *_reference_flags(operand),
            replaces[n].any(),
            replaces[:, n].any(),
        ]
        if isinstance(operand, Carried):
            of_parts[first_operand + n] = _part_flags(operand, question.carried)
    if question.carried:
        shape[:tokens] = shape[first_operand:] = _shape_flags(question.carried[0].query)
        of_items[tokens:first_operand] = _item_flags(question)
    return flags


def _shape_flags(query: Query) -> list[float]:
    aggregates = {column.aggregate for column in query.select}
    return [
        1.0,
        bool(query.entities),
        query.select == (Column(),) and not query.ask,
        query.ask,
        "count" in aggregates,
        bool(aggregates - {"count", None}),
        len(query.select) > 1,
        bool(query.order and query.order.top),
    ]


def _item_flags(question: Annotated) -> list[list[float]]:
    selection = question.carried[0]
    read: dict[Part, set[Item]] = {part: set() for part in _PARTS}
    passed: set[Item | None] = set()
    for carried in question.carried:
        for hops in carried.paths:
            read[carried.part].update(last_items(hops, carried.root))
            passed.update(hops, (hop.end for hop in hops))
    answered = {hops[-1].end if hops else selection.root for hops in selection.paths}
    return [
        [
            item == selection.root or (isinstance(item, Hop) and item.start == selection.root),
            item in answered or (isinstance(item, Hop) and item.start in answered),
            item in read["selection"],
            item in read["condition"],
            item in read["order"],
            item in passed,
        ]
        for item in question.items
    ]


def _reference_flags(operand: Operand) -> list[float]:
    if not isinstance(operand, Mention) or operand.is_named:
        return [0.0] * 3
    are_several = sum(map(len, operand.by_type.values())) > 1
    return [operand.match == "answer", operand.match == "ordinal", are_several]


def _part_flags(carried: Carried, parts: list[Carried]) -> list[float]:
    conditions, order = list(walk(carried.condition)), carried.query.order
    compare = comparison_in(carried.condition)
    operator = compare.operator if compare else ""
    return [
        *(carried.part == part for part in _PARTS),
        operator == "=",
        "<" in operator,
        ">" in operator,
        operator == "!=" or any(isinstance(condition, Not) for condition in conditions),
        any(isinstance(condition, Has) for condition in conditions),
        any(column.aggregate for column in columns_of(Query(where=carried.condition))),
        carried.part == "order" and bool(order and order.descending),
        [part for part in parts if part.condition][-1:] == [carried],
    ]
