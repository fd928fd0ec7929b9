"""Playing a logged dialogue again, on the real engine, with a simulated user.

A log shows what came of one action. A rehearsal tries them all, so it gives each its worth.
"""

import random
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

from msgspec.structs import replace as replace_struct

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.rewards import RewardWeights, dialogue_reward, process_rewards
from pliant.models.dialogue.turns import Turn
from pliant.models.graph.paths import path_of
from pliant.models.graph.view import Candidate, Constraints, GraphView, Neighbour
from pliant.models.policy.actions import Action, ActionKind, Head, Situation
from pliant.models.policy.neural_policy import first_of_each_kind
from pliant.models.policy.state_features import State, encode
from pliant.models.time import Instant, Period
from pliant.models.training.policy.user_goals import Goal

_LOST = 0.3  # beyond this chance of an unknown entity, the rows' belief says little


@dataclass(frozen=True)
class ReturnModel:
    rewards: RewardWeights
    impatience: float
    """The chance that a user leaves when asked something."""
    process_weight: float = 0.1
    """What a retrieval that brings nothing new costs, beyond its part in the dialogue's reward."""
    giving_up: float = 0.0
    """What a hand-off costs besides."""

    def return_of(self, turns: Sequence[Turn], outcome: str, quality: float | None = None) -> float:
        reward = dialogue_reward(turns, outcome, quality, self.rewards) or 0.0
        wasted = sum(1 - each for each in process_rewards(turns).values())
        return reward - self.process_weight * wasted - self.giving_up * (outcome == "hand_off")


class Decision(NamedTuple):
    state: State
    worth: dict[ActionKind, float]
    """For each action allowed, the return to expect if the stage's head goes on from there."""
    logged: ActionKind | None


def context_for(context: DialogueContext, goal: Goal) -> DialogueContext:
    """Return the stage on which to play a goal. A logged lookup is played without the parser."""
    if goal.is_hidden and goal.label:
        graph = _Lacking(context.graph, path_of(goal.label)[0])
        return replace(context, graph=graph, parses_queries=False)
    return replace(context, parses_queries=not goal.task.startswith("type:one_hop/"))


class Simulation:
    def __init__(
        self, context: DialogueContext, goal: Goal, returns: ReturnModel, at: Instant
    ) -> None:
        self._goal, self._returns, self._at = goal, returns, at
        self._guide = _Eager(context.head)
        self._opening = DialogueManager(context_for(context, goal))
        self._opening.hear(goal.question, at)

    def play(self, head: Head) -> float:
        """The return that this head can expect."""
        return self._follow(self._opening.fork(), head)

    def opening(self, head: Head) -> list[Action]:
        """What this head does up to its first reply."""
        manager, actions = self._opening.fork(), []
        while True:
            actions.append(head.choose(manager.situation(), manager.allowed())[0])
            if manager.take(actions[-1]):
                return actions

    def first_reply(self, head: Head) -> tuple[str, ...]:
        """Its kind, and for an answer what it is about."""
        reply = self.opening(head)[-1]
        if reply.kind != "answer":
            return (reply.kind,)
        return reply.kind, reply.readings[0].entity, reply.readings[0].key

    def decisions(self, stray: bool) -> list[Decision]:
        """Along the guide's way and the logged one, and with `stray` also one step off them."""
        found: list[Decision] = []
        self._explore(self._opening, self._goal.logged, stray, found)
        return found

    def imagined(self, chance: random.Random) -> Self | None:
        """The same words from a user who means what the rows draw.

        A log holds few mistakes to learn from. These steady the head with what the rows know.
        """
        goal, belief = self._goal, self._opening.situation().belief
        if goal.label is None or goal.is_hidden or belief.unknown_entity > _LOST:
            return None
        meanings = [(each.entity, each.key) for each in belief.readings]
        odds = [each.probability for each in belief.readings]
        [(entity, label)] = chance.choices([*meanings, (goal.entity, None)], [*odds, 1 - sum(odds)])
        other = copy(self)
        other._goal = replace(goal, entity=entity, label=label, logged=())
        return other

    def _follow(self, manager: DialogueManager, head: Head) -> float:
        action, _ = head.choose(manager.situation(), manager.allowed())
        return self._after(manager, action, partial(self._follow, head=head))

    def _explore(
        self,
        manager: DialogueManager,
        logged: Sequence[ActionKind],
        stray: bool,
        found: list[Decision],
    ) -> float:
        situation, choices = manager.situation(), first_of_each_kind(manager.allowed())
        guided = self._guide.choose(situation, list(choices.values()))[0].kind
        shown = logged[0] if logged and logged[0] in choices else None
        worth = {}
        for kind, action in choices.items():
            onward: Callable[[DialogueManager], float] = partial(self._follow, head=self._guide)
            if stray or kind in (guided, shown):
                rest = logged[1:] if kind == shown else ()
                onward = partial(
                    self._explore, logged=rest, stray=stray and kind == guided, found=found
                )
            worth[kind] = self._after(manager.fork(), action, onward)
        found.append(Decision(encode(situation), worth, shown))
        return worth[guided]

    def _after(
        self, manager: DialogueManager, action: Action, onward: Callable[[DialogueManager], float]
    ) -> float:
        goal, reply = self._goal, manager.take(action)
        if reply is None:
            return onward(manager)
        if reply.action == "answer":
            reading = action.readings[0]
            is_right = (reading.entity, reading.key) == (goal.entity, goal.label)
            return self._returns.return_of(manager.turns, "answer", float(is_right))
        if reply.action == "hand_off":
            return self._returns.return_of(manager.turns, "hand_off")
        if_gone, leaving = (
            self._returns.return_of(manager.turns, "abandoned"),
            self._returns.impatience,
        )
        if reply.options:
            meant = (each for each in reply.options if goal.is_meant(each, manager.leading))
            manager.hear_choice(next(meant, None), self._at)
        else:
            manager.hear(goal.name or goal.question, self._at)
        return leaving * if_gone + (1 - leaving) * onward(manager)


@dataclass(frozen=True)
class _Eager:
    """Answers with whatever it has retrieved, so that a retrieval is worth what its answer is."""

    head: Head

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        answer = next((action for action in allowed if action.kind == "answer"), None)
        return (answer, 1.0) if answer else self.head.choose(situation, allowed)


@dataclass(frozen=True)
class _Lacking:
    graph: GraphView
    relation: str

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        return [
            replace_struct(each, relations=tuple(r for r in each.relations if r != self.relation))
            for each in self.graph.candidates(question, constraints)
        ]

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        return () if relation == self.relation else self.graph.neighbours(entity, relation, during)
