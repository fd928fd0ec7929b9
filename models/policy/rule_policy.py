"""Choosing the next action by thresholds."""

import math
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from pliant.models.nlu.belief import Belief, Reading
from pliant.models.policy.actions import Action, Situation
from pliant.models.relations.base_model import COLD_START_EXAMPLES

Share = Annotated[float, Meta(ge=0, le=1)]

_TUNED_SHARE = 0.9  # keeps wrong answers about as frequent as before the parser was fine-tuned


class RuleHead(Struct, frozen=True, forbid_unknown_fields=True):
    """Answers when sure, clarifies while the options are likely enough, and else hands off."""

    answer_above: Share = 0.72
    young_answer_above: Share = 0.85
    """Applies if a leading reading's classifier has fewer than `young_examples` examples.

    It is higher because a clarification gives that classifier a label, and a wrong answer does not.
    """
    young_examples: Annotated[int, Meta(ge=0)] = 4
    clarify_above: Share = 0.05
    max_clarifications: Annotated[int, Meta(ge=0)] = 2
    max_slot_questions: Annotated[int, Meta(ge=0)] = 1
    tuned_answer_above: Share | None = None
    """For a parser that was fine-tuned on 64 labels or more. By default 0.9 of `answer_above`."""
    young_bonus: Annotated[float, Meta(ge=0, le=10)] = 1.5
    """Added to the logit of a rival lookup with no examples, when deciding whether to answer.

    It fades as examples come. Without it, a well-trained classifier confidently takes the
    questions of a new sibling, which then never gets a label.
    """

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        by_preference = ("answer", "retrieve_relation", "ask_slot", "clarify", "hand_off")
        fitting = (action for action in allowed if self._fits(action, situation))
        return min(fitting, key=lambda action: by_preference.index(action.kind)), 1.0

    def _fits(self, action: Action, situation: Situation) -> bool:
        probability = sum(reading.probability for reading in action.readings)
        match action.kind:
            case "answer" | "retrieve_relation":
                if action.readings[0].is_tuned:
                    default = _TUNED_SHARE * self.answer_above
                    given = self.tuned_answer_above
                    return probability >= (default if given is None else given)
                probability /= self._optimistic_total(action.readings[0], situation.belief)
                contenders = (*action.readings, *situation.belief.readings[:2])
                if any(reading.examples < self.young_examples for reading in contenders):
                    return probability >= self.young_answer_above
                return probability >= self.answer_above
            case "ask_slot":
                lacks_entity = situation.belief.unknown_entity > 0.5
                return lacks_entity and situation.taken.count("ask_slot") < self.max_slot_questions
            case "clarify":
                has_budget = situation.taken.count("clarify") < self.max_clarifications
                return has_budget and probability >= self.clarify_above
        return action.kind == "hand_off"

    def _optimistic_total(self, chosen: Reading, belief: Belief) -> float:
        """Return the belief's sum after the lookups with fewer examples have got their bonus."""
        if not chosen.is_lookup:
            return 1.0
        own = self._bonus(chosen)
        rivals = (r for r in belief.readings if r.is_lookup and r.examples < chosen.examples)
        return 1 + sum(r.probability * math.expm1(self._bonus(r) - own) for r in rivals)

    def _bonus(self, reading: Reading) -> float:
        return self.young_bonus * COLD_START_EXAMPLES / (COLD_START_EXAMPLES + reading.examples)
