"""Running an arrivals script over several seeds."""

import json
import statistics
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

from tests.harness.processes import ROOT

Stages = dict[str, dict[str, float]]


def arrivals_command(data: Path) -> list[str]:
    """The acceptance script if it lies beside the data, and else this project's own."""
    script = data.resolve().parent / "acceptance" / "arrivals.py"
    print(f"Arrivals by {'the acceptance script' if script.exists() else 'benchmarks/arrivals.py'}")
    return [sys.executable, *([str(script)] if script.exists() else ["-m", "benchmarks.arrivals"])]


def mean_of_seeds(
    title: str, command: Sequence[str], seeds: Sequence[int], encoder: str = "english"
) -> Stages:
    runs: list[Stages] = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as scratch:
            config = Path(scratch, "pliant.yaml")
            config.write_text(f"encoder: {encoder}\nkafka: {{prefix: {uuid.uuid4().hex}.}}")
            arguments = [*command, "--seed", str(seed), "--config", str(config)]
            output = subprocess.run(arguments, stdout=subprocess.PIPE, cwd=ROOT, check=True).stdout
        runs.append(json.loads(output.splitlines()[-1]))
    mean = {
        stage: {key: statistics.mean(run[stage][key] for run in runs) for key in figures}
        for stage, figures in runs[0].items()
    }
    print(f"\n{title}, mean of seeds {list(seeds)}")
    for stage, figures in mean.items():
        by_seed = " / ".join(f"{run[stage]['right']:.1f}" for run in runs)
        cells = "  ".join(f"{key} {value:.2f}" for key, value in figures.items())
        print(f"  {stage:<11}{cells}  (right by seed: {by_seed})", flush=True)
    return mean
