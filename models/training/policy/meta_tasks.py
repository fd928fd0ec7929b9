"""From logged dialogues to tasks, each split by time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pliant.models.graph.taxonomy import GENERAL
from pliant.models.time import DAY
from pliant.models.training.policy.user_goals import Goal

SUPPORT = (16, 32)
QUERY = (32, 64)
"""The least and the most dialogues."""
MIN_DIALOGUES = SUPPORT[0] + QUERY[0]
AIM = 200
MAX_SYNTHETIC_SHARE = 0.4

_REHEARSED = 5000  # most of a training's time goes into playing dialogues again
_SUPPORT_DAYS, _GAP_DAYS, _QUERY_DAYS = 7, 1, 3


class Split(NamedTuple):
    task: str
    support: list[Goal]
    query: list[Goal]
    is_by_days: bool = False
    is_synthetic: bool = False

    @property
    def type(self) -> str:
        return self.task.removeprefix("type:").partition("/")[0]


def real_tasks(goals: Sequence[Goal]) -> list[Split]:
    """The clusters that have too few dialogues of a type are pooled, and none is used twice."""
    by_task: defaultdict[str, list[Goal]] = defaultdict(list)
    pooled: defaultdict[str, list[Goal]] = defaultdict(list)
    for goal in sorted(goals, key=lambda goal: goal.time):
        by_task[goal.task].append(goal)
    splits = []
    for task, own in sorted(by_task.items()):
        is_small = len(own) < MIN_DIALOGUES or task.endswith(f"/{GENERAL}")
        pooled[f"{task.partition('/')[0]}/{GENERAL}" if is_small else task] += own
    for task, own in pooled.items():
        own.sort(key=lambda goal: goal.time)
        for age, split in enumerate(_split_backwards(task, own)):
            splits.append((age, split))
    latest = [split for _, split in sorted(splits, key=lambda pair: pair[0])[:AIM]]
    return [_thinned(split, _REHEARSED // len(latest)) for split in latest]


def synthetic_wanted(real: int) -> int:
    """
    >>> synthetic_wanted(9), synthetic_wanted(150), synthetic_wanted(200)
    (6, 50, 0)
    """
    return min(AIM - real, int(real * MAX_SYNTHETIC_SHARE / (1 - MAX_SYNTHETIC_SHARE) + 1e-9))


def _thinned(split: Split, size: int) -> Split:
    support = max(SUPPORT[0], size // 3)
    query = max(QUERY[0], size - support)
    return split._replace(support=split.support[-support:], query=split.query[-query:])


def _split_backwards(task: str, goals: list[Goal]) -> list[Split]:
    """By days where the traffic allows it. A log loaded in one go has only its order."""
    splits = []
    while len(goals) >= MIN_DIALOGUES:
        query_from = goals[-1].time - _QUERY_DAYS * DAY
        support_to = query_from - _GAP_DAYS * DAY
        query = [goal for goal in goals if goal.time > query_from]
        earlier = [goal for goal in goals if goal.time <= support_to]
        support = [goal for goal in earlier if goal.time > support_to - _SUPPORT_DAYS * DAY]
        if len(support) >= SUPPORT[0] and len(query) >= QUERY[0]:
            splits.append(Split(task, support[-SUPPORT[1] :], query[-QUERY[1] :], True))
            goals = earlier[: -min(len(support), SUPPORT[1])]
        else:
            size = len(goals) // -(-len(goals) // (SUPPORT[1] + QUERY[1]))
            goals, latest = goals[:-size], goals[-size:]
            splits.append(Split(task, latest[: size // 3], latest[size // 3 :]))
    return splits
