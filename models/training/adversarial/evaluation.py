"""Compares the trained policy with the live one, on goals that training and stopping never saw."""

from statistics import fmean
from typing import NamedTuple

from pliant.models.embeddings import Weights
from pliant.models.release.offline_gate import HeadEvidence
from pliant.models.training.adversarial.bot_actor import head_of
from pliant.models.training.adversarial.environment import Environment, Rng
from pliant.models.training.adversarial.error_analysis import FailureGroup, group_failures
from pliant.models.training.adversarial.training_loop import TrainingState, best_head
from pliant.models.training.policy.train import paired_evidence


class Evaluation(NamedTuple):
    head: Weights
    evidence: HeadEvidence
    success: tuple[float, float]
    """The success rates of the live and the trained policy, with the scripted user."""
    dialogues: int
    """How many each policy played with the adversarial user, to find the `failures`."""
    failures: list[FailureGroup]


def evaluate(env: Environment, state: TrainingState, dialogues: int) -> Evaluation:
    returns, success, episodes = [], [], []
    for head in (env.live_head, best_head(env, state)):
        by_goal = env.play_scripted(head, env.test_goals)
        # A goal is one sample, because the results for one question are not independent.
        returns.append([fmean(result.bot_return for result in results) for results in by_goal])
        success.append(fmean(result.is_right for results in by_goal for result in results))
        episodes.append(env.play(state.user, head, dialogues, Rng.of(), env.test_goals))
    evidence = paired_evidence(list(zip(*returns, strict=True)))
    weights, failures = head_of(state.best_bot).shared, group_failures(*episodes)
    return Evaluation(weights, evidence, (success[0], success[1]), dialogues, failures)
