"""Many tasks at once, and what a quicker encoder costs."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.fewshot import ours
from benchmarks.fewshot.trial import Trial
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


def try_encoder(world: World, name: str) -> Trial:
    base = (provider := BundledModels(name)).built_in_base()
    encoder = provider.encoder(base.encoder)
    trial = Trial(world, Featurizer(base, encoder))
    texts = [each.text for each in trial.history.questions[:500]]
    speeds = (lambda text: encoder.encode([text]), lambda text: embed([text], encoder))
    times = [f"{statistics.median(milliseconds(each, texts)):.3f}" for each in speeds]
    adapted = ours.inner_loop(trial, trial.featurize)(trial.examples[8])
    print(f"| {name} | {' | '.join(times)} | {trial.old_accuracy(adapted):.1f} |", flush=True)
    return trial


def measure(questions: Path) -> list[Target]:
    print("| Encoder | ms a question | With the n-grams | % of first guesses right |")
    world = World(questions, 0, Shape())
    *_, trial = (try_encoder(world, name) for name in ("ngram", "static", "english"))
    history, tasks = trial.history.questions, trial.names[:100]
    live = ModelBundle(0, trial.featurize, fit_all(trial.featurize, history, trial.taxonomy))
    everything = seconds_for(lambda: fit_all(trial.featurize, history, trial.taxonomy))
    together = seconds_for(lambda: fit_classifiers(tasks, history, live, trial.taxonomy))
    singly = seconds_for(
        lambda: [fit_classifiers([each], history, live, trial.taxonomy) for each in tasks]
    )
    print(
        f"100 tasks: {together:.2f} s together, {singly:.2f} s singly. All rows: {everything:.2f} s"
    )
    print(f"One task with 32 examples: {ours.adaptation_ms(trial, trial.featurize):.1f} ms")
    return [at_least("100 tasks together, times faster than one by one", singly / together, 4)]
