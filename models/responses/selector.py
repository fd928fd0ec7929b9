"""One domain's selector and switch, as a version holds them and a bot runs them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Encoder, Vectors, Weights
from pliant.models.errors import FormatError
from pliant.models.responses.histories import Histories, embed_texts
from pliant.models.responses.network import (
    Rows,
    attention_of,
    encode_histories,
    reply_logits,
    switch_logits,
    untrained_weights,
)
from pliant.models.responses.transcripts import Library
from pliant.models.serialization import dump_tensors, load_tensors


@dataclass(frozen=True, eq=False)
class Network:
    """What meta-training makes, and what all domains start from."""

    encoder: str
    weights: Weights

    @classmethod
    def untrained(cls, encoder: Encoder) -> Self:
        weights = untrained_weights(encoder.width + NGRAM_WIDTH + 1)
        return cls(encoder.name, weights)

    def to_bytes(self) -> bytes:
        return _dump(self.weights, encoder=self.encoder)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        weights, header = load_tensors(data, "the reply network")
        usual = untrained_weights(len(weights.get("said", ())))
        if {n: each.shape for n, each in weights.items()} != {n: usual[n].shape for n in usual}:
            raise FormatError("the reply network has weights of the wrong shapes")
        return cls(header["encoder"], weights)


class Verdicts(NamedTuple):
    attention: Vectors  # (turns, replies)
    doubts: Vectors  # (turns,) the switch's logits


class Fit(NamedTuple):
    """A network that was adapted to a domain."""

    weights: Weights
    replies: Vectors
    rows: Rows

    def judge(self, turns: Histories) -> Verdicts:
        states = encode_histories(self.weights, turns, self.replies, np)
        logits = reply_logits(self.weights, states, self.rows, np)
        doubts = switch_logits(self.weights, states, logits, self.rows, np)
        return Verdicts(attention_of(logits, np), doubts)


@dataclass(frozen=True, eq=False)
class Selector:
    encoder: Encoder
    library: Library
    fit: Fit

    def to_bytes(self) -> bytes:
        tensors = self.fit.weights | self.fit.rows._asdict()
        return _dump(tensors, encoder=self.encoder.name, library=[*self.library.items()])

    @classmethod
    def from_bytes(cls, data: bytes, encoder_named: Callable[[str], Encoder]) -> Self:
        weights, header = load_tensors(data, "a domain")
        library, rows = dict(header["library"]), Rows(*map(weights.pop, Rows._fields))
        encoder = encoder_named(header["encoder"])
        return cls(encoder, library, Fit(weights, embed_texts([*library.values()], encoder), rows))


def _dump(weights: Weights, **header: object) -> bytes:
    return dump_tensors({name: each.astype(np.float16) for name, each in weights.items()}, **header)
