"""The facts between entities as sparse matrices, with entities and relations numbered from 0.

A **hop** is a relation with a direction: `2 * relation` leads from subject to object, and
`hop ^ 1` is the reverse of `hop`. A **trait** is a hop with its target, such as "born in Oslo".
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pliant.models.embeddings import Encoder, Vectors, unit

Ints = NDArray[np.int64]

_MAX_NAME_LENGTH = 100


class Edges(NamedTuple):
    source: Ints
    hop: Ints
    target: Ints


@dataclass(frozen=True, eq=False)
class SparseGraph:
    facts: Ints  # (facts, 3) subject, relation and object, without duplicates
    names: Sequence[str]  # of the entities
    labels: Sequence[str]  # of the relations
    vectors: Vectors  # (entities, width) the names' embeddings, of unit length
    hub_degree: int = 300
    """An entity with more facts than this is a hub. No path passes through a hub."""

    def without(self, facts: Ints) -> Self:
        return replace(self, facts=self.facts[~self.is_among(self.facts, facts)])

    def is_among(self, facts: Ints, others: Ints) -> NDArray[np.bool]:
        """Return, for each of `facts`, whether `others` contains it."""
        place_values = np.array([len(self.names), len(self.names) ** 2, 1])
        return np.isin(facts @ place_values, others @ place_values)

    def facts_of(self, relation: int) -> Ints:
        return np.asarray(self.facts[self.facts[:, 1] == relation])

    @cached_property
    def edges(self) -> Edges:
        """Each fact in both directions, sorted by source."""
        subject, relation, object_ = self.facts.T
        source, target = np.concatenate([subject, object_]), np.concatenate([object_, subject])
        hop = np.concatenate([2 * relation, 2 * relation + 1])
        order = np.argsort(source, kind="stable")
        return Edges(source[order], hop[order], target[order])

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.edges.source, minlength=len(self.names))

    @cached_property
    def edge_offsets(self) -> Ints:
        """The index in `edges` of each entity's first edge."""
        return np.cumsum(self.degrees) - self.degrees

    @cached_property
    def link_counts(self) -> csr_array:
        """(entities, entities): how many facts join each pair."""
        return self._count_matrix(self.edges.source, self.edges.target, len(self.names))

    @cached_property
    def traits(self) -> csr_array:
        """(entities, traits): 1 where the entity has the trait."""
        source, hop, target = self.edges
        distinct, columns = np.unique(hop * len(self.names) + target, return_inverse=True)
        return self._count_matrix(source, columns, len(distinct))

    @cached_property
    def entities_by_trait(self) -> csr_array:
        return self.traits.T.tocsr()

    @cached_property
    def profiles(self) -> csr_array:
        """`traits` weighted by inverse document frequency (IDF), in rows of unit length."""
        idf = np.log(len(self.names) / np.diff(self.entities_by_trait.indptr)).astype(np.float32)
        weighted = self.traits * idf
        return (weighted / np.sqrt((weighted**2).sum(1) + 1e-9)[:, None]).tocsr()

    @cached_property
    def profiles_by_trait(self) -> csr_array:
        return self.profiles.T.tocsr()

    def adjacency(self, hop: int, skip_hubs: bool = False) -> csr_array:
        """Return the hop's (entities, entities) matrix. With `skip_hubs`, no edge leaves a hub."""
        if (hop, skip_hubs) not in self._adjacencies:
            edges = self._edges_by_hop
            first, last = np.searchsorted(edges.hop, [hop, hop + 1])
            source, target = edges.source[first:last], edges.target[first:last]
            kept = self.degrees[source] <= (self.hub_degree if skip_hubs else np.inf)
            matrix = self._count_matrix(source[kept], target[kept], len(self.names))
            self._adjacencies[hop, skip_hubs] = matrix
        return self._adjacencies[hop, skip_hubs]

    def type_similarity(self, hop: int) -> Vectors:
        """Return each entity's cosine with the hop's typical source, judged by all other hops."""
        typical = self._types[np.flatnonzero(np.diff(self.adjacency(hop).indptr))].sum(0)
        typical[hop] = 0
        return np.asarray(self._types @ unit(typical), np.float32)

    @cached_property
    def _types(self) -> csr_array:
        """(entities, hops), in unit rows. The hops that leave an entity stand in for its type."""
        has_hop = self._count_matrix(self.edges.source, self.edges.hop, 2 * len(self.labels)).sign()
        return (has_hop / np.sqrt(has_hop.sum(1) + 1e-9)[:, None]).tocsr()

    @cached_property
    def _adjacencies(self) -> dict[tuple[int, bool], csr_array]:
        return {}

    @cached_property
    def _edges_by_hop(self) -> Edges:
        order = np.argsort(self.edges.hop, kind="stable")
        return Edges(*(column[order] for column in self.edges))

    def _count_matrix(self, rows: Ints, columns: Ints, width: int) -> csr_array:
        cells = rows.astype(np.int32), columns.astype(np.int32)
        return csr_array((np.ones(len(rows), np.float32), cells), (len(self.names), width))


def embed_names(names: Sequence[str], encoder: Encoder) -> Vectors:
    return unit(encoder.encode([name[:_MAX_NAME_LENGTH] for name in names]))
