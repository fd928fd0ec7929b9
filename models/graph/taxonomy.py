"""Relations, and how they descend from one another."""

import difflib
from collections.abc import Callable, Iterable

from pliant.models.errors import InputError
from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import is_path, path_of
from pliant.models.text import is_chinese, name_key

GENERAL = "general"
"""The cluster of all relations that have no parent."""


class Taxonomy:
    """Immutable, so that what is derived from it can be cached. Parents may form cycles."""

    def __init__(self, relations: Iterable[Relation] = ()) -> None:
        self.relations = {relation.id: relation for relation in relations}
        self._children: dict[str, set[str]] = {}
        for child in self.relations.values():
            if child.parent:
                self._children.setdefault(child.parent, set()).add(child.id)

    def __getitem__(self, relation: str) -> Relation:
        """A path of several hops is named after them.

        >>> from pliant.models.graph.paths import path_key
        >>> Taxonomy()[path_key(["sequel", "director"])].title
        'director of sequel'
        """
        if is_path(relation):
            titles = [self[hop].title for hop in path_of(relation)]
            label = "的".join(titles) if is_chinese(titles[0]) else " of ".join(reversed(titles))
            return Relation(relation, label)
        return self.relations.get(relation) or Relation(relation)

    def find(self, name: str) -> str:
        """The relation that a person means, by its id or its label."""
        if name in self.relations:
            return name
        fitting = [
            each.id
            for each in self.relations.values()
            if name_key(name) in (name_key(each.id), name_key(each.title))
        ]
        if len(fitting) == 1:
            return fitting[0]
        close = " or ".join(fitting or difflib.get_close_matches(name, self.relations, cutoff=0.5))
        hint = f"did you mean {close}?" if close else "send its facts, or declare it, first"
        raise InputError(f"{name!r:.100} does not name one relation of the graph: {hint}")

    def kin(self, relation: str) -> list[list[str]]:
        """Each ancestor with its other children, nearest first.

        >>> crew = [Relation("composer", parent="crew"), Relation("editor", parent="crew")]
        >>> Taxonomy(crew).kin("composer")
        [['crew', 'editor']]
        """
        ancestors = _line_of(relation, self.relations.get)[1:]
        return [sorted({each, *self._children[each]} - {relation}) for each in ancestors]


def cluster_of(key: str, declared: Callable[[str], Relation | None]) -> str:
    """The part of the graph that a relation or path is in: the top ancestor of its first hop."""
    line = _line_of(path_of(key)[0], declared)
    return line[-1] if len(line) > 1 else GENERAL


def _line_of(name: str, declared: Callable[[str], Relation | None]) -> list[str]:
    """A relation and then its ancestors, up to any cycle."""
    line = {name: None}
    while (relation := declared(name)) and relation.parent and relation.parent not in line:
        name = relation.parent
        line[name] = None
    return list(line)
