"""A dialogue in a domain of stock replies, in the form that is stored and trained on."""

from msgspec import Struct
from msgspec.structs import replace

from pliant.models.text import ERASED

MAX_EXCHANGES = 40
"""A longer dialogue keeps only its last exchanges."""
MAX_UTTERANCE_LENGTH = 400
MAX_REPLIES = 300

Library = dict[str, str]
"""The text of each reply, by its id."""


class Exchange(Struct, frozen=True, array_like=True):
    """One utterance of the user, and the reply to it."""

    said: str
    reply: str | None = None
    """The id of the reply that the user got. None if staff wrote their own text."""
    right: str | None = None
    """The label: the id of the right reply, if feedback named or approved one."""


Transcript = tuple[Exchange, ...]


def domain_task(domain: str) -> str:
    return f"domain:{domain}"


def erased(transcript: Transcript) -> Transcript:
    return tuple(replace(exchange, said=ERASED) for exchange in transcript)
