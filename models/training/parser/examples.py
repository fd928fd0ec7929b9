"""Labelled questions as arrays, and batches of them as tensors."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from pliant.models.nlu.actions import KEYWORDS, Fit
from pliant.models.nlu.annotation import Annotated
from pliant.models.nlu.choices import Choices
from pliant.models.nlu.features import Features, featurize
from pliant.models.nlu.grammar import decisions_of
from pliant.models.nlu.reranking import used_nodes
from pliant.models.training.parser.oracle import InexpressibleError

UNTAGGED = -1

_INT8_SCALE = 127  # vectors and links lie within [-1, 1], and are kept in 8 bits


class Example(NamedTuple):
    """A question with its query's actions, as compact arrays. `collate` pads several into one."""

    features: Features
    actions: Any  # (steps,)
    slots: Any  # (steps,)
    fits: Any  # (steps, actions)
    tags: Any  # (nodes, 2) as in `Memory.tags`: 1, 0 or UNTAGGED


class Batch(NamedTuple):
    """Padded examples, with masks that are true where there is no padding."""

    examples: Example
    is_node: torch.Tensor
    is_token: torch.Tensor
    is_step: torch.Tensor


def example_of(
    question: Annotated,
    actions: Sequence[int],
    vocabulary: Mapping[str, int],
    lacking: Collection[int] | None = (),
) -> Example:
    """Make an example. `lacking` are the tokens that the graph lacks, or None if not known."""
    decisions = decisions_of(Choices(question), actions)
    if decisions is None:
        raise InexpressibleError("an illegal action")
    tokens, tags = len(question.tokens), np.full((len(question.nodes), 2), UNTAGGED, np.int8)
    if len(actions) > 1:
        tags[:, 0] = used_nodes(question, actions)
    if lacking is not None:
        tags[:tokens, 1] = [n in lacking for n in range(tokens)]
    vectors, words, flags, pairs, links = featurize(question, vocabulary)
    return Example(
        Features(
            _to_int8(vectors), words.astype(np.int16), _to_int8(flags / 2), pairs, _to_int8(links)
        ),
        np.array(actions, np.int16),
        np.array([decision.slot for decision in decisions], np.uint8),
        np.array([decision.fits for decision in decisions]),
        tags,
    )


def collate(examples: Sequence[Example]) -> Batch:
    """Pad examples to one size. The tensors keep their compact types until `widened`."""
    columns = zip(*(example.features for example in examples), strict=True)
    features = Features(*map(_padded, columns))
    _, actions, slots, fits, tags = zip(*examples, strict=True)
    batch = Example(
        features, _padded(actions), _padded(slots), _padded(fits), _padded(tags, UNTAGGED)
    )
    lengths = [(len(e.features.words), len(e.features.links), len(e.actions)) for e in examples]
    masks = (torch.arange(max(n)) < torch.tensor(n)[:, None] for n in zip(*lengths, strict=True))
    is_node, is_token, is_step = masks
    batch.fits[..., :KEYWORDS][~is_step] = Fit.LEGAL
    return Batch(batch, is_node, is_token, is_step)


def widened(batch: Batch, device: torch.device) -> Batch:
    """Move a batch to a device, with the types that the network takes."""
    vectors, words, flags, pairs, links = (t.to(device) for t in batch.examples.features)
    features = Features(
        vectors / _INT8_SCALE,
        words.long(),
        flags * (2 / _INT8_SCALE),
        pairs.long(),
        links / _INT8_SCALE,
    )
    examples = Example(features, *(tensor.to(device).long() for tensor in batch.examples[1:]))
    return Batch(examples, *(mask.to(device).float() for mask in batch[1:]))


def _to_int8(array: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.asarray(np.round(array.clip(-1, 1) * _INT8_SCALE), np.int8)


def _padded(arrays: Sequence[NDArray[Any]], filler: int = 0) -> torch.Tensor:
    shape = [max(sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
    padded = np.full((len(arrays), *shape), filler, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
