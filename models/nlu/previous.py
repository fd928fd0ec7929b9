"""The last answer of a conversation, which a follow-up question may refer to."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from pliant.models.errors import InputError
from pliant.models.query.query import Query
from pliant.models.query.results import Result
from pliant.models.query.validation import convert_query

MAX_ANSWERS = 12
"""As many as the text of a reply shows, so that a user can point at each of them."""
MAX_PREVIOUS_BYTES = 60_000


class Previous(Struct, frozen=True, omit_defaults=True):
    """A query that was answered, and the start of its answer."""

    query: Query
    answers: tuple[str, ...] = ()
    """The ids of the first answers, in the order shown. Empty if the answers are values."""
    total: int = 0


class _Unchecked(Struct, forbid_unknown_fields=True):
    query: dict[str, Any]
    answers: Annotated[tuple[str, ...], Meta(max_length=MAX_ANSWERS)] = ()
    total: Annotated[int, Meta(ge=0, le=2**53)] = 0


def previous_of(query: Query, result: Result) -> Previous:
    """Return what a follow-up needs to know of a query and its result."""
    answers = result.answers
    ids = tuple(answer for answer in answers[:MAX_ANSWERS] if isinstance(answer, str))
    return Previous(query, ids if len(ids) == len(answers[:MAX_ANSWERS]) else (), len(answers))


def dump_previous(previous: Previous) -> str:
    """Return the JSON text. Equal values give equal text."""
    return msgspec.json.encode(previous).decode()


def load_previous(text: str) -> Previous:
    """Read JSON text from any source, or raise `InputError`."""
    if len(text) > MAX_PREVIOUS_BYTES:
        raise InputError(f"`previous` is over the limit of {MAX_PREVIOUS_BYTES:,} characters")
    try:
        read = msgspec.json.decode(text, type=_Unchecked)
    except (msgspec.DecodeError, RecursionError, UnicodeEncodeError) as error:
        raise InputError(f"`previous` is invalid: {error!s:.200}") from None
    return Previous(convert_query(read.query), read.answers, read.total)
