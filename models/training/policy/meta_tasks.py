"""Groups logged dialogues into meta-learning tasks: a support set, and a later query set."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pliant.models.graph.taxonomy import GENERAL
from pliant.models.time import DAY
from pliant.models.training.policy.user_goals import Goal

MIN_SUPPORT, MAX_SUPPORT = 16, 32  # dialogues
MIN_QUERY, MAX_QUERY = 32, 64
MIN_DIALOGUES = MIN_SUPPORT + MIN_QUERY
TARGET_TASKS = 200
MAX_SYNTHETIC_SHARE = 0.4

_DIALOGUE_BUDGET = 5000  # for all tasks, because simulation takes most of a training's time
_SUPPORT_DAYS, _GAP_DAYS, _QUERY_DAYS = 7, 1, 3


class Split(NamedTuple):
    """The goals of one meta-learning task. A task id with much traffic has several splits."""

    task: str
    support: list[Goal]
    query: list[Goal]
    is_by_days: bool = False
    is_synthetic: bool = False

    @property
    def type(self) -> str:
        return self.task.removeprefix("type:").partition("/")[0]


def real_tasks(goals: Sequence[Goal]) -> list[Split]:
    """Return the latest splits, which share no dialogue. Small clusters are pooled by type."""
    by_task: defaultdict[str, list[Goal]] = defaultdict(list)
    pooled: defaultdict[str, list[Goal]] = defaultdict(list)
    for goal in sorted(goals, key=lambda goal: goal.time):
        by_task[goal.task].append(goal)
    for task, task_goals in sorted(by_task.items()):
        is_small = len(task_goals) < MIN_DIALOGUES or task.endswith(f"/{GENERAL}")
        pooled[f"{task.partition('/')[0]}/{GENERAL}" if is_small else task] += task_goals
    by_age: list[tuple[int, Split]] = []
    for task, task_goals in pooled.items():
        task_goals.sort(key=lambda goal: goal.time)
        by_age += enumerate(_split_newest_first(task, task_goals))
    latest = [split for _, split in sorted(by_age, key=lambda pair: pair[0])[:TARGET_TASKS]]
    return [_truncated(split, _DIALOGUE_BUDGET // len(latest)) for split in latest]


def synthetic_wanted(real: int) -> int:
    """Return how many synthetic tasks to add to this many real ones.

    >>> synthetic_wanted(9), synthetic_wanted(150), synthetic_wanted(200)
    (6, 50, 0)
    """
    most = int(real * MAX_SYNTHETIC_SHARE / (1 - MAX_SYNTHETIC_SHARE) + 1e-9)
    return min(TARGET_TASKS - real, most)


def _truncated(split: Split, size: int) -> Split:
    support = max(MIN_SUPPORT, size // 3)
    query = max(MIN_QUERY, size - support)
    return split._replace(support=split.support[-support:], query=split.query[-query:])


def _split_newest_first(task: str, goals: list[Goal]) -> list[Split]:
    """Split by days where there is enough traffic, and otherwise by order, as for a bulk import."""
    splits = []
    while len(goals) >= MIN_DIALOGUES:
        query_from = goals[-1].time - _QUERY_DAYS * DAY
        support_to = query_from - _GAP_DAYS * DAY
        query = [goal for goal in goals if goal.time > query_from]
        earlier = [goal for goal in goals if goal.time <= support_to]
        support = [goal for goal in earlier if goal.time > support_to - _SUPPORT_DAYS * DAY]
        if len(support) >= MIN_SUPPORT and len(query) >= MIN_QUERY:
            splits.append(Split(task, support[-MAX_SUPPORT:], query[-MAX_QUERY:], is_by_days=True))
            goals = earlier[: -min(len(support), MAX_SUPPORT)]
        else:
            size = len(goals) // math.ceil(len(goals) / (MAX_SUPPORT + MAX_QUERY))
            goals, latest = goals[:-size], goals[-size:]
            splits.append(Split(task, latest[: size // 3], latest[size // 3 :]))
    return splits
