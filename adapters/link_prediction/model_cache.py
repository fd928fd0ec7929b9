"""The trained link predictor and the name embeddings on disk. Neither holds any user's words."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from pliant.adapters.training.checkpoints import write_atomically
from pliant.models.embeddings import Encoder, Vectors
from pliant.models.errors import FormatError
from pliant.models.link_prediction.calibration import Calibrator
from pliant.models.link_prediction.cross_encoder import CrossEncoder
from pliant.models.link_prediction.maml_head import untrained_head
from pliant.models.link_prediction.ranker import Ranker
from pliant.models.link_prediction.reranker import Reranker
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.sparse_graph import SparseGraph, embed_names
from pliant.models.link_prediction.train import LinkPredictor, Scorer, train
from pliant.models.serialization import dump_tensors, load_tensors
from pliant.models.training.optimizer import Checkpointer

_MODEL_VERSION = 2  # raise it whenever a stored model no longer fits the code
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
        settings, encoder = self._settings, self._cross_encoder()
        cache_key = [
            _MODEL_VERSION,
            self._encoder.name,
            settings.hub_degree,
            settings.training_facts,
        ]
        cache_key += [settings.model, settings.layers] if encoder else []
        size = len(graph.facts)
        with suppress(FileNotFoundError, FormatError):
            stored, header = load_tensors(self._model_file.read_bytes(), "the link predictor")
            is_usable = not retrain and header["recipe"] == cache_key
            if is_usable and size < _RETRAIN_GROWTH * header["facts"]:
                reranker = Reranker(encoder, untrained_head(encoder.width)) if encoder else None
                model = LinkPredictor(Scorer(Ranker(), reranker), Calibrator())
                for name, tensor in model.weights().items():
                    tensor.copy_(torch.from_numpy(stored[name]).reshape(tensor.shape))
                return model
        model = train(graph, settings.training_facts, encoder, checkpointer)
        weights = {name: tensor.cpu().numpy() for name, tensor in model.weights().items()}
        write_atomically(self._model_file, dump_tensors(weights, recipe=cache_key, facts=size))
        return model

    def _cross_encoder(self) -> CrossEncoder | None:
        if not self._settings.reranks:
            return None
        from pliant.adapters.link_prediction import encoder_loader  # transformers is slow to import

        return encoder_loader.load_cross_encoder(self._settings)
