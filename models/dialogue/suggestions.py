"""The policy as a tool: which relation a question means, for a bot that holds its own dialogue."""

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
    relation: str
    label: str
    entity: str | None
    confidence: float
    """What is missing from 1 over all candidates is the chance that none is right."""
    examples: tuple[str, ...]
    """Those that the relation was declared with."""
    path: tuple[str, ...]


@dataclass(frozen=True)
class Suggestion:
    action: str
    """`answer` with the first candidate, `clarify` among three, `ask_slot` or `hand_off`."""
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
    """`names` are the entity's, so that it can be masked."""
    text = checked_text(text)
    interpreter = Interpreter(context, at)
    if relations is None:
        found = interpreter.question(text, entity)
    else:
        candidate = Candidate(
            Entity(entity or ""), tuple(dict.fromkeys(relations)), locate(text, names)
        )
        found = interpreter.among(text, candidate)

    manager = DialogueManager.having(context, interpreter, found)
    allowed = [each for each in manager.allowed() if each.kind != "retrieve_entity"]
    kind = context.head.choose(manager.situation(), allowed)[0].kind
    ranked = [
        Ranked(
            each.relation,
            context.taxonomy[each.key].title,
            next(iter(each.query.entities), None) or None,
            round(each.probability, 4),
            context.taxonomy[each.relation].examples,
            each.path,
        )
        for each in found.belief.readings[:MAX_RANKED]
        if each.path
    ]
    action = "answer" if kind == "retrieve_relation" else kind
    if action == "answer" and not found.belief.readings[0].path:
        action = "hand_off"  # it asks about no relation, as "how many phones?" does
    return Suggestion(action, ranked, text[slice(*found.mention)] or None, context.bundle.version)
