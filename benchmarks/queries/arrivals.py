"""Plain lookups must not get worse: the arrivals script on this code and on the released code."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks.acceptance import Stages, mean_stages
from benchmarks.queries.released import RELEASED, run_released
from benchmarks.queries.scripts import OUTPUT, beside, in_parallel
from benchmarks.questions import TEST, VALIDATION
from benchmarks.targets import Target, at_most

SEEDS = (0, 1, 2)
TUNING_SEED = 7
QUICK_SHAPE = "--known 30 --new 5 --history 8 --rounds 8"
NUMERIC_LIBRARIES = ("numpy", "onnxruntime", "torch")


def run_seed(data: Path, questions: Path, shape: str, released: bool, seed: int) -> Stages:
    """Return the script's figures for each stage. Those of the released code are cached."""
    script = beside(data, "acceptance/arrivals.py")
    flags = [*shape.split(), "--seed", str(seed)]
    cached = cache_file([script, data / questions], flags)
    if released and cached.exists():
        figures = cached.read_text()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            config = Path(scratch, "pliant.yaml")
            config.write_text("encoder: english")
            command = [sys.executable, str(script), str(data / questions), *flags]
            command += ["--config", str(config)]
            if released:
                output = run_released(command)
            else:
                output = subprocess.check_output(command, text=True)
        figures = output.splitlines()[-1]
        if released:
            cached.parent.mkdir(parents=True, exist_ok=True)
            cached.write_text(figures)
    stages: Stages = json.loads(figures)
    return stages


def cache_file(inputs: Sequence[Path], flags: Sequence[str]) -> Path:
    """Return a path that changes with the inputs' content, the flags and the numeric libraries."""
    digest = hashlib.sha256(" ".join([*flags, *map(version, NUMERIC_LIBRARIES)]).encode())
    for path in inputs:
        digest.update(path.read_bytes())
    return OUTPUT / f"arrivals-{RELEASED}-{digest.hexdigest()[:16]}.json"


def regression_targets(title: str, released: Stages, current: Stages) -> list[Target]:
    """Allow each figure to get worse by one point at each stage."""
    return [
        at_most(f"{title}, {stage}: points {change}", sign * (current[stage][key] - old[key]), 1)
        for stage, old in released.items()
        for key, sign, change in (
            ("right", -1, "lost in right"),
            ("right_at_once", -1, "lost in right at once"),
            ("wrong", 1, "gained in wrong"),
        )
    ]


def mean_of_seeds(data: Path, quick: bool, jobs: int, development: bool, released: bool) -> Stages:
    """Run on SimpleQuestions' test split, or with `development` on its other rows."""
    seeds = (TUNING_SEED,) if development else SEEDS[: 1 if quick else None]
    run = partial(run_seed, data, VALIDATION if development else TEST, QUICK_SHAPE if quick else "")
    title, runs = f"{_title(development)}, {RELEASED if released else 'this code'}", []
    for seed, stages in zip(seeds, in_parallel(partial(run, released), seeds, jobs), strict=True):
        runs.append(stages)
        print(f"{title}, seed {seed}: {json.dumps(stages)}", flush=True)
    mean = mean_stages(runs)
    print(f"{title}, mean of seeds {list(seeds)}")
    for stage, figures in mean.items():
        cells = "  ".join(f"{key} {value:.2f}" for key, value in figures.items())
        print(f"  {stage:<11}{cells}", flush=True)
    return mean


def measure(
    data: Path, quick: bool, jobs: int, development: bool = False, baseline_only: bool = False
) -> list[Target]:
    """Compare this code with the released code."""
    run = partial(mean_of_seeds, data, quick, jobs, development)
    baseline = run(released=True)
    if baseline_only:
        return []
    return regression_targets(_title(development), baseline, run(released=False))


def _title(development: bool) -> str:
    return "arrivals-development" if development else "arrivals"
