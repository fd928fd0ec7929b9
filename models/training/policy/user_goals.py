"""What the user of a logged dialogue wanted, so that the dialogue can be played again."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from pliant.models.dialogue.reply import Option, Reply
from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import is_path, path_key
from pliant.models.graph.taxonomy import GENERAL, cluster_of
from pliant.models.nlu.belief import Reading
from pliant.models.policy.actions import ActionKind
from pliant.models.policy.neural_policy import head_task
from pliant.models.time import Instant

MAX_UTTERANCES = 10
"""A longer dialogue went astray, and teaches nothing."""
GOALS_A_HEAD = 64
"""A task gets a head of its own from this many dialogues."""

_MISHAP_SHARE = 0.015  # for each of the four


@dataclass(frozen=True)
class Goal:
    question: str
    name: str
    """The entity, as the user calls it."""
    entity: str | None
    label: str | None
    """None if nothing answers the question, so that it is best handed off."""
    task: str = ""
    time: Instant = 0
    logged: tuple[ActionKind, ...] = ()
    """The choices that the head is to imitate."""
    is_hidden: bool = False
    """Play it as if the graph lacked the label's facts."""

    def is_meant(self, option: Option, leading: Reading | None) -> bool:
        """What an option takes for granted is the leading reading's, and shows in its label."""
        about, asked = (leading.entity, leading.key) if leading else (None, None)
        key = path_key(option.path) if option.path else option.relation or asked
        is_entity = self.entity is not None and (option.entity or about) in (None, self.entity)
        return is_entity and key in (None, self.label)

    def is_answered_by(self, reply: Reply) -> bool:
        meant = (self.entity, self.label)
        return reply.action == "answer" and (reply.entity, path_key(reply.path)) == meant


def task_of(label: str | None, declared: Callable[[str], Relation | None]) -> str:
    """Return a head's task: the label's type of question, in its part of the graph."""
    type_ = "several_hops" if label and is_path(label) else "one_hop"
    return head_task(type_, cluster_of(label, declared) if label else GENERAL)


def choices_in(actions: Iterable[ActionKind]) -> tuple[ActionKind, ...]:
    """A bot looks for entities unasked, and takes several hops as one choice.

    >>> choices_in(["retrieve_entity", "clarify", "clarify", *["retrieve_relation"] * 2, "answer"])
    ('clarify', 'clarify', 'retrieve_relation', 'answer')
    """
    runs = groupby(action for action in actions if action != "retrieve_entity")
    return tuple(
        each for kind, run in runs for each in ([kind] if kind == "retrieve_relation" else run)
    )


def with_mishap(goal: Goal, chance: random.Random) -> Goal:
    """Labelled dialogues are those that could be answered. Live traffic also has the others."""
    name, slip = goal.name, chance.randrange(max(1, len(goal.name)))
    mishap = int(chance.random() / _MISHAP_SHARE)
    if mishap > 3 or not name or name not in goal.question:
        return goal
    said = (name, "it", name[:slip] + name[slip + 1 :], f"{name} {chance.randint(2, 99)}")[mishap]
    goal = replace(goal, question=goal.question.replace(name, said, 1), logged=())
    if mishap == 3:  # another model, which the graph lacks
        return replace(goal, name=said, entity=None, label=None)
    return replace(goal, is_hidden=mishap == 0)
