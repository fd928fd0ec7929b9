import argparse
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.acceptance import Stages
from benchmarks.questions import TEST, VALIDATION
from benchmarks.sparring.seeds import measure
from benchmarks.sparring.trial import LIVE, OURS, TRAINED, WARM, Trial
from benchmarks.targets import Target, at_least, at_most, report, under
from pliant.models.training.adversarial.settings import SparringSettings
from tests.harness.processes import tests_pass


def show_users(trials: Sequence[Trial]) -> Target:
    names = ("sparring_success", "hardened", "perplexity", "diversity")
    means = {
        user: [fmean(each.users[user][name] for each in trials) for name in names]
        for user in trials[0].users
    }
    print("\n| User | The live head's success | The hardened one's | Perplexity | Diversity |")
    for user, cells in means.items():
        print("| {} | {:.1%} | {:.1%} | {:.0f} | {:.3f} |".format(user, *cells))
    lowered = 100 * (means[WARM][0] - means[TRAINED][0])
    return at_least("points by which the trained user beats its warm start", lowered, 10)


def show_heads(trials: Sequence[Trial]) -> Target:
    marks = {
        name: np.concatenate([np.array(each.marks[name], float) for each in trials])
        for name in trials[0].marks
    }
    print("\n| Head | Success | Less the live head's | Less ours | Wrong | Return | Utterances |")
    for name, own in marks.items():
        leads = (100 * (own - marks[other])[:, 0] for other in (LIVE, OURS))
        cells = " | ".join(f"{d.mean():+.1f} ± {1.96 * d.std() / len(d) ** 0.5:.1f}" for d in leads)
        right, wrong, earned, said = own.mean(axis=0)
        print(f"| {name} | {right:.1%} | {cells} | {wrong:.1%} | {earned:.3f} | {said:.2f} |")
    for name in marks:
        plain, hidden = np.mean([each.rehearsed[name] for each in trials], axis=0)
        print(f"{name}, in rehearsals: return {plain:.3f}, and {hidden:.3f} with no answer to find")
    gain = 100 * float((marks[OURS] - marks[LIVE])[:, 0].mean())
    return at_least("points gained with the independent user", gain, 5)


def show_arrivals(runs: Sequence[dict[str, Stages]]) -> Target:
    losses = []
    print("\n| Stage of arrivals | % right | % wrong | Turns |")
    for stage in runs[0][LIVE]:
        pairs = [
            [fmean(run[name][stage][key] for run in runs) for name in (LIVE, OURS)]
            for key in ("right", "wrong", "turns")
        ]
        print(f"| {stage} |", " | ".join("{:.2f} → {:.2f}".format(*each) for each in pairs), "|")
        losses.append(pairs[0][0] - pairs[0][1])
    return at_most("points lost on arrivals, at the worst stage", max(losses), 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks.sparring")
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--validation", action="store_true", help="on what may be tuned on")
    parser.add_argument("--processes", type=int, default=1)
    args = parser.parse_args()
    one = partial(measure, data=args.data, questions=VALIDATION if args.validation else TEST)
    plans = [SparringSettings(seed=seed) for seed in args.seeds]
    with ProcessPoolExecutor(args.processes, get_context("spawn")) as pool:
        trials, arrivals = zip(*pool.map(one, plans), strict=True)
    targets = [show_users(trials), show_heads(trials), show_arrivals(arrivals)]
    targets.append(
        under("the slowest default run, CPU-minutes", max(t.minutes for t in trials), 15)
    )
    tests = tests_pass(
        "frozen sides, GAE and the clipped loss, tests",
        "tests/sparring/test_ppo.py",
        "tests/sparring/test_rounds.py",
    )
    report([*targets, tests])


if __name__ == "__main__":
    main()
