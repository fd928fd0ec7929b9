"""What the sparring user is paid for each utterance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pliant.models.embeddings import Encoder, Vectors, embed, unit
from pliant.models.training.adversarial.episodes import Bout
from pliant.models.training.adversarial.ppo import Batch, Player

WEIGHTS = {"diversity": 0.4, "difficulty": 0.5, "fluency": 0.3, "obstruction": 0.1}
RECENT = 8

_CLUMSY = 200  # a perplexity

Perplexities = Callable[[Sequence[str]], list[float]]


def fluency(perplexity: float) -> float:
    """
    >>> [round(fluency(each), 2) for each in (50, 200, 800)]
    [0.88, 0.0, -0.88]
    """
    return math.tanh(math.log(_CLUMSY / perplexity))


def diversities(vectors: Vectors) -> list[float]:
    """Of unit vectors in the order said: 1 less the mean cosine to the last few."""
    return [
        1 - float((vectors[max(0, n - RECENT) : n] @ vector).mean()) if n else 1.0
        for n, vector in enumerate(vectors)
    ]


@dataclass(frozen=True)
class Paymaster:
    encoder: Encoder
    perplexities: Perplexities
    at_best: float
    """The bot's value before anything is said."""

    def pay(self, bouts: Sequence[Bout], bot: Player) -> dict[str, float]:
        """Set the user's rewards. Returns each term's mean before scaling, and the perplexity.

        Only questions are judged as language: "2" is a fine reply and a poor sentence.
        """
        exchanges = [each for bout in bouts for each in bout.exchanges]
        questions = {
            n: each.said.text
            for n, each in enumerate(exchanges)
            if each.said and each.said.text and each.said.is_question
        }
        texts = list(questions.values())
        perplexities = self.perplexities(texts)
        terms = {name: np.full(len(exchanges), np.nan) for name in WEIGHTS}
        terms["diversity"][list(questions)] = diversities(unit(embed(texts, self.encoder)))
        terms["fluency"][list(questions)] = [fluency(each) for each in perplexities]
        terms["difficulty"][:] = _falls(bouts, bot, self.at_best)
        terms["obstruction"][:] = [
            each is not bout.exchanges[-1] or bout.result != "right"
            for bout in bouts
            for each in bout.exchanges
        ]
        rewards = np.sum([_weighed(*each) for each in terms.items()], axis=0)
        for exchange, reward in zip(exchanges, rewards.tolist(), strict=True):
            exchange.user[-1].reward = reward
        means = {name: float(np.nanmean(each)) for name, each in terms.items()}
        return means | {"perplexity": float(np.median(perplexities))}


def _falls(bouts: Sequence[Bout], bot: Player, at_best: float) -> list[float]:
    """Of the value of the bot's state over each utterance. The last falls to what it earned."""
    firsts = [each.bot[0] for bout in bouts for each in bout.exchanges[:-1]]
    values = iter(bot.values(Batch.of(firsts).seen).tolist() if firsts else ())
    return [
        before - after
        for bout in bouts
        for before, after in pairwise(
            [at_best, *(next(values) for _ in bout.exchanges[:-1]), bout.earned]
        )
    ]


def _weighed(name: str, term: np.ndarray) -> np.ndarray:
    """In units of its spread. The terms for style are centred, lest they pay for a mere count."""
    centre = np.nanmean(term) if name in ("diversity", "fluency") else 0.0
    return np.asarray(WEIGHTS[name] * np.nan_to_num(term - centre) / max(np.nanstd(term), 0.01))
