"""Fitting an adaptation of the parser to one graph's labelled questions, with the gate's evidence."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from pliant.models.graph.store import Graph
from pliant.models.instants import Instant
from pliant.models.learning.gate import ParserEvidence
from pliant.models.nlu.adaptation import Adaptation
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.parser import Parser


class Lesson(NamedTuple):
    """A question and its label. It is fresh if the live adaptation was fitted without it."""

    question: str
    label: ParserLabel
    is_fresh: bool


class AdaptationTrainer:
    def __init__(self, graph: Graph, zone: tzinfo) -> None:
        self._graph, self._zone = graph, zone

    def fit(
        self, parser: Parser, lessons: Sequence[Lesson], live: Adaptation | None, now: Instant
    ) -> tuple[Adaptation, ParserEvidence | None]:
        return Adaptation(parser.digest, {}, np.zeros_like(parser.weights["reranker"])), None
