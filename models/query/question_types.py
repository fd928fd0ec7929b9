"""The coarse kind of a question, which dialogue policies take as an input."""

from typing import Literal

from pliant.models.query.query import Compare, Not, Query, columns_of, conditions_of

# The number of values sets the input width of stored dialogue policies, so it must not change.
QuestionType = Literal["one_hop", "several_hops", "comparison", "at_a_time", "negation"]


def question_type(query: Query) -> QuestionType:
    """Return the first that fits of negation, comparison, time and the number of hops.

    >>> from pliant.models.query.query import lookup
    >>> question_type(lookup("heat", ("sequel", "director")))
    'several_hops'
    """
    conditions, columns = conditions_of(query), columns_of(query)
    compares = [part for part in conditions if isinstance(part, Compare)]
    if any(isinstance(part, Not) for part in conditions) or any(
        compare.operator == "!=" for compare in compares
    ):
        return "negation"
    ranked = [part.column for part in compares if part.operator in ("<", "<=", ">", ">=")]
    ranked += [query.order.column] if query.order else []
    ranked += [column for column in query.select if column.aggregate in ("min", "max")]
    # Ranking one entity's facts by their dates ("first chief of Acme") is a question of time.
    if any(not column.validity or len(query.entities) > 1 for column in ranked):
        return "comparison"
    if query.during or any(column.validity for column in columns):
        return "at_a_time"
    return "several_hops" if any(len(column.path) > 1 for column in columns) else "one_hop"
