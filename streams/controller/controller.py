"""The controller: keeps examples, requests fits, gates their results and publishes versions.

It is the only publisher of versions, and it runs on the single partition of `learning-log`. So all
of its decisions have one order, and a replay repeats them. This module only dispatches entries.
"""

from collections.abc import Container

import msgspec
from msgspec.structs import replace

from pliant.models.online.episode_sampling import Use
from pliant.models.online.parser_sample import PARSER, erased_label
from pliant.models.responses.transcripts import erased
from pliant.models.text import ERASED
from pliant.models.time import Instant, advanced
from pliant.streams.controller import commands, episodes, rollout, shifts
from pliant.streams.controller.jobs import Job
from pliant.streams.controller.learners import base_model, parser, registry, response_domains
from pliant.streams.controller.publishing import Outputs, Serve, publish, task_name
from pliant.streams.controller.state import ControllerState
from pliant.streams.events import internal
from pliant.streams.events.chunks import Chunk
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.records import Output, Record
from pliant.streams.processors.base import StatefulProcessor

_RESULT = msgspec.msgpack.Decoder(internal.Result)
_PARTIAL_RESULTS_KEPT = 4


class Controller(StatefulProcessor):
    """The processor of `learning-log`. Metrics and `pliant status` label it `steward`."""

    def __init__(self) -> None:
        self.state = ControllerState()

    @property
    def latest(self) -> PolicyVersion | None:
        return self.state.versions.latest

    @property
    def has_job(self) -> bool:
        return self.state.queue.retry_at is None and registry.count_due(self.state) > 0

    @property
    def forgotten(self) -> int:
        return len(self.state.controls.forgotten)

    def job(self) -> Job:
        """Return the next job for the trainer. Its request stays pending until a result comes."""
        return registry.next_job(self.state)

    def training_data(self) -> Job:
        """Return a job with all the examples and no work, for training outside the worker."""
        return self.state.training_data()

    def success_rates(self) -> dict[str, float]:
        """Return each task's recent success rate, by its name in events."""
        tasks = {task_name(task_id): task for task_id, task in self.state.store.tasks.items()}
        tasks |= {task_id: domain.task for task_id, domain in self.state.domains.items()}
        tasks[PARSER] = self.state.parser.task
        return {
            name: task.monitor.success.rate
            for name, task in tasks.items()
            if task.monitor.success.outcomes and task.relation
        }

    def process(self, entries: list[internal.LearningEntry], record: Record) -> list[Output]:
        state = self.state
        state.now, before = advanced(state.now, record.time), state.now
        if state.now < before:
            state.queue.retry_at, state.store.swept_at = None, state.now
        if state.queue.retry_at is not None and state.queue.retry_at <= state.now:
            state.queue.retry_at = None
        unused = Use.NOTHING
        outputs = [
            output
            for index, entry in enumerate(entries)
            if not (isinstance(entry, internal.EpisodeEntry) and entry.use is unused)
            for output in self._on(entry, record, index)
        ]
        state.expire_examples()
        base_model.request_if_scheduled(state)
        return outputs

    def deadline(self) -> Instant | None:
        trainings = (due for due, _ in base_model.scheduled(self.state))
        return min(filter(None, (self.state.queue.retry_at, *trainings)), default=None)

    def counts(self) -> dict[str, int]:
        state, due = self.state, registry.count_due(self.state)
        failed = sum(part.has_failed for part in (state.parser, *state.domains.values()))
        is_backing_off = state.queue.retry_at is not None
        counts = {
            "tasks": len(state.store.tasks) - len(state.store.undeclared),
            "examples": len(state.store.task_by_dialogue),
            "pending_jobs": 0 if is_backing_off else due,
            "failed_jobs": failed + (due if is_backing_off else 0),
            "paused": int(state.controls.is_paused),
            "held_tasks": len(state.controls.held),
            "bases_on_trial": int(state.versions.rollout is not None),
        }
        if state.domains:
            counts["domains"] = len(state.versions.manifest.domains)
        if state.parser.task.examples:
            counts["parser_examples"] = len(state.parser.task.examples)
        return counts

    def erase(self, user: str, dialogues: Container[str]) -> None:
        """Blank a user's examples in a restored snapshot, so that it can be stored again.

        They are removed when the log after the snapshot reaches the `forget` command.
        """
        state = self.state
        for examples in (state.store.failed, *(task.examples for task in state.all_tasks())):
            for dialogue, example in examples.items():
                if example.user == user or dialogue in dialogues:
                    examples[dialogue] = replace(
                        example,
                        question=ERASED,
                        mention=None,
                        entity=None,
                        user=user,
                        transcript=erased(example.transcript),
                        parse=erased_label(example.parse),
                    )
        state.confirmed.withdraw_all(lambda key, e: e.user == user or key in dialogues)
        users_needed = state.settings.shifts.users_for_an_alias
        state.aliases.withdraw(lambda key, v: v.user == user or key in dialogues, users_needed)

    def dump(self) -> bytes:
        return self.state.to_bytes()

    def restore(self, state: bytes) -> None:
        self.state = ControllerState.from_bytes(state)

    def _on(
        self, entry: internal.LearningEntry | internal.Result, record: Record, index: int
    ) -> Outputs:
        state = self.state
        match entry:
            case internal.EpisodeEntry():
                yield from episodes.on_episode(state, entry)
            case internal.RelationEntry():
                yield from episodes.on_relation(state, entry)
            case internal.ReplyEntry():
                yield from response_domains.on_reply(state, entry, record, index)
            case internal.TranscriptEntry():
                yield from response_domains.on_transcript(state, entry)
            case internal.Train() if state.controls.record_command(entry.id):
                base_model.request_training(state)
            case internal.Sparred() if state.controls.record_command(entry.id):
                yield from parser.on_sparred(state, entry)
            case internal.Control() if state.controls.record_command(entry.id):
                yield from commands.on_control(state, entry)
            case internal.ConfigureController():
                # A worker has started, perhaps with the cause of a failure fixed.
                state.settings, state.queue.retry_at = entry.settings, None
                state.versions.stored_pages = {} if entry.pages_manifests else None
                state.confirmed.trim(entry.settings.gate.regression_questions)
                yield from rollout.review(state)
                yield from response_domains.on_worker_start(state)
                yield from parser.on_worker_start(state, entry.parser)
            case Chunk():
                if whole := state.queue.chunks.add(entry):
                    yield from self._on(_RESULT.decode(whole), record, index)
                state.queue.chunks.keep_latest(_PARTIAL_RESULTS_KEPT)
            case internal.JobFailed():
                yield from registry.on_failure(state, entry)
            case internal.Adopt():
                yield from self._adopt(entry)
            case _ if learner := registry.LEARNERS.get(type(entry)):
                yield from learner.on_result(state, entry)

    def _adopt(self, adoption: internal.Adopt) -> Outputs:
        """Continue from the versions that were published, after a replay produced different ones.

        Any rollout ends, because the challenger's numbers may have been given out twice.
        """
        state, versions, published = self.state, self.state.versions, adoption.published
        replayed, own = versions.manifest, versions.latest or published
        versions.latest = replace(published, sequence=max(own.sequence, published.sequence))
        versions.rollout = None
        versions.watch.settle_all()
        serve = Serve(adoption.manifest)
        yield from publish(state, "live", "adopted what was published", serve=serve)
        for task_id, task in state.store.tasks.items():
            if replayed.classifiers.get(task_id) != adoption.manifest.classifiers.get(task_id):
                task.monitor.releases = []
                yield from shifts.request_classifier(state, task_id, "replayed")
        yield from shifts.request_restored_parts(state, replayed, versions.live, "replayed")
