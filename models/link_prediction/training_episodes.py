"""Making training queries by hiding facts from the graph and asking for them."""

import random
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import (
    CandidateSet,
    LinkQuery,
    RelationContext,
    queries_for,
)
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph
from pliant.models.link_prediction.verbalization import Triple
from pliant.models.training.optimizer import Checkpointer

SHOTS = 5

_QUERIED_FACTS = 6
_DISTRACTORS = 12
_DISTRACTOR_POOL = 300
_RELATION_SHARE_PER_ROUND = 0.08
_MAX_ROUNDS = 12
_FACTS_PER_EPISODE = 60
_MIN_EPISODES = 12
_OPEN_QUERIES_PER_FACT = 7
_OPEN_POOL = 400
_MAX_OPEN_QUERIES = 2500  # for one relation
_OBJECTS_ONE_IN = 6


class RelationEpisode(NamedTuple):
    """A few-shot episode: the reranker adapts on `support` and is evaluated on `query`."""

    support: list[CandidateSet]
    query: list[CandidateSet]


class TrainingQueries(NamedTuple):
    """All that a link predictor is trained on."""

    facts: list[Triple]
    """The hidden facts that are asked for."""
    for_hidden: list[CandidateSet]
    open: list[CandidateSet]
    """Queries about plausible entities, drawn as in prediction."""
    episodes: list[RelationEpisode]
    true: set[Triple]

    @property
    def for_ranker(self) -> list[CandidateSet]:
        return self.for_hidden + [found for episode in self.episodes for found in episode.query]


def training_queries(
    graph: SparseGraph, hidden: Ints, max_queried: int, checkpointer: Checkpointer, seed: int = 0
) -> TrainingQueries:
    """Find the candidates for some of the `hidden` facts, which the graph must not have."""
    rng, known = random.Random(seed), hidden[np.isin(hidden[:, 1], graph.facts[:, 1])]
    queried = np.random.default_rng(seed).permutation(known)[:max_queried]
    relations = np.unique(graph.facts[:, 1]).tolist()
    open_count = 1 + _OPEN_QUERIES_PER_FACT * max_queried // len(relations)
    for_hidden, open_sets = list[CandidateSet](), list[CandidateSet]()
    for done, relation in enumerate(relations, 1):
        context, own = RelationContext(graph, relation), queried[queried[:, 1] == relation]
        for_hidden += query_hidden(context, own, 1 + len(own) // 3, rng)
        open_sets += context.candidate_sets(_open_queries(context, open_count, rng))
        checkpointer.advance("paths", done, len(relations))
    rng.shuffle(for_hidden)
    episodes = few_shot_episodes(graph, max(_MIN_EPISODES, len(queried) // _FACTS_PER_EPISODE), rng)
    true = triples(graph.facts) | triples(hidden)
    return TrainingQueries(sorted(triples(queried)), for_hidden, open_sets, list(episodes), true)


def _open_queries(context: RelationContext, count: int, rng: random.Random) -> list[LinkQuery]:
    """Draw plausible subjects, and a few objects, since users may ask about either."""
    queries, count = [], min(count, _MAX_OPEN_QUERIES)
    for is_backward, size in ((False, count), (True, count // _OBJECTS_ONE_IN)):
        pool, hop = (
            context.likely_sources(max(count, _OPEN_POOL), is_backward),
            2 * context.relation,
        )
        drawn = rng.sample(pool, min(size, len(pool)))
        queries += [LinkQuery(hop + is_backward, source) for source in drawn]
    return queries


def triples(facts: Ints) -> set[Triple]:
    return {(subject, relation, object_) for subject, relation, object_ in facts.tolist()}


def label_targets(
    sets: Sequence[CandidateSet], true: Container[Triple], targets: Tensor | None = None
) -> Tensor:
    """Return (queries, targets) flags: whether each target, or else each candidate, is true."""
    rows = [found.targets.tolist() for found in sets] if targets is None else targets.tolist()
    pairs = zip((found.query for found in sets), rows, strict=True)
    return torch.tensor(
        [[n != NONE and query.fact(n) in true for n in row] for query, row in pairs]
    )


def query_hidden(
    context: RelationContext, hidden: Ints, distractors: int, rng: random.Random
) -> list[CandidateSet]:
    """Query for the hidden facts, and for some plausible subjects, most of which lack nothing."""
    pool = context.likely_sources(_DISTRACTOR_POOL)
    subjects = rng.sample(pool, min(distractors, len(pool)))
    queries = queries_for(hidden) + [LinkQuery(2 * context.relation, n) for n in subjects]
    return list(context.candidate_sets(queries))


def leave_one_out(graph: SparseGraph, relations: Sequence[int]) -> dict[int, list[CandidateSet]]:
    """Return each relation's support set: a query for each of a few facts, hidden in turn."""
    support: dict[int, list[CandidateSet]] = defaultdict(list)
    by_relation = [facts[-SHOTS:] for facts in map(graph.facts_of, relations) if len(facts) > 1]
    for index in range(max(map(len, by_relation), default=0)):
        hidden = np.array([facts[index] for facts in by_relation if index < len(facts)])
        rest = graph.without(hidden)
        for fact in hidden:
            relation, queries = int(fact[1]), queries_for(fact[None], require_answer=True)
            support[relation] += RelationContext(rest, relation).candidate_sets(queries)
    return support


def keep_few_facts(
    graph: SparseGraph, relations: Sequence[int], seed: int, shots: int = SHOTS
) -> SparseGraph:
    """Return the graph with only `shots` random facts of each relation, as if it were new."""
    shuffle = np.random.default_rng(seed).permutation
    return graph.without(np.concatenate([shuffle(graph.facts_of(n))[shots:] for n in relations]))


def few_shot_episodes(
    graph: SparseGraph, count: int, rng: random.Random
) -> Iterator[RelationEpisode]:
    """Yield about `count` episodes, in rounds whose relations share one reduced graph."""
    sizes = np.bincount(graph.facts[:, 1])
    eligible = np.flatnonzero(sizes >= SHOTS + _QUERIED_FACTS).tolist()
    per_round = min(len(eligible), 1 + int(_RELATION_SHARE_PER_ROUND * np.count_nonzero(sizes)))
    for round_ in range(min(_MAX_ROUNDS, -(-count // per_round)) if per_round else 0):
        relations = rng.sample(eligible, per_round)
        reduced = keep_few_facts(graph, relations, round_, rng.choice([3, SHOTS, SHOTS, 12]))
        support = leave_one_out(reduced, relations)
        for relation in relations:
            facts = graph.facts_of(relation)
            missing = facts[~graph.is_among(facts, reduced.facts_of(relation))]
            if not len(missing):  # the round has kept all of the relation's few facts
                continue
            hidden = missing[rng.sample(range(len(missing)), min(len(missing), _QUERIED_FACTS))]
            query = query_hidden(RelationContext(reduced, relation), hidden, _DISTRACTORS, rng)
            yield RelationEpisode(support[relation], query)
