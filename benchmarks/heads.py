"""The learned head against the best rule, and what each part of its training is worth.

Both are fitted to the same logged dialogues, and then play questions that neither has seen.
"""

import random
import statistics
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace as replace_struct

from benchmarks.arrivals import load_history, train
from benchmarks.questions import VALIDATION, Shape, World
from benchmarks.targets import Target, above, under
from pliant.adapters.settings import Settings
from pliant.adapters.training.foreground import load_trainer
from pliant.models.coaching.coach import coach
from pliant.models.coaching.course import Material
from pliant.models.coaching.curriculum import real_tasks, synthetic_wanted
from pliant.models.coaching.goals import Goal, with_mishap
from pliant.models.coaching.objective import Decisions
from pliant.models.coaching.rehearsal import Rehearsal, Stakes
from pliant.models.coaching.synthetic import synthetic_tasks
from pliant.models.coaching.theatre import Theatre, restage_all
from pliant.models.dialogue.stage import Stage
from pliant.models.graph.linking import as_said
from pliant.models.learning.descent import Journal
from pliant.models.learning.meta import meta_train
from pliant.models.learning.shadow import fit_all
from pliant.models.policy.actions import Action, Head, Situation
from pliant.models.policy.features import Featurizer
from pliant.models.policy.head import LearnedHead, pick
from pliant.models.policy.network import Weights, action_logits
from pliant.models.policy.rule import RuleHead
from pliant.models.policy.state import encode
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.steering import read_steward

_SETTINGS = Settings()
_YOUNG = (0, 1, 4, 8)
_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)
_RULE_CHOICES = {
    "answer_above": _THRESHOLDS,
    "young_answer_above": _THRESHOLDS,
    "clarify_above": (0.05, 0.15, 0.3, 0.5),
    "max_clarifications": (1, 2, 3),
    "max_slot_questions": (0, 1),
}
_NO_LIMIT = 20  # a head that loops must still end


@dataclass(frozen=True)
class _WithoutValidBit:
    weights: Weights

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        state = encode(situation)
        state.subgraphs[:, 0] = 1
        return pick(action_logits(self.weights, *state, np), allowed), 1.0


def _all_valid(decisions: Decisions) -> Decisions:
    decisions.subgraphs[..., 0] = 1
    return decisions


def _margin(sample: np.ndarray) -> float:
    return float(1.96 * sample.std() / len(sample) ** 0.5)


def deploy(world: World, folder: Path) -> tuple[str, Path]:
    """The new relations are in the graph too, with a few examples or none."""
    for number, live in enumerate(world.live.values()):
        world.history += live[: _YOUNG[number % len(_YOUNG)]]
    world.known = world.known + world.new
    (config := folder / "pliant.yaml").write_text("encoder: english")
    load_history(str(folder / "log"), config, world)
    return str(folder / "log"), config


def unseen_goals(world: World) -> list[Goal]:
    return [
        Goal(need.question, as_said(need.question, [need.name]), need.entity, need.relation)
        for need in map(world.need, world.old_probes + world.old_live + world.new_probes)
    ]


def read_material(address: str) -> Material:
    """With the rows that the first part of a training gives."""
    with closing(SqliteLog(Path(address))) as log:
        job = read_steward(log).material()
        trainer, live = load_trainer(log, job, _SETTINGS)
    material = trainer.material(job, live)
    questions, taxonomy, encoder = (
        material.questions,
        material.stage.taxonomy,
        live.featurize.encoder,
    )
    rounds = _SETTINGS.trainer.meta_rounds
    base, _ = meta_train(live.base, encoder, questions, taxonomy, rounds, Journal())
    featurize = Featurizer(base, encoder)
    policy = live.variant(
        featurize=featurize, rows=fit_all(featurize, questions, taxonomy), heads={}
    )
    return replace(material, stage=replace(material.stage, policy=policy))


def tuned_rule(theatre: Theatre, goals: Sequence[Goal]) -> RuleHead:
    """One threshold at a time, twice round."""
    rehearsals, rule = [theatre.rehearse(goal) for goal in goals], _SETTINGS.rule
    worth = cache(lambda rule: sum(each.play(rule) for each in rehearsals))
    for name, values in 2 * list(_RULE_CHOICES.items()):
        rule = max((rule, *(replace_struct(rule, **{name: v}) for v in values)), key=worth)
    return rule


def contenders(material: Material, with_ablations: bool) -> dict[str, tuple[Stage, Head]]:
    stage, stakes, at = material.stage, material.stakes, material.at
    splits, stages = real_tasks(material.goals), restage_all(stage, material.questions)
    splits += synthetic_tasks(material.graph, at, synthetic_wanted(len(splits)))
    theatre, steps = Theatre(stages, stakes, at), _SETTINGS.trainer.head_steps

    def learned(theatre: Theatre) -> Head:
        return LearnedHead(coach(theatre, splits, {}, stage.head, steps, Journal()).weights, {})

    heads: dict[str, tuple[Stage, Head]] = {
        "default rule": (stage, stage.head),
        "tuned rule": (stage, tuned_rule(theatre, material.goals)),
        "learned head": (stage, learned(theatre)),
    }
    if with_ablations:
        careless = Stakes(replace_struct(stakes.rewards, novelty=0), stakes.impatience, 0)
        unlimited = [replace(each, repeat_limit=_NO_LIMIT) for each in (stage, *stages)]
        blind = coach(theatre, splits, {}, stage.head, steps, Journal(), _all_valid)
        heads |= {
            "no process reward": (stage, learned(replace(theatre, stakes=careless))),
            "no repeat limit": (unlimited[0], learned(replace(theatre, stages=unlimited[1:]))),
            "no valid bit": (stage, _WithoutValidBit(blind.weights)),
        }
    return heads


def measure(questions: Path, seeds: Sequence[int]) -> list[Target]:
    leads: list[float] = []
    print("\n| Seed | Head | Mean reward | Less the tuned rule's | The same two with mishaps |")
    for seed in seeds:
        world = World(questions, seed, Shape())
        with tempfile.TemporaryDirectory() as folder:
            material = read_material(deploy(world, Path(folder))[0])
        plain = unseen_goals(world)
        troubled = [with_mishap(goal, random.Random(goal.question)) for goal in plain]
        rewards = {
            name: np.array(
                [
                    [
                        Rehearsal(stage, goal, material.stakes, material.at).play(head)
                        for goal in goals
                    ]
                    for goals in (plain, troubled)
                ]
            )
            for name, (stage, head) in contenders(material, seed == seeds[0]).items()
        }
        for name, played in rewards.items():
            cells = [
                f"{own.mean():.3f} | {lead.mean():+.3f} ± {_margin(lead):.3f}"
                for own, lead in zip(played, played - rewards["tuned rule"], strict=True)
            ]
            print(f"| {seed} | {name} | {' | '.join(cells)} |", flush=True)
        leads.append((rewards["learned head"] - rewards["tuned rule"])[0].mean())
    return [above("learned head's mean reward, less the tuned rule's", statistics.fmean(leads), 0)]


def time_full_training(data: Path) -> Target:
    """On the larger file, with as many past dialogues as the steward keeps."""
    world = World(data / VALIDATION, 0, Shape(known=200, history=128))
    with tempfile.TemporaryDirectory() as folder:
        summary = train(*deploy(world, Path(folder)))
    print({key: value for key, value in summary.items() if key != "report"})
    return under("a full meta-training, minutes", summary["seconds"] / 60, 10)
