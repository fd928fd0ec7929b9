"""What proposing keeps on disk. It can be made again, and holds no user's words."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from pliant.adapters.link_prediction.encoder_loader import load_scorer
from pliant.adapters.training.checkpoints import write_whole
from pliant.models.embeddings import Encoder, Vectors
from pliant.models.errors import FormatError
from pliant.models.link_prediction.calibrator import untrained_head
from pliant.models.link_prediction.ranker import Ranker
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.sparse_graph import Web, name_vectors
from pliant.models.link_prediction.train import Proposer, hide_some, train
from pliant.models.serialization import dump_tensors, load_tensors
from pliant.models.training.optimizer import Checkpointer

_RECIPE = 1  # raised whenever a stored proposer no longer fits the code
_OUTGROWN = 4  # times the facts that it was trained on


class ModelCache:
    def __init__(self, folder: Path, settings: ProposalSettings, encoder: Encoder) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._settings, self._encoder = folder, settings, encoder

    def vectors(self, names: Sequence[str]) -> Vectors:
        """Only the names that are new are encoded."""
        keys = [hashlib.blake2b(each.encode(), digest_size=8).hexdigest() for each in names]
        known: dict[str, Vectors] = {}
        with suppress(FileNotFoundError, FormatError):
            tensors, header = load_tensors(self._file("names").read_bytes(), "the names")
            if header["encoder"] == self._encoder.name:
                known = dict(zip(header["keys"], tensors["vectors"], strict=True))
        missing = {key: name for key, name in zip(keys, names, strict=True) if key not in known}
        if missing:
            known |= zip(missing, name_vectors(list(missing.values()), self._encoder), strict=True)
        vectors = np.array([known[key] for key in keys], np.float16)
        if missing:
            stored = dump_tensors({"vectors": vectors}, encoder=self._encoder.name, keys=keys)
            write_whole(self._file("names"), stored)
        return vectors.astype(np.float32).reshape(len(names), self._encoder.width)

    def proposer(self, web: Web, checkpointer: Checkpointer, retrain: bool = False) -> Proposer:
        """The stored one, unless the settings have changed or the graph has outgrown it."""
        settings, scorer = self._settings, load_scorer(self._settings)
        recipe = [_RECIPE, self._encoder.name, settings.model, settings.layers]
        recipe += [settings.hub_degree, settings.training_facts]
        with suppress(FileNotFoundError, FormatError):
            stored, header = load_tensors(self._file("proposer").read_bytes(), "the proposer")
            if (
                not retrain
                and header["recipe"] == recipe
                and len(web.facts) < _OUTGROWN * header["facts"]
            ):
                proposer = Proposer(Ranker(), scorer, untrained_head(scorer.width))
                for name, each in proposer.weights().items():
                    each.copy_(torch.from_numpy(stored[name]).reshape(each.shape))
                return proposer
        rest, hidden = hide_some(web, settings.training_facts)
        proposer = train(rest, hidden, len(hidden), scorer, checkpointer)
        weights = {name: each.cpu().numpy() for name, each in proposer.weights().items()}
        write_whole(
            self._file("proposer"),
            dump_tensors(weights, recipe=recipe, facts=len(web.facts)),
        )
        return proposer

    def _file(self, name: str) -> Path:
        return self._folder / f"{name}.safetensors"
