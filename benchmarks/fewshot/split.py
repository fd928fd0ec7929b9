"""One split of the questions into old and new relations, and the scoring of a method on it.

Entity names are masked, and only the relations of each question's entity compete in full.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from benchmarks.questions import Asked, World, parent_of
from pliant.models.graph.elements import Relation
from pliant.models.graph.entity_linking import locate
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.relations.classifier import prior_of
from pliant.models.relations.featurizer import Featurizer
from pliant.models.text import mask, spell_out
from pliant.models.training.relations.dataset import Question, offsets
from pliant.models.training.relations.inner_loop import Priors

COUNTS = (0, 1, 4, 8, 32)  # of examples for each new relation


class Batch(NamedTuple):
    questions: list[Question]
    features: Tensor  # (questions, width)
    labels: Tensor  # (questions,)
    offsets: Tensor  # (questions, relations)

    def joined(self, other: "Batch") -> "Batch":
        tensors = (torch.cat(pair) for pair in zip(self[1:], other[1:], strict=True))
        return Batch(self.questions + other.questions, *tensors)

    def select(self, indices: Tensor) -> "Batch":
        return Batch([self.questions[n] for n in indices.tolist()], *(t[indices] for t in self[1:]))


class Adapted(NamedTuple):
    """A method's model after it has learned the new relations."""

    logits: Callable[[Batch], Tensor]
    size: int
    """The bytes that a bot must fetch for one task, at two bytes a number."""


Learner = Callable[[Batch], Adapted]
"""A method that has learned the old relations, and is called with the new relations' examples."""


class Split:
    """The data that all methods get. `names` lists the `known` old relations, and then the new."""

    def __init__(self, world: World, featurize: Featurizer) -> None:
        self.featurize, self.names = featurize, world.known + world.new
        self.known = len(world.known)
        self.taxonomy = Taxonomy(Relation(n, spell_out(n), parent_of(n)) for n in self.names)
        priors = [prior_of(name, self.taxonomy, {}, featurize) for name in self.names]
        self.descriptions = Priors.stack(priors).descriptions
        self._world = world
        self.history = self._batch(world.history, is_fresh=False)
        self.examples = {
            count: self._batch([q for live in world.live.values() for q in live[:count]])
            for count in COUNTS
        }
        self._new, self._old = self._batch(world.new_probes), self._batch(world.old_probes)

    def score(self, adapted: Adapted) -> np.ndarray:
        """Return each new relation's accuracy and interference, in percent: shape (new, 2)."""
        new, old, columns = self._new, self._old, len(self.names)
        is_right = (adapted.logits(new) + new.offsets).argmax(dim=1) == new.labels
        accuracy = new.labels.bincount(is_right.float()) / new.labels.bincount()
        logits = adapted.logits(old) + old.offsets
        was_right = logits[:, : self.known].argmax(dim=1) == old.labels
        displaced = logits.argmax(dim=1).bincount(
            was_right / old.labels.bincount()[old.labels], columns
        )
        return np.stack([100 * accuracy, 100 * displaced], axis=1)[self.known :]

    def old_accuracy(self, adapted: Adapted) -> float:
        """Return the accuracy on old relations, which also shows confusion among them."""
        guesses = (adapted.logits(self._old) + self._old.offsets).argmax(dim=1)
        return 100 * float((guesses == self._old.labels).float().mean())

    def _batch(self, asked: Sequence[Asked], is_fresh: bool = True) -> Batch:
        columns = {name: n for n, name in enumerate(self.names)}
        questions = [
            Question(
                mask(q.text, *locate(q.text, [q.name])),
                q.relation,
                partial(list, self._world.facts[q.subject]),
                is_fresh,
            )
            for q in asked
        ]
        return Batch(
            questions,
            torch.from_numpy(self.featurize([q.text for q in questions])),
            torch.tensor([columns[q.label] for q in questions], dtype=torch.long),
            torch.from_numpy(offsets(questions, columns)),
        )
