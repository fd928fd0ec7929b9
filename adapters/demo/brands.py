"""The demo's second part: questions across two types, and a wording that staff teach."""

from importlib.resources import files

import msgspec
from msgspec import Struct

from pliant.adapters.bot import Bot
from pliant.adapters.demo.dataset import Events, id_of
from pliant.adapters.demo.simulated_user import Outcome
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.simulated_user import converse

Answers = list[str | int]


class Brands(Struct):
    """The contents of brands.yaml."""

    cities: dict[str, str]
    bikes: dict[str, tuple[str, int]]
    shown: list[str]
    taught: dict[str, Answers]
    unseen: dict[str, Answers]

    def deltas(self) -> Events:
        deltas: Events = []
        for brand, city in self.cities.items():
            deltas += [
                {"op": "entity", "entity": brand, "name": brand, "type": "brand"},
                {"op": "set", "subject": brand, "relation": "headquarters", "object": city},
            ]
        for bike, (brand, load) in self.bikes.items():
            about = {"op": "set", "subject": id_of(bike)}
            deltas += [
                {"op": "entity", "entity": id_of(bike), "name": bike, "type": "bike"},
                about | {"relation": "brand", "object": brand},
                about | {"relation": "MAX_LD", "value": load, "unit": "kg"},
            ]
        return deltas


def load_brands() -> Brands:
    return msgspec.yaml.decode((files(__package__) / "brands.yaml").read_bytes(), type=Brands)


def ask_for_answers(bot: Bot, question: str, answers: Answers) -> Outcome:
    """Ask a question. If offered options, run their queries and pick one with the right answer."""

    def is_right(reply: Reply) -> bool:
        return set(reply.names) == set(answers)

    dialogue = bot.start()
    replies = [dialogue.say(question)]
    if meant := [o for o in replies[0].options if o.query and is_right(bot.query(o.query))]:
        replies.append(dialogue.choose(meant[0]))
    if replies[-1].action != "answer":
        return Outcome("abandoned", replies)
    return Outcome("right" if is_right(replies[-1]) else "wrong", replies)


def hand_to_staff(bot: Bot, question: str, answers: Answers) -> None:
    """Turn down whatever the bot offers, and have staff give the answer."""
    dialogue = bot.start()
    converse(dialogue, question, name=question, pick=lambda _: None)
    dialogue.feedback(source="agent", answers=answers)
