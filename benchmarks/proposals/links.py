"""Ranks on the standard test split, with ablations."""

from collections.abc import Sequence

import numpy as np

from benchmarks.proposals.graphs import Splits
from benchmarks.proposals.ranking import FilteredTests, ranks, reranked, summary
from pliant.models.link_prediction.features import NAME_FEATURES
from pliant.models.link_prediction.maml_head import head_logits
from pliant.models.link_prediction.queries import CandidateSet, RelationContext
from pliant.models.link_prediction.ranker import train_ranker
from pliant.models.link_prediction.shortlists import shortlist
from pliant.models.link_prediction.train import Scorer
from pliant.models.link_prediction.training_episodes import TrainingQueries, label_targets
from pliant.models.training.optimizer import Checkpointer


def measure(
    name: str, splits: Splits, count: int, scorer: Scorer, queries: TrainingQueries
) -> float:
    """Print each method's ranks, and return the MRR of the default, which has no reranker."""
    graph, filtered = splits.train, FilteredTests(np.concatenate([splits.valid, splits.test]))
    facts = np.random.default_rng(0).permutation(splits.test)[:count]
    contexts = [RelationContext(graph, relation) for relation in np.unique(facts[:, 1]).tolist()]
    pairs = [pair for c in contexts for pair in filtered.make(c, facts[facts[:, 1] == c.relation])]
    tests, nameless_tests = zip(*pairs, strict=True)
    sets = [test.candidates for test in tests]
    default = ranks(tests, scorer.ranker.score(sets).numpy())

    labels = label_targets(queries.for_ranker, queries.true)
    path_ranker = train_ranker(_without_names(queries.for_ranker), labels, Checkpointer())
    path_scores = path_ranker.score(_without_names([test.candidates for test in nameless_tests]))
    results = {"Pliant": default, "Paths alone": ranks(nameless_tests, path_scores.numpy())}
    if scorer.reranker:
        shortlists = shortlist(sets, scorer.ranker, scorer.reranker.encoder)
        for method, logits in {
            "With the reranker": head_logits(scorer.reranker.head, shortlists),
            "The language model alone, on the shortlist": shortlists.inputs[..., 1],
        }.items():
            results[method] = reranked(tests, default, shortlists.targets.numpy(), logits.numpy())
    print(f"\n| {name} | MRR | MR | Hits@1 | @3 | @10 |")
    for method, found in results.items():
        print(f"| {method} | {summary(found)} |", flush=True)
    return float((1 / default).mean())


def _without_names(sets: Sequence[CandidateSet]) -> list[CandidateSet]:
    is_kept = np.ones(sets[0].features.shape[1], np.float32)
    is_kept[NAME_FEATURES] = 0
    return [found._replace(features=found.features * is_kept) for found in sets]
