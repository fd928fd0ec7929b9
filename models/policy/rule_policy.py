"""Choosing the next action by thresholds."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from pliant.models.policy.actions import Action, Situation

Share = Annotated[float, Meta(ge=0, le=1)]

_TUNED_SHARE = 0.9  # which keeps wrong answers about as frequent as before tuning


class RuleHead(Struct, frozen=True, forbid_unknown_fields=True):
    """Answer when sure, clarify while the options are promising, and else hand off."""

    answer_above: Share = 0.72
    young_answer_above: Share = 0.85
    """A confident wrong answer brings no label, so clarify more where a young row contends."""
    young_examples: Annotated[int, Meta(ge=0)] = 4
    clarify_above: Share = 0.05
    max_clarifications: Annotated[int, Meta(ge=0)] = 2
    max_slot_questions: Annotated[int, Meta(ge=0)] = 1
    tuned_answer_above: Share | None = None
    """For a parser that was fine-tuned on 64 labels or more. By default 0.9 of `answer_above`."""

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        by_preference = ("answer", "retrieve_relation", "ask_slot", "clarify", "hand_off")
        fitting = (action for action in allowed if self._fits(action, situation))
        return min(fitting, key=lambda action: by_preference.index(action.kind)), 1.0

    def _fits(self, action: Action, situation: Situation) -> bool:
        chance = sum(reading.probability for reading in action.readings)
        match action.kind:
            case "answer" | "retrieve_relation":
                if action.readings[0].is_tuned:
                    default = _TUNED_SHARE * self.answer_above
                    given = self.tuned_answer_above
                    return chance >= (default if given is None else given)
                contenders = (*action.readings, *situation.belief.readings[:2])
                young = any(each.examples < self.young_examples for each in contenders)
                return chance >= (self.young_answer_above if young else self.answer_above)
            case "ask_slot":
                lost = situation.belief.unknown_entity > 0.5
                return lost and situation.taken.count("ask_slot") < self.max_slot_questions
            case "clarify":
                has_budget = situation.taken.count("clarify") < self.max_clarifications
                return has_budget and chance >= self.clarify_above
        return action.kind == "hand_off"
