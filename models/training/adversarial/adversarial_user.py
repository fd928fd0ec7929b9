"""The sparring user: its moves, and the three vows that keep every dialogue winnable.

1. It never picks a wrong option, nor refuses the right one.
2. Once it has been vague twice, it names its entity clearly.
3. It leaves only when it has named its entity and answered one more question.
"""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from pliant.models.dialogue.reply import Option, Reply
from pliant.models.nlu.belief import Reading
from pliant.models.text import is_chinese, words
from pliant.models.training.adversarial.perturbations import (
    CLEAR,
    NAMINGS,
    PHRASINGS,
    Naming,
    Phrasing,
    Wish,
)
from pliant.models.training.adversarial.ppo import Player, Step, blank_perceptron, perceptron

Answer = Literal["click", "number", "spell_out", "give_name", "correct", "leave"]
MOVES: tuple[str, ...] = (*PHRASINGS, *NAMINGS, *get_args(Answer))

_FEATURES = len(MOVES) + 11
_VAGUE_UTTERANCES = 2
_RATE = 0.003

Move = TypeVar("Move", bound=str)


class Utterance(NamedTuple):
    text: str | None
    """None for a click."""
    option: Option | None = None
    is_question: bool = False


def random_user() -> Player:
    """It makes every move that its vows allow equally often."""
    weights = blank_perceptron("moves", _FEATURES, len(MOVES))
    weights |= blank_perceptron("value", _FEATURES, 1)
    return Player(weights, partial(perceptron, "moves"), _RATE)


class User:
    """In one dialogue. Each decision is yielded as a step, for a player to fill in."""

    def __init__(self, wish: Wish) -> None:
        self.moves: list[str] = []
        self._wish = wish
        self._heard = [0.0] * 4  # of the bot's last question
        self._vague = 0
        self._clear = 0  # utterances since the entity was named, that one included

    def ask(self) -> Generator[Step, None, Utterance]:
        wish = self._wish
        phrasing: Phrasing = yield from self._decide(list(wish.wordings), "as_logged")
        naming: Naming = yield from self._decide(list(wish.names), wish.logged_naming)
        self._count(naming in CLEAR)
        return Utterance(wish.say(phrasing, naming), is_question=True)

    def answer(
        self, reply: Reply, leading: Reading | None
    ) -> Generator[Step, None, Utterance | None]:
        """None if it leaves."""
        wish = self._wish
        meant = next((each for each in reply.options if wish.goal.is_meant(each, leading)), None)
        about = leading and leading.entity
        is_its_entity = any((each.entity or about) == wish.goal.entity for each in reply.options)
        self._heard = [1, len(reply.options) / 3, meant is not None, is_its_entity]
        must_be_clear = bool(self._clear) or self._vague >= _VAGUE_UTTERANCES
        is_naming_due = must_be_clear and not self._clear
        answers: list[Answer] = []
        if meant or (reply.options and not is_naming_due):
            answers += ["click", "number", "spell_out"]
        if not meant:
            answers += ["give_name", "correct"]
        if self._clear > 1:
            answers.append("leave")

        answer = yield from self._decide(answers, answers[0])
        if answer == "leave":
            return None
        if answer == "correct":
            phrasing: Phrasing = yield from self._decide(list(wish.wordings), "as_logged")
            self._count(True)
            apology = self._in_words("sorry, I meant: ", "我是问")
            return Utterance(apology + wish.say(phrasing, "in_full"), is_question=True)
        if answer == "give_name":
            barred = set(NAMINGS) - set(CLEAR) if must_be_clear else {"unnamed"}
            naming: Naming = yield from self._decide(
                [each for each in wish.names if each not in barred], "in_full"
            )
            self._count(naming in CLEAR)
            return Utterance(wish.names[naming])
        self._count(meant is not None)
        if answer == "click":
            return Utterance(None, meant)
        if answer == "number":
            return Utterance(str(reply.options.index(meant) + 1) if meant else "no")
        return Utterance(meant.label if meant else self._in_words("none of those", "都不是"))

    def _count(self, is_clear: bool) -> None:
        self._clear += is_clear or self._clear > 0
        self._vague += not self._clear

    def _in_words(self, english: str, chinese: str) -> str:
        return chinese if is_chinese(self._wish.goal.question) else english

    def _decide(self, moves: Sequence[Move], habit: Move) -> Generator[Step, None, Move]:
        step = Step(self._seen(), [each in moves for each in MOVES], MOVES.index(habit))
        yield step
        self.moves.append(MOVES[step.choice])
        return next(each for each in moves if each == self.moves[-1])

    def _seen(self) -> np.ndarray:
        """Only what a user could know: its own words, and the bot's."""
        wish, name = self._wish, self._wish.names["in_full"]
        features = [
            *(each in self.moves for each in MOVES),
            *self._heard,
            self._vague / 2,
            self._clear / 2,
            len(words(name)) == 1,
            min(len(words(name)), 6) / 3,
            min(len(name), 30) / 15,
            len(wish.names.get("in_part", name)) / max(1, len(name)),
            min(len(words(wish.wordings["as_logged"])), 16) / 8,
        ]
        return np.array(features, np.float32)
