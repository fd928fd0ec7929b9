"""The whole learning loop against its targets: `make bench-loop DATA=folder`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import crashes, installs, latency
from benchmarks.acceptance import Stages, arrivals_command, mean_of_seeds
from benchmarks.questions import TEST, VALIDATION
from benchmarks.targets import Target, at_least, at_most, report, under
from tests.harness.processes import Broker, tests_pass


def named_targets(log: str, stages: Stages) -> list[Target]:
    """Return the targets for new relations that have meaningful names."""
    old_before, old_after = stages["old_before"]["right"], stages["old_after"]["right"]
    return [
        *right_targets(log, stages, (72, 82, 87)),
        at_most(f"{log}: new relations, % wrong after 32", stages["new_32"]["wrong"], 7),
        at_most(f"{log}: new relations, turns after 32", stages["new_32"]["turns"], 1.5),
        at_least(
            f"{log}: old relations, % right (lower of before, after)",
            min(old_before, old_after),
            90,
        ),
        at_most(f"{log}: old relations, points lost", old_before - old_after, 1),
    ]


def right_targets(name: str, stages: Stages, bounds: tuple[int, int, int]) -> list[Target]:
    """Require so many percent right after 0, 8 and 32 dialogues about each new relation."""
    return [
        at_least(
            f"{name}: new relations, % right after {seen}", stages[f"new_{seen}"]["right"], bound
        )
        for seen, bound in zip((0, 8, 32), bounds, strict=True)
    ]


def system_targets(questions: Path, scratch: Path) -> list[Target]:
    timed = latency.measure(questions, scratch)
    crashed = crashes.measure(scratch, event_count=100_000, kills=20)
    print(f"kill -9: {crashed}")
    return [
        under("delta to a bot using the version, median s", timed["delta_s"], 2),
        under("feedback to a bot using the version, median s", timed["feedback_s"], 2),
        under("reply, median ms", timed["reply_ms"], 15),
        tests_pass(
            "graph rules against brute force, tests passed", "tests/models/graph/test_rules.py"
        ),
        tests_pass("graph, learning, rewards and bots faults, tests passed", "-m", "fault"),
        at_most("kill -9, embedded: results lost or changed", crashed["differences"], 0),
        at_most("kill -9, embedded: events repeated", crashed["repeats"], 0),
        *(
            under(f"demo from a {source} install, s", seconds, 60)
            for source, seconds in installs.demo_seconds(scratch).items()
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument(
        "--validation", action="store_true", help="only the embedded runs, on the file for tuning"
    )
    args = parser.parse_args()
    questions = args.data.resolve() / (VALIDATION if args.validation else TEST)
    command = [*arrivals_command(args.data), str(questions)]

    named = mean_of_seeds("Embedded", command, args.seeds)
    opaque = mean_of_seeds("Embedded, opaque names", [*command, "--opaque"], args.seeds)
    targets = named_targets("embedded", named) + right_targets("opaque", opaque, (25, 69, 82))
    if not args.validation:
        with tempfile.TemporaryDirectory() as scratch:
            with Broker(Path(scratch, "kafka")) as broker:
                on_kafka = mean_of_seeds("Kafka", [*command, "--log", broker.url], args.seeds)
            gap = max(abs(on_kafka[stage]["right"] - named[stage]["right"]) for stage in named)
            targets += named_targets("kafka", on_kafka)
            targets.append(at_most("kafka against embedded: largest gap in % right", gap, 1.5))
            targets += system_targets(questions, Path(scratch))
    report(targets)


if __name__ == "__main__":
    main()
