"""Runs one seed: the experiment, then the arrivals benchmark with the live and trained policy."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.acceptance import Stages, arrivals_command, mean_of_seeds
from benchmarks.sparring import experiment
from benchmarks.sparring.experiment import Results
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
    """Run arrivals on a log that holds only this base model. Made-up evidence passes the gate."""
    with tempfile.TemporaryDirectory() as folder:
        address, config, blob = Path(folder, "log"), Path(folder, "pliant.yaml"), base.to_bytes()
        config.write_text("encoder: english")
        with closing(SqliteLog(address)) as log:
            submit(log, [blob], BaseTrained(0, Manifest(digest(blob)), {}, BETTER_OFFLINE))
            settle(str(address), config)
            live = fetch_manifest(log, published_versions(log)[-1].live_manifest or "")
            if live.base != digest(blob):
                raise RuntimeError("the base model did not go live")
        return mean_of_seeds(title, [*command, "--log", str(address)], [seed])


def measure(
    plan: SparringSettings, data: Path, questions: Path
) -> tuple[Results, dict[str, Stages]]:
    done = experiment.run(data / questions, plan)
    print({name: np.mean(r, axis=0).round(3) for name, r in done.scripted.items()}, flush=True)
    command = [*arrivals_command(data), str(data / questions)]
    return done, {
        name: arrivals_on(base, name, command, plan.seed) for name, base in done.bases.items()
    }
