"""The graph patterns that bind a query's items and paths, and the layout of SPARQL text."""

from collections.abc import Callable

from pliant.models.errors import InputError
from pliant.models.query.query import Column, Query, Steps
from pliant.models.query.rdf import iri, node_of, time_literal
from pliant.models.time import ALWAYS, FOREVER, Period

MAX_SPARQL_CHARACTERS = 1_000_000

Lines = list[str]


def block(opening: str, body: Lines, closing: str = "") -> Lines:
    """Put lines in braces. Nesting repeats patterns, so this is also where size is limited."""
    if sum(map(len, body)) > MAX_SPARQL_CHARACTERS:
        raise InputError(f"the query's SPARQL has over {MAX_SPARQL_CHARACTERS:,} characters")
    inner = [f"  {line}" for text in body for line in text.split("\n")]
    return [f"{opening} {{".lstrip(), *inner, f"}} {closing}".rstrip()]


def subselect(projection: str, body: Lines, modifiers: str = "") -> Lines:
    """Return a nested SELECT, which hides the variables that it does not project."""
    return block("", block(f"SELECT {projection} WHERE", body, modifiers))


class Pattern:
    """The solutions of a query before `where`. Ask for every variable first, and then for `lines`.

    Args:
        query: Gives the items.
        period: When the facts must hold.
        fresh: Makes a variable that is not yet in use, from a stem.
    """

    def __init__(self, query: Query, period: Period, fresh: Callable[[str], str]) -> None:
        self._query, self._period, self._fresh = query, period, fresh
        self._nodes: dict[Steps, str] = {(): fresh("item")}
        self._days: dict[tuple[Steps, str], str] = {}

    def variable(self, column: Column) -> str:
        """Return the variable for what a column reaches, before any aggregate."""
        node = self.chain(column.path)[-1]
        if column.validity is None:
            return node
        return self._days.setdefault((column.path, column.validity), f"{node}_{column.validity}Day")

    def chain(self, path: Steps) -> list[str]:
        """Return the variable of the item, and those of each hop of the path."""
        prefixes = [path[:length] for length in range(len(path) + 1)]
        for prefix in prefixes:
            if prefix not in self._nodes:
                self._nodes[prefix] = self._fresh("node")
        return [self._nodes[prefix] for prefix in prefixes]

    def lines(self) -> Lines:
        return [*self._items(), *self._hops(())]

    def _items(self) -> Lines:
        item, query = self._nodes[()], self._query
        if query.entities:
            return [f"VALUES {item} {{ {' '.join(map(node_of, dict.fromkeys(query.entities)))} }}"]
        if query.type is not None:
            return [f"{item} a {iri('type', query.type)} ."]
        fact = f"{item}_fact"
        relations = "|".join(iri("relation", relation) for relation in query.subject_of)
        return subselect(f"DISTINCT {item}", [f"{item} {relations} {fact} .", *self._holding(fact)])

    def _hops(self, parent: Steps) -> Lines:
        """Nest each hop in the one before, so that it is tried only if that one succeeds."""
        lines = []
        for path, node in self._nodes.items():
            if path and path[:-1] == parent:
                step, fact, near = path[-1], f"{node}_fact", self._nodes[parent]
                subject, object_ = (node, near) if step.inverse else (near, node)
                body = [
                    f"{subject} {iri('relation', step.relation)} {fact} .",
                    f"{fact} p:object {object_} .",
                    *self._holding(fact),
                ]
                for (dated, side), day in self._days.items():
                    if dated == path:
                        body.append(f"OPTIONAL {{ {fact} p:{side}Day {day} }}")
                lines += block("OPTIONAL", [*body, *self._hops(path)])
        return lines

    def _holding(self, fact: str) -> Lines:
        since, until = self._period
        if since >= until:
            return ["FILTER(false)"]
        lines = []
        if until != FOREVER:
            lines += [f"{fact} p:start {fact}_start FILTER({fact}_start < {time_literal(until)})"]
        if since != ALWAYS:
            lines += [f"{fact} p:end {fact}_end FILTER({fact}_end > {time_literal(since)})"]
        return lines
