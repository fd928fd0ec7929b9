"""A dialogue in a domain of stock replies, in the form that is stored and trained on."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from pliant.models.text import ERASED

MAX_EXCHANGES = 40
"""A longer dialogue keeps only its last exchanges."""
MAX_UTTERANCE_LENGTH = 400
MAX_REPLIES = 300
MAX_EARLIER = 12
"""How many earlier exchanges a conversation keeps for the selector."""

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


class ServedTurn(Struct, frozen=True, array_like=True):
    """What became of one turn that a bot served."""

    version: int
    is_handed_off: bool
    is_right: bool | None
    """None if it was handed off, or no feedback says."""


class StockHistory(Struct, frozen=True, array_like=True):
    """The latest stock replies of a conversation that also has questions about the graph."""

    domain: Annotated[str, Meta(max_length=256)] = ""
    exchanges: Annotated[Transcript, Meta(max_length=MAX_EARLIER)] = ()
    is_interrupted: bool = False
    """Whether a question about the graph, or an FAQ, has come since."""

    @property
    def last_reply(self) -> str:
        return (self.exchanges[-1].reply if self.exchanges else None) or ""

    def in_domain(self, domain: str) -> Transcript:
        return self.exchanges if domain == self.domain else ()

    def after(self, domain: str, exchange: Exchange) -> "StockHistory":
        shortened = replace(exchange, said=exchange.said[:MAX_UTTERANCE_LENGTH])
        return StockHistory(domain, (*self.in_domain(domain), shortened)[-MAX_EARLIER:])


def domain_task(domain: str) -> str:
    return f"domain:{domain}"


def erased(transcript: Transcript) -> Transcript:
    return tuple(replace(exchange, said=ERASED) for exchange in transcript)
