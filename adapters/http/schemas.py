"""The bodies of the API's requests and responses. Their class names appear in OpenAPI."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.turns import MAX_TEXT_LENGTH
from pliant.models.graph.paths import MAX_PATH
from pliant.streams.client.proposals import Decision
from pliant.streams.events.inputs import MAX_ID_LENGTH, MAX_RELATION_LENGTH

MAX_RELATIONS = 500

Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH, coerce_numbers_to_str=True)]
RelationId = Annotated[
    str, Field(min_length=1, max_length=MAX_RELATION_LENGTH, coerce_numbers_to_str=True)
]
Limit = Annotated[
    int | None, Field(ge=0, description="The most answers and rows to return. Default: all")
]
Role = Annotated[
    RelationId | None, Field(description="An access role of the settings. A role's token fixes it")
]
Answer = str | int | float | bool


class Start(BaseModel):
    text: Text | None = Field(None, description="The question, which saves a call to /say")
    user: Id | None = None
    entity: Id | None = Field(None, description="The last dialogue's entity, for follow-ups")
    conversation: Id | None = None
    context: Annotated[str, Field(max_length=100_000)] | None = Field(
        None, description="The last reply's `context`, for follow-ups"
    )
    domain: RelationId | None = Field(None, description="Use this domain's stock replies")
    limit: Limit = None
    role: Role = None


class Started(BaseModel):
    dialogue: str
    reply: Reply | None


class Say(BaseModel):
    text: Text
    limit: Limit = None


class Choose(BaseModel):
    option: int | None = Field(
        ge=-1, description="An index into the last reply's options; null or -1 for none"
    )
    limit: Limit = None


class Rate(BaseModel):
    success: bool | None = None
    source: Text | None = None
    entity: Id | None = None
    relation: RelationId | None = None
    path: Annotated[list[RelationId], Field(max_length=MAX_PATH)] | None = None
    answers: list[Answer] | None = None
    rows: list[list[Answer | None]] | None = Field(None, description="The right answer, as a table")
    query: dict[str, Any] | None = Field(None, description="The typed query that was meant")
    reply: RelationId | None = Field(None, description="The right stock reply")
    turn: int | None = Field(
        None,
        ge=0,
        description="The stock-reply turn. By default the last for `reply`, and all for `success`",
    )


class Suggest(BaseModel):
    text: Text
    entity: Id | None = Field(None, description="An id, or with `relations` a name in the text")
    relations: Annotated[list[RelationId], Field(max_length=MAX_RELATIONS)] | None = Field(
        None, description="Rank only these relations. The graph then needs no facts"
    )
    user: Id | None = Field(None, description="Needed for the user to take part in a canary")
    role: Role = None


class WrappedQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt `role` would show everything

    query: Any
    user: Id | None = None
    role: Role = None


class Candidate(BaseModel):
    relation: str
    label: str
    entity: str | None
    confidence: float
    path: list[str] = Field(description="Each hop's relation; `relation` is the last")
    examples: list[str] = Field(description="Phrasings that people confirmed, with names masked")


class Suggested(BaseModel):
    action: str = Field(description="answer, clarify, ask_slot or hand_off")
    candidates: list[Candidate]
    mention: str | None
    version: int


class Refusal(BaseModel):
    index: int
    reason: str


class Receipt(BaseModel):
    accepted: int
    refused: list[Refusal]


class Control(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt `task` would roll back everything

    command: Literal[
        "pause", "resume", "rollback", "approve", "promote", "ignore", "heed", "forget"
    ] = Field(description="`promote` is `approve --now`, and `heed` is `ignore --undo`")
    reason: Text = ""
    user: Id | None = None
    task: Id | None = None
    version: int | None = Field(None, ge=0, lt=2**63, description="To restore or to approve")
    seen: Id | None = Field(None, description="The preview's. In another state, the answer is 409")
    undoes: Id | None = Field(None, description="The command that this one is the reverse of")


class Explain(BaseModel):
    dialogue: Id
    reason: Text = ""


class Judge(BaseModel):
    """A decision on a proposed fact."""

    proposal: Id
    verdict: Decision
    reason: Text = ""
    seen: Id | None = Field(None, description="The listed one. After a change, the answer is 409")


class Decide(BaseModel):
    """A label for a group in the review queue. A null `relation` alone dismisses the group."""

    group: Id
    relation: RelationId | None = None
    reading: Id | None = Field(None, description="The id of a reading of the first question")
    answer: Text | None = Field(None, description="The first question's answers, separated by |")

    @model_validator(mode="after")
    def _has_one_label(self) -> Self:
        labels = sum(label is not None for label in (self.relation, self.reading, self.answer))
        if labels > 1 or not (labels or "relation" in self.model_fields_set):
            raise ValueError("give one of `relation`, `reading` and `answer`")
        return self


class Correct(BaseModel):
    """Staff's verdict on a recent dialogue. With none, the dialogue's own label is meant."""

    model_config = ConfigDict(extra="forbid")

    dialogue: Id
    success: bool | None = None
    query: dict[str, Any] | None = Field(None, description="The typed query that was meant")
    answer: Text | None = Field(None, description="The right names or values, separated by |")

    @model_validator(mode="after")
    def _has_one_verdict(self) -> Self:
        if sum(part is not None for part in (self.success, self.query, self.answer)) > 1:
            raise ValueError("give only one of `success`, `query` and `answer`")
        return self


class SpotCheck(BaseModel):
    dialogue: Id
    right: bool
    is_first: bool = Field(False, description="Answer 409 if there is a verdict already")


class Rename(BaseModel):
    relation: RelationId
    label: Text
    seen: Text | None = Field(description="The label that it replaces")


class Example(BaseModel):
    relation: RelationId
    question: Text


class Undo(BaseModel):
    id: Id
