import argparse
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.questions import TEST
from benchmarks.speed import (
    growth,
    large_graph,
    learning,
    queries,
    scoring,
    serving,
    soak,
    starting,
    stores,
    versions,
)
from benchmarks.targets import Target, report

_QUICK_SCALE = 0.03
_NOT_IN_QUICK = ("stores", "serving", "learning", "soak")


def main() -> None:
    parts: dict[str, Callable[[], list[Target]]] = {
        "large-graph": lambda: large_graph.measure(scratch, int(10_000_000 * scale)),
        "queries": lambda: queries.measure(scratch, int(1_000_000 * scale)),
        "scoring": lambda: scoring.measure(scratch, args.quix_python, args.quick),
        "versions": lambda: versions.measure(scratch, 1800 if args.quick else 10_000),
        "growth": lambda: growth.measure(scratch, scale),
        "stores": lambda: stores.measure(int(1_000_000 * scale)),
        "serving": lambda: serving.measure(args.data / TEST, scratch),
        "learning": lambda: learning.measure(args.data / TEST),
        "starting": starting.measure,
        "soak": lambda: soak.measure(scratch, 30 * scale),
    }
    parser = argparse.ArgumentParser(prog="benchmarks.speed")
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts)
    parser.add_argument("--scale", type=float, help="a share of the full sizes")
    parser.add_argument("--quick", action="store_true", help="a sample, in under ten minutes")
    parser.add_argument("--quix-python", default=".venv-quix/bin/python", help="one with Quix")
    args = parser.parse_args()
    scale = args.scale or (_QUICK_SCALE if args.quick else 1)
    names = args.only or [name for name in parts if not (args.quick and name in _NOT_IN_QUICK)]
    logging.getLogger("aiokafka").setLevel(logging.ERROR)  # a new topic brings a few retries
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        report([target for name in names for target in parts[name]()])


if __name__ == "__main__":
    main()
