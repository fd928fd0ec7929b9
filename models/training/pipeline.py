"""A whole training: how rows start and step, then the head, then every row."""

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
    steps: int
    gate: GateSettings
    is_calibration: bool = False
    """Keep the map from an encoder's vectors to features."""


@dataclass(frozen=True)
class TrainingInputs:
    context: DialogueContext
    """With the live policy, and the rule for its head."""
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
    coached: TrainedHead | None
    """None if the logs have too few dialogues for a head."""
    carried: int
    """How many rows came over by alignment."""


def train(
    inputs: TrainingInputs, start: Featurizer, plan: Plan, checkpointer: Checkpointer
) -> Trained:
    """Each of the two parts is taken only if it does better than the live one."""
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

    splits, coached, head = real_tasks(inputs.goals), None, live.base.head
    if len(splits) >= MIN_TASKS:
        splits += synthetic_tasks(inputs.graph, inputs.at, synthetic_wanted(len(splits)))
        context = replace(
            inputs.context, bundle=live.variant(featurize=featurize, classifiers={}, heads={})
        )
        cross_fitting = CrossFitting(
            cross_fit_all(context, inputs.questions), inputs.returns, inputs.at
        )
        incumbent = ModelBundle(0, live.featurize, {}).head(context.head)
        coached = train_head(cross_fitting, splits, head, incumbent, plan.steps, checkpointer)
        evidence = evidence.with_head(coached.evidence)
        head = head if refuse_head(coached.evidence) else coached.weights

    classifiers, carried = refit(inputs, featurize)
    base = replace(featurize.base, head=head)
    return Trained(base, classifiers, evidence, losses, splits, coached, carried)


def refit(inputs: TrainingInputs, featurize: Featurizer) -> tuple[dict[str, Classifier], int]:
    """Every row for a new base, and how many of them came over by alignment."""
    carried = _carried(inputs, featurize)
    return fit_all(featurize, inputs.questions, inputs.context.taxonomy) | carried, len(carried)


def _carried(inputs: TrainingInputs, featurize: Featurizer) -> dict[str, Classifier]:
    """The rows that have lost most of their examples know more than a refit would."""
    live, left = inputs.context.bundle, Counter(each.label for each in inputs.questions)
    classifiers = {
        name: classifier
        for name, classifier in live.classifiers.items()
        if classifier.examples > 2 * left[name]
    }
    if not classifiers or featurize.base is live.base:
        return classifiers
    anchors = draw_anchors(inputs.questions, inputs.context.taxonomy)
    return carry_over(classifiers, live.featurize, featurize, anchors)
