"""Link prediction for relations that were held out of training, given five facts each."""

import random
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.proposals.open_graph import outcomes_of, show_reliability
from benchmarks.proposals.ranking import FilteredTests, ranks, reranked
from benchmarks.targets import Target, under
from pliant.models.link_prediction.maml_head import (
    INNER_STEPS,
    HeadTask,
    adapt,
    head_logits,
    head_loss,
    inner_rates,
    meta_train,
)
from pliant.models.link_prediction.queries import RelationContext
from pliant.models.link_prediction.reranker import Reranker, label_shortlists
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph
from pliant.models.link_prediction.train import LinkPredictor
from pliant.models.link_prediction.training_episodes import keep_few_facts, leave_one_out, triples
from pliant.models.link_prediction.verbalization import Triple
from pliant.models.training.optimizer import Checkpointer, Tensors

_HELD_OUT = 20
_SIZES = range(60, 501)
_OVERLAP = 0.3
_FACTS_TESTED = 25
_STEPS = (0, 1, INNER_STEPS, 10, 30, 100)
_RATES = (0.003, 0.01, 0.03, 0.1, 0.3)


def choose_held_out(graph: SparseGraph, seed: int) -> tuple[list[int], list[int]]:
    """Return the relations to hold out, and their inverses and near-duplicates, which would leak.

    Two relations overlap if either shares 30% of its unordered entity pairs with the other.
    """
    relations = range(len(graph.labels))
    pairs = [{frozenset(pair) for pair in graph.facts_of(n)[:, ::2].tolist()} for n in relations]
    eligible = [n for n in relations if len(graph.facts_of(n)) in _SIZES]
    chosen, leaking = list[int](), set[int]()
    for relation in random.Random(seed).sample(eligible, len(eligible)):
        own = pairs[relation]
        overlapping = {
            n
            for n, other in enumerate(pairs)
            if len(own & other) >= _OVERLAP * min(len(own), len(other))
        }
        if len(chosen) < _HELD_OUT and relation not in leaking and overlapping.isdisjoint(chosen):
            chosen.append(relation)
            leaking |= overlapping
    return chosen, sorted(leaking - set(chosen))


def measure(
    graph: SparseGraph,
    unseen: Ints,
    relations: Sequence[int],
    model: LinkPredictor,
    reranker: Reranker | None,
    tasks: Sequence[HeadTask],
) -> list[Target]:
    """`graph` has all training facts of the relations, and `unseen` those of the other splits."""
    reduced, everything = keep_few_facts(graph, relations, 0), np.concatenate([graph.facts, unseen])
    supports = leave_one_out(reduced, relations)
    filtered, true = FilteredTests(everything), triples(everything)
    ranker = model.scorer.ranker
    methods = {"With MAML": reranker.head, "Without": _without_maml(tasks)} if reranker else {}
    reciprocals: dict[tuple[str, int], list[float]] = {(n, s): [] for n in methods for s in _STEPS}
    converged: dict[str, list[int]] = {name: [] for name in methods}
    ranker_alone = []
    for relation in relations:
        facts = everything[everything[:, 1] == relation]
        missing = np.random.default_rng(0).permutation(facts[~graph.is_among(facts, reduced.facts)])
        context = RelationContext(reduced, relation)
        tests = [test for test, _ in filtered.make(context, missing[:_FACTS_TESTED])]
        sets = [test.candidates for test in tests]
        before = ranks(tests, ranker.score(sets).numpy())
        ranker_alone += [*1 / before]
        if reranker is None:
            continue
        support = label_shortlists(supports[relation], ranker, reranker.encoder)
        query = label_shortlists(sets, ranker, reranker.encoder, true)
        for name, head in methods.items():
            by_step = [head]
            for _ in range(_STEPS[-1]):
                by_step.append(adapt(by_step[-1], support, 1))
            for steps in _STEPS:
                logits = head_logits(by_step[steps], query.shortlists).numpy()
                after = reranked(tests, before, query.shortlists.targets.numpy(), logits)
                reciprocals[name, steps] += [*1 / after]
            losses = np.array([float(head_loss(weights, query)) for weights in by_step])
            converged[name].append(int((losses <= 1.02 * losses.min()).argmax()))
    print(f"\n| MRR after steps | {' | '.join(map(str, _STEPS))} | Median steps to converge |")
    for name in methods:
        cells = " | ".join(f"{np.mean(reciprocals[name, steps]):.3f}" for steps in _STEPS)
        print(f"| {name} | {cells} | {statistics.median(converged[name]):g} |")
    print(f"The ranker alone: {np.mean(ranker_alone):.3f}", flush=True)
    seconds = _slowest_prediction(reduced, relations, model, true)
    return [under("proposals for one new relation, slowest s", seconds, 60)]


def _without_maml(tasks: Sequence[HeadTask]) -> Tensors:
    """Train on the same tasks with no inner loop, and pick the best step size on held-out ones."""
    plain = meta_train(tasks, Checkpointer(), inner_steps=0)
    held_out = [task for task in tasks[::5] if task.support]

    def loss(weights: Tensors) -> float:
        return sum(float(head_loss(adapt(weights, t.support, 10), t.query)) for t in held_out)

    return min((plain | {"rates": inner_rates(rate)} for rate in _RATES), key=loss)


def _slowest_prediction(
    graph: SparseGraph, relations: Sequence[int], model: LinkPredictor, true: set[Triple]
) -> float:
    seconds, outcomes = [], []
    for relation in relations:
        started = time.monotonic()
        uncached = replace(graph, facts=np.roll(graph.facts, -1, axis=0))  # has no matrices yet
        outcomes += outcomes_of(RelationContext(uncached, relation), model, true)
        seconds.append(time.monotonic() - started)
    show_reliability(outcomes)
    return max(seconds)
