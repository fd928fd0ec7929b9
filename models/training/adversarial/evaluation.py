"""What the sparring came to, on goals that neither trained it nor stopped it."""

from statistics import fmean
from typing import NamedTuple

from pliant.models.embeddings import Weights
from pliant.models.release.offline_gate import HeadEvidence
from pliant.models.training.adversarial.bot_actor import head_of
from pliant.models.training.adversarial.environment import Dice, Gym
from pliant.models.training.adversarial.error_analysis import WeakSpot, weak_spots
from pliant.models.training.adversarial.training_loop import Standing, best_head
from pliant.models.training.policy.train import paired


class Verdict(NamedTuple):
    head: Weights
    evidence: HeadEvidence
    success: tuple[float, float]
    """Of the live head and the hardened one, with the independent user."""
    probed: int
    weak_spots: list[WeakSpot]


def judge(gym: Gym, standing: Standing, probes: int) -> Verdict:
    heads = gym.live_head, best_head(gym, standing)
    exams = [gym.examine(head, gym.for_gate) for head in heads]
    # By goal, since the people who ask one question do not fare independently.
    returns = ([fmean(mark.earned for mark in own) for own in exam] for exam in exams)
    before, after = (fmean(mark.is_right for own in exam for mark in own) for exam in exams)
    bouts = (gym.play(standing.user, head, probes, Dice.of(), gym.for_gate) for head in heads)
    evidence = paired(list(zip(*returns, strict=True)))
    weights = head_of(standing.best_bot).shared
    return Verdict(weights, evidence, (before, after), probes, weak_spots(*bouts))
