"""Carrying a row over to another base, without the examples that it was fitted to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

import numpy as np

from pliant.models.embeddings import NGRAM_WIDTH
from pliant.models.graph.taxonomy import Taxonomy, cluster_of
from pliant.models.relations.classifier import Classifier, as_question
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.relations.dataset import Question

ANCHORS = 500

_RIDGE = 0.1


def draw_anchors(questions: Sequence[Question], taxonomy: Taxonomy) -> list[str]:
    """The clusters take turns. Labels and declared examples stand in where questions are gone."""
    by_cluster: defaultdict[str, list[str]] = defaultdict(list)
    for name, relation in taxonomy.relations.items():
        texts = (as_question(relation.title), *relation.examples)
        by_cluster[cluster_of(name, taxonomy.relations.get)] += texts
    for question in sorted(questions, key=lambda each: each.text[::-1]):  # mixes the relations
        by_cluster[cluster_of(question.label, taxonomy.relations.get)].append(question.text)
    in_turns = chain.from_iterable(zip_longest(*by_cluster.values()))
    return list(dict.fromkeys(filter(None, in_turns)))[:ANCHORS]


def carry_over(
    classifiers: Mapping[str, Classifier], old: Featurizer, new: Featurizer, anchors: Sequence[str]
) -> dict[str, Classifier]:
    """Fit a linear map from the new features to the old ones, and apply it to each row.

    Where the anchors say nothing, the map keeps what the two have in common.
    """
    source, target = new(anchors), old(anchors)
    shared = old.base.width if old.base.encoder == new.base.encoder else NGRAM_WIDTH
    mapping = np.zeros((new.base.width, old.base.width), np.float32)
    mapping[-shared:, -shared:] = np.eye(shared)
    gram = source @ source.T + _RIDGE * np.eye(len(anchors), dtype=np.float32)
    mapping += source.T @ np.linalg.solve(gram, target - source @ mapping)
    return {
        name: Classifier(mapping @ classifier.weights, classifier.bias, classifier.examples)
        for name, classifier in classifiers.items()
    }
