"""How long the command and the library take to start."""

import statistics
import subprocess
import sys
import time

from benchmarks.targets import Target, under
from tests.harness.processes import PLIANT


def measure() -> list[Target]:
    def median(*command: str) -> float:
        seconds = []
        for _ in range(11):
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - started)
        return statistics.median(seconds)

    statement = "from pliant import Bot"
    return [
        under("`pliant --help`, s", median(*PLIANT, "--help"), 0.3),
        under(f"`{statement}`, s", median(sys.executable, "-c", statement), 0.7),
    ]
