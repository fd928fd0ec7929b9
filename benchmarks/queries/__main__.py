"""The query parser against its targets: `make bench-questions DATA=folder`."""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks.queries import cases, chinese, graphs
from benchmarks.queries.released import RELEASED, run_released
from benchmarks.targets import Target, report

DEVELOPMENT = "-development"
NOT_ON_RELEASED = ("speed", "methods", "thresholds")  # these import Pliant's internal modules


def measure_lazily(module: str, *args: object, **kwargs: object) -> list[Target]:
    """Import a part only when it runs, since the released code lacks the modules it imports."""
    return list(import_module(f"benchmarks.queries.{module}").measure(*args, **kwargs))


def parts(data: Path, quick: bool, jobs: int) -> dict[str, Callable[[], list[Target]]]:
    """Return every part by its name. Those named `...-development` are for tuning."""
    arrivals = partial(measure_lazily, "arrivals", data, quick, jobs)
    return {
        "cases": partial(cases.measure, data),
        **{
            suite.title: partial(graphs.measure, suite, data, quick, jobs)
            for suite in (graphs.SPIDER, graphs.OVERNIGHT, graphs.OVERNIGHT_DEVELOPMENT)
        },
        "chinese": partial(chinese.measure, data, "test"),
        "chinese-development": partial(chinese.measure, data, "development"),
        "arrivals": arrivals,
        "arrivals-development": partial(arrivals, development=True),
        "speed": partial(measure_lazily, "speed", data, quick),
        "methods": partial(measure_lazily, "methods", data, quick),
        "methods-development": partial(measure_lazily, "methods", data, quick, development=True),
        "thresholds": partial(measure_lazily, "thresholds", data, quick),
    }


def main() -> None:
    names = list(parts(Path(), quick=False, jobs=1))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=names,
        default=[name for name in names if not name.endswith(DEVELOPMENT)],
    )
    parser.add_argument("--quick", action="store_true", help="small samples, for a first look")
    parser.add_argument("--jobs", type=int, default=1, help="graphs or seeds to run at once")
    parser.add_argument(
        "--released", action="store_true", help=f"measure commit {RELEASED} in place of this code"
    )
    args = parser.parse_args()
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")
    data = args.data.resolve()
    if args.released:
        measure_released(data, args.only, args.quick, args.jobs)
        return
    targets = []
    for name in args.only:
        started = time.monotonic()
        targets += parts(data, args.quick, args.jobs)[name]()
        print(f"{name} took {time.monotonic() - started:.0f} s\n", flush=True)
    if args.quick:
        targets = [target._replace(name=f"quick: {target.name}") for target in targets]
    report(targets)


def measure_released(data: Path, names: list[str], quick: bool, jobs: int) -> None:
    """Run the parts on the released code. `arrivals` does that itself, for its baseline."""
    others = []
    for name in names:
        if name.startswith("arrivals"):
            development = name.endswith(DEVELOPMENT)
            measure_lazily("arrivals", data, quick, jobs, development, baseline_only=True)
        elif name.startswith(NOT_ON_RELEASED):
            print(f"{name} is skipped: it cannot run on commit {RELEASED}", flush=True)
        else:
            others.append(name)
    if others:
        flags = ["--jobs", str(jobs), "--only", *others, *(["--quick"] if quick else [])]
        run_released([sys.executable, "-m", "benchmarks.queries", str(data), *flags], capture=False)


if __name__ == "__main__":
    main()
