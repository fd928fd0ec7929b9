"""A logged dialogue as its user saw it. A turn holds no reply's text, so that is written anew."""

from collections.abc import Iterator, Sequence
from typing import Any

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.nlg.labels import option_label
from pliant.models.dialogue.option_matching import NONE_OF_THESE
from pliant.models.dialogue.turns import RETRIEVALS, Offer, Turn
from pliant.models.graph.paths import path_key
from pliant.models.query.validation import load_query


def transcript(turns: Sequence[Turn], context: DialogueContext) -> Iterator[dict[str, Any]]:
    """Yield each line's `speaker` and `text`, and the `options` of a clarification."""
    options: list[str] = []
    for place, turn in enumerate(turns):
        if turn.text:
            yield {"speaker": "user", "text": turn.text}
        elif turn.chosen == NONE_OF_THESE:
            yield {"speaker": "user", "text": "None of these"}
        elif turn.chosen is not None:
            is_known = 0 <= turn.chosen < len(options)
            text = options[turn.chosen] if is_known else f"Option {turn.chosen + 1}"
            yield {"speaker": "user", "text": text}
        if turn.action not in RETRIEVALS:
            options = [say_meaning(offer, context) or "?" for offer in turn.options or ()]
            yield {"speaker": "bot", "text": _say(turns[: place + 1], context), "options": options}


def say_answer(turns: Sequence[Turn], context: DialogueContext) -> tuple[str | None, str]:
    """Return what the last turn, an answer, understood and what it gave."""
    answer = turns[-1]
    last = next((turn for turn in reversed(turns) if turn.action in RETRIEVALS), answer)
    results = (last.results if answer.results is None else answer.results) or ()
    meant = Offer(
        answer.entity or last.entity, answer.relation or last.relation, answer.path, answer.query
    )
    if answer.query and load_query(answer.query).ask and results:
        question = say_meaning(meant, context)
        return question, context.templates.say_yes_or_no(
            question or "", results[0].lower() == "true"
        )
    titles = list(map(context.names(context.queryable()).title, results))
    said = context.templates.say_selection(titles) if titles else context.templates.nothing
    return say_meaning(meant, context), said


def say_meaning(meant: Offer, context: DialogueContext) -> str | None:
    names = context.names(context.queryable())
    if meant.query:
        return option_label(load_query(meant.query), names, context.templates)
    key = path_key(meant.path or ()) or meant.relation
    entity = meant.entity and names.title(meant.entity)
    relation = key and names.taxonomy[key].title
    if entity and relation:
        return context.templates.say_option(entity, relation)
    return entity or relation or None


def _say(turns: Sequence[Turn], context: DialogueContext) -> str:
    turn, templates = turns[-1], context.templates
    match turn.action:
        case "answer":
            understood, said = say_answer(turns, context)
            return templates.say_understood(understood, said) if understood else said
        case "clarify":
            return templates.say_clarification([]).strip()
        case "reply":
            return f"The stock reply {turn.reply}"
    return templates.ask_slot if turn.action == "ask_slot" else templates.hand_off
