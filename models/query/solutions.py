"""Following a query's paths through the graph, within a budget."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from pliant.models.graph.traversal import Edge
from pliant.models.graph.view import Neighbour, QueryableGraph
from pliant.models.query.query import (
    Compare,
    Condition,
    Query,
    Step,
    Steps,
    conjuncts,
    paths_in,
    shown_columns,
)
from pliant.models.query.results import BudgetError
from pliant.models.time import Period

DEFAULT_BUDGET = 1_000_000

Solution = tuple[Neighbour | None, ...]
"""What each variable is bound to. The item itself comes first."""


class Variables:
    """Numbers every prefix of a query's paths. The empty path, which is the item, is 0."""

    def __init__(self, paths: Iterable[Steps]) -> None:
        self._numbers: dict[Steps, int] = {(): 0}
        self.hops: list[tuple[int, Step]] = []
        for path in paths:
            for length in range(1, len(path) + 1):
                if path[:length] not in self._numbers:
                    self._numbers[path[:length]] = len(self._numbers)
                    self.hops.append((self._numbers[path[: length - 1]], path[length - 1]))

    @classmethod
    def of(cls, query: Query) -> "Variables":
        paths = [*(column.path for column in shown_columns(query)), *query.group_by]
        return cls([*paths, *paths_in(query.where), *paths_in(query.having)])

    def __getitem__(self, path: Steps) -> int:
        return self._numbers[path]

    def __contains__(self, path: Steps) -> bool:
        return path in self._numbers

    def along(self, path: Steps) -> list[int]:
        """Return the variable of the item, and those of each hop of the path."""
        return [self._numbers[path[:length]] for length in range(len(path) + 1)]

    def edges(self, solution: Solution) -> Iterable[Edge]:
        """Yield the facts of a solution, each from its subject to its object."""
        for (parent, step), far in zip(self.hops, solution[1:], strict=True):
            if far and (near := solution[parent]):
                if step.inverse:
                    object_ = Neighbour(near.object, near.title, far.start, far.end, near.type)
                    yield Edge(str(far.object), step.relation, object_)
                else:
                    yield Edge(str(near.object), step.relation, far)


def named_filter(condition: Condition | None) -> Compare | None:
    """Return the first part of a condition by which a path must reach a named entity."""
    compares = (part for part in conjuncts(condition) if isinstance(part, Compare))
    return next((part for part in compares if part.operator == "=" and part.entities), None)


class Traversal:
    """Binds a query's variables in a graph. It caches facts, so make one for each request.

    The budget counts bindings of variables, which bounds both time and memory without a clock.
    """

    def __init__(self, graph: QueryableGraph, budget: int) -> None:
        self._graph = graph
        self._budget = self.left = budget
        self._hops: dict[tuple[Step, Period], dict[object, Sequence[Neighbour]]] = {}
        self._items: dict[str, Neighbour] = {}
        self._subjects: dict[str, Collection[str]] = {}

    def renew_budget(self, share: float = 1.0) -> None:
        self.left = int(share * self._budget)

    @contextmanager
    def limited_to(self, steps: int) -> Iterator[None]:
        """Let a block spend only so much of the budget."""
        reserve = max(0, self.left - steps)
        self.left -= reserve
        try:
            yield
        finally:
            self.left += reserve

    def forget(self) -> None:
        self._hops, self._items, self._subjects = {}, {}, {}

    def item(self, entity: str) -> Neighbour:
        if entity not in self._items:
            found = self._graph.entity(entity)
            self._items[entity] = Neighbour(entity, found.title, type=found.type)
        return self._items[entity]

    def items(self, query: Query, condition: Condition | None, during: Period) -> list[Neighbour]:
        """Return the items of a query, less some for which the condition cannot hold."""
        if query.entities:
            return [self.item(entity) for entity in dict.fromkeys(query.entities)]
        ids = self._reaching_named_entities(condition, during)
        if query.type is not None:
            ids = self._graph.members(query.type) if ids is None else ids
            self.spend(len(ids))
            return [item for item in map(self.item, sorted(ids)) if item.type == query.type]
        candidates: dict[Step, Collection[str]] = {}
        for relation in query.subject_of:  # so that a query over its budget reads no facts
            if ids is None and relation not in self._subjects:
                self._subjects[relation] = self._graph.subjects_of(relation)
            candidates[Step(relation)] = subjects = self._subjects[relation] if ids is None else ids
            self.spend(len(subjects))
        found: set[str] = set()
        for step, subjects in candidates.items():
            unchecked = (self.item(id_) for id_ in subjects if id_ not in found)
            found.update(
                [str(item.object) for item in unchecked if self.follow(item, step, during)]
            )
        return [self.item(id_) for id_ in sorted(found)]

    def solve(self, items: list[Neighbour], variables: Variables, during: Period) -> list[Solution]:
        """Bind the variables in every way that the graph allows. A hop that fails binds None."""
        solutions: list[Solution] = [(item,) for item in items]
        for parent, step in variables.hops:
            longer: list[Solution] = []
            known = self._hops.setdefault((step, during), {})
            for solution in solutions:
                near = solution[parent]
                reached = known.get(near.object) if near else ()
                if near and reached is None:
                    reached = self.follow(near, step, during)
                self.spend(len(reached or ()) or 1)
                longer += [(*solution, far) for far in reached] if reached else [(*solution, None)]
            solutions = longer
        return solutions

    def follow(self, near: Neighbour, step: Step, during: Period) -> Sequence[Neighbour]:
        known, node = self._hops.setdefault((step, during), {}), near.object
        if node not in known:
            if step.inverse:
                self.require(self._graph.inverse_cost(node, step.relation))
                known[node] = self._graph.inverse_neighbours(node, step.relation, during)
            elif isinstance(node, str):
                self.require(self._graph.least_neighbours(node, step.relation, during))
                known[node] = self._graph.neighbours(node, step.relation, during)
        return known.get(node, ())

    def _reaching_named_entities(
        self, condition: Condition | None, during: Period
    ) -> Collection[str] | None:
        """Walk back from the entities that a path must reach, so that no type is scanned."""
        part = named_filter(condition) if self._graph.is_indexed_by_object else None
        if part is None:
            return None
        frontier = [self.item(entity) for entity in part.entities]
        for step in reversed(part.column.path):
            back = Step(step.relation, not step.inverse)
            reached = [far for near in frontier for far in self.follow(near, back, during)]
            self.spend(len(reached))
            frontier = list({far.object: far for far in reached}.values())
        return {far.object for far in frontier if isinstance(far.object, str)}

    def require(self, steps: int) -> None:
        """Raise `BudgetError` unless the running query can afford so many more steps."""
        if steps > self.left:
            raise BudgetError(f"the query needs more than its budget of {self._budget:,} steps")

    def spend(self, steps: int) -> None:
        """Charge work to the budget of the running query, before it is done."""
        self.require(steps)
        self.left -= steps
