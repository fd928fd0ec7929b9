"""Challengers of known worth, each in many canaries."""

import random
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from benchmarks.targets import Target, at_least, at_most
from pliant.streams.events.internal import ControllerSettings
from tests.harness.controller_rig import ControllerRig, thumb

SUCCESS = 0.8
USERS = 50_000

_LUCK = 0.1  # a user's own rate lies this far either side
_HANDED_OFF = 0.25  # of failures
_LATE = 0.25  # of thumbs
_BATCH = 50


class Run(NamedTuple):
    stage: str
    dialogues: int
    met_challenger: int


def play(floor: ControllerRig, chance: random.Random, gain: float, count: int) -> int:
    """Users come back, and some are luckier than others. Returns how many met the challenger."""
    said: list[Struct] = []
    late: list[Struct] = []
    met = 0
    for _ in range(count):
        number = chance.randrange(USERS)
        version = floor.version_for(f"u{number}")
        is_challenger = version == floor.versions[-1].challenger
        rate = SUCCESS + _LUCK * (2 * number / USERS - 1) + gain * is_challenger
        success, met = chance.random() < rate, met + is_challenger
        is_handed_off = not success and chance.random() < _HANDED_OFF
        turn = floor.ending(f"u{number}", "price", is_handed_off, version)
        said.append(turn)
        if turn.turn.action == "answer":
            (late if chance.random() < _LATE else said).append(thumb(turn, success))
    floor.hear(said)
    floor.hear(late)
    return met


def start_canary(seed: int, settings: ControllerSettings) -> ControllerRig:
    floor = ControllerRig(["price"], settings)
    floor.hear([floor.ending("first", "price")])
    floor.submit_base(f"base-{seed}")
    floor.score_in_shadow()
    return floor


def run(gain: float, seed: int) -> Run:
    floor, chance, met = start_canary(seed, ControllerSettings()), random.Random(f"{gain}{seed}"), 0
    while floor.versions[-1].challenger:
        met += play(floor, chance, gain, _BATCH)
    verdict = next(each for each in floor.versions[1:] if not each.challenger)
    return Run(verdict.stage, floor.dialogues, met)


def measure(pool: Executor, seeds: range) -> list[Target]:
    print("| Challenger | % promoted | % rolled back | Dialogues | With the challenger |")
    promoted = {}
    for gain in (0.0, -0.1, 0.05):
        runs = list(pool.map(partial(run, gain), seeds, chunksize=10))
        promoted[gain] = 100 * sum(each.stage == "live" for each in runs) / len(runs)
        spread = partial(_spread, runs)
        cells = (spread(lambda each: each.dialogues), spread(lambda each: each.met_challenger))
        shares = f"{promoted[gain]:.1f} | {100 - promoted[gain]:.1f}"
        print(f"| {100 * gain:+.0f} points | {shares} | {' | '.join(cells)} |", flush=True)
    return [
        at_most(f"an identical challenger, % of {len(seeds)} promoted", promoted[0.0], 5),
        at_least("10 points worse, % rolled back", 100 - promoted[-0.1], 99),
        at_least("5 points better, % promoted", promoted[0.05], 80),
    ]


def _spread(runs: Iterable[Run], of: Callable[[Run], int]) -> str:
    median, high = np.percentile([of(each) for each in runs], [50, 95])
    return f"{median:,.0f} ({high:,.0f})"
