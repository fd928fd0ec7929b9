"""The adversarial user, who looks for the questions about a graph that the parser gets wrong.

It picks a form of query, a relation and a style of wording, each by a softmax policy that it trains
by policy gradient. The templates fill in the rest at random. It also drafts several questions for
each that it asks, and prefers those with a high reward.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import unit
from pliant.models.nlu.search import log_softmax
from pliant.models.text import words
from pliant.models.training.adversarial.user_rewards import (
    WEIGHTS,
    Perplexities,
    diversities,
    fluency,
)
from pliant.models.training.parser.example_maker import ExampleMaker
from pliant.models.training.parser.examples import Example
from pliant.models.training.questions import lookups, records
from pliant.models.training.questions.drafts import Draft, Style, Twist
from pliant.models.training.questions.sample import Sample
from pliant.models.training.questions.templates import UnsuitableError
from pliant.models.training.questions.world import World
from pliant.models.training.questions.writer import FORMS, write

_FORMS = {form: weight for form, weight in FORMS.items() if form is not lookups.absent_hop}
_FORMS |= {lookups.record_lookup: 40, records.by_record_count: 9}
_TWISTS: tuple[Twist | None, ...] = (*[None] * 22, "pronoun", "unknown name", "unknown name")
_STYLES: dict[Style, int] = {"plain": 74, "slips": 15, "chat": 11}
_READ_FOR_FLUENCY = 96  # of a round's questions, since the language model is slow
_ATTEMPTS_PER_QUESTION = 200

Floats = NDArray[np.float64]


class Question(NamedTuple):
    sample: Sample
    example: Example
    form: int
    relation: int
    style: int
    """With `form` and `relation`, the places of the user's picks."""


class Attempts(NamedTuple):
    """How the parser does on some questions."""

    probabilities: Floats
    """Of the right query."""
    is_wrong: NDArray[np.bool]
    """Whether it would rather take another action at some step."""


class Temperament(NamedTuple):
    """How adversarial a user is."""

    drafts: int = 3
    """For each question that it asks."""
    temperature: float = 0.6
    """The lower, the more it prefers the drafts with a high reward."""
    step: float = 0.4


RANDOM = Temperament(drafts=1, step=0)


class AdversarialUser:
    def __init__(
        self,
        world: World,
        maker: ExampleMaker,
        perplexities: Perplexities,
        temperament: Temperament,
        seed: int,
    ) -> None:
        self._world, self._maker, self._perplexities = world, maker, perplexities
        self._temperament = temperament
        self._rng, self._generator = Random(seed), np.random.default_rng(seed)
        self._logits = [
            np.log(list(_FORMS.values())),
            np.zeros(len(world.sides)),
            np.log(list(_STYLES.values())),
        ]

    def draft(self, count: int) -> list[Question]:
        """Write questions as the policies stand. A very small graph may yield fewer."""
        forms, sides, styles = list(_FORMS), self._world.sides, list(_STYLES)
        tries, questions = count * _ATTEMPTS_PER_QUESTION, list[Question]()
        picks = [np.exp(log_softmax(logits)).cumsum().tolist() for logits in self._logits]
        while len(questions) < count and (tries := tries - 1):
            form, side, style = (self._rng.choices(range(len(p)), cum_weights=p)[0] for p in picks)
            draft = Draft(
                self._world, self._rng, self._rng.choice(_TWISTS), sides[side], styles[style]
            )
            with suppress(UnsuitableError):
                sample = write(draft, forms[form])
                questions += [
                    Question(sample, e, form, side, style) for e in self._maker.examples([sample])
                ]
        return questions[:count]

    def ask(
        self, count: int, attempt: Callable[[Sequence[Example]], Attempts]
    ) -> tuple[list[Question], dict[str, float]]:
        """Return questions for the parser that `attempt` runs, and their mean reward terms.

        The user also learns from the rewards of all its drafts.
        """
        drafts, temperament = self.draft(count * self._temperament.drafts), self._temperament
        probabilities, is_wrong = attempt([question.example for question in drafts])
        texts, vector = [q.sample.question for q in drafts], self._maker.vectors.vector
        meanings = unit(np.stack([sum(map(vector, words(text) or [""])) for text in texts]))
        terms = {
            "difficulty": 1 - probabilities,
            "obstruction": is_wrong.astype(float),
            "diversity": np.array(diversities(meanings)),
        }
        rewards = np.sum([_scaled(name, term) for name, term in terms.items()], axis=0)
        noise = temperament.temperature * self._generator.gumbel(size=len(drafts))
        asked = self._generator.permutation(np.argsort(-(rewards + noise))[:count])
        read = asked[:_READ_FOR_FLUENCY]
        perplexities = self._perplexities([texts[n] for n in read])
        fluencies = np.array(list(map(fluency, perplexities)))
        self._learn(drafts, rewards)
        self._learn([drafts[n] for n in read], _scaled("fluency", fluencies))
        means = {name: float(term[asked].mean()) for name, term in terms.items()}
        means |= {"fluency": float(fluencies.mean()), "perplexity": float(np.median(perplexities))}
        return [drafts[n] for n in asked], means

    def _learn(self, drafts: Sequence[Question], rewards: Floats) -> None:
        """Take a natural policy gradient step: add each pick's mean advantage to its logit."""
        advantages = rewards - rewards.mean()
        picks = zip(*((q.form, q.relation, q.style) for q in drafts), strict=True)
        for logits, picked in zip(self._logits, picks, strict=True):
            totals, counts = (np.bincount(picked, w, len(logits)) for w in (advantages, None))
            logits += self._temperament.step * totals / (counts + 5)


def _scaled(name: str, term: Floats) -> Floats:
    return np.asarray(WEIGHTS[name] * (term - term.mean()) / max(float(term.std()), 0.01))
