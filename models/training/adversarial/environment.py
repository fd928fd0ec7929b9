"""The environment of adversarial training: a deployment's graph, classifiers and logged goals."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from pliant.models.embeddings import CachingEncoder
from pliant.models.errors import InputError
from pliant.models.graph.paths import path_of
from pliant.models.policy.actions import Head
from pliant.models.relations.featurizer import Featurizer
from pliant.models.time import Period
from pliant.models.training.adversarial.episodes import PlayedEpisode, play
from pliant.models.training.adversarial.perturbations import PerturbationGenerator
from pliant.models.training.adversarial.ppo import ActorCritic
from pliant.models.training.adversarial.scripted_user import ScriptedResult, ScriptedUser
from pliant.models.training.adversarial.user_rewards import Perplexities, UserRewardModel
from pliant.models.training.pipeline import TrainingInputs
from pliant.models.training.policy.cross_fitting import CrossFitting, cross_fit_all
from pliant.models.training.policy.user_goals import Goal

_MIN_GOALS = 100
_MAX_SCRIPTED_DIALOGUES = 800  # in one evaluation
_MAX_USERS_PER_GOAL = 4
_MAX_QUESTION_LENGTH = 300
_LOOKUP_TASKS = ("type:one_hop/", "type:several_hops/")


class Rng(NamedTuple):
    """All the randomness of one round. Seeding it by round makes a resumed run reproducible."""

    goals: random.Random
    actions: torch.Generator

    @classmethod
    def of(cls, *seed: object) -> "Rng":
        goals = random.Random(repr(seed))
        return cls(goals, torch.Generator().manual_seed(goals.getrandbits(62)))


class Environment:
    """Plays dialogues. A sixth of the goals is for early stopping, and a sixth for testing."""

    def __init__(self, inputs: TrainingInputs, perplexities: Perplexities) -> None:
        goals = {goal.question: goal for goal in inputs.goals if _is_playable(goal, inputs)}
        if len(goals) < _MIN_GOALS:
            raise InputError(
                f"adversarial training needs {_MIN_GOALS} different labelled questions that name "
                f"one entity, and the logs have {len(goals)}"
            )
        shuffled = random.Random(0).sample([goals[text] for text in sorted(goals)], len(goals))
        sixth, live = len(shuffled) // 6, inputs.context.bundle
        self.validation_goals, self.test_goals = shuffled[:sixth], shuffled[sixth : 2 * sixth]
        self.training_goals = shuffled[2 * sixth :]
        self.live_weights, self.live_head = live.base.head, live.head(inputs.context.head)

        encoder = CachingEncoder(live.featurize.encoder)
        bundle = live.variant(featurize=Featurizer(live.base, encoder), classifiers={}, heads={})
        contexts = cross_fit_all(replace(inputs.context, bundle=bundle), inputs.questions)
        rewards = inputs.returns.rewards
        # Without this penalty, a difficult user only teaches the bot to hand off sooner.
        returns = replace(inputs.returns, hand_off_penalty=rewards.abandoned_cost)
        self.cross_fitting = CrossFitting(contexts, returns, inputs.at)
        max_return = rewards.answer + rewards.brevity + rewards.novelty
        self.user_rewards = UserRewardModel(encoder, perplexities, max_return)
        self.perturbations = PerturbationGenerator(inputs.graph, self.training_goals)
        self._graph = inputs.graph

    def play(
        self,
        user: ActorCritic | None,
        bot: ActorCritic | Head,
        count: int,
        rng: Rng,
        goals: Sequence[Goal] = (),
        unanswerable: int = 0,
    ) -> list[PlayedEpisode]:
        """Play `count` dialogues with the adversarial user, by default on the training goals."""
        drawn = rng.goals.choices(goals or self.training_goals, k=count)
        drawn[:unanswerable] = [replace(goal, hides_facts=True) for goal in drawn[:unanswerable]]
        variants = [self.perturbations.variants(goal, rng.goals) for goal in drawn]
        return play(self.cross_fitting, variants, user, bot, rng.actions)

    def play_scripted(self, head: Head, goals: Sequence[Goal]) -> list[list[ScriptedResult]]:
        """Return each goal's results with several scripted users, the same for every policy."""
        seeds = range(max(1, min(_MAX_USERS_PER_GOAL, _MAX_SCRIPTED_DIALOGUES // len(goals))))
        results = []
        for goal in goals[:_MAX_SCRIPTED_DIALOGUES]:
            users = (ScriptedUser(goal, self._graph.entity(goal.entity or ""), n) for n in seeds)
            results.append([user.play(self.cross_fitting, head) for user in users])
        return results


def _is_playable(goal: Goal, inputs: TrainingInputs) -> bool:
    """Return whether the goal is a short lookup that names its entity and still has an answer."""
    if not (goal.label and goal.entity and goal.name.strip() and goal.name in goal.question):
        return False
    if not goal.task.startswith(_LOOKUP_TASKS) or len(goal.question) > _MAX_QUESTION_LENGTH:
        return False
    return path_of(goal.label)[0] in inputs.graph.relations_of(goal.entity, Period.at(inputs.at))
