"""The events that Pliant publishes. docs/reference/events.md describes their fields."""

from typing import Literal

from msgspec import Struct

from pliant.models.time import format_instant
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic

SCHEMA = 1

_MAX_DATA_BYTES = 700_000  # still fits in a record as base64


class Event(Struct, frozen=True, kw_only=True):
    id: str
    """Stays the same if the event is published again, so that consumers can deduplicate."""
    schema: int = SCHEMA


class Reward(Event, frozen=True, kw_only=True):
    """The reward of one turn, or of the whole dialogue. The highest revision wins."""

    dialogue: str
    turn: int | None
    reward: float | None
    revision: int


class RetrievalLimit(Event, frozen=True, kw_only=True):
    """A dialogue has retrieved this entity and relation as often as it may."""

    dialogue: str
    entity: str
    relation: str


class Shift(Event, frozen=True, kw_only=True):
    """A task needs to be refitted, for this reason."""

    task: str
    reason: str
    time: str | None


class PolicyVersion(Event, frozen=True, kw_only=True):
    """What happened to a version, and what bots should serve now. The highest sequence wins."""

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
    """The figures on which the gate decided, for each task or phase."""
    revised_replies: dict[str, dict[str, str | None]] = {}
    """For each domain whose selector may predate them, the replies that were reworded or withdrawn.

    Bots give a reply in this text, and never give one whose text is None.
    """


class DecisionNote(Struct, frozen=True, omit_defaults=True):
    """A decision in the console that is no command, with what is needed to undo it.

    It holds no user's words, since `controls` never expires.
    """

    kind: str
    """One of label, dismiss, check, correct, example, confirm, reject and rename."""
    text: str
    dialogue: str | None = None
    """The first dialogue that it is about."""
    revisions: tuple[int, int] | None = None
    """The first and the last revision of the labels that it published."""
    proposal: str | None = None
    relation: str | None = None
    labels: tuple[str | None, str | None] | None = None
    """A renamed relation's label before and after."""


class ControlRecord(Event, frozen=True, kw_only=True):
    """An operator's command, and its outcome."""

    command: str
    time: str | None
    reason: str
    outcome: str
    is_refused: bool = False
    user: str | None = None
    task: str | None = None
    dialogue: str | None = None
    live_before: int | None = None
    live_after: int | None = None
    is_paused: bool | None = None
    """Whether releases are now paused, if the command changed that."""
    held: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    undoes: str | None = None
    """The id of the command or decision that this one takes back."""
    decision: DecisionNote | None = None


class FactProposal(Event, frozen=True, kw_only=True):
    """A fact that link prediction proposes, or a person's decision on it."""

    proposal: str
    """Identifies the fact. Its latest event counts, but a later run never undoes a decision."""
    status: Literal["proposed", "withdrawn", "confirmed", "rejected"] = "proposed"
    subject: str
    relation: str
    object: str
    text: str
    belief: float
    is_believed: bool
    paths: tuple[str, ...]
    asked: int
    """How many users asked for a fact such as this, and got no answer."""
    time: str | None = None
    reason: str = ""
    is_reopened: bool = False
    """Whether a person took back their decision, so that the fact is proposed again."""
    belief_at_least: float | None = None
    """A lower bound of `belief`, with 95% credibility. Decisions bring the two closer."""
    log_odds: float | None = None
    """The model's own estimate, before people's decisions corrected it into `belief`."""

    @property
    def is_decided(self) -> bool:
        return self.status in ("confirmed", "rejected")


class DeadLetter(Event, frozen=True, kw_only=True):
    """An event that was refused, with the reason and its original bytes."""

    topic: str
    reason: str
    partition: int
    offset: int
    time: str | None
    data: bytes
    truncated: bool = False
    is_failure: bool = False
    """Whether the event was valid, and was set aside because it hit a bug in Pliant."""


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
    """Refuse the event at `index` in a record. `topic` is where it could be sent again."""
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
