"""How a simulated user answers the bot's questions, in training, benchmarks and the demo.

A simulated user knows what a person would not: the ids of the entity and the relations that it
wants, and the ids behind each option. It never reads an option's label, so it picks rightly even
where a label is as obscure as "LT_DAYS". Success after a clarification is therefore optimistic.
Only the answers to the first utterance owe nothing to that knowledge.
"""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

import msgspec

from pliant.models.dialogue.reply import Option, Reply
from pliant.models.graph.paths import path_key
from pliant.models.query.query import Query, as_lookup

BOT_QUESTIONS = ("clarify", "ask_slot")


class Conversation(Protocol):
    def say(self, text: str) -> Reply: ...

    def choose(self, option: Option | None) -> Reply: ...


class Meaning(NamedTuple):
    entity: str
    label: str
    """The `path_key` of the relations."""


def meanings_of(options: Sequence[Option]) -> list[Meaning]:
    """Return what each option of one clarification stands for.

    An option omits the entity or the relation if all the options share it. That part may still be
    wrong, so it is filled in from the first option's query.
    """
    if not options:
        return []
    first = options[0]
    lookup = as_lookup(msgspec.convert(first.query, Query)) if first.query else None
    entity, path = lookup or (first.entity or "", ())
    shared = Meaning(entity, _label_of(first) or path_key(path))
    return [
        Meaning(option.entity or shared.entity, _label_of(option) or shared.label)
        for option in options
    ]


def intended_option(
    options: Sequence[Option], entities: Collection[str | None], label: str | None
) -> Option | None:
    """Return the first option that asks for `label` of one of the entities, if there is any."""
    for option, meaning in zip(options, meanings_of(options), strict=True):
        if meaning.entity in entities and meaning.label == label:
            return option
    return None


def converse(
    dialogue: Conversation,
    question: str,
    name: str,
    pick: Callable[[Sequence[Option]], Option | None],
    patience: float = math.inf,
) -> list[Reply]:
    """Ask a question, answer up to `patience` questions of the bot, and return all its replies.

    Offered options, the user takes what `pick` returns. Asked for the entity, it says `name`.
    """
    replies = [dialogue.say(question)]
    while replies[-1].action in BOT_QUESTIONS and len(replies) <= patience:
        options = replies[-1].options
        replies.append(dialogue.choose(pick(options)) if options else dialogue.say(name))
    return replies


def _label_of(option: Option) -> str | None:
    return path_key(option.path) if option.path else option.relation
