"""The weights that adapt the shipped parser to one graph.

Each keyword, type and relation gets a weight vector (a "row"), whose product with the features of
a decision is added to that action's logit. With enough labels, the network is fine-tuned too.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors, Weights, unit
from pliant.models.graph.schema import EntityType
from pliant.models.nlu.actions import KEYWORDS, Keyword, Slot
from pliant.models.nlu.annotation import Annotated
from pliant.models.nlu.network import Array, Scores
from pliant.models.nlu.tokens import stem
from pliant.models.serialization import dump_tensors, load_tensors

HASHED_WIDTH = 192


def action_names(question: Annotated) -> dict[int, str]:
    """Name the actions that mean the same in every question about a graph."""
    names = {int(keyword): f"keyword {keyword.name}" for keyword in Keyword}
    for action, item in enumerate(question.items, KEYWORDS + len(question.tokens)):
        if isinstance(item, EntityType):
            names[action] = f"type {item.name or min(item.relations)}"
        else:
            names[action] = f"{'inverse' if item.inverse else 'relation'} {item.field.relation}"
    return names


class AdapterInputs:
    """The features of one question's decisions, in five blocks.

    These are the decoder's state, the word vectors that it attends to, the mean word vector, the
    hashed words and word pairs of the question, and the decision's slot. The hashed block is
    rotated by the slot, so that a word can count differently in different slots.
    """

    def __init__(self, question: Annotated) -> None:
        said = [stem(word) for word in question.words]
        is_free = np.ones(len(said), np.float32)
        for operand in question.sure_operands:
            length = operand.last + 1 - operand.first
            said[operand.first : operand.last + 1] = [type(operand).__name__] * length
            is_free[operand.first : operand.last + 1] = 0
        hashed = np.zeros(HASHED_WIDTH, np.float32)
        for gram in {*said, *map(" ".join, pairwise(["^", *said, "$"]))}:
            code = zlib.crc32(gram.encode(errors="replace"))
            hashed[code % HASHED_WIDTH] += (1 if code >> 31 else -1) * (0.6 if " " in gram else 1)
        self._vectors = question.vectors
        mean = unit(is_free @ question.vectors)
        self._by_slot = np.stack(
            [
                np.concatenate([mean, np.roll(unit(hashed), 13 * slot), row])
                for slot, row in enumerate(np.eye(len(Slot), dtype=np.float32))
            ]
        )

    def __call__(self, scores: Scores, slots: Array) -> Array:
        state = scores.hidden * scores.hidden.shape[-1] ** -0.5
        attended = scores.attention @ self._vectors
        return np.concatenate([state, attended, self._by_slot[slots]], axis=-1)


def quantised(change: Vectors) -> tuple[NDArray[np.int8], np.float32]:
    """Return a tensor as 8-bit levels, and the size of one level, which is a power of two."""
    size = np.float32(2.0 ** np.ceil(np.log2(max(float(np.abs(change).max()), 1e-9) / 127)))
    return np.round(change / size).astype(np.int8), size


class Sparring(NamedTuple):
    """What adversarial training has learned of a graph. It holds nothing of any user."""

    changes: Mapping[str, Vectors]
    """What it adds to each of the network's weights."""
    reranker: Vectors
    """What it adds to the reranker, so that the trained network is not too sure."""
    query_policy: Vectors | None = None
    """The dialogue policy's weights, if those were trained too."""

    def adaptation(self, network: str) -> "Adaptation":
        """Return the adaptation that has learned nothing else."""
        return Adaptation(network, {}, self.reranker, self.changes, sparred=self)


@dataclass(frozen=True, eq=False)
class Adaptation:
    """A row of weights for each named action, and corrections of the other weights."""

    network: str
    """The digest of the parser that it was fitted for."""
    rows: Mapping[str, Vectors]
    reranker: Vectors
    changes: Mapping[str, Vectors] = field(default_factory=dict)
    """What fine-tuning adds to each of the network's weights. Empty before there was any."""
    tuned_on: frozenset[int] = frozenset()
    """The hashes of the labels behind `changes`. The rows are fitted to the other labels."""
    sparred: Sparring | None = None
    """Where every fit starts, if `pliant spar` has run. `changes` includes its changes."""

    @cached_property
    def tuning(self) -> int:
        """A hash of `changes`, which many versions share. It is 0 if there are none."""
        return zlib.crc32(b"".join(self.changes[name].tobytes() for name in sorted(self.changes)))

    def weights_for(self, question: Annotated) -> Vectors:
        """Return the rows of a question's actions, with shape (features, actions)."""
        width = len(next(iter(self.rows.values())))
        weights = np.zeros((KEYWORDS + len(question.nodes), width), np.float32)
        for action, name in action_names(question).items():
            if name in self.rows:
                weights[action] = self.rows[name]
        return weights.T

    def to_bytes(self) -> bytes:
        names = sorted(self.rows)
        tensors: dict[str, NDArray[Any]] = {
            f"row {n}": self.rows[name].astype(np.float16) for n, name in enumerate(names)
        }
        header: dict[str, Any] = {"names": names, "tuned_on": sorted(self.tuned_on)}
        header["sizes"] = _put_changes(self.changes, "change", tensors)
        if sparred := self.sparred:
            tensors["sparred reranker"] = sparred.reranker
            if sparred.query_policy is not None:
                tensors["sparred policy"] = sparred.query_policy
            if self.tuned_on:  # otherwise they are `changes`
                header["sparred_sizes"] = _put_changes(sparred.changes, "sparred change", tensors)
        return dump_tensors(tensors | {"reranker": self.reranker}, network=self.network, **header)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors, header = load_tensors(data, "the parser's adaptation")
        rows = {name: tensors[f"row {n}"] for n, name in enumerate(header["names"])}
        changes, sparred = _get_changes(header["sizes"], "change", tensors), None
        if "sparred reranker" in tensors:
            own = _get_changes(header.get("sparred_sizes", {}), "sparred change", tensors)
            sparred = Sparring(
                own or changes, tensors["sparred reranker"], tensors.get("sparred policy")
            )
        tuned_on = frozenset(header["tuned_on"])
        return cls(header["network"], rows, tensors["reranker"], changes, tuned_on, sparred)


def _put_changes(
    changes: Mapping[str, Vectors], prefix: str, tensors: dict[str, NDArray[Any]]
) -> dict[str, float]:
    """Add the changes to `tensors` as 8-bit levels, and return the size of each one's level."""
    sizes = {}
    for name, change in changes.items():
        tensors[f"{prefix} {name}"], size = quantised(change)
        sizes[name] = float(size)
    return sizes


def _get_changes(sizes: Mapping[str, float], prefix: str, tensors: Weights) -> Weights:
    return {name: tensors[f"{prefix} {name}"] * size for name, size in sizes.items()}
