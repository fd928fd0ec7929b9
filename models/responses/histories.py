"""Transcripts as the network's input arrays, with one row for each turn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pliant.models.embeddings import Encoder, Vectors, embed
from pliant.models.responses.transcripts import MAX_UTTERANCE_LENGTH, Transcript

WINDOW = 12
"""How many exchanges the selector sees, including the current one."""
UNLABELLED = -1


class Histories(NamedTuple):
    """NumPy arrays or tensors. A reply is its index in the library, or `len(library)` if absent."""

    utterances: Any  # (turns, width) embeddings
    previous: Any  # (turns,) the reply that the user was answering
    window: Any  # (turns, WINDOW) the rows of this turn and earlier ones, padded with the first
    labels: Any  # (turns,) the right reply, or UNLABELLED
    dialogue: Any  # (turns,) the dialogue's number

    def select(self, dialogues: ArrayLike) -> "Histories":
        is_kept = np.isin(self.dialogue, dialogues)
        kept, new_rows = Histories(*(array[is_kept] for array in self)), np.cumsum(is_kept) - 1
        return kept._replace(window=new_rows[kept.window])


def embed_texts(texts: Sequence[str], encoder: Encoder) -> Vectors:
    """Embed the texts, and add a feature for the question mark, which `embed` ignores."""
    texts = [text[:MAX_UTTERANCE_LENGTH] for text in texts]
    is_question = np.array([("?" in text) | ("？" in text) for text in texts], np.float32)
    return np.hstack([embed(texts, encoder), is_question.reshape(-1, 1) / 2])


def build_histories(
    transcripts: Sequence[Transcript], reply_ids: Sequence[str], utterances: Vectors
) -> Histories:
    """`utterances` has the embedding of each exchange of each transcript, in order."""
    index, absent = {reply: n for n, reply in enumerate(reply_ids)}, len(reply_ids)
    previous, labels, dialogue, first_row = (list[int]() for _ in range(4))
    for number, transcript in enumerate(transcripts):
        first_row += [len(labels)] * len(transcript)
        dialogue += [number] * len(transcript)
        previous += [absent, *(index.get(turn.reply or "", absent) for turn in transcript)][:-1]
        labels += [index.get(t.right, absent) if t.right else UNLABELLED for t in transcript]
    rows_back = np.arange(len(labels))[:, np.newaxis] - np.arange(WINDOW)
    window = np.maximum(rows_back, np.array(first_row, np.int64)[:, np.newaxis])
    before, right, numbers = (np.array(ints, np.int64) for ints in (previous, labels, dialogue))
    return Histories(utterances, before, window, right, numbers)
