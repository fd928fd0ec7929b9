"""Training the shared dialogue policy, and adapting it to one task."""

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

_SIMULATION_STAGE = "rehearsals"
_TENSOR_NAMES = ("measures", "context", "subgraphs", "worth", "allowed", "logged")
"""What checkpoints call the fields of `Decisions`."""
_SAMPLED_GOALS = 2  # for each real one
_HOLD_OUT_EVERY = 5  # real tasks
_OFF_POLICY_EVERY = 3  # dialogues, so that the policy learns to recover from its own mistakes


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
    ablate: Callable[[Decisions], Decisions] = lambda decisions: decisions,
) -> TrainedHead:
    """Meta-train a policy, and compare it with the live one on held-out tasks.

    `start` is empty if there is no learned policy yet. `ablate` lets a benchmark edit the data.
    """
    tasks = []
    for number, split in enumerate(splits):
        stage = f"{_SIMULATION_STAGE}-{number}"
        support = _load_or_simulate(cross_fitting, split.support, f"{stage}-support", checkpointer)
        query = _load_or_simulate(cross_fitting, split.query, f"{stage}-query", checkpointer)
        tasks.append(MetaTask(split.type, split.is_synthetic, ablate(support), ablate(query)))
        checkpointer.advance(_SIMULATION_STAGE, number + 1, len(splits))
    held = [n for n, split in enumerate(splits) if not split.is_synthetic][1::_HOLD_OUT_EVERY]
    kept = [task for n, task in enumerate(tasks) if n not in held]
    initial = as_tensors(start) if start else warm_start(as_tensors(untrained_weights()), kept)
    trained = meta_train_head(initial, kept, [tasks[n] for n in held], steps, checkpointer)
    weights = as_stored(trained.weights)
    goals = [goal for n in held for goal in (*splits[n].support, *splits[n].query)]
    evidence = _compare(cross_fitting, goals, live, LearnedHead(weights, {}))
    return TrainedHead(weights, evidence, trained.losses, trained.validation)


def fit_head(
    cross_fitting: CrossFitting, goals: Sequence[Goal], shared: Weights, live: Head
) -> TrainedHead:
    """Adapt the shared policy to one task's goals, which come oldest first.

    The evidence is that of a policy adapted on the earlier half, and tested on the later half.
    """
    half = len(goals) // 2
    earlier, later = _simulate(cross_fitting, goals[:half]), _simulate(cross_fitting, goals[half:])
    on_earlier = as_stored(adapt_to(as_tensors(shared), earlier))
    evidence = _compare(cross_fitting, goals[half:], live, LearnedHead(on_earlier, {}))
    on_all = adapt_to(as_tensors(shared), Decisions.concatenate([earlier, later]))
    return TrainedHead(as_stored(on_all), evidence)


def paired_evidence(pairs: Sequence[tuple[float, float]]) -> HeadEvidence:
    """Return the means of (live, new) returns, and the standard error of the paired difference."""
    if not pairs:
        return HeadEvidence(0, 0.0, 0.0, 0.0)
    before, after = (statistics.fmean(column) for column in zip(*pairs, strict=True))
    error = statistics.pstdev(new - old for old, new in pairs) / len(pairs) ** 0.5
    return HeadEvidence(len(pairs), round(before, 4), round(after, 4), round(error, 4))


def as_stored(tensors: Mapping[str, torch.Tensor]) -> Weights:
    """Return the weights in the precision that bots will load. Raise if they have diverged."""
    return load_weights(dump_weights({name: tensor.numpy() for name, tensor in tensors.items()}))


def _compare(
    cross_fitting: CrossFitting, goals: Sequence[Goal], live: Head, new: Head
) -> HeadEvidence:
    simulations = map(cross_fitting.simulate, goals)
    return paired_evidence([(s.expected_return(live), s.expected_return(new)) for s in simulations])


def _load_or_simulate(
    cross_fitting: CrossFitting, goals: Sequence[Goal], stage: str, checkpointer: Checkpointer
) -> Decisions:
    if saved := checkpointer.load(stage):
        return Decisions(*(saved[name] for name in _TENSOR_NAMES))
    decisions = _simulate(cross_fitting, goals)
    checkpointer.save(stage, dict(zip(_TENSOR_NAMES, decisions, strict=True)))
    return decisions


def _simulate(cross_fitting: CrossFitting, goals: Sequence[Goal]) -> Decisions:
    decisions = []
    for number, goal in enumerate(goals):
        # The question itself seeds the noise, so its reverse seeds the sampled goals.
        simulation, rng = cross_fitting.simulate(goal), random.Random(goal.question[::-1])
        decisions += simulation.decisions(off_policy=number % _OFF_POLICY_EVERY == 0)
        for _ in range(_SAMPLED_GOALS):
            if sampled := simulation.with_sampled_goal(rng):
                decisions += sampled.decisions(off_policy=False)
    return Decisions.stack(decisions)
