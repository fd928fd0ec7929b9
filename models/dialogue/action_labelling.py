"""Labelling the turns of an imported log with actions, from what its bot did and said."""

import re
from collections.abc import Mapping
from typing import Any

from pliant.models.embeddings import NgramEncoder, embed, unit
from pliant.models.policy.actions import ActionKind

_SEED_RESPONSES: dict[ActionKind, tuple[str, ...]] = {
    "hand_off": (
        "I can't answer that, so I'll pass you to a person",
        "sorry, I don't know. Let me transfer you to an agent",
        "a colleague from our support team will take over",
        "抱歉，我无法回答，正在为您转接人工客服",
    ),
    "clarify": ("which do you mean? did you mean this or that?", "您是指哪一个？这个还是那个？"),
    "ask_slot": (
        "which one is it about? please tell me the name",
        "what is the name of the product or model?",
        "请问您想了解哪一款？请告诉我名称或型号",
    ),
    "answer": ("it is 12. The price of it is 20. It was made by them", "它的价格是20元，有的"),
}
_HAND_OFF = re.compile(
    r"\b(?:transfer|connect|pass|hand|put)\w* you\b|\b(?:human|live) agent\b|转接?人工|人工客服",
    re.I,
)
_OFFERS = re.compile(r"\byou mean\b|\(1\)|\bor\b[^.]*\?|是指|还是", re.I)
_ASKS = re.compile(r"[?？]")


def by_rule(turn: Mapping[str, Any]) -> ActionKind | None:
    """Return the action that a turn's fields or wording clearly show, or else None.

    >>> by_rule({"response": "Did you mean the Birch 3?"}), by_rule({"relation": "price"})
    ('clarify', 'retrieve_relation')
    """
    response = _response_of(turn)
    if turn.get("options"):
        return "clarify"
    if not response and turn.get("relation"):
        return "retrieve_relation"
    if not response:
        return "retrieve_entity" if "results" in turn or turn.get("entity") else None
    if turn.get("results"):
        return "answer"
    if _HAND_OFF.search(response):
        return "hand_off"
    return "clarify" if _ASKS.search(response) and _OFFERS.search(response) else None


def _response_of(turn: Mapping[str, Any]) -> str:
    response = turn.get("response")
    return response[:500].strip() if isinstance(response, str) else ""


class Labeller:
    """Labels by rule, or else with a nearest-centroid classifier on the response's n-grams."""

    def __init__(self) -> None:
        self._sums = {
            kind: embed(texts, NgramEncoder()).sum(axis=0)
            for kind, texts in _SEED_RESPONSES.items()
        }

    def label(self, turn: Mapping[str, Any]) -> ActionKind | None:
        """Return a turn's action. One that is given, or found by rule, also updates a centroid."""
        action, response = turn.get("action") or by_rule(turn), _response_of(turn)
        if not response:
            return action
        (features,) = embed([response], NgramEncoder())
        if action is None:
            is_question = bool(_ASKS.search(response))
            kinds = [kind for kind in self._sums if not (is_question and kind == "answer")]
            return max(kinds, key=lambda kind: float(unit(self._sums[kind]) @ features))
        if isinstance(action, str) and action in self._sums:
            self._sums[action] += features
        return action
