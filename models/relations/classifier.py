"""A relation's linear classifier, and its zero-shot initial weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from pliant.models.embeddings import Vectors, unit
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.relations.base_model import COLD_START_EXAMPLES, BaseModel
from pliant.models.relations.featurizer import Featurizer
from pliant.models.serialization import dump_tensors, load_tensors
from pliant.models.text import is_chinese


@dataclass(frozen=True, eq=False)
class Classifier:
    """Scores one relation. Its logit for a question is `weights @ features + bias`."""

    weights: Vectors  # (width,)
    bias: float
    examples: int = 0
    """The number of labelled dialogues that the classifier was fitted to."""

    def to_bytes(self) -> bytes:
        weights, bias = self.weights.astype(np.float16), np.array([self.bias], np.float32)
        return dump_tensors({"weights": weights, "bias": bias}, examples=self.examples)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors, header = load_tensors(data, "a classifier")
        return cls(tensors["weights"], float(tensors["bias"][0]), header["examples"])


@dataclass(frozen=True, eq=False)
class Prior:
    """What is known of a relation before any dialogue, as feature vectors."""

    descriptions: Vectors  # (4, width) label, label as a question, parent's label, siblings' mean
    examples: Vectors  # (count, width) the example questions that the relation was declared with


def prior_of(
    relation: str, taxonomy: Taxonomy, classifiers: Mapping[str, Classifier], featurize: Featurizer
) -> Prior:
    declared = taxonomy[relation]
    label = declared.title
    parent = taxonomy[declared.parent].title if declared.parent else ""
    features = featurize([label, as_question(label), parent, *declared.examples])
    if not declared.parent:
        features[2] = 0
    siblings = _mean_of_siblings(relation, taxonomy, classifiers, featurize.base.width)
    return Prior(np.vstack([features[:3], siblings]), features[3:])


def as_question(label: str) -> str:
    return f"它的{label}是什么" if is_chinese(label) else f"what is the {label} of it"


def initial_classifier(prior: Prior, base: BaseModel) -> Classifier:
    """Return the zero-shot classifier. Training's `inner_loop.initialize` must agree with it."""
    terms = cold_start_terms(np.array([len(prior.examples)]))[0]
    direction = unit(base.hint_weights @ prior.descriptions + prior.examples.sum(axis=0))
    return Classifier(direction * np.exp(terms @ base.log_scale), float(terms @ base.bias))


def cold_start_terms(counts: np.ndarray) -> Vectors:
    """Turn example counts into shape (counts, 3): 1, a term that fades, and whether the count is 0.

    A classifier with few examples matches its questions less closely than one with many, so its
    scale and bias are learned as functions of these three terms.
    """
    terms = [
        np.ones_like(counts),
        COLD_START_EXAMPLES / (COLD_START_EXAMPLES + counts),
        counts == 0,
    ]
    return np.stack(terms, axis=1).astype(np.float32)


def _mean_of_siblings(
    relation: str, taxonomy: Taxonomy, classifiers: Mapping[str, Classifier], width: int
) -> Vectors:
    """Return the mean direction of the fitted classifiers under the nearest ancestor with any.

    Unfitted classifiers are left out, so that bots and the trainer derive the same prior.
    """
    for family in taxonomy.siblings(relation):
        siblings = [classifiers[sibling] for sibling in family if sibling in classifiers]
        if fitted := [sibling.weights for sibling in siblings if sibling.examples]:
            return unit(unit(np.stack(fitted)).sum(axis=0))
    return np.zeros(width, np.float32)
