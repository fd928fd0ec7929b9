"""The query parser against its targets: `make bench-questions DATA=folder`."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks.parts import DEVELOPMENT, Part, arguments_for, run_parts
from benchmarks.queries import cases, chinese, graphs
from benchmarks.queries.released import RELEASED, run_released
from benchmarks.targets import Target

NOT_ON_RELEASED = ("speed", "methods", "thresholds")  # these import Pliant's internal modules


def measure_lazily(module: str, *args: object, **kwargs: object) -> list[Target]:
    """Import a part only when it runs, since the released code lacks the modules it imports."""
    return list(import_module(f"benchmarks.queries.{module}").measure(*args, **kwargs))


def parts(data: Path, quick: bool, jobs: int) -> dict[str, Part]:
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
    parser = arguments_for(__doc__, parts(Path(), quick=False, jobs=1))
    parser.add_argument(
        "--released", action="store_true", help=f"measure commit {RELEASED} in place of this code"
    )
    args = parser.parse_args()
    if args.released:
        measure_released(args.data, args.only, args.quick, args.jobs)
    else:
        run_parts(parts(args.data, args.quick, args.jobs), args.only, args.quick)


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
