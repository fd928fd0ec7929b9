"""The events that Pliant publishes for others. docs/reference/events.md describes them."""

from typing import Literal

from msgspec import Struct

from pliant.models.time import format_instant
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic

SCHEMA = 1

_MAX_DATA_BYTES = 700_000  # still fits a record as base64


class Event(Struct, frozen=True, kw_only=True):
    id: str
    """The same whenever the event is published again."""
    schema: int = SCHEMA


class Reward(Event, frozen=True, kw_only=True):
    dialogue: str
    turn: int | None
    reward: float | None
    revision: int


class RetrievalLimit(Event, frozen=True, kw_only=True):
    dialogue: str
    entity: str
    relation: str


class Shift(Event, frozen=True, kw_only=True):
    task: str
    reason: str
    time: str | None


class PolicyVersion(Event, frozen=True, kw_only=True):
    sequence: int
    version: int
    stage: str
    tasks: tuple[str, ...]
    reason: str
    time: str | None
    live: int
    live_manifest: str | None
    challenger: int | None = None
    challenger_manifest: str | None = None
    canary_share: float = 0.0
    canary_salt: str | None = None
    evidence: dict[str, dict[str, float]] = {}
    """What the gate went by, for each task or step."""


class ControlRecord(Event, frozen=True, kw_only=True):
    command: str
    time: str | None
    reason: str
    outcome: str
    is_refused: bool = False
    user: str | None = None
    task: str | None = None
    dialogue: str | None = None


class FactProposal(Event, frozen=True, kw_only=True):
    proposal: str
    """Names the fact. Its latest event counts, but a decision is never undone by a later run."""
    status: Literal["proposed", "withdrawn", "confirmed", "rejected"] = "proposed"
    subject: str
    relation: str
    object: str
    text: str
    belief: float
    is_believed: bool
    paths: tuple[str, ...]
    asked: int
    """How many users asked for this subject and relation, and got no answer."""
    time: str | None = None
    reason: str = ""

    @property
    def is_decided(self) -> bool:
        return self.status in ("confirmed", "rejected")


class DeadLetter(Event, frozen=True, kw_only=True):
    topic: str
    reason: str
    partition: int
    offset: int
    time: str | None
    data: bytes
    truncated: bool = False


Stage = Literal["shadow", "canary", "live", "rejected", "rolled_back"]

SCHEMAS: dict[str, type[Event]] = {
    Topic.REWARDS: Reward,
    Topic.RETRIEVAL_LIMITS: RetrievalLimit,
    Topic.SHIFTS: Shift,
    Topic.POLICY_VERSIONS: PolicyVersion,
    Topic.CONTROLS: ControlRecord,
    Topic.FACT_PROPOSALS: FactProposal,
    Topic.DEAD_LETTERS: DeadLetter,
}


def dead_letter(
    record: Record, index: int, reason: str, data: bytes, topic: str | None = None
) -> Output:
    """For the event at `index` in the record. `topic` is where it could be sent again."""
    letter = DeadLetter(
        id=f"{record.partition}/{record.offset}/{index}",
        topic=str(topic or record.partition.topic),
        reason=reason,
        partition=record.partition.number,
        offset=record.offset,
        time=format_instant(record.time),
        data=data[:_MAX_DATA_BYTES],
        truncated=len(data) > _MAX_DATA_BYTES,
    )
    return Output(Topic.DEAD_LETTERS, letter.id, letter)
