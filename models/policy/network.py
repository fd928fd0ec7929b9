"""The learned dialogue policy's network, written once for NumPy (bots) and PyTorch (training)."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from pliant.models.embeddings import Weights
from pliant.models.errors import FormatError
from pliant.models.policy.actions import KINDS
from pliant.models.policy.state_features import CONTEXT, MEASURES, SUBGRAPH_WIDTH
from pliant.models.serialization import dump_tensors, load_tensors

_POOLED = 12
_HIDDEN = 32
_SHAPES = {
    "subgraph": (SUBGRAPH_WIDTH, _POOLED),
    "attention": (_POOLED,),
    "hidden": (MEASURES + CONTEXT + _POOLED, _HIDDEN),
    "hidden_bias": (_HIDDEN,),
    "output": (_HIDDEN, len(KINDS)),
    "skip": (MEASURES, len(KINDS)),
    "output_bias": (len(KINDS),),
}


def action_logits(
    weights: Mapping[str, Any], measures: Any, context: Any, subgraphs: Any, library: ModuleType
) -> Any:
    """Return shape (..., len(KINDS)), from the three arrays of one `State` or of a batch.

    The subgraphs are pooled by attention, and then pass with the other inputs through one hidden
    layer. A skip connection leads from `measures` to the output. `library` is `numpy` or `torch`.
    """
    tokens = library.tanh(subgraphs @ weights["subgraph"])
    attention = library.exp(tokens @ weights["attention"]) * subgraphs[..., 0]
    attention = attention / (attention.sum(axis=-1, keepdims=True) + 1e-6)
    pooled = (attention[..., None] * tokens).sum(axis=-2)
    hidden = library.concatenate([measures, context, pooled], axis=-1) @ weights["hidden"]
    centred = hidden - hidden.mean(axis=-1, keepdims=True)
    normed = centred / library.sqrt((centred**2).mean(axis=-1, keepdims=True) + 1e-5)  # LayerNorm
    hidden = library.tanh(normed + weights["hidden_bias"])
    return hidden @ weights["output"] + measures @ weights["skip"] + weights["output_bias"]


def untrained_weights() -> Weights:
    """Return initial weights. Those of the context are 0, so an unseen question type is inert."""
    generator = np.random.default_rng(0)
    weights = {name: np.zeros(shape, np.float32) for name, shape in _SHAPES.items()}
    for name in ("subgraph", "hidden"):
        weights[name][:] = generator.normal(0, _SHAPES[name][0] ** -0.5, _SHAPES[name])
    weights["hidden"][MEASURES : MEASURES + CONTEXT] = 0
    return weights


def dump_weights(weights: Weights) -> bytes:
    return dump_tensors({name: tensor.astype(np.float16) for name, tensor in weights.items()})


def load_weights(data: bytes) -> Weights:
    weights, _ = load_tensors(data, "a head")
    if {name: tensor.shape for name, tensor in weights.items()} != _SHAPES:
        raise FormatError("a head has weights of the wrong shapes")
    return weights
