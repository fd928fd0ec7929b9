"""Transcripts as arrays: for each turn, what was said and what came before."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pliant.models.embeddings import Encoder, Vectors, embed
from pliant.models.responses.transcripts import MAX_SAID, Transcript

WINDOW = 12
"""How many exchanges the selector sees, with the current one."""
UNLABELLED = -1


class Histories(NamedTuple):
    """Arrays or tensors. A reply is its place in the library, or else one past the end."""

    said: Any  # (turns, width)
    previous: Any  # (turns,) the reply that the user was answering
    window: Any  # (turns, WINDOW) this turn and those before; the first repeats to fill it
    right: Any  # (turns,) or UNLABELLED
    dialogue: Any  # (turns,)

    def of(self, dialogues: ArrayLike) -> "Histories":
        kept = np.isin(self.dialogue, dialogues)
        places = np.cumsum(kept) - 1
        return Histories(*(each[kept] for each in self))._replace(window=places[self.window[kept]])


def embed_texts(texts: Sequence[str], encoder: Encoder) -> Vectors:
    """A question mark tells much here, and `embed` reads only words."""
    texts = [text[:MAX_SAID] for text in texts]
    asks = np.array([("?" in text) | ("？" in text) for text in texts], np.float32)
    return np.hstack([embed(texts, encoder), asks.reshape(-1, 1) / 2])


def histories_of(
    transcripts: Sequence[Transcript], replies: Sequence[str], said: Vectors
) -> Histories:
    """`said` has a vector for each exchange, in order."""
    places, outside = {reply: n for n, reply in enumerate(replies)}, len(replies)
    previous, right, dialogue, first = (list[int]() for _ in range(4))
    for number, transcript in enumerate(transcripts):
        first += [len(right)] * len(transcript)
        dialogue += [number] * len(transcript)
        previous += [outside, *(places.get(n.reply or "", outside) for n in transcript)][:-1]
        right += [places.get(n.right, outside) if n.right else UNLABELLED for n in transcript]
    back = np.arange(len(right))[:, np.newaxis] - np.arange(WINDOW)
    window = np.maximum(back, np.array(first, np.int64)[:, np.newaxis])
    before, labels, numbers = (np.array(each, np.int64) for each in (previous, right, dialogue))
    return Histories(said, before, window, labels, numbers)
