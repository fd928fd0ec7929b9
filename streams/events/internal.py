"""The entries of the internal topics.

An entry is stored as an array of its tag and its fields. So a field may be renamed, or appended
with a default, but never removed or moved, and a tag never changes.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.elements import Element, Relation, StockReply
from pliant.models.online.episode_sampling import SampleSettings, Use
from pliant.models.online.examples import ShiftSettings
from pliant.models.online.schedule import ScheduleSettings
from pliant.models.registry.manifest import Digest, Manifest
from pliant.models.release.golden_set import refuse_losses
from pliant.models.release.offline_gate import (
    BaseEvidence,
    ClassifierEvidence,
    DomainEvidence,
    GateSettings,
    HeadEvidence,
    ParserEvidence,
    refuse_parser,
)
from pliant.models.release.regression_gate import RegressionEvidence, refuse_regression
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.shadow_gate import ShadowEvidence
from pliant.models.responses.transcripts import ServedTurn, Transcript
from pliant.models.time import Instant
from pliant.streams.events.chunks import Chunk
from pliant.streams.events.outputs import DecisionNote, PolicyVersion

Duration = Annotated[float, Meta(gt=0, le=100_000)]


class JoinerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    silence_minutes: Duration = 30
    feedback_hours: Duration = 24
    memory_mb: Annotated[float, Meta(gt=0)] = 512
    rewards: RewardWeights = RewardWeights()
    sample: SampleSettings = SampleSettings()


class ControllerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    shifts: ShiftSettings = ShiftSettings()
    gate: GateSettings = GateSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    release: ReleaseSettings = ReleaseSettings()


class Entry(Struct, frozen=True, array_like=True):
    pass


class Tick(Entry, frozen=True, tag="tick"):
    """A timer event. Processors read no clock, so this record's time is how they see time pass."""


class Versioned(Entry, frozen=True, gc=False):
    """An element of the graph. Of two entries for the same element, the higher revision wins."""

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
    """Tells the sessionizer and the joiner to drop a user's dialogues, now and from now on."""

    user: str
    """A `user_key`."""


DialogueEntry = TurnEntry | FeedbackEntry | ConfigureJoiner | Forget | Tick


class ConversationEvent(Entry, frozen=True, tag="remark"):
    """One event from another bot's log, which groups events by conversation and not by dialogue."""

    conversation: str
    time: Instant
    kind: Literal[
        "question", "thumb", "aside", "act", "hand_off", "resolution", "rewind", "undo", "restart"
    ]
    patience: Instant
    """How long to wait for events that arrive out of order, or that retract this one."""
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
    """A finished dialogue. Late feedback or a label from staff brings a higher revision of it."""

    dialogue: str
    revision: int
    episode: Episode
    taught: bool = False
    """Whether staff labelled it with `teach` or `review`, and so expect a refit at once."""
    use: Use = Use.ALL
    """What the controller takes from the episode. Statistics count it only if that is `ALL`."""


class ReplyEntry(Entry, frozen=True, tag="reply"):
    revision: int
    reply: StockReply


class TranscriptEntry(Entry, frozen=True, tag="transcript"):
    """The labelled turns of a dialogue in a domain of stock replies."""

    dialogue: str
    revision: int
    domain: str
    transcript: Transcript
    user: str | None
    is_staff_verified: bool
    """Whether the labels are from staff."""
    served: tuple[ServedTurn, ...] = ()


class Train(Entry, frozen=True, tag="train"):
    """Requests the training of a new base model."""

    id: str


class Sparred(Entry, frozen=True, tag="sparred"):
    """Requests a fit of the parser that starts from the result of `pliant spar`."""

    id: str
    adaptation: Digest


class FittedClassifier(Entry, frozen=True):
    request_id: int
    changes: int
    """The task's count of example updates when the job was created."""
    classifier: Digest
    evidence: ClassifierEvidence | None
    golden_lost: tuple[str, ...] = ()
    """The questions of the golden set that the live version gets right and this fit does not."""
    regression: RegressionEvidence | None = None


class ClassifiersFitted(Entry, frozen=True, tag="rows"):
    fitted_on_base: Digest | None
    """The live base model when the job was created. None under version 0."""
    base: Digest
    classifiers: dict[str, FittedClassifier]


class HeadFitted(Entry, frozen=True, tag="head"):
    task: str
    request_id: int
    head: Digest | None
    """None if too few of the task's dialogues could be simulated."""
    evidence: HeadEvidence | None
    golden_lost: tuple[str, ...] = ()
    regression: RegressionEvidence | None = None


class DomainFitted(Entry, frozen=True, tag="domain"):
    task: str
    request_id: int
    changes: int
    selector: Digest | None = None
    """None if the domain has no replies left."""
    evidence: DomainEvidence | None = None
    failure: str | None = None


class ParserFitted(Entry, frozen=True, tag="parser"):
    request_id: int
    changes: int
    adaptation: Digest | None = None
    """None if no example is left, so that the shipped parser serves as it is."""
    network: Digest | None = None
    """The shipped parser that the adaptation was fitted for."""
    evidence: ParserEvidence | None = None
    golden_lost: tuple[str, ...] = ()
    failure: str | None = None
    regression: RegressionEvidence | None = None

    def refusal(self, gate: GateSettings) -> str | None:
        """Return why the adaptation may not go live, or None if it may."""
        refusal = refuse_losses(self.golden_lost) or refuse_regression(self.regression, gate)
        return refusal or refuse_parser(self.evidence, gate)


class BaseTrained(Entry, frozen=True, tag="base"):
    """A new base model. `changes`, `revisions` and `purges` are each task's, as of the job."""

    request_id: int
    """0 for a result of `pliant train`, which the controller did not request."""
    manifest: Manifest
    changes: dict[str, int]
    evidence: BaseEvidence
    fitted_on_base: Digest | None = None
    revisions: dict[str, int] = {}
    has_head: bool = False
    purges: dict[str, int] = {}


class ChallengerUpdated(Entry, frozen=True, tag="challenger"):
    """The challenger was scored in shadow, aligned, or had its stale classifiers refitted."""

    request_id: int
    manifest: Manifest
    shadow: ShadowEvidence | None = None
    changes: dict[str, int] = {}
    revisions: dict[str, int] = {}
    purges: dict[str, int] = {}


class JobFailed(Entry, frozen=True, tag="failed"):
    """Names the requests that failed. `request_ids` are those of classifiers, by task."""

    request_ids: dict[str, int]
    base_request_id: int | None
    reason: str
    head: tuple[str, int] | None = None
    rollout_request_id: int | None = None


Command = Literal[
    "pause",
    "resume",
    "rollback",
    "approve",
    "promote",
    "ignore",
    "heed",
    "forget",
    "explain",
    "remove_alias",
    "note",
]


class Undo(Struct, frozen=True, array_like=True):
    """Makes a command the reverse of an earlier one, which also reverses its pause and holds."""

    command_id: str
    is_paused: bool | None
    """None leaves the pause as it is."""
    hold: tuple[str, ...]
    release: tuple[str, ...]


class Control(Entry, frozen=True, tag="control"):
    """An operator's command."""

    id: str
    command: Command
    reason: str = ""
    user: str | None = None
    task: str | None = None
    """A relation's id, a `path_key`, the task of a dialogue policy or domain, or `PARSER_KEY`."""
    dialogue: str | None = None
    version: int | None = None
    """The version to roll back to, or the challenger that the command is about."""
    manifest: Manifest | None = None
    """The manifest to roll back to. The client supplies it: the controller keeps no history."""
    alias: str | None = None
    seen: str | None = None
    """The `state_digest` that the operator saw. In another state, the command is refused."""
    decision: DecisionNote | None = None
    """What the command `note` puts on record."""
    undo: Undo | None = None


class Adopt(Entry, frozen=True, tag="adopt"):
    """Tells the controller which version is in fact published, after a replay came to another."""

    published: PolicyVersion
    manifest: Manifest


class ConfigureController(Entry, frozen=True, tag="configure"):
    settings: ControllerSettings
    parser: Digest | None = None
    """The query parser that the worker ships."""
    pages_manifests: bool = False
    """Whether large manifests are stored in pages from here on. Older workers wrote none."""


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
"""These entries can grow with the number of relations, so `learning-log` carries them as chunks."""

LearningEntry = (
    RelationEntry
    | EpisodeEntry
    | ReplyEntry
    | TranscriptEntry
    | Train
    | Sparred
    | ConfigureController
    | Tick
    | Chunk
)
