"""The model bundle: all the models of one policy version, loaded and ready to use."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from pliant.models.embeddings import Encoder, Vectors, Weights
from pliant.models.graph.paths import is_path
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.policy.actions import Head
from pliant.models.policy.neural_policy import LearnedHead
from pliant.models.policy.query_policy import QueryHead
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Classifier, initial_classifier, prior_of
from pliant.models.relations.featurizer import Featurizer
from pliant.models.responses.selector import ResponseNetwork, Selector

if TYPE_CHECKING:
    from pliant.models.nlu.adaptation import Adaptation
    from pliant.models.nlu.parser import Parser

_TABLES_CACHED = 4


class ModelProvider(Protocol):
    """Supplies the encoders and the models that ship with Pliant."""

    def encoder(self, name: str) -> Encoder: ...

    def built_in_base(self) -> BaseModel:
        """Return the base model of version 0, for the encoder that the settings name."""

    def reply_network(self) -> ResponseNetwork:
        """Return the network that each domain of stock replies is adapted from."""

    def parser(self) -> "Parser":
        """Return the shipped query parser, which is the same for every encoder."""

    def query_policy(self) -> Vectors:
        """Return the weights of the shipped dialogue policy for whole queries."""


class ClassifierTable:
    """Relation classifiers stacked into one matrix. `index` gives each relation's position."""

    def __init__(
        self, taxonomy: Taxonomy, classifiers: Mapping[str, Classifier], width: int
    ) -> None:
        self.taxonomy = taxonomy
        self.classifiers = {relation: classifiers[relation] for relation in sorted(classifiers)}
        self.index = {relation: n for n, relation in enumerate(self.classifiers)}
        self.paths = [key for key in self.classifiers if is_path(key)]
        ordered = self.classifiers.values()
        weights = np.array([classifier.weights for classifier in ordered], np.float32)
        self.weights: Vectors = weights.reshape(len(classifiers), width)
        self.biases: Vectors = np.array([classifier.bias for classifier in ordered], np.float32)

    def logits(self, features: Vectors) -> Vectors:
        """Map features of shape (questions, width) to logits of shape (questions, relations)."""
        return features @ self.weights.T + self.biases


class ModelBundle:
    """A base model with its relation classifiers, and the version's other learned parts.

    `heads` holds the tasks' own dialogue policies, `domains` the selectors of stock replies, and
    `adaptation` the changes to the query parser.
    """

    def __init__(
        self,
        version: int,
        featurize: Featurizer,
        classifiers: Mapping[str, Classifier],
        heads: Mapping[str, Weights] | None = None,
        domains: Mapping[str, Selector] | None = None,
        *,
        parser: "Parser | None" = None,
        adaptation: "Adaptation | None" = None,
        query_policy: Vectors | None = None,
    ) -> None:
        self.version = version
        self.featurize = featurize
        self.base = featurize.base
        self.classifiers = classifiers
        self.heads = heads or {}
        self.domains = domains or {}
        self.adaptation = adaptation
        self.query_policy = query_policy
        self._parser = parser
        self._tables: tuple[ClassifierTable, ...] = ()  # each access role has its own taxonomy

    @property
    def parser(self) -> "Parser":
        """The shipped query parser. A bundle that only scores relations may lack it."""
        if self._parser is None:
            raise ValueError("this model bundle was built without a query parser")
        return self._parser

    def variant(
        self,
        *,
        featurize: Featurizer | None = None,
        classifiers: Mapping[str, Classifier] | None = None,
        heads: Mapping[str, Weights] | None = None,
        adaptation: "Adaptation | None" = None,
    ) -> "ModelBundle":
        """Return an unnumbered copy with the given parts replaced, to be tried in training."""
        return ModelBundle(
            0,
            self.featurize if featurize is None else featurize,
            self.classifiers if classifiers is None else classifiers,
            self.heads if heads is None else heads,
            self.domains,
            parser=self._parser,
            adaptation=self.adaptation if adaptation is None else adaptation,
            query_policy=self.query_policy,
        )

    def head(self, fallback: Head) -> Head:
        """Return the trained dialogue policy, or `fallback` if the version has none."""
        return LearnedHead(self.base.head, self.heads) if self.base.head else fallback

    def query_head(self, fallback: Head) -> Head:
        """Return the query policy, which leaves to `head(fallback)` what it does not cover."""
        head = self.head(fallback)
        if self.query_policy is None:
            return head
        sparred = self.adaptation.sparred if self.adaptation else None
        own = sparred.query_policy if sparred else None
        return QueryHead(self.query_policy if own is None else own, head)

    def table(self, taxonomy: Taxonomy, also: Sequence[str] = ()) -> ClassifierTable:
        """Return the classifiers of the taxonomy's relations, and of the relations in `also`.

        A relation that has no fitted classifier yet gets its predecessor's, or its zero-shot one.
        """
        width = self.base.width
        table = next((cached for cached in self._tables if cached.taxonomy is taxonomy), None)
        if table is None:
            initial = self._initial_classifiers(taxonomy, list(taxonomy.relations))
            table = ClassifierTable(taxonomy, self._current(taxonomy, initial), width)
            self._tables = (table, *self._tables)[:_TABLES_CACHED]
        if missing := [relation for relation in also if relation not in table.index]:
            initial = self._initial_classifiers(taxonomy, missing)
            return ClassifierTable(taxonomy, {**table.classifiers, **initial}, width)
        return table

    def _current(self, taxonomy: Taxonomy, initial: dict[str, Classifier]) -> dict[str, Classifier]:
        """Return the classifiers under their relations' current names, without the retired.

        A version names ended relations only if it is older than their end, as after a rollback.
        """
        kept, ended = dict(initial), []
        for key, classifier in self.classifiers.items():
            if (current := taxonomy.succession.current(key)) == key:
                kept[key] = classifier
            elif current:
                ended.append((current, classifier))
        for current, classifier in ended:
            if classifier.examples > (kept[current].examples if current in kept else 0):
                kept[current] = classifier
        return kept

    def _initial_classifiers(
        self, taxonomy: Taxonomy, relations: list[str]
    ) -> dict[str, Classifier]:
        return {
            relation: initial_classifier(
                prior_of(relation, taxonomy, self.classifiers, self.featurize), self.base
            )
            for relation in relations
            if relation not in self.classifiers
        }
