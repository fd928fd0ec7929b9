"""Filtered ranks, with ties averaged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.link_prediction.features import Survey
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import Case, Inquiry, Query, queries_about
from pliant.models.link_prediction.sparse_graph import Numbers

Ranks = NDArray[np.float64]


class Sought(NamedTuple):
    case: Case
    end: int
    rough_rank: float
    """If it is no candidate. The rough score then orders the rest."""


class Filter:
    """A query's other true ends do not compete."""

    def __init__(self, facts: Numbers) -> None:
        self._ends: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
        for query in queries_about(facts, is_wanted=True):
            self._ends[query.hop, query.start].add(query.wanted)

    def seek(self, inquiry: Inquiry, facts: Numbers) -> Iterator[tuple[Sought, Sought]]:
        """From both ends of each fact: with the names, and by paths alone."""
        queries = [
            each._replace(barred=[*self._ends[each.hop, each.start] - {each.wanted}])
            for each in queries_about(facts, is_wanted=True)
        ]
        for some, survey in inquiry.surveys(queries):
            both = (_sought(inquiry, some, each) for each in (survey, without_names(survey)))
            yield from zip(*both, strict=True)


def without_names(survey: Survey) -> Survey:
    return survey._replace(by_names=[np.zeros(1, np.float32)] * len(survey.by_names))


def rank_of(scores: Vectors, place: int) -> float:
    return float((scores > scores[place]).sum() + ((scores == scores[place]).sum() + 1) / 2)


def ranks(sought: Sequence[Sought], scores: Vectors) -> Ranks:
    """`scores` are of each query's candidates."""
    return np.array(
        [
            rank_of(own, int((case.ends == end).argmax())) if end in case.ends else rough_rank
            for (case, end, rough_rank), own in zip(sought, scores, strict=True)
        ]
    )


def reranked(sought: Sequence[Sought], before: Ranks, ends: Numbers, scores: Vectors) -> Ranks:
    """Only the shortlist changes its order."""
    return np.array(
        [
            rank_of(own, int((listed == each.end).argmax())) if each.end in listed else rank
            for each, rank, listed, own in zip(sought, before, ends, scores, strict=True)
        ]
    )


def summary(found: Ranks) -> str:
    """The interval treats the two queries of a fact as one."""
    error = 1.96 * (1 / found).std() / (len(found) / 2) ** 0.5
    hits = " | ".join(f"{(found <= k).mean():.3f}" for k in (1, 3, 10))
    return f"{(1 / found).mean():.3f} ± {error:.3f} | {found.mean():.0f} | {hits}"


def average_precision(is_true: NDArray[np.bool], scores: Vectors) -> float:
    """Of equal scores, the false come first."""
    ordered = is_true[np.lexsort((is_true, -scores))]
    return float((ordered.cumsum() / np.arange(1, len(ordered) + 1))[ordered].mean())


def _sought(inquiry: Inquiry, queries: Sequence[Query], survey: Survey) -> Iterator[Sought]:
    for query, rough, ends, signs in zip(
        queries, survey.rough(), *survey.candidates(), strict=True
    ):
        case = Case(inquiry, query._replace(wanted=NONE), ends, signs)
        yield Sought(case, query.wanted, max(rank_of(rough, query.wanted), len(ends) + 1))
