"""Conversations and learning against their targets: `make bench-conversations DATA=folder`."""

from functools import partial
from pathlib import Path

from benchmarks.conversations import (
    arrivals,
    cases,
    cosql,
    learning_curve,
    noisy_user,
    replacement,
)
from benchmarks.parts import Part, arguments_for, run_parts


def parts(data: Path, quick: bool, jobs: int) -> dict[str, Part]:
    """Return every part by its name. Those named `...-development` are for tuning."""
    given = (data, quick, jobs)
    return {
        "cosql": partial(cosql.measure, *given),
        "cases": partial(cases.measure, data),
        "arrivals": partial(arrivals.measure, *given),
        "arrivals-development": partial(arrivals.measure, *given, development=True),
        "noisy-user": partial(noisy_user.measure, *given),
        "noisy-user-development": partial(noisy_user.measure, *given, development=True),
        "replacement": partial(replacement.measure, *given),
        "learning-curve": partial(learning_curve.measure, *given),
    }


def main() -> None:
    args = arguments_for(__doc__, parts(Path(), quick=False, jobs=1)).parse_args()
    run_parts(parts(args.data, args.quick, args.jobs), args.only, args.quick)


if __name__ == "__main__":
    main()
