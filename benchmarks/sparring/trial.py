"""One deployment: trained, sparred in three ways, and tried on questions that it never saw."""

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
from benchmarks.sparring.rivals import both_at_once, with_random_user
from pliant.adapters.settings import Settings
from pliant.adapters.training.adversarial.perplexity import LanguageModel
from pliant.adapters.training.run import load_trainer
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.featurizer import Featurizer
from pliant.models.release.offline_gate import BaseEvidence
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.shadow_gate import judge_shadow
from pliant.models.training.adversarial.adversarial_user import random_user
from pliant.models.training.adversarial.environment import Dice, Gym
from pliant.models.training.adversarial.evaluation import judge
from pliant.models.training.adversarial.perturbations import Phrasebook
from pliant.models.training.adversarial.scripted_user import Mark
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.models.training.adversarial.training_loop import Figures, best_head, pay_user, spar
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.pipeline import TrainingInputs, refit
from pliant.models.training.policy.cross_fitting import FOLDS
from pliant.models.training.policy.shadow_replay import ShadowReplay
from pliant.models.training.policy.simulation import Simulation
from pliant.models.training.policy.user_goals import Goal
from pliant.streams.client.admin import read_controller
from pliant.streams.embedded.log import SqliteLog

LIVE, OURS = "Live head", "In turn"
WARM, TRAINED = "Warm start", "Trained"

_RIVALS = {"A fixed random user": with_random_user, "Both at once": both_at_once}
_PROBES = 600
_AN_EXAM = 500


class Trial(NamedTuple):
    marks: dict[str, list[Mark]]
    rehearsed: dict[str, list[float]]
    """The mean returns with the user of rehearsals: as logged, and where there is no answer."""
    users: dict[str, Figures]
    minutes: float
    bases: dict[str, BaseModel]


def run(questions: Path, plan: SparringSettings) -> Trial:
    world = World(questions, plan.seed, Shape())
    with tempfile.TemporaryDirectory() as folder:
        address, config = deploy(world, Path(folder))
        train(address, config)
        started = time.process_time()
        with closing(SqliteLog(Path(address))) as log:
            job = read_controller(log).training_data()
            trainer, live = load_trainer(log, job, Settings())
    inputs = trainer.inputs(job, live)
    gym = Gym(inputs, LanguageModel(plan.language_model).perplexities)
    ours = spar(gym, plan, Checkpointer())
    verdict = judge(gym, ours, 2 * plan.dialogues)
    refit(inputs, live.featurize)  # for its time
    minutes = (time.process_time() - started) / 60

    sparred = replace(live.base, head=verdict.head) if ours.best_round else live.base
    shadow = ShadowReplay(
        inputs,
        live.variant(
            featurize=Featurizer(sparred, live.featurize.encoder), classifiers={}, heads={}
        ),
    ).score()
    evidence = BaseEvidence.of_head(verdict.evidence)
    print(
        f"Seed {plan.seed}: {verdict.evidence}. In shadow it",
        *judge_shadow(evidence, shadow, ReleaseSettings(), True),
    )

    rounds = len(ours.rounds) - 1
    equal = replace_struct(plan, rounds=rounds, patience=rounds)
    standings = {OURS: ours} | {n: spar(gym, equal, Checkpointer(), r) for n, r in _RIVALS.items()}
    heads = {LIVE: gym.live_head} | {n: best_head(gym, each) for n, each in standings.items()}
    print(
        f"Seed {plan.seed}: the live head is {'learned' if live.base.head else 'the rule'};",
        f"{rounds} rounds in {minutes:.1f} CPU-minutes; the best were",
        {name: each.best_round for name, each in standings.items()},
        flush=True,
    )

    goals = [each for each in unseen_goals(world) if each.name in each.question]
    hall = _on_live_rows(gym, inputs, goals)
    parts = [goals[n : n + _AN_EXAM] for n in range(0, len(goals), _AN_EXAM)]
    marks = {
        name: [own[0] for part in parts for own in hall.examine(head, part)]
        for name, head in heads.items()
    }
    users = {}
    for name, user in {WARM: ours.warm_user, "Random": random_user(), TRAINED: ours.user}.items():
        frozen, hardened = (
            hall.play(user, heads[n], _PROBES, Dice.of(), goals) for n in (LIVE, OURS)
        )
        users[name] = pay_user(hall, frozen, ours.bot)
        users[name]["hardened"] = fmean(bout.result == "right" for bout in hardened)
    simulations = [
        [Simulation(inputs.context, goal, inputs.returns, inputs.at) for goal in some]
        for some in (goals, [replace(goal, is_hidden=True) for goal in goals[::4]])
    ]
    rehearsed = {
        name: [fmean(each.play(head) for each in some) for some in simulations]
        for name, head in heads.items()
    }
    return Trial(marks, rehearsed, users, minutes, {LIVE: live.base, OURS: sparred})


def _on_live_rows(gym: Gym, inputs: TrainingInputs, goals: list[Goal]) -> Gym:
    hall = copy(gym)
    hall.cross_fitting = replace(
        gym.cross_fitting, contexts=[inputs.context] * FOLDS, returns=inputs.returns
    )
    hall.phrasebook = Phrasebook(inputs.graph, goals)
    return hall
