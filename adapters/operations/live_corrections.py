"""Correcting a dialogue that an operator has just had, in `pliant chat` or in the console."""

import time
import uuid
from typing import Any, NamedTuple

from pliant.adapters.bot import Bot, context_of
from pliant.adapters.operations.learning_wait import LearningWait, say_outcome, watch_for
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.option_matching import NONE_OF_THESE
from pliant.models.dialogue.parser_labels import Rows
from pliant.models.dialogue.readings import (
    MAX_READINGS,
    MAX_SEARCHED,
    AnsweredReading,
    Question,
    first_reply,
    likeliest_readings,
    question_in,
)
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.staff_labels import StaffLabel, by_answer, read_answer, readings_giving
from pliant.models.dialogue.turns import Turn
from pliant.models.errors import InputError
from pliant.models.graph.paths import path_key
from pliant.models.query.executor import Executor
from pliant.models.query.matching import is_answer, normalise
from pliant.models.query.query import Query, as_lookup
from pliant.models.query.validation import convert_query, dump_query, load_query, query_data
from pliant.streams.client.inspection import read_recent_turns
from pliant.streams.client.label_outcome import LabelWatch, Outcome
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import check, send
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

_SWAP_SECONDS = 10.0
_POLL_SECONDS = 0.02


class SentLabel(NamedTuple):
    question: Question
    correction: StaffLabel
    watch: LabelWatch
    has_reading: bool = True
    """False if staff gave an answer that none of the question's readings gives."""


class Lesson(NamedTuple):
    """What became of a label, and how the bot replies to its question now."""

    outcome: Outcome
    reply: Reply | None = None
    is_right: bool | None = None
    has_reading: bool = True

    @property
    def text(self) -> str:
        sentence = say_outcome(self.outcome)
        if self.reply is None:
            return sentence
        if self.is_right:
            return f"{sentence} The bot now gets this question right at once."
        said = self.reply.text.partition("\n")[0]
        if not self.has_reading:
            sentence += " But the bot finds no query with that answer: is it in the graph?"
        return f"{sentence} The bot does not get this question right at once yet: {said:.300}"

    def row(self) -> dict[str, Any]:
        return self.outcome._asdict() | {"is_right_at_once": self.is_right, "text": self.text}


class LiveCorrections:
    """Sends feedback as staff. It goes by a dialogue's recorded turns, as training does."""

    def __init__(self, bot: Bot, log: Log) -> None:
        self._bot = bot
        self._log = log

    def readings(self, dialogue: str) -> list[AnsweredReading]:
        """Return the readings to pick from: any open options first, and not the one answered."""
        question, turns = self._recorded(dialogue)
        answered = [turn.query for turn in turns if turn.action == "answer" and turn.query]
        offered = [offer.query for offer in turns[-1].options or ()]

        def place(reading: AnsweredReading) -> int:
            text = dump_query(reading.query)
            return offered.index(text) if text in offered else len(offered)

        found = likeliest_readings(self._context(), question, now(), MAX_SEARCHED, answered)
        return sorted(found, key=place)[:MAX_READINGS]

    def confirm(self, dialogue: str) -> SentLabel:
        """Say that the answer was right. A later `reject` takes that back."""
        question, turns = self._recorded(dialogue)
        if (answered := _answered(turns)) is None:
            raise InputError(
                "the bot gave no answer to confirm: pick a reading, or give the answer"
            )
        return self._send(dialogue, question, StaffLabel(answered), success=True)

    def after_answer(self, dialogue: str) -> SentLabel | None:
        """Confirm an answer as staff, if the operator picked its option or corrected its name."""
        turns = self._recorded(dialogue)[1]
        said = [turn for turn in turns if turn.text or turn.chosen is not None]
        is_picked = said[-1].chosen not in (None, NONE_OF_THESE)
        # A name that is given in place of an unknown one may be a change of mind, and no alias.
        is_renamed = any(turn.unknown_name and not turn.parsed for turn in turns)
        return self.confirm(dialogue) if is_picked or is_renamed else None

    def reject(self, dialogue: str) -> None:
        """Say that the answer was wrong."""
        self._recorded(dialogue)
        self._send_feedback(dialogue, success=False)

    def pick(self, dialogue: str, query: Query) -> SentLabel:
        """Say which query was meant."""
        return self._correct(dialogue, StaffLabel(query))

    def answer(self, dialogue: str, typed: str) -> SentLabel:
        """Give the right answer, as names or values that are separated by a vertical bar."""
        rows, (question, _) = read_answer(typed), self._recorded(dialogue)
        readings = likeliest_readings(self._context(), question, now(), MAX_SEARCHED)
        fitting = readings_giving(rows, readings, self._executor().title)
        sent = self._correct(dialogue, by_answer(rows, fitting), rows)
        return sent._replace(has_reading=bool(fitting))

    def lesson(self, sent: SentLabel, waiting: LearningWait) -> Lesson:
        """Wait for the label's outcome, and then ask its question again without recording that."""
        outcome = waiting.outcome(sent.watch)
        deadline = time.monotonic() + _SWAP_SECONDS
        while self._bot.version < (outcome.version or 0):
            if time.monotonic() > deadline:
                return Lesson(outcome)
            time.sleep(_POLL_SECONDS)
        if outcome.status in ("pending", "no_worker"):
            return Lesson(outcome)
        reply = first_reply(self._context(), sent.question, now())
        answered = convert_query(reply.query) if reply.action == "answer" and reply.query else None
        return Lesson(outcome, reply, self._agrees(answered, sent.correction), sent.has_reading)

    def _correct(
        self, dialogue: str, correction: StaffLabel, typed: Rows | None = None
    ) -> SentLabel:
        question, turns = self._recorded(dialogue)
        verdict = StaffLabel(rows=typed) if typed else correction
        fields: dict[str, Any] = {"success": self._agrees(_answered(turns), verdict)}
        if correction.query:
            fields["query"] = query_data(correction.query)
        else:
            fields["answers"] = [row[0] for row in correction.rows or ()]
        return self._send(dialogue, question, correction, **fields)

    def _agrees(self, answered: Query | None, correction: StaffLabel) -> bool:
        """Return whether a query is the one that was meant, or gives the right answer."""
        if answered is None or correction.rows is None:
            return answered is not None and answered == correction.query
        executor = self._executor()
        rows = executor.run(answered, cite=False).rows
        return is_answer(rows, normalise(correction.rows), executor.title)

    def _send(
        self, dialogue: str, question: Question, correction: StaffLabel, **fields: Any
    ) -> SentLabel:
        found = as_lookup(correction.query) if correction.query else None
        watch = watch_for(self._log, [path_key(found[1])] if found else [])
        self._send_feedback(dialogue, **fields)
        return SentLabel(question, correction, watch)

    def _send_feedback(self, dialogue: str, **fields: Any) -> None:
        event = {"dialogue": dialogue, "source": "agent", "id": uuid.uuid4().hex, **fields}
        send(self._log, [check(Topic.FEEDBACK, event, self._bot.settings.zone)])

    def _recorded(self, dialogue: str) -> tuple[Question, list[Turn]]:
        self._bot.flush()
        turns = read_recent_turns(self._log, dialogue, self._bot.settings.zone)
        question = question_in([turn for turn in turns if not turn.is_stock])
        if question is None:
            raise InputError(
                f"{dialogue!r:.100} is no recent question about the graph, and cannot be corrected"
            )
        return question, turns

    def _context(self) -> DialogueContext:
        return context_of(self._bot.subscription, self._bot.settings)

    def _executor(self) -> Executor:
        return Executor(self._bot.subscription.graph, now(), self._bot.settings.zone)


def _answered(turns: list[Turn]) -> Query | None:
    text = next((turn.query for turn in turns if turn.action == "answer"), None)
    return load_query(text) if text else None
