"""Measures the gain from fitting many tasks at once, and the accuracy of quicker encoders."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.fewshot import ours
from benchmarks.fewshot.split import Split
from benchmarks.questions import Shape, World
from benchmarks.speed.serving import milliseconds
from benchmarks.targets import Target, at_least
from pliant.adapters.model_provider import BundledModels
from pliant.models.embeddings import embed
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.relations.few_shot import fit_classifiers
from pliant.models.training.relations.holdout import fit_all


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def try_encoder(world: World, name: str) -> Split:
    base = (provider := BundledModels(name)).built_in_base()
    encoder = provider.encoder(base.encoder)
    split = Split(world, Featurizer(base, encoder))
    texts = [q.text for q in split.history.questions[:500]]
    calls = (lambda text: encoder.encode([text]), lambda text: embed([text], encoder))
    times = [f"{statistics.median(milliseconds(call, texts)):.3f}" for call in calls]
    adapted = ours.inner_loop(split, split.featurize)(split.examples[8])
    print(f"| {name} | {' | '.join(times)} | {split.old_accuracy(adapted):.1f} |", flush=True)
    return split


def measure(questions: Path) -> list[Target]:
    print("| Encoder | ms a question | With the n-grams | % of first guesses right |")
    world = World(questions, 0, Shape())
    *_, split = (try_encoder(world, name) for name in ("ngram", "static", "english"))
    history, tasks = split.history.questions, split.names[:100]
    live = ModelBundle(0, split.featurize, fit_all(split.featurize, history, split.taxonomy))
    everything = seconds_for(lambda: fit_all(split.featurize, history, split.taxonomy))
    together = seconds_for(lambda: fit_classifiers(tasks, history, live, split.taxonomy))
    singly = seconds_for(
        lambda: [fit_classifiers([task], history, live, split.taxonomy) for task in tasks]
    )
    print(f"100 tasks: {together:.2f} s together, {singly:.2f} s singly. All: {everything:.2f} s")
    print(f"One task with 32 examples: {ours.adaptation_ms(split, split.featurize):.1f} ms")
    return [at_least("100 tasks together, times faster than one by one", singly / together, 4)]
