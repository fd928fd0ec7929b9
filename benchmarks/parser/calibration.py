"""The second stage of building the parser: fitting its reranker on graphs that it has not seen."""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC

import numpy as np

from benchmarks.parser.corpora import domain_of
from benchmarks.parser.samples import NOW, Corpus
from pliant.models.nlu.parser import RANKING_BUDGET, Parser, answer_key, run_candidate
from pliant.models.nlu.reranking import SIGNALS, UNTRAINED
from pliant.models.query.executor import Executor
from pliant.models.training.parser.calibration import Outcome, fit_reranker
from pliant.models.training.questions.sample import Sample

_FOREIGN_SHARE = 0.05
_WEIGHT_OF_REAL = 2  # generated questions are in styles that the network knows, and so flatter it
_PRECISION = 8.0
_FIXED = {
    "log-probability, in Chinese": 0.0,
    "empty lookup": -0.3,
    "empty answer": -1.5,
    "empty, of a field that was not said": -2.0,
    "zero count": -0.8,
    "last hop that no word calls for": -2.5,
    "time on facts that have none": -5.0,
    "direction agrees with word order": 1.2,
    "lacking words, and no condition": -2.5,
    "yes or no to a choice": -5.0,
    "repeats the last query": -3.0,
}
"""Weights that the data cannot give.

Spider has no Chinese and no empty answer. Neither source has much of the last six mistakes, which
the network makes on other graphs.
"""
_CORRECTIONS = {
    "log-probability": -0.08,
    "other": 0.3,
    "refusal": 0.3,
    "log-probability, in Chinese": 0.45,
}
"""Added to the fitted weights.

The first three add caution for styles that neither source has, and were chosen on Overnight's
development graphs. The last gave the best Brier score on the Chinese development questions.
"""


def calibrated(parser: Parser, real: Sequence[Corpus], generated: Sequence[Corpus]) -> Parser:
    """Return the parser with a reranker that is fitted to its own candidates on these graphs."""
    corpora = [*real, *generated]
    asked = [
        (domain_of(corpus), s.question)
        for corpus in corpora
        for s in corpus.samples
        if not (s.previous or s.small_talk)
    ]
    outcomes: list[Outcome] = []
    for place, corpus in enumerate(corpora):
        others = [text for domain, text in asked if domain != domain_of(corpus)]
        foreign = random.Random(corpus.name).sample(
            others, int(_FOREIGN_SHARE * len(corpus.samples))
        )
        samples = [*corpus.samples, *(Sample(text, None, lacks="relation") for text in foreign)]
        weight = _WEIGHT_OF_REAL if place < len(real) else 1
        outcomes += weight * list(_outcomes(parser, corpus._replace(samples=samples)))
    prior = np.array([_FIXED.get(n, w) for n, w in zip(SIGNALS, UNTRAINED, strict=True)])
    precision = np.array([1e5 if name in _FIXED else _PRECISION for name in SIGNALS])
    weights = fit_reranker(outcomes, prior, precision)
    weights += [_CORRECTIONS.get(name, 0) for name in SIGNALS]
    return parser.with_weights({"reranker": weights})


def _outcomes(parser: Parser, corpus: Corpus) -> Iterator[Outcome]:
    executor = Executor(corpus.graph, NOW, budget=RANKING_BUDGET)
    for sample in corpus.samples:
        encoded = parser.encode(
            sample.question, sample.topic, corpus.graph, NOW, UTC, previous=sample.previous
        )
        if encoded is None or sample.small_talk:
            continue
        ranking = parser.rank(encoded, parser.derive(encoded), executor)
        if sample.query is None:
            yield Outcome(ranking.signals, [*[False] * len(ranking.candidates), True, True, False])
            continue
        result = run_candidate(sample.query, executor)[0]
        wanted = answer_key(sample.query, result, executor.title)
        # Rows cannot tell queries with no rows apart, so the likeliest of those counts as right.
        right = [
            answer_key(c.query, c.result, executor.title) == wanted
            or (not result.rows and not c.result.rows and n == 0)
            for n, c in enumerate(ranking.candidates)
        ]
        yield Outcome(ranking.signals, [*right, False, False, not any(right)])
