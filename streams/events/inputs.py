"""The wire schemas of the events that users send. docs/reference/events.md describes the fields."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from pliant.models.dialogue.turns import MAX_TEXT_LENGTH, MAX_TURNS, TurnAction
from pliant.models.graph.paths import MAX_PATH
from pliant.models.graph.subject_history import MAX_FORMER_NAMES
from pliant.models.nlu.previous import MAX_PREVIOUS_BYTES
from pliant.models.responses.transcripts import MAX_EARLIER

MAX_EVENT_BYTES = 256_000
MAX_ID_LENGTH = 2000
MAX_RELATION_LENGTH = 256
MAX_PARSED_LENGTH = 10 * MAX_TEXT_LENGTH

_RESOLUTION_FIELDS = ("relation", "path", "answers", "rows", "query", "reply")

Integer = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_LENGTH)] | int
RelationId = Annotated[str, Meta(min_length=1, max_length=MAX_RELATION_LENGTH)] | int
RelationIds = Annotated[list[RelationId], Meta(max_length=100)]
Path = Annotated[list[RelationId], Meta(max_length=MAX_PATH)]
Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
Name = Text | int
ModelName = Annotated[str, Meta(min_length=1, max_length=MAX_RELATION_LENGTH)]
Time = Annotated[str, Meta(max_length=64)] | int | float
TurnNumber = Annotated[int, Meta(ge=0, lt=MAX_TURNS)]
Answer = str | int | float | bool
Query = (
    Annotated[
        dict[str, Any], Meta(description="A typed query, as docs/reference/queries.md describes it")
    ]
    | Annotated[str, Meta(description="The JSON text of a typed query")]
)


class Event(Struct, kw_only=True, omit_defaults=True):
    id: Id | None = None
    time: Time | None = None
    seq: Integer | None = None


class EntityEvent(Event, tag_field="op", tag="entity"):
    """Declares an entity. An absent field keeps its value, and null clears it."""

    entity: Id
    name: Name | UnsetType | None = UNSET
    aliases: Annotated[list[Name], Meta(max_length=1000)] | UnsetType | None = UNSET
    type: Name | UnsetType | None = UNSET
    former_names: Annotated[list[Name], Meta(max_length=MAX_FORMER_NAMES)] | UnsetType | None = (
        UNSET
    )


class RelationEvent(Event, tag_field="op", tag="relation"):
    """Declares a relation. An absent field keeps its value, and null clears it."""

    relation: RelationId
    label: Name | UnsetType | None = UNSET
    parent: RelationId | UnsetType | None = UNSET
    examples: Annotated[list[Text], Meta(max_length=200)] | UnsetType | None = UNSET
    replaces: RelationIds | UnsetType | None = UNSET
    merges: RelationIds | UnsetType | None = UNSET
    retired: bool | UnsetType | None = UNSET


class ReplyEvent(Event, tag_field="op", tag="reply"):
    """Declares a stock reply, or withdraws it if `text` is null."""

    domain: RelationId
    reply: RelationId
    text: Annotated[str, Meta(min_length=1, max_length=MAX_TEXT_LENGTH)] | None


class FactEvent(Event, kw_only=True, tag_field="op"):
    subject: Id
    object: Id | None = None
    value: Integer | float | str | None = None
    unit: Text | None = None
    valid_from: Time | None = None
    changed_at: Time | None = None
    source: Text | None = None


class AddEvent(FactEvent, tag="add"):
    """Asserts a fact from `valid_from` until `valid_to`."""

    relation: RelationId
    valid_to: Time | None = None


class SetEvent(AddEvent, tag="set"):
    """Asserts a fact, and ends all other facts with the same subject and relation."""


class RemoveEvent(FactEvent, tag="remove"):
    """Ends a fact. An absent `object` or `relation` matches all."""

    relation: RelationId | None = None


GraphEvent = EntityEvent | RelationEvent | ReplyEvent | AddEvent | SetEvent | RemoveEvent


class OptionField(Struct, omit_defaults=True):
    entity: Id | None = None
    relation: RelationId | None = None
    path: Path | None = None
    query: Query | None = None


class ExchangeField(Struct, omit_defaults=True):
    text: Text
    reply: RelationId | None = None


class TurnEvent(Event):
    """One action of the bot, with what the user said before it."""

    dialogue: Id
    turn: TurnNumber
    action: TurnAction
    user: Id | None = None
    conversation: Id | None = None
    text: Text | None = None
    mention: Text | None = None
    entity: Id | None = None
    relation: RelationId | None = None
    path: Path | None = None
    results: list[Answer] | None = None
    options: Annotated[list[OptionField], Meta(max_length=100)] | None = None
    chosen: Annotated[int, Meta(ge=-1, lt=100)] | None = None
    probability: Annotated[float, Meta(ge=0, le=1)] | None = None
    version: Integer | None = None
    domain: RelationId | None = None
    reply: RelationId | None = None
    query: Query | None = None
    topic: Id | None = None
    parsed: Annotated[str, Meta(max_length=MAX_PARSED_LENGTH)] | None = None
    previous: Annotated[str, Meta(max_length=MAX_PREVIOUS_BYTES)] | None = None
    unknown_name: Text | None = None
    labelled_by: ModelName | None = None
    earlier: Annotated[list[ExchangeField], Meta(max_length=MAX_EARLIER)] | None = None


class FeedbackEvent(Event):
    """A rating of a dialogue, or the answer or meaning that would have been right."""

    dialogue: Id
    success: bool | None = None
    source: Text | None = None
    entity: Id | None = None
    relation: RelationId | None = None
    path: Path | None = None
    answers: list[Answer] | None = None
    reply: RelationId | None = None
    turn: TurnNumber | None = None
    query: Query | None = None
    rows: list[list[Answer | None]] | None = None
    labelled_by: ModelName | None = None

    def __post_init__(self) -> None:
        if self.rows and (not self.rows[0] or len(set(map(len, self.rows))) > 1):
            raise ValueError("all `rows` need the same number of cells, and at least one")


def is_resolution(feedback: object) -> bool:
    """Whether feedback says what was meant or claims to be from staff, unlike a plain rating."""
    fields = feedback if isinstance(feedback, dict) else {}
    is_from_staff = fields.get("source") == "agent"
    return is_from_staff or any(fields.get(name) is not None for name in _RESOLUTION_FIELDS)
