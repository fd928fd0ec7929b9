"""A dialogue in a domain of stock replies, as it is remembered and learned from."""

from msgspec import Struct
from msgspec.structs import replace

from pliant.models.text import ERASED

MAX_EXCHANGES = 40
"""Of a longer dialogue, the last ones are kept."""
MAX_SAID = 400
"""Characters of an utterance that are read."""
MAX_REPLIES = 300

Library = dict[str, str]
"""The text of each reply, by its id."""


class Exchange(Struct, frozen=True, array_like=True):
    said: str
    reply: str | None = None
    """What the user got for it. None if a person wrote something of their own."""
    right: str | None = None
    """What they should have got, if a person vouched for it."""


Transcript = tuple[Exchange, ...]


def domain_task(domain: str) -> str:
    return f"domain:{domain}"


def erased(transcript: Transcript) -> Transcript:
    return tuple(replace(each, said=ERASED) for each in transcript)
