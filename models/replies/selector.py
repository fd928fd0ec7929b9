"""One domain's selector and switch, as a version holds them and a bot runs them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pliant.models.errors import FormatError
from pliant.models.policy.encoding import NGRAM_WIDTH, Encoder, Vectors
from pliant.models.policy.manifest import Digest, digest
from pliant.models.policy.network import Weights
from pliant.models.policy.tensors import dump_tensors, load_tensors
from pliant.models.replies.histories import Histories, embed_texts
from pliant.models.replies.network import (
    Rows,
    attention_of,
    encode_histories,
    reply_logits,
    switch_logits,
    untrained_weights,
)
from pliant.models.replies.transcripts import Library

TUNED = ("hidden", "hidden_bias", "state")
"""The layers of which a large domain has its own."""


@dataclass(frozen=True, eq=False)
class Network:
    """What meta-training makes, and what all domains start from."""

    encoder: str
    weights: Weights

    @classmethod
    def untrained(cls, encoder: Encoder) -> Self:
        weights = untrained_weights(encoder.width + NGRAM_WIDTH + 1)
        return cls.from_bytes(cls(encoder.name, weights).stored)

    @cached_property
    def stored(self) -> bytes:
        return dump_tensors(_rounded(self.weights), encoder=self.encoder)

    @cached_property
    def digest(self) -> Digest:
        return digest(self.stored)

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
    network: Network
    encoder: Encoder
    library: Library
    fit: Fit

    def to_bytes(self) -> bytes:
        """Without the network, which is stored once for all domains."""
        weights, shared = self.fit.weights, self.network.weights
        own = {name: weights[name] for name in TUNED if weights[name] is not shared[name]}
        own |= self.fit.rows._asdict()
        return dump_tensors(
            _rounded(own), network=self.network.digest, library=[*self.library.items()]
        )

    @staticmethod
    def network_of(data: bytes) -> Digest:
        return str(load_tensors(data, "a domain")[1]["network"])

    @classmethod
    def from_bytes(cls, data: bytes, network: Network, encoder: Encoder) -> Self:
        own, header = load_tensors(data, "a domain")
        library, rows = dict(header["library"]), Rows(*map(own.pop, Rows._fields))
        replies = embed_texts(list(library.values()), encoder)
        return cls(network, encoder, library, Fit(network.weights | own, replies, rows))


def _rounded(weights: Weights) -> dict[str, np.typing.NDArray[np.float16]]:
    return {name: each.astype(np.float16) for name, each in weights.items()}
