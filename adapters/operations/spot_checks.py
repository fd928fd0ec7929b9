"""Spot checks: staff judge a random sample of answers, which shows how biased the ratings are."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from pliant.adapters.operations.transcript import say_answer
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.readings import describe_context, question_in
from pliant.models.dialogue.turns import Turn
from pliant.models.errors import InputError
from pliant.streams.client import annotation
from pliant.streams.client.inspection import read_turns
from pliant.streams.client.scoreboard import Scoreboard
from pliant.streams.log.interface import Log

SAMPLE = 20


def draw_sample(
    log: Log, scoreboard: Scoreboard, context: DialogueContext, size: int = SAMPLE
) -> list[dict[str, Any]]:
    """Return answers that were given at once and are not checked yet, without their ratings.

    They are those with the lowest hashes of their ids (bottom-k sampling). So no rating affects the
    choice, and drawing again gives no other sample to choose from.
    """
    unchecked = [
        dialogue
        for dialogue, scored in scoreboard.dialogues.items()
        if scored.mark.reply == "answer" and scored.mark.check is None
    ]
    unchecked.sort(key=lambda dialogue: hashlib.blake2b(dialogue.encode(), digest_size=8).digest())
    drawn = unchecked[: 2 * size]  # the turns of the oldest may have expired
    turns = read_turns(log, set(drawn))
    rows = (_row(dialogue, turns.get(dialogue, ()), context) for dialogue in drawn)
    return list(filter(None, rows))[:size]


def record_checks(
    log: Log, scoreboard: Scoreboard, verdicts: Mapping[str, bool]
) -> annotation.Revisions:
    """Publish whether each dialogue's answer was right. A later verdict replaces an earlier one."""
    for dialogue in verdicts:
        scored = scoreboard.dialogues.get(dialogue)
        if scored is None or scored.mark.reply != "answer":
            raise InputError(f"{dialogue!r:.100} is no scored dialogue that was answered at once")
    return annotation.publish_checks(log, verdicts.items())


def _row(dialogue: str, turns: Sequence[Turn], context: DialogueContext) -> dict[str, Any] | None:
    """Describe the answer that was recorded, and not the one that the bot would give today."""
    asked = question_in(turns)
    answer = next((turn for turn in turns if turn.action == "answer"), None)
    if asked is None or answer is None:
        return None
    understood, said = say_answer(turns[: turns.index(answer) + 1], context)
    return {
        "dialogue": dialogue,
        "after": describe_context(context, asked),
        "question": asked.text,
        "understood": understood,
        "answer": said,
    }
