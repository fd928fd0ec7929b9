"""Measures learning against its targets and baselines: `make bench-policy DATA=folder`."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import heads
from benchmarks.acceptance import arrivals_command, mean_of_seeds
from benchmarks.fewshot import comparison
from benchmarks.kinds import evaluation
from benchmarks.loop import right_targets
from benchmarks.query_policy import evaluation as query_policy
from benchmarks.questions import TEST, VALIDATION
from benchmarks.targets import Target, at_least, at_most, report
from tests.harness.processes import ROOT


def arrival_targets(data: Path, questions: Path, seeds: Sequence[int]) -> list[Target]:
    """Run the arrivals benchmark after `pliant train`, with real and with opaque relation names."""
    command = [*arrivals_command(data), str(questions), "--train"]
    named = mean_of_seeds("After training", command, seeds)
    opaque = mean_of_seeds("After training, opaque names", [*command, "--opaque"], seeds)
    lost = named["old_before"]["right"] - named["old_after"]["right"]
    return [
        *right_targets("trained", named, (78, 87, 92)),
        at_most("trained: new relations, % wrong after 32", named["new_32"]["wrong"], 4),
        at_most("trained: new relations, turns after 32", named["new_32"]["turns"], 1.5),
        at_most("trained: old relations, points lost", lost, 0.5),
        at_least("opaque: new relations, % right after 8", opaque["new_8"]["right"], 78),
        at_least("opaque: new relations, % right after 32", opaque["new_32"]["right"], 88),
    ]


def main() -> None:
    def types() -> list[Target]:
        return evaluation.measure(data, not args.validation, args.seeds[0])

    parts: dict[str, Callable[[], list[Target]]] = {
        "queries": lambda: query_policy.measure(data, args.validation, args.quick),
        "arrivals": lambda: arrival_targets(data, questions, args.seeds),
        "methods": lambda: comparison.measure(data, questions, args.seeds, args.plot),
        "head": lambda: heads.measure(questions, args.seeds),
        "types": types,
        "training": lambda: [heads.time_full_training(data)],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--validation", action="store_true", help="use the data for tuning")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--plot", type=Path, default=ROOT / "build" / "few-shot.png")
    parser.add_argument("--quick", action="store_true", help="a sample of `queries` alone")
    args = parser.parse_args()
    data = args.data.resolve()
    questions = data / (VALIDATION if args.validation else TEST)
    report(
        [target for name in (["queries"] if args.quick else args.only) for target in parts[name]()]
    )


if __name__ == "__main__":
    main()
