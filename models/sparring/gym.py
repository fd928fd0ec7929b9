"""A deployment, set up for sparring: goals to train on, and others to be examined on."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from pliant.models.coaching.course import Material
from pliant.models.coaching.goals import Goal
from pliant.models.coaching.theatre import Theatre, fold_of, restage_all
from pliant.models.errors import InputError
from pliant.models.graph.paths import path_of
from pliant.models.instants import Period
from pliant.models.policy.actions import Head
from pliant.models.policy.encoding import RememberingEncoder
from pliant.models.policy.features import Featurizer
from pliant.models.sparring.bouts import Bout, play
from pliant.models.sparring.examiner import Examiner, Mark
from pliant.models.sparring.ppo import Player
from pliant.models.sparring.rewards import Paymaster, Perplexities
from pliant.models.sparring.wishes import Phrasebook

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
    def __init__(self, material: Material, perplexities: Perplexities) -> None:
        goals = {each.question: each for each in material.goals if _is_playable(each, material)}
        if len(goals) < LEAST_GOALS:
            raise InputError(
                f"sparring takes {LEAST_GOALS} different labelled questions that name one entity, "
                f"and the logs have {len(goals)}"
            )
        dealt = random.Random(0).sample([goals[each] for each in sorted(goals)], len(goals))
        sixth, live = len(dealt) // 6, material.stage.policy
        self.for_stopping, self.for_gate = dealt[:sixth], dealt[sixth : 2 * sixth]
        self.for_training = dealt[2 * sixth :]
        self.live_weights, self.live_head = live.base.head, live.head(material.stage.head)

        encoder = RememberingEncoder(live.featurize.encoder)
        stage = replace(
            material.stage,
            policy=live.variant(featurize=Featurizer(live.base, encoder), rows={}, heads={}),
        )
        paid = material.stakes.rewards
        # At the usual price of a hand-off, a difficult user only teaches the bot to give up sooner.
        stakes = replace(material.stakes, giving_up=paid.abandoned_cost)
        self.theatre = Theatre(restage_all(stage, material.questions), stakes, material.at)
        self.paymaster = Paymaster(encoder, perplexities, paid.answer + paid.brevity + paid.novelty)
        self._graph = material.graph
        self.phrasebook = Phrasebook(material.graph, self.for_training)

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
        return play(self.theatre, wishes, user, bot, dice.moves)

    def examine(self, head: Head, goals: Sequence[Goal]) -> list[list[Mark]]:
        """For each goal, the marks from several people. They are the same for every head."""
        theatre, sittings = self.theatre, range(max(1, min(4, _EXAMINED // len(goals))))
        return [
            [
                Examiner(goal, self._graph.entity(goal.entity or ""), sitting).examine(
                    theatre.stages[fold_of(goal.question)], head, theatre.stakes, theatre.at
                )
                for sitting in sittings
            ]
            for goal in goals[:_EXAMINED]
        ]


def _is_playable(goal: Goal, material: Material) -> bool:
    if not (goal.label and goal.entity and goal.name.strip() and goal.name in goal.question):
        return False
    held = material.graph.relations_of(goal.entity, Period.at(material.at))
    is_plain = goal.task.startswith(_PLAIN_TYPES) and len(goal.question) <= _LONGEST_QUESTION
    return is_plain and path_of(goal.label)[0] in held
