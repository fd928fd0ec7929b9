"""Trainer: does all the floating-point work of a job. The only agent that imports PyTorch."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_struct

from pliant.models.coaching.coach import fit_head
from pliant.models.coaching.course import Material, Plan, Trained, train
from pliant.models.coaching.goals import GOALS_A_HEAD
from pliant.models.coaching.rehearsal import Stakes
from pliant.models.coaching.shadowing import Shadow
from pliant.models.coaching.theatre import Theatre, restage
from pliant.models.dialogue.stage import Stage
from pliant.models.graph.store import Graph
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.learning.adaptation import fit_rows
from pliant.models.learning.corpus import Labelled, Question
from pliant.models.learning.descent import Journal
from pliant.models.learning.disputes import settle_disputes
from pliant.models.learning.gate import BaseEvidence, refuse_row
from pliant.models.nlu.training.inner_loop import AdaptationTrainer
from pliant.models.policy.base import Base
from pliant.models.policy.features import Featurizer
from pliant.models.policy.manifest import Digest, Manifest, digest
from pliant.models.policy.network import dump_weights
from pliant.models.policy.policy import Catalogue, Policy
from pliant.models.policy.rows import Row
from pliant.models.release.trusted import Exam
from pliant.streams.agents.casebook import Casebook
from pliant.streams.agents.domain_trainer import fit_domain
from pliant.streams.agents.jobs import Job, Tending
from pliant.streams.agents.parser_trainer import fit_parser
from pliant.streams.entries import (
    BaseTrained,
    ChallengerTended,
    FittedRow,
    HeadFitted,
    Result,
    RowsFitted,
)
from pliant.streams.settings import WorkerSettings

Product = tuple[list[bytes], Result]
"""The artifacts to store, and the result that refers to them."""

_ByTask = dict[str, int]
_CALIBRATION_SHARE = 10  # a tenth of the steps


class Trainer:
    def __init__(
        self,
        graph: Graph,
        catalogue: Catalogue,
        settings: WorkerSettings,
        trusted: Sequence[Labelled] = (),
    ) -> None:
        self._graph = graph
        self._catalogue = catalogue
        self._settings = settings
        self._trusted = trusted
        self._casebook = Casebook(graph)
        self._parser_trainer = AdaptationTrainer(graph, settings.zone)

    def work(self, job: Job, live: Policy) -> Product | None:
        if job.tickets:
            return self._fit_rows(job, live)
        if job.parser:
            exam = self._exam(job, live)
            return fit_parser(job.parser, live, self._parser_trainer, exam.lost_by, job.time)
        if job.domain:
            return fit_domain(job.domain, live, self._catalogue)
        if job.head:
            return self._fit_head(job, *job.head, live)
        if job.base_ticket:
            trained = self.train(job, live, Journal())
            return base_product(job, trained.base, trained.rows, trained.evidence)
        live.featurize([question.text for question in self._casebook.questions(job)])
        return None

    def tend(self, job: Job, tending: Tending, live: Policy, challenger: Policy) -> Product:
        artifacts: list[bytes] = []
        manifest = tending.manifest
        if tending.work == "rows":
            questions, taxonomy = self._questions(job, live), Taxonomy(job.relations)
            fits = fit_rows(tending.rows, questions, challenger, taxonomy)
            rows = {name: _store_row(fit.row, artifacts) for name, fit in fits.items()}
            manifest = replace_struct(manifest, rows=manifest.rows | rows)
            return artifacts, ChallengerTended(tending.ticket, manifest, None, *_seen(job, rows))
        shadow = Shadow(self.material(job, live), challenger)
        if tending.work == "shadow":
            evidence = shadow.score()
        else:
            head, evidence = shadow.align(self._settings.steward.release.agreement)
            base = replace(challenger.base, head=head)
            featurize = Featurizer(base, challenger.featurize.encoder)
            challenger = challenger.variant(featurize=featurize, heads={})
            manifest = replace_struct(manifest, base=_store(base.to_bytes(), artifacts))
        lost = tuple(self._exam(job, live).lost_by(challenger))
        evidence = replace_struct(evidence, trusted_lost=lost)
        return artifacts, ChallengerTended(tending.ticket, manifest, evidence)

    def train(self, job: Job, live: Policy, journal: Journal) -> Trained:
        """Only a full training moves to the encoder that the settings name."""
        start, trainer = live.featurize, self._settings.trainer
        configured = self._catalogue.built_in_base()
        if configured.encoder != live.base.encoder and not job.is_calibration:
            start = Featurizer(configured, self._catalogue.encoder(configured.encoder))
        share = _CALIBRATION_SHARE if job.is_calibration else 1
        rounds, steps = (max(1, n // share) for n in (trainer.meta_rounds, trainer.head_steps))
        plan = Plan(rounds, steps, self._settings.steward.gate, job.is_calibration)
        return train(self.material(job, live), start, plan, journal)

    def material(self, job: Job, live: Policy) -> Material:
        return Material(
            stage=self._stage(job, live),
            graph=self._graph,
            questions=self._questions(job, live),
            goals=self._casebook.goals(job),
            stakes=Stakes(self._settings.scorer.rewards, self._settings.trainer.impatience),
            at=job.time,
        )

    def _stage(self, job: Job, live: Policy) -> Stage:
        settings = self._settings
        stage = Stage(self._graph, Taxonomy(job.relations), live, settings.rule)
        return replace(stage, turn_budget=settings.scorer.rewards.turn_budget, zone=settings.zone)

    def _questions(self, job: Job, live: Policy) -> list[Question]:
        return settle_disputes(self._casebook.questions(job), live.featurize)

    def _exam(self, job: Job, live: Policy) -> Exam:
        return Exam(self._stage(job, live), self._graph, self._trusted, job.time)

    def _fit_rows(self, job: Job, live: Policy) -> Product:
        questions, gate = self._questions(job, live), self._settings.steward.gate
        fits = fit_rows(list(job.tickets), questions, live, Taxonomy(job.relations))
        passing = {
            name: fit.row for name, fit in fits.items() if not refuse_row(fit.evidence, gate)
        }
        lost = self._exam(job, live).blame(passing)
        artifacts: list[bytes] = []
        # The first version stores its base, so that no upgrade can change it under its rows.
        base = job.manifest.base or _store(live.base.to_bytes(), artifacts)
        rows = {
            name: FittedRow(
                job.tickets[name],
                job.samples[name].changes,
                _store_row(fit.row, artifacts),
                fit.evidence,
                tuple(lost.get(name, ())),
            )
            for name, fit in fits.items()
        }
        return artifacts, RowsFitted(job.manifest.base, base, rows)

    def _fit_head(self, job: Job, task: str, ticket: int, live: Policy) -> Product:
        material = self.material(job, live)
        goals = [goal for goal in material.goals if goal.task == task][-GOALS_A_HEAD:]
        if len(goals) < GOALS_A_HEAD // 2:
            return [], HeadFitted(task, ticket, None, None)
        labels = {goal.label for goal in goals if goal.label}
        stages = restage(material.stage, material.questions, labels)
        theatre = Theatre(stages, material.stakes, material.at)
        coached = fit_head(theatre, goals, live.base.head, live.head(self._settings.rule))
        blob, heads = dump_weights(coached.weights), {**live.heads, task: coached.weights}
        lost = self._exam(job, live).lost_by(live.variant(heads=heads))
        return [blob], HeadFitted(task, ticket, digest(blob), coached.evidence, tuple(lost))


def base_product(job: Job, base: Base, rows: dict[str, Row], evidence: BaseEvidence) -> Product:
    artifacts: list[bytes] = []
    manifest = Manifest(
        _store(base.to_bytes(), artifacts),
        {name: _store_row(row, artifacts) for name, row in rows.items()},
    )
    changes, revisions, purges = _seen(job, job.samples)
    return artifacts, BaseTrained(
        ticket=job.base_ticket or 0,
        manifest=manifest,
        changes=changes,
        evidence=evidence,
        asked_on=job.manifest.base,
        revisions=revisions,
        purges=purges,
        has_head=bool(base.head),
    )


def _seen(job: Job, tasks: Iterable[str]) -> tuple[_ByTask, _ByTask, _ByTask]:
    """The changes, revisions and purges that these tasks' rows were fitted as of."""
    samples = {name: job.samples[name] for name in tasks}
    return (
        {name: each.changes for name, each in samples.items()},
        {name: each.revision for name, each in samples.items()},
        {name: each.purges for name, each in samples.items() if each.purges},
    )


def _store(blob: bytes, artifacts: list[bytes]) -> Digest:
    artifacts.append(blob)
    return digest(blob)


def _store_row(row: Row, artifacts: list[bytes]) -> Digest:
    blob = row.to_bytes()
    Row.from_bytes(blob)  # raises if it has diverged, as a bot would
    return _store(blob, artifacts)
