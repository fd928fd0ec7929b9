"""A graph of entities as numbers and sparse matrices.

A **hop** is a relation with a direction: `2 * relation` forwards, and one more backwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pliant.models.embeddings import Encoder, Vectors, unit

Numbers = NDArray[np.int64]

_MAX_NAME = 100


class Edges(NamedTuple):
    """Each fact in both directions, ordered by the near end."""

    near: Numbers
    hop: Numbers
    far: Numbers


@dataclass(frozen=True, eq=False)
class Web:
    facts: Numbers  # (facts, 3) subject, relation and object, each fact once
    names: Sequence[str]
    labels: Sequence[str]
    vectors: Vectors  # (entities, width) of the names, of unit length
    hub_degree: int = 300
    """No path passes through an entity with more facts than this."""

    def without(self, facts: Numbers) -> Self:
        return replace(self, facts=self.facts[~np.isin(self.keys(self.facts), self.keys(facts))])

    def plus(self, facts: Numbers) -> Self:
        return replace(self, facts=np.concatenate([self.without(facts).facts, facts]))

    def keys(self, facts: Numbers) -> Numbers:
        subject, relation, object_ = facts.T
        return np.asarray((relation * len(self.names) + subject) * len(self.names) + object_)

    def facts_of(self, relation: int) -> Numbers:
        return np.asarray(self.facts[self.facts[:, 1] == relation])

    @cached_property
    def edges(self) -> Edges:
        subject, relation, object_ = self.facts.T
        near, far = np.concatenate([subject, object_]), np.concatenate([object_, subject])
        order = np.argsort(near, kind="stable")
        return Edges(
            near[order], np.concatenate([2 * relation, 2 * relation + 1])[order], far[order]
        )

    @cached_property
    def degrees(self) -> Numbers:
        return np.bincount(self.edges.near, minlength=len(self.names))

    @cached_property
    def first_edges(self) -> Numbers:
        return np.cumsum(self.degrees) - self.degrees

    @cached_property
    def links(self) -> csr_array:
        """How many facts join two entities."""
        return self._counted(self.edges.near, self.edges.far, len(self.names))

    @cached_property
    def traits(self) -> csr_array:
        """Entities by trait. A trait is a hop with its far end, such as "born in Oslo"."""
        near, hop, far = self.edges
        kinds, places = np.unique(hop * len(self.names) + far, return_inverse=True)
        return self._counted(near, places, len(kinds))

    @cached_property
    def bearers(self) -> csr_array:
        return self.traits.T.tocsr()

    @cached_property
    def profiles(self) -> csr_array:
        """The traits with the rare ones counting most, and each row of unit length."""
        rarity = np.log(len(self.names) / np.diff(self.bearers.indptr)).astype(np.float32)
        weighted = self.traits * rarity
        return (weighted / np.sqrt((weighted**2).sum(1) + 1e-9)[:, None]).tocsr()

    @cached_property
    def profiles_by_trait(self) -> csr_array:
        return self.profiles.T.tocsr()

    @cached_property
    def roles(self) -> csr_array:
        """Which hops leave each entity, in rows of unit length. It stands in for a type."""
        has = self._counted(self.edges.near, self.edges.hop, 2 * len(self.labels)).sign()
        return (has / np.sqrt(has.sum(1) + 1e-9)[:, None]).tocsr()

    def adjacency(self, hop: int, is_onward: bool = False) -> csr_array:
        """Onward from the middle of a path, no hub leads anywhere."""
        if (hop, is_onward) not in self._adjacencies:
            first, last = np.searchsorted(self._by_hop.hop, [hop, hop + 1])
            near, far = self._by_hop.near[first:last], self._by_hop.far[first:last]
            kept = self.degrees[near] <= (self.hub_degree if is_onward else np.inf)
            self._adjacencies[hop, is_onward] = self._counted(
                near[kept], far[kept], len(self.names)
            )
        return self._adjacencies[hop, is_onward]

    def resemblance(self, hop: int) -> Vectors:
        """How much each entity is of the kind that this hop leaves from, by its other hops."""
        typical = self.roles[np.flatnonzero(np.diff(self.adjacency(hop).indptr))].sum(0)
        typical[hop] = 0
        return np.asarray(self.roles @ unit(typical), np.float32)

    @cached_property
    def _adjacencies(self) -> dict[tuple[int, bool], csr_array]:
        return {}

    @cached_property
    def _by_hop(self) -> Edges:
        order = np.argsort(self.edges.hop, kind="stable")
        return Edges(*(column[order] for column in self.edges))

    def _counted(self, rows: Numbers, columns: Numbers, width: int) -> csr_array:
        places = rows.astype(np.int32), columns.astype(np.int32)
        return csr_array((np.ones(len(rows), np.float32), places), (len(self.names), width))


def ends_of(facts: Numbers, hop: int) -> Numbers:
    """Shape (facts, 2): the near and the far end of each, in that hop's direction."""
    return facts[:, [2, 0] if hop % 2 else [0, 2]]


def name_vectors(names: Sequence[str], encoder: Encoder) -> Vectors:
    return unit(encoder.encode([name[:_MAX_NAME] for name in names]))
