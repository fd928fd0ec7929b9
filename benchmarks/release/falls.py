"""Measures how soon the controller and River's ADWIN see one task fall from 85% to 55%."""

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
_OURS, _POOLED, _BY_TASK = "Pliant", "ADWIN on all traffic", "ADWIN for each task"


class Detection(NamedTuple):
    delay: int
    """In dialogues of all tasks. It is the horizon if the fall was never detected."""
    false_alarms: int


def run(tasks: int, seed: int) -> dict[str, Detection]:
    rng, names = random.Random(f"{tasks} tasks, seed {seed}"), [f"r{n}" for n in range(tasks)]
    traffic = []
    for number in range(_CALM + _HORIZON):
        name = rng.choice(names)
        rate = _AFTER if name == names[0] and number >= _CALM else _BEFORE
        traffic.append((name, rng.random() < rate))

    alarms: dict[str, list[tuple[int, str]]] = {_OURS: [], _POOLED: [], _BY_TASK: []}
    pooled, own = ADWIN(), {name: ADWIN() for name in names}
    for number, (name, success) in enumerate(traffic):
        for detector, method, blamed in ((pooled, _POOLED, names[0]), (own[name], _BY_TASK, name)):
            detector.update(float(success))
            if detector.drift_detected:
                alarms[method].append((number, blamed))

    rig, stream = ControllerRig(names, ControllerSettings()), iter(traffic)
    while batch := list(islice(stream, _BATCH if rig.dialogues < _CALM else 1)):
        turns = [rig.final_turn(f"u{rng.randrange(5000)}", name) for name, _ in batch]
        rig.shifts.clear()
        rig.feed_joiner([*turns, *map(thumb, turns, (success for _, success in batch))])
        fallen = [shift.task.removeprefix("relation:") for shift in rig.shifts]
        alarms[_OURS] += [(rig.dialogues - 1, name) for name in fallen]
        if rig.dialogues > _CALM and names[0] in fallen:
            break
    return {
        method: Detection(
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
            delays[method] = statistics.median(result[method].delay for result in runs)
            alarms[method] = sum(result[method].false_alarms for result in runs)
            missed = 100 * statistics.fmean(result[method].delay == _HORIZON for result in runs)
            cells = f"{delays[method]:,.0f} | {missed:.0f} | {alarms[method]}"
            print(f"| {tasks} | {method} | {cells} |", flush=True)
        name = f"a fall in 1 task of {tasks}"
        targets += [
            under(f"{name}: dialogues until seen, beside ADWIN", delays[_OURS], delays[_POOLED]),
            at_most(f"{name}: false alarms, beside ADWIN", alarms[_OURS], alarms[_POOLED]),
        ]
    return targets
