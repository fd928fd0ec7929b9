"""A whole training: how rows start and step, then the head, then every row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pliant.models.coaching.coach import MIN_TASKS, Coached, coach
from pliant.models.coaching.curriculum import Split, real_tasks, synthetic_wanted
from pliant.models.coaching.goals import Goal
from pliant.models.coaching.rehearsal import Stakes
from pliant.models.coaching.synthetic import synthetic_tasks
from pliant.models.coaching.theatre import Theatre, restage_all
from pliant.models.dialogue.stage import Stage
from pliant.models.graph.store import Graph
from pliant.models.instants import Instant
from pliant.models.learning.alignment import carry_over, draw_anchors
from pliant.models.learning.corpus import Question
from pliant.models.learning.descent import Journal
from pliant.models.learning.gate import BaseEvidence, GateSettings, refuse_head, refuse_recipe
from pliant.models.learning.meta import meta_train
from pliant.models.learning.shadow import compare, fit_all, hold_out
from pliant.models.policy.base import Base
from pliant.models.policy.encoding import RememberingEncoder
from pliant.models.policy.features import Featurizer
from pliant.models.policy.policy import Policy
from pliant.models.policy.rows import Row


class Plan(NamedTuple):
    rounds: int
    steps: int
    gate: GateSettings
    is_calibration: bool = False
    """Keep the map from an encoder's vectors to features."""


@dataclass(frozen=True)
class Material:
    stage: Stage
    """With the live policy, and the rule for its head."""
    graph: Graph
    questions: Sequence[Question]
    goals: Sequence[Goal]
    stakes: Stakes
    at: Instant


@dataclass(frozen=True)
class Trained:
    base: Base
    rows: dict[str, Row]
    evidence: BaseEvidence
    row_losses: list[float]
    splits: list[Split]
    coached: Coached | None
    """None if the logs have too few dialogues for a head."""
    carried: int
    """How many rows came over by alignment."""


def train(material: Material, start: Featurizer, plan: Plan, journal: Journal) -> Trained:
    """Each of the two parts is taken only if it does better than the live one."""
    live, taxonomy = material.stage.policy, material.stage.taxonomy
    kept, held = hold_out(material.questions)
    encoder = RememberingEncoder(start.encoder)
    base, losses = meta_train(
        start.base, encoder, kept, taxonomy, plan.rounds, journal, not plan.is_calibration
    )
    featurize = Featurizer(base, encoder)
    before = Featurizer(live.base, encoder) if base.encoder == live.base.encoder else live.featurize
    evidence = compare(before, featurize, kept, held, taxonomy)
    if evidence.same_encoder and refuse_recipe(evidence, plan.gate):
        featurize = before

    splits, coached, head = real_tasks(material.goals), None, live.base.head
    if len(splits) >= MIN_TASKS:
        splits += synthetic_tasks(material.graph, material.at, synthetic_wanted(len(splits)))
        stage = replace(material.stage, policy=live.variant(featurize=featurize, rows={}, heads={}))
        theatre = Theatre(restage_all(stage, material.questions), material.stakes, material.at)
        incumbent = Policy(0, live.featurize, {}).head(stage.head)
        coached = coach(theatre, splits, head, incumbent, plan.steps, journal)
        evidence = evidence.with_head(coached.evidence)
        head = head if refuse_head(coached.evidence) else coached.weights

    rows, carried = refit(material, featurize)
    base = replace(featurize.base, head=head)
    return Trained(base, rows, evidence, losses, splits, coached, carried)


def refit(material: Material, featurize: Featurizer) -> tuple[dict[str, Row], int]:
    """Every row for a new base, and how many of them came over by alignment."""
    carried = _carried(material, featurize)
    return fit_all(featurize, material.questions, material.stage.taxonomy) | carried, len(carried)


def _carried(material: Material, featurize: Featurizer) -> dict[str, Row]:
    """The rows that have lost most of their examples know more than a refit would."""
    live, left = material.stage.policy, Counter(each.label for each in material.questions)
    rows = {name: row for name, row in live.rows.items() if row.examples > 2 * left[name]}
    if not rows or featurize.base is live.base:
        return rows
    anchors = draw_anchors(material.questions, material.stage.taxonomy)
    return carry_over(rows, live.featurize, featurize, anchors)
