"""The real dialogue joiner and controller, wired together with no log and a simulated clock."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.deltas import Stamp
from pliant.models.graph.elements import Relation
from pliant.models.registry.manifest import Manifest
from pliant.models.release.offline_gate import BaseEvidence, HeadEvidence
from pliant.models.release.shadow_gate import ShadowEvidence
from pliant.models.release.traffic_split import is_in_canary
from pliant.models.time import DAY, MINUTE
from pliant.streams.controller.controller import Controller
from pliant.streams.controller.jobs import ChallengerJob, ClassifiersJob
from pliant.streams.events import internal
from pliant.streams.events.envelopes import pack, result_outputs
from pliant.streams.events.outputs import PolicyVersion, Shift
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Partition, Topic
from pliant.streams.processors.base import Processor
from pliant.streams.processors.dialogue_joiner import DialogueJoiner

BETTER_OFFLINE = BaseEvidence(400, 20, 5, 0.6, 0.5, True, None, 0.01)
BETTER_IN_SHADOW = ShadowEvidence(0.9, HeadEvidence(400, 0.7, 0.75, 0.01))


class ControllerRig:
    """Makes up the trainer's results, so that a test decides how good a challenger really is."""

    def __init__(self, relations: Sequence[str], settings: internal.ControllerSettings) -> None:
        self.joiner, self.controller = DialogueJoiner(), Controller()
        self.versions: list[PolicyVersion] = []
        self.shifts: list[Shift] = []
        self.dialogues = 0
        self.now = 20_000 * DAY
        declared = (internal.RelationEntry(1, Relation(name)) for name in relations)
        self.feed_controller([internal.ConfigureController(settings), *declared])
        self.fit_classifiers()

    def fit_classifiers(self) -> None:
        """Deliver a result that passes the gate for each pending classifier."""
        job = self.controller.job()
        request_ids = job.work.request_ids if isinstance(job.work, ClassifiersJob) else {}
        classifiers = {
            task_id: internal.FittedClassifier(
                request_id, job.samples[task_id].changes, f"fit-{request_id}", None
            )
            for task_id, request_id in request_ids.items()
        }
        base = job.manifest.base
        self.deliver(internal.ClassifiersFitted(base, base or "base", classifiers))

    def submit_base(self, name: str) -> None:
        job = self.controller.training_data()
        manifest = Manifest(name, dict.fromkeys(job.samples, f"{name}-fit"))
        changes = {task: sample.changes for task, sample in job.samples.items()}
        self.deliver(internal.BaseTrained(0, manifest, changes, BETTER_OFFLINE, job.manifest.base))

    def score_in_shadow(self, evidence: ShadowEvidence = BETTER_IN_SHADOW) -> None:
        work = self.controller.job().work
        assert isinstance(work, ChallengerJob)
        self.deliver(internal.ChallengerUpdated(work.request_id, work.manifest, evidence))

    def version_for(self, user: str) -> int:
        """Return the version that a bot would serve to a user."""
        latest = self.versions[-1]
        is_in = is_in_canary(user, latest.canary_salt or "", latest.canary_share)
        return latest.challenger if is_in and latest.challenger else latest.live

    def final_turn(
        self, user: str, relation: str, is_handed_off: bool = False, version: int | None = None
    ) -> internal.TurnEntry:
        """Return the only turn of a new dialogue."""
        self.dialogues += 1
        turn = Turn(
            turn=0,
            action="hand_off" if is_handed_off else "answer",
            relation=relation,
            version=version or self.version_for(user),
        )
        return internal.TurnEntry(str(self.dialogues), turn, user=user)

    def feed_joiner(self, entries: Iterable[Struct]) -> None:
        """Feed entries to the joiner, and its episodes to the controller."""
        outputs = self._apply(self.joiner, Topic.DIALOGUE_LOG, entries)
        self.feed_controller(
            output.event for output in outputs if output.topic is Topic.LEARNING_LOG
        )

    def deliver(self, result: internal.Result) -> list[Output]:
        return self.feed_controller(output.event for output in result_outputs(result))

    def feed_controller(self, entries: Iterable[Struct]) -> list[Output]:
        outputs = self._apply(self.controller, Topic.LEARNING_LOG, entries)
        self.versions += [event for _, _, event in outputs if isinstance(event, PolicyVersion)]
        self.shifts += [event for _, _, event in outputs if isinstance(event, Shift)]
        return outputs

    def _apply(self, processor: Processor, topic: Topic, entries: Iterable[Struct]) -> list[Output]:
        self.now += MINUTE
        records = (
            Record(at, 0, self.now, value) for at, value, _ in pack(Partition(topic), entries)
        )
        return [output for record in records for output in processor.apply(record)]


def thumb(turn: internal.TurnEntry, success: bool) -> internal.FeedbackEntry:
    return internal.FeedbackEntry(turn.dialogue, Feedback(stamp=Stamp(0, 0, ""), success=success))
