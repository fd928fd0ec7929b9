"""Tunes each baseline on validation data, runs all methods on the same splits, and compares them.

The score is H, the harmonic mean of accuracy on the new relations and 100 - interference.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks.fewshot import baselines, ours
from benchmarks.fewshot.split import COUNTS, Learner, Split
from benchmarks.fewshot.wabbit import wabbit
from benchmarks.fewshot.whole_network import fomaml
from benchmarks.questions import VALIDATION, Shape, World
from benchmarks.targets import Target, above, under
from pliant.adapters.model_provider import BundledModels
from pliant.models.relations.featurizer import Featurizer
from pliant.models.release.offline_gate import harmonic

TUNING_SEEDS = (10, 11)

_BIASES = (0.0, 1.0, 1.5, 2.0, 2.5, 3.0)
_RESAMPLES = 1000
_BASELINES: dict[str, tuple[Callable[[Split, Any], Learner], Sequence[Any]]] = {
    "parent only": (baselines.parent_only, (0.0, 2.0, 3.0, 4.0, 5.0, 6.0)),
    "label only": (baselines.label_only, _BIASES),
    "prototypes": (baselines.prototypes, _BIASES),
    "prototypes, then 40 steps": (
        baselines.prototypes_and_steps,
        list(product((0.3, 1.0), (1.0, 2.0, 3.0))),
    ),
    "plain fine-tuning": (baselines.fine_tuning, (1.0, 2.0, 4.0, 8.0, 16.0, 32.0)),
    "Vowpal Wabbit": (wabbit, list(product((0.5, 1.5), (8.0, 24.0, 72.0)))),
    "FOMAML on the whole network": (fomaml, list(product((1.0, 4.0), (1.0, 2.0, 3.0)))),
    "retraining everything": (baselines.retraining, list(product((0.03, 0.2), (1.0, 2.0, 3.0)))),
}
_SIMPLE = list(_BASELINES)[:6]


class Run(NamedTuple):
    scores: np.ndarray  # see Split.score
    old_accuracy: float
    ms_per_task: float
    size: int


Runs = dict[int, list[Run]]
"""For each number of examples, one run on each split."""


def measure(data: Path, questions: Path, seeds: Sequence[int], plot: Path) -> list[Target]:
    featurize = _shipped("english")
    tuning, splits = (
        [Split(World(path, seed, Shape()), featurize) for seed in some]
        for path, some in ((data / VALIDATION, TUNING_SEEDS), (questions, seeds))
    )
    trained = {split: ours.meta_trained(split) for split in splits}
    for split, featurizer in trained.items():  # every method is timed on cached features
        featurizer([q.text for q in split.examples[COUNTS[-1]].questions])
    own: dict[str, Callable[[Split], Learner]] = {
        "Pliant": lambda split: ours.inner_loop(split, trained[split]),
        "Pliant, before `pliant train`": partial(ours.inner_loop, featurize=featurize),
        "Pliant, no parent start": lambda split: ours.inner_loop(split, trained[split], False),
        "no adaptation": lambda split: ours.never_adapted(split, trained[split]),
    }
    results = {name: _run(make, splits, COUNTS) for name, make in own.items()}
    results |= {name: _tuned(*baseline, tuning, splits) for name, baseline in _BASELINES.items()}
    _tabulate(results)
    _plot({name: runs for name, runs in results.items() if not name.startswith("Pliant,")}, plot)
    migration = ours.alignment(splits[0], _shipped("ngram"))
    print("Old relations, % right, moving from ngram:", migration)

    milliseconds = ours.adaptation_ms(splits[0], trained[splits[0]])
    targets = [under("adapting one task, median ms", milliseconds, 20)]
    for count in (1, 4, 8):
        best = max(_SIMPLE, key=lambda name: _h_score(results[name][count]))
        lead = _bootstrap(results["Pliant"][count]) - _bootstrap(results[best][count])
        low, high = np.percentile(lead, [2.5, 97.5])
        print(f"After {count}, Pliant's lead over {best} is within {low:.1f} to {high:.1f}")
        name, bar = f"H after {count}, against {best}", _h_score(results[best][count])
        targets.append(above(name, _h_score(results["Pliant"][count]), bar))
    return targets


def _shipped(encoder: str) -> Featurizer:
    provider = BundledModels(encoder)
    base = provider.built_in_base()
    return Featurizer(base, provider.encoder(base.encoder))


def _run(make: Callable[[Split], Learner], splits: Sequence[Split], counts: Sequence[int]) -> Runs:
    runs: Runs = {count: [] for count in counts}
    for split in splits:
        learn = make(split)
        for count in counts:
            split.featurize([q.text for q in split.examples[count].questions])
            started = time.perf_counter()
            adapted = learn(split.examples[count])
            ms = 1000 * (time.perf_counter() - started) / (len(split.names) - split.known)
            runs[count].append(
                Run(split.score(adapted), split.old_accuracy(adapted), ms, adapted.size)
            )
    return runs


def _tuned(
    method: Callable[[Split, Any], Learner],
    settings: Sequence[Any],
    tuning: Sequence[Split],
    splits: Sequence[Split],
) -> Runs:
    """Run a baseline with the setting that is best on `tuning`, for each number of examples."""

    def with_setting(setting: object) -> Callable[[Split], Learner]:
        return lambda split: method(split, setting)

    tried = {setting: _run(with_setting(setting), tuning, COUNTS) for setting in settings}
    best = {count: max(tried, key=lambda s: _h_score(tried[s][count])) for count in COUNTS}
    print(f"Settings chosen: {best}", flush=True)
    runs: Runs = {}
    for setting in set(best.values()):
        runs |= _run(with_setting(setting), splits, [n for n in COUNTS if best[n] == setting])
    return runs


def _scores(runs: Sequence[Run]) -> np.ndarray:
    return np.concatenate([run.scores for run in runs])


def _h_score(runs: Sequence[Run]) -> float:
    return float(harmonic(*_scores(runs).mean(axis=0)))


def _bootstrap(runs: Sequence[Run]) -> np.ndarray:
    """Return H over resamples of the new relations. Every method gets the same resamples."""
    scores = _scores(runs)
    draws = np.random.default_rng(0).integers(len(scores), size=(_RESAMPLES, len(scores)))
    return np.array([harmonic(*means) for means in scores[draws].mean(axis=1)])


def _tabulate(results: dict[str, Runs]) -> None:
    print(f"\nH ± its 95% interval (accuracy, interference) after {COUNTS} examples")
    print("After the last: % right on old relations, ms a task if 20 arrive at once, and KB a task")
    for name, runs in results.items():
        cells = []
        for count in COUNTS:
            accuracy, interference = _scores(runs[count]).mean(axis=0)
            margin = 1.96 * _bootstrap(runs[count]).std()
            cells.append(
                f"{_h_score(runs[count]):.1f} ± {margin:.0f} ({accuracy:.0f}, {interference:.0f})"
            )
        old, ms, size = (
            statistics.fmean(column) for column in list(zip(*runs[COUNTS[-1]], strict=True))[1:]
        )
        print(f"| {name} | {' | '.join(cells)} | {old:.1f} | {ms:.1f} | {size / 1000:.0f} |")


def _plot(results: dict[str, Runs], path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes, positions = figure.subplots(), range(len(COUNTS))
    for name, runs in results.items():
        width = 3 if name == "Pliant" else 1
        axes.plot(
            positions, [_h_score(runs[n]) for n in COUNTS], marker=".", linewidth=width, label=name
        )
    bands = [np.percentile(_bootstrap(results["Pliant"][n]), [2.5, 97.5]) for n in COUNTS]
    axes.fill_between(positions, *np.transpose(bands), alpha=0.15)
    axes.set_xticks(positions, list(map(str, COUNTS)))
    axes.set(xlabel="examples of each new relation", ylabel="H", ylim=(35, 100))
    figure.legend(loc="outside right center")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Software": None})
    print(f"The plot is in {path}")
