"""Training the shared head, and fitting it to one task."""

import random
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import torch

from pliant.models.embeddings import Weights
from pliant.models.policy.actions import Head
from pliant.models.policy.network import dump_weights, load_weights, untrained_weights
from pliant.models.policy.neural_policy import LearnedHead
from pliant.models.release.offline_gate import HeadEvidence
from pliant.models.training.optimizer import Checkpointer, as_tensors
from pliant.models.training.policy.cross_fitting import CrossFitting
from pliant.models.training.policy.fomaml import MetaTask, adapt_to, meta_train_head, warm_start
from pliant.models.training.policy.losses import Decisions
from pliant.models.training.policy.meta_tasks import Split
from pliant.models.training.policy.user_goals import Goal

MIN_TASKS = 3

_STAGE = "rehearsals"
_IMAGINED = 2  # users for each real one
_HELD_OUT = 5  # one real task in five


@dataclass(frozen=True)
class TrainedHead:
    weights: Weights
    evidence: HeadEvidence
    losses: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)


def train_head(
    cross_fitting: CrossFitting,
    splits: Sequence[Split],
    start: Weights,
    live: Head,
    steps: int,
    checkpointer: Checkpointer,
    alter: Callable[[Decisions], Decisions] = lambda decisions: decisions,
) -> TrainedHead:
    """Meta-train a head, and play it against the live one on tasks that it was not trained on."""
    tasks = []
    for number, split in enumerate(splits):
        support, query = (
            alter(_recalled(cross_fitting, goals, f"{_STAGE}-{number}-{part}", checkpointer))
            for part, goals in (("support", split.support), ("query", split.query))
        )
        tasks.append(MetaTask(split.type, split.is_synthetic, support, query))
        checkpointer.advance(_STAGE, number + 1, len(splits))
    held = [n for n, split in enumerate(splits) if not split.is_synthetic][1::_HELD_OUT]
    kept = [task for n, task in enumerate(tasks) if n not in held]
    first = as_tensors(start) if start else warm_start(as_tensors(untrained_weights()), kept)
    learned = meta_train_head(first, kept, [tasks[n] for n in held], steps, checkpointer)
    weights = as_stored(learned.weights)
    goals = [goal for n in held for goal in (*splits[n].support, *splits[n].query)]
    evidence = _contest(cross_fitting, goals, live, LearnedHead(weights, {}))
    return TrainedHead(weights, evidence, learned.losses, learned.validation)


def fit_head(
    cross_fitting: CrossFitting, goals: Sequence[Goal], shared: Weights, live: Head
) -> TrainedHead:
    """Adapt on the earlier half, and play the later half. The result is adapted on both."""
    half = len(goals) // 2
    earlier, later = _simulate(cross_fitting, goals[:half]), _simulate(cross_fitting, goals[half:])
    tried = as_stored(adapt_to(as_tensors(shared), earlier))
    evidence = _contest(cross_fitting, goals[half:], live, LearnedHead(tried, {}))
    both = Decisions(*map(torch.cat, zip(earlier, later, strict=True)))
    return TrainedHead(as_stored(adapt_to(as_tensors(shared), both)), evidence)


def _contest(
    cross_fitting: CrossFitting, goals: Sequence[Goal], live: Head, rival: Head
) -> HeadEvidence:
    simulations = map(cross_fitting.simulate, goals)
    return paired([(each.play(live), each.play(rival)) for each in simulations])


def paired(pairs: Sequence[tuple[float, float]]) -> HeadEvidence:
    """From each dialogue's return under the live version, and under its rival."""
    if not pairs:
        return HeadEvidence(0, 0.0, 0.0, 0.0)
    before, after = (statistics.fmean(column) for column in zip(*pairs, strict=True))
    error = statistics.pstdev(new - old for old, new in pairs) / len(pairs) ** 0.5
    return HeadEvidence(len(pairs), round(before, 4), round(after, 4), round(error, 4))


def _recalled(
    cross_fitting: CrossFitting, goals: Sequence[Goal], name: str, checkpointer: Checkpointer
) -> Decisions:
    if kept := checkpointer.recall(name):
        return Decisions(**kept)
    decisions = _simulate(cross_fitting, goals)
    checkpointer.keep(name, decisions._asdict())
    return decisions


def _simulate(cross_fitting: CrossFitting, goals: Sequence[Goal]) -> Decisions:
    """One dialogue in three strays from the way, so that the head can find its way back."""
    found = []
    for number, goal in enumerate(goals):
        simulation, chance = cross_fitting.simulate(goal), random.Random(goal.question[::-1])
        found += simulation.decisions(stray=number % 3 == 0)
        for imagined in filter(None, (simulation.imagined(chance) for _ in range(_IMAGINED))):
            found += imagined.decisions(stray=False)
    return Decisions.stack(found)


def as_stored(tensors: Mapping[str, torch.Tensor]) -> Weights:
    """Rounded as bots will get them. Raises if they have diverged."""
    return load_weights(dump_weights({name: each.numpy() for name, each in tensors.items()}))
