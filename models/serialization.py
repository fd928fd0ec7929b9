"""The stored form of all weights: safetensors, with a small JSON header."""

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
    """Serialise tensors. Equal contents give equal bytes, so a digest can identify them."""
    encoded = json.dumps({"format": FORMAT, **header}, sort_keys=True).encode()
    stored = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    return safetensors.numpy.save(stored | {_HEADER: np.frombuffer(encoded, dtype=np.uint8)})


def load_tensors(data: bytes, what: str) -> tuple[dict[str, NDArray[np.float32]], dict[str, Any]]:
    """Return the tensors as float32, and the header. `what` names the data in error messages."""
    try:
        # The library returns the names in a random order, which would make training unrepeatable.
        tensors = dict(sorted(safetensors.numpy.load(data).items()))
        header = json.loads(tensors.pop(_HEADER).tobytes())
    except (SafetensorError, KeyError, ValueError) as error:
        raise FormatError(f"{what} is damaged: {error}") from None
    require_format(what, header["format"], FORMAT)
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise FormatError(f"{what} holds numbers that are not finite")
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, header
