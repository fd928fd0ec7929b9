"""What a conversation remembers from one dialogue to the next, and what its corrections teach."""

import base64
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from pliant.models.dialogue.turns import MAX_TEXT_LENGTH
from pliant.models.errors import InputError
from pliant.models.nlu.previous import MAX_PREVIOUS_BYTES, Previous, dump_previous, load_previous
from pliant.models.query.query import (
    Compare,
    Query,
    conditions_of,
    relations_in,
    with_subqueries,
)
from pliant.models.responses.transcripts import MAX_UTTERANCE_LENGTH, StockHistory

MAX_CONTEXT_LENGTH = 100_000


class Origin(Struct, frozen=True, omit_defaults=True):
    """The dialogue that a correction would be about, and how literally it could be read."""

    dialogue: Annotated[str, Meta(max_length=64)] = ""
    stated: tuple[str, ...] = ()
    """The relations of its query that the user named outright, or kept from an earlier one."""
    guessed_name: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)] = ""
    """The user's words for its entity, if they were not exactly one of the entity's names."""
    is_guess: bool = False
    """Whether the query was only the first option that the bot offered, and was never answered."""


class Conversation(NamedTuple):
    """The last answer of a conversation. It is empty if the last question had no reading."""

    previous: Previous | None = None
    origin: Origin = Origin()
    stock: StockHistory = StockHistory()


class Correction(NamedTuple):
    """Feedback that an earlier dialogue's answer was wrong, with what was meant, if known."""

    dialogue: str
    query: Query | None = None


class _Token(Struct, array_like=True):
    previous: str
    origin: Origin
    stock: StockHistory = StockHistory()


def dump_context(conversation: Conversation) -> str:
    """Return a conversation as an opaque string. It leaves out a last query that is too large."""
    previous = dump_previous(conversation.previous) if conversation.previous else ""
    if len(previous.encode()) > MAX_PREVIOUS_BYTES // 2:
        previous = ""
    if not (previous or conversation.stock.domain):
        return ""
    packed = msgspec.msgpack.encode(_Token(previous, conversation.origin, conversation.stock))
    token = base64.urlsafe_b64encode(packed)
    return token.decode() if len(token) <= MAX_CONTEXT_LENGTH else ""


def load_context(context: object) -> Conversation:
    """Read a string from `dump_context`, which a client may have changed, or raise `InputError`."""
    if not isinstance(context, str) or len(context) > MAX_CONTEXT_LENGTH:
        raise InputError(f"`context` must be a string of at most {MAX_CONTEXT_LENGTH:,} characters")
    if not context:
        return Conversation()
    try:
        token = msgspec.msgpack.decode(base64.urlsafe_b64decode(context), type=_Token)
        if any(len(exchange.said) > MAX_UTTERANCE_LENGTH for exchange in token.stock.exchanges):
            raise ValueError
        is_only_stock = token.stock.domain and not token.previous
        previous = None if is_only_stock else load_previous(token.previous)
        return Conversation(previous, token.origin, token.stock)
    except (ValueError, RecursionError, InputError):
        raise InputError("`context` is not the `context` of a reply, or was changed") from None


def correction_of(conversation: Conversation, meant: Query) -> Correction | None:
    """Return what "no, I meant ..." says about the last answer.

    It says nothing if the user takes back their own words. After "the price of Lark?", "sorry, the
    weight" must not teach that "price" means weight. The new query becomes the old question's
    label only if it needs no name or value that the old query lacked.
    """
    previous, origin, _ = conversation
    if previous is None or not origin.dialogue or meant == previous.query:
        return None
    dropped = relations_in(previous.query) - relations_in(meant)
    old, new = _operands(previous.query), _operands(meant)
    if (dropped and dropped <= set(origin.stated)) or (old - new and not origin.guessed_name):
        return None
    return Correction(origin.dialogue, meant if new <= old else None)


def after_answer(
    conversation: Conversation, answer: Previous, origin: Origin, is_correction: bool
) -> tuple[Conversation, Correction | None]:
    """Return the conversation after an answer, and the feedback that it implies, if any.

    A second correction is about the same dialogue as the first, and so overrides it.
    """
    correction = correction_of(conversation, answer.query) if is_correction else None
    if correction:
        origin = replace(conversation.origin, guessed_name="")
    return Conversation(answer, origin), correction


def _operands(query: Query) -> set[object]:
    """Return the names, values and times that a query holds."""
    found: set[object] = set()
    for part in with_subqueries(query):
        compares = [c for c in conditions_of(part) if isinstance(c, Compare)]
        found.update(part.entities, *(c.entities for c in compares), (c.value for c in compares))
        found.add(part.during)
    return found - {None}
