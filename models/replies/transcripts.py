"""A dialogue in a domain of stock replies, as it is remembered and learned from."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from pliant.models.dialogue.turns import Feedback, Turn, by_authority
from pliant.models.learning.users import ERASED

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


def transcribe(turns: Sequence[Turn], feedback: Sequence[Feedback]) -> Transcript:
    """From the domain's turns, in order, and the dialogue's feedback, in any order.

    A reply is right if a person named it, or if its turn or else its dialogue had a thumb up.
    It ends with the last such reply, and is empty if there is none.
    """
    thumbs: dict[int | None, bool] = {}
    named: dict[int, str] = {}
    for each in by_authority(feedback):
        if each.reply:
            named[turns[-1].turn if each.turn is None else each.turn] = each.reply
        elif each.success is not None:
            thumbs[each.turn] = each.success

    def exchange(turn: Turn) -> Exchange:
        right = named.get(turn.turn)
        is_liked = thumbs.get(turn.turn, thumbs.get(None))
        given = turn.reply or (right if turn.action == "hand_off" else None)
        return Exchange((turn.text or "")[:MAX_SAID], given, right or (given if is_liked else None))

    exchanges = list(map(exchange, turns))
    while exchanges and not exchanges[-1].right:
        exchanges.pop()
    return tuple(exchanges[-MAX_EXCHANGES:])


def is_vouched(feedback: Sequence[Feedback]) -> bool:
    """Whether the labels are the staff's alone."""
    return all(each.source == "agent" for each in feedback if each.reply or each.success)


def erased(transcript: Transcript) -> Transcript:
    return tuple(replace(each, said=ERASED) for each in transcript)
