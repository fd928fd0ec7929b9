"""Finding the cells that a query wanted as numbers and had to skip, so that a reply names them."""

from collections.abc import Iterable, Iterator, Sequence

from pliant.models.graph.amounts import number_in
from pliant.models.graph.traversal import Edge
from pliant.models.query.query import Column, Compare, Query, Steps, walk
from pliant.models.query.solutions import Solution, Variables


def left_out(
    query: Query, variables: Variables, considered: Sequence[Solution], matching: Sequence[Solution]
) -> tuple[Edge, ...]:
    """Return the facts without a number in the columns that are compared, ranked or added up.

    `considered` are the solutions before the query's `where`, and `matching` those after it.
    """
    found: dict[Edge, None] = {}
    for paths, solutions in zip(
        numeric_paths(query, variables), (considered, matching), strict=True
    ):
        for path in paths:
            found |= dict.fromkeys(_without_number(path, variables, solutions))
    return tuple(found)


def numeric_paths(query: Query, variables: Variables) -> tuple[list[Steps], list[Steps]]:
    """Return the paths that a query compares as numbers, and those that it ranks or adds up."""

    def paths_of(columns: Iterable[Column]) -> list[Steps]:
        paths = dict.fromkeys(column.path for column in columns if _wants_numbers(column))
        return [path for path in paths if path in variables]

    compared = (
        condition.column
        for condition in walk(query.where)
        if isinstance(condition, Compare) and condition.operator in ("<", "<=", ">", ">=")
    )
    summed = [column for column in query.select if column.aggregate]
    summed += [query.order.column] if query.order else []
    return paths_of(compared), paths_of(summed)


def _wants_numbers(column: Column) -> bool:
    is_value = bool(column.path) and not column.path[-1].inverse
    return is_value and column.validity is None and column.aggregate != "count"


def _without_number(
    path: Steps, variables: Variables, solutions: Sequence[Solution]
) -> Iterator[Edge]:
    near, far = variables[path[:-1]], variables[path]
    pairs = [(owner, cell) for s in solutions if (owner := s[near]) and (cell := s[far])]
    others = [(owner, cell) for owner, cell in pairs if number_in(cell.object) is None]
    if len(others) < len(pairs):  # otherwise the column is compared as text
        yield from (Edge(str(owner.object), path[-1].relation, cell) for owner, cell in others)
