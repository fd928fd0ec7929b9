import argparse
import gc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.questions import TEST, VALIDATION
from benchmarks.release import canaries, falls, poison
from benchmarks.targets import Target, report
from tests.harness.processes import tests_pass

_TESTED = {
    "after `forget`, the user's words are in no file: tests": "tests/adapters/test_forgetting.py",
    "a canary fails while awaiting approval, or has no traffic: tests": (
        "tests/streams/controller/test_rollout.py -m fault"
    ),
    "the runbook's commands close the incident: tests": "tests/docs/test_runbook.py",
}


def main() -> None:
    parts: dict[str, Callable[[], list[Target]]] = {
        "canaries": lambda: canaries.measure(pool, range(first, first + args.runs)),
        "falls": lambda: falls.measure(pool, range(first, first + max(1, args.runs // 5))),
        "poison": lambda: poison.measure(pool, questions, args.seeds),
        "tests": lambda: [tests_pass(name, *which.split()) for name, which in _TESTED.items()],
    }
    parser = argparse.ArgumentParser(prog="benchmarks.release")
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--validation", action="store_true", help="use the data for tuning")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    questions = args.data.resolve() / (VALIDATION if args.validation else TEST)
    first = args.seeds[0] * args.runs + args.validation * 10**6
    gc.set_threshold(200_000)  # as in a worker
    with ProcessPoolExecutor() as pool:
        report([target for name in args.only for target in parts[name]()])


if __name__ == "__main__":
    main()
