"""The trainer: fits the model that a job asks for, and gathers the evidence for the gate.

It does all the floating-point work, so that the controller's decisions depend only on its log.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from msgspec.structs import replace as replace_struct

from pliant.models.dialogue.context import DialogueContext
from pliant.models.graph.store import Graph
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.policy.network import dump_weights
from pliant.models.registry.bundle import ModelBundle, ModelProvider
from pliant.models.registry.manifest import Digest, Manifest, digest
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Classifier
from pliant.models.relations.featurizer import Featurizer
from pliant.models.release.golden_set import GoldenSet, LabelledQuestion
from pliant.models.release.offline_gate import BaseEvidence, refuse_classifier
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.parser.inner_loop import AdaptationTrainer
from pliant.models.training.pipeline import Plan, Trained, TrainingInputs, train
from pliant.models.training.policy.cross_fitting import CrossFitting, cross_fit
from pliant.models.training.policy.shadow_replay import ShadowReplay
from pliant.models.training.policy.simulation import ReturnModel
from pliant.models.training.policy.train import fit_head
from pliant.models.training.policy.user_goals import GOALS_PER_HEAD
from pliant.models.training.regression_replay import RegressionReplay
from pliant.models.training.relations.dataset import Question
from pliant.models.training.relations.few_shot import fit_classifiers
from pliant.models.training.relations.stale_labels import drop_stale_labels
from pliant.streams.controller.jobs import (
    BaseModelJob,
    ChallengerJob,
    ClassifiersJob,
    DomainJob,
    HeadJob,
    Job,
    ParserJob,
)
from pliant.streams.events.internal import (
    BaseTrained,
    ChallengerUpdated,
    ClassifiersFitted,
    FittedClassifier,
    HeadFitted,
    Result,
)
from pliant.streams.runtime.settings import WorkerSettings
from pliant.streams.trainer.datasets import DatasetBuilder
from pliant.streams.trainer.parser_fit import Checks, fit_parser
from pliant.streams.trainer.response_fit import fit_domain

Product = tuple[list[bytes], Result]
"""The artifacts to store, and the result that refers to them."""

_ByTask = dict[str, int]
_CALIBRATION_SPEEDUP = 10  # a calibration takes a tenth of a full training's steps


class Trainer:
    """Runs jobs one at a time. Keep one for all jobs, because it caches between them."""

    def __init__(
        self,
        graph: Graph,
        provider: ModelProvider,
        settings: WorkerSettings,
        golden_questions: Sequence[LabelledQuestion] = (),
    ) -> None:
        self._graph = graph
        self._provider = provider
        self._settings = settings
        self._golden_questions = golden_questions
        self._datasets = DatasetBuilder(graph)
        self._parser_trainer = AdaptationTrainer(graph, settings.zone)

    def work(
        self, job: Job, live: ModelBundle, load: Callable[[Manifest], ModelBundle]
    ) -> Product | None:
        """Do a job's work, or only warm the caches if it has none. `load` gets other bundles."""
        match work := job.work:
            case ClassifiersJob():
                return self._fit_classifiers(job, work, live)
            case ChallengerJob(step="classifiers"):
                return self._refit_challenger(job, work, live, load(work.manifest))
            case ChallengerJob():
                return self._score_challenger(job, work, live, load(work.manifest))
            case ParserJob():
                lost_by, gate = self._golden_set(job, live).lost_by, self._settings.controller.gate
                checks = Checks(lost_by, self._replay(job, live), gate)
                in_force = partial(self._datasets.in_force, job)
                new = load(Manifest(parser=work.sparred)).adaptation if work.sparred else None
                inputs = (self._parser_trainer, in_force, checks, job.time)
                return fit_parser(work, live, *inputs, new.sparred if new else None)
            case DomainJob():
                return fit_domain(work, live, self._provider)
            case BaseModelJob():
                trained = self.train(job, live, Checkpointer(), work.is_calibration)
                parts = (trained.base, trained.classifiers, trained.evidence)
                return base_product(job, *parts, work.request_id)
            case HeadJob():
                return self._fit_head(job, work, live)
        live.featurize([question.text for question in self._datasets.questions(job)])
        live.featurize([*map(self._datasets.mask, job.confirmed.values())])
        return None

    def train(
        self, job: Job, live: ModelBundle, checkpointer: Checkpointer, is_calibration: bool = False
    ) -> Trained:
        """Meta-train a base model. Only a full training moves to the encoder in the settings."""
        start, trainer = live.featurize, self._settings.trainer
        configured = self._provider.built_in_base()
        if configured.encoder != live.base.encoder and not is_calibration:
            start = Featurizer(configured, self._provider.encoder(configured.encoder))
        speedup = _CALIBRATION_SPEEDUP if is_calibration else 1
        rounds, steps = (max(1, n // speedup) for n in (trainer.meta_rounds, trainer.head_steps))
        plan = Plan(rounds, steps, self._settings.controller.gate, is_calibration)
        return train(self.inputs(job, live), start, plan, checkpointer)

    def inputs(self, job: Job, live: ModelBundle) -> TrainingInputs:
        return TrainingInputs(
            context=self._context(job, live),
            graph=self._graph,
            questions=self._questions(job, live),
            goals=self._datasets.goals(job),
            returns=ReturnModel(self._settings.joiner.rewards, self._settings.trainer.impatience),
            at=job.time,
        )

    def _context(self, job: Job, live: ModelBundle) -> DialogueContext:
        settings = self._settings
        context = DialogueContext(self._graph, Taxonomy(job.relations), live, settings.rule)
        return replace(context, turn_budget=settings.joiner.rewards.turn_budget, zone=settings.zone)

    def _questions(self, job: Job, live: ModelBundle) -> list[Question]:
        return drop_stale_labels(self._datasets.questions(job), live.featurize)

    def _golden_set(self, job: Job, live: ModelBundle) -> GoldenSet:
        return GoldenSet(self._context(job, live), self._graph, self._golden_questions, job.time)

    def _replay(self, job: Job, live: ModelBundle) -> RegressionReplay:
        confirmed, mask = self._datasets.confirmed(job), self._datasets.mask
        return RegressionReplay(self._context(job, live), self._graph, confirmed, mask, job.time)

    def _fit_classifiers(self, job: Job, work: ClassifiersJob, live: ModelBundle) -> Product:
        """Fit the classifiers, and replay known questions with those that will pass the gate."""
        questions, gate = self._questions(job, live), self._settings.controller.gate
        fits = fit_classifiers(list(work.request_ids), questions, live, Taxonomy(job.relations))
        passing = {
            task_id: fit.classifier
            for task_id, fit in fits.items()
            if not refuse_classifier(fit.evidence, gate)
        }
        lost = self._golden_set(job, live).blame(passing)
        # Bots derive a new relation's zero-shot classifier themselves, so that changes no reply.
        changed = {
            task_id: classifier
            for task_id, classifier in passing.items()
            if task_id not in lost and (classifier.examples or task_id in live.classifiers)
        }
        new = {task_id: job.samples[task_id].fresh() for task_id in changed}
        replayed = self._replay(job, live).of_classifiers(changed, new, gate) if changed else {}
        artifacts: list[bytes] = []
        # Version 1 stores the shipped base model, so that an upgrade cannot replace it unnoticed.
        base = job.manifest.base or _store(live.base.to_bytes(), artifacts)
        classifiers = {
            task_id: FittedClassifier(
                work.request_ids[task_id],
                job.samples[task_id].changes,
                _store_classifier(fit.classifier, artifacts),
                fit.evidence,
                tuple(lost.get(task_id, ())),
                replayed.get(task_id),
            )
            for task_id, fit in fits.items()
        }
        return artifacts, ClassifiersFitted(job.manifest.base, base, classifiers)

    def _refit_challenger(
        self, job: Job, work: ChallengerJob, live: ModelBundle, challenger: ModelBundle
    ) -> Product:
        """Refit the challenger's classifiers for the tasks that have learned more since."""
        questions, artifacts = self._questions(job, live), list[bytes]()
        fits = fit_classifiers(work.classifiers, questions, challenger, Taxonomy(job.relations))
        digests = {key: _store_classifier(fit.classifier, artifacts) for key, fit in fits.items()}
        manifest = replace_struct(work.manifest, classifiers=work.manifest.classifiers | digests)
        return artifacts, ChallengerUpdated(
            work.request_id, manifest, None, *_counters(job, digests)
        )

    def _score_challenger(
        self, job: Job, work: ChallengerJob, live: ModelBundle, challenger: ModelBundle
    ) -> Product:
        """Replay recent dialogues with both versions, after aligning the challenger if asked."""
        manifest, artifacts = work.manifest, list[bytes]()
        shadow = ShadowReplay(self.inputs(job, live), challenger)
        if work.step == "shadow":
            evidence = shadow.score()
        else:
            head, evidence = shadow.align(self._settings.controller.release.agreement)
            base = replace(challenger.base, head=head)
            featurize = Featurizer(base, challenger.featurize.encoder)
            challenger = challenger.variant(featurize=featurize, heads={})
            manifest = replace_struct(manifest, base=_store(base.to_bytes(), artifacts))
        lost = tuple(self._golden_set(job, live).lost_by(challenger))
        regression = self._replay(job, live).of_whole_set(challenger)
        evidence = replace_struct(evidence, golden_lost=lost, regression=regression)
        return artifacts, ChallengerUpdated(work.request_id, manifest, evidence)

    def _fit_head(self, job: Job, work: HeadJob, live: ModelBundle) -> Product:
        """Fit a dialogue policy to one task's latest dialogues, if there are enough."""
        task, request_id = work.task, work.request_id
        inputs = self.inputs(job, live)
        goals = [goal for goal in inputs.goals if goal.task == task][-GOALS_PER_HEAD:]
        if len(goals) < GOALS_PER_HEAD // 2:
            return [], HeadFitted(task, request_id, None, None)
        labels = {goal.label for goal in goals if goal.label}
        contexts = cross_fit(inputs.context, inputs.questions, labels)
        cross_fitting = CrossFitting(contexts, inputs.returns, inputs.at)
        fitted = fit_head(cross_fitting, goals, live.base.head, live.head(self._settings.rule))
        blob, heads = dump_weights(fitted.weights), {**live.heads, task: fitted.weights}
        bundle = live.variant(heads=heads)
        lost = tuple(self._golden_set(job, live).lost_by(bundle))
        regression = self._replay(job, live).of_whole_set(bundle)
        return [blob], HeadFitted(task, request_id, digest(blob), fitted.evidence, lost, regression)


def base_product(
    job: Job,
    base: BaseModel,
    classifiers: dict[str, Classifier],
    evidence: BaseEvidence,
    request_id: int = 0,
) -> Product:
    """Return the artifacts and the result for a base model that was trained on this job."""
    artifacts: list[bytes] = []
    manifest = Manifest(
        _store(base.to_bytes(), artifacts),
        {key: _store_classifier(classifier, artifacts) for key, classifier in classifiers.items()},
    )
    changes, revisions, purges = _counters(job, job.samples)
    return artifacts, BaseTrained(
        request_id=request_id,
        manifest=manifest,
        changes=changes,
        evidence=evidence,
        fitted_on_base=job.manifest.base,
        revisions=revisions,
        purges=purges,
        has_head=bool(base.head),
    )


def _counters(job: Job, tasks: Iterable[str]) -> tuple[_ByTask, _ByTask, _ByTask]:
    """Return the changes, revisions and purges of these tasks at the time of the job."""
    samples = {task_id: job.samples[task_id] for task_id in tasks}
    return (
        {task_id: sample.changes for task_id, sample in samples.items()},
        {task_id: sample.revision for task_id, sample in samples.items()},
        {task_id: sample.purges for task_id, sample in samples.items() if sample.purges},
    )


def _store(blob: bytes, artifacts: list[bytes]) -> Digest:
    artifacts.append(blob)
    return digest(blob)


def _store_classifier(classifier: Classifier, artifacts: list[bytes]) -> Digest:
    blob = classifier.to_bytes()
    Classifier.from_bytes(blob)  # raises if it has diverged, as a bot would
    return _store(blob, artifacts)
