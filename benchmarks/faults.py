"""Pliant under faults and bad input, against its targets: `make bench-faults`."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import ROOT, memory
from benchmarks.fault_injection import FaultInjector, all_faults
from benchmarks.parts import Part, arguments_for, run_parts
from benchmarks.robustness import targets as robustness
from benchmarks.targets import Target, at_least, at_most
from tests.harness.processes import Broker, tests_pass

BROKEN_WORKER = (sys.executable, "-m", "benchmarks.broken_worker")
OPERATIONS_SECTIONS = ("Delivery guarantee", "Limits", "Sizing", "Backup", "Upgrade")


def memory_targets(broker: Broker, scratch: Path) -> list[Target]:
    million = memory.measure(broker, scratch, 1_000_000, budget_mb=512)
    short, long = (memory.measure(broker, scratch, n, budget_mb=8) for n in (100_000, 400_000))
    print(f"A million open: {million}\nOn a small budget: {short}, then {long}", flush=True)
    return [
        at_least("dialogues open at once", million.open_dialogues, 1_000_000),
        at_most("peak memory with them, MB", million.megabytes, 2048),
        at_most(
            "peak memory behind four times the backlog, ratio",
            long.megabytes / short.megabytes,
            1.5,
        ),
    ]


def storm_targets(broker: Broker, scratch: Path) -> list[Target]:
    """Inject every fault into sound workers, and then kill deliberately broken ones."""
    with FaultInjector(broker, scratch / "sound", 200_000) as storm:
        found = storm.run(all_faults(kills=20))
    print(found, flush=True)
    with FaultInjector(broker, scratch / "broken", 40_000, program=BROKEN_WORKER) as storm:
        broken = storm.run([FaultInjector.kill_worker] * 4)
    print(f"With the commit order broken: {broken}", flush=True)
    return [
        at_least("events", found.events, 200_000),
        at_least("kill -9s", found.kills, 20),
        *(
            at_most(f"{name} that differ from a clean run", n, 0)
            for name, n in found.differences.items()
        ),
        at_most("version numbers with two contents", found.conflicting_versions, 0),
        at_most("failed turns of the bot", found.failed_bot_turns, 0),
        at_most("dialogues of the bot that got no reward", found.unrecorded_bot_turns, 0),
        at_most("garbage records not dead-lettered exactly once", found.garbage_unaccounted, 0),
        at_most("slowest recovery from kill -9, s", found.slowest_recovery, 20),
        at_most("slowest handover after SIGTERM, s", found.slowest_handover, 10),
        at_least(
            "differences caught with the commit order broken", sum(broken.differences.values()), 1
        ),
    ]


def kafka_faults() -> list[Target]:
    with tempfile.TemporaryDirectory() as scratch, Broker(Path(scratch, "kafka")) as broker:
        # Memory first: a child's peak counts what this process held when it forked.
        found = memory_targets(broker, Path(scratch)) + storm_targets(broker, Path(scratch))
    found.append(tests_pass("Kafka faults and SASL_SSL, tests passed", "tests/streams/kafka"))
    manual = (ROOT / "docs" / "how-to" / "operations.md").read_text(encoding="utf-8")
    sections = sum(f"\n## {title}\n" in manual for title in OPERATIONS_SECTIONS)
    return [*found, at_least("required sections in docs/how-to/operations.md", sections, 5)]


def parts(quick: bool, jobs: int) -> dict[str, Part]:
    return ({} if quick else {"kafka": kafka_faults}) | {
        "fuzzed-inputs": partial(robustness.fuzzed_inputs, quick, jobs),
        "fuzzed-events": partial(robustness.fuzzed_events, quick, jobs),
        "planted-bugs": partial(robustness.planted_bugs, quick),
        "hosts": robustness.hosts_and_clients,
        "server-memory": partial(robustness.server_memory, quick),
    }


def main() -> None:
    args = arguments_for(__doc__, parts(quick=False, jobs=1), needs_data=False).parse_args()
    chosen = parts(args.quick, args.jobs)
    run_parts(chosen, [name for name in args.only if name in chosen], args.quick)


if __name__ == "__main__":
    main()
