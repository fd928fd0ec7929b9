"""Warming both sides up, and training them in turn."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import torch

from pliant.models.policy.actions import Head
from pliant.models.training.adversarial.adversarial_user import random_user
from pliant.models.training.adversarial.bot_actor import bot_player, head_of
from pliant.models.training.adversarial.environment import Dice, Gym
from pliant.models.training.adversarial.episodes import Bout, Side
from pliant.models.training.adversarial.ppo import Player, Step, imitate, improve
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.models.training.optimizer import Checkpointer, Tensors

STAGE = "sparring"
BOT_UPDATES = 8

_UNANSWERABLE = 0.04
_USER_DOUBT, _BOT_DOUBT = 0.15, 0.1


class Round(NamedTuple):
    """The first is the warm start, examined with the live head."""

    diversity: float
    difficulty: float
    fluency: float
    obstruction: float
    perplexity: float
    sparring_success: float
    examined_success: float
    examined_return: float


@dataclass(frozen=True)
class Standing:
    warm_user: Player
    user: Player
    bot: Player
    best_bot: Player
    rounds: tuple[Round, ...] = ()

    @property
    def best_round(self) -> int:
        """0 if no round beat the live head."""
        return max(range(len(self.rounds)), key=lambda n: self.rounds[n].examined_return)


Figures = dict[str, float]
Regimen = Callable[[Gym, Standing, int, Dice], tuple[Standing, Figures]]
_PLAYERS = ("warm_user", "user", "bot", "best_bot")


def user_updates(round_: int) -> int:
    """Few at first, or the user would win outright and the bot would have nothing to learn from."""
    return min(round_, 3)


def in_turn(gym: Gym, standing: Standing, size: int, dice: Dice) -> tuple[Standing, Figures]:
    standing, figures = train_user(gym, standing, size, dice)
    return train_bot(gym, standing, size, dice), figures


def train_user(gym: Gym, standing: Standing, size: int, dice: Dice) -> tuple[Standing, Figures]:
    user, head, figures = standing.user, head_of(standing.bot), {}
    for _ in range(user_updates(len(standing.rounds))):
        bouts = gym.play(user, head, size // 2, dice)
        figures = pay_user(gym, bouts, standing.bot)
        user = improve(user, episodes(bouts, "user"), dice.moves)
    return replace(standing, user=user), figures


def train_bot(gym: Gym, standing: Standing, size: int, dice: Dice) -> Standing:
    for _ in range(BOT_UPDATES):
        usual, sparred = practice(gym, standing, size, dice)
        bot = improve(standing.bot, episodes(usual + sparred, "bot"), dice.moves)
        standing = replace(standing, bot=bot)
    return standing


def practice(gym: Gym, now: Standing, size: int, dice: Dice) -> tuple[list[Bout], list[Bout]]:
    """Half is with the warm start, lest the bot forget easy users, or when to hand off."""
    half, unanswerable = size // 2, round(_UNANSWERABLE * size)
    usual = gym.play(now.warm_user, now.bot, half, dice, unanswerable=unanswerable)
    return usual, gym.play(now.user, now.bot, size - half, dice)


def pay_user(gym: Gym, bouts: Sequence[Bout], bot: Player) -> Figures:
    won = fmean(bout.result == "right" for bout in bouts)
    return gym.paymaster.pay(bouts, bot) | {"sparring_success": won}


def episodes(bouts: Iterable[Bout], side: Side) -> list[list[Step]]:
    return [bout.steps(side) for bout in bouts]


def warm_up(gym: Gym, size: int, dice: Dice) -> Standing:
    """Each side imitates its teacher, also where only a stray user leads."""
    live, stray = gym.live_head, random_user()
    bouts = gym.play(None, live, 2 * size, dice) + gym.play(stray, live, 2 * size, dice)
    user = imitate(stray, episodes(bouts, "user"), _USER_DOUBT, dice.moves)
    bot = imitate(bot_player(gym.live_weights), episodes(bouts, "bot"), _BOT_DOUBT, dice.moves)
    figures = pay_user(gym, gym.play(user, live, size // 2, dice), bot)
    return Standing(user, user, bot, bot, (_examined(gym, live, figures),))


def spar(
    gym: Gym, settings: SparringSettings, checkpointer: Checkpointer, regimen: Regimen = in_turn
) -> Standing:
    """It ends when the independent user has seen no gain for a few rounds."""
    checkpointer.advance(STAGE, 0, settings.rounds)
    standing = _recalled(gym, checkpointer) or warm_up(
        gym, settings.dialogues, Dice.of(settings.seed)
    )
    for number in range(len(standing.rounds), settings.rounds + 1):
        if number > standing.best_round + settings.patience:
            break
        dice = Dice.of(settings.seed, number)
        standing, figures = regimen(gym, standing, settings.dialogues, dice)
        rounds = (*standing.rounds, _examined(gym, head_of(standing.bot), figures))
        standing = replace(standing, rounds=rounds)
        if standing.best_round == number:
            standing = replace(standing, best_bot=standing.bot)
        checkpointer.keep(STAGE, _as_tensors(standing))
        checkpointer.advance(STAGE, number, settings.rounds)
    return standing


def best_head(gym: Gym, standing: Standing) -> Head:
    return head_of(standing.best_bot) if standing.best_round else gym.live_head


def _examined(gym: Gym, head: Head, figures: Figures) -> Round:
    marks = [mark for own in gym.examine(head, gym.for_stopping) for mark in own]
    return Round(
        **figures,
        examined_success=fmean(mark.is_right for mark in marks),
        examined_return=fmean(mark.earned for mark in marks),
    )


def _as_tensors(standing: Standing) -> Tensors:
    return {"rounds": torch.tensor(standing.rounds, dtype=torch.float64)} | {
        f"{role}/{name}": each.clone()
        for role in _PLAYERS
        for name, each in getattr(standing, role).weights.items()
    }


def _recalled(gym: Gym, checkpointer: Checkpointer) -> Standing | None:
    if not (kept := checkpointer.recall(STAGE)):
        return None
    user, bot = random_user(), bot_player(gym.live_weights)
    warm_user, user, bot, best_bot = (
        replace(blank, weights={name: kept[f"{role}/{name}"] for name in blank.weights})
        for role, blank in zip(_PLAYERS, (user, user, bot, bot), strict=True)
    )
    rounds = tuple(Round(*each) for each in kept["rounds"].tolist())
    return Standing(warm_user, user, bot, best_bot, rounds)
