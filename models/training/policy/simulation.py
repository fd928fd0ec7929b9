"""Counterfactual replay of a logged dialogue, on the real dialogue manager with a simulated user.

A log shows the result of one action in each state. A simulation tries every allowed action, which
gives each a Q-value: the expected return if the reference policy takes over after that action.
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

_MAX_UNKNOWN_ENTITY = 0.3  # above this probability, the belief says too little to sample a goal

_Continuation = Callable[[DialogueManager], float]
"""Plays the rest of a dialogue, and returns its expected return."""


@dataclass(frozen=True)
class ReturnModel:
    """Computes the return of a simulated dialogue: its reward, less the penalties below."""

    rewards: RewardWeights
    impatience: float
    """The probability that a user leaves when asked something."""
    process_weight: float = 0.1
    """The penalty for a retrieval that finds nothing new."""
    hand_off_penalty: float = 0.0

    def return_of(self, turns: Sequence[Turn], outcome: str, quality: float | None = None) -> float:
        reward = dialogue_reward(turns, outcome, quality, self.rewards) or 0.0
        wasted = sum(1 - novelty for novelty in process_rewards(turns).values())
        penalty = self.hand_off_penalty if outcome == "hand_off" else 0.0
        return reward - self.process_weight * wasted - penalty


class Decision(NamedTuple):
    """One training example for the policy."""

    state: State
    q_values: dict[ActionKind, float]
    """Of the allowed actions only."""
    logged: ActionKind | None


def context_for(context: DialogueContext, goal: Goal) -> DialogueContext:
    """Return a goal's context. It lacks the relation if `hides_facts`, and parses if needed."""
    if goal.hides_facts and goal.label:
        graph = _GraphWithoutRelation(context.graph, path_of(goal.label)[0])
        return replace(context, graph=graph, parses_queries=False)
    return replace(context, parses_queries=not goal.task.startswith("type:one_hop/"))


class Simulation:
    """One goal's dialogue. The question is parsed once, and each replay forks from that state."""

    def __init__(
        self, context: DialogueContext, goal: Goal, returns: ReturnModel, at: Instant
    ) -> None:
        self._goal, self._returns, self._at = goal, returns, at
        self._reference = _ReferencePolicy(context.head)
        self._start = DialogueManager(context_for(context, goal))
        self._start.hear(goal.question, at)

    def expected_return(self, head: Head) -> float:
        return self._follow(self._start.fork(), head)

    def first_actions(self, head: Head) -> list[Action]:
        """Return the policy's actions, up to and including its first reply."""
        manager, actions = self._start.fork(), []
        while True:
            actions.append(head.choose(manager.situation(), manager.allowed())[0])
            if manager.take(actions[-1]):
                return actions

    def first_reply(self, head: Head) -> tuple[str, ...]:
        """Return the kind of the first reply, and for an answer also its entity and label."""
        reply = self.first_actions(head)[-1]
        if reply.kind != "answer":
            return (reply.kind,)
        return reply.kind, reply.readings[0].entity, reply.readings[0].key

    def decisions(self, off_policy: bool) -> list[Decision]:
        """Return a decision for each state that the reference policy or the logged actions visit.

        With `off_policy`, also for the states that follow a single deviation from the reference.
        """
        found: list[Decision] = []
        self._explore(self._start, self._goal.logged, off_policy, found)
        return found

    def with_sampled_goal(self, rng: random.Random) -> Self | None:
        """Return a simulation of the same words, whose true meaning is drawn from the belief.

        A log holds few misread questions. Sampled goals add some, at the rate that the classifiers
        expect. Return None if the goal has no answer or its entity was probably not found.
        """
        goal, belief = self._goal, self._start.situation().belief
        if goal.label is None or goal.hides_facts or belief.unknown_entity > _MAX_UNKNOWN_ENTITY:
            return None
        meanings = [*((r.entity, r.key) for r in belief.readings), (goal.entity, None)]
        weights = [reading.probability for reading in belief.readings]
        [(entity, label)] = rng.choices(meanings, [*weights, 1 - sum(weights)])
        other = copy(self)
        other._goal = replace(goal, entity=entity, label=label, logged=())
        return other

    def _follow(self, manager: DialogueManager, head: Head) -> float:
        action, _ = head.choose(manager.situation(), manager.allowed())
        return self._q_value(manager, action, partial(self._follow, head=head))

    def _explore(
        self,
        manager: DialogueManager,
        logged: Sequence[ActionKind],
        off_policy: bool,
        found: list[Decision],
    ) -> float:
        """Add the decisions from this state on to `found`. Return the reference policy's value."""
        situation, choices = manager.situation(), first_of_each_kind(manager.allowed())
        reference_kind = self._reference.choose(situation, list(choices.values()))[0].kind
        logged_kind = logged[0] if logged and logged[0] in choices else None
        q_values = {}
        for kind, action in choices.items():
            play_on: _Continuation = partial(self._follow, head=self._reference)
            if off_policy or kind in (reference_kind, logged_kind):
                play_on = partial(
                    self._explore,
                    logged=logged[1:] if kind == logged_kind else (),
                    off_policy=off_policy and kind == reference_kind,
                    found=found,
                )
            q_values[kind] = self._q_value(manager.fork(), action, play_on)
        found.append(Decision(encode(situation), q_values, logged_kind))
        return q_values[reference_kind]

    def _q_value(self, manager: DialogueManager, action: Action, play_on: _Continuation) -> float:
        """Take an action and let the user respond. Average over the user leaving and staying."""
        goal, returns, reply = self._goal, self._returns, manager.take(action)
        if reply is None:
            return play_on(manager)
        if reply.action == "answer":
            reading = action.readings[0]
            is_right = (reading.entity, reading.key) == (goal.entity, goal.label)
            return returns.return_of(manager.turns, "answer", float(is_right))
        if reply.action == "hand_off":
            return returns.return_of(manager.turns, "hand_off")
        if_abandoned = returns.return_of(manager.turns, "abandoned")
        if reply.options:
            manager.hear_choice(goal.pick(reply.options), self._at)
        else:
            manager.hear(goal.name or goal.question, self._at)
        return returns.impatience * if_abandoned + (1 - returns.impatience) * play_on(manager)


@dataclass(frozen=True)
class _ReferencePolicy:
    """Follows `head`, but answers after any retrieval, which thus has its answer's Q-value."""

    head: Head

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        answer = next((action for action in allowed if action.kind == "answer"), None)
        return (answer, 1.0) if answer else self.head.choose(situation, allowed)


@dataclass(frozen=True)
class _GraphWithoutRelation:
    graph: GraphView
    relation: str

    def candidates(self, question: str, constraints: Constraints) -> Sequence[Candidate]:
        return [
            replace_struct(found, relations=tuple(r for r in found.relations if r != self.relation))
            for found in self.graph.candidates(question, constraints)
        ]

    def neighbours(self, entity: str, relation: str, during: Period) -> Sequence[Neighbour]:
        return () if relation == self.relation else self.graph.neighbours(entity, relation, during)
