"""Asking one graph about one relation: candidates, and the words for each."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pliant.models.embeddings import Vectors
from pliant.models.link_prediction.features import Survey, Surveyor
from pliant.models.link_prediction.path_rules import Rules, mine_rules
from pliant.models.link_prediction.paths import NONE, kinds_of, paths_between
from pliant.models.link_prediction.sparse_graph import Numbers, Web
from pliant.models.link_prediction.verbalization import Sentence, write_clause, write_path

_PATHS_READ = 2
_MANY_OBJECTS = 1.2


class Query(NamedTuple):
    hop: int
    start: int
    barred: Sequence[int] = ()
    wanted: int = NONE
    """An end that has to be judged, however unlikely."""
    is_presumed: bool = False
    """Whether some end is taken to be missing. If not, the start may well lack none."""

    def fact(self, end: int) -> tuple[int, int, int]:
        subject, object_ = (end, self.start) if self.hop % 2 else (self.start, end)
        return subject, self.hop // 2, object_


class Case(NamedTuple):
    """A query with its candidates."""

    inquiry: "Inquiry"
    query: Query
    ends: Numbers
    signs: Vectors


class Inquiry:
    def __init__(self, web: Web, relation: int) -> None:
        self.web, self.relation = web, relation

    def cases(self, queries: Sequence[Query]) -> Iterator[Case]:
        """Those that go forwards come first."""
        for some, survey in self.surveys(queries):
            found = survey.candidates(np.array([each.wanted for each in some]))
            yield from (Case(self, *each) for each in zip(some, *found, strict=True))

    def surveys(self, queries: Sequence[Query]) -> Iterator[tuple[list[Query], Survey]]:
        for direction, rules in enumerate(self._rules):
            left = [each for each in queries if each.hop % 2 == direction]
            surveyor = Surveyor(self.web, 2 * self.relation + direction, rules)
            starts = np.array([each.start for each in left])
            for survey in surveyor.surveys(starts, [each.barred for each in left]):
                count = len(survey.is_barred)
                some, left = left[:count], left[count:]
                yield some, survey

    def likely_subjects(self, count: int) -> list[int]:
        """Those most like the relation's subjects. With one object each, only those without."""
        web, known = self.web, self.web.adjacency(2 * self.relation)
        has_one = np.diff(known.indptr) > 0
        kinship = web.profiles @ web.profiles[np.flatnonzero(has_one)].sum(0)
        fit = web.resemblance(2 * self.relation) + kinship / (2 * kinship.max() + 1e-9)
        fit[has_one & (known.nnz < _MANY_OBJECTS * has_one.sum())] = 0
        return [each for each in np.argsort(-fit, kind="stable")[:count].tolist() if fit[each] > 0]

    def reasons(self, subject: int, object_: int, count: int, brief: bool = False) -> list[str]:
        """One path of each of the most trusted kinds, through the rarest entities."""
        web, paths = self.web, paths_between(self.web, subject, object_)
        crowding = (web.degrees[paths.through] * (paths.through != NONE)).sum(1)
        order = np.argsort(crowding, kind="stable")
        kinds, firsts = np.unique(paths.kinds(web)[order], return_index=True)
        trust = np.array([self._trust.get(kind, 0.0) for kind in kinds.tolist()])
        best = order[firsts[np.lexsort((firsts, -trust))[:count]]]
        return [
            write_path(web, subject, object_, paths.hops[n], paths.through[n], brief) for n in best
        ]

    def sentence(self, subject: int, object_: int) -> Sentence:
        clause = write_clause(self.web, subject, self.relation, object_)
        return Sentence(clause, tuple(self.reasons(subject, object_, _PATHS_READ, brief=True)))

    @cached_property
    def _rules(self) -> tuple[Rules, Rules]:
        return mine_rules(self.web, self.relation)

    @cached_property
    def _trust(self) -> dict[int, float]:
        return {
            int(kinds_of(np.array([*hops, NONE, NONE][:3]), self.web)): trust
            for hops, trust in self._rules[0].items()
        }


def queries_about(facts: Numbers, is_wanted: bool = False) -> list[Query]:
    """For each fact, one from each of its ends."""
    return [
        Query(2 * relation + back, start, wanted=end if is_wanted else NONE, is_presumed=True)
        for subject, relation, object_ in facts.tolist()
        for back, (start, end) in enumerate([(subject, object_), (object_, subject)])
    ]
