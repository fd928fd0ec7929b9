"""Turning text into fixed vectors: a sentence encoder's output, beside hashed n-grams."""

import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pliant.models.text import FUNCTION_WORDS, is_chinese, words

Vectors = NDArray[np.float32]
Weights = dict[str, Vectors]

NGRAM = "ngram"
NGRAM_WIDTH = 1024


class Encoder(Protocol):
    """A frozen sentence encoder. A text's vector must not depend on the rest of its batch."""

    @property
    def name(self) -> str:
        """The name and revision from which the same encoder can be loaded again."""

    @property
    def width(self) -> int: ...

    def encode(self, texts: Sequence[str]) -> Vectors: ...


class NgramEncoder:
    """An encoder of width 0, which leaves `embed` with only its n-grams and needs no download."""

    name = NGRAM
    width = 0

    def encode(self, texts: Sequence[str]) -> Vectors:
        return np.zeros((len(texts), 0), dtype=np.float32)


class CachingEncoder:
    """Remembers each text's vector, because training encodes the same questions many times."""

    def __init__(self, encoder: Encoder) -> None:
        self.name, self.width = encoder.name, encoder.width
        self._encoder = encoder
        self._known: dict[str, Vectors] = {}

    def encode(self, texts: Sequence[str]) -> Vectors:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(missing, self._encoder.encode(missing), strict=True))
        return np.stack([self._known[text] for text in texts])


def embed(texts: Sequence[str], encoder: Encoder) -> Vectors:
    """Return shape (texts, encoder.width + NGRAM_WIDTH). Each of the two parts has unit length.

    The encoder recognises synonyms. The n-grams tell apart wordings that the encoder finds alike.
    """
    split = [words(text) for text in texts]
    sentences = [("" if is_chinese("".join(parts)) else " ").join(parts) for parts in split]
    ngrams = np.zeros((len(texts), NGRAM_WIDTH), dtype=np.float32)
    for vector, parts in zip(ngrams, split, strict=True):
        _hash_ngrams(parts, vector)
    encoded = encoder.encode(sentences) if texts else ngrams[:, : encoder.width]
    return np.hstack([unit(encoded.reshape(len(texts), encoder.width)), unit(ngrams)])


def unit(vectors: Vectors) -> Vectors:
    """Scale each vector to length 1, leaving a zero vector as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def _hash_ngrams(sentence: list[str], vector: Vectors) -> None:
    """Add the character 4-grams and the word pairs to `vector`, by signed feature hashing."""

    def add(gram: str, weight: float) -> None:
        code = zlib.crc32(gram.encode())
        vector[code % NGRAM_WIDTH] += weight if code >> 31 else -weight

    for word in sentence:
        padded = f"<{word}>"
        grams = [padded[n : n + 4] for n in range(max(1, len(padded) - 3))]
        for gram in grams:
            add(gram, len(grams) ** -0.5 * (0.4 if word in FUNCTION_WORDS else 1.0))
    for first, second in pairwise(["^", *sentence, "$"]):
        add(f"{first} {second}", 0.5)
