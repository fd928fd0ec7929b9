"""The adversarial user: its moves, and three constraints that let the bot win every dialogue.

1. The user never picks a wrong option, nor refuses the right one.
2. After two vague utterances, the user names its entity clearly.
3. The user leaves only after it has named its entity and answered one more question.
"""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from pliant.models.dialogue.reply import Option
from pliant.models.text import is_chinese, words
from pliant.models.training.adversarial.perturbations import (
    CLEAR_NAMINGS,
    NAMINGS,
    PHRASINGS,
    GoalVariants,
    Naming,
    Phrasing,
)
from pliant.models.training.adversarial.ppo import ActorCritic, Step, mlp, new_mlp

Answer = Literal["click", "number", "spell_out", "give_name", "correct", "leave"]
MOVES: tuple[str, ...] = (*PHRASINGS, *NAMINGS, *get_args(Answer))

_FEATURES = len(MOVES) + 11
_MAX_VAGUE_UTTERANCES = 2
_LEARNING_RATE = 0.003

Move = TypeVar("Move", bound=str)


class Utterance(NamedTuple):
    text: str | None
    """None for a click on `option`, or on "none of these" if that is None too."""
    option: Option | None = None
    is_question: bool = False


def random_user() -> ActorCritic:
    """Return an untrained user policy, which is uniform over the allowed moves."""
    weights = new_mlp("moves", _FEATURES, len(MOVES)) | new_mlp("value", _FEATURES, 1)
    return ActorCritic(weights, partial(mlp, "moves"), _LEARNING_RATE)


class AdversarialUser:
    """One dialogue's user. It yields a `Step` for each move, whose action the caller sets."""

    def __init__(self, variants: GoalVariants) -> None:
        self.moves: list[str] = []
        self._variants = variants
        self._bot_question = [0.0] * 4  # features of the bot's last question
        self._vague = 0  # utterances before the entity was named clearly
        self._clear = 0  # utterances from then on

    def ask(self) -> Generator[Step, None, Utterance]:
        variants = self._variants
        phrasing: Phrasing = yield from self._decide(list(variants.wordings), "as_logged")
        naming: Naming = yield from self._decide(list(variants.names), variants.logged_naming)
        self._count_utterance(naming in CLEAR_NAMINGS)
        return Utterance(variants.question(phrasing, naming), is_question=True)

    def answer(self, options: Sequence[Option]) -> Generator[Step, None, Utterance | None]:
        """Respond to options, or to a request for the name if there are none. None means leave."""
        variants, goal = self._variants, self._variants.goal
        meant = goal.pick(options)
        self._bot_question = [1, len(options) / 3, meant is not None, goal.is_entity_among(options)]
        is_naming_due = not self._clear and self._vague >= _MAX_VAGUE_UTTERANCES
        answers: list[Answer] = []
        if meant or (options and not is_naming_due):
            answers += ["click", "number", "spell_out"]
        if not meant:
            answers += ["give_name", "correct"]
        if self._clear > 1:
            answers.append("leave")

        answer = yield from self._decide(answers, answers[0])
        if answer == "leave":
            return None
        if answer == "correct":
            phrasing: Phrasing = yield from self._decide(list(variants.wordings), "as_logged")
            self._count_utterance(is_clear=True)
            apology = self._localised("sorry, I meant: ", "我是问")
            return Utterance(apology + variants.question(phrasing, "in_full"), is_question=True)
        if answer == "give_name":
            namings: list[Naming] = [naming for naming in variants.names if naming != "unnamed"]
            if self._clear or is_naming_due:
                namings = [naming for naming in namings if naming in CLEAR_NAMINGS]
            naming: Naming = yield from self._decide(namings, "in_full")
            self._count_utterance(naming in CLEAR_NAMINGS)
            return Utterance(variants.names[naming])
        self._count_utterance(is_clear=meant is not None)
        if answer == "click":
            return Utterance(None, meant)
        if answer == "number":
            return Utterance(str(options.index(meant) + 1) if meant else "no")
        return Utterance(meant.label if meant else self._localised("none of those", "都不是"))

    def _count_utterance(self, is_clear: bool) -> None:
        if is_clear or self._clear:
            self._clear += 1
        else:
            self._vague += 1

    def _localised(self, english: str, chinese: str) -> str:
        return chinese if is_chinese(self._variants.goal.question) else english

    def _decide(self, moves: Sequence[Move], teacher_move: Move) -> Generator[Step, None, Move]:
        step = Step(self._observe(), [move in moves for move in MOVES], MOVES.index(teacher_move))
        yield step
        self.moves.append(MOVES[step.action])
        return next(move for move in moves if move == self.moves[-1])

    def _observe(self) -> np.ndarray:
        """Return features of the user's own words and the bot's, but none of the bot's belief."""
        variants, name = self._variants, self._variants.names["in_full"]
        features = [
            *(move in self.moves for move in MOVES),
            *self._bot_question,
            self._vague / 2,
            self._clear / 2,
            len(words(name)) == 1,
            min(len(words(name)), 6) / 3,
            min(len(name), 30) / 15,
            len(variants.names.get("in_part", name)) / max(1, len(name)),
            min(len(words(variants.wordings["as_logged"])), 16) / 8,
        ]
        return np.array(features, np.float32)
