"""One domain's selector and deferral model, as a version stores them and a bot runs them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH, Encoder, Vectors, Weights, unit
from pliant.models.errors import FormatError
from pliant.models.responses.histories import Histories, embed_texts
from pliant.models.responses.network import (
    ReplyClassifier,
    deferral_logits,
    encode_histories,
    reply_logits,
    softmax,
    untrained_weights,
    utterance_part,
)
from pliant.models.responses.transcripts import Library
from pliant.models.serialization import dump_tensors, load_tensors

_CACHED_UTTERANCES = 1000


@dataclass(frozen=True, eq=False)
class ResponseNetwork:
    """The meta-trained weights that every domain's fit starts from, and their encoder's name."""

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
        expected = untrained_weights(len(weights.get("said", ())))
        if {n: weights[n].shape for n in weights} != {n: expected[n].shape for n in expected}:
            raise FormatError("the reply network has weights of the wrong shapes")
        return cls(header["encoder"], weights)


class ReplyScores(NamedTuple):
    probabilities: Vectors  # (turns, replies)
    deferral_scores: Vectors  # (turns,) logits


class FittedNetwork(NamedTuple):
    """The network's weights after adaptation to one domain, with that domain's classifier."""

    weights: Weights
    replies: Vectors  # (replies, width) embeddings
    classifier: ReplyClassifier

    def predict(self, turns: Histories) -> ReplyScores:
        states = encode_histories(self.weights, turns, self.replies, np)
        logits = reply_logits(self.weights, states, self.classifier, np)
        deferral_scores = deferral_logits(self.weights, states, logits, self.classifier, np)
        return ReplyScores(softmax(logits, np), deferral_scores)


class Likeness(NamedTuple):
    """How like a domain an utterance is, by cosines."""

    to_prototype: float
    """To the nearest reply's examples."""
    lead: float
    """That, less the same for the next reply."""
    to_text: float
    """To the nearest reply's own text."""


@dataclass(frozen=True, eq=False)
class Selector:
    """A fitted network, with the library and the encoder that it was fitted for."""

    encoder: Encoder
    library: Library
    fit: FittedNetwork

    @cached_property
    def embed(self) -> Callable[[str], Vectors]:
        """Embeds one utterance. Recent ones are cached, since each is read again in later turns."""
        encoder = self.encoder
        return lru_cache(_CACHED_UTTERANCES)(lambda text: embed_texts([text], encoder)[0])

    @cached_property
    def is_faq(self) -> bool:
        """Whether it is a list of FAQs, whose classifier reads nothing but the utterance."""
        return not self.fit.classifier.directions[:, 0].any()

    def likeness(self, embedding: Vectors) -> Likeness:
        """Compare an utterance with the domain, whatever the dialogue before it."""
        directions, _, examples = self.fit.classifier
        utterance, taught = unit(embedding), directions[(examples > 0) | self.is_faq]
        to_prototypes = unit(utterance_part(taught, len(utterance))) @ utterance
        second, best = np.sort(np.append(to_prototypes, [0, 0]))[-2:].tolist()
        return Likeness(best, best - second, float((unit(self.fit.replies) @ utterance).max()))

    def to_bytes(self) -> bytes:
        tensors = self.fit.weights | self.fit.classifier._asdict()
        return _dump(tensors, encoder=self.encoder.name, library=[*self.library.items()])

    @classmethod
    def from_bytes(cls, data: bytes, encoder_named: Callable[[str], Encoder]) -> Self:
        weights, header = load_tensors(data, "a domain")
        classifier = ReplyClassifier(*map(weights.pop, ReplyClassifier._fields))
        library, encoder = dict(header["library"]), encoder_named(header["encoder"])
        replies = embed_texts([*library.values()], encoder)
        return cls(encoder, library, FittedNetwork(weights, replies, classifier))


def _dump(weights: Weights, **header: object) -> bytes:
    return dump_tensors({name: weights[name].astype(np.float16) for name in weights}, **header)
