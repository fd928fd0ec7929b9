"""A training's checkpoints on disk, and its progress on the terminal."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec
import safetensors.torch
from rich.progress import Progress, TaskID
from torch import Tensor

from pliant.models.errors import FormatError
from pliant.models.registry.manifest import digest
from pliant.models.training.optimizer import Checkpointer, Tensors
from pliant.streams.controller.jobs import Job

_STAGE_TITLES = {
    "rows": "Meta-training the relation classifiers",
    "rehearsals": "Simulating the logged dialogues",
    "head": "Meta-training the dialogue policy",
    "sparring": "Adversarial training, by round",
    "replies": "Meta-training the stock-reply network",
    "paths": "Mining path rules",
    "ranker": "Training the candidate ranker",
    "scorer": "Fine-tuning the language model",
    "shortlists": "Shortlisting candidates",
    "beliefs": "Meta-training the reranker's head",
    "calibration": "Calibrating the beliefs",
}


class ProgressCheckpointer(Checkpointer):
    """Shows a progress bar for each stage, and saves nothing."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._bars: dict[str, TaskID] = {}

    def advance(self, stage: str, done: int, total: int) -> None:
        if stage not in self._bars:
            self._bars[stage] = self._progress.add_task(_STAGE_TITLES[stage], total=total)
        self._progress.update(self._bars[stage], completed=done)


class FileCheckpointer(ProgressCheckpointer):
    """Also saves the job and each stage's tensors in a folder."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        super().__init__(progress)
        self._folder = folder

    def begin(self, job: Job, conditions: object) -> Job:
        """Return the saved job if its conditions were the same, or else start over with `job`."""
        key = digest(msgspec.json.encode(conditions, order="deterministic"))
        saved = self._folder / f"{key:.16}.job"
        if saved.exists():
            try:
                return msgspec.msgpack.decode(saved.read_bytes(), type=Job)
            except msgspec.DecodeError as error:
                raise self._damaged(error) from None
        self.clear()
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(saved, msgspec.msgpack.encode(job))
        return job

    def clear(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def load(self, stage: str) -> Tensors | None:
        path = self._folder / f"{stage}.safetensors"
        try:
            return safetensors.torch.load(path.read_bytes()) if path.exists() else None
        except safetensors.SafetensorError as error:
            raise self._damaged(error) from None

    def save(self, stage: str, tensors: Mapping[str, Tensor]) -> None:
        write_atomically(
            self._folder / f"{stage}.safetensors", safetensors.torch.save(dict(tensors))
        )

    def _damaged(self, error: Exception) -> FormatError:
        return FormatError(f"a checkpoint is damaged ({error}); delete {self._folder}")


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file atomically, so that a kill leaves either the old contents or the new."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(data)
    partial.replace(path)
