"""The parser's network, written once for NumPy (in bots) and PyTorch (in training).

The encoder is a transformer over a question's tokens, the schema's items and the operands, whose
attention is biased by how each pair of nodes is related. The decoder is a GRU over the actions so
far, followed by attention to the nodes, and it scores keywords and pointers to nodes together.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pliant.models.nlu.features import Features

HEADS = 4
ILLEGAL = -1e4

Array = Any
"""A NumPy array or a PyTorch tensor, whose first axis is the batch."""


class Memory(NamedTuple):
    """What the decoder reads of an encoded question."""

    actions: Array  # (batch, actions, width) what each action stands for
    keys: list[Array]  # for each block: (batch, heads, width / heads, nodes)
    values: list[Array]  # for each block: (batch, heads, nodes, width / heads)
    pointers: Array  # (batch, width, actions)
    token_keys: Array  # (batch, width, tokens)
    links: Array  # (batch, tokens, actions) how strongly a token calls for an action
    node_mask: Array  # (batch, 1, 1, nodes) ILLEGAL at padding
    token_mask: Array  # (batch, 1, tokens)
    tags: Array  # (batch, nodes, 2) logits of "the query uses it" and "the graph lacks it"


class Scores(NamedTuple):
    logits: Array  # (batch, steps, actions)
    hidden: Array  # (batch, steps, width)
    attention: Array  # (batch, steps, tokens)


def _unchanged(array: Array) -> Array:
    return array


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Array]
    xp: Any
    """The module `numpy` or `torch`."""
    dropout: Callable[[Array], Array] = _unchanged

    def encode(self, features: Features, is_node: Array, is_token: Array) -> Memory:
        """Encode a batch. The two masks are 1 at nodes and at tokens, and 0 at padding."""
        w, xp = self.weights, self.xp
        batch, tokens, *_ = features.links.shape
        nodes = self.dropout(features.vectors) @ w["vectors"] + features.flags @ w["flags"]
        nodes = self.dropout(nodes + w["words"][features.words])
        node_mask = ((1 - is_node) * ILLEGAL)[:, None, None, :]

        link_features = (features.links @ w["links.in"] + w["links.bias"]).clip(min=0)
        link_features = (link_features - w["links.bias"].clip(min=0)) * is_token[..., None, None]
        # Shape (batch, 2 * heads, nodes, nodes): from tokens to nodes, and from nodes to tokens.
        linked = xp.moveaxis(link_features @ w["links.attention"], -1, 1)
        padding = xp.zeros_like(node_mask[..., tokens:]).swapaxes(-1, -2) * linked[:, :, :1]
        linked = xp.concatenate([linked, padding], axis=2)
        bias = linked[:, :HEADS] + linked[:, HEADS:].swapaxes(-1, -2)
        related = xp.moveaxis(w["pairs"][features.pairs], -1, 1)
        biases = [related[:, :HEADS] + bias + node_mask, related[:, HEADS:] + bias + node_mask]

        for layer in range(self._count("encoder")):
            name = f"encoder.{layer}"
            parts = self._split_heads(self._normalised(nodes) @ w[f"{name}.qkv"], 3 * HEADS)
            queries, keys, values = (parts[:, n * HEADS : (n + 1) * HEADS] for n in range(3))
            attended = self._attend(queries, keys.swapaxes(-1, -2), values, biases[layer % 2])
            nodes = self._feed_forward(name, nodes + self.dropout(attended @ w[f"{name}.out"]))
        nodes = self._normalised(nodes)

        keywords = xp.broadcast_to(w["keywords"], (batch, *w["keywords"].shape))
        blocks = [
            self._split_heads(nodes @ w[f"decoder.{block}.kv"], 2 * HEADS)
            for block in range(self._count("decoder"))
        ]
        pointers = xp.broadcast_to(w["keywords.out"], keywords.shape)
        links = (link_features @ w["links.pointer"])[..., 0]
        no_links = xp.zeros_like(links[..., :1]) * w["keywords"][:, 0]
        return Memory(
            actions=xp.concatenate([keywords, nodes @ w["actions"]], axis=1),
            keys=[block[:, :HEADS].swapaxes(-1, -2) for block in blocks],
            values=[block[:, HEADS:] for block in blocks],
            pointers=xp.concatenate([pointers, nodes @ w["pointers"]], axis=1).swapaxes(-1, -2),
            token_keys=(nodes[:, :tokens] @ w["token_keys"]).swapaxes(-1, -2),
            links=xp.concatenate([no_links, links], axis=2),
            node_mask=node_mask,
            token_mask=((1 - is_token) * ILLEGAL)[:, None, :],
            tags=nodes @ w["tags"] + w["tags.bias"],
        )

    def inputs(self, previous: Array, slots: Array) -> Array:
        """Return the GRU's inputs, from each last action's vector and each decision's slot."""
        w = self.weights
        return self.dropout(previous + w["slots"][slots]) @ w["gru.in"] + w["gru.bias"]

    def advance(self, state: Array, inputs: Array) -> Array:
        """Take one step of the GRU."""
        width, recurrent = state.shape[-1], state @ self.weights["gru.state"]
        gates = 0.5 + 0.5 * self.xp.tanh(inputs[..., width:] + recurrent[..., width:])
        new = self.xp.tanh(inputs[..., :width] + gates[..., :width] * recurrent[..., :width])
        return state + gates[..., width:] * (new - state)

    def score(self, memory: Memory, states: Array, slots: Array, fits: Array) -> Scores:
        """Score every action at some decisions: the steps of one query, or the rows of a beam."""
        w, xp = self.weights, self.xp
        hidden = states + w["slots.out"][slots]
        for block, (keys, values) in enumerate(zip(memory.keys, memory.values, strict=True)):
            name = f"decoder.{block}"
            queries = self._split_heads(self._normalised(hidden) @ w[f"{name}.q"], HEADS)
            attended = self._attend(queries, keys, values, memory.node_mask)
            hidden = self._feed_forward(name, hidden + self.dropout(attended @ w[f"{name}.out"]))
        hidden = self._normalised(hidden)
        scale = hidden.shape[-1] ** -0.5
        attention = self._softmax(hidden @ memory.token_keys * scale + memory.token_mask)
        take = getattr(xp, "take_along_dim", None) or xp.take_along_axis
        logits = self.dropout(hidden) @ memory.pointers * scale + attention @ memory.links
        logits = logits + take(hidden @ w["fits"], fits, -1)
        return Scores(xp.where(fits > 0, logits, ILLEGAL), hidden, attention)

    def _count(self, stack: str) -> int:
        return sum(name.startswith(stack) and name.endswith(".up") for name in self.weights)

    def _feed_forward(self, name: str, rows: Array) -> Array:
        w = self.weights
        inner = (self._normalised(rows) @ w[f"{name}.up"] + w[f"{name}.bias"]).clip(min=0)
        return rows + self.dropout(inner @ w[f"{name}.down"])

    def _attend(self, queries: Array, keys: Array, values: Array, bias: Array) -> Array:
        attended = self._softmax(queries * queries.shape[-1] ** -0.5 @ keys + bias) @ values
        return attended.swapaxes(1, 2).reshape(len(queries), queries.shape[2], -1)

    def _split_heads(self, rows: Array, heads: int) -> Array:
        return rows.reshape(*rows.shape[:2], heads, -1).swapaxes(1, 2)

    def _normalised(self, rows: Array) -> Array:
        mean_square = (rows * rows).sum(-1)[..., None] / rows.shape[-1]
        return rows * (mean_square + 1e-5) ** -0.5

    def _softmax(self, logits: Array) -> Array:
        if hasattr(self.xp, "softmax"):
            return self.xp.softmax(logits, -1)
        odds = self.xp.exp((logits - logits.max(-1, keepdims=True)).clip(min=-60))
        return odds / odds.sum(-1, keepdims=True)
