"""Distils the parser's word vectors from the two shipped sentence encoders."""

import json
import re

import numpy as np

from pliant.adapters.encoders.loading import (
    ENGLISH,
    MULTILINGUAL,
    OnnxEncoder,
    SentenceTransformerEncoder,
)
from pliant.models.embeddings import Vectors, unit
from pliant.models.nlu.word_vectors import WordVectors

WIDTH = 192

_ENGLISH_WORD = re.compile(r"[a-z]+")
_CHINESE_WORD = re.compile(r"[\u4e00-\u9fff]{1,4}")
_RIDGE = 1.0


def distil() -> WordVectors:
    """Encode every word of the encoders' vocabularies alone, and keep the principal components.

    The English encoder cannot read Chinese, so its half of a Chinese word's vector is predicted
    from the multilingual half by ridge regression.
    """
    english, multilingual = OnnxEncoder(ENGLISH), SentenceTransformerEncoder(MULTILINGUAL)
    latin = [*filter(_ENGLISH_WORD.fullmatch, _pieces(english.tokenizer_json()))]
    pieces = (piece.lstrip("▁") for piece in _pieces(multilingual.tokenizer_json()))
    chinese = [*dict.fromkeys(filter(_CHINESE_WORD.fullmatch, pieces))]
    shared = np.vstack([_centred(multilingual.encode(words)) for words in (latin, chinese)])
    own, inputs = _centred(english.encode(latin)), shared[: len(latin)]
    mapping = np.linalg.solve(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1]), inputs.T @ own)
    joined = np.hstack([shared, np.vstack([own, unit(shared[len(latin) :] @ mapping)])])
    _, components = np.linalg.eigh(joined.T @ joined)
    reduced = joined @ components[:, ::-1][:, :WIDTH]
    table = np.round(127 * reduced / np.abs(reduced).max(axis=1, keepdims=True))
    return WordVectors(latin + chinese, table.astype(np.int8))


def _pieces(tokenizer_json: str) -> list[str]:
    vocabulary = json.loads(tokenizer_json)["model"]["vocab"]
    return list(vocabulary) if isinstance(vocabulary, dict) else [row[0] for row in vocabulary]


def _centred(vectors: Vectors) -> Vectors:
    return unit(unit(vectors) - unit(vectors).mean(axis=0))
