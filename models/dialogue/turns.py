"""The records of a dialogue: the bot's turns, and people's feedback."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from pliant.models.errors import InputError
from pliant.models.graph.deltas import Stamp
from pliant.models.graph.paths import Path
from pliant.models.policy.actions import ActionKind
from pliant.models.responses.transcripts import Transcript
from pliant.models.time import Instant

TurnAction = Literal[ActionKind, "reply"]

RETRIEVALS = ("retrieve_entity", "retrieve_relation")
ENDINGS = ("answer", "hand_off")
REPEAT_LIMIT = 2
"""How often one (entity, relation) pair may be retrieved in a dialogue."""
MAX_TURNS = 200
MAX_TEXT_LENGTH = 2000


def checked_text(text: object) -> str:
    """Validate a user's text, and replace any lone surrogate, which could not be recorded."""
    if not isinstance(text, str):
        raise InputError(f"the text must be a string, not {type(text).__name__}")
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"the text has {len(text)} characters; the limit is {MAX_TEXT_LENGTH}")
    return text.encode(errors="replace").decode()


class Offer(Struct, frozen=True, omit_defaults=True):
    """One option of a clarification, as recorded. What the option does not ask about is None."""

    entity: str | None = None
    relation: str | None = None
    path: Path | None = None
    query: str | None = None
    """The JSON text of the typed query that the option stands for."""


class Earlier(Struct, frozen=True, omit_defaults=True):
    """An exchange before a stock reply's dialogue, as recorded."""

    text: str
    reply: str | None = None


def as_recorded(exchanges: Transcript) -> tuple[Earlier, ...] | None:
    return tuple(Earlier(exchange.said, exchange.reply) for exchange in exchanges) or None


class Turn(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One action of the bot. `text` or `chosen` is what the user said just before it."""

    turn: int
    action: TurnAction
    text: str | None = None
    mention: str | None = None
    entity: str | None = None
    relation: str | None = None
    results: tuple[str, ...] | None = None
    options: tuple[Offer, ...] | None = None
    chosen: int | None = None
    probability: float | None = None
    version: int | None = None
    path: Path | None = None
    time: Instant | None = None
    """Set only if the sender gave a time."""
    domain: str | None = None
    reply: str | None = None
    query: str | None = None
    """On an answer, the JSON text of the typed query that gave it."""
    topic: str | None = None
    """The entity that was carried over into the dialogue, on the turn with the text."""
    parsed: str | None = None
    """The whole text that the bot parsed, where that is not just the dialogue's first `text`."""
    previous: str | None = None
    """The JSON text of the conversation's `Previous` answer, on the turn with the text."""
    unknown_name: str | None = None
    """The user's earlier words for `entity`, if those did not find it and this turn's did."""
    labelled_by: str | None = None
    """On an answer, the language model that chose its query in the bot's place."""
    earlier: tuple[Earlier, ...] | None = None
    """On a stock reply, the conversation's exchanges in the domain before this dialogue."""

    @property
    def is_stock(self) -> bool:
        """Whether the turn gave a stock reply, or left the choice of one to staff."""
        return self.domain is not None and (
            self.action in ("reply", "hand_off") or bool(self.reply)
        )


class Feedback(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A user's rating, or what staff (`source` "agent") found to be right."""

    stamp: Stamp
    success: bool | None = None
    source: str | None = None
    entity: str | None = None
    relation: str | None = None
    answers: tuple[str, ...] | None = None
    path: Path | None = None
    reply: str | None = None
    turn: int | None = None
    query: str | None = None
    """The JSON text of the typed query that was meant."""
    rows: tuple[tuple[str, ...], ...] | None = None
    """The right answer, where it has several columns. A cell with no value is empty."""
    labelled_by: str | None = None
    """The language model that gave this feedback. It counts only where no person's does."""


def by_authority(feedback: Iterable[Feedback]) -> list[Feedback]:
    """Sort feedback so that later entries override earlier ones: by time, with staff's last."""
    return sorted(feedback, key=lambda event: (event.source == "agent", event.stamp))


def previous_in(turns: Sequence[Turn]) -> str | None:
    """Return the last answer that the dialogue's latest question was read with."""
    reparsed = [turn for turn in turns if turn.parsed][-1:]
    return next((turn.previous for turn in reversed(reparsed or turns) if turn.previous), None)
