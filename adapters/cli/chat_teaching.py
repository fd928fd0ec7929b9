"""The part of `pliant chat` that lists readings, sends corrections and reports what they did."""

from typing import Any

from pliant.adapters.cli.options import note
from pliant.adapters.cli.readings import note_readings, numbered
from pliant.adapters.operations.learning_wait import LearningWait
from pliant.adapters.operations.live_corrections import LiveCorrections, SentLabel
from pliant.models.dialogue.readings import AnsweredReading
from pliant.models.dialogue.reply import Reply
from pliant.models.errors import InputError
from pliant.models.query.validation import convert_query


class ChatTeacher:
    """Acts on the operator's commands. Without `waiting`, it only sends each label."""

    def __init__(self, corrections: LiveCorrections, waiting: LearningWait | None) -> None:
        self._corrections = corrections
        self._waiting = waiting
        self._listed: list[AnsweredReading] = []

    def lists(self, typed: str) -> bool:
        return numbered(self._listed, typed) is not None

    def after_reply(self, dialogue: str, reply: Reply) -> None:
        """List the readings if the bot gave no answer, and teach an option that was picked."""
        self._listed = []
        if reply.domain is not None:  # a stock reply has no readings
            return
        if reply.action != "answer":
            self.show_readings(dialogue)
        elif sent := self._corrections.after_answer(dialogue):
            self._report(sent)

    def after_correction(self, dialogue: str, query: dict[str, Any] | None) -> None:
        """Repeat as staff the feedback that "no, I meant ..." gave on an earlier dialogue."""
        if query:
            self._report(self._corrections.pick(dialogue, convert_query(query)))
        else:
            self._corrections.reject(dialogue)

    def show_readings(self, dialogue: str) -> None:
        self._listed = self._corrections.readings(dialogue)
        note_readings(self._listed)
        picking = "/pick NUMBER, or " if self._listed else ""
        note(f"To teach the bot: {picking}/answer with the right answer.")

    def rate(self, dialogue: str, is_right: bool) -> None:
        if is_right:
            self._report(self._corrections.confirm(dialogue))
        else:
            self._corrections.reject(dialogue)
            note("Noted. The question may mean:")
            self.show_readings(dialogue)

    def pick(self, dialogue: str, typed: str) -> None:
        if (reading := numbered(self._listed, typed)) is None:
            raise InputError("/pick needs the number of a reading that /readings has listed.")
        self._report(self._corrections.pick(dialogue, reading.query))

    def answer(self, dialogue: str, typed: str) -> None:
        self._report(self._corrections.answer(dialogue, typed))

    def _report(self, sent: SentLabel) -> None:
        if self._waiting is None:
            note("The label is sent. A worker (`pliant run`) will learn it.")
        else:
            note("Learning…")
            note(self._corrections.lesson(sent, self._waiting).text)
