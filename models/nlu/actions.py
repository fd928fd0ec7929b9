"""The actions that build a query: keywords, and pointers to a question's nodes."""

from enum import IntEnum, auto
from typing import Literal

from pliant.models.query.query import Aggregate, Operator


class Keyword(IntEnum):
    """An action that points at nothing. The shipped weights depend on this order."""

    END = 0
    NO_RELATION = auto()
    NO_ENTITY = auto()
    ASK = auto()
    COLUMN = auto()
    VIA = auto()
    COUNT = auto()
    COUNT_DISTINCT = auto()
    SUM = auto()
    AVG = auto()
    MIN = auto()
    MAX = auto()
    BEGAN = auto()
    ENDED = auto()
    WHERE = auto()
    OR = auto()
    NOT = auto()
    ALSO = auto()
    NOT_SAME = auto()
    ALSO_SAME = auto()
    ANOTHER = auto()
    HAS = auto()
    EQUAL = auto()
    UNEQUAL = auto()
    LESS = auto()
    AT_MOST = auto()
    MORE = auto()
    AT_LEAST = auto()
    CONTAINS = auto()
    STARTS_WITH = auto()
    ENDS_WITH = auto()
    SUBQUERY = auto()
    GROUP = auto()
    ASCENDING = auto()
    DESCENDING = auto()
    ALL = auto()
    FIRST = auto()
    TOP = auto()
    NTH = auto()
    IN = auto()
    BEFORE = auto()
    AFTER = auto()
    SINCE = auto()
    UNTIL = auto()
    BETWEEN = auto()
    EVER = auto()
    GREETING = auto()
    THANKS = auto()
    FAREWELL = auto()
    HELP = auto()
    COMPLAINT = auto()
    CORRECTION = auto()
    UNCHANGED = auto()


KEYWORDS = len(Keyword)
"""Action `KEYWORDS + n` points at node `n`."""


class Slot(IntEnum):
    """What a decision is about. The shipped weights depend on this order."""

    START = 0
    SELECTED = auto()
    FILTERED = auto()
    GROUPED = auto()
    ORDERED = auto()
    VIA = auto()
    CLAUSE = auto()
    OPERATOR = auto()
    OPERAND = auto()
    FIRST_TOKEN = auto()
    LAST_TOKEN = auto()
    RANK = auto()
    AMOUNT = auto()
    TIME = auto()
    EDIT = auto()


class Fit(IntEnum):
    """How an action fits a decision, which the network takes as a feature."""

    ILLEGAL = 0
    NO_JOIN = auto()
    ONE_JOIN = auto()
    TWO_JOINS = auto()
    MORE_JOINS = auto()
    LEGAL = auto()
    OBJECT_OF_FIELD = auto()
    ENTITY_OF_TYPE = auto()
    WITHIN_RANGE = auto()
    SAME_DIMENSION = auto()
    OTHER_DIMENSION = auto()


USED = len(Fit)
"""Added to the fit of an action that the query has taken before."""

REFUSALS = (Keyword.NO_RELATION, Keyword.NO_ENTITY)
SMALL_TALK = (Keyword.GREETING, Keyword.THANKS, Keyword.FAREWELL, Keyword.HELP, Keyword.COMPLAINT)
"""The kinds of utterance that are no question about the graph."""

AGGREGATES: dict[int, tuple[Aggregate, bool]] = {
    Keyword.COUNT: ("count", False),
    Keyword.COUNT_DISTINCT: ("count", True),
    Keyword.SUM: ("sum", False),
    Keyword.AVG: ("avg", False),
    Keyword.MIN: ("min", False),
    Keyword.MAX: ("max", False),
}
VALIDITIES: dict[int, Literal["start", "end"]] = {Keyword.BEGAN: "start", Keyword.ENDED: "end"}
OPERATORS: dict[Keyword, Operator] = {
    Keyword.EQUAL: "=",
    Keyword.UNEQUAL: "!=",
    Keyword.LESS: "<",
    Keyword.AT_MOST: "<=",
    Keyword.MORE: ">",
    Keyword.AT_LEAST: ">=",
    Keyword.CONTAINS: "contains",
    Keyword.STARTS_WITH: "starts_with",
    Keyword.ENDS_WITH: "ends_with",
}
