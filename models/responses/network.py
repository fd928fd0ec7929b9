"""The forward passes of the selector and the deferral model.

`xp` is `numpy` when serving and `torch` when training. `replies` is always the library's
embeddings, (replies, width). The weights' names are stored; `switch_*` are the deferral model's.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from pliant.models.embeddings import Weights
from pliant.models.responses.histories import Histories

INNER_STEPS = 12

_TOKEN = 64
_HIDDEN = 128
_STATE = 64
_DEFERRAL_FEATURES = 8
_DEFERRAL_HIDDEN = 16
_DEFERRAL_CONTEXT = 4

_Weights = Mapping[str, Any]


class ReplyClassifier(NamedTuple):
    """A cosine classifier over one domain's replies. The field names are stored as tensor names."""

    directions: Any  # (replies, state width) of equal length
    biases: Any  # (replies,)
    examples: Any  # (replies,) the number of labelled turns


def untrained_weights(width: int, seed: int = 0) -> Weights:
    """Return weights that classify by the mean of the examples, and defer on low confidence."""
    normal = np.random.default_rng(seed).normal
    weights: dict[str, Any] = {
        "said": normal(0, 0.1, (width, _TOKEN)),
        "reply": normal(0, 0.1, (width, _TOKEN)),
        "no_reply": np.zeros(_TOKEN),
        "hidden": normal(0, (6 * _TOKEN) ** -0.5, (6 * _TOKEN + 2, _HIDDEN)),
        "hidden_bias": np.zeros(_HIDDEN),
        "state": normal(0, _HIDDEN**-0.5, (_HIDDEN, _STATE)),
        "prior": normal(0, 0.1, (width, _STATE)),
        "log_shares": np.log([1.0, 0.6, 0.4]),
        "log_mix": np.log([1.0, 0.5]),
        "log_scale": np.log([10.0]),
        "bias": [0.5, 0.0],
        "log_steps": np.log([[0.012, 0.004]] * INNER_STEPS),
        "switch_gist": normal(0, 0.1, (2 * _STATE, _DEFERRAL_CONTEXT)),
        "switch_hidden": normal(0, 0.3, (_DEFERRAL_FEATURES + _DEFERRAL_CONTEXT, _DEFERRAL_HIDDEN)),
        "switch_hidden_bias": np.zeros(_DEFERRAL_HIDDEN),
        "switch_output": np.zeros(_DEFERRAL_HIDDEN),
        "switch_skip": -np.eye(_DEFERRAL_FEATURES)[0],
        "switch_bias": [0.0],
    }
    return {name: np.asarray(value, np.float32) for name, value in weights.items()}


def unit(vectors: Any) -> Any:
    """Scale to length 1. A zero vector, as of a reply with no words, is divided by 1.

    Dividing it by a tiny number would make the gradient overflow in the inner loop.
    """
    squares = (vectors**2).sum(axis=-1, keepdims=True)
    return vectors / (squares + 1e-12 + (squares == 0)) ** 0.5


def encode_histories(weights: _Weights, turns: Histories, replies: Any, xp: ModuleType) -> Any:
    """Return each turn's state, a unit vector of width _STATE + width + replies + 1.

    It joins an MLP's summary of the window, the utterance, and the previous reply (one-hot). The
    last two let a domain's classifier use information that meta-training taught the MLP to drop.
    """
    utterances = xp.tanh(turns.utterances @ weights["said"] * 3)
    tokens = xp.concatenate([xp.tanh(replies @ weights["reply"] * 3), weights["no_reply"][None]])
    exchanges = xp.concatenate([utterances, tokens[turns.previous]], axis=-1)
    earlier = exchanges[turns.window]
    depth = xp.asarray(turns.window[:, :1] - turns.window[:, -1:], dtype=xp.float32)
    inputs = [exchanges, earlier[:, 1], xp.amax(earlier, 1), 1 / (1 + depth), depth / 6]
    hidden = (xp.concatenate(inputs, -1) @ weights["hidden"] + weights["hidden_bias"]).clip(0)
    previous = xp.eye(len(tokens), dtype=xp.float32)[turns.previous]
    parts = (unit(hidden @ weights["state"]), unit(turns.utterances), previous)
    shares = unit(xp.exp(weights["log_shares"]))
    return xp.concatenate([share * part for share, part in zip(shares, parts, strict=True)], -1)


def utterance_part(states: Any, width: int) -> Any:
    """Return the columns of states, or of a classifier's directions, that hold the utterance."""
    return states[:, _STATE : _STATE + width]


def encode_replies(weights: _Weights, replies: Any, xp: ModuleType) -> Any:
    """Return each reply's prior direction, (replies, state width), from its text alone."""
    prior = unit(replies @ weights["prior"])
    padding = xp.zeros((len(replies), replies.shape[1] + len(replies) + 1), dtype=xp.float32)
    return xp.concatenate([prior, padding], axis=-1)


def reply_logits(
    weights: _Weights, states: Any, classifier: ReplyClassifier, xp: ModuleType
) -> Any:
    return xp.exp(weights["log_scale"]) * (states @ classifier.directions.T) + classifier.biases


def softmax(logits: Any, xp: ModuleType) -> Any:
    exps = xp.exp(logits - xp.amax(logits, -1)[:, None])
    return exps / exps.sum(axis=-1, keepdims=True)


def deferral_logits(
    weights: _Weights, states: Any, logits: Any, classifier: ReplyClassifier, xp: ModuleType
) -> Any:
    """Return each turn's deferral score: the logit of handing it off."""
    probs = softmax(logits, xp)
    top, log_probs = xp.amax(probs, -1), xp.log(probs + 1e-9)
    mean_direction = probs @ classifier.directions
    columns = [
        xp.log(top + 1e-4) - xp.log(1 - top + 1e-4),  # confidence
        top - xp.amax(probs * (probs < top[:, None]), -1),  # margin
        -(probs * log_probs).sum(axis=-1),  # entropy
        (mean_direction[:, :_STATE] * states[:, :_STATE]).sum(axis=-1) * 3,
        (mean_direction[:, _STATE:] * states[:, _STATE:]).sum(axis=-1) * 6,
        probs @ xp.log(1 + classifier.examples) / 2,
        probs @ (1 / (1 + classifier.examples)),
        xp.ones_like(top) * xp.log(1 + classifier.examples.sum()) / 4,
    ]
    features = xp.stack(columns, -1)
    context = xp.concatenate([states[:, :_STATE], mean_direction[:, :_STATE]], -1)
    inputs = xp.concatenate([features, context @ weights["switch_gist"]], -1)
    hidden = inputs @ weights["switch_hidden"]
    output = xp.tanh(hidden + weights["switch_hidden_bias"]) @ weights["switch_output"]
    return output + features @ weights["switch_skip"] + weights["switch_bias"]
