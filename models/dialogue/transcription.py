"""Turning the turns and feedback of a stock-reply dialogue into a labelled transcript."""

from collections.abc import Sequence

from pliant.models.dialogue.turns import Feedback, Turn, by_authority
from pliant.models.responses.transcripts import (
    MAX_EXCHANGES,
    MAX_UTTERANCE_LENGTH,
    Exchange,
    ServedTurn,
    Transcript,
)


def transcribe(turns: Sequence[Turn], feedback: Sequence[Feedback]) -> Transcript:
    """Return the transcript up to its last labelled turn. The turns must be in order.

    A turn's label is the reply that feedback names for it. Failing that, it is the reply that was
    given, if the turn was rated a success, or the turn has no rating and the dialogue was.
    """
    ratings, named = _verdicts(turns, feedback)

    def exchange(turn: Turn) -> Exchange:
        label = named.get(turn.turn)
        is_success = ratings.get(turn.turn, ratings.get(None))
        given = turn.reply or (label if turn.action == "hand_off" else None)
        text = (turn.text or "")[:MAX_UTTERANCE_LENGTH]
        return Exchange(text, given, label or (given if is_success else None))

    earlier = (Exchange(e.text[:MAX_UTTERANCE_LENGTH], e.reply) for e in turns[0].earlier or ())
    exchanges = [*earlier, *map(exchange, turns)]
    while exchanges and not exchanges[-1].right:
        exchanges.pop()
    return tuple(exchanges[-MAX_EXCHANGES:])


def served_turns(turns: Sequence[Turn], feedback: Sequence[Feedback]) -> tuple[ServedTurn, ...]:
    """Return what became of the turns that name the version that served them.

    A thumb down on a whole dialogue counts against its last reply alone.
    """
    ratings, named = _verdicts(turns, feedback)
    last = next((turn for turn in reversed(turns) if turn.reply), None)

    def is_right(turn: Turn) -> bool | None:
        if turn.turn in named:
            return named[turn.turn] == turn.reply
        overall = ratings.get(None) if turn is last else ratings.get(None) or None
        return ratings.get(turn.turn, overall)

    return tuple(
        ServedTurn(turn.version, not turn.reply, is_right(turn) if turn.reply else None)
        for turn in turns
        if turn.version is not None
    )


def _verdicts(
    turns: Sequence[Turn], feedback: Sequence[Feedback]
) -> tuple[dict[int | None, bool], dict[int, str]]:
    """Return the ratings and the named replies, by turn. The key None is the whole dialogue."""
    ratings: dict[int | None, bool] = {}
    named: dict[int, str] = {}
    for event in by_authority(feedback):
        if event.reply:
            named[turns[-1].turn if event.turn is None else event.turn] = event.reply
        elif event.query or event.answers or event.rows:  # the graph should have answered
            ratings[event.turn] = False
        elif event.success is not None:
            ratings[event.turn] = event.success
    return ratings, named


def is_staff_verified(feedback: Sequence[Feedback]) -> bool:
    """Return whether all feedback that yields a label came from staff."""
    return all(event.source == "agent" for event in feedback if event.reply or event.success)
