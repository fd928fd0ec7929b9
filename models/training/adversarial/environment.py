"""A deployment, set up for sparring: goals to train on, and others to be examined on."""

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
from pliant.models.training.adversarial.episodes import Bout, play
from pliant.models.training.adversarial.perturbations import Phrasebook
from pliant.models.training.adversarial.ppo import Player
from pliant.models.training.adversarial.scripted_user import Examiner, Mark
from pliant.models.training.adversarial.user_rewards import Paymaster, Perplexities
from pliant.models.training.pipeline import TrainingInputs
from pliant.models.training.policy.cross_fitting import CrossFitting, cross_fit_all, fold_of
from pliant.models.training.policy.user_goals import Goal

LEAST_GOALS = 100

_EXAMINED = 800  # dialogues in one exam
_LONGEST_QUESTION = 300
_PLAIN_TYPES = ("type:one_hop/", "type:several_hops/")


class Dice(NamedTuple):
    """All the randomness of one round, so that a resumed run is the unbroken one."""

    words: random.Random
    moves: torch.Generator

    @classmethod
    def of(cls, *seed: object) -> "Dice":
        words = random.Random(repr(seed))
        return cls(words, torch.Generator().manual_seed(words.getrandbits(62)))


class Gym:
    def __init__(self, inputs: TrainingInputs, perplexities: Perplexities) -> None:
        goals = {each.question: each for each in inputs.goals if _is_playable(each, inputs)}
        if len(goals) < LEAST_GOALS:
            raise InputError(
                f"sparring takes {LEAST_GOALS} different labelled questions that name one entity, "
                f"and the logs have {len(goals)}"
            )
        dealt = random.Random(0).sample([goals[each] for each in sorted(goals)], len(goals))
        sixth, live = len(dealt) // 6, inputs.context.bundle
        self.for_stopping, self.for_gate = dealt[:sixth], dealt[sixth : 2 * sixth]
        self.for_training = dealt[2 * sixth :]
        self.live_weights, self.live_head = live.base.head, live.head(inputs.context.head)

        encoder = CachingEncoder(live.featurize.encoder)
        context = replace(
            inputs.context,
            bundle=live.variant(featurize=Featurizer(live.base, encoder), classifiers={}, heads={}),
        )
        paid = inputs.returns.rewards
        # At the usual price of a hand-off, a difficult user only teaches the bot to give up sooner.
        returns = replace(inputs.returns, giving_up=paid.abandoned_cost)
        self.cross_fitting = CrossFitting(
            cross_fit_all(context, inputs.questions), returns, inputs.at
        )
        self.paymaster = Paymaster(encoder, perplexities, paid.answer + paid.brevity + paid.novelty)
        self._graph = inputs.graph
        self.phrasebook = Phrasebook(inputs.graph, self.for_training)

    def play(
        self,
        user: Player | None,
        bot: Player | Head,
        count: int,
        dice: Dice,
        goals: Sequence[Goal] = (),
        unanswerable: int = 0,
    ) -> list[Bout]:
        drawn = dice.words.choices(goals or self.for_training, k=count)
        drawn[:unanswerable] = [replace(goal, is_hidden=True) for goal in drawn[:unanswerable]]
        wishes = [self.phrasebook.wish(goal, dice.words) for goal in drawn]
        return play(self.cross_fitting, wishes, user, bot, dice.moves)

    def examine(self, head: Head, goals: Sequence[Goal]) -> list[list[Mark]]:
        """For each goal, the marks from several people. They are the same for every head."""
        cross_fitting, sittings = self.cross_fitting, range(max(1, min(4, _EXAMINED // len(goals))))
        return [
            [
                Examiner(goal, self._graph.entity(goal.entity or ""), sitting).examine(
                    cross_fitting.contexts[fold_of(goal.question)],
                    head,
                    cross_fitting.returns,
                    cross_fitting.at,
                )
                for sitting in sittings
            ]
            for goal in goals[:_EXAMINED]
        ]


def _is_playable(goal: Goal, inputs: TrainingInputs) -> bool:
    if not (goal.label and goal.entity and goal.name.strip() and goal.name in goal.question):
        return False
    held = inputs.graph.relations_of(goal.entity, Period.at(inputs.at))
    is_plain = goal.task.startswith(_PLAIN_TYPES) and len(goal.question) <= _LONGEST_QUESTION
    return is_plain and path_of(goal.label)[0] in held
