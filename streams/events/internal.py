"""What the internal topics carry. Stored logs hold these, so fields are only ever appended."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.elements import Element, Relation, StockReply
from pliant.models.online.examples import ShiftSettings
from pliant.models.online.schedule import ScheduleSettings
from pliant.models.registry.manifest import Digest, Manifest
from pliant.models.release.offline_gate import (
    BaseEvidence,
    ClassifierEvidence,
    DomainEvidence,
    GateSettings,
    HeadEvidence,
    ParserEvidence,
)
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.shadow_gate import ShadowEvidence
from pliant.models.responses.transcripts import Transcript
from pliant.models.time import Instant
from pliant.streams.events.chunks import Chunk
from pliant.streams.events.outputs import PolicyVersion

Duration = Annotated[float, Meta(gt=0, le=100_000)]


class JoinerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    silence_minutes: Duration = 30
    feedback_hours: Duration = 24
    memory_mb: Annotated[float, Meta(gt=0)] = 512
    rewards: RewardWeights = RewardWeights()


class ControllerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    shifts: ShiftSettings = ShiftSettings()
    gate: GateSettings = GateSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    release: ReleaseSettings = ReleaseSettings()


class Entry(Struct, frozen=True, array_like=True):
    pass


class Tick(Entry, frozen=True, tag="tick"):
    """Carries nothing but the time of its record."""


class Versioned(Entry, frozen=True, gc=False):
    revision: int
    element: Element


class TurnEntry(Entry, frozen=True, tag="turn"):
    dialogue: str
    turn: Turn
    id: str | None = None
    user: str | None = None


class FeedbackEntry(Entry, frozen=True, tag="feedback"):
    dialogue: str
    feedback: Feedback


class ConfigureJoiner(Entry, frozen=True, tag="configure"):
    settings: JoinerSettings


class Forget(Entry, frozen=True, tag="forget"):
    """For the agents before the steward: drop this user's dialogues, now and from now on."""

    user: str
    """A `user_key`."""


DialogueEntry = TurnEntry | FeedbackEntry | ConfigureJoiner | Forget | Tick


class ConversationEvent(Entry, frozen=True, tag="remark"):
    """One event from the log of another bot, which knows conversations but not dialogues."""

    conversation: str
    time: Instant
    kind: Literal[
        "question", "thumb", "aside", "act", "hand_off", "resolution", "rewind", "undo", "restart"
    ]
    patience: Instant
    """How long to wait for events that are out of order, or that take this one back."""
    text: str | None = None
    mention: str | None = None
    entity: str | None = None
    relation: str | None = None
    success: bool | None = None


ConversationEntry = ConversationEvent | Forget | Tick


class RelationEntry(Entry, frozen=True, tag="relation"):
    revision: int
    relation: Relation


class EpisodeEntry(Entry, frozen=True, tag="episode"):
    dialogue: str
    revision: int
    episode: Episode
    taught: bool = False
    """By `teach` or `review`, whose user expects it to take effect at once."""


class ReplyEntry(Entry, frozen=True, tag="reply"):
    revision: int
    reply: StockReply


class TranscriptEntry(Entry, frozen=True, tag="transcript"):
    dialogue: str
    revision: int
    domain: str
    transcript: Transcript
    user: str | None
    is_vouched: bool


class Train(Entry, frozen=True, tag="train"):
    """Asks for a new base."""

    id: str


class FittedClassifier(Entry, frozen=True):
    request_id: int
    changes: int
    """The task's `changes` when the job was cut."""
    classifier: Digest
    evidence: ClassifierEvidence | None
    trusted_lost: tuple[str, ...] = ()


class ClassifiersFitted(Entry, frozen=True, tag="rows"):
    asked_on: Digest | None
    """The live base when the job was cut: None under version 0."""
    base: Digest
    classifiers: dict[str, FittedClassifier]


class HeadFitted(Entry, frozen=True, tag="head"):
    task: str
    request_id: int
    head: Digest | None
    """None if too few of the task's dialogues could be played again."""
    evidence: HeadEvidence | None
    trusted_lost: tuple[str, ...] = ()


class DomainFitted(Entry, frozen=True, tag="domain"):
    task: str
    request_id: int
    changes: int
    selector: Digest | None = None
    """None once its library is empty."""
    evidence: DomainEvidence | None = None
    failure: str | None = None


class ParserFitted(Entry, frozen=True, tag="parser"):
    request_id: int
    changes: int
    adaptation: Digest | None = None
    """None if no example is left, so that the shipped parser serves as it is."""
    network: Digest | None = None
    """The shipped parser that it was fitted for."""
    evidence: ParserEvidence | None = None
    trusted_lost: tuple[str, ...] = ()
    failure: str | None = None


class BaseTrained(Entry, frozen=True, tag="base"):
    request_id: int
    """0 from `pliant train`, which the steward did not ask."""
    manifest: Manifest
    changes: dict[str, int]
    evidence: BaseEvidence
    asked_on: Digest | None = None
    revisions: dict[str, int] = {}
    has_head: bool = False
    purges: dict[str, int] = {}


class ChallengerUpdated(Entry, frozen=True, tag="challenger"):
    """It was scored in shadow, aligned, or given the rows that the live base has had since."""

    request_id: int
    manifest: Manifest
    shadow: ShadowEvidence | None = None
    changes: dict[str, int] = {}
    revisions: dict[str, int] = {}
    purges: dict[str, int] = {}


class JobFailed(Entry, frozen=True, tag="failed"):
    request_ids: dict[str, int]
    base_request_id: int | None
    reason: str
    head: tuple[str, int] | None = None
    rollout_request_id: int | None = None


Command = Literal[
    "pause", "resume", "rollback", "approve", "promote", "ignore", "heed", "forget", "explain"
]


class Control(Entry, frozen=True, tag="control"):
    """An operator's command."""

    id: str
    command: Command
    reason: str = ""
    user: str | None = None
    task: str | None = None
    """A relation's id, a `path_key`, a head's or a domain's task, or `PARSER_KEY`."""
    dialogue: str | None = None
    version: int | None = None
    """To go back to, or the challenger that is meant."""
    manifest: Manifest | None = None
    """Of the version to go back to. The steward keeps no history."""


class Adopt(Entry, frozen=True, tag="adopt"):
    """What is in fact published, after a replay has disagreed with it."""

    published: PolicyVersion
    manifest: Manifest


class ConfigureController(Entry, frozen=True, tag="configure"):
    settings: ControllerSettings
    parser: Digest | None = None
    """The query parser that the worker ships."""


Result = (
    ClassifiersFitted
    | HeadFitted
    | DomainFitted
    | ParserFitted
    | BaseTrained
    | ChallengerUpdated
    | JobFailed
    | Control
    | Adopt
)
"""These grow with the number of relations, so they travel as chunks."""

LearningEntry = (
    RelationEntry
    | EpisodeEntry
    | ReplyEntry
    | TranscriptEntry
    | Train
    | ConfigureController
    | Tick
    | Chunk
)
