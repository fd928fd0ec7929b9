"""The form in which every source gives its training questions."""

from typing import Literal, NamedTuple

from pliant.models.graph.store import Graph
from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.previous import Previous
from pliant.models.query.query import Query
from pliant.models.time import parse_instant

NOW = parse_instant("2026-06-15")
"""The time at which every training question is asked."""


class Sample(NamedTuple):
    """A question with its query, or with what the graph lacks to answer it."""

    question: str
    query: Query | None
    topic: str | None = None
    """An entity that is carried over from an earlier question."""
    lacks: Literal["relation", "entity"] | None = None
    lacking_words: str = ""
    """The words of the question that name what the graph lacks, if any do."""
    previous: Previous | None = None
    """The conversation's last answer."""
    is_correction: bool = False
    small_talk: Keyword | None = None


class Corpus(NamedTuple):
    """A graph, and questions about it."""

    name: str
    graph: Graph
    samples: list[Sample]
