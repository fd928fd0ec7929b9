"""Every turn of `cases/conversations.yaml`."""

from pathlib import Path

from benchmarks.queries.cases import read_cases, score
from benchmarks.targets import Target


def measure(data: Path) -> list[Target]:
    return score(data, read_cases(data), "turns")
