"""Turning questions into the feature vectors that relation classifiers score."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Encoder, Vectors, embed
from pliant.models.errors import FormatError
from pliant.models.relations.base_model import BaseModel

_SPARE_CAPACITY = 4096


class Featurizer:
    """Encodes and whitens texts, with an LRU cache because encoding is most of the cost."""

    def __init__(self, base: BaseModel, encoder: Encoder) -> None:
        if encoder.width + NGRAM_WIDTH != base.width:
            raise FormatError(f"the base model was built on another encoder than {encoder.name}")
        self.base = base
        self.encoder = encoder
        self._capacity = _SPARE_CAPACITY
        self._cache: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Return the texts' features, with shape (texts, base.width). This is thread-safe."""
        with self._lock:
            known = {text: self._cache[text] for text in texts if text in self._cache}
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        embedded = embed(missing, self.encoder) if missing else ()
        # One at a time, because a matrix product rounds differently with the batch's size.
        for text, vector in zip(missing, embedded, strict=True):
            known[text] = self.base.features(vector[np.newaxis])[0]
        with self._lock:
            for text, vector in known.items():
                self._cache[text] = vector
                self._cache.move_to_end(text)
            # The trainer asks for its whole sample at each job, so the largest call must fit.
            self._capacity = max(self._capacity, len(known) + _SPARE_CAPACITY)
            while len(self._cache) > self._capacity:
                self._cache.popitem(last=False)
        vectors = [known[text] for text in texts] or [np.zeros(0, np.float32)]
        return np.concatenate(vectors).reshape(len(texts), self.base.width)
