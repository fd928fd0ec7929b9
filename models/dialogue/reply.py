"""What the bot says back."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pliant.models.query.question_types import QuestionType


@dataclass(frozen=True)
class Option:
    """One option of a clarifying question, for `Dialogue.choose`. `Bot` has an example.

    Attributes:
        label: The text to show.
        entity: The entity's id. None if the bot is not asking which entity was meant.
        relation: The last hop's relation. None if the bot is not asking which relation was meant.
        path: The relation of each hop, if there are several.
        query: The typed query that the option stands for, as plain JSON data.
    """

    label: str
    entity: str | None
    relation: str | None
    path: list[str] | None = field(default=None, hash=False)
    query: dict[str, Any] | None = field(default=None, hash=False, compare=False)


@dataclass(frozen=True)
class Citation:
    """A fact that an answer rests on. `Bot` has an example.

    Attributes:
        subject: The subject's id.
        relation: The relation's id.
        object: An entity's id, or a value.
        unit: The value's unit.
        valid_from: When the fact began, in ISO 8601. None if it has always held.
        valid_to: When the fact ends, in ISO 8601. None if it has no end.
    """

    subject: str
    relation: str
    object: str | int | float
    unit: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None


@dataclass(frozen=True)
class Reply:
    """What the bot says back. `Bot` has an example.

    Attributes:
        action: `answer` and `hand_off` end the dialogue. `clarify` offers `options`, and `ask_slot`
            asks for a name. A dialogue that was started with a `domain` has only `reply` and
            `hand_off`, and goes on after both. In any other, a stock reply is an `answer`.
        text: The words to show.
        version: The policy version that replied.
        answers: Ids and values, or one bool for a yes or no. With several columns, the first.
        options: Up to three things that the user may have meant.
        entity: What the answer is about. Pass it to `Bot.start` to carry the topic over.
        relation: The last relation of `path`.
        path: The relation of each hop that the answer followed.
        facts: The facts that the answer rests on.
        type: The kind of question that was answered.
        reply: The id of the stock reply.
        suggestions: The likeliest stock replies and their probabilities, also after a hand-off.
        names: `answers` as people read them: each entity by its name, and each value as it is.
        rows: One tuple of ids and values for each item, if several columns were asked for.
        total: The number of answers, or of rows if there are several columns, before any limit.
        query: The typed query that was answered, as plain JSON data.
        context: What a follow-up needs to know, as an opaque string for `Bot.start`.
        correction: If the user corrected an earlier answer in words, the feedback that this gave:
            that answer's `dialogue`, and the `query` that was meant, or None if it is not known.
        confidence: For the bot's own answer to a question, its probability that `query` was meant.
        teacher: The name of the teacher model, if that model chose `query`.
        domain: The domain of the stock reply, or of the turn that was handed off in its place.
    """

    action: Literal["answer", "clarify", "ask_slot", "hand_off", "reply"]
    text: str
    version: int
    answers: list[str | int | float | bool] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    entity: str | None = None
    relation: str | None = None
    path: list[str] = field(default_factory=list)
    facts: list[Citation] = field(default_factory=list)
    type: QuestionType | None = None
    reply: str | None = None
    suggestions: dict[str, float] = field(default_factory=dict)
    names: list[str | int | float | bool] = field(default_factory=list)
    rows: list[tuple[str | int | float | None, ...]] = field(default_factory=list)
    total: int = 0
    query: dict[str, Any] | None = field(default=None, hash=False)
    context: str = field(default="", compare=False, repr=False)
    correction: dict[str, Any] | None = field(default=None, compare=False)
    confidence: float | None = field(default=None, compare=False)
    teacher: str | None = field(default=None, compare=False)
    domain: str | None = field(default=None, compare=False)
