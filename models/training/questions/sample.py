"""A training question."""

from typing import Literal, NamedTuple

from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.previous import Previous
from pliant.models.query.query import Query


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
