"""The adversarial user's reward for an utterance: a weighted sum of four terms.

Diversity is the distance from its recent questions, and fluency falls with perplexity. Difficulty
is the drop in the bot's estimated value. Obstruction is 1 unless the reply is the right answer.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pliant.models.embeddings import Encoder, Vectors, embed, unit
from pliant.models.training.adversarial.episodes import PlayedEpisode
from pliant.models.training.adversarial.ppo import ActorCritic, Batch

WEIGHTS = {"diversity": 0.4, "difficulty": 0.5, "fluency": 0.3, "obstruction": 0.1}

_RECENT_QUESTIONS = 8
_NEUTRAL_PERPLEXITY = 200

Perplexities = Callable[[Sequence[str]], list[float]]


def fluency(perplexity: float) -> float:
    """
    >>> [round(fluency(perplexity), 2) for perplexity in (50, 200, 800)]
    [0.88, 0.0, -0.88]
    """
    return math.tanh(math.log(_NEUTRAL_PERPLEXITY / perplexity))


def diversities(vectors: Vectors) -> list[float]:
    """Return, for each unit vector, 1 minus its mean cosine to the few before it."""
    return [
        1 - float((vectors[max(0, n - _RECENT_QUESTIONS) : n] @ vector).mean()) if n else 1.0
        for n, vector in enumerate(vectors)
    ]


@dataclass(frozen=True)
class UserRewardModel:
    encoder: Encoder
    perplexities: Perplexities
    max_return: float
    """The bot's highest possible return, taken as its value before the first utterance."""

    def assign(self, episodes: Sequence[PlayedEpisode], bot: ActorCritic) -> dict[str, float]:
        """Set the user's rewards. Return each term's unscaled mean, and the median perplexity.

        Only questions get diversity and fluency: "2" is a fine reply but a poor sentence.
        """
        turns = [turn for episode in episodes for turn in episode.turns]
        questions = {
            index: turn.utterance.text
            for index, turn in enumerate(turns)
            if turn.utterance and turn.utterance.text and turn.utterance.is_question
        }
        texts = list(questions.values())
        perplexities = self.perplexities(texts)
        terms = {name: np.full(len(turns), np.nan) for name in WEIGHTS}
        terms["diversity"][list(questions)] = diversities(unit(embed(texts, self.encoder)))
        terms["fluency"][list(questions)] = list(map(fluency, perplexities))
        terms["difficulty"][:] = self._value_drops(episodes, bot)
        terms["obstruction"][:] = [
            turn is not episode.turns[-1] or episode.result != "right"
            for episode in episodes
            for turn in episode.turns
        ]
        rewards = np.sum([_scaled(name, term) for name, term in terms.items()], axis=0)
        for turn, reward in zip(turns, rewards.tolist(), strict=True):
            turn.user_steps[-1].reward = reward
        means = {name: float(np.nanmean(term)) for name, term in terms.items()}
        return means | {"perplexity": float(np.median(perplexities))}

    def _value_drops(self, episodes: Sequence[PlayedEpisode], bot: ActorCritic) -> list[float]:
        """Return how far each utterance lowered the bot's value. The last value is its return."""
        steps = [turn.bot_steps[0] for episode in episodes for turn in episode.turns[:-1]]
        estimates = iter(bot.values(Batch.of(steps).observations).tolist() if steps else ())
        drops = []
        for episode in episodes:
            between = [next(estimates) for _ in episode.turns[:-1]]
            values = [self.max_return, *between, episode.bot_return]
            drops += [before - after for before, after in pairwise(values)]
        return drops


def _scaled(name: str, term: np.ndarray) -> np.ndarray:
    """Divide a term by its standard deviation, and weight it.

    Diversity and fluency are also centred, or they would reward simply asking more questions.
    """
    centre = np.nanmean(term) if name in ("diversity", "fluency") else 0.0
    return np.asarray(WEIGHTS[name] * np.nan_to_num(term - centre) / max(np.nanstd(term), 0.01))
