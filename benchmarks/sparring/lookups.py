"""Adversarial training of the dialogue policy on logged lookups, pooled over seeds."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.acceptance import Stages
from benchmarks.heads import margin
from benchmarks.questions import TEST, VALIDATION
from benchmarks.sparring.experiment import LIVE, OURS, TRAINED, WARM, Results
from benchmarks.sparring.seeds import measure as run_seed
from benchmarks.targets import Target, at_least, at_most, under
from pliant.models.training.adversarial.settings import SparringSettings
from tests.harness.processes import tests_pass


def show_users(results: Sequence[Results]) -> Target:
    names = ("sparring_success", "trained_success", "perplexity", "diversity")
    means = {
        user: [fmean(run.users[user][name] for run in results) for name in names]
        for user in results[0].users
    }
    print("\n| User | The live policy's success | The trained one's | Perplexity | Diversity |")
    for user, cells in means.items():
        print("| {} | {:.1%} | {:.1%} | {:.0f} | {:.3f} |".format(user, *cells))
    lowered = 100 * (means[WARM][0] - means[TRAINED][0])
    return at_least("points by which the trained user beats its warm start", lowered, 10)


def show_heads(results: Sequence[Results]) -> Target:
    by_policy = {
        name: np.concatenate([np.array(run.scripted[name], float) for run in results])
        for name in results[0].scripted
    }
    print("\n| Policy | Success | Less the live one's | Less ours | Wrong | Return | Utterances |")
    for name, table in by_policy.items():
        leads = (100 * (table - by_policy[other])[:, 0] for other in (LIVE, OURS))
        cells = " | ".join(f"{d.mean():+.1f} ± {margin(d):.1f}" for d in leads)
        right, wrong, return_, utterances = table.mean(axis=0)
        print(
            f"| {name} | {right:.1%} | {cells} | {wrong:.1%} | {return_:.3f} | {utterances:.2f} |"
        )
    for name in by_policy:
        plain, hidden = np.mean([run.simulated[name] for run in results], axis=0)
        print(f"{name}, simulated: return {plain:.3f}, and {hidden:.3f} with no answer to find")
    gain = 100 * float((by_policy[OURS] - by_policy[LIVE])[:, 0].mean())
    return at_least("points gained with the scripted user", gain, 5)


def show_arrivals(runs: Sequence[dict[str, Stages]]) -> Target:
    losses = []
    print("\n| Stage of arrivals | % right | % wrong | Turns |")
    for stage in runs[0][LIVE]:
        pairs = [
            [fmean(run[name][stage][key] for run in runs) for name in (LIVE, OURS)]
            for key in ("right", "wrong", "turns")
        ]
        print(f"| {stage} |", " | ".join("{:.2f} → {:.2f}".format(*pair) for pair in pairs), "|")
        losses.append(pairs[0][0] - pairs[0][1])
    return at_most("points lost on arrivals, at the worst stage", max(losses), 0.5)


def measure(data: Path, seeds: Sequence[int], is_validation: bool, jobs: int) -> list[Target]:
    measure_seed = partial(run_seed, data=data, questions=VALIDATION if is_validation else TEST)
    plans = [SparringSettings(seed=seed) for seed in seeds]
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        results, arrivals = zip(*pool.map(measure_seed, plans), strict=True)
    targets = [show_users(results), show_heads(results), show_arrivals(arrivals)]
    targets.append(
        under("the slowest default run, CPU-minutes", max(run.minutes for run in results), 15)
    )
    tests = tests_pass(
        "frozen sides, GAE and the clipped loss, tests",
        "tests/models/training/test_ppo.py",
        "tests/models/training/test_adversarial.py",
    )
    return [*targets, tests]
