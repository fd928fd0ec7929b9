"""Steward: notices shifts, holds the jobs, runs the gate, and alone publishes versions."""

from collections import OrderedDict
from collections.abc import Container

import msgspec
from msgspec.structs import replace

from pliant.models.instants import Instant
from pliant.models.learning.parser_task import PARSER, erased_label
from pliant.models.learning.users import ERASED
from pliant.models.replies.transcripts import erased
from pliant.streams import entries
from pliant.streams.agents.agent import StatefulAgent
from pliant.streams.agents.duties import controlling, domains, fitting, parser, releasing, sampling
from pliant.streams.agents.duties.announcing import (
    Outputs,
    Serve,
    publish,
    shift,
    shift_replaced_parts,
    task_name,
)
from pliant.streams.agents.jobs import Job
from pliant.streams.agents.ledger import Ledger
from pliant.streams.chunks import Chunk
from pliant.streams.outgoing import PolicyVersion
from pliant.streams.records import Output, Record

_RESULT = msgspec.msgpack.Decoder(entries.Result)


class Steward(StatefulAgent):
    def __init__(self) -> None:
        self.ledger = Ledger(episodes=OrderedDict())

    @property
    def latest(self) -> PolicyVersion | None:
        return self.ledger.latest

    @property
    def has_job(self) -> bool:
        return self.counts()["pending_jobs"] > 0

    @property
    def forgotten(self) -> int:
        return len(self.ledger.forgotten)

    def job(self) -> Job:
        return self.ledger.job()

    def material(self) -> Job:
        return self.ledger.material()

    def success_rates(self) -> dict[str, float]:
        tasks = {task_name(name): task for name, task in self.ledger.tasks.items()}
        tasks[PARSER] = self.ledger.parser.sample.task
        return {
            name: task.success.rate
            for name, task in tasks.items()
            if task.success.outcomes and task.relation
        }

    def fold(self, arrived: list[entries.LearningEntry], record: Record) -> list[Output]:
        state = self.ledger
        state.now = max(state.now, record.time)
        if state.retry_at is not None and state.retry_at <= state.now:
            state.retry_at = None
        outputs = [out for n, entry in enumerate(arrived) for out in self._on(entry, record, n)]
        state.expire_examples()
        for is_calibration, due in self._scheduled().items():
            if due <= state.now and state.pending_base is None:
                state.pending_base, state.is_calibration = state.ticket(), is_calibration
        return outputs

    def deadline(self) -> Instant | None:
        return min(filter(None, (self.ledger.retry_at, *self._scheduled().values())), default=None)

    def counts(self) -> dict[str, int]:
        state, jobs = self.ledger, self.ledger.count_jobs()
        failed = state.parser.has_failed + sum(each.has_failed for each in state.domains.values())
        counts = {
            "tasks": len(state.tasks) - len(state.unheard),
            "examples": len(state.sampled),
            "pending_jobs": jobs if state.retry_at is None else 0,
            "failed_jobs": failed + (0 if state.retry_at is None else jobs),
            "paused": int(state.is_paused),
            "held_tasks": len(state.held),
            "bases_on_trial": int(state.trial is not None),
        }
        if state.domains:
            counts["domains"] = len(state.manifest.domains)
        if parser_examples := len(state.parser.sample.task.examples):
            counts["parser_examples"] = parser_examples
        return counts

    def erase(self, user: str, dialogues: Container[str]) -> None:
        """The examples stay as blanks until the command to forget them comes in the replay."""
        for examples in (self.ledger.failed, *(t.examples for t in self.ledger.all_tasks())):
            for name, each in examples.items():
                if each.user == user or name in dialogues:
                    blank = replace(each, question=ERASED, mention=None, entity=None, user=user)
                    examples[name] = replace(
                        blank, transcript=erased(each.transcript), parse=erased_label(each.parse)
                    )

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self.ledger)

    def restore(self, state: bytes) -> None:
        self.ledger = msgspec.msgpack.decode(state, type=Ledger)
        self.ledger.episodes = OrderedDict(self.ledger.episodes)  # finds its oldest key at once

    def _scheduled(self) -> dict[bool, Instant]:
        """When a full training is due, and under True when a calibration is."""
        schedule, settings = self.ledger.schedule, self.ledger.settings.schedule
        times = {False: schedule.next_training(settings), True: schedule.next_calibration(settings)}
        return {kind: due for kind, due in times.items() if due and not self.ledger.pending_base}

    def _on(
        self, entry: entries.LearningEntry | entries.Result, record: Record, index: int
    ) -> Outputs:
        state, trial = self.ledger, self.ledger.challenger
        match entry:
            case entries.EpisodeEntry():
                yield from sampling.on_episode(state, entry)
            case entries.RelationEntry():
                yield from sampling.on_relation(state, entry)
            case entries.ReplyEntry():
                yield from domains.on_reply(state, entry, record, index)
            case entries.TranscriptEntry():
                yield from domains.on_transcript(state, entry)
            case entries.DomainFitted():
                yield from domains.on_fitted(state, entry)
            case entries.ParserFitted():
                yield from parser.on_fitted(state, entry)
            case entries.Train() if state.is_new_command(entry.id):
                if state.pending_base is None or state.is_calibration:
                    state.pending_base, state.is_calibration = state.ticket(), False
                state.retry_at = None
            case entries.Control() if state.is_new_command(entry.id):
                yield from controlling.on_control(state, entry)
            case entries.ConfigureSteward():
                # A worker has just started, maybe with the cause of a failure put right.
                state.settings, state.retry_at = entry.settings, None
                yield from releasing.review(state)
                yield from domains.retry_failures(state)
                yield from parser.on_worker_start(state, entry.parser)
            case Chunk():
                if blob := state.chunks.add(entry):
                    yield from self._on(_RESULT.decode(blob), record, index)
                state.chunks.keep_latest(4)
            case entries.RowsFitted() if entry.asked_on == state.manifest.base:
                yield from fitting.on_rows(state, entry)
            case entries.HeadFitted() if state.pending_heads.get(entry.task) == entry.ticket:
                yield from () if state.is_held(entry.task) else fitting.on_head(state, entry)
            case entries.BaseTrained() if entry.ticket in (0, state.pending_base):
                yield from releasing.on_base(state, entry)
            case entries.ChallengerTended() if trial and trial.ticket == entry.ticket:
                yield from () if state.is_frozen else releasing.on_tended(state, trial, entry)
            case entries.JobFailed():
                yield from fitting.on_failure(state, entry)
            case entries.Adopt():
                yield from self._on_adopt(entry)

    def _on_adopt(self, adoption: entries.Adopt) -> Outputs:
        """A challenger's numbers may have been given twice, so its trial ends."""
        state, published = self.ledger, adoption.published
        replayed, own = state.manifest, state.latest or published
        state.latest = replace(published, sequence=max(own.sequence, published.sequence))
        state.trial = None
        serve = Serve(adoption.manifest)
        yield from publish(state, "live", "adopted what was published", serve=serve)
        for name, task in state.tasks.items():
            if replayed.rows.get(name) != adoption.manifest.rows.get(name):
                task.releases = []
                yield from shift(state, name, "replayed")
        yield from shift_replaced_parts(state, replayed, state.live, "replayed")
