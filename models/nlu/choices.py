"""The nodes of a question that are legal at each kind of decision, and how each fits."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pliant.models.graph.schema import EntityType, Hop, Schema
from pliant.models.nlu.actions import KEYWORDS, USED, VALIDITIES, Fit, Keyword
from pliant.models.nlu.annotation import Annotated, Constant, Operand
from pliant.models.nlu.carried import Carried, seen_from
from pliant.models.nlu.lexicon import Item
from pliant.models.nlu.operands import Target, days_of, fit_of
from pliant.models.query.query import Operator

Fits = NDArray[np.uint8]
"""A `Fit` for each action, or for each node."""

_MAX_WORDS_CONTAINED = 8
_MAX_RANK = 1000


def route(question: Annotated, start: EntityType, action: int) -> tuple[Hop, ...]:
    """Return the hops from a type to the item that an action points at, by the shortest join."""
    item = question.nodes[action - KEYWORDS]
    if isinstance(item, EntityType):
        return question.join(start, item)
    assert isinstance(item, Hop)
    return (*question.join(start, item.start or start), item)


class Choices:
    """Computes each set of legal nodes once for a question, since a beam asks for it many times."""

    def __init__(self, question: Annotated) -> None:
        self.question = question
        self._items: dict[tuple[EntityType, Keyword | None], Fits] = {}
        literals = [o.literal if isinstance(o, Constant) else None for o in question.operands]
        self._dates = [bool(lit and lit.dates and days_of(lit.dates)) for lit in literals]
        self._ranks = [bool(lit and lit.number in range(1, _MAX_RANK)) for lit in literals]
        self.has_dates, self.has_ranks = any(self._dates), any(self._ranks)
        spans = np.array([(o.first, o.last) for o in question.operands], int).reshape(-1, 2)
        self._overlaps = (spans[:, :1] <= spans[:, 1]) & (spans[:, 0] <= spans[:, 1:])
        self._overlaps = (self._overlaps & (spans[:, 0] >= 0)) | np.eye(len(spans), dtype=bool)
        self._carried: dict[EntityType, Fits] = {}

    def fits(self, keywords: tuple[Keyword, ...], nodes: Fits | None, taken: Sequence[int]) -> Fits:
        """Return the fit of every action, given the legal ones and those that are taken already."""
        fits = np.zeros(KEYWORDS + len(self.question.nodes), np.uint8)
        fits[:KEYWORDS] = _keyword_fits(keywords)
        if nodes is not None:
            fits[KEYWORDS:] = nodes
        is_used, first_operand = np.zeros(len(fits), bool), KEYWORDS + self.question.first_operand
        for action in taken:
            is_used[action] = True
            if action >= first_operand and nodes is not None:
                is_used[first_operand:] |= self._overlaps[action - first_operand]
        fits[is_used & (fits > 0)] += USED
        return fits

    def types(self) -> Fits:
        return self._of_items([Fit.LEGAL * isinstance(i, EntityType) for i in self.question.items])

    def items(self, start: EntityType, modifier: Keyword | None) -> Fits:
        """Return the items that can be reached from a type, and that the modifier applies to."""
        if (start, modifier) not in self._items:
            joins = self.question.lexicon.schema.joins(start)
            fits = []
            for item in self.question.items:
                joined = joins.get(item if isinstance(item, EntityType) else item.start or start)
                if joined is None or not _suits(item, modifier, is_here=not joined):
                    fits.append(0)
                else:
                    fits.append(min(Fit.NO_JOIN + len(joined), Fit.MORE_JOINS))
            self._items[start, modifier] = self._of_items(fits)
        return self._items[start, modifier]

    def operands(self, target: Target, operator: Operator, listed: Sequence[int] = ()) -> Fits:
        """Return the operands that fit a comparison, but none that overlaps a listed one."""
        fits = self._of_operands([fit_of(o, target, operator) for o in self.question.operands])
        first = self.question.first_operand
        for action in listed:
            fits[first:][self._overlaps[action - KEYWORDS - first]] = Fit.ILLEGAL
        return fits

    def first_column(self, root: EntityType) -> Fits:
        """Return the items that can be selected, and the last query's selection if it can be."""
        fits = self.items(root, None).copy()
        for part in self.question.carried[:1]:
            fits[self.question.nodes.index(part)] = Fit.LEGAL * (part.root == root)
        return fits

    def carried(self, root: EntityType, taken: Sequence[int]) -> Fits:
        """Return the last query's other parts that apply to a type, and come after those taken."""
        if root not in self._carried:
            schema = self.question.lexicon.schema
            self._carried[root] = self._of_operands(
                [_fit_of_part(operand, root, schema) for operand in self.question.operands]
            )
        fits = self._carried[root].copy()
        fits[: max(taken, default=KEYWORDS - 1) + 1 - KEYWORDS] = Fit.ILLEGAL
        return fits

    def dates(self) -> Fits:
        return self._of_operands([Fit.LEGAL * is_date for is_date in self._dates])

    def ranks(self) -> Fits:
        return self._of_operands([Fit.LEGAL * is_rank for is_rank in self._ranks])

    def tokens(self, first: int | None = None) -> Fits:
        """Return the tokens at which some words can begin, or end if they begin at `first`."""
        fits, count = np.zeros(len(self.question.nodes), np.uint8), len(self.question.tokens)
        if first is None:
            fits[:count] = Fit.LEGAL
        else:
            fits[first : min(count, first + _MAX_WORDS_CONTAINED)] = Fit.LEGAL
            fits[first] = Fit.NO_JOIN
        return fits

    def _of_items(self, fits: Sequence[int]) -> Fits:
        nodes = np.zeros(len(self.question.nodes), np.uint8)
        nodes[len(self.question.tokens) : self.question.first_operand] = fits
        return nodes

    def _of_operands(self, fits: Sequence[int]) -> Fits:
        nodes = np.zeros(len(self.question.nodes), np.uint8)
        nodes[self.question.first_operand :] = fits
        return nodes


@cache
def _keyword_fits(keywords: tuple[Keyword, ...]) -> Fits:
    fits = np.zeros(KEYWORDS, np.uint8)
    fits[list(keywords)] = Fit.LEGAL
    return fits


def _fit_of_part(operand: Operand, root: EntityType, schema: Schema) -> Fit:
    if not isinstance(operand, Carried) or operand.part == "selection":
        return Fit.ILLEGAL
    if operand.root == root or operand.part == "time":
        return Fit.NO_JOIN
    return Fit.ONE_JOIN if seen_from(operand, root, schema) else Fit.ILLEGAL


def _suits(item: Item, modifier: Keyword | None, is_here: bool) -> bool:
    if modifier in (None, Keyword.COUNT, Keyword.COUNT_DISTINCT):
        return True
    if isinstance(item, EntityType):
        return not is_here and (modifier == Keyword.VIA or modifier in VALIDITIES)
    if modifier == Keyword.VIA:
        return item.end is not None
    if modifier in (Keyword.SUM, Keyword.AVG):
        return not item.inverse and bool(item.field.numbers)
    return modifier in VALIDITIES or item.end is None
