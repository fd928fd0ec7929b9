"""What `chat`, `teach` and `review` share: listing readings, and waiting for a new version."""

import logging
from collections.abc import Sequence
from contextlib import closing
from typing import Annotated, Any

import structlog
import typer

from pliant.adapters.cli.options import note
from pliant.adapters.operations.learning_wait import LearningWait, say_outcome
from pliant.adapters.settings import Settings
from pliant.models.dialogue.readings import AnsweredReading
from pliant.streams.client.label_outcome import LabelWatch
from pliant.streams.log.interface import Log

ReadingOption = Annotated[
    str | None, typer.Option(help="The id of the reading that the question means.")
]
AnswerOption = Annotated[
    str | None, typer.Option(help="The right answer: names or values, separated by |.")
]
WaitOption = Annotated[
    bool, typer.Option("--wait", help="Wait for the new version. On a folder, run the worker too.")
]

UNMATCHED = "None of the likeliest readings gives that answer. The worker will search further."


def note_readings(readings: Sequence[AnsweredReading]) -> None:
    for number, reading in enumerate(readings, 1):
        note(f"  ({number}) {reading.label}: {reading.answer}")
    if not readings:
        note("  The bot has no reading to offer.")


def numbered(readings: Sequence[AnsweredReading], typed: str) -> AnsweredReading | None:
    """Return the reading whose number was typed."""
    return {str(number): reading for number, reading in enumerate(readings, 1)}.get(typed)


def learning_wait(log: Log, settings: Settings) -> LearningWait:
    """Return a wait that may run a worker in this process, which then logs only its warnings."""
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    return LearningWait(log, settings, may_work=True)


def await_label(log: Log, settings: Settings, watch: LabelWatch) -> tuple[dict[str, Any], str]:
    """Return a label's outcome as JSON data and as a sentence."""
    with closing(learning_wait(log, settings)) as waiting:
        outcome = waiting.outcome(watch)
    return outcome._asdict(), say_outcome(outcome)
