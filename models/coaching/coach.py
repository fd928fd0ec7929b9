"""Training the shared head, and fitting it to one task."""

import random
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import torch

from pliant.models.coaching.curriculum import Split
from pliant.models.coaching.fomaml import MetaTask, adapt_to, meta_train_head, warm_start
from pliant.models.coaching.goals import Goal
from pliant.models.coaching.objective import Decisions
from pliant.models.coaching.theatre import Theatre
from pliant.models.learning.descent import Journal, as_tensors
from pliant.models.learning.gate import HeadEvidence
from pliant.models.policy.actions import Head
from pliant.models.policy.head import LearnedHead
from pliant.models.policy.network import Weights, dump_weights, load_weights, untrained_weights

MIN_TASKS = 3

_STAGE = "rehearsals"
_IMAGINED = 2  # users for each real one
_HELD_OUT = 5  # one real task in five


@dataclass(frozen=True)
class Coached:
    weights: Weights
    evidence: HeadEvidence
    losses: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)


def coach(
    theatre: Theatre,
    splits: Sequence[Split],
    start: Weights,
    live: Head,
    steps: int,
    journal: Journal,
    alter: Callable[[Decisions], Decisions] = lambda decisions: decisions,
) -> Coached:
    """Meta-train a head, and play it against the live one on tasks that it was not trained on."""
    tasks = []
    for number, split in enumerate(splits):
        support, query = (
            alter(_recalled(theatre, goals, f"{_STAGE}-{number}-{part}", journal))
            for part, goals in (("support", split.support), ("query", split.query))
        )
        tasks.append(MetaTask(split.type, split.is_synthetic, support, query))
        journal.advance(_STAGE, number + 1, len(splits))
    held = [n for n, split in enumerate(splits) if not split.is_synthetic][1::_HELD_OUT]
    kept = [task for n, task in enumerate(tasks) if n not in held]
    first = as_tensors(start) if start else warm_start(as_tensors(untrained_weights()), kept)
    learned = meta_train_head(first, kept, [tasks[n] for n in held], steps, journal)
    weights = as_stored(learned.weights)
    goals = [goal for n in held for goal in (*splits[n].support, *splits[n].query)]
    evidence = _contest(theatre, goals, live, LearnedHead(weights, {}))
    return Coached(weights, evidence, learned.losses, learned.validation)


def fit_head(theatre: Theatre, goals: Sequence[Goal], shared: Weights, live: Head) -> Coached:
    """Adapt on the earlier half, and play the later half. The result is adapted on both."""
    half = len(goals) // 2
    earlier, later = _rehearse(theatre, goals[:half]), _rehearse(theatre, goals[half:])
    tried = as_stored(adapt_to(as_tensors(shared), earlier))
    evidence = _contest(theatre, goals[half:], live, LearnedHead(tried, {}))
    both = Decisions(*map(torch.cat, zip(earlier, later, strict=True)))
    return Coached(as_stored(adapt_to(as_tensors(shared), both)), evidence)


def _contest(theatre: Theatre, goals: Sequence[Goal], live: Head, rival: Head) -> HeadEvidence:
    rehearsals = map(theatre.rehearse, goals)
    return paired([(each.play(live), each.play(rival)) for each in rehearsals])


def paired(pairs: Sequence[tuple[float, float]]) -> HeadEvidence:
    """From each dialogue's return under the live version, and under its rival."""
    if not pairs:
        return HeadEvidence(0, 0.0, 0.0, 0.0)
    before, after = (statistics.fmean(column) for column in zip(*pairs, strict=True))
    error = statistics.pstdev(new - old for old, new in pairs) / len(pairs) ** 0.5
    return HeadEvidence(len(pairs), round(before, 4), round(after, 4), round(error, 4))


def _recalled(theatre: Theatre, goals: Sequence[Goal], name: str, journal: Journal) -> Decisions:
    if kept := journal.recall(name):
        return Decisions(**kept)
    decisions = _rehearse(theatre, goals)
    journal.keep(name, decisions._asdict())
    return decisions


def _rehearse(theatre: Theatre, goals: Sequence[Goal]) -> Decisions:
    """One dialogue in three strays from the way, so that the head can find its way back."""
    found = []
    for number, goal in enumerate(goals):
        rehearsal, chance = theatre.rehearse(goal), random.Random(goal.question[::-1])
        found += rehearsal.decisions(stray=number % 3 == 0)
        for imagined in filter(None, (rehearsal.imagined(chance) for _ in range(_IMAGINED))):
            found += imagined.decisions(stray=False)
    return Decisions.stack(found)


def as_stored(tensors: Mapping[str, torch.Tensor]) -> Weights:
    """Rounded as bots will get them. Raises if they have diverged."""
    return load_weights(dump_weights({name: each.numpy() for name, each in tensors.items()}))
