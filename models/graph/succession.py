"""Which relations were replaced, merged into others or retired, and what took their places."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct

from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import path_key, path_of


class Succession(Struct, frozen=True):
    """Maps each relation that has ended to its successor, following chains to their ends.

    Links that form a cycle are ignored. If two relations claim one, the lower id gets it.

    >>> old, new = Relation("b", replaces=("a",)), Relation("c", merges=("b",))
    >>> succession = Succession.of([old, new, Relation("fax", retired=True)])
    >>> [succession.current(relation) for relation in ("a", "b", "c", "fax")]
    ['c', 'c', 'c', None]
    """

    successors: dict[str, str | None] = {}
    """None stands for a retired relation."""
    predecessors: dict[str, list[tuple[str, bool]]] = {}
    """Each relation's direct predecessors, and whether it merges rather than replaces them."""

    @classmethod
    def of(cls, relations: Iterable[Relation]) -> Self:
        links: dict[str, tuple[str, bool]] = {}
        retired = set()
        for relation in sorted(filter(declares_succession, relations), key=lambda r: r.id):
            for earlier in (*relation.merges, *relation.replaces):
                links.setdefault(earlier, (relation.id, earlier in relation.merges))
            if relation.retired:
                retired.add(relation.id)
        links = {earlier: link for earlier, link in links.items() if not _in_cycle(earlier, links)}
        succession = cls()
        for earlier in sorted(retired | links.keys()):
            last = earlier
            while last in links:
                last = links[last][0]
            succession.successors[earlier] = None if last in retired else last
        for earlier, (later, is_merge) in links.items():
            succession.predecessors.setdefault(later, []).append((earlier, is_merge))
        return succession

    def current(self, key: str) -> str | None:
        """Return what a relation or a `path_key` is called now, or None if a hop was retired."""
        if not self.successors:
            return key
        hops = [self.successors.get(hop, hop) for hop in path_of(key)]
        return None if None in hops else path_key([hop for hop in hops if hop is not None])

    def sources(self, relation: str) -> list[str]:
        """Return a relation and then all of its predecessors, nearest first."""
        found = [relation]
        for later in found:
            found += (earlier for earlier, _ in self.predecessors.get(later, ()))
        return found


def declares_succession(relation: Relation | None) -> bool:
    return relation is not None and bool(relation.replaces or relation.merges or relation.retired)


def _in_cycle(start: str, links: dict[str, tuple[str, bool]]) -> bool:
    seen, relation = set(), start
    while relation in links and relation not in seen:
        seen.add(relation)
        relation = links[relation][0]
    return relation == start
