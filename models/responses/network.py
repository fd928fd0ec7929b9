"""The history encoder, the reply encoder and the switch, once for NumPy and PyTorch.

`xp` is the one library or the other.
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
_SIGNS = 8
_SWITCH = 16
_GIST = 4

_Weights = Mapping[str, Any]


class Rows(NamedTuple):
    """What a domain's dialogues have taught, for each of its replies."""

    directions: Any  # (replies, width of a state) of unit length
    biases: Any  # (replies,)
    examples: Any  # (replies,)


def untrained_weights(width: int, seed: int = 0) -> Weights:
    """It goes by what the examples share, and hands off by confidence."""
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
        "switch_gist": normal(0, 0.1, (2 * _STATE, _GIST)),
        "switch_hidden": normal(0, 0.3, (_SIGNS + _GIST, _SWITCH)),
        "switch_hidden_bias": np.zeros(_SWITCH),
        "switch_output": np.zeros(_SWITCH),
        "switch_skip": -np.eye(_SIGNS)[0],
        "switch_bias": [0.0],
    }
    return {name: np.asarray(each, np.float32) for name, each in weights.items()}


def unit(vectors: Any) -> Any:
    return vectors / ((vectors**2).sum(axis=-1, keepdims=True) + 1e-12) ** 0.5


def encode_histories(weights: _Weights, turns: Histories, replies: Any, xp: ModuleType) -> Any:
    """A unit vector for each turn: the network's reading, the utterance, and the reply before it.

    The last two let a domain's rows use what the network has never had reason to keep.
    """
    said = xp.tanh(turns.said @ weights["said"] * 3)
    tokens = xp.concatenate([xp.tanh(replies @ weights["reply"] * 3), weights["no_reply"][None]])
    exchanges = xp.concatenate([said, tokens[turns.previous]], axis=-1)
    earlier = exchanges[turns.window]
    depth = xp.asarray(turns.window[:, :1] - turns.window[:, -1:], dtype=xp.float32)
    seen = [exchanges, earlier[:, 1], xp.amax(earlier, 1), 1 / (1 + depth), depth / 6]
    hidden = (xp.concatenate(seen, axis=-1) @ weights["hidden"] + weights["hidden_bias"]).clip(0)
    after = xp.eye(len(tokens), dtype=xp.float32)[turns.previous]
    parts = (unit(hidden @ weights["state"]), unit(turns.said), after)
    shares = unit(xp.exp(weights["log_shares"]))
    return xp.concatenate(
        [share * part for share, part in zip(shares, parts, strict=True)], axis=-1
    )


def encode_replies(weights: _Weights, replies: Any, xp: ModuleType) -> Any:
    """Where each reply's row starts, from its text alone."""
    prior = unit(replies @ weights["prior"])
    rest = xp.zeros((len(replies), replies.shape[1] + len(replies) + 1), dtype=xp.float32)
    return xp.concatenate([prior, rest], axis=-1)


def reply_logits(weights: _Weights, states: Any, rows: Rows, xp: ModuleType) -> Any:
    return xp.exp(weights["log_scale"]) * (states @ rows.directions.T) + rows.biases


def attention_of(logits: Any, xp: ModuleType) -> Any:
    odds = xp.exp(logits - xp.amax(logits, -1)[:, None])
    return odds / odds.sum(axis=-1, keepdims=True)


def switch_logits(weights: _Weights, states: Any, logits: Any, rows: Rows, xp: ModuleType) -> Any:
    """For each turn, the logit of handing it off. It sees the state, and its attention."""
    attention = attention_of(logits, xp)
    top, log_attention = xp.amax(attention, -1), xp.log(attention + 1e-9)
    attended = attention @ rows.directions
    seen = xp.log(1 + rows.examples)
    signs = [
        xp.log(top + 1e-4) - xp.log(1 - top + 1e-4),
        top - xp.amax(attention * (attention < top[:, None]), -1),
        -(attention * log_attention).sum(axis=-1),
        (attended[:, :_STATE] * states[:, :_STATE]).sum(axis=-1) * 3,
        (attended[:, _STATE:] * states[:, _STATE:]).sum(axis=-1) * 6,
        attention @ seen / 2,
        attention @ (1 / (1 + rows.examples)),
        xp.ones_like(top) * xp.log(1 + rows.examples.sum()) / 4,
    ]
    measures = xp.stack(signs, -1)
    gist = xp.concatenate([states[:, :_STATE], attended[:, :_STATE]], -1) @ weights["switch_gist"]
    hidden = xp.concatenate([measures, gist], axis=-1) @ weights["switch_hidden"]
    output = xp.tanh(hidden + weights["switch_hidden_bias"]) @ weights["switch_output"]
    return output + measures @ weights["switch_skip"] + weights["switch_bias"]
