"""Playing out every way in which one question's dialogue can go, on the real dialogue manager.

With all branches and their probabilities known, any policy's expected return is exact.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.nlg.contrast import GAP
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.rewards import RewardWeights, dialogue_reward
from pliant.models.embeddings import Vectors
from pliant.models.policy.actions import Action, Head, Situation
from pliant.models.time import Instant
from pliant.models.training.query_policy.option_reader import read_options

RESULTS = ("reward", "right", "wrong", "handed off", "left", "questions back")
"""The columns of every result."""

_MAX_QUESTIONS_BACK = 2


class Habits(NamedTuple):
    """How often a user leaves when asked back, and how often it misses its option."""

    leaves: float = 0.1
    errs: float = 0.1


class Asker(NamedTuple):
    """A user with a question. It reads only the words of options, and knows the right answer."""

    question: str
    meaning: str
    """What it means, in words. It is empty if the graph has no such thing."""
    is_right: Callable[[Reply], bool]


@dataclass
class Question:
    """The bot has asked back. `responses` has what follows each option, and last "none"."""

    if_left: Vectors
    read: int
    """The place of the response that the user would give if it did not err."""
    responses: "list[Vectors | Decision]"

    def result(self, habits: Habits, after: "Callable[[Decision], Vectors]") -> Vectors:
        shares = np.full(len(self.responses), habits.errs / max(1, len(self.responses) - 1))
        shares[self.read] += 1 - shares.sum()
        results = [after(r) if isinstance(r, Decision) else r for r in self.responses]
        stayed = shares @ np.stack(results)
        return np.asarray(habits.leaves * self.if_left + (1 - habits.leaves) * stayed + _ASKED_BACK)


@dataclass
class Decision:
    """The policy is to act. `outcomes` has, for each allowed action, its result or what follows."""

    situation: Situation
    allowed: list[Action]
    outcomes: list[Vectors | Question]

    def result_of(
        self, action: Action, habits: Habits, after: "Callable[[Decision], Vectors]"
    ) -> Vectors:
        outcome = self.outcomes[self.allowed.index(action)]
        return outcome.result(habits, after) if isinstance(outcome, Question) else outcome

    def result(self, head: Head, habits: Habits) -> Vectors:
        """Return the expected `RESULTS` if a policy conducts the rest of the dialogue."""
        action, _ = head.choose(self.situation, self.allowed)
        return self.result_of(action, habits, lambda later: later.result(head, habits))

    def descendants(self) -> "Iterator[Decision]":
        yield self
        for question in (outcome for outcome in self.outcomes if isinstance(outcome, Question)):
            for response in question.responses:
                yield from response.descendants() if isinstance(response, Decision) else ()


def _result(reward: float, **counts: float) -> Vectors:
    named = {name.replace("_", " "): count for name, count in counts.items()}
    return np.array([reward, *(named.get(name, 0) for name in RESULTS[1:])], np.float32)


_ASKED_BACK = _result(0, questions_back=1)


def play_out(
    context: DialogueContext, asker: Asker, at: Instant, weights: RewardWeights
) -> Decision:
    """Return the tree of a question's dialogue, from the policy's first decision."""
    manager = DialogueManager(context)
    manager.hear(asker.question, at)
    return _Player(asker, at, weights).decision(manager, 0)


@dataclass
class _Player:
    asker: Asker
    at: Instant
    weights: RewardWeights

    def __post_init__(self) -> None:
        self._after_picks: dict[tuple[object, int], Vectors] = {}

    def decision(self, manager: DialogueManager, asked: int) -> Decision:
        """No policy answers with a runner-up or links loosely, so those actions are left out."""
        situation = manager.situation(subgraphs=0)
        allowed = [
            action
            for action in manager.allowed()
            if action.kind != "retrieve_entity"
            and action.readings[:1] in ((), situation.belief.readings[:1])
            and (action.kind != "clarify" or asked < _MAX_QUESTIONS_BACK)
        ]
        outcomes = [self._outcome(manager.fork(), action, asked) for action in allowed]
        return Decision(situation, allowed, outcomes)

    def _outcome(self, manager: DialogueManager, action: Action, asked: int) -> Vectors | Question:
        if action.kind == "retrieve_relation":
            return self._answered(manager, action)
        reply = manager.take(action)
        assert reply
        if action.kind == "hand_off":
            return _result(self._reward(manager, "hand_off"), handed_off=1)
        if_left = _result(self._reward(manager, "abandoned"), left=1)
        if action.kind == "ask_slot":  # the user has already named all that it knows
            lost = self.weights.brevity / self.weights.turn_budget
            return Question(
                if_left, 0, [_result(self._reward(manager, "hand_off") - lost, handed_off=1)]
            )
        responses: list[Vectors | Decision] = []
        for option, reading in zip(reply.options, action.readings, strict=True):
            if (key := (reading.query, asked)) not in self._after_picks:
                (picked := manager.fork()).hear_choice(option, self.at)
                self._after_picks[key] = self._answered(picked, picked.allowed()[0])
            responses.append(self._after_picks[key])
        manager.hear_choice(None, self.at)
        read = read_options(self.asker.meaning, whole_labels(reply))
        responses.append(self.decision(manager, asked + 1))
        return Question(if_left, -1 if read is None else read, responses)

    def _answered(self, manager: DialogueManager, retrieval: Action) -> Vectors:
        """Retrieve and answer, or hand off if the query cannot be run."""
        manager.take(retrieval)
        answers = [action for action in manager.allowed() if action.kind == "answer"]
        reply = manager.take(answers[0] if answers else Action("hand_off"))
        if not (answers and reply):
            return _result(self._reward(manager, "hand_off"), handed_off=1)
        is_right = self.asker.is_right(reply)
        reward = self._reward(manager, "answer", float(is_right))
        return _result(reward, right=is_right, wrong=not is_right)

    def _reward(
        self, manager: DialogueManager, outcome: str, quality: float | None = None
    ) -> float:
        return dialogue_reward(manager.turns, outcome, quality, self.weights) or 0.0


def whole_labels(reply: Reply) -> Sequence[str]:
    """Return each option as it reads within the question, if that has a gap for the options."""
    before, gap, after = reply.text.partition(GAP)
    if not gap:
        return [option.label for option in reply.options]
    before, after = before.partition("“")[2], after.partition("”?")[0]
    return [before + option.label + after for option in reply.options]
