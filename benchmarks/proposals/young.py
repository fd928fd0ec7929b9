"""Relations that training never met, given five facts each."""

import random
import statistics
import time
from collections.abc import Sequence

import numpy as np

from benchmarks.proposals.links import show_marks
from benchmarks.proposals.ranking import Filter, ranks, reranked
from benchmarks.targets import Target, under
from pliant.models.link_prediction.calibrator import (
    INNER_STEPS,
    Judged,
    Task,
    adapt,
    logits_of,
    loss_of,
    meta_train,
    rates_of,
)
from pliant.models.link_prediction.predict import Brief, propose
from pliant.models.link_prediction.queries import Inquiry
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.sparse_graph import Numbers, Web
from pliant.models.link_prediction.train import Proposer, judge
from pliant.models.link_prediction.training_episodes import cut_down, leaving_each_out, triples
from pliant.models.training.optimizer import Checkpointer, Tensors

_HELD_OUT = 20
_SIZES = range(60, 501)
_OVERLAP = 0.3
_FACTS_TESTED = 25
_STEPS = (0, 1, INNER_STEPS, 10, 30, 100)
_RATES = (0.003, 0.01, 0.03, 0.1, 0.3)
_PROPOSED_FOR = 6


def choose(web: Web, seed: int) -> tuple[list[int], list[int]]:
    """The relations to hold out, and their inverses and near-duplicates.

    Two are near if either shares 30% of its pairs of entities with the other, in any order.
    """
    pairs = [
        {frozenset(each) for each in web.facts_of(n)[:, ::2].tolist()}
        for n in range(len(web.labels))
    ]
    eligible = [n for n in range(len(pairs)) if len(web.facts_of(n)) in _SIZES]
    chosen, near = list[int](), set[int]()
    for relation in random.Random(seed).sample(eligible, len(eligible)):
        own = pairs[relation]
        twins = {
            n
            for n, other in enumerate(pairs)
            if len(own & other) >= _OVERLAP * min(len(own), len(other))
        }
        if len(chosen) < _HELD_OUT and relation not in near and twins.isdisjoint(chosen):
            chosen.append(relation)
            near |= twins
    return chosen, sorted(near - set(chosen))


def measure(
    web: Web, unseen: Numbers, relations: Sequence[int], proposer: Proposer, tasks: Sequence[Task]
) -> list[Target]:
    """`web` has these relations whole, and `unseen` their facts from the other splits."""
    young, everything = cut_down(web, relations, 0), np.concatenate([web.facts, unseen])
    supports, filter_, true = (
        leaving_each_out(young, relations),
        Filter(everything),
        triples(everything),
    )
    heads = {"With MAML": proposer.head, "Without": _without_maml(tasks)}
    reciprocals: dict[tuple[str, int], list[float]] = {(n, s): [] for n in heads for s in _STEPS}
    converged: dict[str, list[int]] = {name: [] for name in heads}
    unaided = []
    for relation in relations:
        own = everything[everything[:, 1] == relation]
        missing = np.random.default_rng(0).permutation(
            own[~np.isin(web.keys(own), web.keys(young.facts))]
        )
        sought = [
            each for each, _ in filter_.seek(Inquiry(young, relation), missing[:_FACTS_TESTED])
        ]
        cases = [each.case for each in sought]
        support = judge(supports[relation], proposer.ranker, proposer.scorer)
        query = judge(cases, proposer.ranker, proposer.scorer, true)
        before = ranks(sought, proposer.ranker.rank(cases).numpy())
        unaided += [*1 / before]
        for name, head in heads.items():
            path = _descent(head, support, _STEPS[-1])
            for steps in _STEPS:
                logits = logits_of(path[steps], query.shortlists).numpy()
                reciprocals[name, steps] += [
                    *1 / reranked(sought, before, query.shortlists.ends.numpy(), logits)
                ]
            losses = np.array([float(loss_of(each, query)) for each in path])
            converged[name].append(int((losses <= 1.02 * losses.min()).argmax()))
    print(f"\n| MRR after steps | {' | '.join(map(str, _STEPS))} | Median steps to converge |")
    for name in heads:
        cells = " | ".join(f"{np.mean(reciprocals[name, steps]):.3f}" for steps in _STEPS)
        print(f"| {name} | {cells} | {statistics.median(converged[name]):g} |")
    print(f"The ranker alone: {np.mean(unaided):.3f}", flush=True)
    return [
        under(
            "proposals for one new relation, slowest s",
            _proposing(young, relations, proposer, true),
            60,
        )
    ]


def _descent(head: Tensors, support: Judged | None, steps: int) -> list[Tensors]:
    path = [head]
    for _ in range(steps):
        path.append(adapt(path[-1], support, 1))
    return path


def _without_maml(tasks: Sequence[Task]) -> Tensors:
    """Trained on the same tasks with no inner loop, and then given the best rate for them."""
    plain = meta_train(tasks, Checkpointer(), inner_steps=0)
    heads = [plain | {"rates": rates_of(rate)} for rate in _RATES]
    tuning = [each for each in tasks[::5] if each.support]
    return min(
        heads,
        key=lambda head: sum(float(loss_of(adapt(head, n.support, 10), n.query)) for n in tuning),
    )


def _proposing(
    web: Web, relations: Sequence[int], proposer: Proposer, true: set[tuple[int, int, int]]
) -> float:
    seconds, marks, settings = [], [], ProposalSettings()
    for relation in relations[:_PROPOSED_FOR]:
        started = time.monotonic()
        found = propose(
            Inquiry(web.plus(web.facts[:1]), relation),
            proposer,
            Brief(settings.subjects, settings.least_belief),
        )
        seconds.append(time.monotonic() - started)
        marks += [(each.belief, (each.subject, relation, each.object) in true) for each in found]
    show_marks(marks)
    return max(seconds)
