"""The scripted test user, who follows fixed rules and is never trained against.

It measures whether adversarial training carries over to another user. So it must share no wording
or strategy with the adversarial user, which an import contract checks.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.reply import Option
from pliant.models.dialogue.simulated_user import BOT_QUESTIONS
from pliant.models.graph.elements import Entity
from pliant.models.policy.actions import Head
from pliant.models.text import is_chinese
from pliant.models.training.policy.cross_fitting import CrossFitting
from pliant.models.training.policy.simulation import context_for
from pliant.models.training.policy.user_goals import Goal

_NAMINGS = (*["as_logged"] * 4, *["mistyped"] * 2, *["last_word"] * 2, "shortened", "pronoun")

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEXT_KEY = {
    key: row[n + 1] if n + 1 < len(row) else row[n - 1]
    for row in _KEYBOARD
    for n, key in enumerate(row)
}


class _Phrases(NamedTuple):
    pronoun: str
    give_name: str
    correct_name: str
    refuse: str
    picks: tuple[str, ...]


_ENGLISH_PICKS = ("the first one", "the second one", "the third one")
_ENGLISH = _Phrases("this one", "It's called {}", "I mean {}", "neither", _ENGLISH_PICKS)
_CHINESE = _Phrases("这个", "叫{}", "我说的是{}", "不对", ("第一个", "第二个", "第三个"))


class ScriptedResult(NamedTuple):
    is_right: bool
    is_wrong: bool
    bot_return: float
    utterances: int


class ScriptedUser:
    """A user with one goal, who answers one to three of the bot's questions and then leaves."""

    def __init__(self, goal: Goal, entity: Entity, seed: int) -> None:
        rng = random.Random(f"{seed} {goal.question}")
        naming, self._patience = rng.choice(_NAMINGS), rng.randint(1, 3)
        self._goal, self._title = goal, entity.title
        self._phrases = _CHINESE if is_chinese(goal.question) else _ENGLISH
        name = {
            "as_logged": goal.name,
            "mistyped": _mistyped(goal.name, rng),
            "last_word": goal.name.split()[-1],
            "shortened": min(entity.aliases, key=len, default=" ".join(goal.name.split()[:2])),
            "pronoun": self._phrases.pronoun,
        }[naming]
        self._question = goal.question.replace(goal.name, name, 1)

    def play(self, cross_fitting: CrossFitting, head: Head) -> ScriptedResult:
        goal, at = self._goal, cross_fitting.at
        context = context_for(cross_fitting.context_of(goal), goal)
        manager = DialogueManager(replace(context, head=head))
        reply, utterances = manager.say(self._question, at), 1
        while reply.action in BOT_QUESTIONS and utterances <= self._patience:
            reply, utterances = manager.say(self._answer(reply.options), at), utterances + 1
        outcome = "abandoned" if reply.action in BOT_QUESTIONS else reply.action
        is_right = goal.is_answered_by(reply)
        earned = cross_fitting.returns.return_of(manager.turns, outcome, float(is_right))
        return ScriptedResult(is_right, outcome == "answer" and not is_right, earned, utterances)

    def _answer(self, options: Sequence[Option]) -> str:
        if not options:
            return self._phrases.give_name.format(self._title)
        if meant := self._goal.pick(options):
            return self._phrases.picks[options.index(meant)]
        if self._goal.is_entity_among(options):
            return self._phrases.refuse
        return self._phrases.correct_name.format(self._title)


def _mistyped(name: str, rng: random.Random) -> str:
    """Replace one letter in eight with its neighbour on the keyboard."""
    letters, indices = list(name), [n for n, letter in enumerate(name) if letter in _NEXT_KEY]
    for index in rng.sample(indices, math.ceil(len(indices) / 8)):
        letters[index] = _NEXT_KEY[letters[index]]
    return "".join(letters)
