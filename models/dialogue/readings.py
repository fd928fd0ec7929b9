"""Showing staff what a question may mean: its likeliest readings in plain words, with answers."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.conversation import Conversation
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.nlg.descriptions import Names
from pliant.models.dialogue.nlg.labels import option_label, option_labels
from pliant.models.dialogue.nlg.templates import Templates
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.turns import Turn, previous_in
from pliant.models.dialogue.understanding import Interpreter
from pliant.models.errors import InputError
from pliant.models.graph.view import UnsupportedError
from pliant.models.nlu.belief import Reading
from pliant.models.nlu.previous import Previous, load_previous
from pliant.models.query.executor import Executor
from pliant.models.query.query import Query
from pliant.models.query.results import BudgetError, Cell, Result
from pliant.models.query.validation import dump_query, query_data
from pliant.models.query.values import MixedUnitsError
from pliant.models.time import Instant

MAX_READINGS = 5
"""How many readings a person is shown."""
MAX_SEARCHED = 20
"""How many readings are searched for an id or an answer that a person gave."""

_ROWS_SHOWN = 5
_MAX_CELL_LENGTH = 60


class Question(NamedTuple):
    """A question's text, and what it may refer to."""

    text: str
    topic: str | None = None
    previous: str | None = None
    """The JSON text of the conversation's `Previous` answer."""

    @property
    def last_answer(self) -> Previous | None:
        return load_previous(self.previous) if self.previous else None


@dataclass(frozen=True)
class AnsweredReading:
    """One query that a question may mean, and what it gives."""

    query: Query
    label: str
    answer: str
    probability: float
    result: Result

    @property
    def id(self) -> str:
        """A hash of the query, which stays valid when a new version reorders the readings."""
        return hashlib.blake2b(dump_query(self.query).encode(), digest_size=3).hexdigest()

    def row(self) -> dict[str, Any]:
        return {
            "reading": self.id,
            "label": self.label,
            "answer": self.answer,
            "probability": round(self.probability, 3),
            "query": query_data(self.query),
        }


def question_in(turns: Sequence[Turn]) -> Question | None:
    """Return the question that the bot parsed last, which is the one that feedback labels."""
    text = next((turn.parsed for turn in reversed(turns) if turn.parsed), None)
    text = text or next((turn.text for turn in turns if turn.text), None)
    topic = next((turn.topic for turn in reversed(turns) if turn.topic), None)
    previous = previous_in(turns)
    return Question(text, topic, previous) if text else None


def likeliest_readings(
    context: DialogueContext,
    question: Question,
    at: Instant,
    limit: int = MAX_READINGS,
    without: Container[str] = (),
) -> list[AnsweredReading]:
    """Return a question's readings, likeliest first. `without` holds queries as JSON text.

    A reading whose query cannot be run is left out, since nobody could judge it by its answer.
    """
    interpreter = Interpreter(context, at)
    executor = Executor(interpreter.graph, at, context.zone)
    found: list[tuple[Reading, Result]] = []
    for reading in _readings(interpreter, question):
        if len(found) == limit:
            break
        if dump_query(reading.query) not in without:
            try:
                found.append((reading, executor.run(reading.query, cite=False)))
            except (BudgetError, MixedUnitsError, UnsupportedError):
                continue
    names, templates = context.names(interpreter.graph), context.templates
    labels = option_labels([reading.query for reading, _ in found], names, templates)
    return [
        AnsweredReading(
            reading.query, label, _say_rows(result, names, templates), reading.probability, result
        )
        for label, (reading, result) in zip(labels, found, strict=True)
    ]


def find_reading(readings: Sequence[AnsweredReading], reading_id: str) -> AnsweredReading:
    if found := [reading for reading in readings if reading.id == reading_id]:
        return found[0]
    raise InputError(f"the question has no reading {reading_id!r:.40} now; list its readings again")


def first_reply(context: DialogueContext, question: Question, at: Instant) -> Reply:
    """Return what the bot would say to a question. Nothing is recorded."""
    earlier = Conversation(question.last_answer)
    return DialogueManager(context, question.topic, earlier).say(question.text, at)


def describe_context(context: DialogueContext, question: Question) -> str | None:
    """Return in words what a follow-up may refer to: the last query, or else the topic."""
    names = context.names(context.queryable())
    if previous := question.last_answer:
        return option_label(previous.query, names, context.templates)
    return names.title(question.topic) if question.topic else None


def _readings(interpreter: Interpreter, question: Question) -> Sequence[Reading]:
    """Interpret a question, and look for its names loosely if that gives no reading."""
    for loose in (False, True):
        found = interpreter.question(question.text, question.topic, loose, question.last_answer)
        if found.belief.readings:
            break
    return found.belief.readings


def _say_rows(result: Result, names: Names, templates: Templates) -> str:
    """Return the start of an answer on one line."""

    def say(cell: Cell) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        text = names.title(cell) if isinstance(cell, str) else "–" if cell is None else str(cell)
        return text[:_MAX_CELL_LENGTH]

    rows = [" / ".join(map(say, row)) for row in result.rows[:_ROWS_SHOWN]]
    if not rows:
        return templates.nothing
    return templates.say_selection(rows, max(0, result.total - len(rows)))
