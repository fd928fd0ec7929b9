"""Warm-starts the user and the bot by imitation, then trains each while the other is frozen.

Throughout, `size` is the number of dialogues in one update of the bot. The user's has half.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import torch

from pliant.models.policy.actions import Head
from pliant.models.training.adversarial.adversarial_user import random_user
from pliant.models.training.adversarial.bot_actor import head_of, new_bot
from pliant.models.training.adversarial.environment import Environment, Rng
from pliant.models.training.adversarial.episodes import PlayedEpisode, Side
from pliant.models.training.adversarial.ppo import ActorCritic, Trajectory, imitate, ppo_update
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.models.training.optimizer import Checkpointer, Tensors

BOT_UPDATES = 8  # in each round

_STAGE = "sparring"
_ROLES = ("warm_user", "user", "bot", "best_bot")  # fields of `TrainingState`, and tensor prefixes
_UNANSWERABLE_SHARE = 0.04
_USER_SMOOTHING, _BOT_SMOOTHING = 0.15, 0.1


class RoundMetrics(NamedTuple):
    """The user's mean reward terms, then the bot's results. The fields are `--json` keys."""

    diversity: float
    difficulty: float
    fluency: float
    obstruction: float
    perplexity: float
    sparring_success: float
    """The bot's success rate with the adversarial user."""
    examined_success: float
    """The same with the scripted user, on the validation goals."""
    examined_return: float


@dataclass(frozen=True)
class TrainingState:
    warm_user: ActorCritic
    """The user as it was after imitating the logs."""
    user: ActorCritic
    bot: ActorCritic
    best_bot: ActorCritic
    rounds: tuple[RoundMetrics, ...] = ()
    """Round 0 is the warm-started user against the live policy."""

    @property
    def best_round(self) -> int:
        """The round with the best validation return, which is 0 if none beat the live policy."""
        return max(range(len(self.rounds)), key=lambda n: self.rounds[n].examined_return)


Metrics = dict[str, float]
RoundResult = tuple[TrainingState, Metrics]
Schedule = Callable[[Environment, TrainingState, int, Rng], RoundResult]
"""Trains one round. Benchmarks pass other schedules as baselines."""


def user_updates(round_: int) -> int:
    """Return few at first, or the user would always win and the bot would have no signal."""
    return min(round_, 3)


def train_in_turn(env: Environment, state: TrainingState, size: int, rng: Rng) -> RoundResult:
    state, metrics = train_user(env, state, size, rng)
    return train_bot(env, state, size, rng), metrics


def train_user(env: Environment, state: TrainingState, size: int, rng: Rng) -> RoundResult:
    user, head, metrics = state.user, head_of(state.bot), {}
    for _ in range(user_updates(len(state.rounds))):
        episodes = env.play(user, head, size // 2, rng)
        metrics = reward_user(env, episodes, state.bot)
        user = ppo_update(user, trajectories(episodes, "user"), rng.actions)
    return replace(state, user=user), metrics


def train_bot(env: Environment, state: TrainingState, size: int, rng: Rng) -> TrainingState:
    for _ in range(BOT_UPDATES):
        ordinary, adversarial = play_bot_batch(env, state, size, rng)
        bot = ppo_update(state.bot, trajectories(ordinary + adversarial, "bot"), rng.actions)
        state = replace(state, bot=bot)
    return state


def play_bot_batch(
    env: Environment, state: TrainingState, size: int, rng: Rng
) -> tuple[list[PlayedEpisode], list[PlayedEpisode]]:
    """Return episodes with the warm-started user, and as many with the adversarial user.

    The first half keeps the bot from forgetting ordinary users, or when to hand off.
    """
    half, unanswerable = size // 2, round(_UNANSWERABLE_SHARE * size)
    ordinary = env.play(state.warm_user, state.bot, half, rng, unanswerable=unanswerable)
    return ordinary, env.play(state.user, state.bot, size - half, rng)


def reward_user(env: Environment, episodes: Sequence[PlayedEpisode], bot: ActorCritic) -> Metrics:
    """Set the rewards on the user's steps, and return the metrics of the episodes."""
    success = fmean(episode.result == "right" for episode in episodes)
    return env.user_rewards.assign(episodes, bot) | {"sparring_success": success}


def trajectories(episodes: Iterable[PlayedEpisode], side: Side) -> list[Trajectory]:
    return [episode.trajectory(side) for episode in episodes]


def warm_start(env: Environment, size: int, rng: Rng) -> TrainingState:
    """Have the user imitate the logs and the bot the live policy, also after random user moves."""
    live, user, bot = env.live_head, random_user(), new_bot(env.live_weights)
    episodes = env.play(None, live, 2 * size, rng) + env.play(user, live, 2 * size, rng)
    user = imitate(user, trajectories(episodes, "user"), _USER_SMOOTHING, rng.actions)
    bot = imitate(bot, trajectories(episodes, "bot"), _BOT_SMOOTHING, rng.actions)
    metrics = reward_user(env, env.play(user, live, size // 2, rng), bot)
    return TrainingState(user, user, bot, bot, (_validate(env, live, metrics),))


def spar(
    env: Environment,
    settings: SparringSettings,
    checkpointer: Checkpointer,
    schedule: Schedule = train_in_turn,
) -> TrainingState:
    """Run or resume adversarial training, with early stopping on the scripted user's return."""
    checkpointer.advance(_STAGE, 0, settings.rounds)
    size = settings.dialogues
    state = _load_state(env, checkpointer) or warm_start(env, size, Rng.of(settings.seed))
    for round_ in range(len(state.rounds), settings.rounds + 1):
        if round_ > state.best_round + settings.patience:
            break
        state, metrics = schedule(env, state, size, Rng.of(settings.seed, round_))
        state = replace(state, rounds=(*state.rounds, _validate(env, head_of(state.bot), metrics)))
        if state.best_round == round_:
            state = replace(state, best_bot=state.bot)
        checkpointer.save(_STAGE, _as_tensors(state))
        checkpointer.advance(_STAGE, round_, settings.rounds)
    return state


def best_head(env: Environment, state: TrainingState) -> Head:
    return head_of(state.best_bot) if state.best_round else env.live_head


def _validate(env: Environment, head: Head, metrics: Metrics) -> RoundMetrics:
    results = [r for of_goal in env.play_scripted(head, env.validation_goals) for r in of_goal]
    return RoundMetrics(
        **metrics,
        examined_success=fmean(result.is_right for result in results),
        examined_return=fmean(result.bot_return for result in results),
    )


def _as_tensors(state: TrainingState) -> Tensors:
    return {"rounds": torch.tensor(state.rounds, dtype=torch.float64)} | {
        f"{role}/{name}": tensor.clone()
        for role in _ROLES
        for name, tensor in getattr(state, role).weights.items()
    }


def _load_state(env: Environment, checkpointer: Checkpointer) -> TrainingState | None:
    if not (saved := checkpointer.load(_STAGE)):
        return None
    user, bot = random_user(), new_bot(env.live_weights)
    warm_user, user, bot, best_bot = (
        replace(blank, weights={name: saved[f"{role}/{name}"] for name in blank.weights})
        for role, blank in zip(_ROLES, (user, user, bot, bot), strict=True)
    )
    rounds = tuple(RoundMetrics(*values) for values in saved["rounds"].tolist())
    return TrainingState(warm_user, user, bot, best_bot, rounds)
