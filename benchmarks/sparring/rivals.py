"""Two other ways to spend a round. The bot gets the same dialogues and updates in each."""

from dataclasses import replace

from pliant.models.training.adversarial.adversarial_user import random_user
from pliant.models.training.adversarial.environment import Dice, Gym
from pliant.models.training.adversarial.ppo import improve
from pliant.models.training.adversarial.training_loop import (
    BOT_UPDATES,
    Figures,
    Round,
    Standing,
    episodes,
    pay_user,
    practice,
    train_bot,
    user_updates,
)


def with_random_user(gym: Gym, now: Standing, size: int, dice: Dice) -> tuple[Standing, Figures]:
    unpaid = {name: float("nan") for name in Round._fields if not name.startswith("examined")}
    return train_bot(gym, replace(now, user=random_user()), size, dice), unpaid


def both_at_once(gym: Gym, now: Standing, size: int, dice: Dice) -> tuple[Standing, Figures]:
    """Both learn from every batch: the user from as many dialogues in all as it gets in turn."""
    share, figures = max(2, user_updates(len(now.rounds)) * (size // 2) // BOT_UPDATES), {}
    for _ in range(BOT_UPDATES):
        usual, sparred = practice(gym, now, size, dice)
        figures = pay_user(gym, sparred[:share], now.bot)
        now = replace(
            now,
            user=improve(now.user, episodes(sparred[:share], "user"), dice.moves),
            bot=improve(now.bot, episodes(usual + sparred, "bot"), dice.moves),
        )
    return now, figures
