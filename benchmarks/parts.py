"""The command line of a benchmark that has several parts, of which any may be run alone."""

import argparse
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from benchmarks.targets import Target, report

DEVELOPMENT = "-development"
"""The ending of the parts that are for tuning. They run only if they are asked for."""

Part = Callable[[], list[Target]]


def arguments_for(
    description: str | None, names: Collection[str], needs_data: bool = True
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    if needs_data:
        parser.add_argument("data", type=lambda text: Path(text).resolve())
    measuring = [name for name in names if not name.endswith(DEVELOPMENT)]
    parser.add_argument("--only", nargs="+", choices=list(names), default=measuring)
    parser.add_argument("--quick", action="store_true", help="small samples, for a first look")
    parser.add_argument("--jobs", type=_positive, default=1, help="graphs or seeds to run at once")
    return parser


def run_parts(parts: Mapping[str, Part], names: Iterable[str], quick: bool) -> None:
    """Run the named parts, and report all their targets."""
    targets = []
    for name in names:
        started = time.monotonic()
        targets += parts[name]()
        print(f"{name} took {time.monotonic() - started:.0f} s\n", flush=True)
    report([t._replace(name=f"quick: {t.name}") if quick else t for t in targets])


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)
