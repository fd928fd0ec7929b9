"""Tune every method on validation data, run all on the same splits, and tabulate them."""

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
from benchmarks.fewshot.trial import COUNTS, Learner, Trial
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
_RIVALS: dict[str, tuple[Callable[[Trial, Any], Learner], Sequence[Any]]] = {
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
_SIMPLE = list(_RIVALS)[:6]


class Run(NamedTuple):
    scores: np.ndarray  # see Trial.score
    old_accuracy: float
    ms_a_task: float
    size: int


Runs = dict[int, list[Run]]
"""By the number of examples, one for each split."""


def measure(data: Path, questions: Path, seeds: Sequence[int], plot: Path) -> list[Target]:
    featurize = _shipped("english")
    tuning, trials = (
        [Trial(World(path, seed, Shape()), featurize) for seed in some]
        for path, some in ((data / VALIDATION, TUNING_SEEDS), (questions, seeds))
    )
    trained = {trial: ours.meta_trained(trial) for trial in trials}
    for trial, its_own in trained.items():  # every method is timed on cached features
        its_own([each.text for each in trial.examples[COUNTS[-1]].questions])
    own: dict[str, Callable[[Trial], Learner]] = {
        "Pliant": lambda trial: ours.inner_loop(trial, trained[trial]),
        "Pliant, before `pliant train`": partial(ours.inner_loop, featurize=featurize),
        "Pliant, no parent start": lambda trial: ours.inner_loop(trial, trained[trial], False),
        "no adaptation": lambda trial: ours.never_adapted(trial, trained[trial]),
    }
    results = {name: _run(make, trials, COUNTS) for name, make in own.items()}
    results |= {name: _tuned(*rival, tuning, trials) for name, rival in _RIVALS.items()}
    _tabulate(results)
    _plot({name: runs for name, runs in results.items() if not name.startswith("Pliant,")}, plot)
    print(
        "Old relations, % right, moving from ngram:", ours.alignment(trials[0], _shipped("ngram"))
    )

    milliseconds = ours.adaptation_ms(trials[0], trained[trials[0]])
    targets = [under("adapting one task, median ms", milliseconds, 20)]
    for count in (1, 4, 8):
        best = max(_SIMPLE, key=lambda name: _h(results[name][count]))
        ahead = _resampled(results["Pliant"][count]) - _resampled(results[best][count])
        low, high = np.percentile(ahead, [2.5, 97.5])
        print(f"After {count}, Pliant's lead over {best} is within {low:.1f} to {high:.1f}")
        name, bar = f"H after {count}, against {best}", _h(results[best][count])
        targets.append(above(name, _h(results["Pliant"][count]), bar))
    return targets


def _shipped(encoder: str) -> Featurizer:
    provider = BundledModels(encoder)
    base = provider.built_in_base()
    return Featurizer(base, provider.encoder(base.encoder))


def _run(make: Callable[[Trial], Learner], trials: Sequence[Trial], counts: Sequence[int]) -> Runs:
    runs: Runs = {count: [] for count in counts}
    for trial in trials:
        learn = make(trial)
        for count in counts:
            trial.featurize([each.text for each in trial.examples[count].questions])
            started = time.perf_counter()
            adapted = learn(trial.examples[count])
            ms = 1000 * (time.perf_counter() - started) / (len(trial.names) - trial.known)
            runs[count].append(
                Run(trial.score(adapted), trial.old_accuracy(adapted), ms, adapted.size)
            )
    return runs


def _tuned(
    method: Callable[[Trial, Any], Learner],
    settings: Sequence[Any],
    tuning: Sequence[Trial],
    trials: Sequence[Trial],
) -> Runs:
    """A rival gets its best setting for each number of examples."""

    def with_setting(setting: object) -> Callable[[Trial], Learner]:
        return lambda trial: method(trial, setting)

    tried = {setting: _run(with_setting(setting), tuning, COUNTS) for setting in settings}
    best = {count: max(tried, key=lambda each: _h(tried[each][count])) for count in COUNTS}
    print(f"Settings chosen: {best}", flush=True)
    runs: Runs = {}
    for setting in set(best.values()):
        runs |= _run(with_setting(setting), trials, [n for n in COUNTS if best[n] == setting])
    return runs


def _scores(runs: Sequence[Run]) -> np.ndarray:
    return np.concatenate([run.scores for run in runs])


def _h(runs: Sequence[Run]) -> float:
    return float(harmonic(*_scores(runs).mean(axis=0)))


def _resampled(runs: Sequence[Run]) -> np.ndarray:
    """H over draws of the new relations. Every method gets the same draws."""
    scores = _scores(runs)
    draws = np.random.default_rng(0).integers(len(scores), size=(_RESAMPLES, len(scores)))
    return np.array([harmonic(*means) for means in scores[draws].mean(axis=1)])


def _tabulate(results: dict[str, Runs]) -> None:
    print(f"\nH ± its 95% interval (accuracy, theft) after {COUNTS} examples. After the last:")
    print("% right on old relations, ms a task when 20 arrive together, and KB to fetch for one")
    for name, runs in results.items():
        cells = []
        for count in COUNTS:
            accuracy, interference = _scores(runs[count]).mean(axis=0)
            margin = 1.96 * _resampled(runs[count]).std()
            cells.append(
                f"{_h(runs[count]):.1f} ± {margin:.0f} ({accuracy:.0f}, {interference:.0f})"
            )
        old, ms, size = (
            statistics.fmean(column) for column in list(zip(*runs[COUNTS[-1]], strict=True))[1:]
        )
        print(f"| {name} | {' | '.join(cells)} | {old:.1f} | {ms:.1f} | {size / 1000:.0f} |")


def _plot(results: dict[str, Runs], path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes, places = figure.subplots(), range(len(COUNTS))
    for name, runs in results.items():
        width = 3 if name == "Pliant" else 1
        axes.plot(places, [_h(runs[n]) for n in COUNTS], marker=".", linewidth=width, label=name)
    bands = [np.percentile(_resampled(results["Pliant"][n]), [2.5, 97.5]) for n in COUNTS]
    axes.fill_between(places, *np.transpose(bands), alpha=0.15)
    axes.set_xticks(places, list(map(str, COUNTS)))
    axes.set(xlabel="examples of each new relation", ylabel="H", ylim=(35, 100))
    figure.legend(loc="outside right center")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Software": None})
    print(f"The plot is in {path}")
