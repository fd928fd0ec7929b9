"""The independent user. It follows rules, learns nothing, and is never trained against.

It must share no behaviour with the sparring user, and an import contract sees to that.
"""

import random
from dataclasses import replace
from typing import NamedTuple

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.reply import Reply
from pliant.models.graph.elements import Entity
from pliant.models.nlu.belief import Reading
from pliant.models.policy.actions import Head
from pliant.models.text import is_chinese
from pliant.models.time import Instant
from pliant.models.training.policy.simulation import ReturnModel, context_for
from pliant.models.training.policy.user_goals import Goal

_HABITS = (*["careful"] * 4, *["fat-fingered"] * 2, *["familiar"] * 2, "brisk", "absent-minded")

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEXT_KEY = {
    key: row[n + 1] if n + 1 < len(row) else row[n - 1]
    for row in _KEYBOARD
    for n, key in enumerate(row)
}
_LINES = {
    False: ("this one", "It's called {}", "I mean {}", "neither", "the {} one"),
    True: ("这个", "叫{}", "我说的是{}", "不对", "第{}个"),
}
_PLACES = {False: ("first", "second", "third"), True: ("一", "二", "三")}


class Mark(NamedTuple):
    is_right: bool
    is_wrong: bool
    earned: float
    utterances: int


class Examiner:
    """One person with one question, who puts up with one to three questions in return."""

    def __init__(self, goal: Goal, entity: Entity, sitting: int = 0) -> None:
        chance = random.Random(f"{sitting} {goal.question}")
        habit, self._goal = chance.choice(_HABITS), goal
        self._patience = chance.randint(1, 3)
        self._title, is_zh = entity.title, is_chinese(goal.question)
        this, self._called, self._mean, self._neither, self._place = _LINES[is_zh]
        self._places = _PLACES[is_zh]
        name = {
            "careful": goal.name,
            "fat-fingered": _mistyped(goal.name, chance),
            "familiar": goal.name.split()[-1],
            "brisk": min(entity.aliases, key=len, default=" ".join(goal.name.split()[:2])),
            "absent-minded": this,
        }[habit]
        self._question = goal.question.replace(goal.name, name, 1)

    def examine(
        self, context: DialogueContext, head: Head, returns: ReturnModel, at: Instant
    ) -> Mark:
        manager, utterances = (
            DialogueManager(replace(context_for(context, self._goal), head=head)),
            1,
        )
        reply = manager.say(self._question, at)
        while reply.action in ("clarify", "ask_slot"):
            if utterances > self._patience:
                return Mark(False, False, returns.return_of(manager.turns, "abandoned"), utterances)
            reply = manager.say(self._answer(reply, manager.leading), at)
            utterances += 1
        is_right = self._goal.is_answered_by(reply)
        earned = returns.return_of(manager.turns, reply.action, float(is_right))
        return Mark(is_right, reply.action == "answer" and not is_right, earned, utterances)

    def _answer(self, reply: Reply, leading: Reading | None) -> str:
        if not reply.options:
            return self._called.format(self._title)
        for place, option in zip(self._places, reply.options, strict=False):
            if self._goal.is_meant(option, leading):
                return self._place.format(place)
        about = leading and leading.entity
        if any((option.entity or about) == self._goal.entity for option in reply.options):
            return self._neither
        return self._mean.format(self._title)


def _mistyped(name: str, chance: random.Random) -> str:
    """One letter in each eight is its neighbour on the keyboard."""
    letters, places = list(name), [n for n, each in enumerate(name) if each in _NEXT_KEY]
    for place in chance.sample(places, -(-len(places) // 8)):
        letters[place] = _NEXT_KEY[letters[place]]
    return "".join(letters)
