"""Ranking the relations that a question may mean, for a bot that conducts its own dialogues."""

from collections.abc import Sequence
from dataclasses import dataclass

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.turns import checked_text
from pliant.models.dialogue.understanding import Interpreter
from pliant.models.graph.elements import Entity
from pliant.models.graph.entity_linking import locate
from pliant.models.graph.view import Candidate
from pliant.models.time import Instant

MAX_RANKED = 10


@dataclass(frozen=True)
class Ranked:
    """One candidate of a `Suggestion`.

    Attributes:
        relation: The id of the last hop's relation.
        label: The label of the relation, or of the whole path.
        entity: The entity that the path starts from, if one is known.
        confidence: The probability. What all candidates leave of 1 is that none is right.
        examples: The example questions that the relation was declared with.
        path: The relation of each hop.
    """

    relation: str
    label: str
    entity: str | None
    confidence: float
    examples: tuple[str, ...]
    path: tuple[str, ...]


@dataclass(frozen=True)
class Suggestion:
    """What Pliant would do first with a question. `Bot.suggest` has an example.

    Attributes:
        action: `answer` with the first candidate, `clarify` among the first three, `ask_slot` or
            `hand_off`.
        candidates: Up to ten, likeliest first. Each has a `relation`, `label`, `entity`,
            `confidence`, `examples` and `path`.
        mention: The words of the question that name the entity, if any do.
        version: The policy version that was used.
    """

    action: str
    candidates: list[Ranked]
    mention: str | None
    version: int


def suggest(
    context: DialogueContext,
    text: str,
    at: Instant,
    entity: str | None = None,
    names: Sequence[str] = (),
    relations: Sequence[str] | None = None,
) -> Suggestion:
    """Do the work of `Bot.suggest`. `names` are those of `entity`, to be masked in the text."""
    text = checked_text(text)
    interpreter = Interpreter(context, at)
    if relations is None:
        found = interpreter.question(text, entity)
    else:
        candidate = Candidate(
            Entity(entity or ""), tuple(dict.fromkeys(relations)), locate(text, names)
        )
        found = interpreter.rank_relations(text, candidate)

    manager = DialogueManager.after_question(context, interpreter, found)
    allowed = [action for action in manager.allowed() if action.kind != "retrieve_entity"]
    kind = context.head.choose(manager.situation(), allowed)[0].kind
    ranked = [
        Ranked(
            reading.relation,
            context.taxonomy[reading.key].title,
            next(iter(reading.query.entities), None) or None,
            round(reading.probability, 4),
            context.taxonomy[reading.relation].examples,
            reading.path,
        )
        for reading in found.belief.readings[:MAX_RANKED]
        if reading.path
    ]
    action = "answer" if kind == "retrieve_relation" else kind
    if action == "answer" and not found.belief.readings[0].path:
        action = "hand_off"  # a question such as "how many phones?" has no relation to suggest
    return Suggestion(action, ranked, text[slice(*found.mention)] or None, context.bundle.version)
