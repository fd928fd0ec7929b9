import argparse
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.questions import TEST
from benchmarks.speed import growth, learning, scoring, serving, soak, starting, stores
from benchmarks.targets import Target, report


def main() -> None:
    parts: dict[str, Callable[[], list[Target]]] = {
        "scoring": lambda: scoring.measure(scratch, int(50_000 * args.scale)),
        "stores": lambda: stores.measure(int(1_000_000 * args.scale)),
        "serving": lambda: serving.measure(args.data / TEST, scratch),
        "learning": lambda: learning.measure(args.data / TEST),
        "starting": starting.measure,
        "growth": lambda: growth.measure(scratch, int(10_000_000 * args.scale)),
        "soak": lambda: soak.measure(scratch, 30 * args.scale),
    }
    parser = argparse.ArgumentParser(prog="benchmarks.speed")
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--scale", type=float, default=1, help="less for a quick look")
    args = parser.parse_args()
    logging.getLogger("aiokafka").setLevel(logging.ERROR)  # a new topic brings a few retries
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        report([target for name in args.only for target in parts[name]()])


if __name__ == "__main__":
    main()
