"""One seed: a trial, and then relations arriving under each of its two bases."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.acceptance import Stages, arrivals_command, mean_of_seeds
from benchmarks.sparring import trial
from benchmarks.sparring.trial import Trial
from pliant.models.registry.manifest import Manifest, digest
from pliant.models.relations.base_model import BaseModel
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.streams.client.model_store import fetch_manifest, published_versions
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.events.internal import BaseTrained
from pliant.streams.runtime.training_runner import submit
from tests.harness.controller_rig import BETTER_OFFLINE
from tests.harness.processes import settle


def arrivals_on(base: BaseModel, title: str, command: Sequence[str], seed: int) -> Stages:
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
