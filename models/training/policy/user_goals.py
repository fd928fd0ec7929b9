"""What the user of a logged dialogue wanted, so that the dialogue can be simulated."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.simulated_user import intended_option, meanings_of
from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import is_path, path_key
from pliant.models.graph.taxonomy import GENERAL, cluster_of
from pliant.models.policy.actions import ActionKind
from pliant.models.policy.neural_policy import head_task
from pliant.models.time import Instant

MAX_UTTERANCES = 10
"""Longer dialogues went wrong somewhere, and are not trained on."""
GOALS_PER_HEAD = 64
"""The number of dialogues from which a task gets a dialogue policy of its own."""

_NOISE_SHARE = 0.015  # of goals, for each of the four kinds of noise


@dataclass(frozen=True)
class Goal:
    question: str
    name: str
    """The entity, as the user calls it."""
    entity: str | None
    label: str | None
    """The `path_key` of the relations wanted. None if there is no answer, so a hand-off is best."""
    task: str = ""
    time: Instant = 0
    logged: tuple[ActionKind, ...] = ()
    """The logged bot's choices, for the policy to imitate."""
    hides_facts: bool = False
    """Whether to simulate the dialogue as if the graph lacked the label's facts."""

    def pick(self, options: Sequence[Option]) -> Option | None:
        """Return the option that this user means, or None to refuse them all."""
        return intended_option(options, [self.entity], self.label)

    def is_entity_among(self, options: Sequence[Option]) -> bool:
        return any(meaning.entity == self.entity for meaning in meanings_of(options))

    def is_answered_by(self, reply: Reply) -> bool:
        meant = (self.entity, self.label)
        return reply.action == "answer" and (reply.entity, path_key(reply.path)) == meant


def task_of(label: str | None, declared: Callable[[str], Relation | None]) -> str:
    """Return the id of the policy's task for a label: its question type and relation cluster."""
    type_ = "several_hops" if label and is_path(label) else "one_hop"
    return head_task(type_, cluster_of(label, declared) if label else GENERAL)


def choices_in(actions: Iterable[ActionKind]) -> tuple[ActionKind, ...]:
    """Return the logged actions that a policy chose. Entity searches and later hops are automatic.

    >>> choices_in(["retrieve_entity", "clarify", "clarify", *["retrieve_relation"] * 2, "answer"])
    ('clarify', 'clarify', 'retrieve_relation', 'answer')
    """
    choices: list[ActionKind] = []
    for kind, run in groupby(action for action in actions if action != "retrieve_entity"):
        choices += [kind] if kind == "retrieve_relation" else run
    return tuple(choices)


def with_noise(goal: Goal, rng: random.Random) -> Goal:
    """Return the goal unchanged, or rarely with one kind of noise (noise augmentation).

    Labelled dialogues are those that could be answered. Live traffic also has the others.
    """
    name, typo_at = goal.name, rng.randrange(max(1, len(goal.name)))
    kind = int(rng.random() / _NOISE_SHARE)
    if kind > 3 or not name or name not in goal.question:
        return goal

    def saying(words: str) -> Goal:
        return replace(goal, question=goal.question.replace(name, words, 1), logged=())

    unknown_name = f"{name} {rng.randint(2, 99)}"
    return (
        replace(saying(name), hides_facts=True),
        saying("it"),
        saying(name[:typo_at] + name[typo_at + 1 :]),
        replace(saying(unknown_name), name=unknown_name, entity=None, label=None),
    )[kind]
