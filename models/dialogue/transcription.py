"""Turning the turns and feedback of a stock-reply dialogue into a labelled transcript."""

from collections.abc import Sequence

from pliant.models.dialogue.turns import Feedback, Turn, by_authority
from pliant.models.responses.transcripts import MAX_EXCHANGES, MAX_SAID, Exchange, Transcript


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
