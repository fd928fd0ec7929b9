"""The second stage of building the parser: fitting its reranker on graphs that it has not seen."""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC

import numpy as np

from benchmarks.parser.corpora import domain_of
from benchmarks.parser.samples import NOW, Corpus, Sample
from pliant.models.nlu.parser import RANKING_BUDGET, Parser, answer_key, run_candidate
from pliant.models.nlu.reranking import UNTRAINED
from pliant.models.nlu.training.calibration import Outcome, fit_reranker
from pliant.models.query.executor import Executor

_FOREIGN_SHARE = 0.05


def calibrated(parser: Parser, corpora: Sequence[Corpus]) -> Parser:
    """Return the parser with a reranker that is fitted to its own candidates on these graphs."""
    asked = [(domain_of(corpus), s.question) for corpus in corpora for s in corpus.samples]
    outcomes: list[Outcome] = []
    for corpus in corpora:
        others = [text for domain, text in asked if domain != domain_of(corpus)]
        foreign = random.Random(corpus.name).sample(
            others, int(_FOREIGN_SHARE * len(corpus.samples))
        )
        samples = [*corpus.samples, *(Sample(text, None, lacks="relation") for text in foreign)]
        outcomes += _outcomes(parser, corpus._replace(samples=samples))
    weights = fit_reranker(outcomes, UNTRAINED, np.full(len(UNTRAINED), 1.0, np.float32))
    return parser.with_weights({"reranker": weights})


def _outcomes(parser: Parser, corpus: Corpus) -> Iterator[Outcome]:
    executor = Executor(corpus.graph, NOW, budget=RANKING_BUDGET)
    for sample in corpus.samples:
        encoded = parser.encode(sample.question, sample.topic, corpus.graph, NOW, UTC)
        if encoded is None:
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
