"""Training the ranker, the scorer and the head. None of them knows one relation from another."""

import random
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch

from pliant.models.errors import InputError
from pliant.models.link_prediction.calibrator import Judged, Task, meta_train
from pliant.models.link_prediction.cross_encoder import Scorer, fine_tune
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import Case, Inquiry
from pliant.models.link_prediction.ranker import Ranker, train_ranker
from pliant.models.link_prediction.shortlists import SHORTLISTED, shortlist
from pliant.models.link_prediction.sparse_graph import Numbers, Web
from pliant.models.link_prediction.training_episodes import (
    Exercise,
    asking_for,
    few_shot_exercises,
    triples,
    truth_of,
)
from pliant.models.link_prediction.verbalization import Sentence, Triple, corrupt, write_clause
from pliant.models.training.optimizer import Checkpointer, Tensors

LEAST_FACTS = 200

_HIDDEN_SHARE = 0.1
_FACTS_A_FEW_SHOT_TASK = 60
_LEAST_TASKS = 12
_HEAD_SHARE = 0.15
_CASES_A_TASK = 24


@dataclass(frozen=True)
class Proposer:
    ranker: Ranker
    scorer: Scorer
    head: Tensors

    def weights(self) -> Tensors:
        parts: dict[str, Mapping[str, torch.Tensor]] = {
            "ranker": dict(self.ranker.named_parameters()),
            "scorer": self.scorer.learned(),
            "head": self.head,
        }
        return {
            f"{part}.{name}": each.detach() for part in parts for name, each in parts[part].items()
        }


def hide_some(web: Web, count: int) -> tuple[Web, Numbers]:
    if len(web.facts) < LEAST_FACTS:
        raise InputError(
            f"the graph has {len(web.facts)} facts between entities, "
            f"and learning to propose more takes {LEAST_FACTS}"
        )
    count = min(count, int(_HIDDEN_SHARE * len(web.facts)))
    hidden = np.random.default_rng(0).permutation(web.facts)[:count]
    return web.without(hidden), hidden


def prepare(
    web: Web, hidden: Numbers, count: int, scorer: Scorer, checkpointer: Checkpointer, seed: int = 0
) -> tuple[Ranker, list[Case], list[Task]]:
    """Train the ranker and the scorer on `count` of the hidden facts.

    Returns the ranker, the cases that it practised on, and the tasks for the head.
    """
    chance, true = random.Random(seed), triples(web.facts) | triples(hidden)
    torch.manual_seed(seed)
    inquiry = cache(lambda relation: Inquiry(web, relation))
    sought = np.random.default_rng(seed).permutation(hidden)[:count]
    relations, cases = np.intersect1d(sought[:, 1], web.facts[:, 1]).tolist(), []
    for done, relation in enumerate(relations, 1):
        own = sought[sought[:, 1] == relation]
        cases += asking_for(inquiry(relation), own, 1 + len(own) // 3, chance)
        checkpointer.advance("paths", done, len(relations))
    chance.shuffle(cases)
    few_shot = list(
        few_shot_exercises(web, max(_LEAST_TASKS, count // _FACTS_A_FEW_SHOT_TASK), chance)
    )
    practice = cases + [case for each in few_shot for case in each.query]
    ranker = train_ranker(
        practice, truth_of(practice, [n.ends.tolist() for n in practice], true), checkpointer
    )

    # The head must meet the scorer on facts that the scorer has not learned.
    kept = 1 + int(_HEAD_SHARE * len(cases))
    exercises = few_shot + [
        Exercise([], cases[n:kept][:_CASES_A_TASK]) for n in range(0, kept, _CASES_A_TASK)
    ]
    chance.shuffle(exercises)
    unseen = {each.query.fact(end) for each in cases[:kept] for end in each.ends.tolist()}
    facts = sorted(triples(sought[np.isin(sought[:, 1], relations)]))
    fine_tune(
        scorer, list(_examples(cases[kept:], ranker, facts, unseen, true, chance)), checkpointer
    )
    tasks = []
    for support, query in exercises:
        taught = judge(support, ranker, scorer) if support else None
        tasks.append(Task(taught, judge(query, ranker, scorer, true)))
        checkpointer.advance("shortlists", len(tasks), len(exercises))
    return ranker, practice, tasks


def train(
    web: Web, hidden: Numbers, count: int, scorer: Scorer, checkpointer: Checkpointer
) -> Proposer:
    ranker, _, tasks = prepare(web, hidden, count, scorer, checkpointer)
    return Proposer(ranker, scorer, meta_train(tasks, checkpointer))


def judge(
    cases: Sequence[Case], ranker: Ranker, scorer: Scorer, true: Container[Triple] | None = None
) -> Judged:
    """Unless told what is true, only the end that each query wants is."""
    if true is None:
        true = {each.query.fact(each.query.wanted) for each in cases}
    shortlists = shortlist(cases, ranker, scorer)
    return Judged(shortlists, truth_of(cases, shortlists.ends.tolist(), true))


def _examples(
    cases: Sequence[Case],
    ranker: Ranker,
    facts: Sequence[Triple],
    unseen: Container[Triple],
    true: Container[Triple],
    chance: random.Random,
) -> Iterator[tuple[Sentence, bool]]:
    """For each query a true end, a false one from its shortlist, and now and then a corruption."""
    for case, order in zip(cases, ranker.rank(cases).argsort(descending=True).numpy(), strict=True):
        inquiry, ranked = (
            case.inquiry,
            [case.query.fact(n) for n in case.ends[order].tolist() if n != NONE],
        )
        found = [each for each in ranked if each in true and each not in unseen]
        rivals = [each for each in ranked[:SHORTLISTED] if each not in true]
        if not (found and rivals):
            continue
        fact = chance.choice(found)
        yield inquiry.sentence(*fact[::2]), True
        yield inquiry.sentence(*chance.choice(rivals)[::2]), False
        if chance.random() < 0.5 and (corrupted := corrupt(fact, rivals, facts, true, chance)):
            false, source = corrupted
            yield (
                inquiry.sentence(*source[::2])._replace(clause=write_clause(inquiry.web, *false)),
                False,
            )
