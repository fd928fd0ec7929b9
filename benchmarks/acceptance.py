"""Runs the arrivals benchmark, in which new relations join a graph, over several seeds."""

import json
import statistics
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

from benchmarks import ROOT

Stages = dict[str, dict[str, float]]
"""The figures of each stage of a run, such as `stages["new_8"]["right"]`."""


def arrivals_command(data: Path) -> list[str]:
    """Return the command of the acceptance script beside the data, or else of our own script."""
    script = data.resolve().parent / "acceptance" / "arrivals.py"
    print(f"Arrivals by {'the acceptance script' if script.exists() else 'benchmarks/arrivals.py'}")
    return [sys.executable, *([str(script)] if script.exists() else ["-m", "benchmarks.arrivals"])]


def mean_stages(runs: Sequence[Stages]) -> Stages:
    return {
        stage: {key: statistics.mean(run[stage][key] for run in runs) for key in figures}
        for stage, figures in runs[0].items()
    }


def mean_of_seeds(
    title: str, command: Sequence[str], seeds: Sequence[int], encoder: str = "english"
) -> Stages:
    """Run the command once for each seed, and print and return the mean figures."""
    runs: list[Stages] = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as scratch:
            config = Path(scratch, "pliant.yaml")
            config.write_text(f"encoder: {encoder}\nkafka: {{prefix: {uuid.uuid4().hex}.}}")
            arguments = [*command, "--seed", str(seed), "--config", str(config)]
            output = subprocess.run(arguments, stdout=subprocess.PIPE, cwd=ROOT, check=True).stdout
        runs.append(json.loads(output.splitlines()[-1]))
    mean = mean_stages(runs)
    print(f"\n{title}, mean of seeds {list(seeds)}")
    for stage, figures in mean.items():
        by_seed = " / ".join(f"{run[stage]['right']:.1f}" for run in runs)
        cells = "  ".join(f"{key} {value:.2f}" for key, value in figures.items())
        print(f"  {stage:<11}{cells}  (right by seed: {by_seed})", flush=True)
    return mean
