"""A simulated user who talks to a real `Bot`, for the demo, the benchmarks and the tests.

Unlike a person, this user picks options by their hidden ids (see `models.dialogue.simulated_user`),
and knows the exact right answer when rating one.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, NamedTuple

from pliant.adapters.dialogue import Dialogue
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.simulated_user import converse, intended_option


class Need(NamedTuple):
    """A one-hop question, with the ids that it asks about and the right answer."""

    question: str
    entity: str
    name: str
    relation: str
    answers: frozenset[str]


class Outcome(NamedTuple):
    result: Literal["right", "wrong", "handed_off", "abandoned"]
    replies: list[Reply]

    @property
    def is_right_at_once(self) -> bool:
        return self.result == "right" and len(self.replies) == 1


def ask(dialogue: Dialogue, need: Need, patience: int = 2) -> Outcome:
    """Ask the question, and answer up to `patience` of the bot's questions before leaving."""
    pick = partial(intended_option, entities=[need.entity], label=need.relation)
    replies = converse(dialogue, need.question, need.name, pick, patience)
    if replies[-1].action == "answer":
        is_right = set(map(str, replies[-1].answers)) == need.answers
        return Outcome("right" if is_right else "wrong", replies)
    return Outcome("handed_off" if replies[-1].action == "hand_off" else "abandoned", replies)


def react(dialogue: Dialogue, need: Need, outcome: Outcome) -> None:
    """Send feedback: the user's rating of an answer, or after a hand-off the label from staff."""
    if outcome.result == "handed_off":
        dialogue.feedback(source="agent", entity=need.entity, relation=need.relation)
    elif outcome.result != "abandoned":
        dialogue.feedback(success=outcome.result == "right")


def as_past_dialogues(needs: Iterable[Need]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Return turn and feedback events in which an earlier bot answered each question rightly."""
    turns, feedback = [], []
    for number, need in enumerate(needs):
        dialogue = {"dialogue": f"{need.relation}-{number}"}
        retrieval = {
            "entity": need.entity,
            "relation": need.relation,
            "results": sorted(need.answers),
        }
        turns += [
            dialogue
            | {"turn": 0, "action": "retrieve_relation", "text": need.question}
            | retrieval,
            dialogue | {"turn": 1, "action": "answer"},
        ]
        feedback.append(dialogue | {"success": True})
    return turns, feedback
