"""Training a base model: its meta-parameters, then the dialogue policy, then every classifier."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pliant.models.dialogue.context import DialogueContext
from pliant.models.embeddings import CachingEncoder
from pliant.models.graph.store import Graph
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Classifier
from pliant.models.relations.featurizer import Featurizer
from pliant.models.release.offline_gate import (
    BaseEvidence,
    GateSettings,
    refuse_head,
    refuse_meta_parameters,
)
from pliant.models.time import Instant
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.policy.cross_fitting import CrossFitting, cross_fit_all
from pliant.models.training.policy.meta_tasks import Split, real_tasks, synthetic_wanted
from pliant.models.training.policy.simulation import ReturnModel
from pliant.models.training.policy.synthetic_tasks import synthetic_tasks
from pliant.models.training.policy.train import MIN_TASKS, TrainedHead, train_head
from pliant.models.training.policy.user_goals import Goal
from pliant.models.training.relations.dataset import Question
from pliant.models.training.relations.encoder_migration import carry_over, draw_anchors
from pliant.models.training.relations.holdout import compare, fit_all, hold_out
from pliant.models.training.relations.meta_learning import meta_train


class Plan(NamedTuple):
    rounds: int
    """Of meta-training for the relation classifiers."""
    steps: int
    """Of meta-training for the dialogue policy."""
    gate: GateSettings
    is_calibration: bool = False
    """Whether to keep the map from the encoder's vectors to features as it is."""


@dataclass(frozen=True)
class TrainingInputs:
    context: DialogueContext
    """Its bundle is the live one, and its head is the rule-based policy."""
    graph: Graph
    questions: Sequence[Question]
    goals: Sequence[Goal]
    returns: ReturnModel
    at: Instant


@dataclass(frozen=True)
class Trained:
    base: BaseModel
    classifiers: dict[str, Classifier]
    evidence: BaseEvidence
    classifier_losses: list[float]
    splits: list[Split]
    head: TrainedHead | None
    """None if the logs have too few dialogues to train a dialogue policy."""
    carried_over: int
    """The number of classifiers that were carried over from the live version, not refitted."""


def train(
    inputs: TrainingInputs, start: Featurizer, plan: Plan, checkpointer: Checkpointer
) -> Trained:
    """Train a base model. Its meta-parameters and its policy each stay as live unless better."""
    live, taxonomy = inputs.context.bundle, inputs.context.taxonomy
    kept, held = hold_out(inputs.questions)
    encoder = CachingEncoder(start.encoder)
    base, losses = meta_train(
        start.base, encoder, kept, taxonomy, plan.rounds, checkpointer, not plan.is_calibration
    )
    featurize = Featurizer(base, encoder)
    before = Featurizer(live.base, encoder) if base.encoder == live.base.encoder else live.featurize
    evidence = compare(before, featurize, kept, held, taxonomy)
    if evidence.same_encoder and refuse_meta_parameters(evidence, plan.gate):
        featurize = before

    splits, head, head_weights = real_tasks(inputs.goals), None, live.base.head
    if len(splits) >= MIN_TASKS:
        splits += synthetic_tasks(inputs.graph, inputs.at, synthetic_wanted(len(splits)))
        context = replace(
            inputs.context, bundle=live.variant(featurize=featurize, classifiers={}, heads={})
        )
        cross_fitting = CrossFitting(
            cross_fit_all(context, inputs.questions), inputs.returns, inputs.at
        )
        live_head = ModelBundle(0, live.featurize, {}).head(context.head)  # the shared one alone
        head = train_head(cross_fitting, splits, head_weights, live_head, plan.steps, checkpointer)
        evidence = evidence.with_head(head.evidence)
        if not refuse_head(head.evidence):
            head_weights = head.weights

    classifiers, carried = refit(inputs, featurize)
    base = replace(featurize.base, head=head_weights)
    return Trained(base, classifiers, evidence, losses, splits, head, carried)


def refit(inputs: TrainingInputs, featurize: Featurizer) -> tuple[dict[str, Classifier], int]:
    """Return every classifier for a new base model, and how many of them were carried over."""
    carried = _carry_over_classifiers(inputs, featurize)
    return fit_all(featurize, inputs.questions, inputs.context.taxonomy) | carried, len(carried)


def _carry_over_classifiers(inputs: TrainingInputs, featurize: Featurizer) -> dict[str, Classifier]:
    """Migrate the classifiers that have lost most of their examples, as a refit would know less."""
    live, remaining = (
        inputs.context.bundle,
        Counter(question.label for question in inputs.questions),
    )
    classifiers = {
        label: classifier
        for label, classifier in live.classifiers.items()
        if classifier.examples > 2 * remaining[label]
    }
    if not classifiers or featurize.base is live.base:
        return classifiers
    anchors = draw_anchors(inputs.questions, inputs.context.taxonomy)
    return carry_over(classifiers, live.featurize, featurize, anchors)
