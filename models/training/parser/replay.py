"""The stored form of the training examples that fine-tuning replays, so that it forgets less."""

import lzma
from collections.abc import Sequence

import safetensors.numpy

from pliant.models.nlu.features import Features
from pliant.models.training.parser.examples import Example

_FEATURES = len(Features._fields)
_ARRAYS = _FEATURES + len(Example._fields) - 1


def dump_examples(examples: Sequence[Example]) -> bytes:
    arrays = (array for example in examples for array in (*example.features, *example[1:]))
    return lzma.compress(safetensors.numpy.save({str(n): a.copy() for n, a in enumerate(arrays)}))


def load_examples(data: bytes) -> list[Example]:
    stored = safetensors.numpy.load(lzma.decompress(data))
    arrays = [stored[str(n)] for n in range(len(stored))]
    rows = (arrays[first : first + _ARRAYS] for first in range(0, len(arrays), _ARRAYS))
    return [Example(Features(*row[:_FEATURES]), *row[_FEATURES:]) for row in rows]
