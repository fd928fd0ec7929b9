"""The meta-trained inner loop against fine-tuning, and against training from nothing.

Every method gets the same questions of a new graph, labelled with their answers alone, and then
makes one guess at each probe. Each baseline's settings were chosen by `methods-development`.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.parser.samples import NOW
from benchmarks.queries.graphs import OVERNIGHT, OVERNIGHT_DEVELOPMENT
from benchmarks.queries.meta_training import meta_learned
from benchmarks.queries.offline import Asked, Domain, adapted, domains_of
from benchmarks.targets import Target, above
from pliant.adapters.model_provider import BundledModels
from pliant.models.graph.store import Graph
from pliant.models.nlu.adaptation import Adaptation
from pliant.models.nlu.parser import RANKING_BUDGET, Parser
from pliant.models.nlu.reranking import UNTRAINED
from pliant.models.query.executor import Executor
from pliant.models.training.parser.descent import MetaParameters
from pliant.models.training.parser.evidence import WIDE_BEAM, Judge, right_among
from pliant.models.training.parser.examples import Example, collate, example_of
from pliant.models.training.parser.inner_loop import AdaptationTrainer
from pliant.models.training.parser.pretraining import Plan, initial_weights, pretrain

SIZES = (8, 32)
OURS = "meta-trained inner loop"
SHIPPED = "as shipped"

_BATCH = 16
_RESAMPLES = 10_000

Learner = Callable[[Parser, Domain, Sequence[Asked]], tuple[Parser, Adaptation | None]]


def inner_loop(
    steps: MetaParameters | None, parser: Parser, domain: Domain, labelled: Sequence[Asked]
) -> tuple[Parser, Adaptation | None]:
    """Fit the rows alone, with these step sizes or with plain ones."""
    trainer = AdaptationTrainer(domain.graph, UTC, steps, fine_tunes=False)
    return parser, adapted(parser, trainer, labelled)


def as_shipped(
    parser: Parser, domain: Domain, labelled: Sequence[Asked]
) -> tuple[Parser, Adaptation | None]:
    return parser, adapted(parser, AdaptationTrainer(domain.graph, UTC), labelled)


def whole_network(
    plan: Plan, is_pretrained: bool, parser: Parser, domain: Domain, labelled: Sequence[Asked]
) -> tuple[Parser, Adaptation | None]:
    """Train every weight of the network, from the shipped values or from random ones.

    Unlike the stream's `fine_tune`, this replays nothing, which makes it the plain baseline.
    A random network finds no query for an answer, so it is given those that the shipped one finds.
    """
    torch.manual_seed(0)
    start = initial_weights(plan, parser.vectors.width, len(parser.vocabulary))
    if is_pretrained:
        start = {name: torch.tensor(parser.weights[name]) for name in start}
    rng, examples = random.Random(0), _examples(parser, domain.graph, tuple(labelled))
    if examples:
        batches = ([collate(rng.choices(examples, k=_BATCH))] for _ in range(plan.steps))
        start = pretrain(start, batches, plan, torch.device("cpu"))
    weights = {name: tensor.numpy() for name, tensor in start.items()}
    return parser.with_weights(weights | ({} if is_pretrained else {"reranker": UNTRAINED})), None


def _fine_tuned(steps: int, rate: float) -> Learner:
    return partial(whole_network, Plan(steps, learning_rate=rate, label_dropout=0.1), True)


def _from_nothing(steps: int, rate: float) -> Learner:
    return partial(whole_network, Plan(steps, learning_rate=rate, label_dropout=0.1), False)


def _baselines(size: int) -> dict[str, Learner]:
    return {
        "inner loop by plain steps": partial(inner_loop, None),
        "fine-tuning of the whole network": _fine_tuned(30, {8: 3e-4, 32: 1e-3}[size]),
        "training from nothing": _from_nothing(80, 6e-3),
        SHIPPED: as_shipped,
    }


def _settings_to_try(size: int) -> dict[str, Learner]:
    return {
        "inner loop by plain steps": partial(inner_loop, None),
        **{f"fine-tuning at {rate}": _fine_tuned(30, rate) for rate in (3e-4, 1e-3)},
        **{f"from nothing at {rate}": _from_nothing(80, rate) for rate in (2.5e-3, 6e-3)},
    }


def first_guesses(parser: Parser, adaptation: Adaptation | None, domain: Domain) -> list[bool]:
    """Return whether the likeliest query of each probe gives the right answer."""
    executor, marks = Executor(domain.graph, NOW, budget=RANKING_BUDGET), []
    for question, label, _ in domain.probes:
        encoded = parser.encode(question, None, domain.graph, NOW, UTC)
        guesses = parser.parse(encoded, executor, adaptation).hypotheses[:1] if encoded else []
        judge = Judge(label, executor)
        marks.append(any(judge.is_right(g.candidate.query, g.candidate.result) for g in guesses))
    return marks


def paired_interval(differences: Sequence[float]) -> tuple[float, float]:
    """Return the 95% bootstrap interval of the mean of paired differences, in points."""
    resampled = np.random.default_rng(0).choice(differences, (_RESAMPLES, len(differences)))
    low, high = np.percentile(100 * resampled.mean(axis=1), [2.5, 97.5])
    return float(low), float(high)


def measure(data: Path, quick: bool, development: bool = False) -> list[Target]:
    """Compare on Overnight's test graphs, or tune the baselines on its development graphs."""
    torch.set_flush_denormal(True)
    suite = OVERNIGHT_DEVELOPMENT if development else OVERNIGHT
    parser = BundledModels("english").parser()
    baselines = _settings_to_try if development else _baselines
    meta_trained: Learner = partial(inner_loop, meta_learned(parser, data))
    marks: dict[int, dict[str, list[float]]] = {size: defaultdict(list) for size in SIZES}
    for domain in domains_of(suite.shortened() if quick else suite, data):
        for size in SIZES:
            for name, learn in {OURS: meta_trained, **baselines(size)}.items():
                marks[size][name] += first_guesses(
                    *learn(parser, domain, domain.past[:size]), domain
                )
    return [target for size in SIZES for target in _compared(size, marks[size])]


def _compared(size: int, marks: Mapping[str, Sequence[float]]) -> list[Target]:
    print(f"methods, after {size}: % of first guesses right, and the lead of the {OURS}")
    targets = []
    for name, own in marks.items():
        line = f"  {name:<44}{100 * np.mean(own):5.1f}"
        if name != OURS:
            lead = np.subtract(marks[OURS], own, dtype=float).tolist()
            low, high = paired_interval(lead)
            line += f"  {100 * np.mean(lead):+5.1f} ({low:+.1f} to {high:+.1f})"
            if name != SHIPPED:
                title = f"methods, after {size}: least lead of meta-training over {name}"
                targets.append(above(title, low, 0))
        print(line, flush=True)
    return targets


@cache
def _examples(parser: Parser, graph: Graph, labelled: tuple[Asked, ...]) -> list[Example]:
    """Return each question with the likeliest derivation that gives its answer, if one does."""
    executor, examples = Executor(graph, NOW, budget=RANKING_BUDGET), []
    for question, label, _ in labelled:
        if encoded := parser.encode(question, None, graph, NOW, UTC):
            right = right_among(parser.derive(encoded, beam=WIDE_BEAM), Judge(label, executor))
            examples += [example_of(encoded.question, a, parser.vocabulary) for a in right[:1]]
    return examples
