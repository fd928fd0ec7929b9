"""From text to a base's features, remembering recent texts: encoding is most of the cost."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Encoder, Vectors, embed
from pliant.models.errors import FormatError
from pliant.models.relations.base_model import BaseModel

_SPARE = 4096


class Featurizer:
    def __init__(self, base: BaseModel, encoder: Encoder) -> None:
        if encoder.width + NGRAM_WIDTH != base.width:
            raise FormatError(
                f"the encoder {encoder.name} is not the one that the base was built on"
            )
        self.base = base
        self.encoder = encoder
        self._capacity = _SPARE
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Shape (texts, base.width)."""
        with self._lock:
            known = {text: self._recent[text] for text in texts if text in self._recent}
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        # One at a time, because a matrix product rounds differently with the batch's size.
        for text, vector in zip(
            missing, embed(missing, self.encoder) if missing else (), strict=True
        ):
            known[text] = self.base.features(vector[np.newaxis])[0]
        with self._lock:
            for text, vector in known.items():
                self._recent[text] = vector
                self._recent.move_to_end(text)
            # The trainer asks for its whole sample at each job, so the largest call must fit.
            self._capacity = max(self._capacity, len(known) + _SPARE)
            while len(self._recent) > self._capacity:
                self._recent.popitem(last=False)
        vectors = [known[text] for text in texts] or [np.zeros(0, np.float32)]
        return np.concatenate(vectors).reshape(len(texts), self.base.width)
