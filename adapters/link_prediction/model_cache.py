"""The trained link predictor and the name embeddings on disk. Neither holds any user's words."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from pliant.adapters.link_prediction.encoder_loader import load_cross_encoder
from pliant.adapters.training.checkpoints import write_atomically
from pliant.models.embeddings import Encoder, Vectors
from pliant.models.errors import FormatError
from pliant.models.link_prediction.calibrator import untrained_calibrator
from pliant.models.link_prediction.ranker import Ranker
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.sparse_graph import SparseGraph, embed_names
from pliant.models.link_prediction.train import LinkPredictor, train
from pliant.models.serialization import dump_tensors, load_tensors
from pliant.models.training.optimizer import Checkpointer

_MODEL_VERSION = 1  # raise it whenever a stored model no longer fits the code
_RETRAIN_GROWTH = 4  # retrain once the graph has this many times the facts that it had


class ModelCache:
    """A file that is missing, damaged or out of date is computed again."""

    def __init__(self, folder: Path, settings: ProposalSettings, encoder: Encoder) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._settings, self._encoder = settings, encoder
        self._names_file = folder / "names.safetensors"
        self._model_file = folder / "proposer.safetensors"

    def name_vectors(self, names: Sequence[str]) -> Vectors:
        """Return the names' embeddings, encoding only those that are not cached."""
        keys = [hashlib.blake2b(name.encode(), digest_size=8).hexdigest() for name in names]
        known: dict[str, Vectors] = {}
        with suppress(FileNotFoundError, FormatError):
            tensors, header = load_tensors(self._names_file.read_bytes(), "the names")
            if header["encoder"] == self._encoder.name:
                known = dict(zip(header["keys"], tensors["vectors"], strict=True))
        missing = {key: name for key, name in zip(keys, names, strict=True) if key not in known}
        if missing:
            known |= zip(missing, embed_names(list(missing.values()), self._encoder), strict=True)
        vectors = np.array([known[key] for key in keys], np.float16)
        if missing:
            stored = dump_tensors({"vectors": vectors}, encoder=self._encoder.name, keys=keys)
            write_atomically(self._names_file, stored)
        return vectors.astype(np.float32).reshape(len(names), self._encoder.width)

    def load_or_train(
        self, graph: SparseGraph, checkpointer: Checkpointer, retrain: bool
    ) -> LinkPredictor:
        """Return the stored model, unless the settings changed or the graph has outgrown it."""
        settings, encoder = self._settings, load_cross_encoder(self._settings)
        cache_key = [_MODEL_VERSION, self._encoder.name, settings.model, settings.layers]
        cache_key += [settings.hub_degree, settings.training_facts]
        size = len(graph.facts)
        with suppress(FileNotFoundError, FormatError):
            stored, header = load_tensors(self._model_file.read_bytes(), "the link predictor")
            is_usable = not retrain and header["recipe"] == cache_key
            if is_usable and size < _RETRAIN_GROWTH * header["facts"]:
                model = LinkPredictor(Ranker(), encoder, untrained_calibrator(encoder.width))
                for name, tensor in model.weights().items():
                    tensor.copy_(torch.from_numpy(stored[name]).reshape(tensor.shape))
                return model
        model = train(graph, settings.training_facts, encoder, checkpointer)
        weights = {name: tensor.cpu().numpy() for name, tensor in model.weights().items()}
        write_atomically(self._model_file, dump_tensors(weights, recipe=cache_key, facts=size))
        return model
