"""What the bot says back."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pliant.models.query.question_types import QuestionType


@dataclass(frozen=True)
class Option:
    """One thing to pick in a clarification. Entity or relation is None where not at issue."""

    label: str
    entity: str | None
    relation: str | None
    path: list[str] | None = field(default=None, hash=False)
    """Only for several hops. The relation is then the last."""
    query: dict[str, Any] | None = field(default=None, hash=False, compare=False)
    """The typed query that the option stands for, as plain JSON data."""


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
    answers: list[str | int | float | bool] = field(default_factory=list)
    """Ids and values, or one bool for a yes or no. With several columns, those of the first."""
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
    names: list[str | int | float | bool] = field(default_factory=list)
    """`answers` as people read them: each entity by its name, and each value as it is."""
    rows: list[tuple[str | int | float | None, ...]] = field(default_factory=list)
    """One tuple of ids and values for each item, if several columns were asked for."""
    total: int = 0
    """The number of answers, or of rows if there are several columns, before any limit."""
    query: dict[str, Any] | None = field(default=None, hash=False)
    """The typed query that was answered, as plain JSON data."""
