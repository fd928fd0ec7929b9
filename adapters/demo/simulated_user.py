"""A simulated user, who knows what they want and talks to a real Bot."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from pliant.adapters.bot import Dialogue
from pliant.models.dialogue.reply import Reply


class Need(NamedTuple):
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
    """Ask, and put up with `patience` questions in return."""
    replies = [dialogue.say(need.question)]
    while replies[-1].action in ("clarify", "ask_slot") and len(replies) <= patience:
        if options := replies[-1].options:
            meant = [
                option
                for option in options
                if (option.entity or need.entity, option.relation or need.relation)
                == (need.entity, need.relation)
            ]
            replies.append(dialogue.choose(meant[0] if meant else None))
        else:
            replies.append(dialogue.say(need.name))
    if replies[-1].action == "answer":
        return Outcome("right" if set(replies[-1].answers) == need.answers else "wrong", replies)
    return Outcome("handed_off" if replies[-1].action == "hand_off" else "abandoned", replies)


def react(dialogue: Dialogue, need: Need, outcome: Outcome) -> None:
    """The user rates an answer. After a hand-off, the person who took over says what was meant."""
    if outcome.result == "handed_off":
        dialogue.feedback(source="agent", entity=need.entity, relation=need.relation)
    elif outcome.result != "abandoned":
        dialogue.feedback(success=outcome.result == "right")


def as_past_dialogues(needs: Iterable[Need]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Turns and feedback, as if some bot had once answered each question well."""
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
