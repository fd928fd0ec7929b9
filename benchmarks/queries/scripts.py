"""Finding and calling the acceptance scripts, which lie beside the data folder."""

import importlib
import multiprocessing
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from benchmarks import ROOT

OUTPUT = ROOT / ".bench_cache"
"""Holds cached figures and lists of errors. Git ignores it."""

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def beside(data: Path, name: str) -> Path:
    """Return the path of a file beside the data folder, or exit if the file is missing."""
    path = data.resolve().parent / name
    if not path.exists():
        raise SystemExit(f"this part needs {path}; see docs/question-benchmark.md")
    return path


def acceptance(data: Path, name: str) -> ModuleType:
    """Import an acceptance script, so that its own code asks the questions and judges replies."""
    folder = str(beside(data, f"acceptance/{name}.py").parent)
    if folder not in sys.path:
        sys.path.append(folder)
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # the folder is not ours
    try:
        return importlib.import_module(name)
    finally:
        sys.dont_write_bytecode = wrote_none


def in_parallel(
    work: Callable[[Job], Outcome], jobs: Iterable[Job], processes: int
) -> Iterator[Outcome]:
    """Yield the outcome of each job, in order."""
    if processes == 1:
        yield from map(work, jobs)
        return
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        yield from pool.map(work, jobs)
