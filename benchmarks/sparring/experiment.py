"""Trains one deployment adversarially with three schedules, and tests it on unseen questions."""

import tempfile
import time
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace as replace_struct

from benchmarks.arrivals import train
from benchmarks.heads import deploy, unseen_goals
from benchmarks.questions import Shape, World
from benchmarks.sparring.baselines import train_against_random_user, train_simultaneously
from pliant.adapters.settings import Settings
from pliant.adapters.training.adversarial.perplexity import LanguageModel
from pliant.adapters.training.run import load_trainer
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.featurizer import Featurizer
from pliant.models.release.offline_gate import BaseEvidence
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.shadow_gate import judge_shadow
from pliant.models.training.adversarial.adversarial_user import random_user
from pliant.models.training.adversarial.environment import Environment, Rng
from pliant.models.training.adversarial.evaluation import evaluate
from pliant.models.training.adversarial.perturbations import PerturbationGenerator
from pliant.models.training.adversarial.scripted_user import ScriptedResult
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.models.training.adversarial.training_loop import Metrics, best_head, reward_user, spar
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.pipeline import TrainingInputs, refit
from pliant.models.training.policy.cross_fitting import FOLDS
from pliant.models.training.policy.shadow_replay import ShadowReplay
from pliant.models.training.policy.simulation import Simulation
from pliant.models.training.policy.user_goals import Goal
from pliant.streams.client.admin import read_controller
from pliant.streams.embedded.log import SqliteLog

LIVE, OURS = "Live policy", "In turn"
WARM, TRAINED = "Warm start", "Trained"

_BASELINES = {
    "A fixed random user": train_against_random_user,
    "Both at once": train_simultaneously,
}
_ADVERSARIAL_DIALOGUES = 600
_GOALS_PER_CALL = 500  # `play_scripted` skips the goals beyond its limit


class Results(NamedTuple):
    scripted: dict[str, list[ScriptedResult]]
    """By policy, the results with the scripted user."""
    simulated: dict[str, list[float]]
    """By policy, the mean return in simulation: as logged, and with the answer's facts hidden."""
    users: dict[str, Metrics]
    """By adversarial user, the metrics against the live policy, and the trained one's success."""
    minutes: float
    bases: dict[str, BaseModel]


def run(questions: Path, plan: SparringSettings) -> Results:
    world = World(questions, plan.seed, Shape())
    with tempfile.TemporaryDirectory() as folder:
        address, config = deploy(world, Path(folder))
        train(address, config)
        started = time.process_time()
        with closing(SqliteLog(Path(address))) as log:
            job = read_controller(log).training_data()
            trainer, live = load_trainer(log, job, Settings())
    inputs = trainer.inputs(job, live)
    env = Environment(inputs, LanguageModel(plan.language_model).perplexities)
    ours = spar(env, plan, Checkpointer())
    evaluation = evaluate(env, ours, 2 * plan.dialogues)
    refit(inputs, live.featurize)  # `pliant spar` does this too, so it counts in the time
    minutes = (time.process_time() - started) / 60

    new_base = replace(live.base, head=evaluation.head) if ours.best_round else live.base
    featurize = Featurizer(new_base, live.featurize.encoder)
    challenger = live.variant(featurize=featurize, classifiers={}, heads={})
    shadow = ShadowReplay(inputs, challenger).score()
    evidence = BaseEvidence.of_head(evaluation.evidence)
    print(
        f"Seed {plan.seed}: {evaluation.evidence}. In shadow it",
        *judge_shadow(evidence, shadow, ReleaseSettings(), True),
    )

    rounds = len(ours.rounds) - 1
    same_rounds = replace_struct(plan, rounds=rounds, patience=rounds)
    states = {OURS: ours} | {
        n: spar(env, same_rounds, Checkpointer(), r) for n, r in _BASELINES.items()
    }
    heads = {LIVE: env.live_head} | {name: best_head(env, state) for name, state in states.items()}
    print(
        f"Seed {plan.seed}: the live policy is {'learned' if live.base.head else 'the rule'};",
        f"{rounds} rounds in {minutes:.1f} CPU-minutes; the best were",
        {name: state.best_round for name, state in states.items()},
        flush=True,
    )

    goals = [goal for goal in unseen_goals(world) if goal.name in goal.question]
    test_env = _with_live_classifiers(env, inputs, goals)
    parts = [goals[n : n + _GOALS_PER_CALL] for n in range(0, len(goals), _GOALS_PER_CALL)]
    scripted = {
        name: [of_goal[0] for part in parts for of_goal in test_env.play_scripted(head, part)]
        for name, head in heads.items()
    }
    users = {}
    for name, user in {WARM: ours.warm_user, "Random": random_user(), TRAINED: ours.user}.items():
        with_live, with_trained = (
            test_env.play(user, heads[n], _ADVERSARIAL_DIALOGUES, Rng.of(), goals)
            for n in (LIVE, OURS)
        )
        users[name] = reward_user(test_env, with_live, ours.bot)
        users[name]["trained_success"] = fmean(e.result == "right" for e in with_trained)
    simulations = [
        [Simulation(inputs.context, goal, inputs.returns, inputs.at) for goal in group]
        for group in (goals, [replace(goal, hides_facts=True) for goal in goals[::4]])
    ]
    simulated = {
        name: [fmean(s.expected_return(head) for s in group) for group in simulations]
        for name, head in heads.items()
    }
    return Results(scripted, simulated, users, minutes, {LIVE: live.base, OURS: new_base})


def _with_live_classifiers(
    env: Environment, inputs: TrainingInputs, goals: list[Goal]
) -> Environment:
    """Return an environment for new goals, which need neither cross-fitting nor the penalty."""
    test_env = copy(env)
    test_env.cross_fitting = replace(
        env.cross_fitting, contexts=[inputs.context] * FOLDS, returns=inputs.returns
    )
    test_env.perturbations = PerturbationGenerator(inputs.graph, goals)
    return test_env
