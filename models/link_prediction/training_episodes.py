"""Hiding facts, so that finding them again can be practised."""

import random
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import Case, Inquiry, Query, queries_about
from pliant.models.link_prediction.sparse_graph import Numbers, Web
from pliant.models.link_prediction.verbalization import Triple

SHOTS = 5

_QUERIED_FACTS = 6
_GUESSED_SUBJECTS = 12
_RELATIONS_A_ROUND = 0.08
_MAX_ROUNDS = 12
_SUBJECTS = 300


class Exercise(NamedTuple):
    support: list[Case]
    query: list[Case]


def triples(facts: Numbers) -> set[Triple]:
    return {(subject, relation, object_) for subject, relation, object_ in facts.tolist()}


def truth_of(
    cases: Sequence[Case], ends: Sequence[Sequence[int]], true: Container[Triple]
) -> Tensor:
    pairs = zip(cases, ends, strict=True)
    return torch.tensor(
        [[n != NONE and case.query.fact(n) in true for n in own] for case, own in pairs]
    )


def asking_for(inquiry: Inquiry, hidden: Numbers, idle: int, chance: random.Random) -> list[Case]:
    """Also about `idle` subjects that merely look right, since most of those lack nothing."""
    subjects = inquiry.likely_subjects(_SUBJECTS)
    guesses = chance.sample(subjects, min(idle, len(subjects)))
    return list(
        inquiry.cases(queries_about(hidden) + [Query(2 * inquiry.relation, n) for n in guesses])
    )


def leaving_each_out(web: Web, relations: Sequence[int]) -> dict[int, list[Case]]:
    """A few facts of each relation, each sought as if it alone were missing."""
    cases: dict[int, list[Case]] = defaultdict(list)
    facts = [own[-SHOTS:] for own in map(web.facts_of, relations) if len(own) > 1]
    for place in range(max(map(len, facts), default=0)):
        hidden = np.array([own[place] for own in facts if place < len(own)])
        rest = web.without(hidden)
        for fact in hidden:
            queries = queries_about(fact[None], is_wanted=True)
            cases[int(fact[1])] += Inquiry(rest, int(fact[1])).cases(queries)
    return cases


def cut_down(web: Web, relations: Sequence[int], seed: int, shots: int = SHOTS) -> Web:
    """As if these relations had just arrived."""
    shuffle = np.random.default_rng(seed).permutation
    return web.without(np.concatenate([shuffle(web.facts_of(each))[shots:] for each in relations]))


def few_shot_exercises(web: Web, count: int, chance: random.Random) -> Iterator[Exercise]:
    sizes = np.bincount(web.facts[:, 1])
    eligible = np.flatnonzero(sizes >= SHOTS + _QUERIED_FACTS).tolist()
    at_once = min(len(eligible), 1 + int(_RELATIONS_A_ROUND * np.count_nonzero(sizes)))
    for round_ in range(min(_MAX_ROUNDS, -(-count // at_once)) if at_once else 0):
        relations = chance.sample(eligible, at_once)
        young = cut_down(web, relations, round_, chance.choice([3, SHOTS, SHOTS, 12]))
        support = leaving_each_out(young, relations)
        for relation in relations:
            own = web.facts_of(relation)
            missing = own[~np.isin(web.keys(own), web.keys(young.facts_of(relation)))]
            hidden = missing[chance.sample(range(len(missing)), min(len(missing), _QUERIED_FACTS))]
            yield Exercise(
                support[relation],
                asking_for(Inquiry(young, relation), hidden, _GUESSED_SUBJECTS, chance),
            )
