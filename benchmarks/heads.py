"""The learned dialogue policy against a tuned rule-based policy, with ablations.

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
from pliant.adapters.training.run import load_trainer
from pliant.models.dialogue.context import DialogueContext
from pliant.models.embeddings import Weights
from pliant.models.graph.entity_linking import as_said
from pliant.models.policy.actions import Action, Head, Situation
from pliant.models.policy.network import action_logits
from pliant.models.policy.neural_policy import LearnedHead, pick
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.policy.state_features import encode
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.pipeline import TrainingInputs
from pliant.models.training.policy.cross_fitting import CrossFitting, cross_fit_all
from pliant.models.training.policy.losses import Decisions
from pliant.models.training.policy.meta_tasks import real_tasks, synthetic_wanted
from pliant.models.training.policy.simulation import ReturnModel, Simulation
from pliant.models.training.policy.synthetic_tasks import synthetic_tasks
from pliant.models.training.policy.train import train_head
from pliant.models.training.policy.user_goals import Goal, with_noise
from pliant.models.training.relations.holdout import fit_all
from pliant.models.training.relations.meta_learning import meta_train
from pliant.streams.client.admin import read_controller
from pliant.streams.embedded.log import SqliteLog

_SETTINGS = Settings()
_COLD_START_EXAMPLES = (0, 1, 4, 8)  # examples of the new relations, in turn
_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)
_RULE_CHOICES = {
    "answer_above": _THRESHOLDS,
    "young_answer_above": _THRESHOLDS,
    "clarify_above": (0.05, 0.15, 0.3, 0.5),
    "max_clarifications": (1, 2, 3),
    "max_slot_questions": (0, 1),
}
_NO_LIMIT = 20  # finite, because a policy that loops must still end


@dataclass(frozen=True)
class _WithoutValidBit:
    """An ablated policy that cannot tell padding from real subgraphs."""

    weights: Weights

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        state = encode(situation)
        state.subgraphs[:, 0] = 1
        return pick(action_logits(self.weights, *state, np), allowed), 1.0


def _all_valid(decisions: Decisions) -> Decisions:
    decisions.subgraphs[..., 0] = 1
    return decisions


def margin(sample: np.ndarray) -> float:
    """Return the half-width of the 95% normal confidence interval of the mean."""
    return float(1.96 * sample.std() / len(sample) ** 0.5)


def deploy(world: World, folder: Path) -> tuple[str, Path]:
    """Fill a log, in which the new relations have few examples. Return its address and config."""
    for number, live in enumerate(world.live.values()):
        world.history += live[: _COLD_START_EXAMPLES[number % len(_COLD_START_EXAMPLES)]]
    world.known = world.known + world.new
    (config := folder / "pliant.yaml").write_text("encoder: english")
    load_history(str(folder / "log"), config, world)
    return str(folder / "log"), config


def unseen_goals(world: World) -> list[Goal]:
    return [
        Goal(need.question, as_said(need.question, [need.name]), need.entity, need.relation)
        for need in map(world.need, world.old_probes + world.old_live + world.new_probes)
    ]


def read_inputs(address: str) -> TrainingInputs:
    """Return the training inputs, with a meta-trained base model and classifiers refitted to it."""
    with closing(SqliteLog(Path(address))) as log:
        job = read_controller(log).training_data()
        trainer, live = load_trainer(log, job, _SETTINGS)
    inputs = trainer.inputs(job, live)
    questions, taxonomy = inputs.questions, inputs.context.taxonomy
    encoder, rounds = live.featurize.encoder, _SETTINGS.trainer.meta_rounds
    base, _ = meta_train(live.base, encoder, questions, taxonomy, rounds, Checkpointer())
    featurize = Featurizer(base, encoder)
    bundle = live.variant(
        featurize=featurize, classifiers=fit_all(featurize, questions, taxonomy), heads={}
    )
    return replace(inputs, context=replace(inputs.context, bundle=bundle))


def tuned_rule(cross_fitting: CrossFitting, goals: Sequence[Goal]) -> RuleHead:
    """Tune the rule's thresholds by two passes of coordinate ascent on the simulated return."""
    simulations, rule = [cross_fitting.simulate(goal) for goal in goals], _SETTINGS.rule
    total_return = cache(lambda rule: sum(s.expected_return(rule) for s in simulations))
    for name, values in 2 * list(_RULE_CHOICES.items()):
        rule = max((rule, *(replace_struct(rule, **{name: v}) for v in values)), key=total_return)
    return rule


def policies_to_compare(
    inputs: TrainingInputs, with_ablations: bool
) -> dict[str, tuple[DialogueContext, Head]]:
    context, returns, at = inputs.context, inputs.returns, inputs.at
    splits, contexts = real_tasks(inputs.goals), cross_fit_all(context, inputs.questions)
    splits += synthetic_tasks(inputs.graph, at, synthetic_wanted(len(splits)))
    cross_fitting, steps = CrossFitting(contexts, returns, at), _SETTINGS.trainer.head_steps

    def learned(cross_fitting: CrossFitting) -> Head:
        return LearnedHead(
            train_head(cross_fitting, splits, {}, context.head, steps, Checkpointer()).weights, {}
        )

    heads: dict[str, tuple[DialogueContext, Head]] = {
        "default rule": (context, context.head),
        "tuned rule": (context, tuned_rule(cross_fitting, inputs.goals)),
        "learned head": (context, learned(cross_fitting)),
    }
    if with_ablations:
        no_process_reward = ReturnModel(
            replace_struct(returns.rewards, novelty=0), returns.impatience, 0
        )
        unlimited = [replace(c, repeat_limit=_NO_LIMIT) for c in (context, *contexts)]
        blind = train_head(
            cross_fitting, splits, {}, context.head, steps, Checkpointer(), _all_valid
        )
        heads |= {
            "no process reward": (
                context,
                learned(replace(cross_fitting, returns=no_process_reward)),
            ),
            "no repeat limit": (
                unlimited[0],
                learned(replace(cross_fitting, contexts=unlimited[1:])),
            ),
            "no valid bit": (context, _WithoutValidBit(blind.weights)),
        }
    return heads


def measure(questions: Path, seeds: Sequence[int]) -> list[Target]:
    leads: list[float] = []
    print("\n| Seed | Policy | Mean reward | Less the tuned rule's | The same two with noise |")
    for seed in seeds:
        world = World(questions, seed, Shape())
        with tempfile.TemporaryDirectory() as folder:
            inputs = read_inputs(deploy(world, Path(folder))[0])
        plain = unseen_goals(world)
        noisy = [with_noise(goal, random.Random(goal.question)) for goal in plain]
        rewards = {
            name: np.array(
                [
                    [
                        Simulation(context, goal, inputs.returns, inputs.at).expected_return(head)
                        for goal in goals
                    ]
                    for goals in (plain, noisy)
                ]
            )
            for name, (context, head) in policies_to_compare(inputs, seed == seeds[0]).items()
        }
        for name, played in rewards.items():
            cells = [
                f"{own.mean():.3f} | {lead.mean():+.3f} ± {margin(lead):.3f}"
                for own, lead in zip(played, played - rewards["tuned rule"], strict=True)
            ]
            print(f"| {seed} | {name} | {' | '.join(cells)} |", flush=True)
        leads.append((rewards["learned head"] - rewards["tuned rule"])[0].mean())
    return [above("learned head's mean reward, less the tuned rule's", statistics.fmean(leads), 0)]


def time_full_training(data: Path) -> Target:
    """Time `pliant train` on the larger file, with as many examples as the controller keeps."""
    world = World(data / VALIDATION, 0, Shape(known=200, history=128))
    with tempfile.TemporaryDirectory() as folder:
        summary = train(*deploy(world, Path(folder)))
    print({key: value for key, value in summary.items() if key != "report"})
    return under("a full meta-training, minutes", summary["seconds"] / 60, 10)
