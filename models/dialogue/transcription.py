"""Turning the turns and feedback of a stock-reply dialogue into a labelled transcript."""

from collections.abc import Sequence

from pliant.models.dialogue.turns import Feedback, Turn, by_authority
from pliant.models.responses.transcripts import (
    MAX_EXCHANGES,
    MAX_UTTERANCE_LENGTH,
    Exchange,
    Transcript,
)


def transcribe(turns: Sequence[Turn], feedback: Sequence[Feedback]) -> Transcript:
    """Return the transcript up to its last labelled turn. The turns must be in order.

    A turn's label is the reply that feedback names for it. Failing that, it is the reply that was
    given, if the turn was rated a success, or the turn has no rating and the dialogue was.
    """
    ratings: dict[int | None, bool] = {}  # the key None stands for the whole dialogue
    named: dict[int, str] = {}
    for event in by_authority(feedback):
        if event.reply:
            named[turns[-1].turn if event.turn is None else event.turn] = event.reply
        elif event.success is not None:
            ratings[event.turn] = event.success

    def exchange(turn: Turn) -> Exchange:
        label = named.get(turn.turn)
        is_success = ratings.get(turn.turn, ratings.get(None))
        given = turn.reply or (label if turn.action == "hand_off" else None)
        text = (turn.text or "")[:MAX_UTTERANCE_LENGTH]
        return Exchange(text, given, label or (given if is_success else None))

    exchanges = list(map(exchange, turns))
    while exchanges and not exchanges[-1].right:
        exchanges.pop()
    return tuple(exchanges[-MAX_EXCHANGES:])


def is_staff_verified(feedback: Sequence[Feedback]) -> bool:
    """Return whether all feedback that yields a label came from staff."""
    return all(event.source == "agent" for event in feedback if event.reply or event.success)
