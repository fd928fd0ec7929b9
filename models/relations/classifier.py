"""A relation's row, and where it starts before any dialogue."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from pliant.models.embeddings import Vectors, unit
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.relations.base_model import HALF_GROWN, BaseModel
from pliant.models.relations.featurizer import Featurizer
from pliant.models.serialization import dump_tensors, load_tensors
from pliant.models.text import is_chinese


@dataclass(frozen=True, eq=False)
class Classifier:
    """Its logit for a question is `weights @ features + bias`."""

    weights: Vectors
    bias: float
    examples: int = 0
    """How many labelled dialogues it was fitted to."""

    def to_bytes(self) -> bytes:
        weights, bias = self.weights.astype(np.float16), np.array([self.bias], np.float32)
        return dump_tensors({"weights": weights, "bias": bias}, examples=self.examples)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors, header = load_tensors(data, "a row")
        return cls(tensors["weights"], float(tensors["bias"][0]), header["examples"])


@dataclass(frozen=True, eq=False)
class Prior:
    """What the graph says of a relation."""

    hints: Vectors  # (4, width) its label, the label as a question, its parent's label, its kin
    examples: Vectors  # (declared examples, width)


def prior_of(
    relation: str, taxonomy: Taxonomy, classifiers: Mapping[str, Classifier], featurize: Featurizer
) -> Prior:
    declared = taxonomy[relation]
    label = declared.title
    parent = taxonomy[declared.parent].title if declared.parent else ""
    features = featurize([label, as_question(label), parent, *declared.examples])
    if not declared.parent:
        features[2] = 0
    kin = _mean_of_kin(relation, taxonomy, classifiers, featurize.base.width)
    return Prior(np.vstack([features[:3], kin]), features[3:])


def as_question(label: str) -> str:
    return f"它的{label}是什么" if is_chinese(label) else f"what is the {label} of it"


def initial_classifier(prior: Prior, base: BaseModel) -> Classifier:
    """The row before any dialogue. `learning.inner` begins from this very point."""
    age = youth(np.array([len(prior.examples)]))[0]
    direction = unit(base.hint_weights @ prior.hints + prior.examples.sum(axis=0))
    return Classifier(direction * np.exp(age @ base.log_scale), float(age @ base.bias))


def youth(examples: np.ndarray) -> Vectors:
    """Shape (rows, 3): a constant, a term that fades as examples come, and "has none at all".

    A young row matches its questions less closely than a grown one, so its scale and bias are
    learned as functions of these three.
    """
    terms = [np.ones_like(examples), HALF_GROWN / (HALF_GROWN + examples), examples == 0]
    return np.stack(terms, axis=1).astype(np.float32)


def _mean_of_kin(
    relation: str, taxonomy: Taxonomy, classifiers: Mapping[str, Classifier], width: int
) -> Vectors:
    for family in taxonomy.kin(relation):
        # Unfitted rows are left out, so that a start is the same wherever it is derived.
        if fitted := [
            classifiers[kin].weights
            for kin in family
            if kin in classifiers and classifiers[kin].examples
        ]:
            return unit(unit(np.stack(fitted)).sum(axis=0))
    return np.zeros(width, np.float32)
