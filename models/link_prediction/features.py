"""What the graph's statistics say of each entity as the far end of a hop that is missing."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pliant.models.embeddings import Vectors, unit
from pliant.models.link_prediction.path_rules import Rules, walk
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.sparse_graph import Numbers, Web

CANDIDATES = 100
SIGNS = 29
NAME_SIGNS = [8, 9, 10, 24]
"""Those that rest on the names' vectors."""

_CELLS = 2_000_000  # of one dense sign
_SCEPTICISM = 4
_MAX_OUTCOMES = 3000  # a trait that leads to more says little, and costs much
_SAMPLED = 2000


class Candidates(NamedTuple):
    ends: Numbers  # (queries, CANDIDATES) filled up with NONE
    signs: Vectors  # (queries, CANDIDATES, SIGNS)


class Survey(NamedTuple):
    """Of some queries. Each array broadcasts to (queries, entities)."""

    by_paths: list[Vectors]
    by_names: list[Vectors]
    context: list[Vectors]
    is_barred: np.typing.NDArray[np.bool]

    def rough(self) -> Vectors:
        """A score with nothing learned in it, to pick the candidates by."""
        total = np.zeros(self.is_barred.shape, np.float32)
        for sign in (*self.by_paths, *self.by_names):
            open_sign = np.where(self.is_barred, np.float32(0), sign)
            total += open_sign / (open_sign.max(1, keepdims=True) + 1e-9)
        return np.where(self.is_barred, -np.inf, total + self.context[0] / 2)

    def candidates(self, wanted: Numbers | None = None) -> Candidates:
        """`wanted` has an end for each query that has to be among them, or NONE."""
        rough, count = self.rough(), min(CANDIDATES, self.is_barred.shape[1])
        if wanted is not None:
            rough[wanted != NONE, wanted[wanted != NONE]] = np.inf
        ends = np.argpartition(-rough, count - 1)[:, :count]
        places = np.arange(len(ends))[:, None], ends
        shares = [np.broadcast_to(n, rough.shape)[places] for n in (*self.by_paths, *self.by_names)]
        rest = [np.broadcast_to(each, rough.shape)[places] for each in self.context]
        signs = np.stack([*(np.log(each + 1e-4) / 3 + 1 for each in shares), *rest], -1)
        padding = (0, 0), (0, CANDIDATES - count)
        ends = np.pad(np.where(self.is_barred[places], NONE, ends), padding, constant_values=NONE)
        return Candidates(ends, np.pad(signs, (*padding, (0, 0))).astype(np.float32))


class Surveyor:
    """For one hop."""

    def __init__(self, web: Web, hop: int, rules: Rules) -> None:
        self._web, self._hop, self._rules = web, hop, rules
        self._known = web.adjacency(hop)
        self._starts = np.flatnonzero(np.diff(self._known.indptr))
        self._popularity = self._known.sum(0)

    def surveys(self, starts: Numbers, barred: Sequence[Sequence[int]]) -> Iterator[Survey]:
        """In batches. The start itself and its known ends are barred too."""
        size = max(1, _CELLS // len(self._web.names))
        for first in range(0, len(starts), size):
            some = starts[first : first + size]
            is_barred = self._known[some].toarray() > 0
            for row, start, others in zip(is_barred, some, barred[first:], strict=False):
                row[[start, *others]] = True
            (best, total), more = self._by_rules(some)
            by_paths = [best, total, *self._by_traits(some), self._popularity / self._known.nnz]
            yield Survey(by_paths, self._by_names(some), self._context(some) + more, is_barred)

    def _by_rules(self, starts: Numbers) -> tuple[list[Vectors], list[Vectors]]:
        width = len(self._web.names)
        best, second, total, paths = np.zeros((4, len(starts) * width), np.float32)
        for hops, reached in walk(self._web, starts, list(self._rules)[::-1]):
            cells = np.repeat(np.arange(len(starts)) * width, np.diff(reached.indptr))
            cells, trust = cells + reached.indices, self._rules[hops]
            second[cells], best[cells] = best[cells], trust
            total[cells] += trust
            paths[cells] += trust * np.log1p(reached.data)
        best, second, total, paths = (n.reshape(-1, width) for n in (best, second, total, paths))
        return [best, total], [np.sqrt(second), np.sqrt(paths)]

    def _by_traits(self, starts: Numbers) -> list[Vectors]:
        """Paths that end at a given entity: "who was born in Oslo tends to speak Norwegian"."""
        web, known = self._web, self._known[self._starts]
        own = web.traits[starts]
        used = np.unique(own.indices)
        used = used[(self._fellows[used] > 0) & (self._outcomes[used] <= _MAX_OUTCOMES)]
        outcomes = self._traits_of_starts[used] @ known
        onward = _divided(outcomes, self._fellows[used][:, None] + _SCEPTICISM)
        typical = self._known[starts] @ web.traits
        backward = _divided(typical, np.diff(web.bearers.indptr) + _SCEPTICISM)
        likeness = (web.profiles[starts] @ self._profiles_of_starts).toarray()
        likeness[starts[:, None] == self._starts] = 0
        votes = likeness**2 / ((likeness**2).sum(1, keepdims=True) + 1e-4)
        return [
            *((own[:, used] @ onward.power(n)).toarray() ** (1 / n) for n in (2, 6)),
            *((backward.power(n) @ web.bearers).toarray() ** (1 / n) for n in (2, 6)),
            votes @ known,
        ]

    def _by_names(self, starts: Numbers) -> list[Vectors]:
        """A like name, the end of a start with a like name, or a name like such ends'."""
        vectors = self._web.vectors
        likeness = vectors[starts] @ vectors.T
        votes = np.exp(20 * (likeness[:, self._starts] - 1)) * (starts[:, None] != self._starts)
        votes /= votes.sum(1, keepdims=True) + 1e-12
        expected = unit(votes @ self._names_of_ends)
        return [
            np.exp(6 * (likeness - 1)),
            votes @ self._known[self._starts] * np.float32(vectors.size > 0),
            np.exp(6 * (expected @ vectors.T - 1)),
        ]

    def _context(self, starts: Numbers) -> list[Vectors]:
        web = self._web
        of_starts = (np.log1p(np.diff(self._known.indptr)) / 2, self._fit[0], self._degrees)
        return [
            self._fit[1],
            self._degrees,
            np.log1p(self._popularity),
            web.links[starts].sign().toarray(),
            np.sqrt((web.profiles[starts] @ web.profiles_by_trait).toarray()),
            *(each[starts, None] for each in of_starts),
            *self._nature,
        ]

    @cached_property
    def _nature(self) -> list[Vectors]:
        """What kind of relation this is, since the ranker is never told which."""
        web, known = self._web, self._known
        near, far = (each[:: 1 + known.nnz // _SAMPLED] for each in known.nonzero())
        measures = (
            np.log(known.nnz) / 4,
            np.log(known.nnz / len(self._starts)) / 2,
            np.log(known.nnz / np.count_nonzero(self._popularity)) / 2,
            np.sqrt(max(self._rules.values(), default=0)),
            known[far, near].mean(),
            3 * (web.vectors[near] * web.vectors[far]).sum(1).mean(),
            np.sqrt(web.profiles[near].multiply(web.profiles[far]).sum(1).mean()),
            (self._popularity[far] > 1).mean(),
        )
        return [np.array([each], np.float32) for each in measures]

    @cached_property
    def _fit(self) -> tuple[Vectors, Vectors]:
        return self._web.resemblance(self._hop), self._web.resemblance(self._hop ^ 1)

    @cached_property
    def _degrees(self) -> Vectors:
        return np.asarray(np.log1p(self._web.degrees) / 3, np.float32)

    @cached_property
    def _traits_of_starts(self) -> csr_array:
        return self._web.traits[self._starts].T.tocsr()

    @cached_property
    def _names_of_ends(self) -> Vectors:
        return unit(self._known[self._starts] @ self._web.vectors)

    @cached_property
    def _outcomes(self) -> Numbers:
        return np.asarray(self._traits_of_starts @ np.diff(self._known.indptr)[self._starts])

    @cached_property
    def _fellows(self) -> Numbers:
        return np.asarray(np.diff(self._traits_of_starts.indptr))

    @cached_property
    def _profiles_of_starts(self) -> csr_array:
        return self._web.profiles[self._starts].T.tocsr()


def _divided(counts: csr_array, totals: Numbers) -> csr_array:
    return counts.multiply((1 / totals).astype(np.float32)).tocsr()
