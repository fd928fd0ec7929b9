"""What a dialogue teaches the query parser."""

from msgspec import Struct


class ParserLabel(Struct, frozen=True, omit_defaults=True):
    """What is known of the meaning of one question. Snapshots store it by field name.

    Queries are held as their JSON text, which is compact and can be compared.
    """

    query: str | None = None
    """The query that a person picked, confirmed or gave."""
    rows: tuple[tuple[str, ...], ...] | None = None
    """The right answer, if only that is known. Each cell is an id, a name or a value as text."""
    refused: tuple[str, ...] = ()
    """The queries that a person turned down or rated wrong."""
    topic: str | None = None
    """The entity that was carried over into the dialogue."""
    previous: str | None = None
    """The JSON text of the conversation's `Previous` answer, which the question may refer to."""
