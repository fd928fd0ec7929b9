"""The product's head as a player. Its value head is for training only, and is never published."""

from collections.abc import Generator

import numpy as np
import torch
from torch import Tensor

from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.options import MAX_OPTIONS
from pliant.models.dialogue.reply import Reply
from pliant.models.embeddings import Weights
from pliant.models.policy.actions import KINDS, Head
from pliant.models.policy.network import action_logits, untrained_weights
from pliant.models.policy.neural_policy import LearnedHead, open_choices
from pliant.models.policy.state_features import CONTEXT, MEASURES, SUBGRAPH_WIDTH, SUBGRAPHS, encode
from pliant.models.training.adversarial.ppo import Player, Step, blank_perceptron
from pliant.models.training.optimizer import Tensors, as_tensors
from pliant.models.training.policy.train import as_stored
from pliant.models.training.policy.user_goals import Goal

# The last part is the truth: whether the goal leads, would be offered, or is believed at all.
# Only the value head sees it, so that luck is not put down to the actor.
_PARTS = [MEASURES, CONTEXT, SUBGRAPHS * SUBGRAPH_WIDTH, 3]
_RATE = 0.0015


def bot_player(head: Weights) -> Player:
    weights = as_tensors(head or untrained_weights()) | blank_perceptron("value", sum(_PARTS), 1)
    return Player(weights, _actor, _RATE)


def head_of(player: Player) -> LearnedHead:
    """As bots will run it."""
    own = {name: each for name, each in player.weights.items() if not name.startswith("value.")}
    return LearnedHead(as_stored(own), {})


def respond(
    manager: DialogueManager, goal: Goal, teacher: Head | None
) -> Generator[Step, None, Reply]:
    """Each decision up to the next reply is yielded as a step, for a player to fill in."""
    while True:
        situation, allowed = manager.situation(), manager.allowed()
        choices = open_choices(allowed)
        habit = teacher.choose(situation, allowed)[0] if teacher else next(iter(choices.values()))
        choices[habit.kind] = habit  # a rule may do what the network's guards forbid
        meant = [(e.entity, e.key) == (goal.entity, goal.label) for e in situation.belief.readings]
        truth = [any(meant[:1]), any(meant[:MAX_OPTIONS]), any(meant)]
        seen = np.concatenate([*map(np.ravel, encode(situation)), truth], dtype=np.float32)
        step = Step(seen, [kind in choices for kind in KINDS], KINDS.index(habit.kind))
        yield step
        if reply := manager.take(choices[KINDS[step.choice]]):
            return reply


def _actor(weights: Tensors, seen: Tensor) -> Tensor:
    measures, context, subgraphs, _ = torch.split(seen, _PARTS, dim=-1)
    subgraphs = subgraphs.reshape(-1, SUBGRAPHS, SUBGRAPH_WIDTH)
    logits: Tensor = action_logits(weights, measures, context, subgraphs, torch)
    return logits
