"""The real scorer and steward, on a clock of our own and with no log between them."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.deltas import Stamp
from pliant.models.graph.elements import Relation
from pliant.models.instants import DAY, MINUTE
from pliant.models.learning.gate import BaseEvidence, HeadEvidence
from pliant.models.policy.manifest import Manifest
from pliant.models.release.buckets import is_in_canary
from pliant.models.release.shadow import ShadowEvidence
from pliant.streams import entries
from pliant.streams.agents.agent import Agent
from pliant.streams.agents.scorer import Scorer
from pliant.streams.agents.steward import Steward
from pliant.streams.outgoing import PolicyVersion, Shift
from pliant.streams.packing import pack, result_outputs
from pliant.streams.records import Output, Record
from pliant.streams.topics import Partition, Topic

BETTER_OFFLINE = BaseEvidence(400, 20, 5, 0.6, 0.5, True, None, 0.01)
BETTER_IN_SHADOW = ShadowEvidence(0.9, HeadEvidence(400, 0.7, 0.75, 0.01))


class Floor:
    """The trainer's results are made up here, so that a challenger's true worth is known."""

    def __init__(self, relations: Sequence[str], settings: entries.StewardSettings) -> None:
        self.scorer, self.steward = Scorer(), Steward()
        self.versions: list[PolicyVersion] = []
        self.shifts: list[Shift] = []
        self.dialogues = 0
        self.now = 20_000 * DAY
        declared = (entries.RelationEntry(1, Relation(name)) for name in relations)
        self.tell([entries.ConfigureSteward(settings), *declared])
        self.fit_rows()

    def fit_rows(self) -> None:
        job = self.steward.job()
        rows = {
            name: entries.FittedRow(ticket, job.samples[name].changes, f"row-{ticket}", None)
            for name, ticket in job.tickets.items()
        }
        self.deliver(entries.RowsFitted(job.manifest.base, job.manifest.base or "base", rows))

    def submit_base(self, name: str) -> None:
        job = self.steward.material()
        manifest = Manifest(name, dict.fromkeys(job.samples, f"{name}-row"))
        changes = {task: sample.changes for task, sample in job.samples.items()}
        self.deliver(entries.BaseTrained(0, manifest, changes, BETTER_OFFLINE, job.manifest.base))

    def score_in_shadow(self, evidence: ShadowEvidence = BETTER_IN_SHADOW) -> None:
        tending = self.steward.job().tending
        assert tending is not None
        self.deliver(entries.ChallengerTended(tending.ticket, tending.manifest, evidence))

    def version_for(self, user: str) -> int:
        """As a bot reads it from the latest event."""
        latest = self.versions[-1]
        is_in = is_in_canary(user, latest.canary_salt or "", latest.canary_share)
        return latest.challenger if is_in and latest.challenger else latest.live

    def ending(
        self, user: str, relation: str, is_handed_off: bool = False, version: int | None = None
    ) -> entries.TurnEntry:
        self.dialogues += 1
        turn = Turn(
            turn=0,
            action="hand_off" if is_handed_off else "answer",
            relation=relation,
            version=version or self.version_for(user),
        )
        return entries.TurnEntry(str(self.dialogues), turn, user=user)

    def hear(self, said: Iterable[Struct]) -> None:
        outputs = self._apply(self.scorer, Topic.DIALOGUE_LOG, said)
        self.tell(each.event for each in outputs if each.topic is Topic.LEARNING_LOG)

    def deliver(self, result: entries.Result) -> list[Output]:
        return self.tell(each.event for each in result_outputs(result))

    def tell(self, told: Iterable[Struct]) -> list[Output]:
        outputs = self._apply(self.steward, Topic.LEARNING_LOG, told)
        self.versions += [each for _, _, each in outputs if isinstance(each, PolicyVersion)]
        self.shifts += [each for _, _, each in outputs if isinstance(each, Shift)]
        return outputs

    def _apply(self, agent: Agent, topic: Topic, told: Iterable[Struct]) -> list[Output]:
        self.now += MINUTE
        records = (Record(at, 0, self.now, value) for at, value, _ in pack(Partition(topic), told))
        return [output for record in records for output in agent.apply(record)]


def thumb(turn: entries.TurnEntry, success: bool) -> entries.FeedbackEntry:
    return entries.FeedbackEntry(turn.dialogue, Feedback(stamp=Stamp(0, 0, ""), success=success))
