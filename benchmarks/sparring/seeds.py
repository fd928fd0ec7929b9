"""One seed: a trial, and then relations arriving under each of its two bases."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.acceptance import Stages, arrivals_command, mean_of_seeds
from benchmarks.processes import settle
from benchmarks.release.floor import BETTER_OFFLINE
from benchmarks.sparring import trial
from benchmarks.sparring.trial import Trial
from pliant.models.policy.base import Base
from pliant.models.policy.manifest import Manifest, digest
from pliant.models.sparring.settings import SparringSettings
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.entries import BaseTrained
from pliant.streams.replicas import fetch_manifest, published_versions
from pliant.streams.training import submit


def arrivals_on(base: Base, title: str, command: Sequence[str], seed: int) -> Stages:
    """On a log that holds nothing but this base, which made-up evidence lets in."""
    with tempfile.TemporaryDirectory() as folder:
        address, config, blob = Path(folder, "log"), Path(folder, "pliant.yaml"), base.to_bytes()
        config.write_text("encoder: english")
        with closing(SqliteLog(address)) as log:
            submit(log, [blob], BaseTrained(0, Manifest(digest(blob)), {}, BETTER_OFFLINE))
            settle(str(address), config)
            if fetch_manifest(log, published_versions(log)[-1].live_manifest or "").base != digest(
                blob
            ):
                raise RuntimeError("the base did not go live")
        return mean_of_seeds(title, [*command, "--log", str(address)], [seed])


def measure(plan: SparringSettings, data: Path, questions: Path) -> tuple[Trial, dict[str, Stages]]:
    done = trial.run(data / questions, plan)
    print({name: np.mean(marks, axis=0).round(3) for name, marks in done.marks.items()}, flush=True)
    command = [*arrivals_command(data), str(data / questions)]
    return done, {
        name: arrivals_on(base, name, command, plan.seed) for name, base in done.bases.items()
    }
