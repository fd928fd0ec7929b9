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
from pliant.adapters.sparring.language_model import LanguageModel
from pliant.adapters.training.foreground import load_trainer
from pliant.models.coaching.course import Material, refit
from pliant.models.coaching.goals import Goal
from pliant.models.coaching.rehearsal import Rehearsal
from pliant.models.coaching.shadowing import Shadow
from pliant.models.coaching.theatre import FOLDS
from pliant.models.learning.descent import Journal
from pliant.models.learning.gate import BaseEvidence
from pliant.models.policy.base import Base
from pliant.models.policy.features import Featurizer
from pliant.models.release.settings import ReleaseSettings
from pliant.models.release.shadow import judge_shadow
from pliant.models.sparring.examiner import Mark
from pliant.models.sparring.gym import Dice, Gym
from pliant.models.sparring.rounds import Figures, best_head, pay_user, spar
from pliant.models.sparring.settings import SparringSettings
from pliant.models.sparring.user import random_user
from pliant.models.sparring.verdict import judge
from pliant.models.sparring.wishes import Phrasebook
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.steering import read_steward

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
    bases: dict[str, Base]


def run(questions: Path, plan: SparringSettings) -> Trial:
    world = World(questions, plan.seed, Shape())
    with tempfile.TemporaryDirectory() as folder:
        address, config = deploy(world, Path(folder))
        train(address, config)
        started = time.process_time()
        with closing(SqliteLog(Path(address))) as log:
            job = read_steward(log).material()
            trainer, live = load_trainer(log, job, Settings())
    material = trainer.material(job, live)
    gym = Gym(material, LanguageModel(plan.language_model).perplexities)
    ours = spar(gym, plan, Journal())
    verdict = judge(gym, ours, 2 * plan.dialogues)
    refit(material, live.featurize)  # for its time
    minutes = (time.process_time() - started) / 60

    sparred = replace(live.base, head=verdict.head) if ours.best_round else live.base
    shadow = Shadow(
        material,
        live.variant(featurize=Featurizer(sparred, live.featurize.encoder), rows={}, heads={}),
    ).score()
    evidence = BaseEvidence.of_head(verdict.evidence)
    print(
        f"Seed {plan.seed}: {verdict.evidence}. In shadow it",
        *judge_shadow(evidence, shadow, ReleaseSettings(), True),
    )

    rounds = len(ours.rounds) - 1
    equal = replace_struct(plan, rounds=rounds, patience=rounds)
    standings = {OURS: ours} | {n: spar(gym, equal, Journal(), r) for n, r in _RIVALS.items()}
    heads = {LIVE: gym.live_head} | {n: best_head(gym, each) for n, each in standings.items()}
    print(
        f"Seed {plan.seed}: the live head is {'learned' if live.base.head else 'the rule'};",
        f"{rounds} rounds in {minutes:.1f} CPU-minutes; the best were",
        {name: each.best_round for name, each in standings.items()},
        flush=True,
    )

    goals = [each for each in unseen_goals(world) if each.name in each.question]
    hall = _on_live_rows(gym, material, goals)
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
    rehearsals = [
        [Rehearsal(material.stage, goal, material.stakes, material.at) for goal in some]
        for some in (goals, [replace(goal, is_hidden=True) for goal in goals[::4]])
    ]
    rehearsed = {
        name: [fmean(each.play(head) for each in some) for some in rehearsals]
        for name, head in heads.items()
    }
    return Trial(marks, rehearsed, users, minutes, {LIVE: live.base, OURS: sparred})


def _on_live_rows(gym: Gym, material: Material, goals: list[Goal]) -> Gym:
    hall = copy(gym)
    hall.theatre = replace(gym.theatre, stages=[material.stage] * FOLDS, stakes=material.stakes)
    hall.phrasebook = Phrasebook(material.graph, goals)
    return hall
