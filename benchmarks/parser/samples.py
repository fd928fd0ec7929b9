"""The form in which every source gives its training questions."""

from typing import NamedTuple

from pliant.models.graph.store import Graph
from pliant.models.time import parse_instant
from pliant.models.training.questions.sample import Sample

THIS_YEAR = 2026
NOW = parse_instant(f"{THIS_YEAR}-06-15")
"""The time at which every training question is asked."""


class Corpus(NamedTuple):
    """A graph, and questions about it."""

    name: str
    graph: Graph
    samples: list[Sample]
