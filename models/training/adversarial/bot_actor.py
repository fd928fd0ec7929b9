"""The dialogue policy as an actor-critic. The critic is for training only, and is not published."""

from collections.abc import Generator

import numpy as np
import torch
from torch import Tensor

from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.reply import Reply
from pliant.models.embeddings import Weights
from pliant.models.policy.actions import KINDS, Head
from pliant.models.policy.clarifications import MAX_OPTIONS
from pliant.models.policy.network import action_logits, untrained_weights
from pliant.models.policy.neural_policy import LearnedHead, open_choices
from pliant.models.policy.state_features import CONTEXT, MEASURES, SUBGRAPH_WIDTH, SUBGRAPHS, encode
from pliant.models.training.adversarial.ppo import ActorCritic, Step, new_mlp
from pliant.models.training.optimizer import Tensors, as_tensors
from pliant.models.training.policy.train import as_stored
from pliant.models.training.policy.user_goals import Goal

# An observation is a `State` and three privileged bits: whether the true reading comes first,
# would be offered, or is in the belief at all. Only the critic sees the bits, so that the advantage
# does not credit the actor with luck.
_PART_WIDTHS = [MEASURES, CONTEXT, SUBGRAPHS * SUBGRAPH_WIDTH, 3]
_LEARNING_RATE = 0.0015


def new_bot(head: Weights) -> ActorCritic:
    weights = as_tensors(head or untrained_weights()) | new_mlp("value", sum(_PART_WIDTHS), 1)
    return ActorCritic(weights, _actor, _LEARNING_RATE)


def head_of(bot: ActorCritic) -> LearnedHead:
    """Return the actor alone, as bots will run it."""
    actor = {name: tensor for name, tensor in bot.weights.items() if not name.startswith("value.")}
    return LearnedHead(as_stored(actor), {})


def respond(
    manager: DialogueManager, goal: Goal, teacher: Head | None
) -> Generator[Step, None, Reply]:
    """Act until the bot replies. Yield a `Step` for each decision, whose action the caller sets."""
    while True:
        situation, allowed = manager.situation(), manager.allowed()
        choices = open_choices(allowed)
        taught = teacher.choose(situation, allowed)[0] if teacher else next(iter(choices.values()))
        choices[taught.kind] = taught  # the rule may take an action that the network's mask bars
        meant = [(r.entity, r.key) == (goal.entity, goal.label) for r in situation.belief.readings]
        privileged = [any(meant[:1]), any(meant[:MAX_OPTIONS]), any(meant)]
        state = map(np.ravel, encode(situation))
        observation = np.concatenate([*state, privileged], dtype=np.float32)
        step = Step(observation, [kind in choices for kind in KINDS], KINDS.index(taught.kind))
        yield step
        if reply := manager.take(choices[KINDS[step.action]]):
            return reply


def _actor(weights: Tensors, observations: Tensor) -> Tensor:
    measures, context, subgraphs, _ = torch.split(observations, _PART_WIDTHS, dim=-1)
    subgraphs = subgraphs.reshape(-1, SUBGRAPHS, SUBGRAPH_WIDTH)
    logits: Tensor = action_logits(weights, measures, context, subgraphs, torch)
    return logits
