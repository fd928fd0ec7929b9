"""Moving classifiers to another base model without their examples, by anchor alignment.

Anchors are texts that both base models encode. Ridge regression on them gives a linear map between
the two feature spaces.
"""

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
    """Return up to ANCHORS texts, taken from the graph's clusters of relations in turn.

    Labels and declared examples come first, so relations whose questions have expired are covered.
    """
    by_cluster: defaultdict[str, list[str]] = defaultdict(list)
    for key, relation in taxonomy.relations.items():
        texts = (as_question(relation.title), *relation.examples)
        by_cluster[cluster_of(key, taxonomy.relations.get)] += texts
    for question in sorted(questions, key=lambda q: q.text[::-1]):  # a repeatable shuffle
        by_cluster[cluster_of(question.label, taxonomy.relations.get)].append(question.text)
    interleaved = chain.from_iterable(zip_longest(*by_cluster.values()))
    return list(dict.fromkeys(filter(None, interleaved)))[:ANCHORS]


def carry_over(
    classifiers: Mapping[str, Classifier], old: Featurizer, new: Featurizer, anchors: Sequence[str]
) -> dict[str, Classifier]:
    """Return classifiers that score the new features as the given ones score the old.

    The map starts as the identity on the dimensions that both spaces share, and the regression
    corrects it only in the directions that the anchors span.
    """
    source, target = new(anchors), old(anchors)
    shared = old.base.width if old.base.encoder == new.base.encoder else NGRAM_WIDTH
    mapping = np.zeros((new.base.width, old.base.width), np.float32)
    mapping[-shared:, -shared:] = np.eye(shared)
    gram = source @ source.T + _RIDGE * np.eye(len(anchors), dtype=np.float32)
    mapping += source.T @ np.linalg.solve(gram, target - source @ mapping)
    return {
        key: Classifier(mapping @ classifier.weights, classifier.bias, classifier.examples)
        for key, classifier in classifiers.items()
    }
