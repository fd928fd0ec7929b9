"""What the bot says back."""

from dataclasses import dataclass, field
from typing import Literal

from pliant.models.questions.cues import QuestionType


@dataclass(frozen=True)
class Option:
    """One thing to pick in a clarification. Entity or relation is None where not at issue."""

    label: str
    entity: str | None
    relation: str | None
    path: list[str] | None = field(default=None, hash=False)
    """Only for several hops. The relation is then the last."""


@dataclass(frozen=True)
class Citation:
    """A fact that an answer rests on."""

    subject: str
    relation: str
    object: str | int | float
    unit: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None


@dataclass(frozen=True)
class Reply:
    action: Literal["answer", "clarify", "ask_slot", "hand_off", "reply"]
    text: str
    version: int
    answers: list[str | int | float] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    entity: str | None = None
    """What an answer is about. Pass it to `Bot.start` to carry the topic over."""
    relation: str | None = None
    path: list[str] = field(default_factory=list)
    facts: list[Citation] = field(default_factory=list)
    type: QuestionType | None = None
    reply: str | None = None
    """The id of a stock reply."""
    suggestions: dict[str, float] = field(default_factory=dict)
    """The likeliest stock replies and their chances, also for a person who takes the turn."""
