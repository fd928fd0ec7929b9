"""The stored form of bases and rows: safetensors with a small JSON header."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from pliant.models.errors import FormatError, require_format

FORMAT = 1

_HEADER = "header"


def dump_tensors(tensors: Mapping[str, NDArray[Any]], **header: object) -> bytes:
    """Equal contents give equal bytes, so that a hash can name them."""
    encoded = json.dumps({"format": FORMAT, **header}, sort_keys=True).encode()
    stored = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    return safetensors.numpy.save(stored | {_HEADER: np.frombuffer(encoded, dtype=np.uint8)})


def load_tensors(data: bytes, what: str) -> tuple[dict[str, NDArray[np.float32]], dict[str, Any]]:
    try:
        tensors = safetensors.numpy.load(data)
        header = json.loads(tensors.pop(_HEADER).tobytes())
    except (SafetensorError, KeyError, ValueError) as error:
        raise FormatError(f"{what} is damaged: {error}") from None
    require_format(what, header["format"], FORMAT)
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise FormatError(f"{what} holds numbers that are not finite")
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, header
