"""One task falls from 85% to 55%. The steward and River's ADWIN see the same dialogues."""

import random
import statistics
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from typing import NamedTuple

from river.drift import ADWIN

from benchmarks.targets import Target, at_most, under
from pliant.streams.events.internal import ControllerSettings
from tests.harness.controller_rig import ControllerRig, thumb

_BEFORE, _AFTER = 0.85, 0.55
_CALM, _HORIZON = 4000, 10_000
_BATCH = 10  # only before the fall, so that the delay is exact
_OURS, _RIVAL, _BY_TASK = "Pliant", "ADWIN on all traffic", "ADWIN for each task"


class Seen(NamedTuple):
    delay: int
    """In dialogues of all tasks. The horizon, if it was never seen."""
    false_alarms: int


def run(tasks: int, seed: int) -> dict[str, Seen]:
    chance, names = random.Random(f"{tasks} tasks, seed {seed}"), [f"r{n}" for n in range(tasks)]
    traffic = []
    for number in range(_CALM + _HORIZON):
        name = chance.choice(names)
        rate = _AFTER if name == names[0] and number >= _CALM else _BEFORE
        traffic.append((name, chance.random() < rate))

    alarms: dict[str, list[tuple[int, str]]] = {_OURS: [], _RIVAL: [], _BY_TASK: []}
    pooled, own = ADWIN(), {name: ADWIN() for name in names}
    for number, (name, success) in enumerate(traffic):
        for detector, method, blamed in ((pooled, _RIVAL, names[0]), (own[name], _BY_TASK, name)):
            detector.update(float(success))
            alarms[method] += [(number, blamed)] * detector.drift_detected

    floor, stream = ControllerRig(names, ControllerSettings()), iter(traffic)
    while batch := list(islice(stream, _BATCH if floor.dialogues < _CALM else 1)):
        turns = [floor.ending(f"u{chance.randrange(5000)}", name) for name, _ in batch]
        floor.shifts.clear()
        floor.hear([*turns, *map(thumb, turns, (success for _, success in batch))])
        fallen = [each.task.removeprefix("relation:") for each in floor.shifts]
        alarms[_OURS] += [(floor.dialogues - 1, name) for name in fallen]
        if floor.dialogues > _CALM and names[0] in fallen:
            break
    return {
        method: Seen(
            next((n - _CALM for n, name in found if n >= _CALM and name == names[0]), _HORIZON),
            sum(n < _CALM for n, _ in found),
        )
        for method, found in alarms.items()
    }


def measure(pool: Executor, seeds: range) -> list[Target]:
    print("| Tasks | Method | Median delay | % never seen | False alarms |")
    targets = []
    for tasks in (1, 4, 10):
        runs = list(pool.map(partial(run, tasks), seeds, chunksize=5))
        delays, alarms = {}, {}
        for method in runs[0]:
            delays[method] = statistics.median(each[method].delay for each in runs)
            alarms[method] = sum(each[method].false_alarms for each in runs)
            missed = 100 * statistics.fmean(each[method].delay == _HORIZON for each in runs)
            cells = f"{delays[method]:,.0f} | {missed:.0f} | {alarms[method]}"
            print(f"| {tasks} | {method} | {cells} |", flush=True)
        name = f"a fall in 1 task of {tasks}"
        targets += [
            under(f"{name}: dialogues until seen, beside ADWIN", delays[_OURS], delays[_RIVAL]),
            at_most(f"{name}: false alarms, beside ADWIN", alarms[_OURS], alarms[_RIVAL]),
        ]
    return targets
