"""The shipped dialogue policy for whole queries: answer, ask about some part, or hand off.

A linear model estimates the return of each action, from features that are the same on every graph.
Features of the query's shape, and a hidden layer, did worse on graphs that it was not trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pliant.models.embeddings import Vectors
from pliant.models.nlu.belief import Reading
from pliant.models.policy.actions import Action, Head, Situation
from pliant.models.policy.clarifications import MAX_OPTIONS

CHOICES = ("retrieve_relation", "clarify", "hand_off")
"""The kinds of action that are scored. A retrieval is always followed by its answer."""
FEATURES = 5

_LEAST_TO_ANSWER = 0.6  # the most that a reading has if it may be offered, but not answered
_LEAST_TO_OFFER = 0.05
_MAX_CLARIFICATIONS = 2


def is_for_query_policy(situation: Situation) -> bool:
    """Whether the likeliest reading is of the kind that the policy was trained on.

    Lookups depend on the relation classifiers, and a fine-tuned parser has another confidence.
    """
    belief = situation.belief
    if not belief.readings or belief.unknown_entity > 0.5:
        return False
    best, *others = belief.readings[:MAX_OPTIONS]
    has_taught_rival = any(other.is_lookup and other.examples for other in others)
    return not (best.is_lookup or best.is_tuned or has_taught_rival)


def open_actions(situation: Situation, allowed: Sequence[Action]) -> list[Action]:
    """Return the actions to score. No training can make it guess, or ignore the user's pick."""
    best, may_ask = (
        situation.belief.readings[0],
        situation.taken.count("clarify") < _MAX_CLARIFICATIONS,
    )
    answer = Action("retrieve_relation", (best,))
    answers = [answer] if best.probability > _LEAST_TO_ANSWER and answer in allowed else []
    if answers and situation.confirmed:
        return answers
    questions = [
        action
        for action in allowed
        if action.kind == "clarify" and may_ask and _total(action.readings) >= _LEAST_TO_OFFER
    ]
    return [*answers, *questions, Action("hand_off")]


def action_features(situation: Situation, actions: Sequence[Action]) -> Vectors:
    """Return shape (actions, len(CHOICES) * FEATURES), with zeros for the other kinds of action.

    The features are a constant, the number of questions so far, the probability of the likeliest
    reading, that of all the options, and the number of options.
    """
    state = (1.0, situation.taken.count("clarify"), situation.belief.readings[0].probability)
    rows = np.zeros((len(actions), len(CHOICES), FEATURES), np.float32)
    for row, action in zip(rows, actions, strict=True):
        offered = action.readings if action.kind == "clarify" else ()
        row[CHOICES.index(action.kind)] = (*state, _total(offered), len(offered) / MAX_OPTIONS)
    return rows.reshape(len(actions), -1)


@dataclass(frozen=True)
class QueryHead:
    """Takes the action with the highest estimated return, and leaves the rest to `otherwise`."""

    weights: Vectors
    otherwise: Head

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        if not is_for_query_policy(situation):
            return self.otherwise.choose(situation, allowed)
        if answer := next((action for action in allowed if action.kind == "answer"), None):
            return answer, 1.0
        actions = open_actions(situation, allowed)
        values = action_features(situation, actions) @ self.weights
        return actions[int(values.argmax())], 1.0


def _total(readings: Sequence[Reading]) -> float:
    return sum(reading.probability for reading in readings)
