"""Two baseline schedules. The bot gets as many dialogues and updates as in `train_in_turn`."""

from dataclasses import replace

from pliant.models.training.adversarial.adversarial_user import random_user
from pliant.models.training.adversarial.environment import Environment, Rng
from pliant.models.training.adversarial.ppo import ppo_update
from pliant.models.training.adversarial.training_loop import (
    BOT_UPDATES,
    RoundMetrics,
    RoundResult,
    TrainingState,
    play_bot_batch,
    reward_user,
    train_bot,
    trajectories,
    user_updates,
)


def train_against_random_user(
    env: Environment, state: TrainingState, size: int, rng: Rng
) -> RoundResult:
    no_metrics = {
        name: float("nan") for name in RoundMetrics._fields if not name.startswith("examined")
    }
    return train_bot(env, replace(state, user=random_user()), size, rng), no_metrics


def train_simultaneously(
    env: Environment, state: TrainingState, size: int, rng: Rng
) -> RoundResult:
    """Update both sides after every batch. The user gets as many dialogues in all as usual."""
    share, metrics = max(2, user_updates(len(state.rounds)) * (size // 2) // BOT_UPDATES), {}
    for _ in range(BOT_UPDATES):
        ordinary, adversarial = play_bot_batch(env, state, size, rng)
        metrics = reward_user(env, adversarial[:share], state.bot)
        state = replace(
            state,
            user=ppo_update(state.user, trajectories(adversarial[:share], "user"), rng.actions),
            bot=ppo_update(state.bot, trajectories(ordinary + adversarial, "bot"), rng.actions),
        )
    return state, metrics
