"""Computing a dialogue's rewards and retrieval limits from its turns, which must be in order."""

from collections.abc import Collection, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from pliant.models.dialogue.turns import REPEAT_LIMIT, RETRIEVALS, Turn

Weight = Annotated[float, Meta(ge=0, le=1000)]


class RewardWeights(Struct, frozen=True, forbid_unknown_fields=True):
    answer: Weight = 0.6
    brevity: Weight = 0.25
    novelty: Weight = 0.15
    wrong_cost: Weight = 1.0
    """At 0, a wrong answer would earn as much as a hand-off, so guessing would always pay."""
    abandoned_cost: Weight = 0.5
    turn_budget: Annotated[int, Meta(ge=1, le=50)] = 6


def process_rewards(turns: Sequence[Turn]) -> dict[int, float]:
    """Map each retrieval's turn number to the share of its results that are new."""
    seen: set[str] = set()
    rewards = {}
    for turn in turns:
        if turn.action in RETRIEVALS:
            results = set(turn.results or ())
            rewards[turn.turn] = len(results - seen) / len(results) if results else 0.0
            seen |= results
    return rewards


def exhausted_pairs(turns: Sequence[Turn]) -> list[tuple[str, str]]:
    """Return the (entity, relation) pairs that may not be retrieved again."""
    retrieved: dict[tuple[str, str], int] = {}
    for turn in turns:
        if turn.action in RETRIEVALS and turn.entity is not None and turn.relation is not None:
            pair = turn.entity, turn.relation
            retrieved[pair] = retrieved.get(pair, 0) + 1
    return [pair for pair, count in retrieved.items() if count >= REPEAT_LIMIT]


def count_utterances(turns: Sequence[Turn]) -> int:
    return len([turn for turn in turns if turn.text or turn.chosen is not None])


def f1(answered: Collection[str], gold: Collection[str]) -> float:
    total = len(set(answered)) + len(set(gold))
    return 2 * len(set(answered) & set(gold)) / total if total else 1.0


def dialogue_reward(
    turns: Sequence[Turn], outcome: str, quality: float | None, weights: RewardWeights
) -> float | None:
    """Return the outcome's reward, plus bonuses for brevity and for retrievals with new results.

    `quality` is the answer's F1. If it is None because nobody rated the answer, so is the reward.
    """
    if outcome == "answer":
        if quality is None:
            return None
        result = weights.answer * quality if quality else -weights.wrong_cost
    else:
        result = -weights.abandoned_cost if outcome == "abandoned" else 0.0
    brevity = max(0.0, 1 - count_utterances(turns) / weights.turn_budget)
    retrievals = list(process_rewards(turns).values())
    novelty = (len(retrievals) - retrievals.count(0)) / (len(retrievals) or 1)
    return round(result + weights.brevity * brevity + weights.novelty * novelty, 9)
